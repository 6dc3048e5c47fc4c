#include "arena.cuh"

#include <sys/param.h>

#include "check.cuh"

enum {
    ALIGNMENT = 256,
    MEBIBYTE = 1 << 20,
};

static bool refuse(size_t bytes, const char *purpose, const char *remedy, Error *error) {
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    (void)cudaGetLastError();
    return cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), "measure its memory", error) &&
           error_set(error, STATUS_SYSTEM,
                     "too little GPU memory: %s needs %zu MiB and %zu MiB are free; %s", purpose,
                     howmany(bytes, MEBIBYTE), free_bytes / MEBIBYTE, remedy);
}

bool arena_fit(Arena *arena, size_t bytes, const char *purpose, const char *remedy, Error *error) {
    arena->used = 0;
    if (bytes <= arena->capacity) {
        return true;
    }
    arena_free(arena);
    char *base = NULL;
    const cudaError_t result = cudaMalloc(&base, bytes);
    if (result == cudaErrorMemoryAllocation) {
        return refuse(bytes, purpose, remedy, error);
    }
    if (!cuda_check(result, "allocate memory", error)) {
        return false;
    }
    *arena = {base, bytes, 0};
    return true;
}

void *arena_take(Arena *arena, size_t bytes) {
    const size_t start = arena->used;
    arena->used += roundup(bytes, ALIGNMENT);
    return arena->used <= arena->capacity ? arena->base + start : NULL;
}

void arena_free(Arena *arena) {
    if (arena->base) {
        (void)cudaFree(arena->base);
    }
    *arena = {};
}
