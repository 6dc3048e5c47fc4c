/* The vertex arrays of a mesh, all handled alike. */
#pragma once

#include "scene/scene.h"

typedef enum VertexAttribute {
    VERTEX_POSITION,
    VERTEX_NORMAL,
    VERTEX_TANGENT,
    VERTEX_UV,
    VERTEX_SECOND_UV,
    VERTEX_COLOUR,
    VERTEX_ATTRIBUTE_COUNT,
} VertexAttribute;

/* In floats. */
int vertex_attribute_width(VertexAttribute attribute);

/* NULL if the mesh lacks it. */
float *mesh_attribute(const Mesh *mesh, VertexAttribute attribute);

/* Of all its vertices, whether or not a triangle uses them. */
Bounds mesh_vertex_bounds(const Mesh *mesh);

/* On failure there is nothing to free. */
bool mesh_copy(const Mesh *mesh, Mesh *copy, Error *error);
