#include "image/heat_map.h"

#include "base/memory.h"
#include "base/parallel.h"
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

typedef struct Painting {
    const Image *errors;
    bool coloured;
    Image picture;
} Painting;

static void paint_pixels(void *context, size_t first, size_t end) {
    const Painting *job = context;
    for (size_t pixel = first; pixel < end; ++pixel) {
        const float value = job->errors->values[pixel];
        const Rgb colour = job->coloured ? heat_colour(value) : rgb_grey(value);
        memcpy(job->picture.values + 3 * pixel, &colour, sizeof colour);
    }
}

bool heat_map_write(const char *path, const Image *errors, Error *error) {
    const ImageFormat format = image_format_of(path);
    Painting job = {errors, .coloured = format == IMAGE_FORMAT_PNG || format == IMAGE_FORMAT_JPEG};
    if (!image_create(errors->width, errors->height, 3, &job.picture, error)) {
        return false;
    }
    parallel_ranges(image_pixel_count(errors), IMAGE_PARALLEL_PIXELS, paint_pixels, &job);
    const bool ok = image_file_write(path, &job.picture, NULL, error);
    image_free(&job.picture);
    return ok;
}
