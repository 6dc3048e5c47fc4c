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

/* These take finite numbers only, and so need no branches and become vector code. */
INLINE float half_widen(HalfBits bits) {
    return float_from_bits((bits & 0x8000U) << 16 | (bits & 0x7fffU) << 13) * 0x1p112f;
}

INLINE HalfBits half_narrow(float value) {
    const float size = min_float(fabsf(value), 65504.0f);
    /* The last bit of the sum has the worth of the half's, so the addition rounds as it would. */
    const float shift =
        max_float(float_from_bits(float_bits(size) & 0x7f800000U), 0x1p-14f) * 0x1p13f;
    const float rounded = (size + shift) - shift;
    return (HalfBits)((float_bits(value) >> 16 & 0x8000U) | float_bits(rounded * 0x1p-112f) >> 13);
}

#endif
