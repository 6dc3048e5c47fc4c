#include "gpu.cuh"

#include <nvtx3/nvToolsExt.h>

#include "check.cuh"
#include "pixel_grid.cuh"

static __global__ void develop_kernel(const __grid_constant__ Film film,
                                      const __grid_constant__ DevelopTarget target,
                                      const __grid_constant__ DevelopPatch patch) {
    int x, y;
    const bool shows_scene =
        thread_pixel(patch.area, &x, &y) && develop_pixel(&film, &target, &patch, x, y);
    if (__syncthreads_or(shows_scene) && threadIdx.x == 0) {
        atomicOr((unsigned long long *)target.shows_scene, 1);
    }
}

static bool make_filter(Gpu *gpu, FinishStream *stream, int index, Error *error) {
    if (!stream->filtered.bytes &&
        !device_take(&gpu->device, MEMORY_DEVICE,
                     (size_t)DENOISE_OUTPUT_BYTES * SCHEDULE_GPU_PATCH * SCHEDULE_GPU_PATCH,
                     "the denoiser", &stream->filtered, error)) {
        return false;
    }
    CudaFilter **filter = &gpu->filters[index % GPU_FILTERS];
    if (!*filter) {
        nvtxRangePushA("plan FFTs");
        pthread_mutex_lock(&stream->shared.lock);
        *filter = cuda_filter_create(SCHEDULE_GPU_PATCH, stream->shared.stream, error);
        pthread_mutex_unlock(&stream->shared.lock);
        nvtxRangePop();
    }
    stream->filter = *filter;
    return stream->filter != NULL;
}

bool finisher_load_kernel(Error *error) {
    cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, develop_kernel), "load its kernels",
                      error);
}

bool finisher_make_streams(Gpu *gpu, const TesseraSchedule *schedule, bool denoise, Error *error) {
    const bool high_priority = schedule->high_filter_priority;
    for (int i = 0; i < schedule_finish_streams(schedule); i++) {
        FinishStream *stream = &gpu->finish_streams[high_priority][i];
        if ((!stream->shared.stream &&
             !shared_stream_create(&stream->shared, high_priority, error)) ||
            (denoise && !stream->filter && !make_filter(gpu, stream, i, error))) {
            return false;
        }
    }
    return true;
}

size_t finisher_bytes(const GpuFrame *frame) {
    const int filters = frame->state->job.denoise ? MIN(frame->finish_count, GPU_FILTERS) : 0;
    return filters * cuda_filter_bytes(SCHEDULE_GPU_PATCH);
}

void finisher_close(Gpu *gpu) {
    for (size_t priority = 0; priority < COUNT_OF(gpu->finish_streams); priority++) {
        FinishStream *streams = gpu->finish_streams[priority];
        for (int i = 0; i < SCHEDULE_MAX_STREAMS && streams[i].shared.stream; i++) {
            (void)cudaStreamSynchronize(streams[i].shared.stream);
            (void)cudaStreamDestroy(streams[i].shared.stream);
            device_give_back(&gpu->device, &streams[i].filtered);
        }
    }
    for (int i = 0; i < GPU_FILTERS; i++) {
        cuda_filter_destroy(gpu->filters[i]);
    }
}

static bool wait_for_tiles(const GpuFrame *frame, int patch, cudaStream_t stream, Error *error) {
    for (int i = 0; i < frame->trace_count; i++) {
        if (!job_queue_hold_back(&frame->trace_queues[i], &frame->state->plan, patch, stream,
                                 error)) {
            return false;
        }
    }
    return true;
}

static bool develop(const FrameState *state, const DevelopPatch *patch, uint32_t spp,
                    cudaStream_t stream, Error *error) {
    const DevelopTarget target = frame_state_target(state, spp);
    develop_kernel<<<pixel_blocks(patch->area), PIXEL_BLOCK, 0, stream>>>(state->film, target,
                                                                          *patch);
    return cuda_check(cudaGetLastError(), "develop a tile", error) &&
           (!frame_state_has_surface_layers(state) ||
            surface_layers_launch(state, &target, patch->area, stream, error));
}

static bool copy_out(const FrameState *state, Rect area, cudaStream_t stream, Error *error) {
    const Rect crop = state->job.crop;
    const size_t corner = (size_t)(area.y - crop.y) * crop.width + (area.x - crop.x);
    for (int i = 0; i < TESSERA_LAYER_COUNT; i++) {
        const TesseraLayer layer = (TesseraLayer)i;
        const size_t channels = frame_job_layer_channels(&state->job, layer);
        const size_t pitch = crop.width * channels * sizeof(float);
        float *host = frame_state_layer(state, layer, true);
        if (host && !cuda_check(cudaMemcpy2DAsync(host + corner * channels, pitch,
                                                  frame_state_layer(state, layer, false) +
                                                      corner * channels,
                                                  pitch, area.width * channels * sizeof(float),
                                                  area.height, cudaMemcpyDeviceToHost, stream),
                                "copy a tile", error)) {
            return false;
        }
    }
    return true;
}

static bool enqueue_patch(GpuFrame *frame, int queue, uint32_t spp, int number, Error *error) {
    const FrameState *state = frame->state;
    const FinishStream *finish = &frame->finish_streams[queue];
    const cudaStream_t stream = finish->shared.stream;
    JobQueue *jobs = &frame->finish_queues[queue];
    const DevelopPatch patch = frame_state_patch(state, number, (Rgb *)finish->filtered.bytes);
    const DenoiseJob job = frame_state_denoise_job(state, &patch, spp);
    const bool filters = patch.filtered_area.width > 0;
    return wait_for_tiles(frame, number, stream, error) &&
           job_begin(jobs, filters ? TESSERA_STAGE_FILTER : TESSERA_STAGE_DEVELOP, error) &&
           (!filters ||
            (cuda_filter_enqueue(finish->filter, &job, stream, error) && job_mark(jobs, error))) &&
           develop(state, &patch, spp, stream, error) &&
           (state->job.device_only ||
            (job_mark(jobs, error) && copy_out(state, patch.area, stream, error))) &&
           job_end(jobs, number, error);
}

bool finisher_submit(GpuFrame *frame, int queue, uint32_t spp, int patch, Error *error) {
    pthread_mutex_t *lock = &frame->finish_streams[queue].shared.lock;
    pthread_mutex_lock(lock);
    const bool succeeded = enqueue_patch(frame, queue, spp, patch, error);
    pthread_mutex_unlock(lock);
    return succeeded;
}
