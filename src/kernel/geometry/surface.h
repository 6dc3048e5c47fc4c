/* From a hit to the point that is shaded. */
#pragma once

#include "kernel/geometry/surface_point.h"
#include "kernel/ray.h"
#include "kernel/scene_view.h"

/* A few roundings, as a share of the numbers that were rounded. */
#define ROUNDING_MARGIN 0x1p-21f

typedef struct SurfaceHit {
    SurfacePoint point;
    float margin; /* A ray that starts this far off the surface cannot hit it again at once. */
    float bulge;  /* How far outside lies the curved surface that the vertex normals describe. */
    float vertex_alpha;
    uint32_t surface;
} SurfaceHit;

INLINE Vec3 corner_weights(Vec2 weights) {
    return vec3(1.0f - weights.x - weights.y, weights.x, weights.y);
}

INLINE Vec2 vec2_combine(Vec2 a, Vec2 b, Vec2 c, Vec3 weights) {
    return vec2(vec3_dot(vec3(a.x, b.x, c.x), weights), vec3_dot(vec3(a.y, b.y, c.y), weights));
}

INLINE Vec3 vertex_normal(Vertex vertex) {
    return vec3(vertex.normal[0], vertex.normal[1], vertex.normal[2]);
}

/* The position is rounded as its coordinates are, and the ray test as the edges are. */
INLINE float triangle_margin(Vec3 position, Vec3 normal, Vec3 edge_b, Vec3 edge_c) {
    const float extent = vec3_largest(vec3_max(vec3_abs(edge_b), vec3_abs(edge_c)));
    return ROUNDING_MARGIN * (vec3_dot(vec3_abs(position), vec3_abs(normal)) + extent);
}

/* The derivatives are zero where the uvs have no area. */
INLINE void triangle_parameterize(Vec3 edge_b, Vec3 edge_c, const Vec2 uvs[3], Vec3 weights,
                                  SurfacePoint *point) {
    const Vec2 b = vec2(uvs[1].x - uvs[0].x, uvs[1].y - uvs[0].y);
    const Vec2 c = vec2(uvs[2].x - uvs[0].x, uvs[2].y - uvs[0].y);
    const float area = fmaf(b.x, c.y, -b.y * c.x);
    const float inverse = fabsf(area) > 1e-15f ? 1.0f / area : 0.0f;
    point->uv = vec2_combine(uvs[0], uvs[1], uvs[2], weights);
    point->dpdu = vec3_madd(edge_b, c.y * inverse, vec3_scale(edge_c, -b.y * inverse));
    point->dpdv = vec3_madd(edge_c, b.x * inverse, vec3_scale(edge_b, -c.x * inverse));
}

/* Boubekeur and Alexa 2008, Phong Tessellation, with their factor. Hanika 2021, Hacking the Shadow
 * Terminator, starts shadow rays there. `blend` is the sum of the corners' weighted normals. */
INLINE float triangle_bulge(Vec3 edge_b, Vec3 edge_c, Vec3 normal_b, Vec3 normal_c, Vec3 blend,
                            Vec3 weights) {
    const float along_b = weights.y * vec3_dot(edge_b, vec3_sub(normal_b, blend));
    const float along_c = weights.z * vec3_dot(edge_c, vec3_sub(normal_c, blend));
    return (along_b + along_c) * (0.75f / VERTEX_NORMAL_ONE);
}

INLINE void surface_clear_extras(SurfaceHit *hit) {
    hit->point.dpdv_factor = 1.0f;
    hit->point.second_uv = hit->point.uv;
    hit->point.colour = rgb_grey(1.0f);
    hit->point.tangent = vec3(0.0f, 0.0f, 0.0f);
    hit->point.tangent_sign = 0.0f;
    hit->vertex_alpha = 1.0f;
}

INLINE void triangle_extras(const SceneView *scene, Triangle triangle, Vec3 w, SurfaceHit *hit) {
    const uint32_t offset = AT(scene->surfaces, triangle.surface).extras_offset;
    const VertexExtras a = LOAD(AT(scene->extras, triangle.vertices[0] + offset));
    const VertexExtras b = LOAD(AT(scene->extras, triangle.vertices[1] + offset));
    const VertexExtras c = LOAD(AT(scene->extras, triangle.vertices[2] + offset));
    hit->point.second_uv = vec2_combine(a.second_uv, b.second_uv, c.second_uv, w);
    hit->point.colour = rgb_madd(a.colour, w.x, rgb_madd(b.colour, w.y, rgb_scale(c.colour, w.z)));
    hit->point.tangent = vec3_combine(a.tangent, b.tangent, c.tangent, w);
    hit->point.tangent_sign = a.tangent_sign;
    hit->vertex_alpha = vec3_dot(vec3(a.alpha, b.alpha, c.alpha), w);
}

