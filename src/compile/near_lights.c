/* Makes a light of every emitting triangle and quadric, and of every point and spot. */
#include "base/parallel.h"
#include "compile/compile.h"
#include "compile/light_tree.h"
#include "kernel/light/light_near.h"
#include "math/matrix.h"

enum {
    LIGHTS_PER_TASK = 1024,
    PROBE_SIDE = 4, /* A light's texture and stretch are estimated on a grid this wide. */
};

static Vec2 probe_point(int index) {
    const int row = index / PROBE_SIDE;
    return vec2(((float)(index % PROBE_SIDE) + 0.5f) / PROBE_SIDE,
                ((float)row + 0.5f) / PROBE_SIDE);
}

/* Never quite 0, since the probes may all have missed a bright part. */
static float light_mean_tint(const SceneView *view, const Light *light) {
    float sum = 0.0f;
    for (int i = 0; i < PROBE_SIDE * PROBE_SIDE; i++) {
        const Vec2 u = probe_point(i);
        Vec3 position;
        if (light->kind == LIGHT_TRIANGLE) {
            position = vec3_combine(light->corners[0], light->corners[1], light->corners[2],
                                    corner_weights(warp_triangle(u)));
        } else {
            const Quadric *quadric = &view->quadrics[light->index];
            position = affine_point(&quadric->to_parent, quadric_sample(&quadric->form, u));
        }
        sum += rgb_mean(light_tint_at(view, light, position));
    }
    return max_float(sum / (PROBE_SIDE * PROBE_SIDE), 0.002f);
}

static Light light_for_placement(const SceneView *view, const Placement *placement,
                                 uint32_t index) {
    const Shape *shape = placement->shape;
    const bool is_seen = placement->first_primitive != NO_INDEX;
    const bool textured =
        shape->emission.radiance.texture != NO_INDEX || (is_seen && shape_has_alpha(shape));
    const uint32_t surface =
        placement->mesh ? view->triangles[index].surface : view->quadrics[index].surface;
    return (Light){
        .strength = shape->emission.radiance.value,
        .flags = (shape->emission.two_sided ? LIGHT_TWO_SIDED : 0) |
                 (view->surfaces[surface].flags & SURFACE_FLIPPED ? LIGHT_FLIPPED : 0) |
                 (textured ? LIGHT_TEXTURED : 0) | (is_seen ? 0 : LIGHT_UNSEEN),
        .kind = placement->mesh ? LIGHT_TRIANGLE : LIGHT_QUADRIC,
        .index = index,
    };
}

/* Returns its area. */
static float triangle_light_shape(const SceneView *view, const Placement *placement, Light *light,
                                  LightExtent *extent) {
    placement_corners(placement, light->index - placement->first_index, light->corners);
    const Vec3 winding = vec3_cross(vec3_sub(light->corners[1], light->corners[0]),
                                    vec3_sub(light->corners[2], light->corners[0]));
    float agreement = 0.0f;
    for (int i = 0; i < 3; i++) {
        const Vertex vertex = view->vertices[view->triangles[light->index].vertices[i]];
        agreement += vec3_dot(vertex_normal(vertex), winding);
        extent->bounds = bounds_include(extent->bounds, light->corners[i]);
    }
    if (agreement != 0.0f) {
        light->flags = (light->flags & ~LIGHT_FLIPPED) | (agreement < 0.0f ? LIGHT_FLIPPED : 0);
    }
    extent->axis = vec3_normalize(winding);
    extent->intensity = 0.5f * vec3_length(winding);
    return extent->intensity;
}

static bool quadric_is_round_sphere(const Quadric *quadric) {
    const QuadricForm *form = &quadric->form;
    const Affine *m = &quadric->to_parent;
    const float size = vec3_dot(m->x, m->x);
    const float skew = fabsf(vec3_dot(m->x, m->y)) + fabsf(vec3_dot(m->y, m->z)) +
                       fabsf(vec3_dot(m->z, m->x)) + fabsf(vec3_dot(m->y, m->y) - size) +
                       fabsf(vec3_dot(m->z, m->z) - size);
    return form->kind == QUADRIC_SPHERE && form->phi_max >= 2.0f * PI &&
           form->z_min <= -form->radius && form->z_max >= form->radius && skew <= 2e-6f * size;
}

