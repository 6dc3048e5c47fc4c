#include "staging/coordinates.h"

#include <sys/param.h>

#define STRAIGHT_DOWN_COSINE 0.98f
#define UNIT_TOLERANCE 1e-5
#define WINDOW_FOV 90.0f /* With it, a screen window holds plain slopes. */

static Vec3 axis_vector(int axis, float sign) {
    return vec3(axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0);
}

/* Cameras are often pitched and seldom rolled, so leaning sideways counts against an axis. */
static Vec3 axis_nearest(Vec3 up, Vec3 right) {
    int best = 1;
    float best_score = -INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const float score = fabsf(vec3_at(up, axis)) - 2.0f * fabsf(vec3_at(right, axis));
        if (score > best_score) {
            best = axis;
            best_score = score;
        }
    }
    return axis_vector(best, copysignf(1.0f, vec3_at(up, best)));
}

static Vec3 up_choose(const Scene *scene, TesseraUpAxis up, const double *look_at,
                      const Affine *camera) {
    if (up != TESSERA_UP_AUTO) {
        return axis_vector(up == TESSERA_UP_Z ? 2 : 1, 1.0f);
    }
    const Vec3 model_up = axis_vector(scene->z_up ? 2 : 1, 1.0f);
    const bool plan_view =
        fabsf(vec3_dot(vec3_normalize(camera->z), model_up)) > STRAIGHT_DOWN_COSINE;
    if (scene->is_model && (!look_at || plan_view)) {
        return model_up;
    }
    if (look_at) {
        return axis_nearest(vec3((float)look_at[6], (float)look_at[7], (float)look_at[8]),
                            vec3(0, 0, 0));
    }
    return axis_nearest(vec3_normalize(camera->y), vec3_normalize(camera->x));
}

Affine upright_choose(const Scene *scene, TesseraUpAxis up, const double *look_at,
                      const Affine *camera) {
    const Vec3 y = up_choose(scene, up, look_at, camera);
    const Vec3 front = vec3_abs(vec3(y.z, y.x, y.y));
    const bool right_handed = scene->is_model || affine_determinant(camera) < 0.0f;
    return (Affine){
        .x = right_handed ? vec3_cross(y, front) : vec3_cross(front, y), .y = y, .z = front};
}

Affine upright_of_scene(const Scene *scene, TesseraUpAxis up) {
    const Affine camera =
        scene->cameras.count > 0 ? scene->cameras.items[0].to_world : affine_identity();
    return upright_choose(scene, up, NULL, &camera);
}

/* x stays x unless it is up, and it is y that a left-handed scene has mirrored. */
Coordinates coordinates_of_file(const Scene *scene, const Affine *upright) {
    const Vec3 z = upright->y;
    const Vec3 x = axis_vector(z.x == 0.0f ? 0 : 1, 1.0f);
    const Vec3 y = affine_determinant(upright) > 0.0f ? vec3_cross(z, x) : vec3_cross(x, z);
    return (Coordinates){
        .scale = 1,
        .offset = {scene->origin[0], scene->origin[1], scene->origin[2]},
        .axes = {{{x.x, x.y, x.z, 0}, {y.x, y.y, y.z, 0}, {z.x, z.y, z.z, 0}}},
    };
}

void coordinates_normalize(Coordinates *coordinates, Bounds bounds) {
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        longest = fmax(longest, (double)vec3_at(bounds.high, axis) - vec3_at(bounds.low, axis));
    }
    coordinates->scale = isnormal((float)longest) ? 1 / longest : 1;
    for (int axis = 0; axis < 3; axis++) {
        const double centre = ((double)vec3_at(bounds.low, axis) + vec3_at(bounds.high, axis)) / 2;
        coordinates->offset[axis] = -centre * coordinates->scale;
    }
}

double coordinate_to_user(const Coordinates *coordinates, int axis, double value) {
    return value * coordinates->scale + coordinates->offset[axis];
}

double coordinate_to_scene(const Coordinates *coordinates, int axis, double value) {
    return (value - coordinates->offset[axis]) / coordinates->scale;
}

void user_point_to_pose(const Coordinates *coordinates, const double point[3], double result[3]) {
    const Matrix turned =
        matrix_multiply(coordinates->axes, matrix_translation(point[0], point[1], point[2]));
    for (int axis = 0; axis < 3; axis++) {
        result[axis] = turned.m[axis][3];
    }
}

