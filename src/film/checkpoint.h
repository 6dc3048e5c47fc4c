/* A film on disk, from which a render can go on. docs/clusters.md gives the formats. */
#pragma once

#include <stdio.h>

#include "film/host_film.h"
#include "film/sample_plan.h"

/* Tells whether two renders trace the same samples, so that their films may be added. */
typedef struct Fingerprint {
    uint64_t files;          /* Of the bytes of every file that the scene reads. */
    uint64_t options;        /* Of the options that change a sample, and of the film's area. */
    uint64_t format_1_files; /* The weaker digest that format 1 holds. */
} Fingerprint;

typedef struct Checkpoint {
    Fingerprint fingerprint;
    uint32_t spp;                  /* The film holds samples 0 to this. */
    float light_unit, depth_scale; /* What 1 in the film stands for. */
    uint64_t discarded_samples;
    bool began_in_format_1;
    Film film;       /* In host memory, with guides. */
    SamplePlan plan; /* With no round unless sampling is adaptive. */
} Checkpoint;

/* Whole or not at all, and on the disk when it returns. */
bool checkpoint_write(const char *path, const Checkpoint *checkpoint, Error *error);

/* The caller sets the fingerprint, the film and the plan. A file that is damaged, or was made for
 * others, is refused. If there is no file, `checkpoint` is left as it is. */
bool checkpoint_read(const char *path, Checkpoint *checkpoint, Error *error);

/* The same from an open stream, which errors call `name`. */
bool checkpoint_parse(const char *name, FILE *stream, Checkpoint *checkpoint, Error *error);

/* False also for a file that is missing or damaged, which `checkpoint_read` will deal with. */
bool checkpoint_began_in_format_1(const char *path);

/* Keeps other renders from the same checkpoint, since the last to save would discard the samples of
 * the rest. Not held when zeroed. The system lets go of it when a process dies. */
typedef struct CheckpointLock {
    char *path;
    int descriptor;
} CheckpointLock;

bool checkpoint_lock(const char *checkpoint_path, CheckpointLock *lock, Error *error);
void checkpoint_unlock(CheckpointLock *lock);
