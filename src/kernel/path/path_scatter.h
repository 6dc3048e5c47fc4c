/* What a path does at a vertex: next-event estimation, a new direction, and Russian roulette. */
#pragma once

#include "kernel/path/path_guiding.h"

/* Which rays a stage leaves to be traced. With neither, the path is ready to finish. */
typedef struct PathRays {
    bool onward, shadow;
} PathRays;

/* A place where a path scatters: on a surface, or in a medium if `surface` is NULL. */
typedef struct PathVertex {
    const Surface *surface;
    Vec3 position, normal;
    float t, margin, bulge;
    Bsdf bsdf;
    Phase phase;
    bool starts_probe; /* It is where the camera sees the shadow floor. */
    float shadow_fade;
} PathVertex;

INLINE bool vertex_in_medium(Features features, const PathVertex *at) {
    return features & FEATURE_SCATTERING && !at->surface;
}

INLINE BsdfValue vertex_eval(Features features, const SceneView *scene, const PathVertex *at,
                             const Path *path, Vec3 wi) {
    if (!vertex_in_medium(features, at)) {
        return bsdf_eval(features, &scene->shading, &at->bsdf, wi);
    }
    BsdfValue phase;
    phase.pdf = phase_eval(at->phase, vec3_dot(path->ray.direction, wi));
    phase.value = rgb_grey(phase.pdf);
    return phase;
}

INLINE GuidedSample vertex_sample(Features features, const PathContext *context,
                                  const PathVertex *at, const VertexGuide *guide, const Path *path,
                                  Vec2 u, float u_extra) {
    if (!vertex_in_medium(features, at)) {
        return guide_sample_bsdf(features, context, guide, &at->bsdf, u, u_extra);
    }
    BsdfSample phase;
    phase.wi = phase_sample(at->phase, path->ray.direction, u);
    phase.weight = rgb_grey(1.0f);
    phase.pdf = phase_eval(at->phase, vec3_dot(path->ray.direction, phase.wi));
    phase.eta = 1.0f;
    const GuidedSample unguided = {phase, 1.0f};
    return unguided;
}

INLINE uint16_t vertex_medium_towards(Features features, const PathVertex *at, const Path *path,
                                      Vec3 direction) {
    return features & FEATURE_ABSORPTION && !vertex_in_medium(features, at)
               ? medium_beyond(at->surface, at->normal, direction, path->medium)
               : path->medium;
}

/* The cosine to a facet under which shadow rays begin to start from its bulge. */
#define BULGE_COSINE 0.1f

/* A facet would shadow itself from light that its shading normal faces, which makes a staircase
 * of the terminator. So grazing rays start from the curved surface that the mesh stands for. */
INLINE Vec3 vertex_shadow_origin(Features features, const PathVertex *at, const Path *path,
                                 Vec3 direction) {
    if (features & FEATURE_BULGES && at->bulge != 0.0f) {
        const float side = copysignf(1.0f, -vec3_dot(at->normal, path->ray.direction));
        const float cosine = side * vec3_dot(at->normal, direction);
        const float height =
            side * at->bulge * saturate_float(fmaf(cosine, -1.0f / BULGE_COSINE, 1.0f));
        if (height > 0.0f && vec3_dot(bsdf_normal(&at->bsdf), direction) > 0.0f) {
            return vec3_madd(at->normal, side * (height + at->margin), at->position);
        }
    }
    return position_lift(at->position, at->normal, at->margin, direction);
}

INLINE bool path_may_see_through(Features features, const PathContext *context, const Path *path) {
    return features & FEATURE_MATTE && context->film->matte && context->settings->see_through &&
           path_is_direct_view(features, path);
}

/* Whether the camera still looks at the background, and not at a reflection, along `direction`. */
INLINE bool vertex_is_seen_through(Features features, const PathContext *context, const Path *path,
                                   const PathVertex *at, Vec3 direction) {
    return path_may_see_through(features, context, path) && !vertex_in_medium(features, at) &&
           bsdf_passes_view(&at->bsdf, direction);
}

