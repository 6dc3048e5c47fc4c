/* A block makes one slab of output for a square of pixels, and a warp four of its rows. Each of the
 * nine taps is a product of matrices: a row's 16 pixels by 32 channels, times 32 by 32 weights.
 *
 * The order of the channels in a product is free, so long as its two sides agree. It is chosen so
 * that a lane's part of every operand and result is a quarter of a slab, as it lies in memory. */
#include "filter_layer.cuh"

#include "base/memory.h"

enum {
    LANES = 32,
    QUARTERS = sizeof(Slab) / sizeof(uint4),
    LANE_GROUPS = LANES / QUARTERS,
    COLUMN_TILES = SLAB_CHANNELS / LANE_GROUPS, /* One instruction makes 8 output channels. */
    SQUARE_SIDE = 2 * LANE_GROUPS,
    WARP_ROWS = 4,
    LAYER_THREADS = LANES * SQUARE_SIDE / WARP_ROWS,
    STAGED_SIDE = SQUARE_SIDE + LAYER_SIDE - 1,
    STAGED_QUARTERS = STAGED_SIDE * STAGED_SIDE * QUARTERS,
};

typedef struct LayerLaunch {
    DenoiseLayer layer;
    Rect area;
    const WeightBlock *blocks;
    const Slab *biases;
} LayerLaunch;

/* Eight channels. */
typedef union SlabQuarter {
    uint4 bits;
    __half2_raw pairs[4];
} SlabQuarter;

/* Of one row. A lane has two pixels, half a row apart, and a pair of channels from each tile. */
typedef struct RowSums {
    float4 tiles[COLUMN_TILES];
} RowSums;

INLINE uint4 *quarter_at(const SlabPlanes *planes, int slab, int x, int y, int quarter) {
    const Rect area = planes->area;
    const int index = (slab * area.height + y - area.y) * area.width + x - area.x;
    return (uint4 *)&planes->slabs[index] + quarter;
}

INLINE SlabQuarter quarter_read(const SlabPlanes *planes, bool is_known, int slab, int x, int y,
                                int quarter) {
    SlabQuarter read;
    read.bits = is_known ? __ldg(quarter_at(planes, slab, x, y, quarter)) : make_uint4(0, 0, 0, 0);
    return read;
}

template <InputSource source>
INLINE uint4 input_quarter(const DenoiseLayer *layer, int slab, int x, int y, int quarter) {
    const bool is_known = rect_holds(layer->to.area, x, y);
    SlabQuarter result =
        quarter_read(&layer->from, is_known && source != SOURCE_POOLED, slab, x, y, quarter);
    if (source == SOURCE_MERGED) {
        const SlabQuarter coarse =
            quarter_read(&layer->coarser, is_known, slab, x >> 1, y >> 1, quarter);
        UNROLL
        for (int i = 0; i < 4; i++) {
            result.pairs[i] = __hadd2(result.pairs[i], coarse.pairs[i]);
        }
    }
    UNROLL
    for (int corner = 0; source == SOURCE_POOLED && corner < 4; corner++) {
        const int fine_x = 2 * x + corner % 2, fine_y = 2 * y + corner / 2;
        const SlabQuarter fine =
            quarter_read(&layer->from, rect_holds(layer->from.area, fine_x, fine_y), slab, fine_x,
                         fine_y, quarter);
        UNROLL
        for (int i = 0; i < 4; i++) {
            result.pairs[i] = __hmax2(result.pairs[i], fine.pairs[i]);
        }
    }
    return result.bits;
}

/* Pixels that no step has written reach only results that are not stored. */
template <InputSource source>
INLINE void stage_input(const DenoiseLayer *layer, int slab, int left, int top, uint4 *staged) {
    UNROLL
    for (int first = 0; first < STAGED_QUARTERS; first += LAYER_THREADS) {
        const unsigned index = first + threadIdx.x, pixel = index / QUARTERS;
        if (first + LAYER_THREADS <= STAGED_QUARTERS || index < STAGED_QUARTERS) {
            staged[index] = input_quarter<source>(
                layer, slab, left - 1 + (int)(pixel % STAGED_SIDE),
                top - 1 + (int)(pixel / STAGED_SIDE), (int)(index % QUARTERS));
        }
    }
}

/* Adds 16 channels. Each operand is four of them: of the lane's two pixels, and of its weights. */
INLINE void multiply_add(float4 *sums, uint2 first, uint2 second, uint2 weights) {
#if __CUDA_ARCH__ >= 800
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums->x), "+f"(sums->y), "+f"(sums->z), "+f"(sums->w)
        : "r"(first.x), "r"(second.x), "r"(first.y), "r"(second.y), "r"(weights.x), "r"(weights.y));
#else
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
        : "+&f"(sums->x), "+&f"(sums->y), "+&f"(sums->z), "+&f"(sums->w)
        : "r"(first.x), "r"(second.x), "r"(first.y), "r"(second.y), "r"(weights.x), "r"(weights.y));
#endif
}

