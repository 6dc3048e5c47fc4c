/* The shading frame, after bump and normal maps. It is finite even where dp/du is degenerate. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"

#define BUMP_STEP 0.0005f /* In u and v: pbrt's, where it has no ray differentials. */
#define BENT_NORMAL_COSINE 0.01f

/* `v` made unit, or `fallback` if it is zero or not finite. */
INLINE Vec3 unit_or(Vec3 v, Vec3 fallback) {
    const float length2 = vec3_dot(v, v);
    return length2 >= FLT_MIN && length2 <= FLT_MAX ? vec3_scale(v, inverse_sqrt(length2))
                                                    : fallback;
}

INLINE Vec3 tangential_part(Vec3 v, Vec3 normal) {
    return vec3_madd(normal, -vec3_dot(v, normal), v);
}

/* With x nearest to `tangent`. A cross product that is all rounding error needs projecting. */
INLINE Frame frame_along(Vec3 normal, Vec3 tangent) {
    const Vec3 across = tangential_part(vec3_cross(normal, tangent), normal);
    const Vec3 y = unit_or(across, frame_around(normal).y);
    const Frame frame = {vec3_cross(y, normal), y, normal};
    return frame;
}

INLINE Vec3 surface_tangent(Features features, const SurfacePoint *point) {
    const bool has_own = (features & FEATURE_TEXTURE_SLOTS) && point->tangent_sign != 0.0f;
    return has_own ? point->tangent : point->dpdu;
}

/* Blinn 1978. `slope` holds the derivatives of the height by u and v. */
INLINE Vec3 normal_bumped(const SurfacePoint *point, Vec2 slope) {
    const Vec3 normal = point->shading_normal;
    const Vec3 dpdu = tangential_part(point->dpdu, normal);
    const Vec3 dpdv = tangential_part(point->dpdv, normal);
    const Vec3 bumped =
        vec3_cross(vec3_madd(normal, slope.x, dpdu), vec3_madd(normal, slope.y, dpdv));
    return vec3_face(unit_or(bumped, normal), point->geometric_normal);
}

INLINE float bump_height(const ShadingSite *site, const Footprint *footprint, float du, float dv) {
    const SurfacePoint *point = site->point;
    const Vec3 dp = vec3_madd(point->dpdu, du, vec3_scale(point->dpdv, dv));
    return texture_evaluate(site->features, *site->view, site->material->bump.texture,
                            texture_point_moved(texture_point(point), dp, vec2(du, dv)), footprint)
        .r;
}

INLINE float bump_step(float across, float down) {
    const float step = 0.5f * (fabsf(across) + fabsf(down));
    return step >= FLT_MIN && step <= FLT_MAX ? step : BUMP_STEP;
}

INLINE Vec2 bump_graph_slope(const ShadingSite *site, Parts parts) {
    Footprint footprint =
        footprint_at(parts & PART_BUMP_FILTERED ? site->camera : NULL, site->point);
    footprint.filters_images = true;
    const float du = bump_step(footprint.duvdx.x, footprint.duvdy.x);
    const float dv = bump_step(footprint.duvdx.y, footprint.duvdy.y);
    const float height = bump_height(site, &footprint, 0.0f, 0.0f);
    return vec2((bump_height(site, &footprint, du, 0.0f) - height) / du,
                (bump_height(site, &footprint, 0.0f, dv) - height) / dv);
}

INLINE Vec2 bump_image_slope(const ShadingSite *site, Parts parts) {
    const MaterialPrepared *prepared = &site->material->prepared;
    const DirectImage direct = prepared->bump_image;
    uint32_t coarser = 0;
    if (parts & PART_BUMP_FILTERED) {
        const Footprint footprint = footprint_at(site->camera, site->point);
        const int level = image_level_for(&AT(site->view->images, direct.image),
                                          direct_image_step(direct, footprint.duvdx),
                                          direct_image_step(direct, footprint.duvdy));
        coarser = level > 0 ? prepared->first_bump_level + (uint32_t)level - 1 : 0;
    }
    return direct_image_slope(site->view, direct, coarser, site->point->uv);
}

INLINE Vec2 bump_slope(const ShadingSite *site, Parts parts) {
    const float scale = site->material->bump.value.r;
    const Vec2 slope = !(parts & PART_NODES) || (parts & PART_BUMP_IMAGE)
                           ? bump_image_slope(site, parts)
                           : bump_graph_slope(site, parts);
    return vec2(slope.x * scale, slope.y * scale);
}

/* The mesh's tangents if it has them. Otherwise pbrt takes dp/du and a right-handed frame, while
 * glTF follows the image's right and up, however it is turned or mirrored. `map` may be NO_INDEX.
 */
INLINE Frame normal_map_frame(const ShadingSite *site, uint32_t map) {
    const SurfacePoint *point = site->point;
    Vec3 right = surface_tangent(site->features, point);
    float handedness = point->tangent_sign;
    if (handedness == 0.0f && site->material->kind == MATERIAL_PRINCIPLED) {
        float turn = 1.0f;
        if (!(site->features & FEATURE_RARE_LOBES) || map != NO_INDEX) {
            const Affine *m = &AT(site->view->textures, map).to_texture;
            turn = copysignf(1.0f, fmaf(m->x.x, m->y.y, -m->x.y * m->y.x));
            right = vec3_madd(point->dpdu, turn * m->y.y, vec3_scale(point->dpdv, -turn * m->x.y));
        }
        handedness = turn * vec3_dot(vec3_cross(point->dpdu, point->dpdv), point->shading_normal);
    }
    Frame frame = frame_along(point->shading_normal, right);
    frame.y = handedness < 0.0f ? vec3_negate(frame.y) : frame.y;
    return frame;
}

INLINE Vec3 normal_mapped(const ShadingSite *site, uint32_t map, float scale) {
    const Rgb c = site_rgb(site, input_texture(map));
    const Vec3 local = vec3((c.r - 0.5f) * scale, (c.g - 0.5f) * scale, c.b - 0.5f);
    const Vec3 normal = frame_to_world(normal_map_frame(site, map), local);
    return vec3_face(unit_or(normal, site->point->shading_normal), site->point->geometric_normal);
}

/* A facet that faces away from the viewer would be black, so it is turned until it is just seen. */
INLINE Vec3 normal_bent_into_view(Vec3 normal, Vec3 wo) {
    const float lack = BENT_NORMAL_COSINE - vec3_dot(normal, wo);
    return lack > 0.0f ? unit_or(vec3_madd(wo, lack, normal), wo) : normal;
}

/* Points outside. */
INLINE Vec3 material_normal(const ShadingSite *site, Parts parts) {
    const Material *material = site->material;
    if ((parts & PART_VARYING) && material->normal_map != NO_INDEX) {
        return normal_mapped(site, material->normal_map, material->normal_scale);
    }
    if ((parts & PART_BUMP_IMAGE) || ((parts & PART_NODES) && material->bump.texture != NO_INDEX)) {
        return normal_bumped(site->point, bump_slope(site, parts));
    }
    return site->point->shading_normal;
}
