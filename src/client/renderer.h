/* A context as a job's options describe it, and the scenes that are loaded into it.
 *
 *     renderer_open -> { renderer_load -> tessera_sequence_view -> tessera_frame_submit }
 *
 * Errors from here are already explained in terms of flags. Those of a caller's own calls to the
 * library need `error_explain`. */
#pragma once

#include <pthread.h>

#include "client/job_options.h"

enum {
    MAX_LISTED_GPUS = 64
};

typedef struct MachineShare {
    int place; /* Among the processes on this machine, from 0. */
    int cores; /* 0 for a process that has the machine to itself. */
} MachineShare;

typedef struct Renderer {
    JobOptions options; /* Linked: `options.frame` is ready to submit, or to copy and change. */
    TesseraContext *context;
    double start; /* The clock's reading at `renderer_open`. */

    /* The environment map is read once, while the first scene is. */
    pthread_mutex_t environment_lock;
    pthread_t environment_reader;
    bool is_reading_environment;
    Error environment_error;
} Renderer;

/* Sets CUDA_DEVICE_MAX_CONNECTIONS, if nothing has. It counts only before the process first uses
 * CUDA, and no other thread may be reading the environment. `renderer_open` calls it. */
void renderer_ask_for_queues(const JobOptions *options);

/* For one of several processes on a machine, which take its GPUs in turn. What the user chose
 * stays. */
void renderer_share_machine(JobOptions *options, MachineShare share);

/* Starts the device, and returns without waiting for it. Messages are printed, unless the options
 * have a log function. `renderer` must stay where it is, and needs closing whatever the result. */
bool renderer_open(Renderer *renderer, const JobOptions *options, Error *error);

/* Accepts a zeroed one. */
void renderer_close(Renderer *renderer);

/* Both wait. Where either fails, no scene can be rendered. */
const TesseraDeviceInfo *renderer_device(Renderer *renderer, Error *error);
bool renderer_await_environment(Renderer *renderer, Error *error);

/* A scene with its views and times. One view is a sequence of one. */
typedef struct LoadedSequence {
    TesseraScene *scene;
    TesseraSequence *sequence;
    double load_start, compile_start, compile_end; /* Readings of the clock. */
} LoadedSequence;

/* Reads and compiles, on any thread. A confined scene must stay within `folder`, or within its own
 * if that is NULL. `staged` needs releasing whatever the result. */
bool renderer_load(Renderer *renderer, const char *path, const char *folder, LoadedSequence *staged,
                   Error *error);
void loaded_sequence_release(LoadedSequence *staged);
