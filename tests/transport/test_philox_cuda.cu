/* cuRAND's Philox on the device against the one written out for the CPU. */
#include "kernel/sampling/philox.h"

extern "C" {
#include "philox_cpu.h"
#include "support/support.h"
}

enum {
    BLOCK_SIZE = 256,
    DRAW_COUNT = 256 * BLOCK_SIZE,
};

typedef struct Draw {
    uint64_t subsequence;
    uint32_t seed, block;
    PhiloxPair pair;
} Draw;

static __global__ void draw_all(Draw *draws) {
    Draw *draw = &draws[blockIdx.x * blockDim.x + threadIdx.x];
    draw->pair = philox_pair(draw->seed, draw->subsequence, draw->block);
}

/* Half of these are at an end of the range, where a carry between words would show. */
static uint32_t random_word(uint64_t *state) {
    const float kind = random_float(state);
    const uint32_t high = (uint32_t)(random_float(state) * 0x1p16f);
    const uint32_t low = (uint32_t)(random_float(state) * 0x1p16f);
    return kind < 0.25f ? 0 : kind < 0.5f ? UINT32_MAX : high << 16 | low;
}

static void curand_gives_the_bits_of_the_cpu(void **) {
    Draw *draws;
    assert_int_equal(cudaMallocManaged(&draws, DRAW_COUNT * sizeof *draws), cudaSuccess);
    uint64_t state = 1;
    for (Draw *draw = draws; draw < draws + DRAW_COUNT; draw++) {
        const uint64_t pixel = random_word(&state);
        draw->subsequence = pixel << 32 | random_word(&state);
        draw->seed = random_word(&state);
        draw->block = random_word(&state);
    }
    draw_all<<<DRAW_COUNT / BLOCK_SIZE, BLOCK_SIZE>>>(draws);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    for (const Draw *draw = draws; draw < draws + DRAW_COUNT; draw++) {
        const PhiloxPair expected = philox_pair_on_cpu(draw->seed, draw->subsequence, draw->block);
        assert_int_equal(draw->pair.first, expected.first);
        assert_int_equal(draw->pair.second, expected.second);
    }
    assert_int_equal(cudaFree(draws), cudaSuccess);
}

int main(void) {
    int device_count;
    if (cudaGetDeviceCount(&device_count) != cudaSuccess || device_count == 0) {
        return TEST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(curand_gives_the_bits_of_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
