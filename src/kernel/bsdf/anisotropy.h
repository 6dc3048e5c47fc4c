/* KHR_materials_anisotropy: facets that are rougher along the x of their frame. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"
#include "kernel/bsdf/table.h"

enum {
    BRUSHED_ROUGHNESSES = 8,
    BRUSHED_STRENGTHS = 8,
    BRUSHED_AZIMUTHS = 6, /* By the root of the cosine, as is the next. */
    BRUSHED_COSINES = 10,
};

typedef struct BrushedTable {
    SchlickAlbedo entries[BRUSHED_ROUGHNESSES][BRUSHED_STRENGTHS][BRUSHED_AZIMUTHS]
                         [BRUSHED_COSINES];
} BrushedTable;

INLINE Vec2 brushed_alpha(float alpha, float strength) {
    return vec2(lerp_float(alpha, 1.0f, square(strength)), alpha);
}

/* Its direction in the tangent frame, which is not unit, and its strength in z. */
INLINE Vec3 brushing_at(const ShadingSite *site) {
    const RareLobeInputs *inputs = &site->material->rare;
    const Input map = {{1.0f, 1.0f, 1.0f}, inputs->anisotropy.texture};
    const Rgb texel = map.texture == NO_INDEX ? rgb(1.0f, 0.5f, 1.0f) : site_rgb(site, map);
    const float x = texel.r - 0.5f, y = texel.g - 0.5f;
    const Vec2 turn = inputs->anisotropy_turn;
    return vec3(fmaf(x, turn.x, -y * turn.y), fmaf(x, turn.y, y * turn.x),
                saturate_float(inputs->anisotropy.value.r * texel.b));
}

INLINE float table_step_weight(TableStep step, int side) {
    return side ? step.blend : 1.0f - step.blend;
}

OUTLINE SchlickAlbedo brushed_albedo(const BrushedTable *table, float roughness, float strength,
                                     Vec3 wo) {
    const float along = fabsf(wo.x) * inverse_sqrt(fmaf(wo.x, wo.x, fmaf(wo.y, wo.y, FLT_MIN)));
    const TableStep r = table_step(roughness, BRUSHED_ROUGHNESSES);
    const TableStep s = table_step(strength, BRUSHED_STRENGTHS);
    const TableStep a = table_step(safe_sqrt(along), BRUSHED_AZIMUTHS);
    const TableStep c = table_step(safe_sqrt(wo.z), BRUSHED_COSINES);
    SchlickAlbedo sum = {0.0f, 0.0f};
    NO_UNROLL
    for (int corner = 0; corner < 16; corner++) {
        const int i = corner >> 3, j = corner >> 2 & 1, k = corner >> 1 & 1, l = corner & 1;
        const float weight = table_step_weight(r, i) * table_step_weight(s, j) *
                             table_step_weight(a, k) * table_step_weight(c, l);
        const SchlickAlbedo entry =
            table->entries[r.index + i][s.index + j][a.index + k][c.index + l];
        sum.head_on = fmaf(weight, entry.head_on, sum.head_on);
        sum.grazing = fmaf(weight, entry.grazing, sum.grazing);
    }
    return sum;
}