/* Samples a light. False if no shadow ray is to be traced. */
INLINE bool path_estimate_next_event(Features features, const PathContext *context, Path *path,
                                     const Sampler *sampler, const PathVertex *at,
                                     Receiver receiver, const VertexGuide *guide, float u_roulette,
                                     Shadow *shadow) {
    Vec2 u = sampler_stratified(sampler, DIMENSION_LIGHT);
    const float density = guide_warp_light(features, context, guide, &u);
    const LightSample light = light_sample(features, context->scene, receiver, u,
                                           sampler_plain(sampler, DIMENSION_LIGHT_SPARE));
    if (rgb_is_black(light.weight)) {
        return false;
    }
    const BsdfValue scattered = vertex_eval(features, context->scene, at, path, light.direction);
    Rgb beta = rgb_mul(path->beta, scattered.value);
    if (light.is_far && light.pdf > 0.0f &&
        vertex_is_seen_through(features, context, path, at, light.direction)) {
        (void)throughput_take_clear(&beta); /* Rays that escape count it as transparency. */
    }
    const float mis = mis_weight(light.pdf, scattered.pdf);
    Rgb radiance = clamp_indirect(context->settings, rgb_scale(rgb_mul(beta, light.weight), mis),
                                  path->depth + 1U);
    if (features & FEATURE_MATTE && at->starts_probe) {
        radiance =
            probe_expect_light(context, path, at->surface, &light, radiance, mis, at->shadow_fade);
    }
    if (features & FEATURE_GUIDING) {
        radiance = rgb_scale(radiance, 1.0f / density);
        const float weight =
            guide_roulette(features, context, guide, DRAW_LIGHT, radiance, 1.0f, u_roulette);
        radiance = rgb_scale(radiance, weight);
    }
    const Vec3 origin = vertex_shadow_origin(features, at, path, light.direction);
    const Vec3 span = vec3_sub(light.end, origin);
    shadow->ray = features & FEATURE_FAR_LIGHTS && light.is_far
                      ? ray_make(origin, light.direction, RAY_FAR)
                      : ray_make(origin, vec3_normalize(span), vec3_length(span));
    shadow->light.radiance = radiance;
    shadow->light.medium = vertex_medium_towards(features, at, path, light.direction);
    shadow->light.seed = features & FEATURE_GRID_MEDIA
                             ? (uint16_t)hash_combine(sampler->sequence, sampler->sample)
                             : 0;
    return !rgb_is_black(radiance) && shadow->ray.t_max > 0.0f;
}

/* Chosen by measuring error times time: see docs/performance.md. */
#define ROULETTE_GAIN 2.5f
/* Guiding lowers the throughput of the paths that lead to light, so there it says less. */
#define GUIDED_ROULETTE_GAIN 6.0f

/* Russian roulette. Under a sky the first scattered ray gathers direct light, so it is spared.
 * `factor` is that of the GuidedSample, which the throughput still lacks. */
INLINE bool path_survives(Features features, const PathContext *context, const PathVertex *at,
                          const VertexGuide *guide, float factor, Path *path, float u) {
    const LightView *lights = &context->scene->lights;
    const bool is_first = path->depth == 1 || (features & FEATURE_MATTE && at->starts_probe);
    const bool spared = features & FEATURE_FAR_LIGHTS && is_first &&
                        (lights->far_count > 0 || !rgb_is_black(lights->sky));
    const float throughput = rgb_largest(path->beta) * path->eta_scale;
    const float gain = context_is_guided(features, context) ? GUIDED_ROULETTE_GAIN : ROULETTE_GAIN;
    const float usual = spared ? 1.0f : min_float(gain * throughput, 1.0f);
    const float weight =
        guide_roulette(features, context, guide, DRAW_DIRECTION, path->beta, usual, u);
    path->beta = rgb_scale(path->beta, factor * weight);
    return throughput > 0.0f && weight > 0.0f;
}

