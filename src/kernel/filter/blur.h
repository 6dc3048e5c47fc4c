/* The filter's end, on either side of its FFT convolutions. Pixels offer their light to several
 * wide blurs, then each chooses a blend of the results. That gives every pixel a kernel of its own
 * from a few fixed ones, as in Fan et al. 2021, Real-time Monte Carlo Denoising with Weight Sharing
 * Kernel Prediction Network. One blur instead returns the light that the stages have lost.
 *
 * No network follows, whose half precision would magnify the transforms' rounding. */
#pragma once

#include "kernel/filter/gather.h"

/* What a pixel adds to each of its own means, so that none is 0 / 0 or mostly rounding error. */
#define DENOISE_SELF_WEIGHT 0.01f
#define LEAST_LOG_ERROR (-20.0f)
#define MOST_LOG_ERROR 1.0f

/* The terms of one head's mean: as offered, or summed under its kernel. */
typedef struct HeadTerms {
    Rgb light, guide;
} HeadTerms;

INLINE HeadTerms head_terms_madd(HeadTerms terms, float weight, HeadTerms base) {
    const HeadTerms sum = {rgb_madd(terms.light, weight, base.light),
                           rgb_madd(terms.guide, weight, base.guide)};
    return sum;
}

INLINE Rgb rgb_above_dark(Rgb light) {
    return rgb(max_float(light.r, 0.0f) + DENOISE_DARK, max_float(light.g, 0.0f) + DENOISE_DARK,
               max_float(light.b, 0.0f) + DENOISE_DARK);
}

INLINE HeadTerms head_terms_of_pixel(const DenoiseWindow *window, int head, int index) {
    const Rgb estimate = LOAD(window->estimates[0][index]).light;
    if (head == RESTORING_HEAD) {
        const HeadTerms lost = {rgb_sub(LOAD(window->raws[index]).colour, estimate),
                                rgb_above_dark(estimate)};
        return lost;
    }
    const float floor = expf(half_widen(window->weights->log_floors[head]));
    const HeadTerms lit = {estimate, rgb_add(LOAD(window->albedos[index]).albedo, rgb_grey(floor))};
    return lit;
}

/* The first of a head's three planes, at a place that may wrap round. */
INLINE BlurTerms *window_blur_terms(const DenoiseWindow *window, int head, int column, int row) {
    const int side = window->blur_side;
    return &window->blurs[(3 * head * side + (row & (side - 1))) * side + (column & (side - 1))];
}

/* The mean of a block. It has no branches, so that a GPU has all of its reads in flight at once. */
INLINE HeadTerms head_terms_of_block(const DenoiseWindow *window, int head, int left, int top) {
    HeadTerms sum = {rgb_grey(0.0f), rgb_grey(0.0f)};
    UNROLL
    for (int i = 0; i < BLUR_BLOCK * BLUR_BLOCK; i++) {
        const int x = left + i % BLUR_BLOCK, y = top + i / BLUR_BLOCK;
        const int nearest = window_neighbour(window, x, y, 0, 0);
        const float share =
            rect_holds(window->area, x, y) ? 1.0f / (BLUR_BLOCK * BLUR_BLOCK) : 0.0f;
        const HalfBits offer = window->slots[SLOT_BLUR_CHOICES][nearest].blur.offers[head];
        sum = head_terms_madd(head_terms_of_pixel(window, head, nearest),
                              share * sigmoid(half_widen(offer)), sum);
    }
    return sum;
}

/* For every place in the planes, since whatever was left in one would reach the result through the
 * transforms' rounding. */
INLINE void window_offer(const DenoiseWindow *window, int head, int column, int row) {
    const Rect blocks = window->blocks;
    HeadTerms sum = {rgb_grey(0.0f), rgb_grey(0.0f)};
    if (column < blocks.width && row < blocks.height) {
        sum = head_terms_of_block(window, head, (blocks.x + column) * BLUR_BLOCK,
                                  (blocks.y + row) * BLUR_BLOCK);
    }
    const size_t plane = (size_t)window->blur_side * window->blur_side;
    const BlurTerms red = {sum.light.r, sum.guide.r}, green = {sum.light.g, sum.guide.g},
                    blue = {sum.light.b, sum.guide.b};
    BlurTerms *terms = window_blur_terms(window, head, column, row);
    terms[0] = red;
    terms[plane] = green;
    terms[2 * plane] = blue;
}

/* Interpolated between the four nearest blocks. */
INLINE HeadTerms window_blurred(const DenoiseWindow *window, int head, int x, int y) {
    const float across = ((float)(x - window->blocks.x * BLUR_BLOCK) + 0.5f) / BLUR_BLOCK - 0.5f;
    const float down = ((float)(y - window->blocks.y * BLUR_BLOCK) + 0.5f) / BLUR_BLOCK - 0.5f;
    const size_t plane = (size_t)window->blur_side * window->blur_side;
    HeadTerms sum = {rgb_grey(0.0f), rgb_grey(0.0f)};
    UNROLL
    for (int corner = 0; corner < 4; corner++) {
        const int column = (int)floorf(across) + corner % 2, row = (int)floorf(down) + corner / 2;
        const BlurTerms *terms = window_blur_terms(window, head, column, row);
        const BlurTerms red = terms[0], green = terms[plane], blue = terms[2 * plane];
        const HeadTerms block = {rgb(red.light, green.light, blue.light),
                                 rgb(red.guide, green.guide, blue.guide)};
        const float weight =
            (1.0f - fabsf(across - (float)column)) * (1.0f - fabsf(down - (float)row));
        sum = head_terms_madd(block, weight, sum);
    }
    return sum;
}

