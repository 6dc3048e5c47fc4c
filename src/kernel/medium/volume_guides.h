/* What the denoiser is told of a volume. Where a flight happens to end says little but its own
 * noise, which the filter would keep as detail. So guides come from even steps of optical depth. */
#pragma once

#include "kernel/medium/tracking.h"

#define GUIDE_STEP 0.5f       /* Of the majorants' optical depth. */
#define GUIDE_FEWEST_STEPS 16 /* Across the box. */
#define GUIDE_MOST_STEPS 256
#define GUIDE_OPAQUE 0.01f
#define GUIDE_FAINT 0.01f  /* A step that shows less gets no normal. */
#define GRADIENT_VOXELS 64 /* A coarser grid, or a cloud, is differenced as if it had so many. */

/* Sums over the segment, in which each point counts by how much of it shows. */
typedef struct VolumeGuides {
    Rgb albedo;
    Vec3 normal; /* The way that density falls. */
    float distance;
    Rgb clear; /* The transmittance. */
} VolumeGuides;

INLINE float volume_gradient_step(const Volume *volume, int axis) {
    return 1.0f / max_float((float)volume->density.size[axis], GRADIENT_VOXELS);
}

/* From forward differences. `extinction` is the mean of the channels at `in_box`. */
INLINE Vec3 volume_normal(const SceneView *scene, const Medium *medium, const Volume *volume,
                          Vec3 in_box, float extinction) {
    Vec3 fall = vec3(0.0f, 0.0f, 0.0f);
    NO_UNROLL
    for (int i = 0; i < 3; i++) {
        const Vec3 axis = vec3((float)(i == 0), (float)(i == 1), (float)(i == 2));
        const float step = volume_gradient_step(volume, i);
        const Coefficients next =
            volume_coefficients(scene, medium, volume, vec3_madd(axis, step, in_box));
        const float ratio = rgb_mean(rgb_add(next.sigma_a, next.sigma_s)) / extinction;
        fall = vec3_madd(axis, (1.0f - min_float(ratio, 64.0f)) / step, fall);
    }
    const Vec3 normal = affine_normal(&volume->to_box, fall);
    const float length = vec3_length(normal);
    return isfinite(length) && length > FLT_MIN ? vec3_scale(normal, 1.0f / length)
                                                : vec3(0.0f, 0.0f, 0.0f);
}

/* A flame has no albedo to speak of, so its glow stands in, brought under 1. */
INLINE Rgb glow_as_albedo(Rgb radiance) {
    return rgb_scale(radiance, 1.0f / (1.0f + rgb_largest(radiance)));
}

/* `u` places the first step. `exposure` is the film's. */
INLINE VolumeGuides volume_guides(const SceneView *scene, const Medium *shared, Ray segment,
                                  float u, float exposure) {
    const Medium medium = LOAD(*shared);
    const Volume *volume = &AT(scene->volumes, medium.volume);
    const float most = rgb_largest(medium_extinction(&medium));
    Dda walk = dda_begin(scene, volume, segment);
    const float least_rate = GUIDE_FEWEST_STEPS * GUIDE_STEP * vec3_length(walk.in_box.direction);
    VolumeGuides guides = {rgb_grey(0.0f), vec3(0.0f, 0.0f, 0.0f), 0.0f, rgb_grey(1.0f)};
    float depth = u * GUIDE_STEP;
    for (int steps = 0; dda_goes_on(&walk) && steps < GUIDE_MOST_STEPS &&
                        rgb_largest(guides.clear) > GUIDE_OPAQUE;) {
        const float rate = collision_rate(most * walk.bounds.high, least_rate);
        if (!dda_step(scene, &walk, rate, &depth)) {
            continue;
        }
        depth = GUIDE_STEP;
        steps++;
        const Vec3 p = dda_point(&walk);
        const Coefficients local = volume_coefficients(scene, &medium, volume, p);
        const Rgb extinction = rgb_add(local.sigma_a, local.sigma_s);
        const float mean = rgb_mean(extinction);
        if (!(mean > FLT_MIN)) {
            continue;
        }
        const Rgb clear = rgb_mul(guides.clear, rgb_exp(rgb_scale(extinction, -GUIDE_STEP / rate)));
        const float shown = rgb_mean(rgb_sub(guides.clear, clear));
        const Rgb glow = glow_as_albedo(rgb_scale(volume_emission(scene, volume, p), exposure));
        const Rgb albedo = rgb_add(local.sigma_s, rgb_mul(local.sigma_a, glow));
        guides.clear = clear;
        guides.albedo = rgb_madd(albedo, shown / mean, guides.albedo);
        guides.distance = fmaf(shown, walk.start + walk.t, guides.distance);
        if (shown > GUIDE_FAINT) {
            guides.normal =
                vec3_madd(volume_normal(scene, &medium, volume, p, mean), shown, guides.normal);
        }
    }
    return guides;
}
