/* Small frames on the device that a test's first argument names. */
#pragma once

#include "image/image.h"
#include "support/support.h"

/* Says so on stdout too. */
bool frames_lack_gpu(void);

/* TESSERA_DEVICE_CUDA if the first argument is "cuda". */
TesseraDeviceKind frames_device(int argc, char **argv);

TesseraContext *frames_context(TesseraDeviceKind device);

/* The path of a bundled scene, until the next call. */
const char *frames_bundled(const char *name);

/* Loads, compiles and views a scene. The view is all that the caller need release. */
TesseraView *frames_view(TesseraContext *context, const char *path, int width, int height);

/* `desc` needs no size. */
TesseraFrame *frames_submit(TesseraView *view, TesseraFrameDesc desc);

/* Waits. The result is the frame's. */
Image frames_layer(TesseraFrame *frame, TesseraLayer layer);

/* These are the caller's to free. */
Image frames_copy(Image image);
Image frames_render(TesseraView *view, TesseraFrameDesc desc);

/* The largest |part - whole| / (|whole| + 0.01), with `part` placed at (x, y). NaN if any is. */
double frames_worst_difference(Image whole, Image part, int x, int y);
