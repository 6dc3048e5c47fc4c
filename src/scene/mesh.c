#include "scene/mesh.h"

void mesh_free(Mesh *mesh) {
    free(mesh->indices);
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->uvs);
    free(mesh->second_uvs);
    free(mesh->tangents);
    free(mesh->colours);
    *mesh = (Mesh){0};
}

int vertex_attribute_width(VertexAttribute attribute) {
    static const int WIDTHS[VERTEX_ATTRIBUTE_COUNT] = {3, 3, 4, 2, 2, 4};
    return WIDTHS[attribute];
}

float *mesh_attribute(const Mesh *mesh, VertexAttribute attribute) {
    void *const arrays[VERTEX_ATTRIBUTE_COUNT] = {mesh->positions, mesh->normals,    mesh->tangents,
                                                  mesh->uvs,       mesh->second_uvs, mesh->colours};
    return arrays[attribute];
}

Bounds mesh_vertex_bounds(const Mesh *mesh) {
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        bounds = bounds_include(bounds, mesh->positions[i]);
    }
    return bounds;
}

/* NULL for NULL, and after a failure. */
static void *elements_copy(const void *elements, size_t count, size_t size, bool *ok,
                           Error *error) {
    if (!elements || !*ok) {
        return NULL;
    }
    void *copy = memory_aligned(count, size, error);
    *ok = copy != NULL;
    return copy ? memcpy(copy, elements, count * size) : NULL;
}

bool mesh_copy(const Mesh *mesh, Mesh *copy, Error *error) {
    const size_t count = mesh->vertex_count;
    bool ok = true;
    *copy = *mesh;
    copy->indices =
        elements_copy(mesh->indices, mesh->triangle_count, 3 * sizeof(uint32_t), &ok, error);
    copy->positions = elements_copy(mesh->positions, count, sizeof(Vec3), &ok, error);
    copy->normals = elements_copy(mesh->normals, count, sizeof(Vec3), &ok, error);
    copy->tangents = elements_copy(mesh->tangents, count, sizeof(Tangent), &ok, error);
    copy->uvs = elements_copy(mesh->uvs, count, sizeof(Vec2), &ok, error);
    copy->second_uvs = elements_copy(mesh->second_uvs, count, sizeof(Vec2), &ok, error);
    copy->colours = elements_copy(mesh->colours, count, sizeof(VertexColour), &ok, error);
    if (!ok) {
        mesh_free(copy);
    }
    return ok;
}
