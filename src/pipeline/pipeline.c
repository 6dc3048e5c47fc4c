#include "pipeline/pipeline.h"

#include "base/clock.h"
#include "base/thread.h"
#include "cpu/cpu_device.h"
#include "cuda_device.h"

enum {
    /* One for each trace stream, one in the filter, and one whose launches wait behind them. */
    GPU_FRAMES_IN_FLIGHT = 6,
    CPU_FRAMES_IN_FLIGHT = 2,
    /* Large frames are long, so two overlap as well as many would. */
    FILM_BYTES_FOR_MANY = 1 << 30,
    MEMORY_OVER_FILM_BYTES = 4,
};

#define LONGEST_WAIT 1e9 /* In seconds, so that a deadline fits a timespec. */

struct Pipeline {
    PipelineOptions options;
    pthread_t starter;
    bool has_starter;

    pthread_mutex_t lock;
    pthread_cond_t work_changed; /* For the frames' threads. */
    pthread_cond_t news;         /* For callers: the device has started, or a task has ended. */
    bool start_has_ended, is_closing;
    Device *device;
    Error start_error; /* With a device, why it is the CPU. */

    TAILQ_HEAD(, FrameTask) waiting;
    size_t waiting_count, running_count, running_bytes;
    bool is_exclusive; /* The running task shares the device with none. */
    ARRAY(pthread_t) threads;
};

static void start_device(void *argument) {
    Pipeline *pipeline = argument;
    const PipelineOptions *options = &pipeline->options;
    Error error = {0};
    Device *device = NULL;
    if (options->device != TESSERA_DEVICE_CPU) {
        device = cuda_device_open(options->device_index, &options->likely_schedule,
                                  options->will_denoise, &error);
    }
    if (!device && options->device != TESSERA_DEVICE_CUDA) {
        device = cpu_device_open(options->threads, &error);
    } else if (!device && !*error.field) {
        error_name_field(&error, "device");
    }
    pthread_mutex_lock(&pipeline->lock);
    pipeline->device = device;
    pipeline->start_error = error;
    pipeline->start_has_ended = true;
    pthread_cond_broadcast(&pipeline->news);
    pthread_mutex_unlock(&pipeline->lock);
}

Pipeline *pipeline_create(const PipelineOptions *options, Error *error) {
    Pipeline *pipeline = memory_zeroed(1, sizeof *pipeline, error);
    if (!pipeline) {
        return NULL;
    }
    pipeline->options = *options;
    pipeline->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pipeline->work_changed = pipeline->news = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    TAILQ_INIT(&pipeline->waiting);
    pipeline->has_starter = options->device != TESSERA_DEVICE_CPU;
    if (!pipeline->has_starter) {
        start_device(pipeline);
    } else if (!thread_start(&pipeline->starter, start_device, pipeline, error)) {
        free(pipeline);
        return NULL;
    }
    return pipeline;
}

void pipeline_destroy(Pipeline *pipeline) {
    if (!pipeline) {
        return;
    }
    pthread_mutex_lock(&pipeline->lock);
    pipeline->is_closing = true;
    pthread_cond_broadcast(&pipeline->work_changed);
    pthread_mutex_unlock(&pipeline->lock);
    if (pipeline->has_starter) {
        pthread_join(pipeline->starter, NULL);
    }
    for (size_t i = 0; i < pipeline->threads.count; i++) {
        pthread_join(pipeline->threads.items[i], NULL);
    }
    array_free(&pipeline->threads);
    device_close(pipeline->device);
    free(pipeline);
}

Device *pipeline_device(Pipeline *pipeline, Error *fallback, Error *error) {
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->start_has_ended) {
        pthread_cond_wait(&pipeline->news, &pipeline->lock);
    }
    Device *device = pipeline->device;
    fallback->status = STATUS_OK;
    if (!device) {
        *error = pipeline->start_error;
    } else if (pipeline->start_error.status != STATUS_OK) {
        *fallback = pipeline->start_error;
        pipeline->start_error.status = STATUS_OK;
    }
    pthread_mutex_unlock(&pipeline->lock);
    return device;
}

Device *pipeline_started_device(Pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    Device *device = pipeline->device;
    pthread_mutex_unlock(&pipeline->lock);
    return device;
}

static size_t task_film_bytes(const FrameTask *task) {
    return film_bytes_for(frame_job_film_area(&task->job), frame_job_planes(&task->job));
}

static size_t most_in_flight(const Pipeline *pipeline) {
    if (pipeline->options.frames_in_flight > 0) {
        return pipeline->options.frames_in_flight;
    }
    return device_is_host(pipeline->device) ? CPU_FRAMES_IN_FLIGHT : GPU_FRAMES_IN_FLIGHT;
}

