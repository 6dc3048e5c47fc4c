/* What sampling any light gives. */
#pragma once

#include "math/rgb.h"
#include "math/vec.h"

typedef struct LightSample {
    Vec3 direction; /* Unit, towards the light. */
    bool is_far;
    Vec3 end;   /* Of a near light: just clear of the point that was sampled. */
    Rgb weight; /* Radiance over density; black for no sample. */
    float pdf;  /* Per solid angle, or 0 if no ray could hit this light. */
} LightSample;

INLINE LightSample light_sample_none(void) {
    const LightSample none = {
        {0.0f, 0.0f, 1.0f}, true, {0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}, 0.0f};
    return none;
}

/* Allows for the chance with which its light was chosen. */
INLINE LightSample light_sample_chosen(LightSample sample, float probability) {
    sample.weight = rgb_scale(sample.weight, 1.0f / probability);
    sample.pdf *= probability;
    return sample;
}

/* Veach's power heuristic for the strategy that was used. A density of 0 for it is a delta. */
INLINE float mis_weight(float used_pdf, float other_pdf) {
    return used_pdf > 0.0f ? 1.0f / (1.0f + square(other_pdf / used_pdf)) : 1.0f;
}
