/* What the CPU and CUDA back ends both offer. No CUDA type appears here.
 *
 * Any thread may use a device, and several frames may be on it at once, each with a thread that
 * takes it through device/frame_state.h. */
#pragma once

#include <pthread.h>

#include "base/memory.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Device Device;
typedef struct FrameState FrameState;
typedef struct LessonPlan LessonPlan;
typedef struct Pass Pass;
typedef struct TraceSettings TraceSettings;

typedef enum MemoryKind {
    MEMORY_DEVICE,
    MEMORY_PINNED, /* Host memory that a GPU can copy to while it works. */
    MEMORY_KINDS,
} MemoryKind;

/* Empty when zeroed. */
typedef struct Buffer {
    void *bytes;
    size_t capacity;
    MemoryKind kind;
} Buffer;

typedef struct DeviceOperations {
    /* Sets `buffer->bytes`. If memory is short, the error says how much `purpose` needs. */
    bool (*allocate)(Device *device, Buffer *buffer, const char *purpose, Error *error);
    void (*release)(Device *device, Buffer buffer);
    /* In either direction. It has finished when it returns. */
    bool (*copy)(Device *device, void *to, const void *from, size_t size, Error *error);

    /* Fills in the choices that the frame's schedule leaves open, and cuts the frame up by them.
     * `end_frame` is called whatever the result. */
    bool (*begin_frame)(FrameState *frame, Error *error);
    /* Runs what the frame's scheduler hands out, and returns when all of it is done. */
    bool (*run_pass)(FrameState *frame, const Pass *pass, Error *error);
    /* Runs a round of learning, between passes. The frame's features may have changed. */
    bool (*run_lesson)(FrameState *frame, const LessonPlan *plan, const TraceSettings *settings,
                       Error *error);
    void (*end_frame)(FrameState *frame);
    /* Frees all but the pools and the struct itself. `release` must still work afterwards. */
    void (*close)(Device *device);
} DeviceOperations;

/* Allocating and freeing are slow on a GPU, and freeing waits for all of it. So buffers that are
 * given back wait here for the next frame or scene of about their size. */
typedef struct BufferPool {
    ARRAY(Buffer) idle; /* The oldest first. */
    size_t idle_bytes, lent_bytes;
    size_t most_lent_bytes; /* The limit on `idle_bytes`. */
} BufferPool;

/* The first member of each back end's own state. */
struct Device {
    const DeviceOperations *operations;
    TesseraDeviceInfo info;
    size_t shared_memory_cap; /* If above 0, blocks are shaped as on a card with so much. */
    pthread_mutex_t pool_lock;
    BufferPool pools[MEMORY_KINDS];
    uint64_t allocations;
};

void device_init(Device *device, const DeviceOperations *operations);

/* Accepts NULL. Every buffer must have been given back. */
void device_close(Device *device);

/* The CPU reads a scene where it is, and needs no copy of a frame's layers. */
static inline bool device_is_host(const Device *device) {
    return device->info.kind == TESSERA_DEVICE_CPU;
}

/* At least `size` bytes, with any content, on a boundary of 256. `purpose` is such as "the frame".
 */
bool device_take(Device *device, MemoryKind kind, size_t size, const char *purpose, Buffer *buffer,
                 Error *error);

/* Nothing may still be using it. It is left empty; an empty one is harmless. */
void device_give_back(Device *device, Buffer *buffer);

TesseraUsage device_usage(Device *device);

#ifdef __cplusplus
}
#endif
