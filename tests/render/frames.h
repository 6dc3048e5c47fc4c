/* Renders a small bundled scene through the back-end interface, and keeps the result. */
#pragma once

#include "render/render.h"
#include "support/support.h"

/* Says so on stdout too. */
bool frames_lack_gpu(void);

void frames_open(Render *render, const char *scene, DeviceKind device);

/* `render`'s job, for a frame of this size with no crop. */
FrameJob frames_job(const Render *render, int width, int height, uint32_t spp);

/* `pass_ends` lists the spp after each pass but the last, and ends with 0. It may be NULL. The
 * result is the back end's. */
const FrameResult *frames_render(const Render *render, const FrameJob *job, Schedule schedule,
                                 const uint32_t *pass_ends);

/* The caller's to free. */
Image frames_copy(const Image *image);

/* The largest |part - whole| / (|whole| + 0.01), with `part` placed at (x, y). NaN if any is. */
double frames_worst_difference(const Image *whole, const Image *part, int x, int y);
