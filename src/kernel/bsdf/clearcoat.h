/* KHR_materials_clearcoat: a varnish of index 1.5 that has its own normal and bends no light. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"

#define CLEARCOAT_HEAD_ON 0.04f

INLINE Rgb clearcoat_colour(const Bsdf *bsdf, float cosine, float scale) {
    const float fresnel = lerp_float(CLEARCOAT_HEAD_ON, 1.0f, schlick_weight(cosine));
    return rgb_grey(fresnel * bsdf->principled.clearcoat_weight * scale);
}

INLINE BsdfValue clearcoat_eval(const Bsdf *bsdf, Vec3 wi) {
    const Frame frame = frame_around(bsdf->principled.clearcoat_normal);
    const GgxValue ggx = ggx_eval_reflection(bsdf->second_alpha, frame_to_local(frame, bsdf->wo),
                                             frame_to_local(frame, wi));
    return bsdf_value(clearcoat_colour(bsdf, ggx.cosine, ggx.value), ggx.pdf);
}

INLINE LobeSample clearcoat_sample(const Bsdf *bsdf, Vec2 u) {
    const Frame frame = frame_around(bsdf->principled.clearcoat_normal);
    const Vec3 wo = frame_to_local(frame, bsdf->wo);
    if (!(bsdf->parts & PART_SECOND_ROUGH)) {
        return lobe_delta(reflect_about(bsdf->wo, frame.z),
                          clearcoat_colour(bsdf, wo.z, 1.0f / bsdf->second_chance));
    }
    const Vec3 wi = ggx_sample_reflection(bsdf->second_alpha, wo, u);
    return lobe_direction(frame_to_world(frame, wi), wi.z > 0.0f);
}
