/* Says in plain words what a benchmark's figures show.
 *
 * Each finding writes a line, or nothing if the sweep does not bear on it. An option is only
 * ever judged between configurations that differ in nothing else. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/figures.h"

/* A grid with this share of the blocks that fit counts as filling the card. */
static const double FULL_GRID = 0.9;

/* Shares of a job: idle time that is worth advice, and a cause of it that is worth naming. */
static const double MUCH_IDLE = 0.1;
static const double NOTABLE_IDLE = 0.005;

static Label time_of(const Configuration *configuration) {
    return label_seconds(configuration_seconds(configuration));
}

/* Completes a sentence whose subject is `configuration`. */
static Label compared(const Configuration *configuration, const Configuration *faster) {
    const double ratio = configuration_seconds(configuration) / configuration_seconds(faster);
    if (!configuration_is_slower(configuration, faster)) {
        return (Label){"ties"};
    }
    return ratio < 2 ? label_format("takes %.0f%% longer", 100 * (ratio - 1))
                     : label_format("takes %.1f times as long", ratio);
}

/* With AXIS_COUNT, whether they differ in nothing. */
static bool differ_only_in(const Bench *bench, const Configuration *a, const Configuration *b,
                           SweepAxis axis) {
    bool fits = configuration_was_timed(a) && configuration_was_timed(b);
    for (SweepAxis next = 0; fits && next < AXIS_COUNT; next++) {
        const bool is_equal =
            label_equal(configuration_value(bench, a, next), configuration_value(bench, b, next));
        fits = is_equal != (next == axis);
    }
    return fits;
}

/* The fastest that differs from `pivot` in `axis` alone, or NULL. */
static const Configuration *best_sibling(const Bench *bench, const Configuration *pivot,
                                         SweepAxis axis) {
    const Configuration *best = NULL;
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (differ_only_in(bench, pivot, next, axis)) {
            best = configuration_faster(best, next);
        }
    }
    return best;
}

/* The fastest that has a sibling in `axis`, or NULL. */
static const Configuration *best_on_axis(const Bench *bench, SweepAxis axis) {
    const Configuration *best = NULL;
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (configuration_was_timed(next) && best_sibling(bench, next, axis)) {
            best = configuration_faster(best, next);
        }
    }
    return best;
}

static const Configuration *find_default(const Bench *bench) {
    const Configuration *first = &bench->configurations[0];
    return configuration_was_timed(first) && !schedule_flags(&first->asked).text[0] ? first : NULL;
}

static void find_winner(FILE *text, const Bench *bench) {
    size_t ties = 0;
    for (size_t i = 0; i < bench->listed; i++) {
        ties += strcmp(configuration_verdict(bench, &bench->configurations[i]), "tie") == 0;
    }
    (void)fprintf(text, "The fastest is %s, at %s", configuration_name(bench->best).text,
                  time_of(bench->best).text);
    if (ties > 0) {
        (void)fprintf(text, "; %zu %s cannot be told from it", ties, ties > 1 ? "others" : "other");
    }
    if (configuration_is_slower(bench->worst, bench->best)) {
        (void)fprintf(text, ". The slowest, %s, %s", configuration_name(bench->worst).text,
                      compared(bench->worst, bench->best).text);
    }
    const Configuration *usual = find_default(bench);
    if (usual && usual != bench->best) {
        (void)fprintf(text, ". The default schedule %s", compared(usual, bench->best).text);
    }
    (void)fputs(bench->runs < 3 ? ". With under 3 runs, noise cannot be told from a difference.\n"
                                : ".\n",
                text);
}

static void explain_streams(FILE *text, const Bench *bench, const Configuration *alone) {
    const Configuration *shared = best_sibling(bench, alone, AXIS_STREAMS);
    const Label tile = configuration_value(bench, alone, AXIS_TILE);
    const double blocks = figure_value(bench, alone, FIGURE_BLOCKS);
    const int fit = alone->run.resident_blocks;
    if (alone->run.tiles == 1) {
        (void)fprintf(text,
                      "A tile of %s is the whole frame, so one stream traces it all, and more can "
                      "only help to filter it",
                      tile.text);
    } else if (blocks < FULL_GRID * fit) {
        (void)fprintf(text,
                      "Tiles of %s are too small for one stream: each has work for %.0f of the %d "
                      "blocks that fit",
                      tile.text, blocks, fit);
    } else {
        (void)fprintf(text,
                      "One tile of %s already fills all %d SMs, so more streams can only fill its "
                      "tail, where the last paths drain",
                      tile.text, bench->device->processors);
    }
    if (configuration_is_slower(alone, shared)) {
        (void)fprintf(text, ". With %d streams, %.1f kernels are in flight; one stream %s.\n",
                      shared->run.schedule.streams, figure_value(bench, shared, FIGURE_IN_FLIGHT),
                      compared(alone, shared).text);
    } else {
        (void)fputs(". More streams gain nothing there.\n", text);
    }
}

