#include "gpu.cuh"

#include "check.cuh"

enum {
    COUNTERS = 1024
};

static bool read_attribute(cudaDeviceAttr attribute, const Gpu *gpu, int *value, Error *error) {
    return cuda_check(cudaDeviceGetAttribute(value, attribute, gpu->device.info.index),
                      "describe itself", error);
}

/* Otherwise the first launch would allocate, inside the frame. */
static bool reserve_stack(size_t bytes, Error *error) {
    size_t reserved = 0;
    return cuda_check(cudaDeviceGetLimit(&reserved, cudaLimitStackSize), "describe itself",
                      error) &&
           (bytes <= reserved ||
            cuda_check(cudaDeviceSetLimit(cudaLimitStackSize, bytes), "reserve stacks", error));
}

bool tracer_load_kernel(const void *function, Error *error) {
    cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, function), "load its kernel", error) &&
           reserve_stack(attributes.localSizeBytes, error);
}

/* Loads the kernel, and lets it have all of the shared memory that there is: a setting that holds
 * for the whole process must not depend on the frame. */
static bool load_kernel(const Gpu *gpu, const void *function, BlockLimits *limits, Error *error) {
    cudaFuncAttributes attributes;
    int shared_bytes = 0;
    if (!cuda_check(cudaFuncGetAttributes(&attributes, function), "load its kernel", error) ||
        !reserve_stack(attributes.localSizeBytes, error) ||
        !read_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu, &shared_bytes, error)) {
        return false;
    }
    const size_t cap = gpu->device.shared_memory_cap;
    const int dynamic_bytes = shared_bytes - (int)attributes.sharedSizeBytes;
    *limits = {attributes.maxThreadsPerBlock,
               MIN(cap ? cap - attributes.sharedSizeBytes : SIZE_MAX, (size_t)dynamic_bytes)};
    return attributes.maxDynamicSharedSizeBytes == dynamic_bytes ||
           cuda_check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                           dynamic_bytes),
                      "reserve shared memory", error);
}

bool tracer_fit_kernel(GpuFrame *frame, Error *error) {
    FrameState *state = frame->state;
    const TraceKernel kernel = trace_kernel_select(&state->scene);
    const void *function = state->schedule.launch == TESSERA_LAUNCH_DEVICE
                               ? parent_kernel_functions().child
                               : (const void *)kernel.function;
    /* A guided kernel may need more registers than the one that it takes over from. It then keeps
     * as much of the frame's block as fits. */
    const bool takes_over = state->settings.guiding.cells != NULL;
    const BlockNeeds needs = {takes_over ? state->schedule.block : kernel.default_block,
                              kernel.shared_per_thread, kernel.least_shared_per_thread,
                              kernel.ample_shared};
    BlockLimits limits;
    BlockShape block;
    int blocks = 0;
    int thread_slots = 0;
    if (!load_kernel(frame->gpu, function, &limits, error) ||
        !schedule_block(needs, limits, takes_over ? 0 : state->schedule.block, &block, error) ||
        !cuda_check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, block.threads,
                                                                  block.shared_bytes),
                    "work out its occupancy", error) ||
        !read_attribute(cudaDevAttrMaxThreadsPerMultiProcessor, frame->gpu, &thread_slots, error)) {
        return false;
    }
    const int resident = blocks * frame->gpu->device.info.processors;
    frame->shape = {
        function,
        {block.threads, resident, kernel.efficient_samples_per_thread, TRACE_MAX_SAMPLES},
        block.shared_bytes,
        (size_t)resident * block.threads * kernel.scratch_per_thread};
    state->schedule.block = block.threads;
    state->launch.occupancy = (double)blocks * block.threads / thread_slots;
    state->launch.resident_blocks = resident;
    return true;
}

bool tracer_make_streams(Gpu *gpu, int count, Error *error) {
    for (TraceStream *stream = gpu->trace_streams; stream < gpu->trace_streams + count; stream++) {
        if ((!stream->shared.stream && !shared_stream_create(&stream->shared, false, error)) ||
            (!stream->counters.bytes &&
             !device_take(&gpu->device, MEMORY_DEVICE, COUNTERS * sizeof(uint32_t), "a stream",
                          &stream->counters, error))) {
            return false;
        }
    }
    return true;
}

static bool fit_scratch(Gpu *gpu, TraceStream *stream, size_t bytes, Error *error) {
    if (stream->scratch.capacity >= bytes) {
        return true;
    }
    if (stream->scratch.bytes &&
        !cuda_check(cudaStreamSynchronize(stream->shared.stream), "render", error)) {
        return false;
    }
    Buffer larger;
    if (!device_take(&gpu->device, MEMORY_DEVICE, bytes, "a stream", &larger, error)) {
        return false;
    }
    device_give_back(&gpu->device, &stream->scratch);
    stream->scratch = larger;
    return true;
}

/* For every stream, busy or not, so that memory depends neither on spp nor on whose turn it is. */
bool tracer_fit_scratch(GpuFrame *frame, Error *error) {
    bool succeeded = true;
    for (int i = 0; succeeded && i < frame->state->schedule.streams; i++) {
        TraceStream *stream = &frame->gpu->trace_streams[i];
        pthread_mutex_lock(&stream->shared.lock);
        succeeded = fit_scratch(frame->gpu, stream, frame->shape.scratch_bytes, error);
        pthread_mutex_unlock(&stream->shared.lock);
    }
    return succeeded;
}

