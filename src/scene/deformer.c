#include "scene/deformer.h"

void deformer_free(Deformer *deformer) {
    for (size_t i = 0; i < deformer->morphs.count; i++) {
        free(deformer->morphs.items[i].offsets);
    }
    free(deformer->morphs.items);
    free(deformer->influences);
    mesh_free(&deformer->bind_pose);
    *deformer = (Deformer){0};
}

static void mesh_morph(const Deformer *deformer, const double *weights, Mesh *mesh) {
    for (size_t k = 0; k < deformer->morphs.count; k++) {
        const Morph *morph = &deformer->morphs.items[k];
        const float weight = (float)weights[morph->weight];
        const size_t count = (size_t)mesh->vertex_count * vertex_attribute_width(morph->attribute);
        float *values = mesh_attribute(mesh, morph->attribute);
        for (size_t i = 0; weight != 0.0f && i < count; i++) {
            values[i] += weight * morph->offsets[i];
        }
    }
    for (size_t i = 0; mesh->colours && i < mesh->vertex_count; i++) {
        const VertexColour morphed = mesh->colours[i];
        mesh->colours[i] =
            (VertexColour){rgb_saturate(morphed.colour), saturate_float(morphed.alpha)};
    }
}

/* Returns the sum of the weights. */
static float joints_blend(const Influence *influences, size_t count, const Affine *joints,
                          Affine *sum) {
    float total = 0.0f;
    *sum = (Affine){0};
    for (size_t i = 0; i < count; i++) {
        const float weight = influences[i].weight;
        if (weight > 0.0f) {
            const Affine *joint = &joints[influences[i].joint];
            *sum = (Affine){
                vec3_madd(joint->x, weight, sum->x), vec3_madd(joint->y, weight, sum->y),
                vec3_madd(joint->z, weight, sum->z), vec3_madd(joint->origin, weight, sum->origin)};
            total += weight;
        }
    }
    return total;
}

static void vertex_skin(Mesh *mesh, size_t i, const Affine *m, float total_weight) {
    const float handedness = copysignf(1.0f, affine_determinant(m));
    mesh->positions[i] = vec3_scale(affine_point(m, mesh->positions[i]), 1.0f / total_weight);
    if (mesh->normals) {
        mesh->normals[i] =
            vec3_combine(vec3_cross(m->y, m->z), vec3_cross(m->z, m->x), vec3_cross(m->x, m->y),
                         vec3_scale(mesh->normals[i], handedness));
    }
    if (mesh->tangents) {
        mesh->tangents[i].direction = affine_vector(m, mesh->tangents[i].direction);
        mesh->tangents[i].sign *= handedness;
    }
}

void deformer_apply(const Deformer *deformer, const double *weights, const Affine *joints,
                    Mesh *mesh) {
    mesh_morph(deformer, weights, mesh);
    const size_t count = deformer->influence_count;
    for (size_t i = 0; deformer->influences && i < mesh->vertex_count; i++) {
        Affine blend;
        const float total = joints_blend(deformer->influences + i * count, count, joints, &blend);
        if (total > 0.0f) {
            vertex_skin(mesh, i, &blend, total);
        }
    }
}