INLINE void add_tap(RowSums *sums, uint4 first, uint4 second, const uint4 weights[COLUMN_TILES]) {
    UNROLL
    for (int tile = 0; tile < COLUMN_TILES; tile++) {
        multiply_add(&sums->tiles[tile], make_uint2(first.x, first.y),
                     make_uint2(second.x, second.y), make_uint2(weights[tile].x, weights[tile].y));
    }
    UNROLL
    for (int tile = 0; tile < COLUMN_TILES; tile++) {
        multiply_add(&sums->tiles[tile], make_uint2(first.z, first.w),
                     make_uint2(second.z, second.w), make_uint2(weights[tile].z, weights[tile].w));
    }
}

/* The three taps of one column, so that each row that is read serves up to three of the warp's.
 * `staged` is the lane's quarter of the first of those rows. */
INLINE void add_column(RowSums sums[WARP_ROWS], const WeightBlock *block, int column,
                       const uint4 *staged) {
    const unsigned lane = threadIdx.x % LANES, group = lane / QUARTERS;
    uint4 weights[LAYER_SIDE][COLUMN_TILES];
    UNROLL
    for (int i = 0; i < LAYER_SIDE * COLUMN_TILES; i++) {
        const int down = i / COLUMN_TILES, tile = i % COLUMN_TILES;
        const Slab *output = &block->taps[down][column][group / 2 * 8 + 2 * tile + group % 2];
        weights[down][tile] = __ldg((const uint4 *)output + lane % QUARTERS);
    }
    UNROLL
    for (int row = 0; row < WARP_ROWS + LAYER_SIDE - 1; row++) {
        const uint4 *pixels = &staged[(row * STAGED_SIDE + column) * QUARTERS];
        const uint4 first = pixels[0], second = pixels[LANES];
        UNROLL
        for (int down = 0; down < LAYER_SIDE; down++) {
            if (row >= down && row - down < WARP_ROWS) {
                add_tap(&sums[row - down], first, second, weights[down]);
            }
        }
    }
}

INLINE void store_row(const LayerLaunch *launch, const RowSums *sums, SlabQuarter biases, int left,
                      int y) {
    const int lane = (int)(threadIdx.x % LANES);
    const float least = launch->layer.least;
    UNROLL
    for (int pixel = 0; pixel < 2; pixel++) {
        SlabQuarter result;
        UNROLL
        for (int tile = 0; tile < COLUMN_TILES; tile++) {
            const float4 sum = sums->tiles[tile];
            const float2 bias = __half22float2(biases.pairs[tile]);
            result.pairs[tile] = __floats2half2_rn(fmaxf((pixel ? sum.z : sum.x) + bias.x, least),
                                                   fmaxf((pixel ? sum.w : sum.y) + bias.y, least));
        }
        const int x = left + pixel * LANE_GROUPS + lane / QUARTERS;
        if (rect_holds(launch->area, x, y)) {
            *quarter_at(&launch->layer.to, (int)blockIdx.x, x, y, lane % QUARTERS) = result.bits;
        }
    }
}

template <InputSource source>
static __global__ void __launch_bounds__(LAYER_THREADS, 3)
    filter_layer(const __grid_constant__ LayerLaunch launch) {
    __shared__ uint4 staged[STAGED_QUARTERS];
    const int left = launch.area.x + (int)blockIdx.y * SQUARE_SIDE;
    const int top = launch.area.y + (int)blockIdx.z * SQUARE_SIDE;
    const int first_row = (int)(threadIdx.x / LANES) * WARP_ROWS;
    RowSums sums[WARP_ROWS] = {};
    for (int slab = 0; slab < launch.layer.inputs; slab++) {
        __syncthreads();
        stage_input<source>(&launch.layer, slab, left, top, staged);
        __syncthreads();
        UNROLL
        for (int column = 0; column < LAYER_SIDE; column++) {
            add_column(sums, &launch.blocks[blockIdx.x * launch.layer.inputs + slab], column,
                       &staged[first_row * STAGED_SIDE * QUARTERS + threadIdx.x % LANES]);
        }
    }
    SlabQuarter biases;
    biases.bits = __ldg((const uint4 *)&launch.biases[blockIdx.x] + threadIdx.x % QUARTERS);
    UNROLL
    for (int row = 0; row < WARP_ROWS; row++) {
        store_row(&launch, &sums[row], biases, left, top + first_row + row);
    }
}

static void (*const layer_kernels[])(LayerLaunch) = {
    filter_layer<SOURCE_PLAIN>, filter_layer<SOURCE_POOLED>, filter_layer<SOURCE_MERGED>};

cudaError_t layer_load_kernels(void) {
    cudaFuncAttributes attributes;
    cudaError_t result = cudaSuccess;
    for (size_t i = 0; result == cudaSuccess && i < COUNT_OF(layer_kernels); i++) {
        result = cudaFuncGetAttributes(&attributes, layer_kernels[i]);
    }
    return result;
}

void layer_launch(const DenoiseWeights *weights, const DenoiseLayer *layer, Rect area,
                  cudaStream_t stream) {
    const LayerLaunch launch = {*layer, area, &weights->blocks[layer->first_block],
                                &weights->biases[layer->first_bias]};
    const dim3 grid(layer->outputs, howmany(area.width, SQUARE_SIDE),
                    howmany(area.height, SQUARE_SIDE));
    layer_kernels[layer->source]<<<grid, LAYER_THREADS, 0, stream>>>(launch);
}
