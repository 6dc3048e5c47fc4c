/* A ray against one straight piece of a curve, and the point that it finds there.
 *
 * A hit's weights are how far along the piece it lies, from 0 to 1, and how far across as the ray
 * sees it, from -1 to 1. */
#pragma once

#include "kernel/geometry/surface.h"
#include "kernel/geometry/triangle.h"

/* True only for a piece of a curve whose line the ray's passes at a distance, as most do. The rows
 * are those that `ray` names. Its shear lengthens no distance by more than its own length, and a
 * form's bits are those of a negligible float. */
INLINE bool curve_is_clear_of(const RayShear *ray, PrimitiveRow x, PrimitiveRow y, PrimitiveRow z) {
    const float depth = z.a - ray->origin.z, rise = z.b - z.a;
    const Vec2 start = vec2(fmaf(depth, ray->shear.x, x.a - ray->origin.x),
                            fmaf(depth, ray->shear.y, y.a - ray->origin.y));
    const Vec2 edge =
        vec2(fmaf(rise, ray->shear.x, x.b - x.a), fmaf(rise, ray->shear.y, y.b - y.a));
    const float stretch2 = square(CURVE_REACH) *
                           fmaf(ray->shear.x, ray->shear.x, fmaf(ray->shear.y, ray->shear.y, 1.0f));
    const float reach2 = stretch2 * square(vec3_largest(vec3(x.c, y.c, z.c)));
    const float area = fmaf(start.x, edge.y, -start.y * edge.x);
    const bool is_clear = square(area) > reach2 * fmaf(edge.x, edge.x, edge.y * edge.y);
    return tag_kind(z.tag) == PRIMITIVE_CURVE && is_clear;
}

/* A piece and a ray, in a space where the piece is round. */
typedef struct CurveView {
    Vec3 ends[2]; /* From the ray's origin. */
    Vec3 direction;
    float radii[2];
    CurveType type;
    uint32_t space; /* NO_INDEX for that of its tree. */
} CurveView;

INLINE CurveView curve_view(const SceneView *scene, const Vec3 corners[3], Vec3 origin,
                            Vec3 direction) {
    const uint32_t form = float_bits(corners[2].z);
    CurveView view = {{vec3_sub(corners[0], origin), vec3_sub(corners[1], origin)},
                      direction,
                      {corners[2].x, corners[2].y},
                      (CurveType)(form & CURVE_TYPE_MASK),
                      (form >> CURVE_SPACE_SHIFT) - 1};
    if (view.space != NO_INDEX) {
        const Affine to_own = LOAD(AT(scene->curve_spaces, view.space).to_own);
        view.ends[0] = affine_vector(&to_own, view.ends[0]);
        view.ends[1] = affine_vector(&to_own, view.ends[1]);
        view.direction = affine_vector(&to_own, direction);
    }
    return view;
}

INLINE float curve_radius(const CurveView *view, float along) {
    return lerp_float(view->radii[0], view->radii[1], along);
}

/* Unit, between two packed directions. */
INLINE Vec3 directions_blend(uint32_t first, uint32_t second, float along) {
    const Vec3 from = vec3_normalize(direction_unpack(first));
    const Vec3 to = vec3_normalize(direction_unpack(second));
    /* Opposite ones must not cancel. */
    return vec3_normalize(vec3_madd(from, 1.0f + 0x1p-20f - along, vec3_scale(to, along)));
}

INLINE Vec3 ribbon_normal(const SceneView *scene, uint32_t index, float along) {
    const RibbonPiece *ribbon = &AT(scene->ribbons, index);
    return directions_blend(LOAD_NUMBER(ribbon->normals[0]), LOAD_NUMBER(ribbon->normals[1]),
                            along);
}

/* `ends` are those of the piece as the ray sees them. Round an end that two pieces share, both test
 * the same plane, so that one and only one takes the ray. */
INLINE bool strip_owns_ray(const SceneView *scene, uint32_t index, const CurveView *view,
                           const Vec3 ends[2]) {
    const bool at_start = vec3_dot(ends[0], ends[0]) <= square(CURVE_REACH * view->radii[0]);
    const bool at_end = vec3_dot(ends[1], ends[1]) <= square(CURVE_REACH * view->radii[1]);
    if (!at_start && !at_end) {
        return true;
    }
    const CurvePiece piece = LOAD(AT(scene->curves, index));
    return (!at_start || vec3_dot(ends[0], direction_unpack(piece.tangents[0])) <= 0.0f) &&
           (!at_end || vec3_dot(ends[1], direction_unpack(piece.tangents[1])) > 0.0f);
}

