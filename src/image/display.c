#include "image/display.h"

#include "base/memory.h"

/* Far into every curve's shoulder, and small enough to square. */
#define BRIGHTEST 1e9f

/* The curve is x (a x + b) / (x (c x + d) + e), after a scale that matches ACES's exposure. */
static const struct {
    float scale, a, b, c, d, e;
} ACES = {0.6f, 2.51f, 0.03f, 2.43f, 0.59f, 0.14f};

static float aces(float value) {
    const float x = ACES.scale * value;
    return x * (ACES.a * x + ACES.b) / (x * (ACES.c * x + ACES.d) + ACES.e);
}

float tone_map_aces_inverse(float shown) {
    const float a = ACES.a - shown * ACES.c;
    const float b = ACES.b - shown * ACES.d;
    return (sqrtf(b * b + 4.0f * a * shown * ACES.e) - b) / (2.0f * a * ACES.scale);
}

static Rgb neutral(Rgb colour) {
    const float fresnel = 0.04f;
    const float knee = 0.8f - fresnel;
    const float desaturation = 0.15f;

    const float least = min_float(colour.r, min_float(colour.g, colour.b));
    const float toe = least < 2.0f * fresnel ? least - square(least) / (4.0f * fresnel) : fresnel;
    const Rgb lowered = rgb_sub(colour, rgb_grey(toe));
    const float peak = rgb_largest(lowered);
    if (peak < knee) {
        return lowered;
    }
    const float new_peak = 1.0f - square(1.0f - knee) / (peak + 1.0f - 2.0f * knee);
    const float whiteness = 1.0f - 1.0f / (desaturation * (peak - new_peak) + 1.0f);
    return rgb_lerp(rgb_scale(lowered, new_peak / peak), rgb_grey(new_peak), whiteness);
}

Rgb tone_map_apply(ToneMap tone_map, Rgb colour) {
    const Rgb c =
        rgb(clamp_float(colour.r, 0.0f, BRIGHTEST), clamp_float(colour.g, 0.0f, BRIGHTEST),
            clamp_float(colour.b, 0.0f, BRIGHTEST));
    return rgb_saturate(tone_map == TONE_MAP_ACES      ? rgb(aces(c.r), aces(c.g), aces(c.b))
                        : tone_map == TONE_MAP_NEUTRAL ? neutral(c)
                                                       : c);
}

float display_decode_srgb(float encoded) {
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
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
