/* Runs of references. A long one is worked on in parts, as OpenMP tasks. The parts depend on its
 * length alone, so that sums round alike on any number of threads. */
#pragma once

#include "accel/reference.h"
#include "kernel/geometry/bvh_types.h"

enum {
    MIN_CHUNK_SIZE = 16384,
    MAX_CHUNKS = 64,
};

typedef struct Chunk {
    const Primitive *primitives; /* All that references may point to. */
    Reference *references;
    uint32_t count;
} Chunk;

static inline uint32_t chunk_count(const Chunk *whole) {
    return (uint32_t)clamp_int((int)(whole->count / MIN_CHUNK_SIZE), 1, MAX_CHUNKS);
}

static inline Chunk chunk_at(const Chunk *whole, uint32_t index) {
    const uint64_t begin = (uint64_t)whole->count * index / chunk_count(whole);
    const uint64_t end = (uint64_t)whole->count * (index + 1) / chunk_count(whole);
    return (Chunk){whole->primitives, whole->references + begin, (uint32_t)(end - begin)};
}
