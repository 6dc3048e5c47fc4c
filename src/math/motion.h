/* Affine maps that change while the shutter is open. Time runs from 0 to 1 over the exposure. */
#pragma once

#include "math/affine.h"

#define MID_SHUTTER 0.5f

/* A map that changes linearly, and then a turn at an even rate. This is Shoemake and Duff 1992,
 * Matrix Animation and Polar Decomposition, with the first rotation folded into the stretch. */
typedef struct Motion {
    Affine start, change;
    Vec3 axis;   /* Unit. */
    float angle; /* From 0 to pi. */
    /* From the centre of the turn to the map's origin. They are kept apart so that a distant centre
     * costs no precision. */
    Vec3 arm, arm_change;
    float delay, pace; /* It sets off at the time `delay`, and takes 1 / `pace`. */
    /* If not 0, the motion so many items earlier in the same array applies first. */
    uint32_t inner_distance;
} Motion;

INLINE float motion_progress(const Motion *motion, float time) {
    return saturate_float((time - motion->delay) * motion->pace);
}

/* For a quarter turn at most. The GPU's own sine is too coarse near 0 for a long arm. */
INLINE float taylor_sine(float x) {
    const float s = x * x;
    const float tail = fmaf(s, fmaf(s, -1.0f / 39916800.0f, 1.0f / 362880.0f), -1.0f / 5040);
    return fmaf(x * s, fmaf(s, fmaf(s, tail, 1.0f / 120), -1.0f / 6), x);
}

/* What a turn adds to `v`, by Rodrigues' formula. */
INLINE Vec3 turn_offset(Vec3 axis, float sine, float versine, Vec3 v) {
    const Vec3 across = vec3_cross(axis, v);
    return vec3_madd(across, sine, vec3_scale(vec3_cross(axis, across), versine));
}

/* Leaves out any inner motion. */
INLINE Affine motion_at_progress(const Motion *motion, float progress) {
    const float half = 0.5f * motion->angle * progress;
    const float half_sine = taylor_sine(half);
    const float sine = 2.0f * half_sine * taylor_sine(0.5f * PI - half);
    const float versine = 2.0f * square(half_sine);
    const Vec3 axis = motion->axis;
    const Vec3 x = vec3_madd(motion->change.x, progress, motion->start.x);
    const Vec3 y = vec3_madd(motion->change.y, progress, motion->start.y);
    const Vec3 z = vec3_madd(motion->change.z, progress, motion->start.z);
    const Vec3 origin = vec3_madd(motion->change.origin, progress, motion->start.origin);
    const Vec3 arm = vec3_madd(motion->arm_change, progress, motion->arm);
    const Affine placed = {vec3_add(x, turn_offset(axis, sine, versine, x)),
                           vec3_add(y, turn_offset(axis, sine, versine, y)),
                           vec3_add(z, turn_offset(axis, sine, versine, z)),
                           vec3_add(origin, turn_offset(axis, sine, versine, arm))};
    return placed;
}

OUTLINE Affine motion_at(const Motion *motion, float time) {
    const Affine outer = motion_at_progress(motion, motion_progress(motion, time));
    if (motion->inner_distance == 0) {
        return outer;
    }
    const Motion *first = motion - motion->inner_distance;
    const Affine inner = motion_at_progress(first, motion_progress(first, time));
    const Affine both = {affine_vector(&outer, inner.x), affine_vector(&outer, inner.y),
                         affine_vector(&outer, inner.z), affine_point(&outer, inner.origin)};
    return both;
}