INLINE SurfaceHit surface_on_triangle(Features features, const SceneView *scene, uint32_t index,
                                      const Vec3 corners[3], Vec2 weights) {
    const Triangle triangle = LOAD(AT(scene->triangles, index));
    const uint32_t flags = AT(scene->surfaces, triangle.surface).flags;
    const Vertex a = LOAD(AT(scene->vertices, triangle.vertices[0]));
    const Vertex b = LOAD(AT(scene->vertices, triangle.vertices[1]));
    const Vertex c = LOAD(AT(scene->vertices, triangle.vertices[2]));
    const Vec3 w = corner_weights(weights);
    const Vec3 edge_b = vec3_sub(corners[1], corners[0]);
    const Vec3 edge_c = vec3_sub(corners[2], corners[0]);
    const Vec3 winding = vec3_normalize(vec3_cross(edge_b, edge_c));
    const Vec3 blend = vec3_combine(vertex_normal(a), vertex_normal(b), vertex_normal(c), w);

    SurfaceHit hit;
    hit.surface = triangle.surface;
    hit.point.position = vec3_madd(edge_b, w.y, vec3_madd(edge_c, w.z, corners[0]));
    hit.margin = triangle_margin(hit.point.position, winding, edge_b, edge_c);
    hit.bulge = features & FEATURE_BULGES && flags & SURFACE_OF_MODEL
                    ? triangle_bulge(edge_b, edge_c, vertex_normal(b), vertex_normal(c), blend, w)
                    : 0.0f;
    const bool has_normal = vec3_dot(blend, blend) > 0.0f;
    if (has_normal) {
        hit.point.shading_normal = vec3_normalize(blend);
    } else {
        hit.point.shading_normal = flags & SURFACE_FLIPPED ? vec3_negate(winding) : winding;
    }
    hit.point.geometric_normal = vec3_face(winding, hit.point.shading_normal);

    const bool has_uvs = flags & SURFACE_UVS;
    const Vec2 uvs[3] = {a.uv, has_uvs ? b.uv : vec2(1.0f, 0.0f),
                         has_uvs ? c.uv : vec2(1.0f, 1.0f)};
    triangle_parameterize(edge_b, edge_c, uvs, w, &hit.point);
    surface_clear_extras(&hit);
    if (has_normal) {
        /* As in pbrt, where it sets the strength of bumps along v. */
        const Vec3 across = vec3_cross(hit.point.shading_normal, hit.point.dpdu);
        hit.point.dpdv_factor =
            sqrtf(vec3_dot(hit.point.dpdv, hit.point.dpdv) / vec3_dot(across, across));
        hit.point.dpdv = vec3_face(across, hit.point.dpdv);
    }
    if (features & (FEATURE_TEXTURE_SLOTS | FEATURE_TEXTURED_LIGHTS) && flags & SURFACE_EXTRAS) {
        triangle_extras(scene, triangle, w, &hit);
    }
    return hit;
}

/* How far off `affine_point` may put a point. */
INLINE float transform_rounding(const Affine *m, Vec3 point) {
    const Vec3 terms =
        vec3_combine(vec3_abs(m->x), vec3_abs(m->y), vec3_abs(m->z), vec3_abs(point));
    return ROUNDING_MARGIN * vec3_largest(vec3_add(terms, vec3_abs(m->origin)));
}

/* Carries a hit from an inner space to the one round it. */
INLINE void surface_transform(const Affine *outwards, const Affine *inwards, SurfaceHit *hit) {
    SurfacePoint *point = &hit->point;
    const Vec3 normal = affine_normal(inwards, point->geometric_normal);
    const float stretch = inverse_sqrt(vec3_dot(normal, normal));
    hit->margin = fmaf(hit->margin, stretch, transform_rounding(outwards, point->position));
    hit->bulge *= stretch;
    point->position = affine_point(outwards, point->position);
    point->geometric_normal = vec3_scale(normal, stretch);
    point->shading_normal = vec3_normalize(affine_normal(inwards, point->shading_normal));
    point->dpdu = affine_vector(outwards, point->dpdu);
    point->dpdv = affine_vector(outwards, point->dpdv);
    point->tangent = affine_vector(outwards, point->tangent);
    point->tangent_sign *= copysignf(1.0f, affine_determinant(outwards));
}

/* Objects' trees lie apart from the top tree, which a view may replace. */
INLINE bool is_in_object(Features features, uint32_t instance) {
    return features & FEATURE_INSTANCES && instance != NO_INDEX;
}

INLINE const BvhNode *tree_nodes(Features features, const SceneView *scene, uint32_t instance) {
    return is_in_object(features, instance) ? scene->object_nodes : scene->nodes;
}

INLINE const Primitive *tree_primitives(Features features, const SceneView *scene,
                                        uint32_t instance) {
    return is_in_object(features, instance) ? scene->object_primitives : scene->primitives;
}

INLINE const Primitive *scene_primitive(Features features, const SceneView *scene, Hit hit) {
    return &AT_EITHER(is_in_object(features, hit.instance), scene->object_primitives,
                      scene->primitives, hit.primitive);
}

/* A point just clear of a surface, on the side that `direction` points to. */
INLINE Vec3 position_lift(Vec3 position, Vec3 normal, float margin, Vec3 direction) {
    return vec3_madd(normal, copysignf(margin, vec3_dot(normal, direction)), position);
}
