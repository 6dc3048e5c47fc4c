#include "tracer.cuh"

#include <sys/param.h>

#include "check.cuh"

enum {
    QUEUED_TILES = 3, /* Enough that a stream never waits for the host. */
    COUNTERS = 1024,
};

bool tracer_make_streams(Tracer *tracer, int count, Error *error) {
    for (; tracer->streams_made < count; tracer->streams_made++) {
        Lane *lane = &tracer->streams[tracer->streams_made].lane;
        if (!lane_create(lane, QUEUED_TILES, 1, false, error)) {
            lane_destroy(lane);
            return false;
        }
        lane->number = tracer->streams_made;
    }
    return true;
}

void tracer_destroy(Tracer *tracer) {
    while (tracer->streams_made > 0) {
        lane_destroy(&tracer->streams[--tracer->streams_made].lane);
    }
}

static bool refuse_block(int block, int largest, Error *error) {
    return error_set(error, STATUS_BAD_INPUT,
                     "a block of %d threads does not fit this scene's kernel on this GPU; use "
                     "--block %d or less",
                     block, largest);
}

static bool read_attribute(cudaDeviceAttr attribute, const DeviceInfo *device, int *value,
                           Error *error) {
    return cuda_check(cudaDeviceGetAttribute(value, attribute, device->index), "describe itself",
                      error);
}

/* Registers, shared memory and the kernel's own bound each limit a block. Where shared memory is
 * too small for the `wanted` block, the kernel makes do with its least. */
static bool find_largest_block(Tracer *tracer, const cudaFuncAttributes *kernel,
                               const DeviceInfo *device, int wanted, int *largest, Error *error) {
    int shared_bytes = 0;
    int warp = 0;
    if (!read_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device, &shared_bytes, error) ||
        !read_attribute(cudaDevAttrWarpSize, device, &warp, error)) {
        return false;
    }
    const size_t room = shared_bytes - kernel->sharedSizeBytes;
    if (MAX(wanted, tracer->kernel.default_block) * tracer->kernel.shared_per_thread > room) {
        tracer->kernel.shared_per_thread = tracer->kernel.least_shared_per_thread;
    }
    const size_t by_shared = room / tracer->kernel.shared_per_thread;
    const int by_kernel = MIN(tracer->kernel.max_block, kernel->maxThreadsPerBlock);
    *largest = MIN(by_kernel, (int)by_shared) / warp * warp;
    return true;
}

/* Otherwise the first launch would allocate, inside the frame. */
static bool reserve_stack(size_t bytes, Error *error) {
    size_t reserved = 0;
    return cuda_check(cudaDeviceGetLimit(&reserved, cudaLimitStackSize), "describe itself",
                      error) &&
           (bytes <= reserved ||
            cuda_check(cudaDeviceSetLimit(cudaLimitStackSize, bytes), "reserve stacks", error));
}

bool tracer_set_kernel(Tracer *tracer, TraceKernel kernel, const void *function, int block,
                       const DeviceInfo *device, Error *error) {
    tracer->kernel = kernel;
    tracer->function = function;
    int largest = 0;
    cudaFuncAttributes attributes;
    if (!cuda_check(cudaFuncGetAttributes(&attributes, function), "load its kernel", error) ||
        !reserve_stack(attributes.localSizeBytes, error) ||
        !find_largest_block(tracer, &attributes, device, block, &largest, error)) {
        return false;
    }
    block = block ? block : MIN(kernel.default_block, largest);
    if (block > largest) {
        return refuse_block(block, largest, error);
    }
    const size_t shared_bytes = block * tracer->kernel.shared_per_thread;
    int blocks = 0;
    int thread_slots = 0;
    if (!cuda_check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         (int)shared_bytes),
                    "reserve shared memory", error) ||
        !cuda_check(
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, block, shared_bytes),
            "work out its occupancy", error) ||
        !read_attribute(cudaDevAttrMaxThreadsPerMultiProcessor, device, &thread_slots, error)) {
        return false;
    }
    tracer->capacity = {block, blocks * device->processors, kernel.efficient_samples_per_thread,
                        TRACE_MAX_SAMPLES};
    tracer->occupancy = (double)blocks * block / thread_slots;
    return true;
}