/* A cone reaches only a sphere's near wall, so it will not do where rays see the far one too. */
static bool far_wall_shines_through(const SceneView *view, const Shape *shape, const Light *light) {
    const bool is_clear = shape_has_alpha(shape) ||
                          view->shading.materials[shape->material].kind == MATERIAL_INTERFACE;
    return is_clear && light->flags & LIGHT_TWO_SIDED && !(light->flags & LIGHT_UNSEEN);
}

/* Returns its area. */
static float quadric_light_shape(const SceneView *view, const Shape *shape, Light *light,
                                 LightExtent *extent) {
    const Quadric *quadric = &view->quadrics[light->index];
    float stretch = 0.0f;
    for (int i = 0; i < PROBE_SIDE * PROBE_SIDE; i++) {
        const Vec3 own = quadric_sample(&quadric->form, probe_point(i));
        const Vec3 normal = affine_normal(&quadric->to_own, quadric_normal(&quadric->form, own));
        stretch += fabsf(affine_determinant(&quadric->to_parent)) * vec3_length(normal);
        extent->axis = vec3_normalize(normal);
    }
    const float area = quadric_area(&quadric->form) * stretch / (PROBE_SIDE * PROBE_SIDE);
    const bool is_flat = quadric->form.kind == QUADRIC_DISK;
    extent->bounds = quadric_bounds(&quadric->form, &quadric->to_parent);
    extent->cos_spread = is_flat ? 1.0f : -1.0f;
    extent->intensity = is_flat ? area : 0.25f * area; /* A convex body's mean silhouette. */
    if (quadric_is_round_sphere(quadric) && !(light->flags & LIGHT_FLIPPED) &&
        !far_wall_shines_through(view, shape, light)) {
        light->kind = LIGHT_SPHERE;
        light->sphere = (SphereLight){quadric->to_parent.origin,
                                      quadric->form.radius * vec3_length(quadric->to_parent.x)};
    }
    return area;
}

static LightExtent shape_light_make(const SceneView *view, const Placement *placement,
                                    uint32_t offset, Light *light) {
    *light = light_for_placement(view, placement, placement->first_index + offset);
    LightExtent extent = {.bounds = bounds_empty(), .cos_spread = 1.0f};
    const float area = placement->mesh
                           ? triangle_light_shape(view, placement, light, &extent)
                           : quadric_light_shape(view, placement->shape, light, &extent);
    if (!(area > 0.0f)) {
        return (LightExtent){0};
    }
    const Emission *emission = &placement->shape->emission;
    if (emission->power > 0.0f) {
        const float sides = emission->two_sided ? 2.0f : 1.0f;
        light->strength = rgb_scale(light->strength, emission->power / (PI * area * sides));
    }
    extent.axis = light->flags & LIGHT_FLIPPED ? vec3_negate(extent.axis) : extent.axis;
    extent.cos_spread = emission->two_sided ? -1.0f : extent.cos_spread;
    extent.intensity *= rgb_mean(light->strength);
    extent.intensity *= light->flags & LIGHT_TEXTURED ? light_mean_tint(view, light) : 1.0f;
    return extent;
}

static bool source_is_near(const LightSource *source) {
    return source->kind == SOURCE_POINT || source->kind == SOURCE_SPOT;
}

