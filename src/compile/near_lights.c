/* Makes a light of every emitting triangle and quadric, and of every point and spot. The lights
 * of an instanced object are made once, in its own space, and each instance is one light more. */
#include "base/parallel.h"
#include "compile/compile.h"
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
        sum += rgb_mean(light_tint_at(FEATURES_ALL, view, light, NULL, position));
    }
    return max_float(sum / (PROBE_SIDE * PROBE_SIDE), 0.002f);
}

static Light light_for_copy(const SceneView *view, const ShapeCopy *copy, uint32_t index) {
    const Shape *shape = copy->shape;
    const bool is_seen = copy->first_primitive != NO_INDEX;
    const bool textured =
        shape->emission.radiance.texture != NO_INDEX || (is_seen && shape_has_alpha(shape));
    const uint32_t surface =
        copy->mesh ? view->triangles[index].surface : view->quadrics[index].surface;
    return (Light){
        .strength = shape->emission.radiance.value,
        .flags = (shape->emission.two_sided ? LIGHT_TWO_SIDED : 0) |
                 (view->surfaces[surface].flags & SURFACE_FLIPPED ? LIGHT_FLIPPED : 0) |
                 (textured ? LIGHT_TEXTURED : 0) | (is_seen ? 0 : LIGHT_UNSEEN) |
                 (shape->emission.power > 0.0f ? LIGHT_FIXED_POWER : 0),
        .kind = copy->mesh ? LIGHT_TRIANGLE : LIGHT_QUADRIC,
        .index = index,
    };
}

