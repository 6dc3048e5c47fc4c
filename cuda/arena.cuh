/* One device allocation, shared out in pieces. cudaMalloc and cudaFree are slow and wait for the
 * whole device, so an arena is kept from frame to frame, and only ever grows.
 *
 * Pieces are taken twice: once to add up their sizes, and again after `arena_fit`. */
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct Arena {
    char *base;
    size_t capacity, used;
} Arena;

/* Makes room for `bytes`, forgetting every piece. If memory is short, the error says how much
 * `purpose` needs and how much is free, and ends with `remedy`. */
bool arena_fit(Arena *arena, size_t bytes, const char *purpose, const char *remedy, Error *error);

/* NULL if the piece lies beyond the capacity. It counts in `used` either way. */
void *arena_take(Arena *arena, size_t bytes);
void arena_free(Arena *arena);
