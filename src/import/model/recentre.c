/* Moves a model that is far from the origin, with the bits that rounding took from it. */
#include "import/model/model.h"
#include "import/model_common.h"
#include "import/origin.h"

static void point_place(const Matrix *matrix, const double point[3], double placed[3]) {
    for (int row = 0; row < 3; row++) {
        const double *m = matrix->m[row];
        placed[row] = m[0] * point[0] + m[1] * point[1] + m[2] * point[2] + m[3];
    }
}

typedef struct MeshExtent {
    Bounds bounds;
    size_t placement_count;
    double pivot[3];
} MeshExtent;

static void extents_measure(const Model *model, MeshExtent *extents) {
    for (size_t i = 0; i < model->meshes.count; i++) {
        const ModelMesh *mesh = &model->meshes.items[i];
        Bounds bounds = bounds_empty();
        for (size_t k = 0; k < mesh->faces.corners.count; k++) {
            bounds = bounds_include(bounds, mesh->vertices.positions[mesh->faces.corners.items[k]]);
        }
        const Vec3 centre = bounds_centre(bounds);
        extents[i] = (MeshExtent){.bounds = bounds, .pivot = {centre.x, centre.y, centre.z}};
    }
}

static bool is_far(const Model *model, MeshExtent *extents) {
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < model->placements.count; i++) {
        const ModelPlacement *placement = &model->placements.items[i];
        MeshExtent *extent = &extents[placement->mesh];
        const Vec3 size = bounds_size(extent->bounds);
        double centre[3];
        point_place(&placement->to_world, extent->pivot, centre);
        for (int axis = 0; axis < 3; axis++) {
            const double *m = placement->to_world.m[axis];
            const double reach =
                (fabs(m[0]) * size.x + fabs(m[1]) * size.y + fabs(m[2]) * size.z) / 2;
            low[axis] = fmin(low[axis], centre[axis] - reach);
            high[axis] = fmax(high[axis], centre[axis] + reach);
        }
        extent->placement_count++;
    }
    const double centre[] = {(low[0] + high[0]) / 2, (low[1] + high[1]) / 2,
                             (low[2] + high[2]) / 2};
    const double reach = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]) / 2;
    return origin_choose(centre, reach, model->scene->origin);
}

static void model_move(Model *model, MeshExtent *extents) {
    Scene *scene = model->scene;
    const double *origin = scene->origin;
    const Matrix to_scene = matrix_translation(-origin[0], -origin[1], -origin[2]);
    for (size_t i = 0; i < model->placements.count; i++) {
        ModelPlacement *placement = &model->placements.items[i];
        double *pivot = extents[placement->mesh].pivot;
        Matrix inverse;
        /* Meshes that meet then round their common vertices alike. */
        if (extents[placement->mesh].placement_count == 1 &&
            matrix_invert(placement->to_world, &inverse) && model_transform_is_tame(&inverse)) {
            point_place(&inverse, origin, pivot);
        }
        placement->to_world = matrix_multiply(matrix_multiply(to_scene, placement->to_world),
                                              matrix_translation(pivot[0], pivot[1], pivot[2]));
    }
    for (size_t i = 0; i < model->meshes.count; i++) {
        ModelMesh *mesh = &model->meshes.items[i];
        positions_rebase(mesh->vertices.positions, mesh->remainders, mesh->vertices.vertex_count,
                         extents[i].pivot);
    }
    for (size_t i = 0; i < scene->cameras.count; i++) {
        positions_rebase(&scene->cameras.items[i].to_world.origin, NULL, 1, origin);
    }
}

bool model_recentre(Model *model) {
    MeshExtent *extents = memory_zeroed(model->meshes.count, sizeof *extents, model->error);
    if (!extents) {
        return false;
    }
    extents_measure(model, extents);
    if (!model->options.keeps_origin && is_far(model, extents)) {
        model_move(model, extents);
    }
    free(extents);
    for (size_t i = 0; i < model->meshes.count; i++) {
        free(model->meshes.items[i].remainders);
        model->meshes.items[i].remainders = NULL;
    }
    return true;
}