/* Returns its area. */
static float triangle_light_shape(const SceneView *view, const ShapeCopy *copy, Light *light,
                                  LightExtent *extent) {
    shape_copy_corners(copy, light->index - copy->first_index, light->corners);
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
    return form->kind == QUADRIC_SPHERE && form->phi_max >= 2.0f * PI &&
           form->z_min <= -form->radius && form->z_max >= form->radius &&
           affine_keeps_angles(&quadric->to_parent);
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

static LightExtent shape_light_make(const SceneView *view, const ShapeCopy *copy, uint32_t offset,
                                    Light *light) {
    *light = light_for_copy(view, copy, copy->first_index + offset);
    LightExtent extent = {.bounds = bounds_empty(), .cos_spread = 1.0f};
    const float area = copy->mesh ? triangle_light_shape(view, copy, light, &extent)
                                  : quadric_light_shape(view, copy->shape, light, &extent);
    if (!(area > 0.0f)) {
        return (LightExtent){0};
    }
    const Emission *emission = &copy->shape->emission;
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
        .flags = LIGHT_UNSEEN | (source->squared_falloff ? LIGHT_SQUARED_FALLOFF : 0) |
                 (source->has_beam_map ? LIGHT_BEAM_MAP : 0),
        .kind = LIGHT_SPOT,
        .index = source->beam_map,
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
    const ShapeCopy *copy;
    const LightList *list; /* They go at its end. */
    uint32_t *indices; /* Of its triangles, or NULL. They come to count from the list's start. */
} ShapeLights;

static void shape_lights_make(void *context, size_t first, size_t end) {
    const ShapeLights *shape = context;
    const LightList *list = shape->list;
    for (size_t i = first; i < end; i++) {
        const size_t index = list->count + (shape->indices ? shape->indices[i] : i);
        if (!shape->indices || shape->indices[i] > 0) {
            list->extents[index] =
                shape_light_make(shape->view, shape->copy, (uint32_t)i, &list->lights[index]);
        }
        if (shape->indices) {
            shape->indices[i] = (uint32_t)index;
        }
    }
}

static void list_add_shape(LightList *list, const ShapeCopy *copy, Surface *surface,
                           const SceneView *view) {
    ShapeLights shape = {view, copy, list, NULL};
    surface->light_offset = (uint32_t)list->count - copy->first_index;
    if (copy->first_light_index != NO_INDEX) {
        shape.indices = (uint32_t *)&view->lights.indices[copy->first_light_index];
        surface->light_offset = copy->first_light_index - copy->first_index;
        list->lights[list->count] = light_for_copy(view, copy, copy->first_index);
        list->lights[list->count].kind = LIGHT_DIM;
        list->extents[list->count] = (LightExtent){0};
    }
    parallel_ranges(shape.indices ? copy->mesh->triangle_count : copy->light_count, LIGHTS_PER_TASK,
                    shape_lights_make, &shape);
    list->count += copy->light_count;
}

static size_t tree_light_count(const SceneLayout *layout, const TreePlan *tree) {
    size_t count = 0;
    for (uint32_t i = 0; i < tree->copy_count; i++) {
        count += layout->copies.items[tree->first_copy + i].light_count;
    }
    return count;
}

static void list_add_shapes(LightList *list, const SceneLayout *layout, const TreePlan *tree,
                            const SceneView *view) {
    Surface *surfaces = (Surface *)view->surfaces;
    for (uint32_t i = tree->first_copy; i < tree->first_copy + tree->copy_count; i++) {
        list_add_shape(list, &layout->copies.items[i], &surfaces[i], view);
    }
}

bool light_list_reserve(LightList *list, size_t room, Error *error) {
    *list = (LightList){.lights = memory_aligned(room, sizeof(Light), error),
                        .extents = memory_aligned(room, sizeof(LightExtent), error)};
    return list->lights && list->extents;
}

static bool object_lights_compile(const SceneLayout *layout, TopLevel *top, SceneArrays *arrays,
                                  Error *error) {
    const size_t object_count = layout->trees.count - 1;
    size_t count = 0;
    for (size_t i = 0; i < object_count; i++) {
        top->trees[i].light_count = (uint32_t)tree_light_count(layout, &layout->trees.items[i]);
        count += top->trees[i].light_count;
    }
    LightList list;
    LightNode *nodes = memory_aligned(count, sizeof *nodes, error);
    const bool ok = light_list_reserve(&list, count, error) && nodes;
    arrays->view.lights.object_lights = list.lights;
    arrays->view.lights.object_nodes = nodes;
    arrays->counts.lights.object_lights = arrays->counts.lights.object_nodes = count;
    for (size_t i = 0; ok && i < object_count; i++) {
        const size_t first = list.count;
        list_add_shapes(&list, layout, &layout->trees.items[i], &arrays->view);
        top->trees[i].lights = light_tree_build(&list, first, list.count - first, nodes);
    }
    free(list.extents);
    return ok;
}

bool near_lights_compile(const Scene *scene, const SceneLayout *layout, TopLevel *top,
                         SceneArrays *arrays, Error *error) {
    if (!object_lights_compile(layout, top, arrays, error)) {
        return false;
    }
    for (size_t i = 0; i < top->instance_count; i++) {
        top->emitting_count += top->trees[top->instances[i].tree].light_count > 0;
    }
    const TreePlan *world = &layout->trees.items[layout->trees.count - 1];
    size_t room = tree_light_count(layout, world) + top->emitting_count;
    for (size_t i = 0; i < scene->sources.count; i++) {
        room += source_is_near(&scene->sources.items[i]);
    }
    LightList *list = &top->lights;
    if (!light_list_reserve(list, room, error)) {
        return false;
    }
    list_add_shapes(list, layout, world, &arrays->view);
    for (size_t i = 0; i < scene->sources.count; i++) {
        if (source_is_near(&scene->sources.items[i])) {
            list->extents[list->count] =
                source_light_make(&scene->sources.items[i], &list->lights[list->count]);
            list->count++;
        }
    }
    return true;
}

/* A stretch may bend normals out of their cone, unless they are all one. */
static LightExtent instance_extent(const TreeInstance *instance, const LightView *view,
                                   const ObjectTree *tree) {
    LightExtent extent = tree->lights.whole;
    const float volume = fabsf(affine_determinant(&instance->to_world));
    if (tree->lights.lit_count == 0 || !isnormal(volume)) {
        return (LightExtent){0};
    }
    extent.bounds = affine_bounds(&instance->to_world, extent.bounds);
    extent.axis = vec3_normalize(affine_normal(&instance->to_object, extent.axis));
    if (extent.cos_spread < 1.0f - 1e-6f && !affine_keeps_angles(&instance->to_world)) {
        extent.cos_spread = -1.0f;
    }
    if (!(view->object_lights[extent.light].flags & LIGHT_FIXED_POWER)) {
        extent.intensity = min_float(extent.intensity * square(cbrtf(volume)), FLT_MAX);
    }
    return extent;
}

bool top_lights_compile(const TopLevel *top, LightList *list, SceneArrays *arrays, Error *error) {
    LightView *view = &arrays->view.lights;
    const size_t count = list->count + top->emitting_count;
    for (uint32_t i = 0; top->emitting_count > 0 && i < top->instance_count; i++) {
        const TreeInstance *instance = &arrays->view.instances[i];
        const ObjectTree *tree = &top->trees[top->instances[i].tree];
        if (instance->light != NO_INDEX) {
            list->lights[instance->light] =
                (Light){.kind = LIGHT_INSTANCE, .index = i, .root = tree->lights.root};
            list->extents[instance->light] = instance_extent(instance, view, tree);
        }
    }
    LightNode *nodes = memory_aligned(count, sizeof *nodes, error);
    if (nodes) {
        const LightTree tree = light_tree_build(list, 0, count, nodes);
        view->root = tree.root;
        view->near_probability = tree.lit_count > 0 ? 1.0f : 0.0f;
        arrays->counts.lights.nodes = tree.lit_count - (tree.lit_count > 0);
    }
    view->nodes = nodes;
    view->near = list->lights;
    arrays->counts.lights.near = count;
    list->lights = NULL;
    return nodes != NULL;
}