/* Moves `hit` from beside the axis to the first wall of a cone beyond `t_min`. Solving from there
 * keeps a long, thin tube precise. With `one_wall`, the far wall counts only from within. */
INLINE bool tube_intersect(const SceneView *scene, uint32_t index, const CurveView *view,
                           float t_min, bool one_wall, Hit *hit) {
    const Vec3 edge = vec3_sub(view->ends[1], view->ends[0]);
    const Vec3 from = vec3_madd(view->direction, hit->t, vec3_negate(view->ends[0]));
    const float inverse_length2 = 1.0f / vec3_dot(edge, edge);
    const float along = vec3_dot(from, edge) * inverse_length2;
    const float advance = vec3_dot(view->direction, edge) * inverse_length2;
    const Vec3 offset = vec3_madd(edge, -along, from);
    const Vec3 drift = vec3_madd(edge, -advance, view->direction);
    const float radius = curve_radius(view, along);
    const float growth = (view->radii[1] - view->radii[0]) * advance;
    const float a = fmaf(-growth, growth, vec3_dot(drift, drift));
    const float b = fmaf(-radius, growth, vec3_dot(offset, drift));
    const float c = fmaf(-radius, radius, vec3_dot(offset, offset));
    const float discriminant = fmaf(b, b, -a * c);
    if (!(discriminant > 0.0f)) {
        return false;
    }
    const float q = -(b + copysignf(sqrtf(discriminant), b));
    const float roots[2] = {min_float(q / a, c / q), max_float(q / a, c / q)};
    const CurvePiece piece = LOAD(AT(scene->curves, index));
    UNROLL
    for (int wall = 0; wall < 2; wall++) {
        const float t = hit->t + roots[wall];
        const Vec3 point = vec3_madd(view->direction, roots[wall], from);
        const bool on_cone = fmaf(growth, roots[wall], radius) > 0.0f;
        if (t > t_min && on_cone && vec3_dot(point, direction_unpack(piece.tangents[0])) >= 0.0f &&
            vec3_dot(vec3_sub(point, edge), direction_unpack(piece.tangents[1])) < 0.0f) {
            hit->t = t;
            hit->weights.x = saturate_float(fmaf(advance, roots[wall], along));
            return true;
        }
        if (one_wall && on_cone && t > 0.0f) {
            break;
        }
    }
    return false;
}

/* Sets the `t` and the weights of `hit` if the ray's line meets the piece. A strip is hit where the
 * ray is nearest to its axis, as in Nakamaru and Ohno 2002, Ray Tracing for Curves Primitive. */
INLINE bool curve_intersect(const SceneView *scene, uint32_t tag, const Vec3 corners[3],
                            Vec3 origin, Vec3 direction, float t_min, Hit *hit) {
    const CurveView view = curve_view(scene, corners, origin, direction);
    const float inverse_length2 = 1.0f / vec3_dot(view.direction, view.direction);
    const float t_start = vec3_dot(view.ends[0], view.direction) * inverse_length2;
    const float t_end = vec3_dot(view.ends[1], view.direction) * inverse_length2;
    const Vec3 ends[2] = {vec3_madd(view.direction, -t_start, view.ends[0]),
                          vec3_madd(view.direction, -t_end, view.ends[1])};
    const Vec3 edge = vec3_sub(ends[1], ends[0]);
    const float along = saturate_float(-vec3_dot(ends[0], edge) / vec3_dot(edge, edge));
    const Vec3 nearest = vec3_madd(edge, along, ends[0]);
    const float distance2 = vec3_dot(nearest, nearest);
    if (!(distance2 < square(CURVE_REACH * max_float(view.radii[0], view.radii[1])))) {
        return false;
    }
    const uint32_t index = tag_index(tag);
    float radius = curve_radius(&view, along);
    if (view.type == CURVE_RIBBON) {
        const float facing = vec3_dot(ribbon_normal(scene, index, along), view.direction);
        radius *= fabsf(facing) * sqrtf(inverse_length2);
    }
    const float side = vec3_dot(nearest, vec3_cross(edge, view.direction));
    hit->t = lerp_float(t_start, t_end, along);
    hit->weights = vec2(along, copysignf(saturate_float(sqrtf(distance2) / radius), side));
    if (view.type == CURVE_TUBE) {
        /* Alpha is that of the whole curve, so a ray that passes it meets no second wall. */
        return tube_intersect(scene, index, &view, t_min, tag & TAG_CUTOUT, hit);
    }
    return distance2 < square(radius) && strip_owns_ray(scene, index, &view, ends);
}

