#include "image/display.h"

#include "base/memory.h"

float display_decode_srgb(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

float display_encode_srgb(float linear) {
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1.0f / 2.4f) - 0.055f;
}

enum {
    /* More than the curve's steepest slope in codes, so that a cell spans two codes at most. */
    SRGB_CELLS = 4096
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

uint8_t *display_encode(const Image *image, Display display, Error *error) {
    uint8_t *codes = memory_aligned(image_value_count(image), 1, error);
    if (!codes) {
        return NULL;
    }
    SrgbTable table;
    srgb_table_fill(&table);
    const float gain = exp2f(display.exposure);
    const size_t channels = (size_t)image->channels;
    const size_t count = image_pixel_count(image);
#pragma omp parallel for if (count > IMAGE_PARALLEL_PIXELS)
    for (size_t pixel = 0; pixel < count; ++pixel) {
        const float *in = image->values + pixel * channels;
        uint8_t *out = codes + pixel * channels;
        float scale = gain;
        if (channels == 4) {
            const float alpha = saturate_float(in[3]);
            scale = alpha > 0.0f ? gain / alpha : 0.0f;
            out[3] = (uint8_t)lrintf(alpha * UINT8_MAX);
        }
        const Rgb shown =
            tone_map_apply(display.tone_map, rgb_scale(rgb(in[0], in[1], in[2]), scale));
        out[0] = srgb_code(&table, shown.r);
        out[1] = srgb_code(&table, shown.g);
        out[2] = srgb_code(&table, shown.b);
    }
    return codes;
}
