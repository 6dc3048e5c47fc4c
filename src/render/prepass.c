#include "render/prepass.h"

#include <math.h>

#include "cpu/trace.h"
#include "film/host_film.h"
#include "staging/exposure.h"

#define WHITE_QUANTILE 0.9
#define MEDIAN 0.5

/* Depths are summed in this share of the scene's size, which centres the film's range on them. */
#define DEPTH_UNIT_SHARE 1e-3f

enum {
    PREPASS_PIXELS = 4096,
    PREPASS_SPP = 8
};

/* The frame, shrunk to about PREPASS_PIXELS. */
static Rect coarse_area(const SceneSettings *settings) {
    const double scale =
        fmin(1, sqrt(PREPASS_PIXELS / ((double)settings->width * settings->height)));
    return (Rect){0, 0, (int)ceil(settings->width * scale), (int)ceil(settings->height * scale)};
}

static TraceSettings coarse_settings(const LoadedScene *loaded, Rect area) {
    SceneSettings settings = loaded->scene.settings;
    settings.filter = (PixelFilter){.kind = PIXEL_FILTER_BOX, .radius = {0.5f, 0.5f}};
    TraceSettings trace = trace_settings_make(&settings, &loaded->staging.camera);
    trace.camera.screen_step.x *= (float)settings.width / (float)area.width;
    trace.camera.screen_step.y *= (float)settings.height / (float)area.height;
    const Bounds bounds = compiled_scene_summary(loaded->compiled).bounds;
    const float unit = DEPTH_UNIT_SHARE * vec3_length(bounds_size(bounds));
    trace.depth_scale = isnormal(unit) ? unit : 1;
    return trace;
}

static void trace_rows(const SceneView *scene, const TraceSettings *trace, const Film *film) {
#pragma omp parallel for schedule(dynamic)
    for (int y = 0; y < film->area.height; y++) {
        TraceCounts counts = {0};
        cpu_trace(scene, trace, film, (TraceWork){{0, y, film->area.width, 1}, 0, PREPASS_SPP},
                  &counts);
    }
}

static float mean_of(int64_t sum) {
    return (float)sum / (FILM_ONE * PREPASS_SPP);
}

static Rgb mean_colour(const int64_t sums[3]) {
    return rgb(mean_of(sums[0]), mean_of(sums[1]), mean_of(sums[2]));
}

static int compare_floats(const void *a, const void *b) {
    const float left = *(const float *)a, right = *(const float *)b;
    return (left > right) - (left < right);
}

/* Among the values above 0; 1 if there are none. Sorts `values`. */
static float positive_quantile(float *values, size_t count, double quantile) {
    qsort(values, count, sizeof *values, compare_floats);
    size_t first = 0;
    while (first < count && !(values[first] > 0)) {
        first++;
    }
    return first < count ? values[first + (size_t)(quantile * (double)(count - first))] : 1;
}

static bool summarize(const Film *film, float depth_unit, bool is_studio_lit, Prepass *prepass,
                      Error *error) {
    const size_t count = host_film_pixels(film);
    ExposureSample *samples = memory_zeroed(count, sizeof *samples, error);
    float *values = samples ? memory_zeroed(2 * count, sizeof *values, error) : NULL;
    if (!values) {
        free(samples);
        return false;
    }
    float *brightness = values, *depths = values + count;
    for (size_t i = 0; i < count; i++) {
        const FilmLight *light = &film->light[i];
        samples[i] = (ExposureSample){
            .scattered =
                rgb_add(mean_colour(light->scattered[0]), mean_colour(light->scattered[1])),
            .direct = mean_colour(light->direct),
            .albedo = mean_colour(film->guides[i].albedo),
            .hit = film->guides[i].depth > 0,
        };
        brightness[i] = rgb_mean(samples[i].scattered);
        depths[i] = depth_unit * mean_of(film->guides[i].depth);
    }
    prepass->white = positive_quantile(brightness, count, WHITE_QUANTILE);
    prepass->depth_scale = positive_quantile(depths, count, MEDIAN);
    const bool chosen =
        exposure_choose(samples, count, is_studio_lit, &prepass->exposure_stops, error);
    free(samples);
    free(values);
    return chosen;
}

bool prepass_run(const LoadedScene *loaded, Prepass *prepass, Error *error) {
    Film film;
    if (!host_film_create(coarse_area(&loaded->scene.settings), true, &film, error)) {
        return false;
    }
    const TraceSettings trace = coarse_settings(loaded, film.area);
    trace_rows(compiled_scene_view(loaded->compiled), &trace, &film);
    const bool summarized =
        summarize(&film, trace.depth_scale, loaded->staging.is_studio_lit, prepass, error);
    host_film_free(&film);
    return summarized;
}
