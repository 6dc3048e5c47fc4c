/* Runs a program that the library carries within itself, in a process of its own.
 *
 * `fork` alone would not do: the host may have other threads, a CUDA context and handlers of its
 * own. Nor would a program on disk, which a static library or a wheel could not find. This starts
 * a clean process from memory, and touches none of the host's signals or descriptors. */
#pragma once

#include "base/input_file.h"

enum {
    CHILD_OUTPUT = 3,       /* The descriptor to which it writes. All that it prints is dropped. */
    CHILD_NOT_LOADED = 127, /* The loader's exit status when a shared library is missing. */
};

typedef struct ChildResult {
    Bytes output;
    /* Both are 0 if the host has taken the status, as one that ignores SIGCHLD does. */
    int exit_status, signal;
} ChildResult;

/* Waits for it to end, so it must limit its own time. `input` is its standard input. */
bool child_run(const void *program, size_t program_size, char *const *arguments, Bytes input,
               ChildResult *result, Error *error);