size_t tracer_bytes(const GpuFrame *frame) {
    return frame->state->schedule.streams * frame->shape.scratch_bytes;
}

void tracer_close(Gpu *gpu) {
    for (TraceStream *stream = gpu->trace_streams;
         stream < gpu->trace_streams + SCHEDULE_MAX_STREAMS && stream->shared.stream; stream++) {
        (void)cudaStreamDestroy(stream->shared.stream);
        device_give_back(&gpu->device, &stream->scratch);
        device_give_back(&gpu->device, &stream->counters);
    }
}

TraceStream *tracer_stream(const GpuFrame *frame, int queue) {
    return &frame->gpu
                ->trace_streams[(frame->first_stream + queue) % frame->state->schedule.streams];
}

TraceLaunch tracer_common_launch(const FrameState *state) {
    TraceLaunch launch = {};
    launch.scene = state->scene;
    launch.settings = state->settings;
    launch.film = state->film;
    launch.counts = &state->device_tally->counts;
    return launch;
}

static TileLaunch next_samples(const GpuFrame *frame, const Pass *pass, int tile, uint32_t done) {
    const Rect area = tile_grid_rect(&frame->state->plan.tiles, tile);
    const size_t pixels = rect_pixels(area);
    const uint32_t samples =
        schedule_launch_samples(&frame->shape.capacity, pixels, pass->sample_count - done);
    return {{{area, pass->first_sample + done, samples}, NULL, 0, (uint32_t)(pixels * samples)},
            0,
            done + samples,
            done + samples == pass->sample_count};
}

static_assert((int)RUN_MOST_SAMPLES <= (int)TRACE_MAX_SAMPLES);

static TileLaunch next_runs(const GpuFrame *frame, int tile, uint32_t done) {
    const RunList *list = &frame->state->run_list;
    const uint64_t limit = schedule_launch_limit(&frame->shape.capacity);
    const size_t first = list->tile_starts[tile] + done;
    size_t end = first;
    uint64_t total = 0;
    for (; end < list->tile_starts[tile + 1]; end++) {
        const TraceWork *work = &list->runs[end].work;
        const uint64_t samples = rect_pixels(work->area) * work->sample_count;
        if (end > first && total + samples > limit) {
            break;
        }
        total += samples;
    }
    const uint32_t count = (uint32_t)(end - first);
    return {{{}, list->device_runs + first, count, (uint32_t)total},
            0,
            done + count,
            end == list->tile_starts[tile + 1]};
}

TileLaunch tracer_next_launch(const GpuFrame *frame, const Pass *pass, int tile, uint32_t done) {
    FrameState *state = frame->state;
    const GpuCapacity *capacity = &frame->shape.capacity;
    TileLaunch next = state->run_list.is_in_use ? next_runs(frame, tile, done)
                                                : next_samples(frame, pass, tile, done);
    const int sharers = MIN(frame->trace_count, tile_grid_count(&state->plan.tiles) - tile);
    const int share =
        schedule_frame_share(capacity, __atomic_load_n(&frame->gpu->passes, __ATOMIC_RELAXED),
                             state->schedule.streams, state->job.denoise);
    next.blocks = MIN(schedule_grid(capacity, MAX(next.work.sample_total, 1), sharers), share);
    __atomic_fetch_add(&state->launch.launches, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&state->launch.launched_blocks, next.blocks, __ATOMIC_RELAXED);
    return next;
}

static bool launch_on(const GpuFrame *frame, TraceStream *stream, TileLaunch next, Error *error) {
    uint32_t *counters = (uint32_t *)stream->counters.bytes;
    if (stream->counters_left == 0) {
        if (!cuda_check(
                cudaMemsetAsync(counters, 0, COUNTERS * sizeof *counters, stream->shared.stream),
                "render", error)) {
            return false;
        }
        stream->counters_left = COUNTERS;
    }
    TraceLaunch launch = tracer_common_launch(frame->state);
    launch.work = next.work;
    launch.next_sample = &counters[--stream->counters_left];
    launch.scratch = stream->scratch.bytes;
    void *arguments[] = {&launch};
    const TraceShape *shape = &frame->shape;
    return cuda_check(cudaLaunchKernel(shape->function, next.blocks, shape->capacity.block,
                                       arguments, shape->shared_bytes, stream->shared.stream),
                      "launch a tile", error);
}

bool tracer_submit(GpuFrame *frame, int queue, const Pass *pass, int tile, Error *error) {
    TraceStream *stream = tracer_stream(frame, queue);
    JobQueue *jobs = &frame->trace_queues[queue];
    pthread_mutex_lock(&stream->shared.lock);
    bool succeeded = job_begin(jobs, TESSERA_STAGE_TRACE, error);
    for (TileLaunch next = {}; succeeded && !next.is_last;) {
        next = tracer_next_launch(frame, pass, tile, next.done);
        succeeded = launch_on(frame, stream, next, error);
    }
    succeeded = succeeded && job_end(jobs, tile, error);
    pthread_mutex_unlock(&stream->shared.lock);
    return succeeded;
}
