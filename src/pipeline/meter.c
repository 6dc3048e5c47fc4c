#include "pipeline/meter.h"

#include "base/parallel.h"
#include "cpu/trace.h"
#include "film/host_film.h"
#include "staging/exposure.h"

#define WHITE_QUANTILE 0.9
#define MEDIAN 0.5

/* Depths are summed in this share of the scene's size, which centres the film's range on them. */
#define DEPTH_UNIT_SHARE 1e-3f

#define NEARLY_BLACK 0.004f /* About 13 of 255 on a screen. */
#define NEARLY_BLACK_SHARE 0.75

/* The film resolves 2^-20 and holds 2^21. Light between the first two of these keeps a unit of 1.
 * Dimmer light is lifted only to the third, which leaves most of the range to its lamps. */
#define PLAIN_DIMMEST 0x1p-8f
#define PLAIN_BRIGHTEST 0x1p5f
#define LIFTED_LEVEL 0x1p-6f
#define TYPICAL_QUANTILE 0.75
#define MOST_PEAK_OVER_LEVEL 0x1p14f
#define MOST_UNIT_EXPONENT 80

enum {
    METER_PIXELS = 4096,
    METER_SPP = 8,
    PROBE_PIXELS = 1024,
    PROBES_PER_TASK = 256,
};

struct Meter {
    Counted counted;
    View views[METER_MOST_VIEWS];
    int count;
    pthread_mutex_t lock;
    bool has_reading;
    uint32_t max_depth;
    Metering reading;
};

/* A view's frame, shrunk to few pixels. */
typedef struct CoarseFrame {
    const SceneView *scene;
    TraceSettings settings;
    Rect area;
} CoarseFrame;

