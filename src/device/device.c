#include "device/device.h"

#include <string.h>
#include <sys/param.h>

enum {
    LEAST_BUFFER = 4096,
    MOST_SLACK = 2, /* A buffer serves sizes down to its own over this. */
};

void device_init(Device *device, const DeviceOperations *operations) {
    *device = (Device){.operations = operations, .pool_lock = PTHREAD_MUTEX_INITIALIZER};
}

static Buffer pool_remove(BufferPool *pool, size_t index) {
    Buffer *place = &pool->idle.items[index];
    const Buffer buffer = *place;
    memmove(place, place + 1, (--pool->idle.count - index) * sizeof *place);
    pool->idle_bytes -= buffer.capacity;
    return buffer;
}

/* Frees the oldest idle buffers: all of them, or as many as are past the limit. */
static void pool_trim(Device *device, MemoryKind kind, bool all) {
    BufferPool *pool = &device->pools[kind];
    for (;;) {
        pthread_mutex_lock(&device->pool_lock);
        const bool is_over = pool->idle_bytes > (all ? 0 : pool->most_lent_bytes);
        const Buffer oldest = is_over ? pool_remove(pool, 0) : (Buffer){0};
        pthread_mutex_unlock(&device->pool_lock);
        if (!is_over) {
            return;
        }
        device->operations->release(device, oldest);
    }
}

/* The smallest that serves, and of those the latest; or an empty one. */
static Buffer pool_reuse(BufferPool *pool, size_t size) {
    size_t best = SIZE_MAX;
    size_t most = MOST_SLACK * size;
    for (size_t i = 0; i < pool->idle.count; i++) {
        const size_t capacity = pool->idle.items[i].capacity;
        if (capacity >= size && capacity <= most) {
            best = i;
            most = capacity;
        }
    }
    return best == SIZE_MAX ? (Buffer){0} : pool_remove(pool, best);
}

static bool allocate(Device *device, Buffer *buffer, const char *purpose, Error *error) {
    if (device->operations->allocate(device, buffer, purpose, error)) {
        return true;
    }
    if (!error->out_of_memory) {
        return false;
    }
    pool_trim(device, buffer->kind, true);
    return device->operations->allocate(device, buffer, purpose, error);
}

bool device_take(Device *device, MemoryKind kind, size_t size, const char *purpose, Buffer *buffer,
                 Error *error) {
    BufferPool *pool = &device->pools[kind];
    size = roundup(MAX(size, 1), LEAST_BUFFER);
    pthread_mutex_lock(&device->pool_lock);
    Buffer taken = pool_reuse(pool, size);
    pthread_mutex_unlock(&device->pool_lock);
    const bool is_new = !taken.bytes;
    if (is_new) {
        taken = (Buffer){.capacity = size, .kind = kind};
        if (!allocate(device, &taken, purpose, error)) {
            return false;
        }
    }
    pthread_mutex_lock(&device->pool_lock);
    device->allocations += is_new;
    pool->lent_bytes += taken.capacity;
    pool->most_lent_bytes = MAX(pool->most_lent_bytes, pool->lent_bytes);
    pthread_mutex_unlock(&device->pool_lock);
    *buffer = taken;
    return true;
}

void device_give_back(Device *device, Buffer *buffer) {
    if (!buffer->bytes) {
        return;
    }
    BufferPool *pool = &device->pools[buffer->kind];
    Error ignored;
    pthread_mutex_lock(&device->pool_lock);
    const bool is_kept = array_push(&pool->idle, *buffer, &ignored);
    pool->lent_bytes -= buffer->capacity;
    pool->idle_bytes += is_kept ? buffer->capacity : 0;
    pthread_mutex_unlock(&device->pool_lock);
    if (!is_kept) {
        device->operations->release(device, *buffer);
    }
    pool_trim(device, buffer->kind, false);
    *buffer = (Buffer){0};
}

TesseraUsage device_usage(Device *device) {
    const BufferPool *own = &device->pools[MEMORY_DEVICE];
    const BufferPool *pinned = &device->pools[MEMORY_PINNED];
    pthread_mutex_lock(&device->pool_lock);
    const TesseraUsage usage = {own->idle_bytes + own->lent_bytes,
                                pinned->idle_bytes + pinned->lent_bytes, device->allocations};
    pthread_mutex_unlock(&device->pool_lock);
    return usage;
}

void device_close(Device *device) {
    if (!device) {
        return;
    }
    device->operations->close(device);
    for (MemoryKind kind = 0; kind < MEMORY_KINDS; kind++) {
        pool_trim(device, kind, true);
        array_free(&device->pools[kind].idle);
    }
    free(device);
}
