#include "image/primaries.h"

#include "base/parallel.h"
#include "math/matrix.h"

const Primaries srgb_primaries = {{0.64f, 0.33f}, {0.3f, 0.6f}, {0.15f, 0.06f}, {0.3127f, 0.329f}};
const Primaries cie_xyz_primaries = {{1, 0}, {0, 1}, {0, 0}, {1.0f / 3, 1.0f / 3}};

/* Programs round these figures differently. */
static bool same_point(const float a[2], const float b[2]) {
    return fabsf(a[0] - b[0]) < 1e-3f && fabsf(a[1] - b[1]) < 1e-3f;
}

/* Scales each axis by what `from_xyz` makes of a white. */
static Matrix white_scaling(Matrix from_xyz, const float white[2]) {
    const double xyz[3] = {white[0] / white[1], 1.0, (1.0 - white[0] - white[1]) / white[1]};
    Matrix scaling = {0};
    for (int i = 0; i < 3; ++i) {
        for (int k = 0; k < 3; ++k) {
            scaling.m[i][i] += from_xyz.m[i][k] * xyz[k];
        }
    }
    return scaling;
}

static bool invert(Matrix matrix, Matrix *inverse, Error *error) {
    return matrix_invert(matrix, inverse) ||
           error_set(error, STATUS_BAD_INPUT, "its chromaticities describe no colour space");
}

static bool find_to_xyz(const Primaries *primaries, Matrix *to_xyz, Error *error) {
    const float *const points[3] = {primaries->red, primaries->green, primaries->blue};
    Matrix columns = {0};
    for (int i = 0; i < 3; ++i) {
        columns.m[0][i] = points[i][0];
        columns.m[1][i] = points[i][1];
        columns.m[2][i] = 1.0 - points[i][0] - points[i][1];
    }
    Matrix inverse;
    if (!invert(columns, &inverse, error)) {
        return false;
    }
    *to_xyz = matrix_multiply(columns, white_scaling(inverse, primaries->white));
    return invert(*to_xyz, &inverse, error);
}

typedef struct ColourConversion {
    Matrix matrix;
    Image *image;
} ColourConversion;

static void convert_pixels(void *context, size_t first, size_t end) {
    const ColourConversion *conversion = context;
    for (size_t pixel = first; pixel < end; ++pixel) {
        float *colour = conversion->image->values + pixel * (size_t)conversion->image->channels;
        const double from[3] = {colour[0], colour[1], colour[2]};
        for (int i = 0; i < 3; ++i) {
            const double *row = conversion->matrix.m[i];
            colour[i] = (float)(row[0] * from[0] + row[1] * from[1] + row[2] * from[2]);
        }
    }
}

bool primaries_convert(const Primaries *from, Image *image, Error *error) {
    const Primaries *to = &srgb_primaries;
    if (same_point(from->red, to->red) && same_point(from->green, to->green) &&
        same_point(from->blue, to->blue) && same_point(from->white, to->white)) {
        return true;
    }
    Matrix to_xyz;
    Matrix srgb_to_xyz;
    Matrix xyz_to_srgb;
    if (!find_to_xyz(from, &to_xyz, error) || !find_to_xyz(to, &srgb_to_xyz, error) ||
        !invert(srgb_to_xyz, &xyz_to_srgb, error)) {
        return false;
    }
    parallel_ranges(image_pixel_count(image), IMAGE_PARALLEL_PIXELS, convert_pixels,
                    &(ColourConversion){matrix_multiply(xyz_to_srgb, to_xyz), image});
    return true;
}

bool primaries_luminances(const Primaries *primaries, float luminances[3], Error *error) {
    Matrix to_xyz;
    if (!find_to_xyz(primaries, &to_xyz, error)) {
        return false;
    }
    for (int i = 0; i < 3; ++i) {
        luminances[i] = (float)to_xyz.m[1][i];
    }
    return true;
}

Affine primaries_white_balance(Vec2 light) {
    const Matrix xyz_to_cones = {
        {{0.8951, 0.2664, -0.1614, 0}, {-0.7502, 1.7135, 0.0367, 0}, {0.0389, -0.0685, 1.0296, 0}}};
    Error unused; /* sRGB's matrices have inverses. */
    Matrix to_xyz = matrix_identity();
    Matrix from_cones = matrix_identity();
    (void)find_to_xyz(&srgb_primaries, &to_xyz, &unused);
    const Matrix to_cones = matrix_multiply(xyz_to_cones, to_xyz);
    (void)matrix_invert(to_cones, &from_cones);
    const Matrix seen = white_scaling(xyz_to_cones, (float[]){light.x, light.y});
    Matrix gains = white_scaling(xyz_to_cones, srgb_primaries.white);
    for (int i = 0; i < 3; ++i) {
        gains.m[i][i] /= seen.m[i][i];
    }
    return matrix_to_affine(matrix_multiply(from_cones, matrix_multiply(gains, to_cones)));
}
