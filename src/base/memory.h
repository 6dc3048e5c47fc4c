/* Checked allocation and growable arrays. All but mapped memory is released with `free`. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory. NULL only on failure, even for a count of 0. */
void *memory_zeroed(size_t count, size_t size, Error *error);

/* Uninitialised memory on a cache line, for large tables. NULL only on failure. */
void *memory_aligned(size_t count, size_t size, Error *error);

/* Whole pages of their own, zeroed, to be released with `munmap`. The error names `purpose`. */
void *memory_map(size_t size, const char *purpose, Error *error);

/* A new string. */
char *string_format(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* A growable array, empty when zeroed. A failed push or reserve leaves it as it was. */
#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

#define array_reserve(array, wanted, error)                                                        \
    ((wanted) <= (array)->capacity ||                                                              \
     ((array)->items =                                                                             \
          array_grow((array)->items, &(array)->capacity, wanted, sizeof *(array)->items, error),   \
      (wanted) <= (array)->capacity))

#define array_push(array, item, error)                                                             \
    (array_reserve(array, (array)->count + 1, error) &&                                            \
     ((array)->items[(array)->count] = (item), ++(array)->count))

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Returns `items`, with `capacity` unchanged, on failure. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size, Error *error);

#ifdef __cplusplus
}
#endif
