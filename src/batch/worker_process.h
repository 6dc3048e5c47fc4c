/* A worker as the system sees it. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* None when zeroed. */
typedef struct WorkerProcess {
    pid_t id;
    int socket;
} WorkerProcess;

/* `words` follow the program's name. It is started anew and not forked, since a process that has
 * used MPI or CUDA cannot fork safely. */
bool worker_process_start(WorkerProcess *process, char *const *words, Error *error);

/* Whether a packet has come, or the socket has closed, within `seconds`. */
bool worker_process_poll(const WorkerProcess *process, double seconds);

/* A child of its own may keep the socket open after it has gone. */
bool worker_process_has_ended(const WorkerProcess *process);

/* 0 if that cannot be told. */
size_t worker_process_resident_bytes(const WorkerProcess *process);

/* Waits for its end, having sent it `signal` unless that is 0. Returns the status of `waitpid`. */
int worker_process_end(WorkerProcess *process, int signal);
