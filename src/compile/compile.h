/* The steps of `world_compile` and `world_place`, and what they hand to one another. */
#pragma once

#include "compile/curves.h"
#include "compile/material/material.h"
#include "compile/scene_arrays.h"
#include "compile/world.h"

/* ---- layout.c ---- */

/* One copy of a shape in one tree, and where its parts go. It becomes one Surface. */
typedef struct ShapeCopy {
    Affine transform;
    const Shape *shape;
    const Mesh *mesh;     /* NULL for a quadric or curves. */
    uint32_t first_index; /* Among triangles, quadrics or the pieces of curves. */
    uint32_t first_vertex;
    uint32_t first_extras, first_primitive; /* NO_INDEX if it has none. */
    uint32_t label;
    uint32_t light_count;
    uint32_t first_light_index; /* NO_INDEX unless its dim triangles share a light. */
    CurveCut cut;
    uint32_t curve_space; /* NO_INDEX if it needs none. */
} ShapeCopy;

/* A run of shape copies, and of their primitives, that gets a BVH of its own. */
typedef struct TreePlan {
    uint32_t first_copy, copy_count;
    uint32_t first_primitive, primitive_count;
} TreePlan;

/* An instance that is not flattened. */
typedef struct KeptInstance {
    Affine to_world;
    uint32_t tree, label;
    uint32_t scene_index; /* NO_INDEX for the tree of all that stands still in a movable world. */
    uint32_t motion;
} KeptInstance;

typedef struct SceneLayout {
    ARRAY(ShapeCopy) copies;
    /* The objects' trees, and last that of the shapes in the world's own space. */
    ARRAY(TreePlan) trees;
    ARRAY(KeptInstance) instances;
    /* The last tree is then an instance too, and the top tree holds nothing but instances. */
    bool is_movable;
    size_t primitive_count;
    uint64_t world_triangles; /* An instanced mesh counts for each instance. */
} SceneLayout;

/* Decides which instances are flattened, and sets the counts of the geometry's arrays. */
bool layout_plan(const Scene *scene, bool movable, SceneLayout *layout, SceneCounts *counts,
                 Error *error);
void layout_free(SceneLayout *layout);

bool shape_emits(const Shape *shape);
bool shape_has_alpha(const Shape *shape);

/* ---- geometry.c ---- */

/* The corners of one of a copy's triangles; all equal if it has no area. */
void shape_copy_corners(const ShapeCopy *copy, uint32_t triangle, Vec3 corners[3]);

/* `primitives` has room for the layout's count. */
bool geometry_compile(const Scene *scene, const SceneLayout *layout, Primitive *primitives,
                      SceneArrays *arrays, Error *error);

/* ---- dim_triangles.c ---- */

/* Needs the shading. A copy that has dim triangles gets fewer lights, and a run of `lights.indices`
 * that says which each triangle has, from 1; 0 is the one that the dim ones share. */
bool dim_triangles_find(SceneLayout *layout, SceneArrays *arrays, Error *error);

/* ---- light_tree.c ---- */

/* One light, as the tree bounds it. The cosines are as in LightCluster. */
typedef struct LightExtent {
    Bounds bounds;
    Vec3 axis;
    float cos_spread, cos_emission;
    float intensity; /* Above 0. */
    uint32_t light;
} LightExtent;

/* Lights and their extents, item for item. */
typedef struct LightList {
    Light *lights;
    LightExtent *extents; /* With an intensity of 0 for a light that gives nothing. */
    size_t count;
} LightList;

typedef struct LightTree {
    uint32_t root;
    uint32_t lit_count; /* Of the lights in it, which is one more than it has nodes. */
    LightExtent whole;  /* Its `light` is any one of them. */
} LightTree;

/* Builds a tree over the `count` lights from `first` on, in the nodes from `first` on, and sets
 * their trails. It uses their extents up. */
LightTree light_tree_build(const LightList *list, size_t first, size_t count, LightNode *nodes);

/* ---- trees.c and near_lights.c: the objects, and then the top level over their instances ---- */

typedef struct ObjectTree {
    uint32_t root;
    Bounds bounds;
    uint32_t light_count;
    LightTree lights;
} ObjectTree;

/* All that the top level is built from. A movable world keeps it. */
typedef struct TopLevel {
    KeptInstance *instances;
    size_t instance_count;
    size_t emitting_count; /* Of the instances. */
    ObjectTree *trees;
    LightList lights; /* Those in the world's own space, with room for the emitting instances. */
} TopLevel;

/* A quadric's or an instance's entry in a tree, widened by the rounding of its transform. */
Primitive primitive_for_bounds(Bounds bounds, uint32_t tag);

/* Holds a box of the instance's object, in the world, at every time. */
Bounds instance_sweep(const SceneView *scene, const TreeInstance *instance, Bounds box);

bool object_trees_compile(const SceneLayout *layout, const Primitive *primitives, TopLevel *top,
                          SceneArrays *arrays, Error *error);

/* Empties the list. The caller frees both arrays, even on failure. */
bool light_list_reserve(LightList *list, size_t room, Error *error);

/* Needs the geometry and the shading. Fills in each surface's `light_offset`. */
bool near_lights_compile(const Scene *scene, const SceneLayout *layout, TopLevel *top,
                         SceneArrays *arrays, Error *error);

/* `primitives` holds `count` of the world's own, and has room for the instances after them.
 * `transforms` is as in PlacementOptions. */
bool top_tree_compile(const TopLevel *top, const Affine *transforms, Primitive *primitives,
                      size_t count, SceneArrays *arrays, Bounds *bounds, Error *error);

/* Needs the top tree if an instance emits. `list` is the top level's, or a copy; its lights become
 * those of `arrays`, even on failure. */
bool top_lights_compile(const TopLevel *top, LightList *list, SceneArrays *arrays, Error *error);

/* ---- environment.c and far_lights.c ---- */

bool source_has_map(const LightSource *source);

/* Prepares the map of each source that has one. Borrows the texels. */
ScenePart *environment_of_sources(const LightSource *sources, size_t count,
                                  const TextureImage *scene_images, Error *error);

/* The map that was prepared for this source, or else for its image; NULL if there is none. */
const FarLight *environment_find(const ScenePart *environment, const LightSource *source);

bool far_lights_compile(const PlacementOptions *options, const ScenePart *own_maps,
                        SceneArrays *arrays, Error *error);
