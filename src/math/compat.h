/* Everything that differs between the C compiler and nvcc.
 *
 * Headers in this folder are written in what both accept: C11 with no compound literals, no
 * implicit casts from void pointers, and designated initialisers in declaration order. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* On the GPU functions are always inlined, so that a constant feature mask removes what it leaves
 * out. FLATTENED inlines all that it calls on the CPU too, so that its state stays in registers.
 * OUTLINE is for code that is large and seldom run. TABLE declares constant data. */
#ifdef __CUDACC__
#define ON_GPU true
#define INLINE static __device__ __forceinline__
#define FLATTENED INLINE
#define OUTLINE [[maybe_unused]] static __device__ __noinline__
#define TABLE [[maybe_unused]] static __device__ const
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#else
#define ON_GPU false
#define INLINE static inline
#define FLATTENED __attribute__((flatten)) static inline
#define OUTLINE static __attribute__((noinline, unused))
#define TABLE __attribute__((unused)) static const
#define UNROLL _Pragma("GCC unroll 8")
#define NO_UNROLL _Pragma("GCC unroll 1")
#endif

#define NO_INDEX 0xffffffffU

INLINE uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#ifdef __CUDACC__

#include "math/rows_cuda.h"

/* A copy of one of the scene's records, or of one of its numbers. */
#define LOAD(record) rows_load<ROWS_READ_ONLY>(&(record))
#define LOAD_NUMBER(number) __ldg(&(number))

INLINE float min_float(float a, float b) {
    return fminf(a, b);
}

INLINE float max_float(float a, float b) {
    return fmaxf(a, b);
}

INLINE uint32_t bits_count(uint32_t bits) {
    return __popc(bits);
}

INLINE uint32_t bits_highest(uint32_t bits) {
    return 31 - __clz((int)bits);
}

INLINE uint32_t bits_reverse(uint32_t bits) {
    return __brev(bits);
}

INLINE float inverse_sqrt(float value) {
    return rsqrtf(value);
}

INLINE void atomic_add(int64_t *sum, int64_t value) {
    atomicAdd((unsigned long long *)sum, (unsigned long long)value);
}

/* For a sum that most of a warp adds to at once: lanes that share the first one's add as one. */
INLINE void atomic_add_crowded(int64_t *sum, int64_t value) {
#if __CUDA_ARCH__ >= 800
    const uint32_t active = __activemask();
    const uint32_t first = __ffs(active) - 1;
    const bool joins = __shfl_sync(active, (uintptr_t)sum, first) == (uintptr_t)sum &&
                       llabs(value) < INT32_MAX / 32;
    const int32_t joined = __reduce_add_sync(active, joins ? (int32_t)value : 0);
    value = (joins ? 0 : value) + (threadIdx.x % 32 == first ? joined : 0);
#endif
    if (value != 0) {
        atomic_add(sum, value);
    }
}

/* For sums and counts that any thread of a device may add to. A count returns its old value. */
INLINE void shared_add(int64_t *sum, int64_t value) {
    atomic_add(sum, value);
}

INLINE uint32_t shared_count(uint32_t *count) {
    return atomicAdd(count, 1);
}

INLINE uint32_t shared_peek(const uint32_t *count) {
    return __ldcg(count);
}

#else

#define LOAD(record) (record)
#define LOAD_NUMBER(number) (number)

/* One instruction each, where fminf and fmaxf are calls. A NaN in `a` gives `b` on both devices. */
INLINE float min_float(float a, float b) {
    return a < b ? a : b;
}

INLINE float max_float(float a, float b) {
    return a > b ? a : b;
}

INLINE uint32_t bits_count(uint32_t bits) {
    return (uint32_t)__builtin_popcount(bits);
}

/* `bits` must not be 0. */
INLINE uint32_t bits_highest(uint32_t bits) {
    return 31 - (uint32_t)__builtin_clz(bits);
}

INLINE uint32_t bits_reverse(uint32_t bits) {
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0fU);
    bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
    return (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
}

INLINE float inverse_sqrt(float value) {
    return 1.0f / sqrtf(value);
}

/* A CPU thread has its pixels to itself. */
INLINE void atomic_add(int64_t *sum, int64_t value) {
    *sum += value;
}

INLINE void atomic_add_crowded(int64_t *sum, int64_t value) {
    *sum += value;
}

/* NOLINTBEGIN(readability-non-const-parameter): it does not see what the built-ins write. */
INLINE void shared_add(int64_t *sum, int64_t value) {
    __atomic_fetch_add(sum, value, __ATOMIC_RELAXED);
}

INLINE uint32_t shared_count(uint32_t *count) {
    return __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}
/* NOLINTEND(readability-non-const-parameter) */

INLINE uint32_t shared_peek(const uint32_t *count) {
    return __atomic_load_n(count, __ATOMIC_RELAXED);
}

#endif