INLINE Rgb window_smoothed(const DenoiseWindow *window, const BlurChoices *choices, int x, int y) {
    const int index = window_index(window, x, y);
    const Rgb estimate = LOAD(window->estimates[0][index]).light;
    const float rate =
        doubt_rate(choices->sensitivity, window_spp(window, x, y)) / square(light_level(estimate));
    Rgb changes = rgb_grey(0.0f);
    float total = 1.0f;
    UNROLL
    for (int head = 0; head < SMOOTHING_HEADS; head++) {
        const Rgb tint = head_terms_of_pixel(window, head, index).guide;
        const HeadTerms sums = window_blurred(window, head, x, y);
        const Rgb change =
            rgb_quotient(rgb_sub(rgb_mul(tint, sums.light), rgb_mul(estimate, sums.guide)),
                         rgb_madd(tint, DENOISE_SELF_WEIGHT, sums.guide));
        const float weight = trusted_weight(half_widen(choices->scores[head]) - 2.0f,
                                            rate * rgb_square_length(change));
        changes = rgb_madd(change, weight, changes);
        total += weight;
    }
    return rgb_madd(changes, 1.0f / total, estimate);
}

/* The share by which the raw light round a pixel exceeds the estimate. Taking more than half away
 * would leave black specks beside highlights. */
INLINE Rgb window_shortfall(const DenoiseWindow *window, int x, int y) {
    const Rgb own = head_terms_of_pixel(window, RESTORING_HEAD, window_index(window, x, y)).guide;
    const HeadTerms sums = window_blurred(window, RESTORING_HEAD, x, y);
    const Rgb share = rgb_quotient(sums.light, rgb_madd(own, DENOISE_SELF_WEIGHT, sums.guide));
    return rgb(max_float(share.r, -0.5f), max_float(share.g, -0.5f), max_float(share.b, -0.5f));
}

/* Past the counts that were fitted the network expects too little error. */
INLINE float forecast_error(HalfBits forecast, float spp) {
    const float log_error = half_widen(forecast) - 4.0f - 0.75f * logf(spp);
    return expf(clamp_float(log_error, LEAST_LOG_ERROR, MOST_LOG_ERROR)) *
           sqrtf(clamp_float(spp / DENOISE_FITTED_SPP, 1.0f, 4.0f));
}

/* Past those counts the filter also yields, and most where it does not expect to beat the noise. */
INLINE float strength_past_fit(EstimateTexel estimate, float direct, float error, float spp) {
    const float light = rgb_mean(estimate.light) + direct;
    const float over_noise = error * (square(light) + DENOISE_DARK) / square(estimate.contrast);
    const float beyond = max_float(spp / DENOISE_FITTED_SPP - 1.0f, 0.0f);
    return 1.0f / (1.0f + beyond * (0.5f * square(over_noise) + 0.02f));
}

/* Pure background takes no light from its neighbours. */
INLINE void window_finish(const DenoiseWindow *window, int x, int y) {
    const DenoiseJob *job = &window->job;
    const int index = window_index(window, x, y);
    const BlurChoices choices = LOAD(window->slots[SLOT_BLUR_CHOICES][index]).blur;
    const Rgb raw = LOAD(window->raws[index]).colour;
    const Rgb smooth = window_smoothed(window, &choices, x, y);
    const Rgb restored = rgb_madd(rgb_mul(window_shortfall(window, x, y), rgb_above_dark(smooth)),
                                  sigmoid(half_widen(choices.restoration)), smooth);
    const float spp = window_spp(window, x, y), direct = window->albedos[index].direct;
    const float error = forecast_error(choices.forecast, spp);
    const float strength = sigmoid(half_widen(choices.strength) + 3.0f) *
                           strength_past_fit(LOAD(window->estimates[0][index]), direct, error, spp);
    const bool only_background = window->shapes[index].depth == 0.0f && direct > 0.0f;
    Rgb scattered = only_background ? raw : rgb_lerp(raw, restored, strength);
    if (light_kept(rgb_scale(raw, 1.001f)) < 1.0f) { /* It was cut, if rounding is allowed for. */
        scattered = rgb_add(scattered, sample_excess(job, x, y));
    }
    const size_t place = rect_index(job->area, x, y);
    const size_t first = (size_t)job->signal * job->area.width * job->area.height;
    job->output[first + place] = sample_compose(job, x, y, scattered);
    if (job->errors && job->signal == DENOISE_COLOUR) {
        job->errors[place] = error;
    }
}
