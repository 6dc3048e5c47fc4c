/* The first image of a TIFF file, through libtiff. Grey and RGB samples are copied at their full
 * depth; palettes, YCbCr, CMYK and the like go through the library's conversion to 8-bit RGBA. */
#define IMATH_HALF_NO_LOOKUP_TABLE
#include <half.h>
#include <string.h>
#include <sys/param.h>
#include <tiffio.h>

#include "base/memory.h"
#include "image/decoders.h"

typedef struct TiffReader {
    const void *bytes;
    size_t size, position;
    bool cut_short;      /* The library takes a file that has lost its palette for a grey one. */
    char complaint[256]; /* The library's first. */
    TIFF *file;
    uint32_t width, height;
    uint16_t bits, format, samples, photometric, planes, orientation;
    uint16_t alpha_kind; /* Of the first sample after the colour. */
} TiffReader;

static tmsize_t read_bytes(thandle_t handle, void *buffer, tmsize_t size) {
    TiffReader *reader = handle;
    const size_t from = MIN(reader->position, reader->size);
    const size_t count = MIN((size_t)size, reader->size - from);
    memcpy(buffer, (const char *)reader->bytes + from, count);
    reader->position += count;
    reader->cut_short |= count < (size_t)size;
    return (tmsize_t)count;
}

static toff_t seek(thandle_t handle, toff_t offset, int origin) {
    TiffReader *reader = handle;
    reader->position = offset + (origin == SEEK_CUR   ? reader->position
                                 : origin == SEEK_END ? reader->size
                                                      : 0);
    return reader->position;
}

static toff_t query_size(thandle_t handle) {
    return ((const TiffReader *)handle)->size;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

/* Keeps the first error in `user`. Warnings come with NULL there. */
__attribute__((format(printf, 4, 0))) static int
keep_complaint(TIFF *file, void *user, const char *module, const char *format, va_list arguments) {
    (void)file, (void)module;
    TiffReader *reader = user;
    if (reader && !reader->complaint[0]) {
        (void)vsnprintf(reader->complaint, sizeof reader->complaint, format, arguments);
    }
    return 1;
}

static bool refuse(const TiffReader *reader, Error *error) {
    return error_set(error, STATUS_BAD_INPUT,
                     "the TIFF image is damaged, or of a kind that cannot be read: %s",
                     reader->cut_short      ? "cut short"
                     : reader->complaint[0] ? reader->complaint
                                            : "no reason given");
}

static bool reader_open(TiffReader *reader, Error *error) {
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options) {
        return error_set(error, STATUS_SYSTEM, "out of memory");
    }
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_complaint, reader);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_complaint, NULL);
    TIFF *file = reader->file = TIFFClientOpenExt("data", "r", reader, read_bytes, read_bytes, seek,
                                                  close_nothing, query_size, NULL, NULL, options);
    TIFFOpenOptionsFree(options);
    uint16_t extra_count = 0;
    const uint16_t *extras = NULL;
    if (!file || reader->cut_short || !TIFFGetField(file, TIFFTAG_IMAGEWIDTH, &reader->width) ||
        !TIFFGetField(file, TIFFTAG_IMAGELENGTH, &reader->height) ||
        !TIFFGetField(file, TIFFTAG_PHOTOMETRIC, &reader->photometric) ||
        !TIFFGetFieldDefaulted(file, TIFFTAG_BITSPERSAMPLE, &reader->bits) ||
        !TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLEFORMAT, &reader->format) ||
        !TIFFGetFieldDefaulted(file, TIFFTAG_SAMPLESPERPIXEL, &reader->samples) ||
        !TIFFGetFieldDefaulted(file, TIFFTAG_PLANARCONFIG, &reader->planes) ||
        !TIFFGetFieldDefaulted(file, TIFFTAG_ORIENTATION, &reader->orientation) ||
        !TIFFGetFieldDefaulted(file, TIFFTAG_EXTRASAMPLES, &extra_count, &extras)) {
        return refuse(reader, error);
    }
    reader->alpha_kind = extra_count > 0 ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
    return true;
}

