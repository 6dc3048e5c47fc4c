#include "image/display.h"

#include <sys/param.h>

#include "base/memory.h"
#include "base/parallel.h"

float display_decode_srgb(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

float display_encode_srgb(float linear) {
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1.0f / 2.4f) - 0.055f;
}

enum {
    /* More than the curve's steepest slope in codes, so that a cell spans two codes at most. */
    SRGB_CELLS = 4096,
    BLOCK_PIXELS = 32,
};

/* Rounds to the nearest sRGB code without a call to powf. */
typedef struct SrgbTable {
    uint8_t first_code[SRGB_CELLS + 1];
    float code_end[UINT8_MAX + 1];
} SrgbTable;

static void srgb_table_fill(SrgbTable *table) {
    for (int code = 0; code <= UINT8_MAX; ++code) {
        table->code_end[code] = display_decode_srgb(((float)code + 0.5f) / UINT8_MAX);
    }
    uint8_t code = 0;
    for (int cell = 0; cell <= SRGB_CELLS; ++cell) {
        if ((float)cell / SRGB_CELLS >= table->code_end[code]) {
            ++code;
        }
        table->first_code[cell] = code;
    }
}

static uint8_t srgb_code(const SrgbTable *table, float value) {
    const uint8_t code = table->first_code[(int)(value * SRGB_CELLS)];
    return (uint8_t)(code + (value >= table->code_end[code]));
}

typedef struct DisplayEncoding {
    const Image *image;
    Display display;
    int channels;
    uint8_t *codes;
    float gain;
    Rgb background;                  /* Linear. */
    uint8_t clear[4 * BLOCK_PIXELS]; /* The codes of a block with no alpha. */
    SrgbTable table;
} DisplayEncoding;

/* A few pixels, a channel after another, so that loops over them are vectorised. */
typedef struct PixelBlock {
    float r[BLOCK_PIXELS], g[BLOCK_PIXELS], b[BLOCK_PIXELS], alpha[BLOCK_PIXELS];
} PixelBlock;

/* Says whether any of them shows. */
static bool block_load(PixelBlock *block, const float *in, size_t channels, size_t count) {
    bool shows = false;
    for (size_t i = 0; i < count; ++i, in += channels) {
        block->r[i] = in[0];
        block->g[i] = in[1];
        block->b[i] = in[2];
        block->alpha[i] = channels == 4 ? in[3] : 1.0f;
        shows |= block->alpha[i] > 0.0f;
    }
    return shows;
}

static inline __attribute__((always_inline)) void
block_show(PixelBlock *block, const DisplayEncoding *encoding, ToneMap tone_map) {
    const float gain = encoding->gain;
    const Rgb background = encoding->background;
    const float least_cover = encoding->display.has_background ? 0.0f : 1.0f;
#pragma omp simd
    for (size_t i = 0; i < BLOCK_PIXELS; ++i) {
        const float alpha = saturate_float(block->alpha[i]);
        const float scale = alpha > 0.0f ? gain / alpha : 0.0f;
        const float cover = max_float(alpha, least_cover);
        const Rgb shown =
            tone_map_apply(tone_map, rgb_scale(rgb(block->r[i], block->g[i], block->b[i]), scale));
        block->r[i] = min_float(cover * shown.r + (1.0f - cover) * background.r, 1.0f);
        block->g[i] = min_float(cover * shown.g + (1.0f - cover) * background.g, 1.0f);
        block->b[i] = min_float(cover * shown.b + (1.0f - cover) * background.b, 1.0f);
        block->alpha[i] = rintf(max_float(alpha, 1.0f - least_cover) * UINT8_MAX);
    }
}

static void block_store(const PixelBlock *block, const SrgbTable *table, size_t channels,
                        size_t count, uint8_t *restrict out) {
    for (size_t i = 0; i < count; ++i, out += channels) {
        out[channels - 1] = (uint8_t)block->alpha[i];
        out[0] = srgb_code(table, block->r[i]);
        out[1] = srgb_code(table, block->g[i]);
        out[2] = srgb_code(table, block->b[i]);
    }
}

static void encode_pixels(void *context, size_t first, size_t end) {
    const DisplayEncoding *encoding = context;
    const size_t in_step = (size_t)encoding->image->channels;
    const size_t out_step = (size_t)encoding->channels;
    PixelBlock block = {0};
    for (size_t pixel = first; pixel < end; pixel += BLOCK_PIXELS) {
        const size_t count = MIN(end - pixel, BLOCK_PIXELS);
        uint8_t *out = encoding->codes + pixel * out_step;
        if (!block_load(&block, encoding->image->values + pixel * in_step, in_step, count)) {
            memcpy(out, encoding->clear, count * out_step);
            continue;
        }
        if (encoding->display.tone_map == TONE_MAP_NEUTRAL) {
            block_show(&block, encoding, TONE_MAP_NEUTRAL);
        } else if (encoding->display.tone_map == TONE_MAP_ACES) {
            block_show(&block, encoding, TONE_MAP_ACES);
        } else {
            block_show(&block, encoding, TONE_MAP_CLAMP);
        }
        block_store(&block, &encoding->table, out_step, count, out);
    }
}

static float decode_code(uint8_t code) {
    return display_decode_srgb((float)code / UINT8_MAX);
}

void display_encode_into(const Image *image, Display display, int channels, uint8_t *codes) {
    const uint8_t *behind = display.background;
    DisplayEncoding encoding = {
        .image = image,
        .display = display,
        .channels = channels,
        .gain = exp2f(display.exposure),
        .background = rgb(decode_code(behind[0]), decode_code(behind[1]), decode_code(behind[2])),
    };
    encoding.codes = codes;
    for (int i = 0; display.has_background && i < channels * BLOCK_PIXELS; ++i) {
        encoding.clear[i] = i % channels < 3 ? behind[i % channels] : UINT8_MAX;
    }
    srgb_table_fill(&encoding.table);
    parallel_ranges(image_pixel_count(image), IMAGE_PARALLEL_PIXELS, encode_pixels, &encoding);
}

uint8_t *display_encode(const Image *image, Display display, Error *error) {
    uint8_t *codes = memory_aligned(image_value_count(image), 1, error);
    if (codes) {
        display_encode_into(image, display, image->channels, codes);
    }
    return codes;
}
