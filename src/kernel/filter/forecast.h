/* The error that the filter has left in a pixel, bias included, as a last network expects it. */
#pragma once

#include "kernel/filter/stage.h"

#define LEAST_LOG_ERROR (-20.0f)
#define MOST_LOG_ERROR 1.0f

typedef union Outlook {
    struct {
        float state[DENOISE_STATE];
        Progress progress;
        float noise, direct_edge, scattered_share, spp;
    } named;
    float values[OUTLOOK_SIZE];
} Outlook;
ASSERT_FULLY_NAMED(Outlook);

INLINE float direct_level(const DenoiseSample *sample) {
    return max_float(rgb_mean(sample->direct), 0.0f);
}

/* Direct light goes round the filter, and is noisy where it differs from its neighbours'. */
INLINE float direct_edge(const DenoiseSample *centre, int stride) {
    float sum = 0.0f;
    for (int i = 0; i < DENOISE_NEIGHBOURS; i++) {
        sum += fabsf(direct_level(sample_neighbour(centre, stride, i)) - direct_level(centre));
    }
    return sum / DENOISE_NEIGHBOURS;
}

/* As `DenoiseJob.errors`, for a pixel that has been through every stage. */
INLINE float forecast_error(const float *weights, const DenoisePixel *pixel,
                            const DenoiseSample *centre, int stride, float spp) {
    const float light = light_level(pixel->estimate), whole = light + direct_level(centre);
    Outlook outlook;
    memcpy(outlook.named.state, pixel->state, sizeof pixel->state);
    outlook.named.progress = stage_progress(pixel, sqrtf(spp));
    outlook.named.noise = 0.5f * logf(pixel->contrast / light) + 1.0f;
    outlook.named.direct_edge =
        0.5f * logf(direct_edge(centre, stride) / whole + DENOISE_QUIET) + 1.0f;
    outlook.named.scattered_share = 0.5f * logf(light / whole) + 1.0f;
    outlook.named.spp = 0.5f * logf(spp) - 1.5f;
    float log_error = -4.0f - 0.75f * logf(spp);
    block_apply(weights, outlook.values, OUTLOOK_SIZE, &log_error, 1);
    return expf(clamp_float(log_error, LEAST_LOG_ERROR, MOST_LOG_ERROR));
}
