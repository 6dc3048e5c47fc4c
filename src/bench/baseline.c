#include "bench/baseline.h"

#include <string.h>

#include "bench/reports.h"

static Place place_of(const Baseline *baseline) {
    return (Place){baseline->path, 0};
}

/* A skipped configuration has no runs. */
static bool read_timing(const json_t *configuration, Timing *timing) {
    const json_t *runs = json_object_get(configuration, "run_seconds");
    if (!json_is_array(runs) || json_array_size(runs) > TIMING_MAX_RUNS) {
        return false;
    }
    timing->runs = (int)json_array_size(runs);
    for (int i = 0; i < timing->runs; i++) {
        timing->seconds[i] = json_number_value(json_array_get(runs, i));
        if (!(timing->seconds[i] > 0)) {
            return false;
        }
    }
    return true;
}

bool baseline_read(const char *path, Baseline *baseline, Error *error) {
    *baseline = (Baseline){path, json_file_read(path, error)};
    if (!baseline->root) {
        return false;
    }
    const json_int_t format = json_integer_value(json_object_get(baseline->root, "format"));
    const json_t *configurations = json_object_get(baseline->root, "configurations");
    if (format > BENCH_FORMAT) {
        return error_at(error, place_of(baseline), "format %lld needs a newer tessera", format);
    }
    if (format < 1 || !json_is_array(configurations) ||
        !json_is_object(json_object_get(baseline->root, "job"))) {
        return error_at(error, place_of(baseline), "not a file that `tessera bench --json` wrote");
    }
    for (size_t i = 0; i < json_array_size(configurations); i++) {
        const json_t *configuration = json_array_get(configurations, i);
        Timing timing;
        if (!json_is_string(json_object_get(configuration, "flags")) ||
            !read_timing(configuration, &timing)) {
            return error_at(
                error, place_of(baseline),
                "configuration %zu needs \"flags\", and up to %d \"run_seconds\" above 0", i + 1,
                TIMING_MAX_RUNS);
        }
    }
    return true;
}

void baseline_take_spp(const Baseline *baseline, BenchJob *job) {
    int spp = 0;
    if (json_unpack(baseline->root, "{s:{s:i}}", "job", "spp", &spp) == 0 && spp > 0) {
        job->spp = spp;
    }
}

void baseline_take_crop(const Baseline *baseline, BenchJob *job) {
    Rect crop;
    if (json_unpack(baseline->root, "{s:{s:[iiii]}}", "job", "crop", &crop.x, &crop.y, &crop.width,
                    &crop.height) == 0 &&
        crop.x >= 0 && crop.width > 0 && crop.width <= job->width - crop.x && crop.y >= 0 &&
        crop.height > 0 && crop.height <= job->height - crop.y) {
        job->crop = crop;
    }
}

static Label json_label(const json_t *value) {
    Label label = {""};
    (void)json_dumpb(value, label.text, sizeof label.text - 1, JSON_ENCODE_ANY | JSON_COMPACT);
    return label;
}

/* By the baseline's keys, so that a later release may add its own. */
static bool check_same_job(const Baseline *baseline, const Bench *bench, Error *error) {
    if (job_has_many_frames(&bench->job) &&
        !json_object_get(json_object_get(baseline->root, "job"), "scenes")) {
        return error_at(error, place_of(baseline), "it timed another job: one frame, and not many");
    }
    const TesseraFrameDesc *frame = &bench->job.options->frame;
    if ((frame->adaptive || frame->noise > 0) &&
        !json_object_get(json_object_get(baseline->root, "job"), "adaptive")) {
        return error_at(error, place_of(baseline),
                        "it timed another job: one that was not adaptive");
    }
    json_t *job = bench_job_json(bench);
    bool same = job || error_set(error, STATUS_SYSTEM, "out of memory");
    const char *key = NULL;
    json_t *earlier = NULL;
    json_object_foreach(json_object_get(baseline->root, "job"), key, earlier) {
        const json_t *now = json_object_get(job, key);
        if (same && now && !json_equal(earlier, now)) {
            same = error_at(error, place_of(baseline),
                            "it timed another job: its %s is %s, and this one's is %s", key,
                            json_label(earlier).text, json_label(now).text);
        }
    }
    json_decref(job);
    return same;
}

static bool find_timing(const Baseline *baseline, const char *flags, Timing *timing) {
    const json_t *configurations = json_object_get(baseline->root, "configurations");
    for (size_t i = 0; i < json_array_size(configurations); i++) {
        const json_t *configuration = json_array_get(configurations, i);
        if (strcmp(json_string_value(json_object_get(configuration, "flags")), flags) == 0) {
            return read_timing(configuration, timing) && timing->runs > 0;
        }
    }
    return false;
}

bool baseline_attach(const Baseline *baseline, Bench *bench, Error *error) {
    if (!check_same_job(baseline, bench, error)) {
        return false;
    }
    bool any = false;
    for (size_t i = 0; i < bench->listed; i++) {
        Configuration *next = &bench->configurations[i];
        any |= find_timing(baseline, schedule_flags(&next->asked).text, &next->baseline);
    }
    const char *device = json_string_value(json_object_get(baseline->root, "device"));
    if (any && device && strcmp(device, bench->device->name) != 0) {
        (void)fprintf(stderr, "%s: warning: it was timed on %s, and this is %s\n", baseline->path,
                      device, bench->device->name);
    }
    return any || error_at(error, place_of(baseline),
                           "it has none of these configurations; give the lists that made it");
}

static double slowdown(const Configuration *configuration) {
    return configuration_seconds(configuration) / timing_median(&configuration->baseline);
}

bool baseline_check(const Baseline *baseline, const Bench *bench, Error *error) {
    const Configuration *worst = NULL;
    size_t compared = 0;
    size_t slower = 0;
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (next->baseline.runs == 0) {
            continue;
        }
        if (!configuration_was_timed(next)) {
            return error_set(error, STATUS_DIFFERENT, "%s: %s ran then, and is skipped now",
                             baseline->path, configuration_name(next).text);
        }
        compared++;
        if (timing_has_regressed(&next->timing, &next->baseline)) {
            slower++;
            worst = !worst || slowdown(next) > slowdown(worst) ? next : worst;
        }
    }
    return !worst || error_set(error, STATUS_DIFFERENT,
                               "%s: slower now in %zu of %zu configurations; most of all %s, by "
                               "%.0f%%",
                               baseline->path, slower, compared, configuration_name(worst).text,
                               100 * (slowdown(worst) - 1));
}
