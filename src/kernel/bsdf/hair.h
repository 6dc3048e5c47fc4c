/* Chiang, Bitterli, Tappan and Burley 2016, A Practical and Controllable Hair and Fur Model for
 * Production Path Tracing: pbrt's `hair`.
 *
 * It stands for the whole fibre. Lobe p is the light that has crossed the inside p times: R, TT and
 * TRT, and then one lobe for all the rest. x is the tangent, and wo lies in the plane of x and z.
 */
#pragma once

#include "kernel/bsdf/fresnel.h"
#include "kernel/material/material_normal.h"
#include "kernel/sampling/warp.h"

#define HAIR_LEAST_ROUGHNESS 0.01f

/* The paper's fit: hair of absorption s has the colour exp(-sqrt(s) times this) in the mass. */
INLINE float hair_depth_factor(float beta_n) {
    const float high = fmaf(fmaf(0.245f, beta_n, 5.574f), beta_n, -10.73f);
    return fmaf(fmaf(fmaf(high, beta_n, 2.532f), beta_n, -0.215f), beta_n, 5.969f);
}

INLINE Rgb rgb_not_negative(Rgb c) {
    return rgb(max_float(c.r, 0.0f), max_float(c.g, 0.0f), max_float(c.b, 0.0f));
}

/* For each radius that light travels. */
INLINE Rgb hair_absorption(const ShadingSite *site, Rgb colour, float depth_factor) {
    if (site->material->from_reflectance) {
        const float scale = 1.0f / depth_factor;
        return rgb(square(logf(max_float(colour.r, FLT_MIN)) * scale),
                   square(logf(max_float(colour.g, FLT_MIN)) * scale),
                   square(logf(max_float(colour.b, FLT_MIN)) * scale));
    }
    const Input *pigments = site->material->hair.pigments;
    return rgb_add(rgb_not_negative(site_rgb(site, pigments[0])),
                   rgb_not_negative(site_rgb(site, pigments[1])));
}

/* The sum of lobes 3 and up, over lobe 2, given what is kept from each lobe to the next. */
INLINE float hair_tail(float kept) {
    return kept / max_float(1.0f - kept, 0x1p-24f);
}

/* `h` is the offset from the axis, in radii. */
INLINE void hair_set_paths(HairLobes *hair, Vec3 wo, float h, float eta, Rgb absorption) {
    const float inner_cosine = refracted_cosine(wo.z, eta);
    const float inner_h =
        clamp_float(h * wo.z / max_float(eta * inner_cosine, FLT_MIN), -1.0f, 1.0f);
    const float chord = 2.0f * complement_root(inner_h) / max_float(inner_cosine, 0x1p-20f);
    const Rgb passed = rgb_exp(rgb_scale(absorption, -chord));
    const float reflected = fresnel_dielectric(wo.z * complement_root(h), eta);
    const Rgb kept = rgb_scale(passed, reflected);
    hair->shares[0] = rgb_grey(reflected);
    hair->shares[1] = rgb_scale(passed, square(1.0f - reflected));
    hair->shares[2] = rgb_mul(hair->shares[1], kept);
    hair->shares[3] =
        rgb_mul(hair->shares[2], rgb(hair_tail(kept.r), hair_tail(kept.g), hair_tail(kept.b)));
    hair->first_turn = -2.0f * asinf(h);
    hair->turn_step = fmaf(2.0f, asinf(inner_h), PI);
}

INLINE float power_of_20(float x) {
    return square(square(square(square(x)) * x));
}

INLINE float hair_roughness(const ShadingSite *site, Input input) {
    return clamp_float(site_float(site, input), HAIR_LEAST_ROUGHNESS, 1.0f);
}

