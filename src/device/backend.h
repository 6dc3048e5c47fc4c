/* The old driver's view of a device. It goes with src/render. */
#pragma once

#include "compile/compiled_scene.h"
#include "device/frame_state.h"
#include "device/schedule.h"
#include "image/image.h"

typedef TesseraDeviceKind DeviceKind;
typedef TesseraDeviceInfo DeviceInfo;
typedef TesseraLaunchMode LaunchMode;
typedef TesseraSchedule Schedule;
typedef TesseraStage Stage;
typedef TesseraSpan Span;
#define DEVICE_AUTO TESSERA_DEVICE_AUTO
#define DEVICE_CPU TESSERA_DEVICE_CPU
#define DEVICE_CUDA TESSERA_DEVICE_CUDA
#define LAUNCH_SINGLE TESSERA_LAUNCH_SINGLE
#define LAUNCH_THREADS TESSERA_LAUNCH_THREADS
#define LAUNCH_DEVICE TESSERA_LAUNCH_DEVICE
#define STAGE_TRACE TESSERA_STAGE_TRACE
#define STAGE_FILTER TESSERA_STAGE_FILTER
#define STAGE_DEVELOP TESSERA_STAGE_DEVELOP
#define STAGE_COPY TESSERA_STAGE_COPY
#define STAGE_COUNT TESSERA_STAGE_COUNT
#define lane row
#define stage_name tessera_stage_name
#define backend_list_devices tessera_list_devices
#define host_film_pixels(film) rect_pixels((film)->area)
#define frame_job_has_guides(job) (frame_job_planes(job) != 0)

typedef struct DeviceChoice {
    DeviceKind kind;
    int index;
} DeviceChoice;

typedef struct FrameResult {
    Image colour, raw, albedo, normal, depth, variance;
    Schedule schedule;
    int tiles;
    LaunchFigures launch;
    uint64_t rays, discarded_samples;
    size_t peak_device_bytes;
    double seconds;
    const Span *spans;
    size_t span_count;
} FrameResult;

typedef struct Backend Backend;

Backend *backend_open(DeviceChoice choice, const Schedule *schedule, bool will_denoise,
                      Error *error);
bool backend_wait(Backend *backend, DeviceInfo *device, Error *fallback, Error *error);
bool backend_load_scene(Backend *backend, const CompiledScene *scene, Error *error);
bool backend_begin_frame(Backend *backend, const FrameJob *job, const Schedule *schedule,
                         Error *error);
bool backend_run_pass(Backend *backend, const Pass *pass, Error *error);
const FrameResult *backend_result(const Backend *backend);
bool backend_read_film(Backend *backend, const Film *host, Error *error);
bool backend_write_film(Backend *backend, const Film *host, Error *error);
void backend_end_frame(Backend *backend);
void backend_close(Backend *backend);
