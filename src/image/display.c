#include "image/display.h"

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

typedef struct Encoding {
    const Image *image;
    Display display;
    int channels;
    uint8_t *codes;
    Rgb background; /* Linear. */
    SrgbTable table;
} Encoding;

static void encode_pixels(void *context, size_t first, size_t end) {
    const Encoding *encoding = context;
    const Display display = encoding->display;
    const float gain = exp2f(display.exposure);
    const size_t in_step = (size_t)encoding->image->channels;
    const size_t out_step = (size_t)encoding->channels;
    const float *in = encoding->image->values + first * in_step;
    uint8_t *out = encoding->codes + first * out_step;
    for (size_t pixel = first; pixel < end; ++pixel, in += in_step, out += out_step) {
        const float alpha = in_step == 4 ? saturate_float(in[3]) : 1.0f;
        if (out_step == 4) {
            out[3] = display.has_background ? UINT8_MAX : (uint8_t)lrintf(alpha * UINT8_MAX);
        }
        if (alpha == 0.0f) {
            memcpy(out, display.has_background ? display.background : (uint8_t[3]){0}, 3);
            continue;
        }
        Rgb shown =
            tone_map_apply(display.tone_map, rgb_scale(rgb(in[0], in[1], in[2]), gain / alpha));
        if (display.has_background && alpha < 1.0f) {
            shown = rgb_saturate(rgb_lerp(encoding->background, shown, alpha));
        }
        out[0] = srgb_code(&encoding->table, shown.r);
        out[1] = srgb_code(&encoding->table, shown.g);
        out[2] = srgb_code(&encoding->table, shown.b);
    }
}

static float decode_code(uint8_t code) {
    return display_decode_srgb((float)code / UINT8_MAX);
}

void display_encode_into(const Image *image, Display display, int channels, uint8_t *codes) {
    const uint8_t *behind = display.background;
    Encoding encoding = {
        .image = image,
        .display = display,
        .channels = channels,
        .background = rgb(decode_code(behind[0]), decode_code(behind[1]), decode_code(behind[2])),
    };
    encoding.codes = codes;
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
