/* Reads scanline and tiled EXR files from memory. */
#include <openexr.h>
#include <string.h>

#include "base/memory.h"
#include "image/exr.h"

enum {
    ABSENT = -1,
    NAME_SIZE = 256,
};

typedef struct ExrReader {
    const char *bytes;
    size_t size;
    Error *error;
    exr_context_t context;
    exr_attr_box2i_t window;
    int sources[4]; /* The file's channel for each of the image's. */
    exr_decode_pipeline_t decoder;
    ARRAY(float) planes; /* One chunk, a channel after another. */
} ExrReader;

bool exr_has_signature(const void *bytes, size_t size) {
    static const unsigned char signature[] = {0x76, 0x2f, 0x31, 0x01};
    return size >= sizeof signature && memcmp(bytes, signature, sizeof signature) == 0;
}

static int64_t read_bytes(exr_const_context_t context, void *user, void *buffer, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const ExrReader *reader = user;
    if (offset >= reader->size) {
        return 0;
    }
    const uint64_t count = size < reader->size - offset ? size : reader->size - offset;
    memcpy(buffer, reader->bytes + offset, count);
    return (int64_t)count;
}

static int64_t query_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const ExrReader *)user)->size;
}

/* The library would print it. Its result code becomes our error instead. */
static void ignore_message(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code, (void)message;
}

static bool check(ExrReader *reader, exr_result_t result) {
    return result == EXR_ERR_SUCCESS ||
           error_set(
               reader->error, result == EXR_ERR_OUT_OF_MEMORY ? STATUS_SYSTEM : STATUS_BAD_INPUT,
               "the EXR data is damaged or cut short (%s)", exr_get_default_error_message(result));
}

static bool reader_open(ExrReader *reader) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = ignore_message;
    setup.user_data = reader;
    setup.read_fn = read_bytes;
    setup.size_fn = query_size;
    setup.max_tile_width = setup.max_tile_height = IMAGE_MAX_SIDE;
    return check(reader, exr_start_read(&reader->context, "memory", &setup));
}

/* Releasing what was only read cannot lose anything, so the results are not checked. */
static void reader_close(ExrReader *reader) {
    if (reader->decoder.context) {
        (void)exr_decoding_destroy(reader->context, &reader->decoder);
    }
    (void)exr_finish(&reader->context);
    array_free(&reader->planes);
}

static int find_channel(const exr_attr_chlist_t *list, const char *layer, char letter) {
    char name[NAME_SIZE];
    (void)snprintf(name, sizeof name, "%s%s%c", layer ? layer : "", layer ? "." : "", letter);
    for (int i = 0; i < list->num_channels; ++i) {
        if (strcmp(list->entries[i].name.str, name) == 0) {
            return i;
        }
    }
    return ABSENT;
}

/* Returns the number of channels that the image gets, or 0 if the file has no such layer. */
static int choose_channels(const exr_attr_chlist_t *list, const char *layer, int sources[4]) {
    for (int i = 0; i < 4; ++i) {
        sources[i] = find_channel(list, layer, "RGBA"[i]);
    }
    if (sources[0] != ABSENT && sources[1] != ABSENT && sources[2] != ABSENT) {
        return sources[3] == ABSENT ? 3 : 4;
    }
    if (list->num_channels == 1 && !layer) {
        sources[0] = 0;
        return 1;
    }
    sources[0] = sources[1] = sources[2] = find_channel(list, layer, 'Y');
    return sources[0] == ABSENT ? 0 : sources[3] == ABSENT ? 1 : 4;
}

static bool check_supported(ExrReader *reader, const exr_attr_chlist_t *list,
                            exr_storage_t storage) {
    exr_compression_t compression = EXR_COMPRESSION_NONE;
    if (!check(reader, exr_get_compression(reader->context, 0, &compression))) {
        return false;
    }
    const char *feature = NULL;
    if (compression == EXR_COMPRESSION_DWAA || compression == EXR_COMPRESSION_DWAB) {
        feature = "DWA compression";
    } else if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED) {
        feature = "deep pixels";
    }
    for (int i = 0; i < list->num_channels; ++i) {
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1) {
            feature = "subsampled channels";
        }
    }
    return !feature ||
           error_set(reader->error, STATUS_BAD_INPUT,
                     "EXR files with %s cannot be read; save it as RGB with ZIP or PIZ", feature);
}

