/* The life of a GPU, its scene and its frames. pipeline.cu runs the passes. */
#include "cuda_backend.h"

#include <nvtx3/nvToolsExt.h>

#include "check.cuh"
#include "device.cuh"
#include "pipeline.cuh"

enum {
    WORTH_PINNING = 8 << 20
};

typedef struct CudaBackend {
    /* The starter thread has all of the struct to itself until it is joined. */
    pthread_t starter;
    bool starting, started;
    Schedule expected;
    bool will_denoise;
    Error start_error;

    DeviceInfo info;
    Arena scene_memory, frame_memory;
    Tracer tracer;
    Finisher finishers[2]; /* Of normal and of high priority. */
    ParentLauncher parent;
    Pipeline pipeline;
    bool images_pinned;
} CudaBackend;

/* For work between passes, when every stream is idle. */
static cudaStream_t main_stream(const CudaBackend *gpu) {
    return gpu->tracer.streams[0].lane.stream;
}

/* The current device belongs to a thread, and any thread may be the caller. */
static bool enter(const CudaBackend *gpu, Error *error) {
    return cuda_check(cudaSetDevice(gpu->info.index), "start", error);
}

static bool copy(const CudaBackend *gpu, void *to, const void *from, size_t size, Error *error) {
    return cuda_check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, main_stream(gpu)),
                      "copy memory", error) &&
           cuda_check(cudaStreamSynchronize(main_stream(gpu)), "copy memory", error);
}

static bool prepare_finisher(CudaBackend *gpu, const Schedule *schedule, bool denoise,
                             Error *error) {
    gpu->pipeline.finisher = &gpu->finishers[schedule->high_filter_priority];
    return finisher_prepare(gpu->pipeline.finisher, schedule, denoise, error);
}

/* Which kernel will run depends on the scene, but asking about any of them loads their module. */
static bool load_trace_module(Error *error) {
    const SceneView empty = {};
    cudaFuncAttributes attributes;
    return cuda_check(cudaFuncGetAttributes(&attributes, trace_kernel_select(&empty).function),
                      "load its kernels", error);
}

static void *start(void *argument) {
    CudaBackend *gpu = (CudaBackend *)argument;
    Error *error = &gpu->start_error;
    nvtxRangePushA("start the device");
    gpu->started = device_start(gpu->info.index, &gpu->info, error) && load_trace_module(error) &&
                   tracer_make_streams(&gpu->tracer, 1, error) &&
                   cuda_check(cudaEventCreate(&gpu->pipeline.origin), "make an event", error);
    if (gpu->started) {
        /* Only a head start. The first frame tries again, and reports any failure. */
        Error ignored;
        (void)prepare_finisher(gpu, &gpu->expected, gpu->will_denoise, &ignored);
    }
    nvtxRangePop();
    return NULL;
}

void *cuda_backend_open(int index, const Schedule *schedule, bool will_denoise, Error *error) {
    CudaBackend *gpu = (CudaBackend *)memory_zeroed(1, sizeof *gpu, error);
    if (!gpu) {
        return NULL;
    }
    gpu->info.index = gpu->pipeline.device = index;
    gpu->pipeline.tracer = &gpu->tracer;
    gpu->pipeline.parent = &gpu->parent;
    gpu->expected = *schedule;
    gpu->will_denoise = will_denoise;
    device_ask_for_queues(schedule_hardware_queues(schedule, will_denoise));
    gpu->starting = pthread_create(&gpu->starter, NULL, start, gpu) == 0;
    if (!gpu->starting) {
        start(gpu);
    }
    return gpu;
}

static void join_starter(CudaBackend *gpu) {
    if (gpu->starting) {
        pthread_join(gpu->starter, NULL);
        gpu->starting = false;
    }
}

bool cuda_backend_wait(void *device, DeviceInfo *info, Error *error) {
    CudaBackend *gpu = (CudaBackend *)device;
    join_starter(gpu);
    *info = gpu->info;
    if (!gpu->started) {
        *error = gpu->start_error;
    }
    return gpu->started;
}

static const void *upload(void *context, const void *bytes, size_t size, Error *error) {
    CudaBackend *gpu = (CudaBackend *)context;
    void *piece = arena_take(&gpu->scene_memory, size);
    if (!piece) {
        error_format(error, STATUS_SYSTEM, "the scene is larger than its summary says");
        return NULL;
    }
    /* Pinning in place is faster than the driver's staging. If it is refused, staging still works.
     */
    const bool pinned =
        size >= WORTH_PINNING &&
        cudaHostRegister((void *)bytes, size, cudaHostRegisterDefault) == cudaSuccess;
    (void)cudaGetLastError();
    const bool copied = copy(gpu, piece, bytes, size, error);
    if (pinned) {
        (void)cudaHostUnregister((void *)bytes);
    }
    return copied ? piece : NULL;
}

static bool load_scene(void *device, const CompiledScene *scene, Error *error) {
    CudaBackend *gpu = (CudaBackend *)device;
    nvtxRangePushA("upload the scene");
    const bool succeeded =
        enter(gpu, error) &&
        arena_fit(&gpu->scene_memory, compiled_scene_summary(scene).bytes, "the scene",
                  "use a GPU with more, or --device cpu", error) &&
        compiled_scene_copy(scene, upload, gpu, &gpu->tracer.launch.scene, error);
    nvtxRangePop();
    return succeeded;
}

