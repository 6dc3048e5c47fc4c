/* Integer hashing, and bits as numbers in [0, 1). */
#pragma once

#include "math/compat.h"

/* A bijection. The constants are those of Wellons's lowbias32. */
INLINE uint32_t hash_mix(uint32_t x) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

INLINE uint32_t hash_combine(uint32_t hash, uint32_t value) {
    return hash_mix(hash + value * 0x9e3779b9U);
}

/* From the upper 23 bits, with no conversion instruction. */
INLINE float unit_float(uint32_t bits) {
    return float_from_bits(0x3f800000U | bits >> 9) - 1.0f;
}
