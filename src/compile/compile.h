/* The steps of `scene_compile`, and what they hand to one another. */
#pragma once

#include "compile/compiled_scene.h"
#include "compile/material/material.h"

/* Owns the arrays of `view`, but for those borrowed from the Scene and from `materials`. */
struct CompiledScene {
    SceneView view;
    PreparedMaterials materials;
    SceneSummary summary;
    struct {
        size_t primitives, triangles, vertices, extras, quadrics, instances, surfaces, media;
        size_t near_lights, light_nodes, sums, materials, textures, images;
    } counts;
};

/* One copy of a shape in one tree, and where its parts go. It becomes one Surface. */
typedef struct Placement {
    Affine transform;
    const Shape *shape;
    const Mesh *mesh;     /* NULL for a quadric. */
    uint32_t first_index; /* Among triangles, or quadrics. */
    uint32_t first_vertex;
    uint32_t first_extras, first_light, first_primitive; /* NO_INDEX if it has none. */
} Placement;

/* A run of primitives that gets a BVH of its own. */
typedef struct TreePlan {
    uint32_t first_primitive, primitive_count;
} TreePlan;

typedef struct Layout {
    ARRAY(Placement) placements;
    /* The world's is last. Its run ends with room for the instances that are kept. */
    ARRAY(TreePlan) trees;
    uint32_t *object_trees; /* NO_INDEX for an object that is flattened into the world. */
    size_t primitive_count;
} Layout;

/* Decides which instances are flattened, and sets the counts of geometry and near lights. */
bool layout_plan(const Scene *scene, Layout *layout, CompiledScene *compiled, Error *error);
void layout_free(Layout *layout);

bool shape_emits(const Shape *shape);
bool shape_has_alpha(const Shape *shape);

/* The corners of one of a placement's triangles; all equal if it has no area. */
void placement_corners(const Placement *placement, uint32_t triangle, Vec3 corners[3]);

/* Each step needs those before it. `primitives` has room for the layout's count. */
bool geometry_compile(const Scene *scene, const Layout *layout, Primitive *primitives,
                      CompiledScene *compiled, Error *error);
bool trees_compile(const Scene *scene, const Layout *layout, Primitive *primitives,
                   CompiledScene *compiled, Error *error);
bool near_lights_compile(const Scene *scene, const Layout *layout, CompiledScene *compiled,
                         Error *error);
bool far_lights_compile(const Scene *scene, CompiledScene *compiled, Error *error);

/* A quadric's or an instance's entry in a tree, widened by the rounding of its transform. */
Primitive primitive_for_bounds(Bounds bounds, uint32_t tag);
