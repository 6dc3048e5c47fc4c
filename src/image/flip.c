/* Works on tiles that stay in cache through every filter and exposure. Each filter is separable. */
#include "image/flip.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "image/flip_colour.h"
#include "image/tone_map.h"

#define PIXELS_PER_DEGREE 67.0206f
#define FEATURE_SIGMA (0.5f * 0.082f * PIXELS_PER_DEGREE)

enum {
    RADIUS = 10,
    FEATURE_RADIUS = 9,
    TAPS = 2 * RADIUS + 1,

    TILE_WIDTH = 140,
    TILE_HEIGHT = 72,
    PITCH = TILE_WIDTH + 2 * RADIUS,
    TILE_VALUES = PITCH * TILE_HEIGHT,
    PADDED_VALUES = PITCH * (TILE_HEIGHT + 2 * RADIUS),
};

/* Both have rows of PITCH. A padded plane starts RADIUS above and left of its tile, and has a spare
 * row, so that a filter can run over it as one line. What it gives past TILE_WIDTH is unused. */
typedef float Plane[TILE_VALUES];
typedef float PaddedPlane[PADDED_VALUES + PITCH];

typedef struct Filters {
    float luminance[TAPS], red_green[TAPS];
    float blue_yellow[2][TAPS]; /* The sum of the two is the filter. */
    float smooth[TAPS], edge[TAPS], point[TAPS];
} Filters;

/* One image's tile, as the eye sees it. */
typedef struct Appearance {
    Plane l, a, b, edge, point;
} Appearance;

typedef struct Workspace {
    PaddedPlane colour[2][3];
    PaddedPlane luminance, red_green, blue_yellow, half_filtered;
    Plane filtered[4];
    Appearance appearance[2];
    Plane worst;
} Workspace;

static float taps_sum(const float *taps, float sign) {
    float sum = 0.0f;
    for (int i = 0; i < TAPS; ++i) {
        sum += max_float(sign * taps[i], 0.0f);
    }
    return sum;
}

/* Makes the positive taps sum to `total`, and any negative ones to minus that. */
static void taps_normalise(float *taps, float total) {
    const float positive = taps_sum(taps, 1.0f);
    const float negative = taps_sum(taps, -1.0f);
    for (int i = 0; i < TAPS; ++i) {
        taps[i] *= total / (taps[i] < 0.0f ? negative : positive);
    }
}

/* One Gaussian of a contrast sensitivity function. Returns its sum over two dimensions. */
static float taps_sensitivity(float *taps, float a, float b) {
    for (int i = 0; i < TAPS; ++i) {
        taps[i] = expf(-square(PI * (float)(i - RADIUS) / PIXELS_PER_DEGREE) / b);
    }
    const float sum = a * sqrtf(PI / b) * square(taps_sum(taps, 1.0f));
    taps_normalise(taps, 1.0f);
    return sum;
}

static Filters filters_create(void) {
    Filters filters = {0};
    taps_sensitivity(filters.luminance, 1.0f, 0.0047f);
    taps_sensitivity(filters.red_green, 1.0f, 0.0053f);
    const float wide = taps_sensitivity(filters.blue_yellow[0], 34.1f, 0.04f);
    const float narrow = taps_sensitivity(filters.blue_yellow[1], 13.5f, 0.025f);
    taps_normalise(filters.blue_yellow[0], sqrtf(wide / (wide + narrow)));
    taps_normalise(filters.blue_yellow[1], sqrtf(narrow / (wide + narrow)));

    for (int i = RADIUS - FEATURE_RADIUS; i <= RADIUS + FEATURE_RADIUS; ++i) {
        const float x = (float)(i - RADIUS) / FEATURE_SIGMA;
        filters.smooth[i] = expf(-0.5f * x * x);
        filters.edge[i] = -x * filters.smooth[i];
        filters.point[i] = (x * x - 1.0f) * filters.smooth[i];
    }
    taps_normalise(filters.smooth, 1.0f);
    taps_normalise(filters.edge, 1.0f);
    taps_normalise(filters.point, 1.0f);
    return filters;
}

/* Not inlined: knowing a stride of 1, Clang carries loads between pixels and cannot vectorise. */
__attribute__((noinline)) static void convolve(const float *restrict in, int stride,
                                               const float *restrict taps, int count,
                                               float *restrict out) {
#pragma omp simd
    for (int i = 0; i < count; ++i) {
        float sum = 0.0f;
#pragma GCC unroll 21
        for (int tap = 0; tap < TAPS; ++tap) {
            sum = fmaf(taps[tap], in[i + tap * stride], sum);
        }
        out[i] = sum;
    }
}

static void filter(Workspace *work, const float *in, const float *across, const float *down,
                   float *out) {
    convolve(in, 1, across, PADDED_VALUES, work->half_filtered);
    convolve(work->half_filtered, PITCH, down, TILE_VALUES, out);
}

static void load_tile(const Image *image, int left, int top, PaddedPlane colour[3]) {
    for (int i = 0; i < PADDED_VALUES; ++i) {
        const float *pixel =
            image_pixel(image, clamp_int(left - RADIUS + i % PITCH, 0, image->width - 1),
                        clamp_int(top - RADIUS + i / PITCH, 0, image->height - 1));
        for (int channel = 0; channel < 3; ++channel) {
            colour[channel][i] = pixel[channel];
        }
    }
}

VECTOR_INLINE void store_opponents(Workspace *work, int i, float r, float g, float b) {
    const Xyz xyz = xyz_from_rgb(r, g, b);
    work->luminance[i] = xyz.y;
    work->red_green[i] = xyz.x - xyz.y;
    work->blue_yellow[i] = xyz.y - xyz.z;
}

