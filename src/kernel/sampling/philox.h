/* Philox4x32-10 (Salmon et al. 2011): cuRAND's on the device, and the same bits on the CPU. */
#pragma once

#include "math/compat.h"

/* The first two of the four words that a counter gives. */
typedef struct PhiloxPair {
    uint32_t first, second;
} PhiloxPair;

#ifdef __CUDACC__

#include <curand_kernel.h>

OUTLINE PhiloxPair philox_pair(uint32_t seed, uint64_t subsequence, uint32_t block) {
    curandStatePhilox4_32_10_t state;
    curand_init(seed, subsequence, 4ULL * block, &state);
    const uint4 words = curand4(&state);
    const PhiloxPair pair = {words.x, words.y};
    return pair;
}

#else

/* Turns a counter into its four words, in place. */
INLINE void philox_encrypt(uint32_t words[4], uint64_t key) {
    for (uint32_t round = 0; round < 10; round++) {
        const uint64_t even = 0xd2511f53ULL * words[0];
        const uint64_t odd = 0xcd9e8d57ULL * words[2];
        words[0] = (uint32_t)(odd >> 32) ^ words[1] ^ ((uint32_t)key + round * 0x9e3779b9U);
        words[1] = (uint32_t)odd;
        words[2] =
            (uint32_t)(even >> 32) ^ words[3] ^ ((uint32_t)(key >> 32) + round * 0xbb67ae85U);
        words[3] = (uint32_t)even;
    }
}

OUTLINE PhiloxPair philox_pair(uint32_t seed, uint64_t subsequence, uint32_t block) {
    uint32_t words[4] = {block, 0, (uint32_t)subsequence, (uint32_t)(subsequence >> 32)};
    philox_encrypt(words, seed);
    const PhiloxPair pair = {words[0], words[1]};
    return pair;
}

#endif
