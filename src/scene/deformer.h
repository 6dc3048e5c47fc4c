/* Morph targets and linear blend skinning: what changes the vertices of one mesh. */
#pragma once

#include "scene/mesh.h"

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
