/* Feeds a worker with scenes, and starts another when one crashes, hangs or takes too much memory.
 * The scenes that it then had are tried again one at a time, so that only the culprit fails. */
#pragma once

#include "batch/batch.h"
#include "batch/worker_process.h"

/* Where scenes come from, and results go. */
typedef struct SceneSupply {
    void *user;
    void (*take)(void *user, Packet *answer); /* PACKET_SCENE or PACKET_NO_MORE. */
    bool (*report)(void *user, const Packet *result, Error *error);
    bool (*attend)(void *user, Error *error); /* Every `attend_seconds`. May be NULL. */
    double attend_seconds;
} SceneSupply;

typedef enum AssignmentState {
    ASSIGNMENT_QUEUED,
    ASSIGNMENT_SENT,
    ASSIGNMENT_LOADING,
    ASSIGNMENT_LOADED,
} AssignmentState;

typedef struct Assignment {
    SceneOrder *order;
    AssignmentState state;
    double load_start;
    bool is_suspect; /* A worker was lost while it had this scene. */
} Assignment;

typedef struct Supervisor {
    const BatchOptions *options;
    Packet setup;
    JobTotals totals; /* Of the workers that have ended. */

    const SceneSupply *supply;
    ARRAY(Assignment) assignments;
    int blameless_losses;
    /* Seconds that this process has run for. A job that is suspended must not time out. */
    double clock, last_reading;

    WorkerProcess process;
    struct {
        JobTotals totals;
        bool has_device, wants_scene, has_finished;
        double last_heard, next_check, stop_deadline;
    } worker;
} Supervisor;

/* Starts the first worker, whose device then starts while the scenes are listed. `supervisor` needs
 * closing whatever the result. */
bool supervisor_open(Supervisor *supervisor, const BatchOptions *options, const Recipe *recipe,
                     const BatchPeers *peers, Error *error);

/* Until the supply ends, or a signal comes. Fails only if no scene could be rendered. */
bool supervisor_run(Supervisor *supervisor, const SceneSupply *supply, Error *error);

void supervisor_close(Supervisor *supervisor);
