/* The steps of the filter that work one pixel at a time. */
#pragma once

#include "kernel/filter/blur.h"
#include "kernel/filter/describe.h"
#include "kernel/filter/steps.h"

INLINE void window_pixel_step(const DenoiseWindow *window, DenoiseStepKind kind, int gather, int x,
                              int y) {
    switch (kind) {
    case STEP_LOAD:
        window_load(window, x, y);
        break;
    case STEP_DESCRIBE:
        window_describe(window, x, y);
        break;
    case STEP_GATHER:
        window_gather(window, gather, x, y);
        break;
    case STEP_REVIEW:
        window_review(window, x, y);
        break;
    case STEP_REMIX:
        window_remix(window, x, y);
        break;
    default:
        window_finish(window, x, y);
    }
}
