#include "import/pbrt/aperture.h"

#include <strings.h>

#include "base/memory.h"
#include "import/pbrt/pbrt_limits.h"

#define PENTAGON_RADIUS 0.8

enum {
    SHAPE_SIDE = 256
};

/* What passes at a point, in radii of the stop. */
typedef double ApertureShape(double x, double y);

static double gaussian_shape(double x, double y) {
    return fmax(exp(-x * x - y * y) - exp(-1), 0);
}

static double square_shape(double x, double y) {
    return fabs(x) < 0.5 && fabs(y) < 0.5;
}

/* How many of five lines, evenly round the centre at `distance`, the point lies beyond. The first
 * lies across +x. */
static int lines_passed(double x, double y, double distance) {
    int count = 0;
    for (int i = 0; i < 5; i++) {
        count += x * cos(0.4 * M_PI * i) + y * sin(0.4 * M_PI * i) > distance;
    }
    return count;
}

/* It has a corner at -y. */
static double pentagon_shape(double x, double y) {
    return lines_passed(y, x, PENTAGON_RADIUS * cos(0.2 * M_PI)) == 0;
}

/* A pentagram with a point at -x. */
static double star_shape(double x, double y) {
    return lines_passed(-x, y, cos(0.4 * M_PI)) <= 1;
}

typedef struct NamedAperture {
    const char *name;
    ApertureShape *shape;
} NamedAperture;

static const NamedAperture named_apertures[] = {{"gaussian", gaussian_shape},
                                                {"square", square_shape},
                                                {"pentagon", pentagon_shape},
                                                {"star", star_shape}};

static ApertureShape *shape_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(named_apertures); i++) {
        if (strcasecmp(named_apertures[i].name, name) == 0) {
            return named_apertures[i].shape;
        }
    }
    return NULL;
}

bool aperture_is_named(const char *name) {
    return shape_named(name) != NULL;
}

/* From -1 to 1 across the picture. */
static double texel_position(size_t index, uint32_t count) {
    return (2 * (double)index + 1) / count - 1;
}

bool aperture_of_name(const char *name, AperturePicture *picture, Error *error) {
    const size_t count = (size_t)SHAPE_SIDE * SHAPE_SIDE;
    ApertureShape *shape = shape_named(name);
    *picture =
        (AperturePicture){memory_zeroed(count, sizeof(float), error), SHAPE_SIDE, SHAPE_SIDE};
    for (size_t i = 0; shape && picture->texels && i < count; i++) {
        picture->texels[i] = (float)shape(texel_position(i % SHAPE_SIDE, SHAPE_SIDE),
                                          -texel_position(i / SHAPE_SIDE, SHAPE_SIDE));
    }
    return picture->texels != NULL;
}

bool aperture_of_image(const TextureImage *image, AperturePicture *picture, Error *error) {
    *picture = (AperturePicture){NULL, image->width, image->height};
    if (image->width > LIMIT_APERTURE_SIDE || image->height > LIMIT_APERTURE_SIDE) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the aperture's image is %ux%u; the limit is %d a side", picture->width,
                         picture->height, LIMIT_APERTURE_SIDE);
    }
    const size_t count = (size_t)image->width * image->height;
    picture->texels = memory_zeroed(count, sizeof(float), error);
    for (size_t i = 0; picture->texels && i < count; i++) {
        const float *texel = (const float *)image->texels + 4 * i;
        picture->texels[i] = (float)fmax(((double)texel[0] + texel[1] + texel[2]) / 3, 0);
    }
    return picture->texels != NULL;
}

bool aperture_normalize(AperturePicture *picture, double *reach, Error *error) {
    const uint32_t width = picture->width, height = picture->height;
    const size_t count = (size_t)width * height;
    double sum = 0, reach_squared = 0;
    for (size_t i = 0; i < count; i++) {
        /* A texel blends out as far as its neighbours' centres. */
        const double x = fabs(texel_position(i % width, width)) + 2.0 / width;
        const double y = fabs(texel_position(i / width, height)) + 2.0 / height;
        reach_squared = fmax(reach_squared, picture->texels[i] > 0.0f ? x * x + y * y : 0);
        sum += picture->texels[i];
    }
    *reach = sqrt(reach_squared);
    if (sum <= 0) {
        return error_set(error, STATUS_BAD_INPUT, "the aperture's image is black");
    }
    const double scale = M_PI * reach_squared * (double)count / (4 * sum);
    for (size_t i = 0; i < count; i++) {
        picture->texels[i] = (float)(picture->texels[i] * scale);
    }
    return true;
}
