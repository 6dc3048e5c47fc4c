/* The work that a benchmark times. One frame is timed alone, on a scene that stays loaded. Many are
 * timed as `render` and `batch` make them, from reading the first scene to writing the last PNG. */
#pragma once

#include "base/output_guard.h"
#include "bench/run.h"
#include "math/rect.h"

/* What two benchmarks must share to be compared. The figures are those of the first scene. */
typedef struct BenchJob {
    const char *path;
    size_t scenes, frames_each;
    uint64_t triangles;
    int width, height;
    Rect crop; /* For one frame, a run takes this and `spp` as they are here. */
    uint32_t spp, max_depth;
    TesseraSampler sampler;
    bool denoise;
    const JobOptions *options; /* For the sampling, background and light that they ask for. */
} BenchJob;

static inline bool job_has_many_frames(const BenchJob *job) {
    return job->scenes > 1 || job->frames_each > 1;
}

/* Start with the first three, and the rest zeroed. It needs closing whatever happens. */
typedef struct Workload {
    char *const *paths;
    size_t path_count;
    OutputGuard *guard; /* It is told of each scene's files, and of the pictures that are kept. */

    Renderer renderer;
    BenchJob job; /* As the options ask for it. */
    LoadedSequence first;
    TesseraView *view;
    char *scratch; /* A temporary folder for the pictures of many frames. */
} Workload;

/* With many frames it catches the stop signals, after any of which every run fails. */
bool workload_open(Workload *workload, const JobOptions *options, Error *error);
void workload_close(Workload *workload);

/* `hash` may be NULL. Otherwise it gets a digest of the raw images, which slows the run. */
bool workload_run(Workload *workload, const BenchJob *job, const TesseraSchedule *schedule,
                  uint64_t *hash, Run *run, Error *error);

/* Does the whole job once more, if the options name pictures or reports, and writes them. */
bool workload_write(Workload *workload, const TesseraSchedule *schedule, Error *error);