static void expose(Workspace *work, int side, FlipExposures exposures, int step) {
    const float *r = work->colour[side][0];
    const float *g = work->colour[side][1];
    const float *b = work->colour[side][2];
    if (exposures.count == 0) {
#pragma omp simd
        for (int i = 0; i < PADDED_VALUES; ++i) {
            store_opponents(work, i, saturate_float(r[i]), saturate_float(g[i]),
                            saturate_float(b[i]));
        }
        return;
    }
    const float share = step == 0 ? 0.0f : (float)step / (float)(exposures.count - 1);
    const float gain = exp2f(lerp_float(exposures.start, exposures.stop, share));
#pragma omp simd
    for (int i = 0; i < PADDED_VALUES; ++i) {
        store_opponents(work, i, tone_map_aces(gain * r[i]), tone_map_aces(gain * g[i]),
                        tone_map_aces(gain * b[i]));
    }
}

VECTOR_INLINE void perceive_pixel(float y, float red_green, float blue_yellow, Appearance *seen,
                                  int i) {
    const Lab lab = lab_from_xyz(xyz_clamp_to_gamut((Xyz){y + red_green, y, y - blue_yellow}));
    seen->l[i] = lab.l;
    seen->a[i] = lab.a;
    seen->b[i] = lab.b;
}

static void perceive_colour(Workspace *work, const Filters *filters, Appearance *seen) {
    Plane *planes = work->filtered;
    filter(work, work->luminance, filters->luminance, filters->luminance, planes[0]);
    filter(work, work->red_green, filters->red_green, filters->red_green, planes[1]);
    filter(work, work->blue_yellow, filters->blue_yellow[0], filters->blue_yellow[0], planes[2]);
    filter(work, work->blue_yellow, filters->blue_yellow[1], filters->blue_yellow[1], planes[3]);
#pragma omp simd
    for (int i = 0; i < TILE_VALUES; ++i) {
        perceive_pixel(planes[0][i], planes[1][i], planes[2][i] + planes[3][i], seen, i);
    }
}

static void perceive_feature(Workspace *work, const float *smooth, const float *derivative,
                             float *strength) {
    filter(work, work->luminance, derivative, smooth, work->filtered[0]);
    filter(work, work->luminance, smooth, derivative, work->filtered[1]);
#pragma omp simd
    for (int i = 0; i < TILE_VALUES; ++i) {
        strength[i] = sqrtf(square(work->filtered[0][i]) + square(work->filtered[1][i]));
    }
}

static void keep_worst_error(const Appearance *one, const Appearance *other, float *worst) {
#pragma omp simd
    for (int i = 0; i < TILE_VALUES; ++i) {
        const float feature =
            max_float(fabsf(one->edge[i] - other->edge[i]), fabsf(one->point[i] - other->point[i]));
        worst[i] = max_float(worst[i], flip_error(one->l[i] - other->l[i], one->a[i] - other->a[i],
                                                  one->b[i] - other->b[i], feature));
    }
}

static void measure_tile(Workspace *work, const Filters *filters, FlipExposures exposures) {
    memset(work->worst, 0, sizeof work->worst);
    for (int step = 0; step == 0 || step < exposures.count; ++step) {
        for (int side = 0; side < 2; ++side) {
            Appearance *seen = &work->appearance[side];
            expose(work, side, exposures, step);
            perceive_colour(work, filters, seen);
            perceive_feature(work, filters->smooth, filters->edge, seen->edge);
            perceive_feature(work, filters->smooth, filters->point, seen->point);
        }
        keep_worst_error(&work->appearance[0], &work->appearance[1], work->worst);
    }
}

static void store_tile(const float *tile, int left, int top, Image *map) {
    const size_t width = (size_t)clamp_int(map->width - left, 0, TILE_WIDTH);
    for (int y = top; y < top + TILE_HEIGHT && y < map->height; ++y, tile += PITCH) {
        memcpy(image_pixel(map, left, y), tile, width * sizeof *tile);
    }
}

typedef struct FlipScoring {
    const Image *image, *reference;
    FlipExposures exposures;
    Filters filters;
    Image *map;
    int columns, tiles, shares;
} FlipScoring;

/* Each share of the tiles has one workspace, which is too large to make for every tile. */
static bool measure_share(void *context, size_t share, Error *error) {
    const FlipScoring *job = context;
    Workspace *work = memory_zeroed(1, sizeof *work, error);
    if (!work) {
        return false;
    }
    for (int tile = (int)share; tile < job->tiles; tile += job->shares) {
        const int left = tile % job->columns * TILE_WIDTH;
        const int top = tile / job->columns * TILE_HEIGHT;
        load_tile(job->image, left, top, work->colour[0]);
        load_tile(job->reference, left, top, work->colour[1]);
        measure_tile(work, &job->filters, job->exposures);
        store_tile(work->worst, left, top, job->map);
    }
    free(work);
    return true;
}

bool flip_map(const Image *image, const Image *reference, FlipExposures exposures, Image *map,
              Error *error) {
    const int columns = (image->width + TILE_WIDTH - 1) / TILE_WIDTH;
    const int tiles = columns * ((image->height + TILE_HEIGHT - 1) / TILE_HEIGHT);
    const int shares = clamp_int(parallel_width(), 1, tiles);
    FlipScoring job = {image, reference, exposures, filters_create(), map, columns, tiles, shares};
    if (!image_create(image->width, image->height, 1, map, error)) {
        return false;
    }
    if (!parallel_try((size_t)shares, measure_share, &job, error)) {
        image_free(map);
        return false;
    }
    return true;
}
