#include "gpu.cuh"

#include "check.cuh"

static_assert((int)PARENT_MAX_STREAMS >= (int)SCHEDULE_MAX_STREAMS);

bool parent_launcher_begin_frame(GpuFrame *frame, Error *error) {
    ParentLauncher *launcher = &frame->parent;
    Device *device = &frame->gpu->device;
    launcher->kernel = parent_kernel_functions().parent;
    cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, launcher->kernel),
                      "load its parent kernel", error) &&
           (launcher->batch_ended ||
            cuda_check(cudaEventCreate(&launcher->batch_ended), "make an event", error)) &&
           device_take(device, MEMORY_PINNED, sizeof(ParentReport), "the frame", &launcher->report,
                       error) &&
           device_take(device, MEMORY_DEVICE, sizeof launcher->children, "the frame",
                       &launcher->device_children, error) &&
           device_take(device, MEMORY_DEVICE, tracer_bytes(frame), "the frame", &launcher->scratch,
                       error);
}

void parent_launcher_end_frame(GpuFrame *frame) {
    device_give_back(&frame->gpu->device, &frame->parent.report);
    device_give_back(&frame->gpu->device, &frame->parent.device_children);
    device_give_back(&frame->gpu->device, &frame->parent.scratch);
}

void parent_launcher_start_pass(ParentLauncher *launcher) {
    launcher->child_count = launcher->children_seen = 0;
    launcher->tile = NO_TILE;
    launcher->tile_done = 0;
    launcher->origin = 0;
}

static ParentReport *report_of(const ParentLauncher *launcher) {
    return (ParentReport *)launcher->report.bytes;
}

static void fill_batch(GpuFrame *frame, const Pass *pass) {
    ParentLauncher *launcher = &frame->parent;
    Scheduler *scheduler = &frame->state->scheduler;
    launcher->child_count = launcher->children_seen = 0;
    while (launcher->child_count < PARENT_MAX_CHILDREN &&
           (launcher->tile != NO_TILE || scheduler_take_tile(scheduler, &launcher->tile))) {
        const TileLaunch next =
            tracer_next_launch(frame, pass, launcher->tile, launcher->tile_done);
        const int stream = launcher->tile % frame->trace_count;
        void *scratch = (char *)launcher->scratch.bytes + stream * frame->shape.scratch_bytes;
        launcher->child_places[launcher->child_count] = {launcher->tile, launcher->tile_done == 0,
                                                         next.is_last};
        launcher->children[launcher->child_count++] = {next.work, scratch, next.blocks, stream, 0,
                                                       0,         0};
        launcher->tile_done = next.done;
        if (next.is_last) {
            launcher->tile = NO_TILE;
            launcher->tile_done = 0;
        }
    }
}

/* On the stream that prepared the film. */
static bool launch_batch(GpuFrame *frame, Error *error) {
    ParentLauncher *launcher = &frame->parent;
    const cudaStream_t stream = tracer_stream(frame, 0)->shared.stream;
    ParentLaunch launch = {tracer_common_launch(frame->state),
                           (ChildLaunch *)launcher->device_children.bytes,
                           NULL,
                           launcher->child_count,
                           frame->trace_count,
                           frame->shape.capacity.block,
                           frame->shape.shared_bytes};
    void *arguments[] = {&launch};
    memset(report_of(launcher), 0, sizeof(ParentReport));
    return cuda_check(cudaHostGetDevicePointer((void **)&launch.report, report_of(launcher), 0),
                      "map host memory", error) &&
           cuda_check(cudaMemcpyAsync(launch.children, launcher->children,
                                      launcher->child_count * sizeof(ChildLaunch),
                                      cudaMemcpyHostToDevice, stream),
                      "take a list of tiles", error) &&
           cuda_check(cudaLaunchKernel(launcher->kernel, 1, 1, arguments, 0, stream),
                      "launch the parent kernel", error) &&
           cuda_check(cudaEventRecord(launcher->batch_ended, stream), "render", error);
}

static double seconds_since_origin(const ParentLauncher *launcher, uint64_t nanoseconds) {
    return (double)(nanoseconds - launcher->origin) * 1e-9;
}

static void see_children(ParentLauncher *launcher, FrameState *state) {
    for (; launcher->children_seen < launcher->child_count; launcher->children_seen++) {
        const ChildLaunch *child = &launcher->children[launcher->children_seen];
        const ChildTimes *times = &report_of(launcher)->children[launcher->children_seen];
        const int tile = launcher->child_places[launcher->children_seen].tile;
        const uint64_t end = __atomic_load_n(&times->end, __ATOMIC_ACQUIRE);
        if (end == 0) {
            return;
        }
        if (launcher->origin == 0) {
            launcher->origin = report_of(launcher)->start;
        }
        if (launcher->child_places[launcher->children_seen].is_first) {
            launcher->tile_start = times->start;
        }
        if (launcher->child_places[launcher->children_seen].is_last) {
            frame_state_add_span(state, {TESSERA_STAGE_TRACE, child->stream, tile,
                                         seconds_since_origin(launcher, launcher->tile_start),
                                         seconds_since_origin(launcher, end)});
            scheduler_tile_done(&state->scheduler, tile);
        }
    }
}

bool parent_launcher_step(GpuFrame *frame, const Pass *pass, bool *busy, Error *error) {
    ParentLauncher *launcher = &frame->parent;
    if (launcher->child_count > 0) {
        /* Asked first: if the parent is over now, then so is every child that it could launch. */
        const cudaError_t progress = cudaEventQuery(launcher->batch_ended);
        see_children(launcher, frame->state);
        if (progress == cudaErrorNotReady) {
            *busy = true;
            return true;
        }
        if (!cuda_check(progress, "render", error) ||
            !cuda_check(report_of(launcher)->failure, "launch a tile from the device", error)) {
            return false;
        }
    }
    fill_batch(frame, pass);
    *busy = launcher->child_count > 0;
    return !*busy || launch_batch(frame, error);
}
