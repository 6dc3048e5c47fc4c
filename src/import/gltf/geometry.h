/* Nodes, and the meshes, cameras and lights that they carry. */
#pragma once

#include "import/gltf/accessor.h"

/* Checks that the nodes form trees, and fills in `reader->nodes`. */
bool hierarchy_read(Reader *reader);

/* The rotation is a quaternion (x, y, z, w) of any length. */
Matrix matrix_from_parts(const double translation[3], const double rotation[4],
                         const double scale[3]);

/* Each adds what the nodes of the default scene carry. */
bool meshes_place(Reader *reader);
bool cameras_place(Reader *reader);
bool lights_place(Reader *reader);

/* How a mesh is posed and where it goes. */
typedef struct Pose {
    Affine transform;
    uint32_t object;
    Item weighted;  /* The node or mesh that holds the morph weights. */
    Matrix *joints; /* From the bind pose to the world; NULL without a skin. */
    size_t joint_count;
} Pose;

/* Adds a mesh and a shape, unless it has no triangles. */
bool primitive_add(Item primitive, const Pose *pose);

/* The vertices that a primitive's triangles use. */
typedef struct Vertices {
    Item primitive;
    const Pose *pose;
    size_t total; /* In each of its accessors. */
    Range range;
} Vertices;

/* `width` floats for each vertex, morphed, for the caller to free. An accessor may be as narrow as
 * `least_width`, and the rest is then 1. NULL if the attribute is absent, or on failure. */
float *attribute_read(const Vertices *vertices, const char *name, int least_width, int width);

/* Fills in all of `mesh` but its triangles. */
bool vertices_read(const Vertices *vertices, const Surface *surface, Mesh *mesh);

/* The caller frees `pose->joints`. */
bool skin_read(Item skin, Pose *pose);
bool skin_apply(const Vertices *vertices, Mesh *mesh);
