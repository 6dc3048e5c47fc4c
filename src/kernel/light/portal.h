/* A sky that is black except through its portals.
 *
 * A sample goes through a portal, chosen by the light that an even sky would bring through it. A
 * map draws a second one by its own brightness, which finds a sun, and one of the two is kept
 * (Talbot et al. 2005, Importance Resampling). So no portal needs a table of its own. */
#pragma once

#include "kernel/light/light_far.h"
#include "kernel/light/light_shapes.h"
#include "kernel/light/light_tree.h"

#define PORTAL_OVERLAP 1e-6f      /* So that no ray slips between a window's two triangles. */
#define PORTAL_LEAST_COSINE 0.05f /* The receiver's normal is only about right. */

INLINE float receiver_cosine(Receiver receiver, Vec3 direction) {
    const bool all_round = vec3_dot(receiver.normal, receiver.normal) == 0.0f;
    return all_round ? 1.0f : max_float(vec3_dot(receiver.normal, direction), 0.0f);
}

INLINE Vec3 portal_winding(const Portal *portal) {
    return vec3_cross(vec3_sub(portal->corners[1], portal->corners[0]),
                      vec3_sub(portal->corners[2], portal->corners[0]));
}

/* In proportion to its solid angle, times the mean cosine at its corners. 0 from outside. */
OUTLINE float portal_importance(const Portal *portal, Receiver receiver) {
    float volume =
        vec3_dot(portal_winding(portal), vec3_sub(portal->corners[0], receiver.position));
    if (!(volume > 0.0f)) {
        return 0.0f;
    }
    Vec3 ways[3];
    float facing = 0.0f;
    UNROLL
    for (int i = 0; i < 3; i++) {
        const Vec3 offset = vec3_sub(portal->corners[i], receiver.position);
        const float shrink = inverse_sqrt(vec3_dot(offset, offset));
        ways[i] = vec3_scale(offset, shrink);
        volume *= shrink;
        facing += receiver_cosine(receiver, ways[i]);
    }
    const float cosines =
        vec3_dot(ways[0], vec3_add(ways[1], ways[2])) + vec3_dot(ways[1], ways[2]);
    return max_float(facing * atan2f(volume, 1.0f + cosines), 0.0f);
}

INLINE float portals_importance(const LightView *lights, const FarLight *light, Receiver receiver) {
    float total = 0.0f;
    for (uint32_t i = 0; i < light->portal_count; i++) {
        total += portal_importance(&AT(lights->portals, light->first_portal + i), receiver);
    }
    return total;
}

/* Whether a ray goes out through it, and where. */
INLINE bool portal_is_crossed(const Portal *portal, Vec3 from, Vec3 direction, Vec3 *position) {
    const Vec3 winding = portal_winding(portal);
    const float height = vec3_dot(winding, vec3_sub(portal->corners[0], from));
    const float approach = vec3_dot(winding, direction);
    if (!(height > 0.0f && approach > 0.0f)) {
        return false;
    }
    *position = vec3_madd(direction, height / approach, from);
    const Vec2 w = triangle_weights_at(portal->corners, *position);
    return w.x >= -PORTAL_OVERLAP && w.y >= -PORTAL_OVERLAP && w.x + w.y <= 1.0f + PORTAL_OVERLAP;
}

/* The sky along `direction`, once however many portals lie that way. The density is the sum of
 * those of both kinds of sample; it is 0 if `total`, from `portals_importance`, is. */
OUTLINE SkyValue portal_sky_along(const LightView *lights, const FarLight *light, Receiver receiver,
                                  float total, Vec3 direction) {
    bool is_open = false;
    float pdf = 0.0f;
    for (uint32_t i = 0; i < light->portal_count; i++) {
        const Portal *portal = &AT(lights->portals, light->first_portal + i);
        Vec3 position;
        if (!portal_is_crossed(portal, receiver.position, direction, &position)) {
            continue;
        }
        is_open = true;
        if (total > 0.0f) {
            const Portal copy = *portal; /* Else GCC, with sanitizers, sees an overrun. */
            const TriangleView view = triangle_view(copy.corners, receiver.position);
            pdf = fmaf(portal_importance(portal, receiver) / total,
                       triangle_view_pdf(&view, receiver.position, position), pdf);
        }
    }
    SkyValue value = {is_open ? light->strength : rgb_grey(0.0f), 0.0f};
    if (is_open && light->kind == FAR_PORTAL_MAP) {
        value = environment_along(lights, light, receiver.normal, direction);
    }
    value.pdf = total > 0.0f ? max_float(value.pdf + pdf, 0.0f) : 0.0f;
    return value;
}

/* `total` must be above 0. */
INLINE Vec3 portal_direction(const LightView *lights, const FarLight *light, Receiver receiver,
                             float total, Vec2 u) {
    uint32_t chosen = light->first_portal;
    float left = u.x * total;
    for (uint32_t i = 0; i < light->portal_count && left >= 0.0f; i++) {
        const float importance =
            portal_importance(&AT(lights->portals, light->first_portal + i), receiver);
        if (importance > 0.0f) {
            chosen = light->first_portal + i;
            u.x = min_float(left / importance, ONE_BELOW);
            left -= importance;
        }
    }
    const ShapeSample sample =
        triangle_light_sample(AT(lights->portals, chosen).corners, receiver.position, u);
    return vec3_normalize(vec3_sub(sample.position, receiver.position));
}

/* `u_keep` chooses between a map's two samples. */
OUTLINE LightSample portal_sky_sample(const SceneView *scene, const FarLight *light,
                                      Receiver receiver, Vec2 u, float u_keep) {
    const LightView *lights = &scene->lights;
    const float total = portals_importance(lights, light, receiver);
    LightSample sample = light_sample_none();
    const int count = !(total > 0.0f) ? 0 : light->kind == FAR_PORTAL_MAP ? 2 : 1;
    float sum = 0.0f;
    NO_UNROLL
    for (int i = 0; i < count; i++) {
        const Vec3 direction = i == 0
                                   ? portal_direction(lights, light, receiver, total, u)
                                   : far_light_sample(scene, light, receiver.normal, u).direction;
        const SkyValue sky = portal_sky_along(lights, light, receiver, total, direction);
        const float target = rgb_mean(sky.radiance) *
                             max_float(receiver_cosine(receiver, direction), PORTAL_LEAST_COSINE);
        const float share = target / sky.pdf;
        if (share > 0.0f && share < INFINITY) {
            sum += share;
            if (u_keep * sum <= share) {
                sample.direction = direction;
                sample.weight = rgb_scale(sky.radiance, 1.0f / target);
                sample.pdf = sky.pdf;
            }
        }
    }
    sample.weight = rgb_scale(sample.weight, sum);
    return sample;
}

/* What a ray that leaves the scene sees through portals, weighted against light sampling. The
 * receiver's normal is not read if `direction_pdf` is 0. */
OUTLINE Rgb portals_radiance(const SceneView *scene, Receiver receiver, Vec3 direction,
                             float direction_pdf) {
    const LightView *lights = &scene->lights;
    Rgb radiance = rgb_grey(0.0f);
    for (uint32_t i = 0; i < lights->far_count; i++) {
        const FarLight *light = &AT(lights->far, i);
        if (light->portal_count > 0) {
            const float total =
                direction_pdf > 0.0f ? portals_importance(lights, light, receiver) : 0.0f;
            const SkyValue sky = portal_sky_along(lights, light, receiver, total, direction);
            radiance = rgb_madd(sky.radiance,
                                mis_weight(direction_pdf, light->probability * sky.pdf), radiance);
        }
    }
    return radiance;
}