static CoarseFrame coarse_frame(const View *view, int pixels, uint32_t max_depth) {
    SceneSettings settings = view->settings;
    settings.max_depth = max_depth;
    settings.filter = (PixelFilter){.kind = PIXEL_FILTER_BOX, .radius = {0.5f, 0.5f}};
    const double scale = fmin(1, sqrt(pixels / ((double)settings.width * settings.height)));
    CoarseFrame frame = {
        &view->placed.host,
        trace_settings_make(&settings, &view->camera),
        {0, 0, (int)ceil(settings.width * scale), (int)ceil(settings.height * scale)}};
    frame.settings.camera.screen_step.x *= (float)settings.width / (float)frame.area.width;
    frame.settings.camera.screen_step.y *= (float)settings.height / (float)frame.area.height;
    const float unit = DEPTH_UNIT_SHARE * vec3_length(bounds_size(view->placed.summary.bounds));
    frame.settings.depth_scale = isnormal(unit) ? unit : 1;
    return frame;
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

typedef struct ProbeRun {
    CoarseFrame frame;
    float levels[PROBE_PIXELS];
    uint32_t scatterings[PROBE_PIXELS];
} ProbeRun;

/* Rounding its sides up leaves a coarse frame with more pixels than there are probes. */
static void probe_pixels(void *context, size_t first, size_t end) {
    ProbeRun *run = context;
    const Rect area = run->frame.area;
    const size_t pixels = MAX(rect_pixels(area), PROBE_PIXELS);
    for (size_t i = first; i < end; i++) {
        const int pixel = (int)(i * pixels / PROBE_PIXELS);
        const LoneSample sample = cpu_trace_lone_sample(run->frame.scene, run->frame.settings,
                                                        pixel % area.width, pixel / area.width);
        const float level = rgb_largest(sample.radiance) * run->frame.settings.exposure;
        run->levels[i] = isfinite(level) ? level : 0;
        run->scatterings[i] = sample.scatterings;
    }
}

static float unit_for_level(float level) {
    if (level >= PLAIN_DIMMEST && level <= PLAIN_BRIGHTEST) {
        return 1;
    }
    const int exponent = ilogbf(level < PLAIN_DIMMEST ? level / LIFTED_LEVEL : level);
    return ldexpf(1, clamp_int(exponent, -MOST_UNIT_EXPONENT, MOST_UNIT_EXPONENT));
}

LightProbe light_probe_take(const View *view, uint32_t max_depth) {
    ProbeRun run = {.frame = coarse_frame(view, PROBE_PIXELS, max_depth)};
    const size_t count = MIN(rect_pixels(run.frame.area), PROBE_PIXELS);
    parallel_ranges(count, PROBES_PER_TASK, probe_pixels, &run);
    const float typical = positive_quantile(run.levels, count, TYPICAL_QUANTILE);
    size_t met = 0, rebounds = 0;
    for (size_t i = 0; i < count; i++) {
        met += run.scatterings[i] > 0;
        rebounds += run.scatterings[i] > 1;
    }
    return (LightProbe){
        unit_for_level(max_float(typical, run.levels[count - 1] / MOST_PEAK_OVER_LEVEL)), met > 0,
        (float)rebounds / (float)count};
}

Meter *meter_create(const View *views, int count, Error *error) {
    Meter *meter = memory_zeroed(1, sizeof *meter, error);
    if (!meter) {
        return NULL;
    }
    meter->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (; meter->count < count; meter->count++) {
        meter->views[meter->count] = views[meter->count];
        meter->views[meter->count].placed = placed_world_share(&views[meter->count].placed);
    }
    return meter;
}

Meter *meter_retain(Meter *meter) {
    counted_retain(&meter->counted);
    return meter;
}

void meter_release(Meter *meter) {
    if (meter && counted_release(&meter->counted)) {
        for (int i = 0; i < meter->count; i++) {
            placed_world_release(&meter->views[i].placed);
        }
        free(meter);
    }
}

typedef struct MeterRun {
    CoarseFrame frame;
    Film film;
} MeterRun;

static void meter_row(void *context, size_t y) {
    const MeterRun *run = context;
    const TraceWork row = {{0, (int)y, run->film.area.width, 1}, 0, METER_SPP};
    cpu_trace(run->frame.scene, &run->frame.settings, &run->film, row, &(TraceCounts){0});
}

/* The pixels of all of a meter's views. */
typedef struct MeteredPixels {
    ARRAY(ExposureSample) samples;
    ARRAY(float) brightness, depths;
} MeteredPixels;

static bool add_pixel(MeteredPixels *pixels, const MeterRun *run, size_t index, float unit,
                      Error *error) {
    const FilmLight *light = &run->film.light[index];
    const FilmGuides *guides = &run->film.guides[index];
    const Rgb scattered = rgb_add(film_mean(light->scattered[0], METER_SPP),
                                  film_mean(light->scattered[1], METER_SPP));
    const ExposureSample sample = {
        .scattered = rgb_scale(scattered, unit),
        .direct = rgb_scale(film_mean(light->direct, METER_SPP), unit),
        .albedo = film_mean(guides->albedo, METER_SPP),
        .hit = guides->depth > 0,
    };
    const float depth = (float)guides->depth / (FILM_ONE * METER_SPP);
    return array_push(&pixels->samples, sample, error) &&
           array_push(&pixels->brightness, rgb_mean(sample.scattered), error) &&
           array_push(&pixels->depths, run->frame.settings.depth_scale * depth, error);
}

static bool add_view(MeteredPixels *pixels, const View *view, int pixel_count, uint32_t max_depth,
                     Error *error) {
    MeterRun run = {.frame = coarse_frame(view, pixel_count, max_depth)};
    if (!host_film_create(run.frame.area, FILM_GUIDES, &run.film, error)) {
        return false;
    }
    const float unit = light_probe_take(view, max_depth).light_unit;
    run.frame.settings.exposure /= unit;
    parallel_for(run.frame.area.height, meter_row, &run);
    bool added = true;
    for (size_t i = 0; added && i < rect_pixels(run.frame.area); i++) {
        added = add_pixel(pixels, &run, i, unit, error);
    }
    host_film_free(&run.film);
    return added;
}

static void metered_pixels_free(MeteredPixels *pixels) {
    array_free(&pixels->samples);
    array_free(&pixels->brightness);
    array_free(&pixels->depths);
}

/* Looks at the last view again, with its surfaces white and lit only directly. */
static bool add_cards(MeteredPixels *pixels, View view, int pixel_count, Error *error) {
    Material *cards =
        exposure_cards(view.placed.host.shading.materials, view.material_count, error);
    view.placed.host.shading.materials = cards;
    MeteredPixels white = {0};
    const bool added = cards && add_view(&white, &view, pixel_count, 1, error);
    size_t to = pixels->samples.count, from = white.samples.count;
    while (added && to > 0 && from > 0) {
        pixels->samples.items[--to].card = rgb_luminance(white.samples.items[--from].scattered);
    }
    metered_pixels_free(&white);
    free(cards);
    return added;
}

static void judge_surfaces(const MeteredPixels *pixels, Metering *metering) {
    const float black = NEARLY_BLACK / exp2f(metering->exposure_stops);
    size_t hit_count = 0;
    size_t black_count = 0;
    for (size_t i = 0; i < pixels->samples.count; i++) {
        const ExposureSample *sample = &pixels->samples.items[i];
        hit_count += sample->hit;
        black_count +=
            sample->hit && rgb_largest(rgb_add(sample->scattered, sample->direct)) < black;
    }
    metering->sees_nothing = hit_count == 0;
    metering->is_nearly_black = (double)black_count > NEARLY_BLACK_SHARE * (double)hit_count;
}

static bool measure(const Meter *meter, uint32_t max_depth, Metering *metering, Error *error) {
    MeteredPixels pixels = {0};
    bool measured = true;
    for (int i = 0; measured && i < meter->count; i++) {
        const View *view = &meter->views[i];
        const int pixel_count = METER_PIXELS / meter->count;
        measured = add_view(&pixels, view, pixel_count, max_depth, error) &&
                   (!view->is_lit_by_file || add_cards(&pixels, *view, pixel_count, error));
    }
    const size_t count = pixels.samples.count;
    measured = measured && count > 0 &&
               exposure_choose(pixels.samples.items, count, meter->views[0].is_studio_lit,
                               &metering->exposure_stops, error);
    if (measured) {
        metering->white = positive_quantile(pixels.brightness.items, count, WHITE_QUANTILE);
        metering->depth_scale = positive_quantile(pixels.depths.items, count, MEDIAN);
        judge_surfaces(&pixels, metering);
    }
    metered_pixels_free(&pixels);
    return measured;
}

bool meter_read(Meter *meter, uint32_t max_depth, Metering *metering, Error *error) {
    pthread_mutex_lock(&meter->lock);
    meter->reading.is_fresh = !meter->has_reading || meter->max_depth != max_depth;
    if (meter->reading.is_fresh) {
        meter->has_reading = measure(meter, max_depth, &meter->reading, error);
        meter->max_depth = max_depth;
    }
    const bool has_reading = meter->has_reading;
    *metering = meter->reading;
    pthread_mutex_unlock(&meter->lock);
    return has_reading;
}
