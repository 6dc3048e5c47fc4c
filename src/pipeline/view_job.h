/* From a view and a frame's descriptor to the job that a device renders. */
#pragma once

#include "device/frame_job.h"
#include "film/checkpoint.h"
#include "staging/view.h"

/* All of the job that needs no tracing: its units are 1. `desc` has been checked, but for its crop,
 * which is checked here. */
bool view_job_make(const View *view, const TesseraFrameDesc *desc, FrameJob *job, Error *error);

/* Checkpoints store it, so what goes into it must not change between releases. */
Fingerprint view_job_fingerprint(const View *view, const FrameJob *job);

/* The job's mode, but off where `auto` needs no survey to say so. The share is a LightProbe's. */
TesseraGuiding view_job_guiding(const FrameJob *job, float rebound_share);
