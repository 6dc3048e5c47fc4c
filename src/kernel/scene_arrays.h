/* Every array of a compiled scene, once. A SceneView's pointers, and the counting, copying and
 * freeing of what they point to, follow from these rows: X(path, item type, name, group).
 *
 * The group says how long an array lives; see compile/scene_part.h. Read its items with AT. */
#pragma once

#include "kernel/checked.h"

#define GEOMETRY_ARRAYS(X, path)                                                                   \
    X(path, BvhNode, nodes, TOP_TREE)                                                              \
    X(path, Primitive, primitives, TOP_TREE)                                                       \
    X(path, TreeInstance, instances, TOP_TREE)                                                     \
    X(path, BvhNode, object_nodes, GEOMETRY) /* The trees that instances enter. */                 \
    X(path, Primitive, object_primitives, GEOMETRY)                                                \
    X(path, Triangle, triangles, GEOMETRY)                                                         \
    X(path, Vertex, vertices, GEOMETRY)                                                            \
    X(path, VertexExtras, extras, GEOMETRY)                                                        \
    X(path, Quadric, quadrics, GEOMETRY)                                                           \
    X(path, CurvePiece, curves, GEOMETRY)                                                          \
    X(path, RibbonPiece, ribbons, GEOMETRY) /* Item for item, as far as the last ribbon. */        \
    X(path, CurveSpace, curve_spaces, GEOMETRY)                                                    \
    X(path, Motion, motions, SHADING)                                                              \
    X(path, Lens, lenses, SHADING) /* One at most. */                                              \
    X(path, float, aperture, SHADING)                                                              \
    X(path, Surface, surfaces, GEOMETRY)                                                           \
    X(path, Medium, media, SHADING)                                                                \
    X(path, Volume, volumes, SHADING)                                                              \
    X(path, Majorant, majorants, SHADING)                                                          \
    X(path, uint32_t, bricks, SHADING)                                                             \
    X(path, float, voxels, SHADING)                                                                \
    X(path, Rgb, blackbody, SHADING)

#define LIGHT_ARRAYS(X, path)                                                                      \
    X(path, Light, near, TOP_LIGHTS)                                                               \
    X(path, LightNode, nodes, TOP_LIGHTS)                                                          \
    X(path, Light, object_lights, GEOMETRY) /* In the space of their objects. */                   \
    X(path, LightNode, object_nodes, GEOMETRY)                                                     \
    X(path, uint32_t, indices, GEOMETRY) /* For surfaces that are dim in part. */                  \
    X(path, FarLight, far, PLACEMENT)                                                              \
    X(path, Portal, portals, PLACEMENT)                                                            \
    X(path, TextureImage, maps, ENVIRONMENT)                                                       \
    X(path, float, cdfs, ENVIRONMENT)

#define SHADING_ARRAYS(X, path)                                                                    \
    X(path, Material, materials, SHADING)                                                          \
    X(path, Texture, textures, SHADING)                                                            \
    X(path, TextureImage, images, SHADING)                                                         \
    X(path, float, tables, SHADING) /* Materials know their own offsets. */

/* `path name` is a member of SceneView. */
#define SCENE_ARRAYS(X) GEOMETRY_ARRAYS(X, ) LIGHT_ARRAYS(X, lights.) SHADING_ARRAYS(X, shading.)

#define SCENE_ARRAY_POINTER(path, Type, name, group)                                               \
    const Type *name;                                                                              \
    ARRAY_LENGTH_FIELD(name)
