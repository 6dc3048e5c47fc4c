/* Indices that a build with TESSERA_CHECK_BOUNDS checks, on either device. One that is out of range
 * fails an assertion that names its array. Any other build compiles the plain index. */
#pragma once

#include "math/compat.h"

#ifdef TESSERA_CHECK_BOUNDS

#undef NDEBUG
#include <assert.h>

/* A view that is still being put together, or that a test made by hand, knows no lengths. */
typedef struct ArrayLength {
    size_t count;
    bool is_known;
} ArrayLength;

/* Calls what `assert` calls, since that alone both prints and stops on a GPU. */
INLINE size_t index_checked(size_t index, size_t count, const char *message, const char *file,
                            unsigned line, const char *function) {
    if (index >= count) {
        __assert_fail(message, file, line, function);
    }
    return index;
}

INLINE size_t array_limit(ArrayLength length) {
    return length.is_known ? length.count : SIZE_MAX;
}

#define ARRAY_LENGTH_FIELD(name) ArrayLength name##_length;
#define INDEX_IN(name, count, index)                                                               \
    index_checked((size_t)(index), (size_t)(count), "index within " #name, __FILE__, __LINE__,     \
                  __func__)
#define CHECK_INDEX(name, count, index) ((void)INDEX_IN(name, count, index))
#define AT_EITHER(is_first, first, second, index)                                                  \
    (*((is_first) ? &AT(first, index) : &AT(second, index)))

#else

#define ARRAY_LENGTH_FIELD(name)
#define INDEX_IN(name, count, index) (index)
#define CHECK_INDEX(name, count, index) ((void)0)
#define AT_EITHER(is_first, first, second, index) (((is_first) ? (first) : (second))[index])

#endif

/* An item of one of a view's arrays, which are those of scene_arrays.h. */
#define AT(array, index) ((array)[INDEX_IN(array, array_limit(array##_length), index)])

/* Of `count` items, from `first` on, that will be read through a pointer. */
#define CHECK_SPAN(array, first, count)                                                            \
    CHECK_INDEX(array, array_limit(array##_length), (size_t)(first) + (count)-1)

#define CHECK_PIXEL(name, area, column, row)                                                       \
    (CHECK_INDEX(name, (area).width, (column) - (area).x),                                         \
     CHECK_INDEX(name, (area).height, (row) - (area).y))
