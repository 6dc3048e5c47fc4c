#include "finisher.cuh"

#include <nvtx3/nvToolsExt.h>
#include <sys/param.h>

#include "check.cuh"
#include "device/schedule.h"

enum {
    QUEUED_PATCHES = LANE_MAX_DEPTH,
    DEVELOP_BLOCK = 128,
};

static __global__ void develop_kernel(Film film, DevelopTarget target, Rect patch,
                                      const Rgb *filtered) {
    const int index = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (index < patch.width * patch.height) {
        develop_pixel(&film, &target, patch, filtered, index);
    }
}

static bool make_filters(Finisher *finisher, Error *error) {
    bool succeeded = true;
    nvtxRangePushA("plan FFTs");
    for (int i = 0; succeeded && i < finisher->stream_count; i++) {
        FinishStream *stream = &finisher->streams[i];
        if (!stream->filter) {
            stream->filter = cuda_filter_create(SCHEDULE_GPU_WINDOW, stream->lane.stream, error);
            succeeded = stream->filter != NULL;
        }
    }
    nvtxRangePop();
    return succeeded;
}

/* A kernel that first runs inside a frame is loaded there, which waits for the whole device. */
static bool load_develop_kernel(Error *error) {
    cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, develop_kernel), "load its kernels",
                      error);
}

bool finisher_prepare(Finisher *finisher, const Schedule *schedule, bool denoise, Error *error) {
    finisher->stream_count = schedule_finish_streams(schedule);
    for (; finisher->streams_made < finisher->stream_count; finisher->streams_made++) {
        Lane *lane = &finisher->streams[finisher->streams_made].lane;
        if (!lane_create(lane, QUEUED_PATCHES, STAGE_COUNT - STAGE_FILTER,
                         schedule->high_filter_priority, error)) {
            lane_destroy(lane);
            return false;
        }
    }
    return load_develop_kernel(error) && (!denoise || make_filters(finisher, error));
}

void finisher_destroy(Finisher *finisher) {
    while (finisher->streams_made > 0) {
        FinishStream *stream = &finisher->streams[--finisher->streams_made];
        (void)cudaStreamSynchronize(stream->lane.stream);
        cuda_filter_destroy(stream->filter);
        lane_destroy(&stream->lane);
    }
}

void finisher_take_memory(Finisher *finisher, const FrameState *frame, Arena *arena) {
    const size_t pixels = rect_pixels(tile_grid_rect(&frame->scheduler.plan.patches, 0));
    finisher->images = (float *)arena_take(arena, frame->image_bytes);
    for (int i = 0; i < finisher->stream_count; i++) {
        finisher->streams[i].lane.number = frame->result.schedule.streams + i;
        finisher->streams[i].filtered =
            frame->job.denoise ? (Rgb *)arena_take(arena, pixels * sizeof(Rgb)) : NULL;
    }
}

size_t finisher_filter_bytes(const Finisher *finisher, const FrameState *frame) {
    return frame->job.denoise ? finisher->stream_count * cuda_filter_bytes(SCHEDULE_GPU_WINDOW) : 0;
}

static bool develop(const FinishStream *stream, Film film, DevelopTarget target, Rect patch,
                    Error *error) {
    const unsigned blocks = howmany(rect_pixels(patch), DEVELOP_BLOCK);
    develop_kernel<<<blocks, DEVELOP_BLOCK, 0, stream->lane.stream>>>(film, target, patch,
                                                                      stream->filtered);
    return cuda_check(cudaGetLastError(), "develop a tile", error);
}

static bool copy_out(const FinishStream *stream, const FrameState *frame,
                     const DevelopTarget *device, Rect patch, Error *error) {
    const DevelopTarget host = frame_state_target(frame, frame->images, device->spp);
    const Rect crop = device->crop;
    const size_t corner = (size_t)(patch.y - crop.y) * crop.width + (patch.x - crop.x);
    for (int layer = 0; layer < LAYER_COUNT && host.layers[layer]; layer++) {
        const size_t channels = frame_job_layer_channels(&frame->job, (Layer)layer);
        const size_t pitch = crop.width * channels * sizeof(float);
        if (!cuda_check(cudaMemcpy2DAsync(host.layers[layer] + corner * channels, pitch,
                                          device->layers[layer] + corner * channels, pitch,
                                          patch.width * channels * sizeof(float), patch.height,
                                          cudaMemcpyDeviceToHost, stream->lane.stream),
                        "copy a tile", error)) {
            return false;
        }
    }
    return true;
}

bool finisher_submit(Finisher *finisher, int stream, const FrameState *frame, const Film *film,
                     uint32_t spp, int patch, Error *error) {
    FinishStream *chosen = &finisher->streams[stream];
    Lane *lane = &chosen->lane;
    const Rect area = tile_grid_rect(&frame->scheduler.plan.patches, patch);
    const DevelopTarget target = frame_state_target(frame, finisher->images, spp);
    const DenoiseJob job = frame_state_denoise_job(frame, film, area, spp, chosen->filtered);
    return lane_begin(lane, frame->job.denoise ? STAGE_FILTER : STAGE_DEVELOP, error) &&
           (!frame->job.denoise ||
            (cuda_filter_enqueue(chosen->filter, &job, error) && lane_mark(lane, error))) &&
           develop(chosen, *film, target, area, error) && lane_mark(lane, error) &&
           copy_out(chosen, frame, &target, area, error) && lane_end(lane, patch, error);
}
