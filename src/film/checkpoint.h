/* A film on disk, from which a render can go on. docs/clusters.md gives the format. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "kernel/film/film_types.h"

typedef struct Fingerprint {
    uint64_t files;   /* Of the bytes of every file that the scene reads. */
    uint64_t options; /* Of the options that change a sample, and of the film's area. */
} Fingerprint;

typedef struct Checkpoint {
    Fingerprint fingerprint;
    uint32_t spp;      /* The film holds samples 0 to this. */
    float depth_scale; /* The unit of its depths. */
    uint64_t discarded_samples;
    Film film; /* In host memory, with guides. */
} Checkpoint;

/* Whole or not at all, and on the disk when it returns. */
bool checkpoint_write(const char *path, const Checkpoint *checkpoint, Error *error);

/* The caller sets the fingerprint and the film. A file that is damaged, or was made for others, is
 * refused. If there is no file, `checkpoint` is left as it is. */
bool checkpoint_read(const char *path, Checkpoint *checkpoint, Error *error);

/* The same from an open stream, which errors call `name`. */
bool checkpoint_parse(const char *name, FILE *stream, Checkpoint *checkpoint, Error *error);
