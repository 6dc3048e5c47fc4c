/* IEEE half precision, in which the networks keep their weights and their planes. */
#pragma once

#include "math/compat.h"

typedef uint16_t HalfBits;

#ifdef __CUDACC__

#include <cuda_fp16.h>

INLINE float half_widen(HalfBits bits) {
    return __half2float(__ushort_as_half(bits));
}

INLINE HalfBits half_narrow(float value) {
    return __half_as_ushort(__float2half_rn(value));
}

#else

#include <sys/param.h>

/* These take finite numbers only. They compare no floats, which GCC would branch on, and so become
 * vector code. */
INLINE float half_widen(HalfBits bits) {
    return float_from_bits((bits & 0x8000U) << 16 | (bits & 0x7fffU) << 13) * 0x1p112f;
}

INLINE HalfBits half_narrow(float value) {
    const uint32_t largest = float_bits(65504.0f), least_normal = float_bits(0x1p-14f);
    const uint32_t bits = MIN(float_bits(value) & 0x7fffffffU, largest);
    /* The last bit of the sum has the worth of the half's, so the addition rounds as it would. */
    const float shift = float_from_bits(MAX(bits & 0x7f800000U, least_normal) + (13U << 23));
    const float rounded = (float_from_bits(bits) + shift) - shift;
    return (HalfBits)((float_bits(value) >> 16 & 0x8000U) | float_bits(rounded * 0x1p-112f) >> 13);
}

#endif
