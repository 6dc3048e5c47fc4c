#include "image/texture_file.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "image/display.h"
#include "image/stored_image.h"

static size_t texel_count(const StoredImage *stored) {
    return (size_t)stored->width * (size_t)stored->height;
}

typedef struct Widening {
    StoredImage stored;
    size_t channels;
    bool decodes_srgb;
    float *texels;
    atomic_size_t non_finite_count;
    atomic_bool has_alpha;
} Widening;

static void widen_texels(void *context, size_t first, size_t end) {
    Widening *job = context;
    size_t non_finite_count = 0;
    bool has_alpha = false;
    for (size_t texel = first; texel < end; ++texel) {
        float rgba[4];
        stored_image_pixel(&job->stored, texel, rgba);
        bool finite = true;
        for (size_t i = 0; i < 4; ++i) {
            finite &= isfinite(rgba[i]) != 0;
            rgba[i] = isfinite(rgba[i]) ? rgba[i] : 0.0f;
        }
        for (size_t i = 0; i < job->channels; ++i) {
            job->texels[texel * job->channels + i] =
                job->decodes_srgb && i < 3 ? display_decode_srgb(rgba[i]) : rgba[i];
        }
        non_finite_count += !finite;
        has_alpha |= rgba[3] < 1.0f;
    }
    job->non_finite_count += non_finite_count;
    if (has_alpha) {
        job->has_alpha = true;
    }
}

/* Gives `file` finite floats with 1 or 4 channels in place of the job's values, and in their own
 * memory if they fit: a large environment takes gigabytes. */
static bool widen(Widening *job, TextureFile *file, Error *error) {
    const StoredImage *stored = &job->stored;
    const bool fits = stored->storage == STORAGE_FLOAT && (size_t)stored->channels == job->channels;
    job->texels = fits ? stored->values
                       : memory_aligned(texel_count(stored), job->channels * sizeof(float), error);
    if (!job->texels) {
        return false;
    }
    parallel_ranges(texel_count(stored), IMAGE_PARALLEL_PIXELS, widen_texels, job);
    if (!fits) {
        free(stored->values);
    }
    file->image.texels = job->texels;
    file->image.format = job->channels == 1 ? TEXEL_GREY_FLOAT : TEXEL_RGBA_FLOAT;
    file->has_alpha = job->has_alpha;
    file->non_finite_count += job->non_finite_count;
    return true;
}

static bool bytes_have_alpha(const StoredImage *stored) {
    const uint32_t *texels = stored->values;
    const size_t count = stored->channels == 4 ? texel_count(stored) : 0;
    uint32_t common = UINT32_MAX;
#pragma omp simd reduction(& : common)
    for (size_t i = 0; i < count; ++i) {
        common &= texels[i];
    }
    return common >> 24 != UINT8_MAX;
}

/* Takes over the values of `stored`. */
static bool texture_from_stored(StoredImage stored, TextureFile *file, Error *error) {
    const bool grey = stored.channels == 1;
    TextureFile made = {.image = {stored.values, (uint16_t)stored.width, (uint16_t)stored.height,
                                  grey ? TEXEL_GREY8 : TEXEL_RGBA8},
                        .is_linear = stored.storage == STORAGE_FLOAT};
    if (stored.storage == STORAGE_8_BITS) {
        made.has_alpha = bytes_have_alpha(&stored);
    } else if (!widen(&(Widening){stored, .channels = grey ? 1 : 4}, &made, error)) {
        free(stored.values);
        return false;
    }
    *file = made;
    return true;
}

bool texture_file_read(const char *path, TextureFile *file, Error *error) {
    StoredImage stored;
    return stored_image_read(path, &stored, error) && texture_from_stored(stored, file, error);
}

bool texture_file_decode(const char *name, const void *bytes, size_t size, TextureFile *file,
                         Error *error) {
    StoredImage stored;
    return stored_image_decode(name, bytes, size, &stored, error) &&
           texture_from_stored(stored, file, error);
}

size_t texture_file_measure(const void *bytes, size_t size, bool is_linearized) {
    StoredImage shape;
    if (!stored_image_measure(bytes, size, &shape)) {
        return 0;
    }
    return texel_count(&shape) * (shape.channels == 1 && !is_linearized ? 1 : 4) *
           (shape.storage == STORAGE_8_BITS && !is_linearized ? 1 : sizeof(float));
}

bool texture_file_linearize(TextureFile *file, Error *error) {
    const TextureImage *image = &file->image;
    if (file->is_linear && image->format == TEXEL_RGBA_FLOAT) {
        return true;
    }
    const bool is_grey = image->format == TEXEL_GREY8 || image->format == TEXEL_GREY_FLOAT;
    const bool is_bytes = image->format == TEXEL_GREY8 || image->format == TEXEL_RGBA8;
    Widening job = {{image->width, image->height, is_grey ? 1 : 4,
                     is_bytes ? STORAGE_8_BITS : STORAGE_FLOAT, (void *)image->texels},
                    .channels = 4,
                    .decodes_srgb = !file->is_linear};
    if (!widen(&job, file, error)) {
        return false;
    }
    file->is_linear = true;
    return true;
}
