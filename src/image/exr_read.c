/* Reads scanline and tiled EXR files from memory, in parallel bands of rows. */
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "image/exr_layers.h"
#include "image/exr_rows.h"
#include "image/primaries.h"

enum {
    BAND_ROWS = 256 /* A multiple of the rows that any method compresses together. */
};

bool exr_has_signature(const void *bytes, size_t size) {
    static const unsigned char signature[] = {0x76, 0x2f, 0x31, 0x01};
    return size >= sizeof signature && memcmp(bytes, signature, sizeof signature) == 0;
}

static Rect rect_of(exr_attr_box2i_t box) {
    return (Rect){box.min.x, box.min.y, (int)(1LL + box.max.x - box.min.x),
                  (int)(1LL + box.max.y - box.min.y)};
}

typedef struct ExrBands {
    ExrTarget target;
    int rows;
} ExrBands;

static bool read_band(void *context, size_t index, Error *error) {
    const ExrBands *bands = context;
    const int top = (int)index * bands->rows;
    return exr_read_rows(&bands->target, top, MIN(bands->rows, bands->target.window.height - top),
                         error);
}

static bool plan_bands(const ExrFile *file, int part, ExrBands *bands, Error *error) {
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    exr_attr_box2i_t window;
    uint32_t tile_rows = 1;
    if (!exr_check(exr_get_storage(file->context, part, &storage), error) ||
        !exr_check(exr_get_data_window(file->context, part, &window), error) ||
        (storage == EXR_STORAGE_TILED &&
         !exr_check(exr_get_tile_descriptor(file->context, part, NULL, &tile_rows, NULL, NULL),
                    error))) {
        return false;
    }
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED) {
        return error_set(error, STATUS_BAD_INPUT,
                         "deep EXR pixels cannot be read; flatten the image");
    }
    *bands = (ExrBands){{file->bytes, file->size, part, .window = rect_of(window)},
                        (int)roundup(BAND_ROWS, MAX(tile_rows, 1))};
    return image_check_size(1LL + window.max.x - window.min.x, 1LL + window.max.y - window.min.y,
                            error);
}

/* Each of `sources` that is not NULL fills one channel of a new image. */
static bool read_channels(const ExrFile *file, int part, const ExrSource *sources, int count,
                          ExrPicture *picture, Error *error) {
    ExrBands bands;
    if (!plan_bands(file, part, &bands, error)) {
        return false;
    }
    const Rect window = picture->window = bands.target.window;
    if (!image_create(window.width, window.height, count, &picture->image, error)) {
        return false;
    }
    bands.target.values = picture->image.values;
    bands.target.channel_count = count;
    for (int i = 0; i < count; ++i) {
        bands.target.names[i] = sources[i] ? sources[i]->name.str : NULL;
    }
    return parallel_try((size_t)howmany(window.height, bands.rows), read_band, &bands, error);
}

/* Fills the gaps between the samples that a line of `count` values has at every `step`. */
static void interpolate(float *line, int count, int step, size_t stride) {
    for (int i = 0; step > 1 && i < count; ++i) {
        const int before = i - i % step;
        const int after = step < count - before ? before + step : before;
        line[i * stride] = lerp_float(line[before * stride], line[after * stride],
                                      (float)(i - before) / (float)step);
    }
}

static void fill_subsampled(Image *image, int channel, ExrSource source) {
    const size_t stride = (size_t)image->channels;
    for (int y = 0; y < image->height; ++y) {
        interpolate(image_pixel(image, 0, y) + channel, image->width, source->x_sampling, stride);
    }
    for (int x = 0; x < image->width; ++x) {
        interpolate(image_pixel(image, x, 0) + channel, image->height, source->y_sampling,
                    stride * image->width);
    }
}

