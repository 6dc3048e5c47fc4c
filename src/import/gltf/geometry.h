/* Nodes, and the meshes, cameras and lights that they carry. All of it goes into the scene's rig,
 * which places it. */
#pragma once

#include "import/gltf/accessor.h"

/* Checks that the nodes form trees, and fills in `reader->nodes`. */
bool hierarchy_read(GltfReader *reader);

/* The node in the rig. Adding another moves it. */
RigNode *node_in_rig(Item node);

/* Absent if the node is not shown. */
Item node_mesh(Item node);

/* Gives the node in the rig the morph weights of its mesh, unless it has them. */
bool node_weights_read(Item node);

/* Damaged ones are left out with a warning, since the model can still be drawn at rest. */
bool animations_read(GltfReader *reader);

/* Each adds what the nodes of the default scene carry. */
bool meshes_place(GltfReader *reader);
bool cameras_place(GltfReader *reader);
bool lights_place(GltfReader *reader);

/* Sets the scene's origin if its meshes lie too far out for floats. */
bool nodes_recentre(GltfReader *reader);

/* Parts the faces that lie back to back among the rig's shapes from that one on, which are those of
 * one mesh. */
bool linings_part(GltfReader *reader, size_t first_shape);

/* One use of a mesh. */
typedef struct MeshMount {
    Item node;
    uint32_t object; /* NO_INDEX if it stands in the world itself. */
    uint32_t label;
    const GltfSkin *skin; /* Or NULL. */
} MeshMount;

/* Notes what must be decoded before it can be added. */
bool primitive_enlist(Item primitive);

/* Adds a mesh and a shape, unless it has no triangles. */
bool primitive_add(Item primitive, const MeshMount *mount);

/* The vertices that a primitive's triangles use. */
typedef struct PrimitiveVertices {
    Item primitive;
    size_t total; /* In each of its accessors. */
    ElementRange range;
    UvSets uv_sets;
} PrimitiveVertices;

/* `width` floats for each vertex, for the caller to free. `owner` is the primitive's attributes or
 * one of its targets. An accessor may be as narrow as `least_width`, and the rest is then `fill`.
 * NULL if the attribute is absent, or on failure. */
float *attribute_read(const PrimitiveVertices *vertices, Item owner, const char *name,
                      int least_width, int width, float fill);

/* What a morph target adds to an attribute, in the same way. */
float *offsets_read(const PrimitiveVertices *vertices, Item target, VertexAttribute attribute);

/* Fills in all of `mesh` but its triangles, in its bind pose. */
bool vertices_read(const PrimitiveVertices *vertices, bool needs_tangents, Mesh *mesh);

/* Adds the skin's joints to the rig on first use. NULL on failure. */
const GltfSkin *skin_get(Item skin);

/* Adds a deformer for that mesh of the scene if it is morphed or skinned, and else settles it. */
bool deformation_read(const PrimitiveVertices *vertices, const MeshMount *mount, uint32_t mesh);
