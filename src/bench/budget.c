#include "bench/budget.h"

#include <sys/param.h>

#include "base/clock.h"
#include "device/tile_grid.h"

enum {
    SMALLEST_CROP = 64,
    USEFUL_SPP = 8, /* Below this the filter is all that would be timed. */
    FEWEST_SCHEDULES = 2,
};

/* Trials use the default schedule, and most of a sweep is slower than that. */
static const double SWEEP_SLOWDOWN = 1.6;

static Rect centre_of(Rect whole, int width, int height) {
    const Rect centre = {whole.x + (whole.width - width) / 2, whole.y + (whole.height - height) / 2,
                         width, height};
    return rect_intersect(centre, whole);
}

/* Doubles the work of `trial`. False if it is the whole job already. */
static bool grow(FrameJob *trial, const FrameJob *whole) {
    const Rect crop = trial->crop;
    const bool is_cropped = rect_pixels(crop) < rect_pixels(whole->crop);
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
static bool time_trial(const Render *render, const FrameJob *trial, double *seconds, Error *error) {
    const double start = clock_seconds();
    const bool succeeded = bench_frame(render, trial, &(Schedule){0}, error);
    *seconds = clock_seconds() - start;
    return succeeded;
}

bool budget_fit(const Bench *bench, Budget budget, FrameJob *job, Sweep *sweep, Error *error) {
    const FrameJob whole = *job;
    const double frames_each = (bench->runs + 1) * (job->denoise ? 2 : 1) * SWEEP_SLOWDOWN;
    const double allowance = budget.seconds / frames_each / (double)sweep->count;
    FrameJob least = whole;
    least.spp = 1;
    least.crop = centre_of(whole.crop, SMALLEST_CROP, SMALLEST_CROP);
    job->spp = budget.may_lower_spp ? least.spp : whole.spp;
    job->crop = budget.may_crop ? least.crop : whole.crop;

    double seconds = 0;
    if (!time_trial(bench->render, &least, &seconds, error) || /* Pays for start-up. */
        !time_trial(bench->render, job, &seconds, error)) {
        return false;
    }
    if (seconds > allowance) {
        const size_t affordable = (size_t)(budget.seconds / frames_each / seconds);
        sweep->count = MIN(sweep->count, MAX(affordable, FEWEST_SCHEDULES));
    }
    for (FrameJob trial = *job; seconds <= allowance && grow(&trial, &whole);) {
        if (!time_trial(bench->render, &trial, &seconds, error)) {
            return false;
        }
        if (seconds <= allowance) {
            *job = trial;
        }
    }
    return true;
}
