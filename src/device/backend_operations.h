/* What each device implements behind backend.h. `device` is that back end's own state. */
#pragma once

#include "device/frame_state.h"

typedef struct BackendOperations {
    bool (*load_scene)(void *device, const CompiledScene *scene, Error *error);
    /* Fills in the choices that `schedule` leaves open, and cuts the frame up by them. */
    bool (*plan_frame)(void *device, const FrameJob *job, Schedule *schedule, TilePlan *plan,
                       Error *error);
    /* `frame` stays in place until `end_frame`, which is called even if this fails. */
    bool (*begin_frame)(void *device, FrameState *frame, Error *error);
    /* Runs what the frame's scheduler hands out, and brings the result's counts up to date. */
    bool (*run_pass)(void *device, const Pass *pass, Error *error);
    bool (*read_film)(void *device, const Film *host, Error *error);
    bool (*write_film)(void *device, const Film *host, Error *error);
    void (*end_frame)(void *device);
    void (*close)(void *device);
} BackendOperations;