static bool may_start(const Pipeline *pipeline, const FrameTask *task) {
    const size_t bytes = pipeline->running_bytes + task_film_bytes(task);
    return pipeline->running_count == 0 ||
           (!pipeline->is_exclusive && !task->schedule.no_overlap &&
            bytes <= pipeline->device->info.memory_bytes / MEMORY_OVER_FILM_BYTES &&
            (pipeline->running_count == 1 || bytes <= FILM_BYTES_FOR_MANY));
}

static void dequeue(Pipeline *pipeline, FrameTask *task) {
    TAILQ_REMOVE(&pipeline->waiting, task, link);
    task->is_queued = false;
    pipeline->waiting_count--;
}

static void end_task(Pipeline *pipeline, FrameTask *task) {
    task->has_ended = true;
    pthread_cond_broadcast(&pipeline->news);
    pthread_cond_broadcast(&pipeline->work_changed);
}

/* The lock is held before and after. */
static void run_task(Pipeline *pipeline, FrameTask *task) {
    const size_t bytes = task_film_bytes(task);
    dequeue(pipeline, task);
    pipeline->running_count++;
    pipeline->running_bytes += bytes;
    pipeline->is_exclusive = task->schedule.no_overlap;
    pthread_mutex_unlock(&pipeline->lock);
    Error error;
    if (!frame_task_run(task, pipeline->device, &error)) {
        task->error = error;
    }
    pthread_mutex_lock(&pipeline->lock);
    pipeline->running_count--;
    pipeline->running_bytes -= bytes;
    end_task(pipeline, task);
}

static void serve(void *argument) {
    Pipeline *pipeline = argument;
    workers_enter(pipeline->options.workers);
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->is_closing) {
        FrameTask *task = TAILQ_FIRST(&pipeline->waiting);
        if (task && may_start(pipeline, task)) {
            run_task(pipeline, task);
        } else {
            pthread_cond_wait(&pipeline->work_changed, &pipeline->lock);
        }
    }
    pthread_mutex_unlock(&pipeline->lock);
}

/* A thread is started only when a frame would otherwise wait for one. */
static bool provide_thread(Pipeline *pipeline, Error *error) {
    const size_t count = pipeline->threads.count;
    if (count > pipeline->waiting_count + pipeline->running_count ||
        count == most_in_flight(pipeline)) {
        return true;
    }
    if (!array_reserve(&pipeline->threads, count + 1, error) ||
        !thread_start(&pipeline->threads.items[count], serve, pipeline, error)) {
        return false;
    }
    pipeline->threads.count++;
    return true;
}

bool pipeline_submit(Pipeline *pipeline, FrameTask *task, Error *error) {
    pthread_mutex_lock(&pipeline->lock);
    const bool has_thread = provide_thread(pipeline, error);
    if (has_thread) {
        TAILQ_INSERT_TAIL(&pipeline->waiting, task, link);
        task->is_queued = true;
        pipeline->waiting_count++;
        pthread_cond_broadcast(&pipeline->work_changed);
    }
    pthread_mutex_unlock(&pipeline->lock);
    return has_thread;
}

bool pipeline_wait(Pipeline *pipeline, const FrameTask *task, double seconds) {
    double whole = 0;
    const double part = modf(clock_seconds() + fmin(fmax(seconds, 0), LONGEST_WAIT), &whole);
    const struct timespec deadline = {(time_t)whole, (long)(part * 1e9)};
    pthread_mutex_lock(&pipeline->lock);
    while (!task->has_ended && pthread_cond_clockwait(&pipeline->news, &pipeline->lock,
                                                      CLOCK_MONOTONIC, &deadline) == 0) {
    }
    const bool has_ended = task->has_ended;
    pthread_mutex_unlock(&pipeline->lock);
    return has_ended;
}

void pipeline_cancel(Pipeline *pipeline, FrameTask *task) {
    task->is_cancelled = true;
    pthread_mutex_lock(&pipeline->lock);
    if (task->is_queued && task->cluster.ranks == 1) { /* Other ranks would wait for it. */
        dequeue(pipeline, task);
        error_format(&task->error, STATUS_CANCELLED, "the frame was cancelled");
        end_task(pipeline, task);
    }
    pthread_mutex_unlock(&pipeline->lock);
}

int pipeline_list_devices(TesseraDeviceInfo *devices, int capacity) {
    if (capacity < 1) {
        return 0;
    }
    const int gpus = cuda_device_list(devices, capacity - 1);
    devices[gpus] = cpu_device_describe(thread_core_count());
    return gpus + 1;
}
