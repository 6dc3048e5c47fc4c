#include "cpu/filter_layer.h"

enum {
    RUN_PIXELS = 3 /* Their sums fill twelve of the sixteen vector registers. */
};

typedef float RunSums[RUN_PIXELS][SLAB_CHANNELS];

/* Three rows of each of a layer's input slabs, as single floats, which are replaced in turn. */
typedef struct InputRows {
    float *values;
    int left, width;
} InputRows;

void wide_weights_fill(WideWeights *wide, const DenoiseWeights *weights) {
    for (int block = 0; block < DENOISE_WEIGHT_BLOCKS; block++) {
        for (int i = 0; i < LAYER_SIDE * LAYER_ROW_TAPS * SLAB_CHANNELS; i++) {
            const int output = i % SLAB_CHANNELS, tap = i / SLAB_CHANNELS % LAYER_ROW_TAPS;
            const int row = i / (SLAB_CHANNELS * LAYER_ROW_TAPS);
            const Slab *slab = &weights->blocks[block].taps[row][tap / SLAB_CHANNELS][output];
            wide->blocks[block][row][tap][output] = half_widen(slab->values[tap % SLAB_CHANNELS]);
        }
    }
    for (int slab = 0; slab < DENOISE_BIAS_SLABS; slab++) {
        for (int i = 0; i < SLAB_CHANNELS; i++) {
            wide->biases[slab][i] = half_widen(weights->biases[slab].values[i]);
        }
    }
}

static int padded_width(int width) {
    return roundup(width, RUN_PIXELS) + LAYER_SIDE - 1;
}

size_t layer_scratch_count(int width) {
    return (size_t)LAYER_MOST_SLABS * LAYER_SIDE * padded_width(width) * SLAB_CHANNELS;
}

static float *input_at(const InputRows *rows, int slab, int x, int y) {
    const size_t row = slab * LAYER_SIDE + (y + LAYER_SIDE) % LAYER_SIDE;
    return &rows->values[(row * rows->width + x - rows->left) * SLAB_CHANNELS];
}

static Slab *slab_at(const SlabPlanes *planes, int slab, int x, int y) {
    return &planes->slabs[slab * rect_pixels(planes->area) + rect_index(planes->area, x, y)];
}

/* `values` start as zeros, which rectified channels are never below. */
static void take_maxima(const SlabPlanes *from, int slab, int x, int y, float *values) {
    if (rect_holds(from->area, x, y)) {
        const HalfBits *own = slab_at(from, slab, x, y)->values;
        for (int i = 0; i < SLAB_CHANNELS; i++) {
            values[i] = max_float(values[i], half_widen(own[i]));
        }
    }
}

static void read_input(const DenoiseLayer *layer, int slab, int x, int y, float *values) {
    if (layer->source == SOURCE_POOLED) {
        for (int corner = 0; corner < 4; corner++) {
            take_maxima(&layer->from, slab, 2 * x + corner % 2, 2 * y + corner / 2, values);
        }
        return;
    }
    const HalfBits *own = slab_at(&layer->from, slab, x, y)->values;
    for (int i = 0; i < SLAB_CHANNELS; i++) {
        values[i] = half_widen(own[i]);
    }
    if (layer->source == SOURCE_MERGED) {
        const HalfBits *coarse = slab_at(&layer->coarser, slab, x / 2, y / 2)->values;
        for (int i = 0; i < SLAB_CHANNELS; i++) {
            values[i] = half_widen(half_narrow(values[i] + half_widen(coarse[i])));
        }
    }
}

static void read_row(const DenoiseLayer *layer, Rect known, const InputRows *rows, int y) {
    for (int slab = 0; slab < layer->inputs; slab++) {
        memset(input_at(rows, slab, rows->left, y), 0,
               (size_t)rows->width * SLAB_CHANNELS * sizeof(float));
        for (int x = known.x; rect_holds(known, x, y); x++) {
            read_input(layer, slab, x, y, input_at(rows, slab, x, y));
        }
    }
}

/* Nearly all of the filter's time is spent here, and checks would keep it from being vector code.
 * The ranges that it reads are written, and so checked, elsewhere. */
__attribute__((noinline, no_sanitize("address", "undefined", "thread"))) static void
add_row(const float (*restrict taps)[SLAB_CHANNELS], const float *restrict inputs, RunSums sums) {
    RunSums own;
    memcpy(own, sums, sizeof own);
    for (int tap = 0; tap < LAYER_ROW_TAPS; tap++) {
        UNROLL
        for (int pixel = 0; pixel < RUN_PIXELS; pixel++) {
            const float input = inputs[pixel * SLAB_CHANNELS + tap];
#pragma GCC unroll 32
            for (int channel = 0; channel < SLAB_CHANNELS; channel++) {
                own[pixel][channel] = fmaf(taps[tap][channel], input, own[pixel][channel]);
            }
        }
    }
    memcpy(sums, own, sizeof own);
}

static void write_row(const WideWeights *weights, const DenoiseLayer *layer, const InputRows *rows,
                      Rect row, int slab) {
    const int first_block = layer->first_block + slab * layer->inputs;
    const float *biases = weights->biases[layer->first_bias + slab];
    const float least = layer->least;
    for (int x = row.x; x < row.x + row.width; x += RUN_PIXELS) {
        RunSums sums = {{0}};
        for (int input = 0; input < layer->inputs; input++) {
            for (int down = 0; down < LAYER_SIDE; down++) {
                add_row(weights->blocks[first_block + input][down],
                        input_at(rows, input, x - 1, row.y - 1 + down), sums);
            }
        }
        Slab *to = slab_at(&layer->to, slab, x, row.y);
        for (int pixel = 0; pixel < MIN(RUN_PIXELS, row.x + row.width - x); pixel++) {
            for (int channel = 0; channel < SLAB_CHANNELS; channel++) {
                to[pixel].values[channel] =
                    half_narrow(max_float(sums[pixel][channel] + biases[channel], least));
            }
        }
    }
}

void layer_run(const WideWeights *weights, const DenoiseLayer *layer, Rect area, float *scratch) {
    const Rect known = rect_intersect(rect_grow(area, 1), layer->to.area);
    InputRows rows = {.left = area.x - 1, .width = padded_width(area.width)};
    rows.values = scratch;
    read_row(layer, known, &rows, area.y - 1);
    read_row(layer, known, &rows, area.y);
    for (int y = area.y; y < area.y + area.height; y++) {
        read_row(layer, known, &rows, y + 1);
        for (int slab = 0; slab < layer->outputs; slab++) {
            write_row(weights, layer, &rows, (Rect){area.x, y, area.width, 1}, slab);
        }
    }
}
