#include "parent_launcher.cuh"

#include "check.cuh"

static_assert((int)PARENT_MAX_STREAMS >= (int)SCHEDULE_MAX_STREAMS);

void parent_launcher_take_memory(ParentLauncher *launcher, Arena *arena) {
    launcher->device_children = (ChildLaunch *)arena_take(arena, sizeof launcher->children);
}

bool parent_launcher_prepare(ParentLauncher *launcher, Error *error) {
    cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, launcher->kernel.parent),
                      "load its parent kernel", error) &&
           (launcher->report ||
            cuda_check(cudaHostAlloc(&launcher->report, sizeof(ParentReport), cudaHostAllocMapped),
                       "pin host memory", error));
}

void parent_launcher_destroy(ParentLauncher *launcher) {
    if (launcher->report) {
        (void)cudaFreeHost(launcher->report);
    }
}

void parent_launcher_start_pass(ParentLauncher *launcher) {
    launcher->child_count = launcher->children_seen = 0;
    launcher->tile = NO_TILE;
    launcher->samples_done = 0;
    launcher->origin = 0;
}

static void fill_batch(ParentLauncher *launcher, const Tracer *tracer, FrameState *frame,
                       const Pass *pass) {
    launcher->child_count = launcher->children_seen = 0;
    while (launcher->child_count < PARENT_MAX_CHILDREN &&
           (launcher->tile != NO_TILE || scheduler_take_tile(&frame->scheduler, &launcher->tile))) {
        const TileLaunch next =
            tracer_next_launch(tracer, frame, pass, launcher->tile, launcher->samples_done);
        const int stream = launcher->tile % tracer->stream_count;
        launcher->child_tiles[launcher->child_count] = launcher->tile;
        launcher->children[launcher->child_count++] = {
            next.work, tracer->streams[stream].scratch, next.blocks, stream, 0, 0, 0};
        launcher->samples_done += next.work.sample_count;
        if (launcher->samples_done == pass->sample_count) {
            launcher->tile = NO_TILE;
            launcher->samples_done = 0;
        }
    }
}

static bool launch_batch(ParentLauncher *launcher, const Tracer *tracer, Error *error) {
    const cudaStream_t stream = tracer->streams[0].lane.stream;
    const int block = tracer->capacity.block;
    ParentLaunch launch = {tracer->launch,
                           launcher->device_children,
                           launcher->report,
                           launcher->child_count,
                           tracer->stream_count,
                           block,
                           block * tracer->kernel.shared_per_thread};
    void *arguments[] = {&launch};
    memset(launcher->report, 0, sizeof *launcher->report);
    return cuda_check(cudaMemcpyAsync(launcher->device_children, launcher->children,
                                      launcher->child_count * sizeof(ChildLaunch),
                                      cudaMemcpyHostToDevice, stream),
                      "take a list of tiles", error) &&
           cuda_check(cudaLaunchKernel(launcher->kernel.parent, 1, 1, arguments, 0, stream),
                      "launch the parent kernel", error);
}

static double seconds_since_origin(const ParentLauncher *launcher, uint64_t nanoseconds) {
    return (double)(nanoseconds - launcher->origin) * 1e-9;
}

static void see_children(ParentLauncher *launcher, FrameState *frame, const Pass *pass) {
    for (; launcher->children_seen < launcher->child_count; launcher->children_seen++) {
        const ChildLaunch *child = &launcher->children[launcher->children_seen];
        const ChildTimes *times = &launcher->report->children[launcher->children_seen];
        const int tile = launcher->child_tiles[launcher->children_seen];
        const uint64_t end = __atomic_load_n(&times->end, __ATOMIC_ACQUIRE);
        if (end == 0) {
            return;
        }
        if (launcher->origin == 0) {
            launcher->origin = launcher->report->start;
        }
        const uint32_t samples_before = child->work.first_sample - pass->first_sample;
        if (samples_before == 0) {
            launcher->tile_start = times->start;
        }
        if (samples_before + child->work.sample_count == pass->sample_count) {
            frame_state_add_span(frame, {STAGE_TRACE, child->stream, tile,
                                         seconds_since_origin(launcher, launcher->tile_start),
                                         seconds_since_origin(launcher, end)});
            scheduler_tile_done(&frame->scheduler, tile);
        }
    }
}

bool parent_launcher_step(ParentLauncher *launcher, const Tracer *tracer, FrameState *frame,
                          const Pass *pass, bool *busy, Error *error) {
    /* Asked first: if the parent is over now, then so is every child that it could launch. */
    const cudaError_t state = cudaStreamQuery(tracer->streams[0].lane.stream);
    see_children(launcher, frame, pass);
    *busy = true;
    if (state == cudaErrorNotReady) {
        return true;
    }
    if (!cuda_check(state, "render", error) ||
        !cuda_check(launcher->child_count ? launcher->report->failure : cudaSuccess,
                    "launch a tile from the device", error)) {
        return false;
    }
    fill_batch(launcher, tracer, frame, pass);
    *busy = launcher->child_count > 0;
    return !*busy || launch_batch(launcher, tracer, error);
}