/* Among those on one stream that can be compared with more: that with the most or fewest tiles. */
static const Configuration *find_single_stream(const Bench *bench, int sign) {
    const Configuration *found = NULL;
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (next->run.schedule.streams == 1 && bench->device->kind != TESSERA_DEVICE_CPU &&
            (!found || sign * next->run.tiles > sign * found->run.tiles) &&
            best_sibling(bench, next, AXIS_STREAMS)) {
            found = next;
        }
    }
    return found;
}

static void find_streams(FILE *text, const Bench *bench) {
    const Configuration *smallest = find_single_stream(bench, 1);
    const Configuration *largest = find_single_stream(bench, -1);
    if (smallest) {
        explain_streams(text, bench, smallest);
    }
    if (largest && largest != smallest) {
        explain_streams(text, bench, largest);
    }
}

/* The value, and the figure that is most likely to explain its time. */
static Label describe_value(const Bench *bench, const Configuration *configuration,
                            SweepAxis axis) {
    const Label value = configuration_value(bench, configuration, axis);
    if (axis == AXIS_BLOCK) {
        return label_format("%s (%.0f%% occupancy)", value.text,
                            100 * configuration->run.occupancy);
    }
    if (axis == AXIS_THREADS) {
        return label_format("%s (%.1f busy)", value.text,
                            figure_value(bench, configuration, FIGURE_IN_FLIGHT));
    }
    return value;
}

/* Different flags can come to one schedule: the default's, or tiles larger than the frame. */
static bool repeats_earlier(const Bench *bench, size_t index) {
    const Configuration *all = bench->configurations;
    bool repeats = false;
    for (size_t i = 0; i < index && !repeats; i++) {
        repeats = differ_only_in(bench, &all[i], &all[index], AXIS_COUNT);
    }
    return repeats;
}

static void compare_on_axis(FILE *text, const Bench *bench, SweepAxis axis) {
    const Configuration *best = best_on_axis(bench, axis);
    if (!best) {
        return;
    }
    if (!axis_acts_on(axis, bench->device->kind)) {
        (void)fprintf(text, "--%s changes nothing on this device.\n", axis_name(axis));
        return;
    }
    (void)fprintf(text, "With all else equal, --%s %s takes %s", axis_name(axis),
                  describe_value(bench, best, axis).text, time_of(best).text);
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        if (differ_only_in(bench, best, next, axis) && !repeats_earlier(bench, i)) {
            (void)fprintf(text, "; %s %s", describe_value(bench, next, axis).text,
                          compared(next, best).text);
        }
    }
    (void)fputs(".\n", text);
}

static void explain_overlap(FILE *text, const Bench *bench, const Configuration *overlapped) {
    const Configuration *twin = overlapped->without_overlap;
    const double hidden = figure_value(bench, overlapped, FIGURE_HIDDEN);
    const double filter = figure_value(bench, twin, FIGURE_FILTER);
    const Label gap = label_seconds(fabs(hidden));
    (void)fprintf(text, "With %s and overlap off, ", configuration_name(overlapped).text);
    if (job_has_many_frames(&bench->job)) {
        (void)fprintf(text, "the stages take %s one after another. ", time_of(twin).text);
    } else {
        (void)fprintf(text, "the filter takes %s of %s. ", label_seconds(filter).text,
                      time_of(twin).text);
    }
    if (configuration_is_slower(overlapped, twin)) {
        (void)fprintf(text, "Overlap hides none of it, and costs %s.\n", gap.text);
    } else if (!configuration_is_slower(twin, overlapped) || hidden <= 0) {
        (void)fputs("Overlap hides none that can be measured.\n", text);
    } else if (job_has_many_frames(&bench->job)) {
        (void)fprintf(text, "Overlap hides %s of that, and is %.2f times as fast.\n", gap.text,
                      configuration_seconds(twin) / configuration_seconds(overlapped));
    } else {
        (void)fprintf(text, "Overlap hides %s of it, in gaps that tracing leaves.\n",
                      hidden < filter ? gap.text : "all");
    }
}

