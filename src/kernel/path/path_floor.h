/* The shadow floor. To every ray but the camera's it is a plain grey floor.
 *
 * A path from the camera that meets it becomes a probe. It scatters as any other, but counts each
 * sample of direct light twice: as it would be with nothing in the way, and as it arrives. The
 * shadow is the ratio of what is lost to the whole, as in Heitz, Hill and McGuire 2018, Combining
 * Analytic Direct Illumination and Stochastic Shadows, so an open floor has no noise at all.
 * Light that comes by way of the model, through glass or off its sides, lightens the shadow. */
#pragma once

#include "kernel/path/path_light.h"

/* In radii of the model. A sky's shadow has no end, and nor has that of a lamp's own shade. */
#define SHADOW_FADE_START 0.5f
#define SHADOW_FADE_END 1.8f

INLINE float shadow_fade(Vec2 uv) {
    const float distance = sqrtf(fmaf(uv.x, uv.x, uv.y * uv.y));
    const float left = saturate_float((SHADOW_FADE_END - distance) *
                                      (1.0f / (SHADOW_FADE_END - SHADOW_FADE_START)));
    return square(left) * fmaf(-2.0f, left, 3.0f);
}

/* The picture's sample ends here, as if the floor were not there. */
INLINE void path_become_probe(Features features, const PathContext *context, Path *path) {
    Rgb tint = path->beta;
    const float clear = throughput_take_clear(&tint) * path->eta_scale;
    path_escape(features, context, path);
    path_add_scattered(context, path);
    path_add_matte(&path_matte(context, path)->floor[path_half(path)], path, clear);
    path->sample &= ~(uint32_t)(PATH_NEEDS_GUIDES | PATH_THROUGH_GLASS);
    path->sample |= PATH_PROBES_SHADOW;
    path->beta = rgb_grey(clear);
    path->eta_scale = 1.0f;
    path->radiance = rgb_grey(0.0f);
}

/* A probe's radiance starts as a debt, which the light that arrives pays off. */
INLINE void probe_expect(const PathContext *context, Path *path, Rgb unshadowed, float fade) {
    path_add_matte(&path_matte(context, path)->unshadowed[path_half(path)], path,
                   rgb_mean(unshadowed) * context->settings->exposure);
    path->radiance = rgb_sub(path->radiance, rgb_scale(unshadowed, fade));
}

/* For next-event estimation, which gave `radiance` with the weight `mis`. Returns it faded. */
INLINE Rgb probe_expect_light(const PathContext *context, Path *path, const Surface *floor,
                              const LightSample *light, Rgb radiance, float mis, float fade) {
    /* No ray finds a shape as it would be with nothing in the way, so this sample stands alone.
     * But what glows in a model would not be there without it. */
    const bool is_shape = !light->is_far && light->pdf > 0.0f;
    const bool counts = !is_shape || (mis > 0.0f && !(floor->flags & SURFACE_OF_MODEL));
    const float whole = !counts ? 0.0f : is_shape ? 1.0f / mis : 1.0f;
    /* The sun's shadow ends by itself. */
    fade = light->is_far && light->pdf == 0.0f ? 1.0f : fade;
    probe_expect(context, path, rgb_scale(radiance, whole), fade);
    return rgb_scale(radiance, fade);
}

/* For the ray that leaves the floor. */
INLINE void probe_expect_background(Features features, const PathContext *context, Path *path,
                                    float fade) {
    const Rgb background = path_background(features, context->scene, path);
    probe_expect(context, path, rgb_mul(path->beta, background), fade);
    path->beta = rgb_scale(path->beta, fade);
}