void scene_point_to_pose(const Coordinates *coordinates, Vec3 point, double result[3]) {
    double user[3];
    for (int axis = 0; axis < 3; axis++) {
        user[axis] = coordinate_to_user(coordinates, axis, vec3_at(point, axis));
    }
    user_point_to_pose(coordinates, user, result);
}

Intrinsics intrinsics_of_fov(double fov, int width, int height) {
    const double focal = fmin(width, height) / 2 / tan(fov * M_PI / 360);
    return (Intrinsics){
        PROJECTION_PERSPECTIVE, width, height, focal, focal, width / 2.0, height / 2.0};
}

void pose_unscale(Matrix *to_world, double lengths[3]) {
    for (int j = 0; j < 3; j++) {
        const double length = hypot(hypot(to_world->m[0][j], to_world->m[1][j]), to_world->m[2][j]);
        lengths[j] = fabs(length - 1) < UNIT_TOLERANCE ? 1 : length;
        for (int i = 0; i < 3; i++) {
            to_world->m[i][j] /= lengths[j];
        }
    }
}

/* From the very floats that are traced. A scale in the camera's map widens its window. */
static Intrinsics intrinsics_of_camera(const SceneCamera *camera, int width, int height,
                                       const double lengths[3], double user_scale) {
    Intrinsics result = {.projection = camera->projection, .width = width, .height = height};
    const bool is_perspective = camera->projection == PROJECTION_PERSPECTIVE;
    if (!is_perspective && camera->projection != PROJECTION_ORTHOGRAPHIC) {
        return result;
    }
    const float side = (float)(camera->vertical_fov ? height : MIN(width, height));
    const float across = (float)width / side, upwards = (float)height / side;
    const float whole[4] = {-across, across, -upwards, upwards};
    const float *window = camera->has_window ? camera->window : whole;
    const float slope = is_perspective ? (float)tan(camera->fov * M_PI / 360) : 1.0f;
    const double left = slope * window[0], right = slope * window[1];
    const double bottom = slope * window[2], top = slope * window[3];
    const double unit = is_perspective ? 1 / lengths[2] : user_scale;
    result.focal_x = width / ((right - left) * lengths[0] * unit);
    result.focal_y = height / ((top - bottom) * lengths[1] * unit);
    result.centre_x = width * (-left / (right - left));
    result.centre_y = height * (top / (top - bottom));
    return result;
}

CameraPose pose_of_camera(const Coordinates *coordinates, const SceneCamera *camera, int width,
                          int height) {
    Matrix to_user = matrix_from_affine(&camera->to_world);
    for (int axis = 0; axis < 3 && camera->pupil_distance != 0.0f; axis++) {
        to_user.m[axis][3] += camera->pupil_distance * to_user.m[axis][2];
    }
    double lengths[3];
    pose_unscale(&to_user, lengths);
    for (int axis = 0; axis < 3; axis++) {
        to_user.m[axis][3] = coordinate_to_user(coordinates, axis, to_user.m[axis][3]);
    }
    return (CameraPose){
        matrix_multiply(matrix_multiply(coordinates->axes, to_user), matrix_scaling(1, 1, -1)),
        intrinsics_of_camera(camera, width, height, lengths, coordinates->scale)};
}

SceneCamera camera_of_pose(const Coordinates *coordinates, const CameraPose *pose) {
    Matrix from_poses = matrix_identity();
    (void)matrix_invert(coordinates->axes, &from_poses);
    Matrix to_scene =
        matrix_multiply(matrix_multiply(from_poses, pose->to_world), matrix_scaling(1, 1, -1));
    for (int axis = 0; axis < 3; axis++) {
        to_scene.m[axis][3] = coordinate_to_scene(coordinates, axis, to_scene.m[axis][3]);
    }
    const Intrinsics *lens = &pose->intrinsics;
    return (SceneCamera){
        .to_world = matrix_to_affine(to_scene),
        .fov = WINDOW_FOV,
        .has_window = true,
        .window = {(float)(-lens->centre_x / lens->focal_x),
                   (float)((lens->width - lens->centre_x) / lens->focal_x),
                   (float)((lens->centre_y - lens->height) / lens->focal_y),
                   (float)(lens->centre_y / lens->focal_y)},
        .medium = NO_INDEX,
    };
}