INLINE void hair_set_up(const ShadingSite *site, Bsdf *bsdf) {
    const HairInputs *inputs = &site->material->hair;
    HairLobes *hair = &bsdf->hair;
    const Vec3 wo = frame_to_world(bsdf->frame, bsdf->wo);
    const Frame fibre = frame_along(unit_or(site->point->dpdu, bsdf->frame.x), wo);
    const Frame frame = {fibre.z, vec3_negate(fibre.y), fibre.x};
    bsdf->frame = frame;
    bsdf->wo = vec3(vec3_dot(wo, frame.x), 0.0f, saturate_float(vec3_dot(wo, frame.z)));

    const float beta_m = hair_roughness(site, inputs->beta_m);
    const float beta_n = hair_roughness(site, inputs->beta_n);
    const float tilt = clamp_float(site_float(site, inputs->tilt), -90.0f, 90.0f) * (PI / 180.0f);
    hair->variance = square(fmaf(fmaf(0.812f, beta_m, 0.726f), beta_m, 3.7f * power_of_20(beta_m)));
    hair->spread = 0.626657069f * beta_n * /* The root of pi / 8. */
                   fmaf(fmaf(5.372f, power_of_20(beta_n), 1.194f), beta_n, 0.265f);
    hair->tilt = vec2(cosf(tilt), sinf(tilt));

    const float eta = clamp_float(site_float(site, inputs->eta), 0.01f, 100.0f);
    const float depth_factor = hair_depth_factor(beta_n);
    const Rgb absorption = hair_absorption(site, bsdf->albedo, depth_factor);
    const float h = clamp_float(fmaf(2.0f, site->point->uv.y, -1.0f), -1.0f, 1.0f);
    hair_set_paths(hair, bsdf->wo, h, eta, absorption);

    /* The colour of many fibres together, which is what a pixel shows, and the sheen on it. */
    const Rgb depth = rgb(sqrtf(absorption.r), sqrtf(absorption.g), sqrtf(absorption.b));
    bsdf->albedo = rgb_lerp(rgb_exp(rgb_scale(depth, -depth_factor)), rgb_grey(1.0f),
                            square((eta - 1.0f) / (eta + 1.0f)));
}

/* Adds two angles, each given as its cosine and sine. */
INLINE Vec2 angle_add(Vec2 a, Vec2 b) {
    return vec2(fmaf(a.x, b.x, -a.y * b.y), fmaf(a.y, b.x, a.x * b.y));
}

/* The cone that a lobe leaves round. */
typedef struct HairCone {
    float sine, cosine; /* Of its angle from the plane across the fibre. */
    float variance;
} HairCone;

/* The scales of the cuticle turn the first three lobes by -2, 1 and 4 times their tilt. */
INLINE HairCone hair_cone(const Bsdf *bsdf, int lobe) {
    const Vec2 once = bsdf->hair.tilt, twice = angle_add(once, once);
    const Vec2 turn = lobe == 0   ? vec2(twice.x, -twice.y)
                      : lobe == 1 ? once
                      : lobe == 2 ? angle_add(twice, twice)
                                  : vec2(1.0f, 0.0f);
    const Vec2 turned = angle_add(vec2(bsdf->wo.z, bsdf->wo.x), turn);
    const float widening = lobe == 0 ? 1.0f : lobe == 1 ? 0.25f : 4.0f;
    const HairCone cone = {-turned.y, fabsf(turned.x), widening * bsdf->hair.variance};
    return cone;
}

/* exp(-x) I0(x), to within 2e-7. Abramowitz and Stegun, 9.8.1 and 9.8.2. */
INLINE float bessel_i0_scaled(float x) {
    if (x < 3.75f) {
        const float t = square(x * (1.0f / 3.75f));
        const float high =
            fmaf(fmaf(fmaf(0.0045813f, t, 0.0360768f), t, 0.2659732f), t, 1.2067492f);
        return expf(-x) * fmaf(fmaf(fmaf(high, t, 3.0899424f), t, 3.5156229f), t, 1.0f);
    }
    const float t = 3.75f / x;
    const float high =
        fmaf(fmaf(fmaf(0.00392377f, t, -0.01647633f), t, 0.02635537f), t, -0.02057706f);
    const float middle = fmaf(fmaf(fmaf(high, t, 0.00916281f), t, -0.00157565f), t, 0.00225319f);
    return inverse_sqrt(x) * fmaf(fmaf(middle, t, 0.01328592f), t, 0.39894228f);
}

/* The density of `sine`: a von Mises-Fisher lobe swept round the fibre. d'Eon et al. 2011, An
 * Energy-Conserving Hair Reflectance Model, with no difference of large numbers in the exponent. */