static int colour_samples(const TiffReader *reader) {
    return reader->photometric == PHOTOMETRIC_RGB ? 3 : 1;
}

static bool has_plain_samples(const TiffReader *reader) {
    const bool is_float = reader->format == SAMPLEFORMAT_IEEEFP;
    return (reader->photometric == PHOTOMETRIC_RGB ||
            reader->photometric == PHOTOMETRIC_MINISBLACK) &&
           reader->samples >= colour_samples(reader) &&
           (is_float || reader->format == SAMPLEFORMAT_UINT) &&
           (reader->bits == 16 || reader->bits == (is_float ? 32 : 8));
}

/* A strip or a tile, of all samples or of one. */
typedef struct TiffBlock {
    uint8_t *bytes;
    tmsize_t size;
    uint32_t x, y, width, height;
    uint16_t first_sample, samples;
} TiffBlock;

static void copy_sample(const TiffReader *reader, const TiffBlock *block, int sample, int channel,
                        StoredImage *image) {
    const size_t in_size = reader->bits / 8;
    const size_t out_size = storage_bytes(image->storage);
    const size_t in_step = in_size * block->samples;
    const size_t out_step = out_size * (size_t)image->channels;
    const size_t width = MIN(block->width, reader->width - block->x);
    for (size_t y = 0; y < MIN(block->height, reader->height - block->y); ++y) {
        const uint8_t *in = block->bytes + y * block->width * in_step + sample * in_size;
        uint8_t *out = (uint8_t *)image->values +
                       ((block->y + y) * reader->width + block->x) * out_step + channel * out_size;
        for (size_t x = 0; x < width; ++x, in += in_step, out += out_step) {
            if (in_size == 1) {
                *out = *in;
            } else if (in_size == out_size) {
                memcpy(out, in, in_size);
            } else {
                *(float *)out = imath_half_to_float(*(const uint16_t *)in);
            }
        }
    }
}

static bool read_block(TiffReader *reader, TiffBlock *block, StoredImage *image, Error *error) {
    TIFF *file = reader->file;
    const uint16_t plane = block->first_sample;
    const tmsize_t size = TIFFIsTiled(file)
                              ? TIFFReadTile(file, block->bytes, block->x, block->y, 0, plane)
                              : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, block->y, plane),
                                                     block->bytes, block->size);
    const size_t rows = MIN(block->height, reader->height - block->y);
    if (size < 0 || (size_t)size < rows * block->width * block->samples * (reader->bits / 8)) {
        return refuse(reader, error);
    }
    const int colours = colour_samples(reader);
    for (int channel = 0; channel < image->channels; ++channel) {
        const int sample = (channel == 3 ? colours : MIN(channel, colours - 1)) - plane;
        if (sample >= 0 && sample < block->samples) {
            copy_sample(reader, block, sample, channel, image);
        }
    }
    return true;
}

static bool read_blocks(TiffReader *reader, StoredImage *image, Error *error) {
    TIFF *file = reader->file;
    TiffBlock block = {.width = reader->width,
                       .size = TIFFIsTiled(file) ? TIFFTileSize(file) : TIFFStripSize(file),
                       .samples = reader->planes == PLANARCONFIG_SEPARATE ? 1 : reader->samples};
    const bool has_shape = TIFFIsTiled(file)
                               ? TIFFGetField(file, TIFFTAG_TILEWIDTH, &block.width) &&
                                     TIFFGetField(file, TIFFTAG_TILELENGTH, &block.height)
                               : TIFFGetFieldDefaulted(file, TIFFTAG_ROWSPERSTRIP, &block.height);
    if (!has_shape || block.size <= 0 || block.width == 0 || block.height == 0 ||
        block.size > (tmsize_t)IMAGE_MAX_PIXELS * 16) {
        return refuse(reader, error);
    }
    block.bytes = memory_zeroed((size_t)block.size, 1, error);
    bool ok = block.bytes != NULL;
    for (; block.first_sample < MIN(reader->samples, 4); block.first_sample += block.samples) {
        for (block.y = 0; ok && block.y < reader->height; block.y += block.height) {
            for (block.x = 0; ok && block.x < reader->width; block.x += block.width) {
                ok = read_block(reader, &block, image, error);
            }
        }
    }
    free(block.bytes);
    return ok;
}

