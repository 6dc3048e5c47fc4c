/* Coarser copies of the images that bumps read (Williams 1983). A pixel's samples average a colour
 * by themselves, but would turn fine bumps into roughness, where pbrt lets them go flat. */
#include <sys/param.h>

#include "base/parallel.h"
#include "import/pbrt/actions.h"
#include "kernel/texture/texture_image.h"

enum {
    ROWS_PER_TASK = 16
};

typedef struct Halving {
    TextureImage from, to;
    ImageLookup lookup;
    const float *decodings;
} Halving;

static float height_of(const Halving *halving, int x, int y) {
    const TextureImage *image = &halving->from;
    const ImageLookup *lookup = &halving->lookup;
    const uint32_t index = image_index(image, x, y);
    const bool is_tabled = image->format <= TEXEL_RGBA8 && lookup->encoding != ENCODING_GAMMA;
    return channel_select(lookup->channel,
                          is_tabled ? image_tabled(image, lookup, halving->decodings, index)
                                    : image_linear(image, lookup, halving->decodings, index))
        .r;
}

/* The share of a coarse texel that a fine one covers, along one axis. */
static float overlap(int fine, int fine_count, int coarse, int coarse_count) {
    const int low = MAX(fine * coarse_count, coarse * fine_count);
    const int high = MIN((fine + 1) * coarse_count, (coarse + 1) * fine_count);
    return (float)(high - low) / (float)fine_count;
}

static float mean_height(const Halving *halving, int column, int row) {
    const TextureImage *from = &halving->from, *to = &halving->to;
    float sum = 0.0f;
    for (int y = row * from->height / to->height; y * to->height < (row + 1) * from->height; y++) {
        const float share = overlap(y, from->height, row, to->height);
        for (int x = column * from->width / to->width; x * to->width < (column + 1) * from->width;
             x++) {
            sum += share * overlap(x, from->width, column, to->width) * height_of(halving, x, y);
        }
    }
    return sum;
}

static void halve_rows(void *context, size_t first, size_t end) {
    const Halving *halving = context;
    float *heights = (float *)halving->to.texels;
    for (int y = (int)first; y < (int)end; y++) {
        for (int x = 0; x < halving->to.width; x++) {
            heights[image_index(&halving->to, x, y)] = mean_height(halving, x, y);
        }
    }
}

/* The largest power of two that is less, as the sides of pbrt's levels are. */
static uint16_t halved_side(uint16_t side) {
    return (uint16_t)(side > 1 ? 1U << bits_highest(side - 1U) : 1U);
}

/* Adds them to the scene's images, and returns the first; or 0 if there are none. */
static uint32_t levels_make(PbrtReader *reader, ImageLookup lookup) {
    Scene *scene = reader->scene;
    Report *report = &reader->report;
    float decodings[DECODING_FLOATS];
    decodings_fill(decodings);
    Halving halving = {scene->images.items[lookup.image], .lookup = lookup, .decodings = decodings};
    const size_t first = scene->images.count;
    while (image_level_count(&halving.from) > 0) {
        TextureImage *to = &halving.to;
        *to = (TextureImage){NULL, halved_side(halving.from.width),
                             halved_side(halving.from.height), TEXEL_GREY_FLOAT};
        to->texels =
            report_allocate(report, (Place){0}, (size_t)to->width * to->height, sizeof(float));
        if (!to->texels || !report_push(report, (Place){0}, &scene->images, *to)) {
            free((void *)to->texels);
            return 0;
        }
        parallel_ranges(to->height, ROWS_PER_TASK, halve_rows, &halving);
        halving.from = *to;
        halving.lookup = lookup_of_level(lookup, 0);
    }
    return scene->images.count > first ? (uint32_t)first : 0;
}

static void input_mark(Input input, bool *is_bump) {
    if (input.texture != NO_INDEX) {
        is_bump[input.texture] = true;
    }
}

/* An image gets one set of levels, which serves the look-ups that decode it as the first did. */
static void lookup_give_levels(PbrtReader *reader, ImageLookup *lookup) {
    const ImageLookup **first = &reader->image_requests.items[lookup->image].first_bump;
    if (!*first) {
        lookup->first_level = levels_make(reader, *lookup);
        *first = lookup;
    } else if ((*first)->encoding == lookup->encoding && (*first)->gamma == lookup->gamma) {
        lookup->first_level = (*first)->first_level;
    }
}

void bump_levels_make(PbrtReader *reader) {
    Scene *scene = reader->scene;
    scene->keeps_fine_bumps = reader->resumes_format_1;
    if (scene->keeps_fine_bumps) {
        return;
    }
    bool *is_bump =
        report_allocate(&reader->report, (Place){0}, scene->textures.count, sizeof(bool));
    for (size_t i = 0; is_bump && i < scene->materials.count; i++) {
        if (scene->materials.items[i].normal_map == NO_INDEX) {
            input_mark(scene->materials.items[i].bump, is_bump);
        }
    }
    for (size_t i = scene->textures.count; is_bump && i-- > 0;) {
        Texture *node = &scene->textures.items[i];
        if (is_bump[i] && node->kind == TEXTURE_IMAGE) {
            lookup_give_levels(reader, &node->lookup);
        } else if (is_bump[i]) {
            input_mark(node->a, is_bump);
            input_mark(node->b, is_bump);
            input_mark(node->amount, is_bump);
        }
    }
    free(is_bump);
}