static LightExtent source_light_make(const LightSource *source, Light *light) {
    const SpotLight everywhere = {
        source->position, {0.0f, 0.0f, 1.0f}, -2.0f, -3.0f, source->range};
    const SpotLight cone = {source->position, source->direction, source->cos_inner,
                            source->cos_outer, source->range};
    *light = (Light){
        .strength = source->strength,
        .flags = LIGHT_UNSEEN | (source->squared_falloff ? LIGHT_SQUARED_FALLOFF : 0),
        .kind = LIGHT_SPOT,
        .spot = source->kind == SOURCE_SPOT ? cone : everywhere,
    };
    return (LightExtent){
        .bounds = {source->position, source->position},
        .axis = light->spot.direction,
        .cos_spread = max_float(light->spot.cos_outer, -1.0f),
        .cos_emission = 0.999f, /* Its cone is its spread; this only allows for rounding. */
        .intensity = rgb_mean(source->strength),
    };
}

typedef struct ShapeLights {
    const SceneView *view;
    const Placement *placement;
    Light *lights;
    LightExtent *extents;
} ShapeLights;

static void shape_lights_make(void *context, size_t first, size_t end) {
    const ShapeLights *shape = context;
    for (size_t i = first; i < end; i++) {
        shape->extents[i] =
            shape_light_make(shape->view, shape->placement, (uint32_t)i, &shape->lights[i]);
    }
}

static void lights_make(const Scene *scene, const Layout *layout, const SceneView *view,
                        size_t shape_light_count, Light *lights, LightExtent *extents) {
    for (size_t i = 0; i < layout->placements.count; i++) {
        const Placement *placement = &layout->placements.items[i];
        if (placement->first_light == NO_INDEX) {
            continue;
        }
        const uint32_t count = placement->mesh ? placement->mesh->triangle_count : 1;
        const uint32_t first = placement->first_light;
        parallel_ranges(count, LIGHTS_PER_TASK, shape_lights_make,
                        &(ShapeLights){view, placement, &lights[first], &extents[first]});
    }
    for (size_t i = 0, index = shape_light_count; i < scene->sources.count; i++) {
        if (source_is_near(&scene->sources.items[i])) {
            extents[index] = source_light_make(&scene->sources.items[i], &lights[index]);
            index++;
        }
    }
}

/* Drops the extents of lights that give nothing, and scales the rest so that no sum overflows. */
static uint32_t extents_keep_lit(LightExtent *extents, size_t count) {
    uint32_t kept = 0;
    float brightest = 0.0f;
    for (uint32_t i = 0; i < count; i++) {
        if (extents[i].intensity > 0.0f) {
            extents[kept] = extents[i];
            extents[kept].light = i;
            brightest = max_float(extents[kept++].intensity, brightest);
        }
    }
    for (uint32_t i = 0; i < kept; i++) {
        extents[i].intensity = clamp_float(extents[i].intensity / brightest, 1e-12f, 1.0f);
    }
    return kept;
}

bool near_lights_compile(const Scene *scene, const Layout *layout, SceneArrays *arrays,
                         Error *error) {
    const size_t shape_light_count = arrays->counts.lights.near;
    size_t count = shape_light_count;
    for (size_t i = 0; i < scene->sources.count; i++) {
        count += source_is_near(&scene->sources.items[i]);
    }
    LightView *view = &arrays->view.lights;
    Light *lights = memory_aligned(count, sizeof *lights, error);
    LightNode *nodes = memory_aligned(count, sizeof *nodes, error);
    LightExtent *extents = memory_zeroed(count, sizeof *extents, error);
    view->near = lights;
    view->nodes = nodes;
    view->root = LIGHT_LEAF; /* A ray can hit a light that is too faint to be in any tree. */
    if (!lights || !nodes || !extents) {
        free(extents);
        return false;
    }
    lights_make(scene, layout, &arrays->view, shape_light_count, lights, extents);
    const uint32_t lit_count = extents_keep_lit(extents, count);
    if (lit_count > 0) {
        view->root = light_tree_build(extents, lit_count, nodes, lights);
        view->near_probability = 1.0f;
        arrays->counts.lights.nodes = lit_count - 1;
    }
    arrays->counts.lights.near = count;
    free(extents);
    return true;
}