INLINE float hair_longitudinal(HairCone cone, float sine, float cosine) {
    const float sharpness = 1.0f / cone.variance;
    const float chord2 = square(sine - cone.sine) + square(cosine - cone.cosine);
    return expf(-0.5f * sharpness * chord2) * bessel_i0_scaled(sharpness * cosine * cone.cosine) *
           sharpness / (1.0f - expf(-2.0f * sharpness));
}

/* The share of a logistic distribution that lies below -pi. */
INLINE float logistic_tail(float spread) {
    const float e = expf(-PI / spread);
    return e / (1.0f + e);
}

/* A logistic density, cut off half a turn either way. */
INLINE float hair_azimuthal(float spread, float angle) {
    const float wrapped = fmaf(-2.0f * PI, rintf(angle * (0.5f * INV_PI)), angle);
    const float e = expf(-fabsf(wrapped) / spread);
    return e / (spread * square(1.0f + e) * fmaf(-2.0f, logistic_tail(spread), 1.0f));
}

INLINE float hair_turn(const HairLobes *hair, int lobe) {
    return fmaf((float)lobe, hair->turn_step, hair->first_turn);
}

INLINE float hair_total_share(const HairLobes *hair) {
    return rgb_mean(hair->shares[0]) + rgb_mean(hair->shares[1]) + rgb_mean(hair->shares[2]) +
           rgb_mean(hair->shares[3]);
}

/* Lobes are sampled by their mean share, so the density is the mean value over their sum. */
INLINE BsdfValue hair_eval(const Bsdf *bsdf, Vec3 wi) {
    const HairLobes *hair = &bsdf->hair;
    const float cosine = sqrtf(fmaf(wi.y, wi.y, wi.z * wi.z));
    const float azimuth = atan2f(-wi.y, wi.z);
    Rgb value = rgb_grey(0.0f);
    UNROLL
    for (int lobe = 0; lobe < HAIR_LOBES; lobe++) {
        const float round = lobe == HAIR_LOBES - 1
                                ? 0.5f * INV_PI
                                : hair_azimuthal(hair->spread, azimuth - hair_turn(hair, lobe));
        const float along = hair_longitudinal(hair_cone(bsdf, lobe), wi.x, cosine);
        value = rgb_madd(hair->shares[lobe], along * round, value);
    }
    return bsdf_value(value, rgb_mean(value) / max_float(hair_total_share(hair), FLT_MIN));
}

/* Leaves `*u` uniform again. */
INLINE int hair_choose_lobe(const HairLobes *hair, float *u) {
    const float last = rgb_mean(hair->shares[3]), third = rgb_mean(hair->shares[2]);
    const float second = rgb_mean(hair->shares[1]);
    if (sample_choose(u, chance_of(hair->shares[0].r, second + third + last))) {
        return 0;
    }
    if (sample_choose(u, chance_of(second, third + last))) {
        return 1;
    }
    return sample_choose(u, chance_of(third, last)) ? 2 : 3;
}

/* d'Eon, Marschner and Hanika 2013, Importance Sampling for Physically-Based Hair Fiber Models. */
INLINE LobeSample hair_sample(const Bsdf *bsdf, Vec2 u, float u_extra) {
    const HairLobes *hair = &bsdf->hair;
    const int lobe = hair_choose_lobe(hair, &u.x);
    const HairCone cone = hair_cone(bsdf, lobe);
    const float least = expf(-2.0f / cone.variance);
    const float drop = clamp_float(-cone.variance * logf(lerp_float(1.0f, least, u.y)), 0.0f, 2.0f);
    const float aside = sqrtf(drop * (2.0f - drop)) * cosf(fmaf(2.0f * PI, u_extra, -PI));
    const float sine = clamp_float(fmaf(1.0f - drop, cone.sine, aside * cone.cosine), -1.0f, 1.0f);

    const float tail = logistic_tail(hair->spread);
    const float below = clamp_float(lerp_float(tail, 1.0f - tail, u.x), 0x1p-24f, ONE_BELOW);
    const float azimuth = lobe == HAIR_LOBES - 1 ? fmaf(2.0f * PI, u.x, -PI)
                                                 : fmaf(hair->spread, logf(below / (1.0f - below)),
                                                        hair_turn(hair, lobe));
    const float cosine = complement_root(sine);
    return lobe_direction(vec3(sine, -cosine * sinf(azimuth), cosine * cosf(azimuth)), true);
}
