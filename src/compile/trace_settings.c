/* A scene's camera and pixel filter, in the form that transport samples. */
#include "compile/world.h"

enum {
    FILTER_STEPS = 4096 /* In which a filter is integrated, from its centre to its radius. */
};

static double sinc(double x) {
    return sin(M_PI * x) / (M_PI * x);
}

/* Mitchell and Netravali 1988, for x in [0, 2]. */
static double mitchell(double x, double b, double c) {
    if (x < 1) {
        return ((12 - 9 * b - 6 * c) * x + 12 * b + 6 * c - 18) * x * x + 6 - 2 * b;
    }
    return (((-b - 6 * c) * x + 6 * b + 30 * c) * x - 12 * b - 48 * c) * x + 8 * b + 24 * c;
}

static double filter_value(const PixelFilter *filter, double radius, int step) {
    const double x = radius * (step + 0.5) / FILTER_STEPS;
    const double twice_variance = 2.0 * filter->sigma * filter->sigma;
    switch (filter->kind) {
    case PIXEL_FILTER_TRIANGLE:
        return radius - x;
    case PIXEL_FILTER_GAUSSIAN:
        return exp(-x * x / twice_variance) - exp(-radius * radius / twice_variance);
    case PIXEL_FILTER_MITCHELL:
        return mitchell(2 * x / radius, filter->b, filter->c);
    case PIXEL_FILTER_SINC:
        return sinc(x) * sinc(x / filter->tau);
    default:
        return 1;
    }
}

/* A bin is negative if that keeps the signed total so far nearer to the true one. A filter with
 * no weight is left as a point. */
static PixelFilterAxis filter_axis_make(const PixelFilter *filter, double radius) {
    double total = 0;
    for (int step = 0; step < FILTER_STEPS; step++) {
        total += fabs(filter_value(filter, radius, step));
    }
    PixelFilterAxis axis = {0};
    double filled = 0;
    double owed = 0;
    for (int step = 0, bin = 0; step < FILTER_STEPS && isnormal(total); step++) {
        const double weight = filter_value(filter, radius, step) * PIXEL_FILTER_BINS / total;
        filled += fabs(weight);
        owed += weight;
        for (; bin < PIXEL_FILTER_BINS && filled >= bin + 1 - 1e-9; bin++) {
            const double overshoot = (filled - (bin + 1)) / fabs(weight);
            axis.edges[bin + 1] = (float)(radius * (step + 1 - overshoot) / FILTER_STEPS);
            axis.negative[bin / 32] |= (uint32_t)(owed < 0) << bin % 32;
            owed -= owed < 0 ? -1 : 1;
        }
    }
    return axis;
}

static Camera camera_make(const SceneCamera *from, float width, float height) {
    Camera camera = {.to_world = from->to_world,
                     .projection = from->projection,
                     .medium = from->medium,
                     .motion = from->motion,
                     .has_lens = from->lens_field > 0.0f,
                     .pupil_distance = from->pupil_distance};
    if (from->projection == PROJECTION_EQUAL_AREA ||
        from->projection == PROJECTION_EQUIRECTANGULAR) {
        camera.screen_step = vec2(1.0f / width, 1.0f / height);
        return camera;
    }
    const float unit = from->vertical_fov ? height : min_float(width, height);
    const float whole[4] = {-width / unit, width / unit, -height / unit, height / unit};
    const float *window = from->has_window ? from->window : whole;
    const float scale =
        from->projection == PROJECTION_PERSPECTIVE ? (float)tan(from->fov * M_PI / 360) : 1.0f;
    camera.screen_corner = vec2(scale * window[0], scale * window[3]);
    camera.screen_step =
        vec2(scale * (window[1] - window[0]) / width, scale * (window[2] - window[3]) / height);
    camera.lens_radius = from->lens_radius;
    camera.focal_distance = from->focal_distance;
    return camera;
}

TraceSettings trace_settings_make(const SceneSettings *settings, const SceneCamera *camera) {
    return (TraceSettings){
        .camera = camera_make(camera, (float)settings->width, (float)settings->height),
        .filter_x = filter_axis_make(&settings->filter, settings->filter.radius.x),
        .filter_y = filter_axis_make(&settings->filter, settings->filter.radius.y),
        .sampler = SAMPLER_SOBOL,
        .max_depth = settings->max_depth,
        .exposure = settings->exposure,
        .max_component = settings->max_component,
        .indirect_clamp = INFINITY,
        .depth_scale = 1.0f,
    };
}
