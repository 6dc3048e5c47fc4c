/* The life of a GPU and of its frames, and its memory. */
#include "cuda_device.h"

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/mman.h>

#include "check.cuh"
#include "discovery.cuh"
#include "gpu.cuh"

/* The current GPU belongs to a thread, which may be the host program's, so every operation puts it
 * back. The driver does that: the runtime takes a thread with no GPU for one on GPU 0. */
typedef struct Visit {
    const Gpu *gpu;
    CUcontext callers;
} Visit;

static bool enter(const Device *device, Visit *visit, Error *error) {
    *visit = {(const Gpu *)device, NULL};
    return (visit->gpu->get_context(&visit->callers) == CUDA_SUCCESS ||
            error_set(error, STATUS_SYSTEM, "the GPU's driver has shut down")) &&
           cuda_check(cudaSetDevice(device->info.index), "start", error);
}

static bool leave(Visit visit, bool succeeded) {
    (void)visit.gpu->set_context(visit.callers); /* It was current a moment ago. */
    return succeeded;
}

/* Pinning huge pages in place is several times as fast as cudaHostAlloc. */
static void *allocate_pinned(size_t size, const char *purpose, Error *error) {
    void *memory = memory_map(size, purpose, error);
    const cudaError_t result =
        memory ? cudaHostRegister(memory, size, cudaHostRegisterMapped) : cudaSuccess;
    if (!cuda_check(result, "pin host memory", error)) {
        error->out_of_memory = result == cudaErrorMemoryAllocation;
        (void)munmap(memory, size);
        return NULL;
    }
    return memory;
}

static bool allocate(Device *device, Buffer *buffer, const char *purpose, Error *error) {
    Visit visit;
    if (enter(device, &visit, error)) {
        buffer->bytes = buffer->kind == MEMORY_PINNED
                            ? allocate_pinned(buffer->capacity, purpose, error)
                            : gpu_allocate(buffer->capacity, purpose, error);
    }
    return leave(visit, buffer->bytes != NULL);
}

/* A GPU that has failed frees nothing, and the next frame reports that. */
static void release(Device *device, Buffer buffer) {
    Visit visit;
    Error ignored;
    const bool entered = enter(device, &visit, &ignored);
    if (buffer.kind == MEMORY_PINNED) {
        (void)cudaHostUnregister(buffer.bytes);
        (void)munmap(buffer.bytes, buffer.capacity);
    } else {
        (void)cudaFree(buffer.bytes);
    }
    leave(visit, entered);
}

static bool copy(Device *device, void *to, const void *from, size_t size, Error *error) {
    const cudaStream_t stream = ((const Gpu *)device)->copy_stream;
    Visit visit;
    const bool copied = enter(device, &visit, error) &&
                        cuda_check(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream),
                                   "copy memory", error) &&
                        cuda_check(cudaStreamSynchronize(stream), "copy memory", error);
    return leave(visit, copied);
}

static bool make_streams(Gpu *gpu, const TesseraSchedule *schedule, bool denoise, Error *error) {
    pthread_mutex_lock(&gpu->lock);
    const bool made = tracer_make_streams(gpu, schedule_trace_streams(schedule), error) &&
                      finisher_make_streams(gpu, schedule, denoise, error);
    pthread_mutex_unlock(&gpu->lock);
    return made;
}

static GpuFrame *take_frame(Gpu *gpu, FrameState *state, Error *error) {
    pthread_mutex_lock(&gpu->lock);
    GpuFrame *frame = gpu->idle_frames;
    gpu->idle_frames = frame ? frame->next_idle : NULL;
    const unsigned number = gpu->frames_begun++;
    pthread_mutex_unlock(&gpu->lock);
    frame = frame ? frame : (GpuFrame *)memory_zeroed(1, sizeof *frame, error);
    if (frame) {
        frame->gpu = gpu;
        frame->state = state;
        frame->first_stream = (int)(number % schedule_trace_streams(&state->schedule));
    }
    return frame;
}

static bool make_event(cudaEvent_t *event, Error *error) {
    return *event || cuda_check(cudaEventCreate(event), "make an event", error);
}

static bool plan_frame(GpuFrame *frame, Error *error) {
    FrameState *state = frame->state;
    if (!make_event(&frame->start.origin, error) || !make_event(&frame->start.film_ready, error) ||
        !tracer_fit_kernel(frame, error) ||
        (learner_may_run(&state->job) && !lesson_load_kernels(frame, error))) {
        return false;
    }
    state->schedule = schedule_for_gpu(&state->job, state->schedule, &frame->shape.capacity);
    const TesseraSchedule *schedule = &state->schedule;
    state->plan = schedule_gpu_plan(&state->job, schedule);
    frame->trace_count = MIN(schedule->streams, tile_grid_count(&state->plan.tiles));
    frame->finish_count = schedule_finish_streams(schedule);
    frame->finish_streams = frame->gpu->finish_streams[schedule->high_filter_priority];
    state->work_bytes = tracer_bytes(frame) + finisher_bytes(frame);
    return make_streams(frame->gpu, schedule, state->job.denoise, error) &&
           (schedule->launch == TESSERA_LAUNCH_DEVICE ? parent_launcher_begin_frame(frame, error)
                                                      : tracer_fit_scratch(frame, error));
}