/* For the fastest configuration with overlap, and for the one that gains most from it. */
static void find_overlap(FILE *text, const Bench *bench) {
    const Configuration *fastest = NULL;
    const Configuration *most_helped = NULL;
    double most_hidden = 0;
    for (size_t i = 0; i < bench->listed; i++) {
        const Configuration *next = &bench->configurations[i];
        const double hidden = figure_value(bench, next, FIGURE_HIDDEN);
        if (isfinite(hidden)) {
            fastest = configuration_faster(fastest, next);
        }
        if (hidden > most_hidden && configuration_is_slower(next->without_overlap, next)) {
            most_helped = next;
            most_hidden = hidden;
        }
    }
    if (fastest) {
        explain_overlap(text, bench, fastest);
    }
    if (most_helped && most_helped != fastest) {
        explain_overlap(text, bench, most_helped);
    }
}

static const struct {
    const char *wait, *advice;
} IDLE_CAUSES[HOST_STAGE_COUNT] = {
    [HOST_LOAD] = {"for scenes to be read",
                   "More cores, smaller textures or more views of each scene would keep it fed."},
    [HOST_COMPILE] = {"for BVHs to be built",
                      "More cores or more views of each scene would keep it fed."},
    [HOST_PREPARE] = {"for views to be made, metered and copied to it",
                      "More views of each scene, or more samples, would keep it fed."},
    [HOST_WRITE] = {"for earlier pictures to be written",
                    "More cores, a faster disk or fewer layers would keep it fed."},
};

static bool find_idle_time(FILE *text, const Bench *bench, Error *error) {
    const Run *run = &bench->best->run;
    IdleTime idle;
    if (!run_idle_time(run, &idle, error)) {
        return false;
    }
    (void)fprintf(text, "That is %.1f frames a second. The %s is idle for %.0f%% of the job",
                  figure_value(bench, bench->best, FIGURE_FRAME_RATE),
                  bench->device->kind == TESSERA_DEVICE_CPU ? "renderer" : "card",
                  100 * idle.total / run->seconds);
    const char *joint = ": it waits";
    HostStage longest = HOST_LOAD;
    for (HostStage stage = 0; stage < HOST_STAGE_COUNT; stage++) {
        longest = idle.waiting[stage] > idle.waiting[longest] ? stage : longest;
        if (idle.waiting[stage] > NOTABLE_IDLE * run->seconds) {
            (void)fprintf(text, "%s %s %s", joint, label_seconds(idle.waiting[stage]).text,
                          IDLE_CAUSES[stage].wait);
            joint = ";";
        }
    }
    if (idle.other > NOTABLE_IDLE * run->seconds) {
        (void)fprintf(text, "%s %s for launches, copies and hand-overs", joint,
                      label_seconds(idle.other).text);
    }
    const char *advice =
        idle.total < MUCH_IDLE * run->seconds ? "The host keeps up, so only fewer samples or "
                                                "pixels, or a faster device, would gain much."
        : idle.other > idle.waiting[longest]  ? "Larger frames or more samples would keep it fed."
                                              : IDLE_CAUSES[longest].advice;
    (void)fprintf(text, ". %s\n", advice);
    return true;
}

static void find_flags(FILE *text, const Bench *bench) {
    const Configuration *usual = find_default(bench);
    if (usual && !configuration_is_slower(usual, bench->best)) {
        (void)fputs("Use no schedule flags: the defaults are as fast as any.\n", text);
    } else {
        (void)fprintf(text, "Use: %s\n", configuration_name(bench->best).text);
    }
}

bool bench_diagnose(Bench *bench, Error *error) {
    size_t length = 0;
    FILE *text = open_memstream(&bench->diagnosis, &length);
    if (!text) {
        return error_set(error, STATUS_SYSTEM, "out of memory");
    }
    const Label disturbance = bench_disturbance(bench);
    if (disturbance.text[0]) {
        (void)fprintf(text, "Warning: %s. Do not rely on what follows.\n", disturbance.text);
    }
    find_winner(text, bench);
    const bool found = !job_has_many_frames(&bench->job) || find_idle_time(text, bench, error);
    find_streams(text, bench);
    for (SweepAxis axis = 0; axis < AXIS_COUNT; axis++) {
        compare_on_axis(text, bench, axis);
    }
    find_overlap(text, bench);
    find_flags(text, bench);
    return (fclose(text) == 0 || error_set(error, STATUS_SYSTEM, "out of memory")) && found;
}
