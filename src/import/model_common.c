#include "import/model_common.h"

#include "scene/matrix.h"

enum {
    MODEL_SPP = 64,
    MODEL_MAX_DEPTH = 12,
};

void model_begin(Scene *scene) {
    scene->is_model = true;
    scene->settings.spp = MODEL_SPP;
    scene->settings.max_depth = MODEL_MAX_DEPTH;
}

bool model_finish(const char *path, const Scene *scene, Warnings *warnings, Error *error) {
    return scene->shapes.count > 0 ||
           warnings_add(warnings, (Place){path, 0}, error, "the model has no triangles to draw");
}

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
