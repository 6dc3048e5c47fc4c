/* Learns a frame's GuidingField, in rounds between its passes.
 *
 * Each round is due at a fixed spp and traces a fixed set of paths over the full frame. So what
 * guides a sample depends on no schedule, and a frame that is resumed learns the same again. */
#pragma once

#include "device/device.h"
#include "device/frame_job.h"
#include "kernel/guiding/lesson.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Valid when zeroed. */
typedef struct Learner {
    Buffer survey_memory, field_memory; /* Each is taken by the first round that needs it. */
    uint32_t rounds_done;
    bool has_declined; /* The survey found the light too easy. */
    double seconds;
} Learner;

/* Whether the job may come to be guided. */
bool learner_may_run(const FrameJob *job);

/* Whether a round must come before more samples are added to a film that holds `spp`. */
bool learner_is_due(const FrameState *frame, uint32_t spp);

/* Runs the round that is due, and guides the frame by what it gives. */
bool learner_run_round(FrameState *frame, Error *error);

/* How long the round that is due should take, at the pace of those before it. 0 for the first. */
double learner_round_seconds(const FrameState *frame);

/* The spp past `spp` at which a pass must end for a round, or UINT32_MAX. */
uint32_t learner_next_spp(const FrameState *frame, uint32_t spp);

size_t learner_bytes(const Learner *learner);
void learner_give_back(Learner *learner, Device *device);

#ifdef __cplusplus
}
#endif
