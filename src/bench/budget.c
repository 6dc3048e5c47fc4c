/* Keeps the standard sweep under a minute, whatever the scene and the device. */
#include <sys/param.h>

#include "base/clock.h"
#include "bench/reports.h"

enum {
    SMALLEST_CROP = 64,
    USEFUL_SPP = 8, /* Below this the filter is all that would be timed. */
    FEWEST_SCHEDULES = 2,
};

/* Trials use the default schedule, and most of a sweep is slower than that. */
static const double SWEEP_SLOWDOWN = 1.6;

static Rect centre_of(Rect whole, int width, int height) {
    width = MIN(width, whole.width);
    height = MIN(height, whole.height);
    const Rect centre = {whole.x + (whole.width - width) / 2, whole.y + (whole.height - height) / 2,
                         width, height};
    return centre;
}

/* Doubles the work of `trial`. False if it is the whole job already. */
static bool grow(BenchJob *trial, const BenchJob *whole) {
    const Rect crop = trial->crop;
    const bool is_cropped = crop.width < whole->crop.width || crop.height < whole->crop.height;
    if (trial->spp < whole->spp && (trial->spp < USEFUL_SPP || !is_cropped)) {
        trial->spp = MIN(2 * trial->spp, whole->spp);
        return true;
    }
    const bool widen = crop.height == whole->crop.height ||
                       (crop.width < whole->crop.width && crop.width <= crop.height);
    trial->crop = centre_of(whole->crop, crop.width << widen, crop.height << !widen);
    return is_cropped;
}

/* With all that goes with a frame, since that takes from the minute too. */
static bool time_trial(Workload *workload, const BenchJob *trial, double *seconds, Error *error) {
    const double start = clock_seconds();
    Run run;
    const bool succeeded = workload_run(workload, trial, &(TesseraSchedule){0}, NULL, &run, error);
    run_free(&run);
    *seconds = clock_seconds() - start;
    return succeeded;
}

static bool cut_down(Bench *bench, Workload *workload, SweepBudget budget, Sweep *sweep,
                     Error *error) {
    BenchJob *job = &bench->job;
    const BenchJob whole = *job;
    const double frames_each = (bench->runs + 1) * (job->denoise ? 2 : 1) * SWEEP_SLOWDOWN;
    const double allowance = budget.seconds / frames_each / (double)sweep->count;
    BenchJob least = whole;
    least.spp = 1;
    least.crop = centre_of(whole.crop, SMALLEST_CROP, SMALLEST_CROP);
    job->spp = budget.may_lower_spp ? least.spp : whole.spp;
    job->crop = budget.may_crop ? least.crop : whole.crop;

    double seconds = 0;
    /* The first trial pays for start-up. */
    if ((!job_has_many_frames(job) && !time_trial(workload, &least, &seconds, error)) ||
        !time_trial(workload, job, &seconds, error)) {
        return false;
    }
    if (seconds > allowance) {
        const size_t affordable = (size_t)(budget.seconds / frames_each / seconds);
        sweep->count = MIN(sweep->count, MAX(affordable, FEWEST_SCHEDULES));
    }
    for (BenchJob trial = *job; seconds <= allowance && grow(&trial, &whole);) {
        if (!time_trial(workload, &trial, &seconds, error)) {
            return false;
        }
        if (seconds <= allowance) {
            *job = trial;
        }
    }
    return true;
}

static bool note_left_out(Bench *bench, const BenchJob *whole, const Sweep *sweep, size_t schedules,
                          Error *error) {
    size_t length = 0;
    FILE *text = open_memstream(&bench->left_out, &length);
    if (!text) {
        return error_set(error, STATUS_SYSTEM, "out of memory");
    }
    (void)fprintf(text, "To stay under a minute: %zu of %zu schedules, on %s", sweep->count,
                  schedules, job_label(&bench->job).text);
    if (!label_equal(job_label(&bench->job), job_label(whole))) {
        (void)fprintf(text, ", in place of %s", job_label(whole).text);
    }
    for (size_t i = sweep->count; i < schedules; i++) {
        (void)fprintf(text, "%s%s", i == sweep->count ? ". Not timed: " : "; ",
                      schedule_flags(&sweep->items[i]).text);
    }
    (void)fputs(". Lists lift the limit.", text);
    return fclose(text) == 0 || error_set(error, STATUS_SYSTEM, "out of memory");
}

bool bench_fit(Bench *bench, Workload *workload, SweepBudget budget, Sweep *sweep, Error *error) {
    const BenchJob whole = bench->job;
    const size_t schedules = sweep->count;
    if (!cut_down(bench, workload, budget, sweep, error)) {
        return false;
    }
    return (sweep->count == schedules && label_equal(job_label(&bench->job), job_label(&whole))) ||
           note_left_out(bench, &whole, sweep, schedules, error);
}
