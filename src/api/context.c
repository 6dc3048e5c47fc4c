#include "api/context.h"

#include <stdio.h>

#include "api/call.h"
#include "base/thread.h"
#include "compile/scene_part.h"
#include "device/schedule.h"
#include "pipeline/pipeline.h"
#include "scene/scene_limits.h"

enum {
    SMALLEST_TILE = 16,
    LARGEST_BLOCK = 1024,
    MOST_FRAMES_IN_FLIGHT = 64,
};

/* 0 takes the default. */
static bool check_choice(int value, int least, int most, const char *field, Error *error) {
    return value == 0 || (value >= least && value <= most) ||
           error_in_field(error, field, "%s is %d, and must be from %d to %d", field, value, least,
                          most);
}

bool context_read_schedule(const TesseraSchedule *given, TesseraSchedule *schedule, Error *error) {
    return api_read_desc(given, schedule, error) &&
           check_choice(schedule->tile_width, SMALLEST_TILE, LIMIT_FRAME_SIDE, "tile_width",
                        error) &&
           check_choice(schedule->tile_height, SMALLEST_TILE, LIMIT_FRAME_SIDE, "tile_height",
                        error) &&
           check_choice(schedule->streams, 1, SCHEDULE_MAX_STREAMS, "streams", error) &&
           check_choice(schedule->threads, 1, SCHEDULE_MAX_THREADS, "threads", error) &&
           check_choice((int)schedule->launch, 0, TESSERA_LAUNCH_DEVICE, "launch", error) &&
           check_choice(schedule->block, SCHEDULE_WARP, LARGEST_BLOCK, "block", error) &&
           (schedule->block % SCHEDULE_WARP == 0 ||
            error_in_field(error, "block", "block must be a multiple of %d", SCHEDULE_WARP));
}

static bool start(TesseraContext *context, const TesseraContextDesc *given, Error *error) {
    TesseraContextDesc desc;
    PipelineOptions options = {0};
    if (!api_read_desc(given, &desc, error) ||
        !context_read_schedule(desc.likely_schedule, &options.likely_schedule, error) ||
        !check_choice((int)desc.device, 0, TESSERA_DEVICE_CUDA, "device", error) ||
        !check_choice(desc.device_index, 0, INT32_MAX, "device_index", error) ||
        !check_choice(desc.threads, 1, SCHEDULE_MAX_THREADS, "threads", error) ||
        !check_choice(desc.frames_in_flight, 1, MOST_FRAMES_IN_FLIGHT, "frames_in_flight", error)) {
        return false;
    }
    context->log = desc.log;
    context->log_user = desc.log_user;
    options.device = desc.device;
    options.device_index = desc.device_index;
    options.will_denoise = !desc.likely_no_denoise;
    options.frames_in_flight = desc.frames_in_flight;
    options.threads = desc.threads ? desc.threads : thread_core_count();
    options.workers = context->workers = workers_create(options.threads, error);
    context->pipeline = context->workers ? pipeline_create(&options, error) : NULL;
    return context->pipeline != NULL;
}

TesseraContext *context_create(const TesseraContextDesc *desc, TesseraError *error) {
    Error cause;
    TesseraContext *context = memory_zeroed(1, sizeof *context, &cause);
    if (context) {
        context->log_lock = context->studio_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        context->plain_locale =
            newlocale(LC_ALL_MASK, "C", NULL); /* Built in, so it cannot fail. */
        if (start(context, desc, &cause)) {
            return context;
        }
    }
    tessera_context_release(context);
    if (error) {
        *error = cause;
    }
    return NULL;
}

int context_list_devices(TesseraDeviceInfo *devices, int capacity) {
    return pipeline_list_devices(devices, capacity);
}

TesseraContext *context_retain(TesseraContext *context) {
    counted_retain(&context->counted);
    return context;
}

void tessera_context_release(TesseraContext *context) {
    if (context && counted_release(&context->counted)) {
        scene_part_release(context->studio);
        pipeline_destroy(context->pipeline);
        workers_destroy(context->workers);
        freelocale(context->plain_locale);
        free(context);
    }
}

void context_log(TesseraContext *context, const TesseraMessage *message) {
    if (context->log) {
        pthread_mutex_lock(&context->log_lock);
        context->log(context->log_user, message);
        pthread_mutex_unlock(&context->log_lock);
    }
}

Device *context_device(TesseraContext *context, Error *error) {
    Error fallback;
    Device *device = pipeline_device(context->pipeline, &fallback, error);
    if (fallback.status != STATUS_OK) {
        char text[sizeof fallback.message + sizeof "Rendering on the CPU: "];
        (void)snprintf(text, sizeof text, "Rendering on the CPU: %s", fallback.message);
        context_log(context, &(TesseraMessage){TESSERA_LOG_NOTE, "", text, "", 1});
    }
    return device;
}

const TesseraDeviceInfo *tessera_context_device(TesseraContext *context, TesseraError *error) {
    ApiCall call = api_enter(context, error);
    Device *device = context_device(context, &call.error);
    return api_leave_with(&call, device ? &device->info : NULL);
}

TesseraUsage tessera_context_usage(TesseraContext *context) {
    Device *device = pipeline_started_device(context->pipeline);
    return device ? device_usage(device) : (TesseraUsage){0};
}
