/* The host's side of the frame pipeline. It keeps the device fed across frames and scenes:
 *
 *     load, compile scene n+1 | prepare frame k+8 ... the device renders k | write frame k-1
 *
 * A pool of threads takes two kinds of task. One loads a scene. The other sees a frame through: it
 * submits it, sleeps until it ends, hands it to the client and releases it. So the frames that are
 * queued on the device, and those being written, are simply the threads in those states. Both kinds
 * are bounded in number and in bytes. With `no_overlap` the pool is the calling thread alone. */
#pragma once

#include "client/job_record.h"

typedef struct ConveyedScene {
    /* The client's, which must last until `scene_ended`. */
    const char *path;
    const char *folder; /* As for `renderer_load`. */
    void *user;

    /* From `scene_loaded` on. */
    LoadedSequence staged;
    size_t frame_count;
    bool shows_something; /* Some frame that is done was not blank. */
} ConveyedScene;

typedef struct ConveyedFrame {
    const ConveyedScene *scene;
    size_t number; /* Within the scene, where the views of one time come before the next's. */
    TesseraView *view;
    TesseraFrameDesc desc;
    TesseraFrame *frame;
} ConveyedFrame;

typedef enum SceneOutcome {
    SCENE_DONE,
    SCENE_FAILED,    /* By its own fault. Others may do better. */
    SCENE_ABANDONED, /* A signal, or a failure of the device or the disk, ended the job. */
} SceneOutcome;

/* All but `next_scene` may be NULL, and may be called on several threads at once. A call that fails
 * with STATUS_BAD_INPUT or a lack of memory fails its scene. Any other failure ends the job. */
typedef struct ConveyorClient {
    void *user;
    /* Fills in the client's part of `scene`, or says that there are no more. It may block. */
    bool (*next_scene)(void *user, ConveyedScene *scene);
    /* Both come again if the scene found no room beside others, and starts over alone. */
    void (*scene_started)(void *user, const ConveyedScene *scene);
    bool (*scene_loaded)(void *user, const ConveyedScene *scene, Error *error);
    /* Submits the frame. Default: `tessera_frame_submit` with its `desc`. */
    TesseraFrame *(*submit)(void *user, const ConveyedFrame *frame, Error *error);
    /* The frame has its picture, to be written. */
    bool (*frame_done)(void *user, const ConveyedFrame *frame, Error *error);
    /* Comes once for each scene, whose `staged` the client may take over and zero. `error` holds
     * the failure of the scene or the job, if any. False ends the job. Default: false if it failed.
     */
    bool (*scene_ended)(void *user, ConveyedScene *scene, SceneOutcome outcome, Error *error);
} ConveyorClient;

/* Renders every frame of every scene, with the renderer's options as they now are. Errors come
 * explained. After `stop_signal_catch` a signal ends the job early, which is no failure: a scene of
 * one frame gets a picture of fewer samples, unless there are `many_scenes`. */
bool conveyor_run(Renderer *renderer, const ConveyorClient *client, JobRecord *record,
                  Error *error);

/* The scene that the calling thread works on, or NULL: for a log function. */
const ConveyedScene *conveyor_current_scene(void);