bool tracer_begin_frame(Tracer *tracer, FrameState *frame, Error *error) {
    FrameResult *result = &frame->result;
    result->launch.occupancy = tracer->occupancy;
    result->launch.resident_blocks = tracer->capacity.blocks;
    tracer->launch.settings = frame->job.trace;
    tracer->stream_count = MIN(result->schedule.streams, result->tiles);
    return tracer_make_streams(tracer, tracer->stream_count, error);
}

/* A full grid's worth for every stream, busy or not, so that memory does not depend on spp. */
void tracer_take_scratch(Tracer *tracer, const FrameState *frame, Arena *arena) {
    const size_t threads = (size_t)tracer->capacity.blocks * tracer->capacity.block;
    for (int i = 0; i < frame->result.schedule.streams; i++) {
        tracer->streams[i].scratch = arena_take(arena, threads * tracer->kernel.scratch_per_thread);
    }
}

void tracer_take_counters(Tracer *tracer, const FrameState *frame, Arena *arena) {
    tracer->launch.counts = (TraceCounts *)arena_take(arena, sizeof(TraceCounts));
    for (int i = 0; i < frame->result.schedule.streams; i++) {
        tracer->streams[i].counters = (uint32_t *)arena_take(arena, COUNTERS * sizeof(uint32_t));
        tracer->streams[i].counters_used = 0;
    }
}

TileLaunch tracer_next_launch(const Tracer *tracer, FrameState *frame, const Pass *pass, int tile,
                              uint32_t done) {
    const Rect area = tile_grid_rect(&frame->scheduler.plan.tiles, tile);
    const size_t pixels = rect_pixels(area);
    const uint32_t samples =
        schedule_launch_samples(&tracer->capacity, pixels, pass->sample_count - done);
    const int sharers = MIN(tracer->stream_count, frame->result.tiles - tile);
    const int blocks = schedule_grid(&tracer->capacity, pixels * samples, sharers);
    __atomic_fetch_add(&frame->result.launch.launches, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&frame->result.launch.launched_blocks, blocks, __ATOMIC_RELAXED);
    return {{area, pass->first_sample + done, samples}, blocks};
}

static bool launch_on(const Tracer *tracer, TraceStream *stream, TileLaunch next, Error *error) {
    if (stream->counters_used == COUNTERS) {
        stream->counters_used = 0;
        if (!cuda_check(cudaMemsetAsync(stream->counters, 0, COUNTERS * sizeof(uint32_t),
                                        stream->lane.stream),
                        "render", error)) {
            return false;
        }
    }
    TraceLaunch launch = tracer->launch;
    launch.work = next.work;
    launch.next_sample = &stream->counters[stream->counters_used++];
    launch.scratch = stream->scratch;
    void *arguments[] = {&launch};
    const int block = tracer->capacity.block;
    return cuda_check(cudaLaunchKernel(tracer->function, next.blocks, block, arguments,
                                       block * tracer->kernel.shared_per_thread,
                                       stream->lane.stream),
                      "launch a tile", error);
}

bool tracer_submit(Tracer *tracer, int stream, FrameState *frame, const Pass *pass, int tile,
                   Error *error) {
    TraceStream *chosen = &tracer->streams[stream];
    bool succeeded = lane_begin(&chosen->lane, STAGE_TRACE, error);
    for (uint32_t done = 0; succeeded && done < pass->sample_count;) {
        const TileLaunch next = tracer_next_launch(tracer, frame, pass, tile, done);
        succeeded = launch_on(tracer, chosen, next, error);
        done += next.work.sample_count;
    }
    return succeeded && lane_end(&chosen->lane, tile, error);
}

bool tracer_hold_back(const Tracer *tracer, const TilePlan *plan, int patch, cudaStream_t stream,
                      Error *error) {
    for (int i = 0; i < tracer->stream_count; i++) {
        if (!lane_hold_back(&tracer->streams[i].lane, plan, patch, stream, error)) {
            return false;
        }
    }
    return true;
}
