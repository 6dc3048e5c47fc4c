#include "image/texture_file.h"

#include "base/memory.h"
#include "image/display.h"
#include "image/stored_image.h"

static size_t texel_count(const StoredImage *stored) {
    return (size_t)stored->width * (size_t)stored->height;
}

/* Finite floats with 1 or 4 channels, for the caller to free. */
static float *widen(const StoredImage *stored, size_t channels, size_t *non_finite_count,
                    Error *error) {
    const size_t count = texel_count(stored);
    float *texels = memory_aligned(count, channels * sizeof *texels, error);
    for (size_t texel = 0; texels && texel < count; ++texel) {
        float rgba[4];
        stored_image_pixel(stored, texel, rgba);
        bool finite = true;
        for (size_t i = 0; i < channels; ++i) {
            finite &= isfinite(rgba[i]) != 0;
            texels[texel * channels + i] = isfinite(rgba[i]) ? rgba[i] : 0.0f;
        }
        *non_finite_count += !finite;
    }
    return texels;
}

static bool has_alpha(const TextureImage *image, size_t count) {
    for (size_t i = 0; image->format == TEXEL_RGBA8 && i < count; ++i) {
        if (((const uint8_t *)image->texels)[4 * i + 3] < UINT8_MAX) {
            return true;
        }
    }
    for (size_t i = 0; image->format == TEXEL_RGBA_FLOAT && i < count; ++i) {
        if (((const float *)image->texels)[4 * i + 3] < 1.0f) {
            return true;
        }
    }
    return false;
}

/* Takes over the values of `stored`. */
static bool texture_from_stored(StoredImage stored, TextureFile *file, Error *error) {
    const bool grey = stored.channels == 1;
    TextureImage image = {stored.values, (uint16_t)stored.width, (uint16_t)stored.height,
                          grey ? TEXEL_GREY8 : TEXEL_RGBA8};
    size_t non_finite_count = 0;
    if (stored.storage != STORAGE_8_BITS) {
        image.format = grey ? TEXEL_GREY_FLOAT : TEXEL_RGBA_FLOAT;
        image.texels = widen(&stored, grey ? 1 : 4, &non_finite_count, error);
        free(stored.values);
        if (!image.texels) {
            return false;
        }
    }
    *file = (TextureFile){image, stored.storage == STORAGE_FLOAT,
                          has_alpha(&image, texel_count(&stored)), non_finite_count};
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

static bool widen_to_rgba(TextureImage *image, Error *error) {
    const StoredImage stored = {
        .width = image->width,
        .height = image->height,
        .channels = image->format == TEXEL_RGBA8 ? 4 : 1,
        .storage = image->format == TEXEL_GREY_FLOAT ? STORAGE_FLOAT : STORAGE_8_BITS,
        .values = (void *)image->texels,
    };
    float *texels = widen(&stored, 4, &(size_t){0}, error);
    if (!texels) {
        return false;
    }
    free(stored.values);
    image->texels = texels;
    image->format = TEXEL_RGBA_FLOAT;
    return true;
}

bool texture_file_linearize(TextureFile *file, Error *error) {
    if (file->image.format != TEXEL_RGBA_FLOAT && !widen_to_rgba(&file->image, error)) {
        return false;
    }
    float(*texels)[4] = (void *)file->image.texels;
    const size_t count = (size_t)file->image.width * file->image.height;
    for (size_t texel = 0; !file->is_linear && texel < count; ++texel) {
        for (int i = 0; i < 3; ++i) {
            texels[texel][i] = display_decode_srgb(texels[texel][i]);
        }
    }
    file->is_linear = true;
    return true;
}
