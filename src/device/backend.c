/* Chooses the device, and does the part of a frame that is the same on both. */
#include "device/backend.h"

#include "base/clock.h"
#include "cpu/cpu_backend.h"
#include "cuda_backend.h"

struct Backend {
    DeviceChoice choice;
    const BackendOperations *operations; /* NULL while there is no device. */
    void *device;
    FrameState frame;
    bool in_frame;
};

Backend *backend_open(DeviceChoice choice, const Schedule *schedule, bool will_denoise,
                      Error *error) {
    Backend *backend = memory_zeroed(1, sizeof *backend, error);
    if (!backend) {
        return NULL;
    }
    backend->choice = choice;
    if (choice.kind != DEVICE_CPU) {
        backend->operations = cuda_backend_operations();
        backend->device = cuda_backend_open(choice.index, schedule, will_denoise, error);
        if (!backend->device) {
            free(backend);
            return NULL;
        }
    }
    return backend;
}

static void close_device(Backend *backend) {
    if (backend->device) {
        backend->operations->close(backend->device);
        backend->device = NULL;
    }
}

bool backend_wait(Backend *backend, DeviceInfo *device, Error *fallback, Error *error) {
    *fallback = (Error){.status = STATUS_OK};
    if (backend->choice.kind != DEVICE_CPU) {
        Error cause;
        if (cuda_backend_wait(backend->device, device, &cause)) {
            return true;
        }
        if (backend->choice.kind == DEVICE_CUDA) {
            return error_set(error, cause.status, "%s (--device cpu needs no GPU)", cause.message);
        }
        *fallback = cause;
        close_device(backend);
        backend->choice.kind = DEVICE_CPU;
    }
    if (!backend->device) {
        backend->operations = cpu_backend_operations();
        backend->device = cpu_backend_open(error);
    }
    *device = cpu_backend_describe();
    return backend->device != NULL;
}

bool backend_load_scene(Backend *backend, const CompiledScene *scene, Error *error) {
    backend_end_frame(backend);
    return backend->operations->load_scene(backend->device, scene, error);
}

bool backend_begin_frame(Backend *backend, const FrameJob *job, const Schedule *schedule,
                         Error *error) {
    backend_end_frame(backend);
    Schedule chosen = *schedule;
    TilePlan plan;
    if (!backend->operations->plan_frame(backend->device, job, &chosen, &plan, error) ||
        !frame_state_create(&backend->frame, job, &chosen, &plan, error)) {
        return false;
    }
    backend->in_frame = true;
    if (!backend->operations->begin_frame(backend->device, &backend->frame, error)) {
        backend_end_frame(backend);
        return false;
    }
    return true;
}

bool backend_run_pass(Backend *backend, const Pass *pass, Error *error) {
    FrameState *frame = &backend->frame;
    frame_state_start_pass(frame, pass);
    const double start = clock_seconds();
    const bool succeeded = backend->operations->run_pass(backend->device, pass, error);
    frame->result.seconds += clock_seconds() - start;
    if (succeeded && pass->progress) {
        pass->progress(pass->context, 1.0);
    }
    return succeeded;
}

const FrameResult *backend_result(const Backend *backend) {
    return &backend->frame.result;
}

bool backend_read_film(Backend *backend, const Film *host, Error *error) {
    return backend->operations->read_film(backend->device, host, error);
}

bool backend_write_film(Backend *backend, const Film *host, Error *error) {
    return backend->operations->write_film(backend->device, host, error);
}

void backend_end_frame(Backend *backend) {
    if (backend->in_frame) {
        backend->operations->end_frame(backend->device);
        frame_state_destroy(&backend->frame);
        backend->in_frame = false;
    }
}

void backend_close(Backend *backend) {
    if (backend) {
        backend_end_frame(backend);
        close_device(backend);
        free(backend);
    }
}

int backend_list_devices(DeviceInfo *devices, int capacity) {
    if (capacity < 1) {
        return 0;
    }
    const int gpus = cuda_backend_list(devices, capacity - 1);
    devices[gpus] = cpu_backend_describe();
    return gpus + 1;
}