static bool begin_frame(FrameState *state, Error *error) {
    state->back_end = take_frame((Gpu *)state->device, state, error);
    if (!state->back_end) {
        return false;
    }
    Visit visit;
    const bool begun =
        enter(state->device, &visit, error) && plan_frame((GpuFrame *)state->back_end, error);
    return leave(visit, begun);
}

static bool run_pass(FrameState *state, const Pass *pass, Error *error) {
    Visit visit;
    const bool done =
        enter(state->device, &visit, error) && pass_run((GpuFrame *)state->back_end, pass, error);
    return leave(visit, done);
}

static bool run_lesson(FrameState *state, const LessonPlan *plan, const TraceSettings *settings,
                       Error *error) {
    GpuFrame *frame = (GpuFrame *)state->back_end;
    Visit visit;
    const bool done =
        enter(state->device, &visit, error) && lesson_run(frame, plan, settings, error) &&
        tracer_fit_kernel(frame, error) &&
        (state->schedule.launch == TESSERA_LAUNCH_DEVICE || tracer_fit_scratch(frame, error));
    return leave(visit, done);
}

static void end_frame(FrameState *state) {
    GpuFrame *frame = (GpuFrame *)state->back_end;
    if (!frame) {
        return;
    }
    Gpu *gpu = frame->gpu;
    parent_launcher_end_frame(frame);
    pthread_mutex_lock(&gpu->lock);
    frame->next_idle = gpu->idle_frames;
    gpu->idle_frames = frame;
    pthread_mutex_unlock(&gpu->lock);
}

static void frame_destroy(GpuFrame *frame) {
    for (int i = 0; i < SCHEDULE_MAX_STREAMS; i++) {
        job_queue_destroy(&frame->trace_queues[i]);
        job_queue_destroy(&frame->finish_queues[i]);
    }
    const cudaEvent_t events[] = {frame->start.origin, frame->start.film_ready,
                                  frame->parent.batch_ended};
    for (size_t i = 0; i < COUNT_OF(events) && events[i]; i++) {
        (void)cudaEventDestroy(events[i]);
    }
    free(frame);
}

static void close_device(Device *device) {
    Gpu *gpu = (Gpu *)device;
    Visit visit;
    Error ignored;
    const bool entered = enter(device, &visit, &ignored);
    while (gpu->idle_frames) {
        GpuFrame *frame = gpu->idle_frames;
        gpu->idle_frames = frame->next_idle;
        frame_destroy(frame);
    }
    finisher_close(gpu);
    tracer_close(gpu);
    if (gpu->copy_stream) {
        (void)cudaStreamDestroy(gpu->copy_stream);
    }
    leave(visit, entered);
}

static bool find_context_functions(Gpu *gpu, Error *error) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD); /* The runtime has opened it. */
    if (driver) {
        gpu->get_context = (decltype(gpu->get_context))dlsym(driver, "cuCtxGetCurrent");
        gpu->set_context = (decltype(gpu->set_context))dlsym(driver, "cuCtxSetCurrent");
    }
    return (gpu->get_context && gpu->set_context) ||
           error_set(error, STATUS_SYSTEM, "the NVIDIA driver cannot be used: %s", dlerror());
}

static bool start(Gpu *gpu, const TesseraSchedule *likely, bool will_denoise, Error *error) {
    if (!cuda_check(cudaSetDevice(gpu->device.info.index), "start", error) ||
        !cuda_check(cudaStreamCreateWithFlags(&gpu->copy_stream, cudaStreamNonBlocking),
                    "make a stream", error) ||
        !finisher_load_kernel(error) || !background_load_kernel(error)) {
        return false;
    }
    Error ignored; /* Only a head start. The first frame tries again, and reports any failure. */
    (void)make_streams(gpu, likely, will_denoise, &ignored);
    return true;
}

Device *cuda_device_open(int index, const TesseraSchedule *likely, bool will_denoise,
                         Error *error) {
    static const DeviceOperations operations = {allocate, release,    copy,      begin_frame,
                                                run_pass, run_lesson, end_frame, close_device};
    TesseraDeviceInfo info;
    Gpu *gpu = gpu_find(index, &info, error) ? (Gpu *)memory_zeroed(1, sizeof *gpu, error) : NULL;
    if (!gpu) {
        return NULL;
    }
    if (!find_context_functions(gpu, error)) {
        free(gpu);
        return NULL;
    }
    device_init(&gpu->device, &operations);
    gpu->device.info = info;
    gpu->lock = PTHREAD_MUTEX_INITIALIZER;
    nvtxRangePushA("start the device");
    const bool started = start(gpu, likely, will_denoise, error);
    nvtxRangePop();
    if (!started) {
        device_close(&gpu->device);
        return NULL;
    }
    return &gpu->device;
}
