/* The steps of `world_compile` and `world_place`, and what they hand to one another. */
#pragma once

#include "compile/material/material.h"
#include "compile/scene_arrays.h"
#include "compile/world.h"

/* One copy of a shape in one tree, and where its parts go. It becomes one Surface. */
typedef struct Placement {
    Affine transform;
    const Shape *shape;
    const Mesh *mesh;     /* NULL for a quadric. */
    uint32_t first_index; /* Among triangles, or quadrics. */
    uint32_t first_vertex;
    uint32_t first_extras, first_light, first_primitive; /* NO_INDEX if it has none. */
    uint32_t label;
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
    uint64_t world_triangles; /* An instanced mesh counts for each instance. */
} Layout;

/* Decides which instances are flattened, and sets the counts of geometry and near lights. */
bool layout_plan(const Scene *scene, Layout *layout, SceneArrays *arrays, Error *error);
void layout_free(Layout *layout);

bool shape_emits(const Shape *shape);
bool shape_has_alpha(const Shape *shape);

/* The corners of one of a placement's triangles; all equal if it has no area. */
void placement_corners(const Placement *placement, uint32_t triangle, Vec3 corners[3]);

/* Each step needs those before it. `primitives` has room for the layout's count. */
bool geometry_compile(const Scene *scene, const Layout *layout, Primitive *primitives,
                      SceneArrays *arrays, Error *error);
bool trees_compile(const Scene *scene, const Layout *layout, Primitive *primitives,
                   SceneArrays *arrays, Bounds *bounds, Error *error);
bool near_lights_compile(const Scene *scene, const Layout *layout, SceneArrays *arrays,
                         Error *error);
bool far_lights_compile(const PlacementOptions *options, const ScenePart *own_maps,
                        SceneArrays *arrays, Error *error);

bool source_has_map(const LightSource *source);

/* Prepares the map of each source that has one. Borrows the texels. */
ScenePart *environment_of_sources(const LightSource *sources, size_t count,
                                  const TextureImage *scene_images, Error *error);

/* The map that was prepared for this source, or else for its image; NULL if there is none. */
const FarLight *environment_find(const ScenePart *environment, const LightSource *source);

/* A quadric's or an instance's entry in a tree, widened by the rounding of its transform. */
Primitive primitive_for_bounds(Bounds bounds, uint32_t tag);
