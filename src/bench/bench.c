#include "bench/bench.h"

#include "base/digest.h"
#include "client/progress.h"
#include "film/host_film.h"

bool configuration_was_timed(const Configuration *configuration) {
    return configuration->timing.runs > 0;
}

double configuration_seconds(const Configuration *configuration) {
    return timing_median(&configuration->timing);
}

const Configuration *configuration_faster(const Configuration *so_far, const Configuration *next) {
    return so_far && configuration_seconds(so_far) <= configuration_seconds(next) ? so_far : next;
}

Label configuration_name(const Configuration *configuration) {
    const Label flags = schedule_flags(&configuration->asked);
    return flags.text[0] ? flags : (Label){"the default schedule"};
}

Label configuration_value(const Bench *bench, const Configuration *configuration, Axis axis) {
    const bool was_used =
        configuration_was_timed(configuration) && axis_acts_on(axis, bench->render->device.kind);
    return axis_value(axis, was_used ? &configuration->frame.schedule : &configuration->asked);
}

static const Configuration *find_or_add(Bench *bench, Schedule schedule) {
    const Label flags = schedule_flags(&schedule);
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *listed = &bench->configurations[i];
        if (listed->asked.no_overlap == schedule.no_overlap &&
            label_equal(schedule_flags(&listed->asked), flags)) {
            return listed;
        }
    }
    bench->configurations[bench->count].asked = schedule;
    return &bench->configurations[bench->count++];
}

bool bench_configure(Bench *bench, const Sweep *sweep, Error *error) {
    bench->configurations = memory_zeroed(2 * sweep->count, sizeof(Configuration), error);
    if (!bench->configurations) {
        return false;
    }
    bench->count = bench->listed = sweep->count;
    for (size_t i = 0; i < sweep->count; i++) {
        bench->configurations[i].asked = sweep->items[i];
    }
    for (size_t i = 0; i < sweep->count; i++) {
        Schedule twin = sweep->items[i];
        if (bench->render->job.denoise && !twin.no_overlap) {
            twin.no_overlap = true;
            bench->configurations[i].without_overlap = find_or_add(bench, twin);
        }
    }
    return true;
}

bool bench_frame(const Render *render, const FrameJob *job, const Schedule *schedule,
                 Error *error) {
    const Pass pass = {.sample_count = job->spp, .develop_spp = job->spp};
    return backend_begin_frame(render->backend, job, schedule, error) &&
           backend_run_pass(render->backend, &pass, error);
}

/* The hash is of the integer sums, which decide every bit of the raw image. */
static bool warm_up(const Render *render, Configuration *configuration, const Film *film,
                    Error *error) {
    if (!bench_frame(render, &render->job, &configuration->asked, &configuration->refusal)) {
        return true;
    }
    if (!backend_read_film(render->backend, film, error)) {
        return false;
    }
    configuration->image_hash =
        digest_add(0, film->light, host_film_pixels(film) * sizeof *film->light);
    return true;
}

static int compare_starts(const void *a, const void *b) {
    const double left = ((const Span *)a)->start;
    const double right = ((const Span *)b)->start;
    return (left > right) - (left < right);
}

static bool keep_frame(Configuration *configuration, const FrameResult *frame, Error *error) {
    Span *spans = memory_zeroed(frame->span_count, sizeof *spans, error);
    if (!spans) {
        return false;
    }
    memcpy(spans, frame->spans, frame->span_count * sizeof *spans);
    qsort(spans, frame->span_count, sizeof *spans, compare_starts);
    free(configuration->spans);
    configuration->spans = spans;
    configuration->frame = *frame;
    configuration->frame.spans = spans;
    return true;
}

static bool time_once(const Render *render, Configuration *configuration, Error *error) {
    if (configuration->refusal.status != STATUS_OK) {
        return true;
    }
    if (!bench_frame(render, &render->job, &configuration->asked, error)) {
        return false;
    }
    const FrameResult *frame = backend_result(render->backend);
    Timing *timing = &configuration->timing;
    timing->seconds[timing->runs++] = frame->seconds;
    const double median = timing_median(timing);
    const bool is_nearer =
        fabs(frame->seconds - median) <= fabs(configuration->frame.seconds - median);
    return !is_nearer || keep_frame(configuration, frame, error);
}

/* Rounds run forwards and backwards in turn, so that a drift in the clock rate favours no one. */
static bool run_rounds(Bench *bench, const Film *film, Error *error) {
    Progress progress = progress_start("Timing", bench->render->options.quiet);
    const size_t steps = (bench->runs + 1) * bench->count;
    bool succeeded = true;
    for (size_t step = 0; succeeded && step < steps; step++) {
        const size_t round = step / bench->count;
        const size_t place = step % bench->count;
        Configuration *next = &bench->configurations[round % 2 ? bench->count - 1 - place : place];
        progress_update(&progress, (double)step / (double)steps);
        succeeded = round == 0 ? warm_up(bench->render, next, film, error)
                               : time_once(bench->render, next, error);
    }
    progress_clear(&progress);
    return succeeded;
}

bool bench_rank(Bench *bench, Error *error) {
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (!configuration_was_timed(next)) {
            continue;
        }
        bench->best = configuration_faster(bench->best, next);
        if (!bench->worst || configuration_seconds(next) > configuration_seconds(bench->worst)) {
            bench->worst = next;
        }
    }
    if (!bench->best) {
        *error = bench->configurations[0].refusal;
    }
    return bench->best != NULL;
}

bool bench_run(Bench *bench, Error *error) {
    Film film;
    if (!host_film_create(frame_job_film_area(&bench->render->job), false, &film, error)) {
        return false;
    }
    const bool succeeded = run_rounds(bench, &film, error);
    host_film_free(&film);
    return succeeded;
}

bool bench_check_images(const Bench *bench, Error *error) {
    for (size_t i = 0; i < bench->count; i++) {
        const Configuration *next = &bench->configurations[i];
        if (configuration_was_timed(next) && next->image_hash != bench->best->image_hash) {
            return error_set(error, STATUS_DIFFERENT,
                             "%s and %s gave different raw images, which no schedule should: the "
                             "times cannot be trusted",
                             configuration_name(next).text, configuration_name(bench->best).text);
        }
    }
    return true;
}

void bench_free(Bench *bench) {
    for (size_t i = 0; i < bench->count; i++) {
        free(bench->configurations[i].spans);
    }
    free(bench->configurations);
    free(bench->diagnosis);
}