/* The file holds (R - Y) / Y, Y and (B - Y) / Y. */
static bool chroma_to_rgb(const Primaries *primaries, Image *image, Error *error) {
    float weights[3];
    if (!primaries_luminances(primaries, weights, error)) {
        return false;
    }
    for (size_t pixel = 0; pixel < image_pixel_count(image); ++pixel) {
        float *colour = image->values + pixel * (size_t)image->channels;
        colour[0] = (colour[0] + 1.0f) * colour[1];
        colour[2] = (colour[2] + 1.0f) * colour[1];
        colour[1] = (colour[1] - weights[0] * colour[0] - weights[2] * colour[2]) / weights[1];
    }
    return true;
}

static bool settle_colour(const ExrFile *file, const ExrLayer *layer, ExrPicture *picture,
                          Error *error) {
    Image *image = &picture->image;
    if (!layer->sources[1]) {
        for (size_t i = 0; image->channels == 4 && i < image_value_count(image); i += 4) {
            image->values[i + 1] = image->values[i + 2] = image->values[i];
        }
        return true;
    }
    /* The first part's holds for those that give none. */
    exr_attr_chromaticities_t given;
    const bool is_given =
        !exr_attr_get_chromaticities(file->context, layer->part, "chromaticities", &given) ||
        !exr_attr_get_chromaticities(file->context, 0, "chromaticities", &given);
    const Primaries primaries = is_given ? (Primaries){{given.red_x, given.red_y},
                                                       {given.green_x, given.green_y},
                                                       {given.blue_x, given.blue_y},
                                                       {given.white_x, given.white_y}}
                                         : srgb_primaries;
    if (layer->model == EXR_MODEL_XYZ) {
        picture->is_vector = layer->has_prefix || primaries.red[0] != cie_xyz_primaries.red[0];
        return picture->is_vector || primaries_convert(&cie_xyz_primaries, image, error);
    }
    return (layer->model != EXR_MODEL_CHROMA || chroma_to_rgb(&primaries, image, error)) &&
           primaries_convert(&primaries, image, error);
}

static int layer_channel_count(const ExrLayer *layer) {
    return layer->sources[3] ? 4 : layer->sources[1] ? 3 : 1;
}

static bool read_layer(const ExrFile *file, const ExrLayer *layer, ExrPicture *picture,
                       Error *error) {
    const int count = layer_channel_count(layer);
    exr_attr_box2i_t frame;
    if (!exr_check(exr_get_display_window(file->context, layer->part, &frame), error) ||
        !read_channels(file, layer->part, layer->sources, count, picture, error)) {
        return false;
    }
    picture->frame = rect_of(frame);
    memcpy(picture->layer, layer->name, sizeof picture->layer);
    for (int i = 0; i < count; ++i) {
        if (layer->sources[i]) {
            fill_subsampled(&picture->image, i, layer->sources[i]);
        }
    }
    return settle_colour(file, layer, picture, error);
}

bool exr_decode(const void *bytes, size_t size, const char *layer, ExrPicture *picture,
                Error *error) {
    ExrFile file = {.bytes = bytes, .size = size};
    ExrLayer chosen;
    *picture = (ExrPicture){0};
    const bool ok = exr_file_open(&file, error) &&
                    exr_choose_layer(&file, layer, &chosen, &picture->layer_count, error) &&
                    read_layer(&file, &chosen, picture, error);
    exr_file_close(&file);
    if (!ok) {
        image_free(&picture->image);
    }
    return ok;
}

bool exr_measure(const void *bytes, size_t size, Image *shape, Error *error) {
    ExrFile file = {.bytes = bytes, .size = size};
    ExrLayer chosen;
    ExrBands bands;
    const bool ok = exr_file_open(&file, error) &&
                    exr_choose_layer(&file, NULL, &chosen, &(int){0}, error) &&
                    plan_bands(&file, chosen.part, &bands, error);
    if (ok) {
        const Rect window = bands.target.window;
        *shape = (Image){window.width, window.height, layer_channel_count(&chosen), NULL};
    }
    exr_file_close(&file);
    return ok;
}

