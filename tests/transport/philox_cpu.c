#include "philox_cpu.h"

PhiloxPair philox_pair_on_cpu(uint32_t seed, uint64_t subsequence, uint32_t block) {
    return philox_pair(seed, subsequence, block);
}
