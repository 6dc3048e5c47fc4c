/* The kernel for tiny scenes: a thread keeps one path in registers, and begins another as soon as
 * it ends. Where every ray takes only a few steps, lanes have little to gain from sharing rays. */
#pragma once

#include "trace_warp.cuh"
#include "transport/path_trace.h"

enum {
    DIRECT_CLAIM = 4 * WARP /* Samples that a warp takes at a time. */
};

INLINE void trace_direct(Features features, const TraceLaunch *launch) {
    const PathContext context = launch_context(launch);
    const uint32_t total = launch_sample_total(launch);
    uint32_t next = 0;
    uint32_t claimed_end = 0;
    uint32_t rays = 0;
    bool alive = false;
    Path path;
    for (;;) {
        const uint32_t idle = __ballot_sync(ALL_LANES, !alive);
        if (next == claimed_end && next < total) {
            next = warp_claim_samples(launch, DIRECT_CLAIM);
            claimed_end = next + DIRECT_CLAIM;
        }
        if (idle == ALL_LANES && next >= total) {
            break;
        }
        const uint32_t number = next + warp_rank(idle);
        next = min(next + bits_count(idle), claimed_end);
        if (!alive && number < min(next, total)) {
            path = launch_begin_path(launch, number);
            alive = true;
        }
        __syncwarp();
        if (alive) {
            alive = path_trace_segment(features, &context, &path, &rays);
            if (!alive) {
                path_finish(&context, &path);
            }
        }
    }
    atomic_add(&launch->counts->rays, rays);
}
