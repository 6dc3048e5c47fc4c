#include "image/heat_map.h"

#include "base/memory.h"
#include "image/image_file.h"

/* Evenly spaced sRGB colours of rising lightness, so that the order survives colour blindness. */
static const Rgb RAMP[] = {{0.0f, 0.0f, 0.0f},
                           {0.32f, 0.07f, 0.49f},
                           {0.72f, 0.22f, 0.47f},
                           {0.99f, 0.54f, 0.38f},
                           {0.99f, 0.99f, 0.75f}};

static Rgb heat_colour(float value) {
    const int last = (int)COUNT_OF(RAMP) - 1;
    const float position = saturate_float(value) * (float)last;
    const int below = clamp_int((int)position, 0, last - 1);
    const Rgb c = rgb_lerp(RAMP[below], RAMP[below + 1], position - (float)below);
    return rgb(display_decode_srgb(c.r), display_decode_srgb(c.g), display_decode_srgb(c.b));
}

bool heat_map_write(const char *path, const Image *errors, Error *error) {
    Image picture;
    if (!image_create(errors->width, errors->height, 3, &picture, error)) {
        return false;
    }
    const bool coloured = image_format_of(path) == IMAGE_FORMAT_PNG;
    const size_t count = image_pixel_count(errors);
#pragma omp parallel for if (count > IMAGE_PARALLEL_PIXELS)
    for (size_t pixel = 0; pixel < count; ++pixel) {
        const float value = errors->values[pixel];
        const Rgb colour = coloured ? heat_colour(value) : rgb_grey(value);
        memcpy(picture.values + 3 * pixel, &colour, sizeof colour);
    }
    const bool ok = image_file_write(path, &picture, NULL, error);
    image_free(&picture);
    return ok;
}