/* The unit vector across the unit `axis` that is nearest to `v`, or any if they are parallel. */
INLINE Vec3 direction_across(Vec3 axis, Vec3 v) {
    const Frame frame = frame_around(axis);
    const Vec3 flat = vec3(vec3_dot(v, frame.x), vec3_dot(v, frame.y), 0.0f);
    const float size = vec3_largest(vec3_abs(flat));
    return size >= FLT_MIN ? frame_to_world(frame, vec3_normalize(vec3_scale(flat, 1.0f / size)))
                           : frame.x;
}

/* Puts the point, which is relative to the piece's start, exactly on the wall. */
INLINE void tube_surface(const CurveView *view, Vec3 edge, float length, Vec3 tangent,
                         SurfaceHit *hit) {
    SurfacePoint *point = &hit->point;
    const Vec3 axis = vec3_scale(edge, 1.0f / length);
    const float height = vec3_dot(point->position, axis);
    const float slope = (view->radii[1] - view->radii[0]) / length;
    const float radius = fmaf(slope, height, view->radii[0]);
    const Vec3 outward = direction_across(axis, point->position);
    const Vec3 smooth = direction_across(tangent, outward);
    point->position = vec3_madd(outward, radius, vec3_scale(axis, height));
    point->geometric_normal = vec3_normalize(vec3_madd(axis, -slope, outward));
    point->shading_normal =
        vec3_face(vec3_normalize(vec3_madd(tangent, -slope, smooth)), point->geometric_normal);
    point->dpdv = vec3_scale(vec3_cross(tangent, smooth), 2.0f * radius);
    hit->margin = 0x1p-9f * fabsf(radius); /* Neighbours' walls meet no better than this. */
}

/* As in pbrt, a flat curve's normal points away from the viewer, and rays leave a strip by a whole
 * width: any that started within its radius would hit it again. */
INLINE void strip_surface(const SceneView *scene, uint32_t index, const CurveView *view,
                          float along, Vec3 tangent, SurfaceHit *hit) {
    Vec3 facing = view->direction;
    float width = 2.0f * curve_radius(view, along);
    if (view->type == CURVE_RIBBON) {
        facing = ribbon_normal(scene, index, along);
        width *= fabsf(vec3_dot(facing, vec3_normalize(view->direction)));
    }
    const Vec3 normal = direction_across(tangent, facing);
    hit->point.geometric_normal = hit->point.shading_normal = normal;
    hit->point.dpdv = vec3_scale(vec3_cross(normal, tangent), width);
    hit->margin = width;
}

/* In the space of the piece's tree, as the ray is. */
INLINE SurfaceHit curve_surface_at(const SceneView *scene, uint32_t index, const Vec3 corners[3],
                                   Vec3 origin, Vec3 direction, Hit hit) {
    const CurveView view = curve_view(scene, corners, origin, direction);
    const CurvePiece piece = LOAD(AT(scene->curves, index));
    const float along = hit.weights.x;
    const Vec3 tangent = directions_blend(piece.tangents[0], piece.tangents[1], along);
    const Vec3 edge = vec3_sub(view.ends[1], view.ends[0]);
    const float length = max_float(vec3_length(edge), 0x1p-60f);
    SurfaceHit at;
    at.surface = piece.surface;
    at.bulge = 0.0f;
    at.point.position = vec3_madd(view.direction, hit.t, vec3_negate(view.ends[0]));
    at.point.uv =
        vec2(((float)piece.step + along) / (float)piece.steps, fmaf(0.5f, hit.weights.y, 0.5f));
    at.point.dpdu = vec3_scale(tangent, length * (float)piece.steps);
    if (view.type == CURVE_TUBE) {
        tube_surface(&view, edge, length, tangent, &at);
    } else {
        strip_surface(scene, index, &view, along, tangent, &at);
    }
    if (AT(scene->surfaces, at.surface).flags & SURFACE_FLIPPED) {
        at.point.geometric_normal = vec3_negate(at.point.geometric_normal);
        at.point.shading_normal = vec3_negate(at.point.shading_normal);
    }
    surface_clear_extras(&at);
    /* The piece's ends were rounded as they were taken from the ray's origin. */
    at.margin = fmaf(ROUNDING_MARGIN, length + vec3_largest(vec3_abs(view.ends[0])), at.margin);
    if (view.space != NO_INDEX) {
        const CurveSpace *space = &AT(scene->curve_spaces, view.space);
        surface_transform(&space->to_parent, &space->to_own, &at);
    }
    at.point.position = vec3_add(at.point.position, corners[0]);
    at.margin = fmaf(ROUNDING_MARGIN, vec3_largest(vec3_abs(at.point.position)), at.margin);
    return at;
}