static bool plan_frame(void *device, const FrameJob *job, Schedule *schedule, TilePlan *plan,
                       Error *error) {
    CudaBackend *gpu = (CudaBackend *)device;
    const SceneView *scene = &gpu->tracer.launch.scene;
    const TraceKernel kernel = trace_kernel_select(scene);
    const void *function = (const void *)kernel.function;
    if (schedule->launch == LAUNCH_DEVICE) {
        gpu->parent.kernel = parent_kernel_select(scene);
        function = gpu->parent.kernel.child;
    }
    if (!enter(gpu, error) ||
        !tracer_set_kernel(&gpu->tracer, kernel, function, schedule->block, &gpu->info, error)) {
        return false;
    }
    *schedule = schedule_for_gpu(job, *schedule, &gpu->tracer.capacity);
    *plan = schedule_gpu_plan(job, schedule);
    return true;
}

/* Returns how much of the start of `arena` must be cleared. */
static size_t take_frame_memory(CudaBackend *gpu, Arena *arena) {
    const FrameState *frame = gpu->pipeline.frame;
    Film *film = &gpu->tracer.launch.film;
    film->area = frame_job_film_area(&frame->job);
    const size_t pixels = rect_pixels(film->area);
    film->light = (FilmLight *)arena_take(arena, pixels * sizeof(FilmLight));
    film->guides = frame_job_has_guides(&frame->job)
                       ? (FilmGuides *)arena_take(arena, pixels * sizeof(FilmGuides))
                       : NULL;
    tracer_take_counters(&gpu->tracer, frame, arena);
    const size_t cleared = arena->used;
    tracer_take_scratch(&gpu->tracer, frame, arena);
    finisher_take_memory(gpu->pipeline.finisher, frame, arena);
    parent_launcher_take_memory(&gpu->parent, arena);
    return cleared;
}

static bool allocate_frame(CudaBackend *gpu, Error *error) {
    Arena sizes = {};
    take_frame_memory(gpu, &sizes);
    Arena *arena = &gpu->frame_memory;
    if (!arena_fit(arena, sizes.used, "the frame",
                   "lower --resolution or --streams, or render it in parts with --crop", error)) {
        return false;
    }
    const size_t cleared = take_frame_memory(gpu, arena);
    return cuda_check(cudaMemsetAsync(arena->base, 0, cleared, main_stream(gpu)), "clear the film",
                      error);
}

static bool pin_images(CudaBackend *gpu, Error *error) {
    const FrameState *frame = gpu->pipeline.frame;
    gpu->images_pinned =
        cuda_check(cudaHostRegister(frame->images, frame->image_bytes, cudaHostRegisterDefault),
                   "pin host memory", error);
    return gpu->images_pinned;
}

static bool begin_frame(void *device, FrameState *frame, Error *error) {
    CudaBackend *gpu = (CudaBackend *)device;
    FrameResult *result = &frame->result;
    gpu->pipeline.frame = frame;
    if (!tracer_begin_frame(&gpu->tracer, frame, error) ||
        !prepare_finisher(gpu, &result->schedule, frame->job.denoise, error) ||
        (result->schedule.launch == LAUNCH_DEVICE &&
         !parent_launcher_prepare(&gpu->parent, error)) ||
        !allocate_frame(gpu, error) || !pin_images(gpu, error)) {
        return false;
    }
    result->peak_device_bytes = gpu->scene_memory.used + gpu->frame_memory.used +
                                finisher_filter_bytes(gpu->pipeline.finisher, frame);
    return cuda_check(cudaStreamSynchronize(main_stream(gpu)), "clear the film", error);
}

static bool run_pass(void *device, const Pass *pass, Error *error) {
    CudaBackend *gpu = (CudaBackend *)device;
    TraceCounts counts;
    if (!enter(gpu, error) || !pipeline_run(&gpu->pipeline, pass, error) ||
        !copy(gpu, &counts, gpu->tracer.launch.counts, sizeof counts, error)) {
        return false;
    }
    gpu->pipeline.frame->result.rays = counts.rays;
    gpu->pipeline.frame->result.discarded_samples = counts.discarded_samples;
    return true;
}

static bool copy_film(const CudaBackend *gpu, const Film *to, const Film *from, Error *error) {
    const size_t pixels = rect_pixels(from->area);
    return enter(gpu, error) &&
           copy(gpu, to->light, from->light, pixels * sizeof(FilmLight), error) &&
           (!to->guides || !from->guides ||
            copy(gpu, to->guides, from->guides, pixels * sizeof(FilmGuides), error));
}

static bool read_film(void *device, const Film *host, Error *error) {
    const CudaBackend *gpu = (const CudaBackend *)device;
    return copy_film(gpu, host, &gpu->tracer.launch.film, error);
}

static bool write_film(void *device, const Film *host, Error *error) {
    const CudaBackend *gpu = (const CudaBackend *)device;
    return copy_film(gpu, &gpu->tracer.launch.film, host, error);
}

static void end_frame(void *device) {
    CudaBackend *gpu = (CudaBackend *)device;
    if (gpu->images_pinned) {
        (void)cudaHostUnregister(gpu->pipeline.frame->images);
        gpu->images_pinned = false;
    }
}

static void close_device(void *device) {
    CudaBackend *gpu = (CudaBackend *)device;
    join_starter(gpu);
    finisher_destroy(&gpu->finishers[0]);
    finisher_destroy(&gpu->finishers[1]);
    tracer_destroy(&gpu->tracer);
    parent_launcher_destroy(&gpu->parent);
    arena_free(&gpu->frame_memory);
    arena_free(&gpu->scene_memory);
    if (gpu->pipeline.origin) {
        (void)cudaEventDestroy(gpu->pipeline.origin);
    }
    free(gpu);
}

const BackendOperations *cuda_backend_operations(void) {
    static const BackendOperations operations = {load_scene, plan_frame, begin_frame, run_pass,
                                                 read_film,  write_film, end_frame,   close_device};
    return &operations;
}