/* Every channel is decoded, as the library's fast paths expect none to be left out. */
static bool decode_chunk(ExrReader *reader, const exr_chunk_info_t *chunk) {
    exr_decode_pipeline_t *decoder = &reader->decoder;
    const size_t area = (size_t)chunk->width * (size_t)chunk->height;
    if (!check(reader, decoder->context
                           ? exr_decoding_update(reader->context, 0, chunk, decoder)
                           : exr_decoding_initialize(reader->context, 0, chunk, decoder)) ||
        !array_reserve(&reader->planes, area * (size_t)decoder->channel_count, reader->error)) {
        return false;
    }
    for (int i = 0; i < decoder->channel_count; ++i) {
        exr_coding_channel_info_t *channel = &decoder->channels[i];
        channel->decode_to_ptr = (uint8_t *)(reader->planes.items + area * (size_t)i);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = chunk->width * (int)sizeof(float);
    }
    return check(reader, exr_decoding_choose_default_routines(reader->context, 0, decoder)) &&
           check(reader, exr_decoding_run(reader->context, 0, decoder));
}

static bool read_chunk(ExrReader *reader, const exr_chunk_info_t *chunk, int left, int top,
                       Image *image) {
    if (chunk->width < 1 || chunk->width > image->width - left || chunk->height < 1 ||
        chunk->height > image->height - top) {
        return check(reader, EXR_ERR_BAD_CHUNK_LEADER);
    }
    if (!decode_chunk(reader, chunk)) {
        return false;
    }
    const size_t area = (size_t)chunk->width * (size_t)chunk->height;
    for (int channel = 0; channel < image->channels; ++channel) {
        const float *value = reader->planes.items + area * (size_t)reader->sources[channel];
        for (int y = top; y < top + chunk->height; ++y) {
            for (int x = left; x < left + chunk->width; ++x) {
                image_pixel(image, x, y)[channel] = *value++;
            }
        }
    }
    return true;
}

static bool read_scanlines(ExrReader *reader, Image *image) {
    exr_chunk_info_t chunk = {0};
    bool ok = true;
    for (int y = 0; ok && y < image->height; y += chunk.height) {
        ok = check(reader, exr_read_scanline_chunk_info(reader->context, 0,
                                                        reader->window.min.y + y, &chunk)) &&
             read_chunk(reader, &chunk, 0, y, image);
    }
    return ok;
}

static bool read_tiles(ExrReader *reader, Image *image) {
    exr_chunk_info_t chunk = {0};
    bool ok = true;
    for (int y = 0, row = 0; ok && y < image->height; y += chunk.height, ++row) {
        for (int x = 0, column = 0; ok && x < image->width; x += chunk.width, ++column) {
            ok = check(reader,
                       exr_read_tile_chunk_info(reader->context, 0, column, row, 0, 0, &chunk)) &&
                 read_chunk(reader, &chunk, x, y, image);
        }
    }
    return ok;
}

static bool read_image(ExrReader *reader, const char *layer, Image *image) {
    const exr_attr_chlist_t *list = NULL;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    if (!check(reader, exr_get_channels(reader->context, 0, &list)) ||
        !check(reader, exr_get_storage(reader->context, 0, &storage)) ||
        !check(reader, exr_get_data_window(reader->context, 0, &reader->window)) ||
        !check_supported(reader, list, storage)) {
        return false;
    }
    const int channels = choose_channels(list, layer, reader->sources);
    if (channels == 0) {
        return error_set(reader->error, STATUS_BAD_INPUT, "has no R, G and B or Y channels%s%s",
                         layer ? " in a layer named " : "", layer ? layer : "");
    }
    const long long width = 1LL + reader->window.max.x - reader->window.min.x;
    const long long height = 1LL + reader->window.max.y - reader->window.min.y;
    return image_check_size(width, height, reader->error) &&
           image_create((int)width, (int)height, channels, image, reader->error) &&
           (storage == EXR_STORAGE_TILED ? read_tiles : read_scanlines)(reader, image);
}

bool exr_decode(const void *bytes, size_t size, const char *layer, Image *image, Error *error) {
    ExrReader reader = {.bytes = bytes, .size = size, .error = error};
    *image = (Image){0};
    const bool ok = reader_open(&reader) && read_image(&reader, layer, image);
    reader_close(&reader);
    if (!ok) {
        image_free(image);
    }
    return ok;
}

char *exr_decode_note(const void *bytes, size_t size, Error *error) {
    ExrReader reader = {.bytes = bytes, .size = size, .error = error};
    char *note = NULL;
    if (reader_open(&reader)) {
        const char *text = NULL;
        int32_t length = 0;
        const bool found = exr_attr_get_string(reader.context, 0, EXR_NOTE_ATTRIBUTE, &length,
                                               &text) == EXR_ERR_SUCCESS;
        note = string_format(error, "%.*s", length, found ? text : "");
    }
    reader_close(&reader);
    return note;
}
