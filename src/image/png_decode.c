/* libdeflate inflates, and the filters are undone a pixel at a time in vector registers. */
#include <endian.h>
#include <libdeflate.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "image/decoders.h"

enum {
    SIGNATURE_BYTES = 8,
    CHUNK_FRAME_BYTES = 12,
    HEADER_BYTES = 13,
    COLOUR_TYPE_RGB = 2,
    COLOUR_TYPE_RGBA = 6,
    MAX_INFLATION = 1032, /* Of deflate. */
};

typedef enum RowFilter {
    ROW_FILTER_NONE,
    ROW_FILTER_SUB,
    ROW_FILTER_UP,
    ROW_FILTER_AVERAGE,
    ROW_FILTER_PAETH,
} RowFilter;

typedef struct PlainPng {
    uint32_t width, height;
    size_t pixel_bytes;
    uint8_t *stream; /* The IDAT chunks, joined. */
    size_t stream_size;
} PlainPng;

static uint32_t read_32_bits(const uint8_t *bytes) {
    uint32_t value = 0;
    memcpy(&value, bytes, sizeof value);
    return be32toh(value);
}

static bool read_header(const uint8_t *bytes, size_t size, PlainPng *png) {
    if (size < SIGNATURE_BYTES + CHUNK_FRAME_BYTES + HEADER_BYTES ||
        memcmp(bytes, "\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR", 16) != 0) {
        return false;
    }
    const uint8_t *header = bytes + 16;
    png->width = read_32_bits(header);
    png->height = read_32_bits(header + 4);
    png->pixel_bytes = header[9] == COLOUR_TYPE_RGBA ? 4 : 3;
    return header[8] == 8 && (header[9] == COLOUR_TYPE_RGB || header[9] == COLOUR_TYPE_RGBA) &&
           memcmp(header + 10, "\0\0\0", 3) == 0 &&
           (double)png->width * png->height < (double)size * MAX_INFLATION;
}

static bool join_stream(const uint8_t *chunk, const uint8_t *end, PlainPng *png) {
    while (end - chunk >= CHUNK_FRAME_BYTES) {
        const size_t size = read_32_bits(chunk);
        const uint8_t *type = chunk + 4;
        if (size > (size_t)(end - chunk) - CHUNK_FRAME_BYTES || memcmp(type, "tRNS", 4) == 0) {
            return false;
        }
        if (memcmp(type, "IEND", 4) == 0) {
            return true;
        }
        if (memcmp(type, "IDAT", 4) == 0) {
            memcpy(png->stream + png->stream_size, type + 4, size);
            png->stream_size += size;
        }
        chunk += size + CHUNK_FRAME_BYTES;
    }
    return false;
}

/* A pixel's four bytes, with room for sums and signs. */
typedef int32_t WidePixel __attribute__((vector_size(16)));

static inline WidePixel load_pixel(const uint8_t *bytes) {
    int32_t packed = 0;
    memcpy(&packed, bytes, sizeof packed);
    return ((WidePixel){packed, packed, packed, packed} >> (WidePixel){0, 8, 16, 24}) & UINT8_MAX;
}

static inline uint32_t pack_pixel(WidePixel pixel) {
    return (uint32_t)(pixel[0] | pixel[1] << 8 | pixel[2] << 16) | (uint32_t)pixel[3] << 24;
}

static inline WidePixel choose(WidePixel mask, WidePixel chosen, WidePixel otherwise) {
    return (mask & chosen) | (~mask & otherwise);
}

static inline WidePixel magnitude(WidePixel value) {
    return (WidePixel){abs(value[0]), abs(value[1]), abs(value[2]), abs(value[3])};
}

static inline WidePixel paeth(WidePixel left, WidePixel above, WidePixel corner) {
    const WidePixel to_left = magnitude(above - corner);
    const WidePixel to_above = magnitude(left - corner);
    const WidePixel to_corner = magnitude(left + (above - 2 * corner));
    return choose((to_left > to_above) | (to_left > to_corner),
                  choose(to_above > to_corner, corner, above), left);
}

/* An RGB pixel is loaded with the byte after it, whose place is then taken by an opaque alpha. */
static void unfilter_row(const PlainPng *png, const uint8_t *row, const uint8_t *previous,
                         uint8_t *out) {
    const RowFilter filter = *row++;
    const size_t step = png->pixel_bytes;
    const size_t end = 4 * (size_t)png->width;
    const uint32_t opaque = step == 3 ? 0xff000000 : 0;
    WidePixel left = {0};
    WidePixel corner = {0};
    for (size_t i = 0; i < end; i += 4, row += step) {
        const WidePixel above = load_pixel(previous + i);
        const WidePixel guess = filter == ROW_FILTER_PAETH     ? paeth(left, above, corner)
                                : filter == ROW_FILTER_AVERAGE ? (left + above) >> 1
                                : filter == ROW_FILTER_UP      ? above
                                : filter == ROW_FILTER_SUB     ? left
                                                               : (WidePixel){0};
        left = (load_pixel(row) + guess) & UINT8_MAX;
        corner = above;
        const uint32_t pixel = pack_pixel(left) | opaque;
        memcpy(out + i, &pixel, sizeof pixel);
    }
}

/* Rows are inflated into the far end of the image's own memory, and no pixel that is written
 * overtakes one that is still to be read. Touching a second buffer would cost as much again. */
static bool decode_rows(const PlainPng *png, StoredImage *image) {
    const size_t row_size = 1 + png->width * png->pixel_bytes;
    const size_t out_size = 4 * (size_t)png->width;
    const size_t room = (out_size + 1) * png->height + 4;
    Error ignored;
    uint8_t *pixels = memory_aligned(room + 1, 1, &ignored);
    uint8_t *blank = memory_zeroed(out_size, 1, &ignored);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool ok = pixels && blank && inflater;
    uint8_t *row = ok ? pixels + room - row_size * png->height : NULL;
    ok = ok && libdeflate_zlib_decompress(inflater, png->stream, png->stream_size, row,
                                          row_size * png->height, NULL) == LIBDEFLATE_SUCCESS;
    for (size_t y = 0; ok && y < png->height; ++y, row += row_size) {
        uint8_t *out = pixels + y * out_size;
        ok = row[0] <= ROW_FILTER_PAETH;
        unfilter_row(png, row, y > 0 ? out - out_size : blank, out);
    }
    libdeflate_free_decompressor(inflater);
    free(blank);
    if (!ok) {
        free(pixels);
        return false;
    }
    *image = (StoredImage){(int)png->width, (int)png->height, 4, STORAGE_8_BITS, pixels};
    return true;
}

bool png_measure_plain(const void *bytes, size_t size, StoredImage *shape) {
    PlainPng png = {0};
    Error ignored;
    return read_header(bytes, size, &png) &&
           stored_image_describe(png.width, png.height, 4, STORAGE_8_BITS, shape, &ignored);
}

bool png_decode_plain(const void *bytes, size_t size, StoredImage *image) {
    const uint8_t *start = bytes;
    PlainPng png = {0};
    Error ignored;
    if (!read_header(start, size, &png) || !image_check_size(png.width, png.height, &ignored)) {
        return false;
    }
    png.stream = memory_aligned(size, 1, &ignored);
    const bool ok = png.stream && join_stream(start + SIGNATURE_BYTES, start + size, &png) &&
                    decode_rows(&png, image);
    free(png.stream);
    return ok;
}
