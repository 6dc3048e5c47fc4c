#include "scene/model_geometry.h"

bool model_camera_aim(Vec3 eye, Vec3 view, Vec3 up, Affine *to_world) {
    Matrix turn;
    if (!matrix_look_at((double[]){0, 0, 0}, (double[]){view.x, view.y, view.z},
                        (double[]){up.x, up.y, up.z}, &turn)) {
        return false;
    }
    *to_world = matrix_to_affine(matrix_multiply(turn, matrix_scaling(-1, 1, 1)));
    to_world->origin = eye;
    return true;
}

static bool is_tame(double value) {
    return fabs(value) <= MODEL_LARGEST_COORDINATE;
}

static void uvs_settle(Vec2 *uvs, size_t count) {
    for (size_t i = 0; uvs && i < count; i++) {
        uvs[i] = is_tame(uvs[i].x) && is_tame(uvs[i].y) ? uvs[i] : vec2(0, 0);
    }
}

bool model_mesh_settle(Mesh *mesh) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 position = mesh->positions[i];
        if (!is_tame(position.x) || !is_tame(position.y) || !is_tame(position.z)) {
            return false;
        }
        if (mesh->normals) {
            mesh->normals[i] = vec3_unit_or_zero(mesh->normals[i]);
        }
        if (mesh->tangents) {
            Tangent *tangent = &mesh->tangents[i];
            *tangent =
                (Tangent){vec3_unit_or_zero(tangent->direction), tangent->sign < 0 ? -1.0f : 1.0f};
        }
    }
    uvs_settle(mesh->uvs, mesh->vertex_count);
    uvs_settle(mesh->second_uvs, mesh->vertex_count);
    return true;
}

bool model_transform_is_tame(const Matrix *matrix) {
    bool tame = true;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            tame &= is_tame(matrix->m[row][column]);
        }
    }
    return tame;
}

bool model_transform_is_invertible(const Affine *transform) {
    return isnormal(affine_determinant(transform));
}

static bool spans_area(Vec3 a, Vec3 b) {
    return vec3_largest(vec3_abs(vec3_cross(a, b))) > 0.0f;
}

bool model_transform_is_collapsed(const Affine *transform) {
    return !spans_area(transform->x, transform->y) && !spans_area(transform->y, transform->z) &&
           !spans_area(transform->z, transform->x);
}
