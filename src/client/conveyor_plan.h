/* What a conveyor's threads do next. It holds the queues and their bounds, and no thread, lock or
 * call to the library. */
#pragma once

#include "client/conveyor.h"

typedef enum ScenePhase {
    SCENE_WAITING,
    SCENE_LOADING,
    SCENE_RENDERING,
    SCENE_CLOSING,
} ScenePhase;

typedef struct PlannedScene {
    ConveyedScene conveyed;
    struct PlannedScene *next;
    size_t number;
    ScenePhase phase;
    size_t bytes;       /* A guess until it is loaded. */
    size_t frame_bytes; /* For each of its frames. */
    size_t frames_started, frames_ended, frames_done;
    bool has_failed;
    bool had_company; /* Other scenes, or its own other frames, took memory beside it. */
    bool runs_alone;

    /* For the threads that work on it. */
    Error failure;
    pthread_mutex_t view_lock;
    size_t next_view;
    TesseraView *first_view;
} PlannedScene;

typedef struct ConveyorLimits {
    int loaders, frames;
    size_t scene_bytes, frame_bytes; /* One scene or frame may always pass them. */
} ConveyorLimits;

typedef struct ConveyorPlan {
    ConveyorLimits limits;
    size_t usual_frame_count; /* Of a scene. */
    PlannedScene *scenes;     /* Oldest first. */
    bool is_asking, has_no_more;
    bool has_ended; /* Nothing more is started. */
} ConveyorPlan;

typedef enum TaskKind {
    TASK_NONE,
    TASK_ASK, /* For the next scene. */
    TASK_LOAD,
    TASK_FRAME,
    TASK_CLOSE,
} TaskKind;

typedef struct ConveyorTask {
    TaskKind kind;
    PlannedScene *scene;
} ConveyorTask;

/* The most urgent task that the limits allow. It changes nothing. */
ConveyorTask conveyor_plan_peek(const ConveyorPlan *plan);

/* Notes that a thread has taken what `conveyor_plan_peek` gave. */
void conveyor_plan_start(ConveyorPlan *plan, ConveyorTask task);

void conveyor_plan_add(ConveyorPlan *plan, PlannedScene *scene);
void conveyor_plan_remove(ConveyorPlan *plan, const PlannedScene *scene);
bool conveyor_plan_is_finished(const ConveyorPlan *plan);
