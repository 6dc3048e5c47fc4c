/* Morph targets and linear blend skinning: what changes the vertices of one mesh. */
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

/* On failure there is nothing to free. */
bool mesh_copy(const Mesh *mesh, Mesh *copy, Error *error);

/* What one morph target adds to one attribute that the mesh has. */
typedef struct Morph {
    VertexAttribute attribute;
    uint32_t weight; /* Its place among the weights of the pose. */
    float *offsets;
} Morph;

typedef struct Influence {
    uint32_t joint; /* Its place among the joints of the rig. */
    float weight;
} Influence;

/* Owns its arrays. */
typedef struct Deformer {
    uint32_t mesh;
    Mesh bind_pose; /* Empty unless the scene is animated. */
    ARRAY(Morph) morphs;
    Influence *influences; /* `influence_count` for each vertex, or NULL without a skin. */
    size_t influence_count;
} Deformer;

void deformer_free(Deformer *deformer);

/* Morphs `mesh`, and then skins it. Its normals and tangents are no longer unit. */
void deformer_apply(const Deformer *deformer, const double *weights, const Affine *joints,
                    Mesh *mesh);
