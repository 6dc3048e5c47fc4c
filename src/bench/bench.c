#include "bench/bench.h"

#include <math.h>

#include "base/thread.h"
#include "client/progress.h"

/* Past these, other work is taken to have disturbed the timing. */
static const double LEAST_PROCESSOR_SHARE = 0.8;
static const double MOST_SPREAD = 0.1;

bool configuration_was_timed(const Configuration *configuration) {
    return configuration->timing.runs > 0;
}

double configuration_seconds(const Configuration *configuration) {
    return timing_median(&configuration->timing);
}

bool configuration_is_slower(const Configuration *configuration, const Configuration *other) {
    return timing_is_slower(&configuration->fastest_alike->timing, &other->fastest_alike->timing);
}

const Configuration *configuration_faster(const Configuration *so_far, const Configuration *next) {
    return so_far && configuration_seconds(so_far) <= configuration_seconds(next) ? so_far : next;
}

Label configuration_name(const Configuration *configuration) {
    const Label flags = schedule_flags(&configuration->asked);
    return flags.text[0] ? flags : (Label){"the default schedule"};
}

Label configuration_value(const Bench *bench, const Configuration *configuration, SweepAxis axis) {
    const bool was_used =
        configuration_was_timed(configuration) && axis_acts_on(axis, bench->device->kind);
    return axis_value(axis, was_used ? &configuration->run.schedule : &configuration->asked);
}

static bool job_can_overlap(const BenchJob *job) {
    return job->denoise || job_has_many_frames(job);
}

static const Configuration *find_or_add(Bench *bench, TesseraSchedule schedule) {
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
        TesseraSchedule twin = sweep->items[i];
        if (job_can_overlap(&bench->job) && !twin.no_overlap) {
            twin.no_overlap = true;
            bench->configurations[i].without_overlap = find_or_add(bench, twin);
        }
    }
    return true;
}

static void warm_up(const Bench *bench, Workload *workload, Configuration *configuration) {
    Run run;
    Error cause;
    if (!workload_run(workload, &bench->job, &configuration->asked, &configuration->image_hash,
                      &run, &cause)) {
        configuration->refusal = cause;
    }
    run_free(&run);
}

void configuration_add_run(Configuration *configuration, Run run) {
    timing_add(&configuration->timing, run.seconds);
    for (TesseraStage stage = 0; stage < TESSERA_STAGE_COUNT; stage++) {
        timing_add(&configuration->stage_timings[stage], run_busy_seconds(&run, stage, stage));
    }
    const double median = configuration_seconds(configuration);
    if (fabs(run.seconds - median) <= fabs(configuration->run.seconds - median)) {
        run_free(&configuration->run);
        configuration->run = run;
    } else {
        run_free(&run);
    }
}

static bool time_once(Bench *bench, Workload *workload, Configuration *configuration,
                      Error *error) {
    Run run;
    if (!workload_run(workload, &bench->job, &configuration->asked, NULL, &run, error)) {
        return false;
    }
    if (bench->device->kind == TESSERA_DEVICE_CPU) {
        bench->processor_seconds_given += run.processor_seconds;
        bench->processor_seconds_wanted +=
            fmin(run_mean_in_flight(&run), thread_core_count()) *
            run_busy_seconds(&run, TESSERA_STAGE_TRACE, TESSERA_STAGE_DEVELOP);
    }
    configuration_add_run(configuration, run);
    return true;
}

/* Rounds run forwards and backwards in turn, so that a drift in the clock rate favours no one. */
bool bench_run(Bench *bench, Workload *workload, bool quiet, Error *error) {
    ProgressBar progress = progress_start("Timing", quiet);
    const size_t steps = (bench->runs + 1) * bench->count;
    bool succeeded = true;
    for (size_t step = 0; succeeded && step < steps; step++) {
        const size_t round = step / bench->count;
        const size_t place = step % bench->count;
        Configuration *next = &bench->configurations[round % 2 ? bench->count - 1 - place : place];
        progress_update(&progress, (double)step / (double)steps);
        if (round == 0) {
            warm_up(bench, workload, next);
        } else if (next->refusal.status == STATUS_OK) {
            succeeded = time_once(bench, workload, next, error);
        }
    }
    progress_clear(&progress);
    return succeeded;
}

/* The CPU halves tiles until each thread has enough, so there only their number tells them apart.
 */
static bool axis_tells_apart(const Bench *bench, SweepAxis axis) {
    const TesseraDeviceKind device = bench->device->kind;
    return axis == AXIS_TILE      ? device != TESSERA_DEVICE_CPU
           : axis == AXIS_OVERLAP ? job_can_overlap(&bench->job)
                                  : axis_acts_on(axis, device);
}

static bool are_alike(const Bench *bench, const Configuration *a, const Configuration *b) {
    bool alike =
        configuration_was_timed(a) && configuration_was_timed(b) && a->run.tiles == b->run.tiles;
    for (SweepAxis axis = 0; alike && axis < AXIS_COUNT; axis++) {
        alike = !axis_tells_apart(bench, axis) ||
                label_equal(axis_value(axis, &a->run.schedule), axis_value(axis, &b->run.schedule));
    }
    return alike;
}

static void find_alike(Bench *bench) {
    Configuration *const end = bench->configurations + bench->count;
    for (Configuration *next = bench->configurations; next < end; next++) {
        next->fastest_alike = NULL;
        for (const Configuration *other = bench->configurations; other < end; other++) {
            if (are_alike(bench, next, other)) {
                next->fastest_alike = configuration_faster(next->fastest_alike, other);
            }
        }
    }
}

bool bench_rank(Bench *bench, Error *error) {
    find_alike(bench);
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

Label bench_disturbance(const Bench *bench) {
    if (bench->processor_seconds_given < LEAST_PROCESSOR_SHARE * bench->processor_seconds_wanted) {
        return label_format("the machine is busy: tessera's threads got only %.0f%% of the time "
                            "that they had work for",
                            100 * bench->processor_seconds_given / bench->processor_seconds_wanted);
    }
    double spreads = 0, count = 0;
    for (size_t i = 0; i < bench->count; i++) {
        const Configuration *next = &bench->configurations[i];
        if (configuration_was_timed(next)) {
            spreads += timing_spread(&next->timing) / configuration_seconds(next);
            count++;
        }
    }
    return spreads > MOST_SPREAD * count
               ? label_format(
                     "runs of one schedule differ by %.0f%%, so the machine is busy or the "
                     "job is too short to time",
                     100 * spreads / count)
               : (Label){""};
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
        run_free(&bench->configurations[i].run);
    }
    free(bench->configurations);
    free(bench->left_out);
    free(bench->diagnosis);
}