/* Whether `sample` goes straight through a pane that the last vertex's shadow ray could cross. */
INLINE bool path_crosses_pane(Features features, const Path *path, const PathVertex *at,
                              const BsdfSample *sample) {
    return features & FEATURE_PANES && path->pdf > 0.0f && sample->pdf == 0.0f &&
           at->surface->flags & SURFACE_PANE && bsdf_passes_view(&at->bsdf, sample->wi);
}

INLINE uint32_t vertex_receiver_normal(Features features, const PathVertex *at, const Path *path) {
    const bool all_round = vertex_in_medium(features, at) || bsdf_transmits(&at->bsdf);
    return normal_pack(all_round
                           ? vec3(0.0f, 0.0f, 0.0f)
                           : vec3_face(bsdf_normal(&at->bsdf), vec3_negate(path->ray.direction)));
}

/* What stands for alpha keeps the samples that it would have without guiding. */
INLINE bool vertex_is_guidable(Features features, const PathContext *context, const Path *path,
                               const PathVertex *at) {
    const bool gives_alpha = path_has(features, path, PATH_PROBES_SHADOW) ||
                             path_may_see_through(features, context, path);
    return !gives_alpha && (vertex_in_medium(features, at) ||
                            (bsdf_has_smooth_lobe(&at->bsdf) && !bsdf_is_mirror_like(&at->bsdf)));
}

INLINE PathRays path_scatter(Features features, const PathContext *context, Path *path,
                             const Sampler *sampler, const PathVertex *at, Shadow *shadow) {
    const uint32_t normal = vertex_receiver_normal(features, at, path);
    const Receiver receiver = {at->position, normal_unpack(normal)};
    const VertexGuide guide = vertex_guide_find(features, context, path, receiver,
                                                vertex_is_guidable(features, context, path, at));
    const Vec2 u_roulette = sampler_stratified(sampler, DIMENSION_ROULETTE);
    PathRays rays;
    rays.shadow = (vertex_in_medium(features, at) || bsdf_has_smooth_lobe(&at->bsdf)) &&
                  path_estimate_next_event(features, context, path, sampler, at, receiver, &guide,
                                           u_roulette.y, shadow);

    const GuidedSample guided = vertex_sample(features, context, at, &guide, path,
                                              sampler_stratified(sampler, DIMENSION_DIRECTION),
                                              sampler_plain(sampler, DIMENSION_ROULETTE).y);
    const BsdfSample sample = guided.sample;
    if (features & FEATURE_MATTE) {
        if (path->depth == 0 &&
            vertex_is_seen_through(features, context, path, at, path->ray.direction)) {
            path_add_matte(&path_matte(context, path)->glass[path_half(path)], path, 1.0f);
        }
        const bool through = vertex_is_seen_through(features, context, path, at, sample.wi);
        path->sample &= ~(uint32_t)PATH_THROUGH_GLASS;
        path->sample |= through ? PATH_THROUGH_GLASS : 0;
    }
    path->medium = vertex_medium_towards(features, at, path, sample.wi);
    if (!vertex_in_medium(features, at) && path_crosses_pane(features, path, at, &sample)) {
        /* Light beyond it is weighed against that shadow ray, so the ray keeps its origin. */
        path->ray.t_min = at->t;
    } else {
        path->ray = ray_make(position_lift(at->position, at->normal, at->margin, sample.wi),
                             sample.wi, RAY_FAR);
        path->pdf = sample.pdf;
        path->normal = normal;
    }
    path->beta = rgb_mul(path->beta, sample.weight);
    path->eta_scale *= square(sample.eta);
    path->depth++;
    if (features & FEATURE_MATTE && at->starts_probe) {
        probe_expect_background(features, context, path, at->shadow_fade);
    }
    rays.onward = path_survives(features, context, at, &guide, guided.factor, path, u_roulette.x);
    return rays;
}
