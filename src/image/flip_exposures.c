#include "base/memory.h"
#include "image/flip.h"
#include "image/tone_map.h"

#define WELL_EXPOSED 0.85f /* What the tone curve should make of the pixel that is exposed for. */
#define BLACK_SHARE 1e-5f  /* Of white: anything darker is rounding, not picture. */
#define DIMMEST_PICTURE 1e-20f

enum {
    MAX_EXPOSURES = 20 /* Past this many stops, the steps widen so that the time is bounded. */
};

static size_t count_up_to(const float *values, size_t count, float limit) {
    size_t found = 0;
#pragma omp simd reduction(+ : found)
    for (size_t i = 0; i < count; ++i) {
        found += values[i] <= limit;
    }
    return found;
}

/* The value that sorting would put at `rank`. Floats from 0 up sort as their bits do. */
static float value_at_rank(const float *values, size_t count, size_t rank) {
    uint32_t low = 0;
    uint32_t high = float_bits(FLT_MAX);
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (count_up_to(values, count, float_from_bits(middle)) > rank) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return float_from_bits(low);
}

static float exposure_for(float luminance) {
    return log2f(tone_map_aces_inverse(WELL_EXPOSED) / luminance);
}

/* The paper's median is 0 in a mostly black image. Here it is then the median of what is not black,
 * and no brighter than white, so that stray light on the background still shows. */
static FlipExposures exposures_for(const float *luminances, size_t count, float brightest) {
    if (brightest < DIMMEST_PICTURE) {
        return (FlipExposures){0.0f, 0.0f, 1};
    }
    const size_t black = count_up_to(luminances, count, BLACK_SHARE * min_float(brightest, 1.0f));
    const float median =
        black <= count / 2 ? value_at_rank(luminances, count, count / 2)
                           : min_float(value_at_rank(luminances, count, (black + count) / 2), 1.0f);
    const float start = exposure_for(brightest);
    const float stop = exposure_for(median);
    return (FlipExposures){start, stop, clamp_int((int)ceilf(stop - start), 2, MAX_EXPOSURES)};
}

bool flip_choose_exposures(const Image *reference, FlipExposures *exposures, Error *error) {
    const size_t count = image_pixel_count(reference);
    float *luminances = memory_aligned(count, sizeof *luminances, error);
    if (!luminances) {
        return false;
    }
    float brightest = 0.0f;
    for (size_t pixel = 0; pixel < count; ++pixel) {
        const float *value = reference->values + pixel * (size_t)reference->channels;
        luminances[pixel] = min_float(rgb_luminance(rgb(value[0], value[1], value[2])), FLT_MAX);
        brightest = max_float(luminances[pixel], brightest);
    }
    *exposures = exposures_for(luminances, count, brightest);
    free(luminances);
    return true;
}