char *exr_decode_note(const void *bytes, size_t size, Error *error) {
    ExrFile file = {.bytes = bytes, .size = size};
    char *note = NULL;
    if (exr_file_open(&file, error)) {
        const char *text = NULL;
        int32_t length = 0;
        const bool found = exr_attr_get_string(file.context, 0, EXR_NOTE_ATTRIBUTE, &length,
                                               &text) == EXR_ERR_SUCCESS;
        note = string_format(error, "%.*s", length, found ? text : "");
    }
    exr_file_close(&file);
    return note;
}

/* ---- Every channel of two files -------------------------------------------------------------- */

/* Channels that a part of each file holds, a few at a time so that memory stays bounded. */
typedef struct ChannelPairs {
    const ExrFile *files;
    int parts[2];
    ExrSource sources[2][4];
    int count;
} ChannelPairs;

static bool check_pairs_equal(const ChannelPairs *pairs, Error *error) {
    ExrPicture read[2] = {0};
    bool ok = true;
    for (int i = 0; ok && i < 2; ++i) {
        ok = read_channels(&pairs->files[i], pairs->parts[i], pairs->sources[i], pairs->count,
                           &read[i], error);
    }
    const char *part = exr_part_name(&pairs->files[0], pairs->parts[0]);
    if (ok && memcmp(&read[0].window, &read[1].window, sizeof(Rect)) != 0) {
        ok = error_set(error, STATUS_DIFFERENT, "the data windows of the part '%s' differ", part);
    }
    for (size_t i = 0; ok && i < image_value_count(&read[0].image); ++i) {
        if (float_bits(read[0].image.values[i]) != float_bits(read[1].image.values[i])) {
            const size_t pixel = i / (size_t)pairs->count;
            const size_t width = (size_t)read[0].image.width;
            ok = error_set(
                error, STATUS_DIFFERENT, "the bits of the channel %s%s%s differ at %zu,%zu", part,
                part[0] ? "." : "", pairs->sources[0][i % (size_t)pairs->count]->name.str,
                pixel % width, pixel / width);
        }
    }
    image_free(&read[0].image);
    image_free(&read[1].image);
    return ok;
}

/* Both lists are in the order of their names. */
static bool check_parts_equal(ChannelPairs pairs, Error *error) {
    const exr_attr_chlist_t *a = exr_part_channels(&pairs.files[0], pairs.parts[0]);
    const exr_attr_chlist_t *b = exr_part_channels(&pairs.files[1], pairs.parts[1]);
    for (int i = 0, k = 0; i < a->num_channels && k < b->num_channels;) {
        const int order = strcmp(a->entries[i].name.str, b->entries[k].name.str);
        if (order == 0) {
            pairs.sources[0][pairs.count] = &a->entries[i];
            pairs.sources[1][pairs.count++] = &b->entries[k];
        }
        i += order <= 0;
        k += order >= 0;
        if (pairs.count == (int)COUNT_OF(pairs.sources[0])) {
            if (!check_pairs_equal(&pairs, error)) {
                return false;
            }
            pairs.count = 0;
        }
    }
    return pairs.count == 0 || check_pairs_equal(&pairs, error);
}

/* The second file's part of the same name; or else, if both have as many, in the same place. */
static int find_counterpart(const ExrFile files[2], int part) {
    for (int other = 0; other < files[1].part_count; ++other) {
        if (strcmp(exr_part_name(&files[0], part), exr_part_name(&files[1], other)) == 0) {
            return other;
        }
    }
    return files[0].part_count == files[1].part_count ? part : -1;
}

bool exr_check_channels_equal(const void *const bytes[2], const size_t sizes[2], Error *error) {
    if (sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0) {
        return true;
    }
    ExrFile files[2] = {{.bytes = bytes[0], .size = sizes[0]},
                        {.bytes = bytes[1], .size = sizes[1]}};
    bool ok = exr_file_open(&files[0], error) && exr_file_open(&files[1], error);
    for (int part = 0; ok && part < files[0].part_count; ++part) {
        const int other = find_counterpart(files, part);
        ok = other < 0 || check_parts_equal((ChannelPairs){files, .parts = {part, other}}, error);
    }
    exr_file_close(&files[0]);
    exr_file_close(&files[1]);
    return ok;
}
