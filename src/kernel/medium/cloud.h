/* The density of pbrt's procedural cloud: solid below, and thinning noise above. */
#pragma once

#include "kernel/medium/medium_types.h"
#include "kernel/texture/noise.h"

#define CLOUD_GAIN 4.5f
#define CLOUD_MOST_NOISE 1.01f /* Half of five octaves, each within 1.04 of zero. */
#define CLOUD_GRADIENT_STEP 0.01f

/* By forward differences. One copy of the noise serves all four points. */
INLINE Vec3 cloud_noise_gradient(Vec3 p) {
    Vec3 gradient = vec3(0.0f, 0.0f, 0.0f);
    NO_UNROLL
    for (int i = 0; i < 4; i++) {
        const Vec3 axis = vec3((float)(i == 0), (float)(i == 1), (float)(i == 2));
        const float noise = perlin_noise(vec3_madd(axis, CLOUD_GRADIENT_STEP, p));
        gradient = vec3_madd(i < 3 ? axis : vec3(-1.0f, -1.0f, -1.0f), noise, gradient);
    }
    return vec3_scale(gradient, 1.0f / CLOUD_GRADIENT_STEP);
}

/* The density that there is at a height without any noise. */
INLINE float cloud_base(float height) {
    return saturate_float(fmaf(height, -2.0f, 1.0f));
}

INLINE float cloud_over_base(const Cloud *cloud, float height, float noise) {
    const float wisps = saturate_float(CLOUD_GAIN * (1.0f - height) * cloud->density * noise);
    return min_float(wisps + cloud_base(height), 1.0f);
}

INLINE float cloud_density(const Cloud *cloud, Vec3 p) {
    Vec3 q = vec3_scale(p, cloud->frequency);
    float strength = 0.05f * cloud->wispiness, frequency = 10.0f;
    const int warps = strength > 0.0f ? 2 : 0;
    NO_UNROLL
    for (int i = 0; i < warps; i++) {
        q = vec3_madd(cloud_noise_gradient(vec3_scale(q, frequency)), strength, q);
        strength *= 0.5f;
        frequency *= NOISE_LACUNARITY;
    }
    return cloud_over_base(cloud, p.y, 0.5f * noise_fbm(q, 0.5f, 5.0f));
}

/* Between two heights, the lower first. */
INLINE Majorant cloud_majorant(const Cloud *cloud, float bottom, float top) {
    const float reach = max_float(fabsf(1.0f - bottom), fabsf(1.0f - top));
    const float wisps = CLOUD_GAIN * CLOUD_MOST_NOISE * reach * fabsf(cloud->density);
    const Majorant bounds = {cloud_base(top), min_float(wisps + cloud_base(bottom), 1.0f)};
    return bounds;
}
