/* The CPU's Philox, for a file that nvcc compiles, where the same header gives cuRAND's. */
#pragma once

#include "kernel/sampling/philox.h"

PhiloxPair philox_pair_on_cpu(uint32_t seed, uint64_t subsequence, uint32_t block);
