#pragma once

#include "api/view.h"
#include "image/display.h"
#include "pipeline/frame_task.h"

struct TesseraFrame {
    TesseraView *view;
    FrameTask task;
    char *checkpoint;
    Display display;
    pthread_mutex_t fetch_lock; /* Over the host's copy of the layers. */
};

/* Waits, and fails as the frame did. */
bool frame_wait(TesseraFrame *frame, Error *error);