/* Makes every pixel opaque if the file has no alpha, and else stores it as `Storage` says. */
static void settle_alpha(StoredImage *image, bool has_alpha, bool is_premultiplied) {
    const bool is_float = image->storage == STORAGE_FLOAT;
    if (image->channels != 4 || (has_alpha && is_premultiplied == is_float)) {
        return;
    }
    for (size_t pixel = 0; pixel < (size_t)image->width * (size_t)image->height; ++pixel) {
        float rgba[4];
        stored_image_pixel(image, pixel, rgba);
        rgba[3] = has_alpha ? rgba[3] : 1.0f;
        const float scale = is_float || rgba[3] == 0.0f ? rgba[3] : 1.0f / rgba[3];
        for (size_t i = 0; i < 4; ++i) {
            const float value = i < 3 ? rgba[i] * scale : rgba[i];
            if (is_float) {
                ((float *)image->values)[4 * pixel + i] = value;
            } else if (image->storage == STORAGE_16_BITS) {
                ((uint16_t *)image->values)[4 * pixel + i] =
                    (uint16_t)(MIN(value, 1.0f) * UINT16_MAX + 0.5f);
            } else {
                ((uint8_t *)image->values)[4 * pixel + i] =
                    (uint8_t)(MIN(value, 1.0f) * UINT8_MAX + 0.5f);
            }
        }
    }
}

static bool reader_describe(const TiffReader *reader, StoredImage *image, Error *error) {
    if (has_plain_samples(reader)) {
        const Storage storage = reader->format == SAMPLEFORMAT_IEEEFP ? STORAGE_FLOAT
                                : reader->bits == 16                  ? STORAGE_16_BITS
                                                                      : STORAGE_8_BITS;
        return stored_image_describe(reader->width, reader->height, reader->samples == 1 ? 1 : 4,
                                     storage, image, error);
    }
    if (reader->format != SAMPLEFORMAT_UINT || reader->bits > 16) {
        return error_set(error, STATUS_BAD_INPUT,
                         "this kind of TIFF image cannot be read; save it as grey or RGB, with "
                         "unsigned samples of 8 or 16 bits or floats of 16 or 32");
    }
    return stored_image_describe(reader->width, reader->height, 4, STORAGE_8_BITS, image, error);
}

static bool read_samples(TiffReader *reader, StoredImage *image, Error *error) {
    if (!read_blocks(reader, image, error)) {
        return false;
    }
    settle_alpha(image, reader->samples > colour_samples(reader),
                 reader->alpha_kind == EXTRASAMPLE_ASSOCALPHA);
    return true;
}

static bool read_converted(TiffReader *reader, StoredImage *image, Error *error) {
    if (!TIFFReadRGBAImageOriented(reader->file, reader->width, reader->height, image->values,
                                   reader->orientation, 1)) {
        return refuse(reader, error);
    }
    settle_alpha(image, true, true);
    return true;
}

bool tiff_measure(const void *bytes, size_t size, StoredImage *shape, Error *error) {
    TiffReader reader = {.bytes = bytes, .size = size};
    const bool ok = reader_open(&reader, error) && reader_describe(&reader, shape, error);
    if (reader.file) {
        TIFFClose(reader.file);
    }
    return ok;
}

bool tiff_decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    TiffReader reader = {.bytes = bytes, .size = size};
    const bool ok =
        reader_open(&reader, error) && reader_describe(&reader, image, error) &&
        stored_image_allocate(image, error) &&
        (has_plain_samples(&reader) ? read_samples : read_converted)(&reader, image, error);
    if (reader.file) {
        TIFFClose(reader.file);
    }
    /* The tag counts the first pixel's corners clockwise from the top left, and then again. */
    const int corner = (reader.orientation - 1) % 4;
    const PixelOrder order = {reader.orientation > 4, corner == 1 || corner == 2, corner >= 2};
    return ok && stored_image_orient(image, order, error);
}
