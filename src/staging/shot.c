#include "staging/shot.h"

#include <string.h>

#include "base/named_list.h"
#include "staging/view.h"

#define PBRT_FOV 90.0f

enum {
    MODEL_LONGER_SIDE = 1280
};

static const char *camera_name(const void *scene, size_t index) {
    return ((const Scene *)scene)->cameras.items[index].name;
}

/* Gives NO_INDEX for none. */
static bool camera_find(const Scene *scene, const char *wanted, uint32_t *index, Error *error) {
    const NamedList cameras = {"camera", scene->cameras.count, camera_name, scene};
    size_t found = 0;
    const bool is_found = named_list_find(&cameras, wanted, &found, error);
    *index = is_found ? (uint32_t)found : NO_INDEX;
    return is_found || !wanted || (scene->is_model && strcmp(wanted, "auto") == 0);
}

static int frame_side(float share) {
    return (int)clamp_float(roundf(share * MODEL_LONGER_SIDE), 1.0f, MODEL_LONGER_SIDE);
}

/* A frame of another shape than `aspect` shows more, and never stretches or crops. */
static void window_fit(float aspect, const SceneSettings *settings, SceneCamera *camera) {
    const float width = (float)settings->width, height = (float)settings->height;
    /* Half a pixel is only the rounding of a size or an aspect. */
    const bool is_narrower = aspect * height > width + 0.5f;
    if (!camera->has_window && !(camera->vertical_fov && is_narrower)) {
        return;
    }
    const float half_height = camera->has_window ? camera->window[3] : 1.0f;
    const float right = is_narrower ? half_height * aspect : half_height * width / height;
    const float top = is_narrower ? right * height / width : half_height;
    memcpy(camera->window, (float[]){-right, right, -top, top}, sizeof camera->window);
    camera->has_window = true;
}

static void frame_choose(const Subject *subject, const TesseraViewDesc *view, Shot *shot) {
    const Scene *scene = subject_scene(subject);
    SceneSettings *settings = &shot->settings;
    SceneCamera *camera = &shot->camera;
    if (view->width > 0) {
        settings->width = view->width;
        settings->height = view->height;
    } else if (scene->is_model && camera->aspect > 0.0f) {
        settings->width = frame_side(camera->aspect);
        settings->height = frame_side(1.0f / camera->aspect);
    }
    if (camera->lens_field > 0.0f) {
        camera->fov = lens_camera_fov(camera, settings->width, settings->height);
    }
    if (scene->is_model) {
        window_fit(view->width > 0 && !subject->resumes_format_1 ? camera->aspect : 0.0f, settings,
                   camera);
    }
}

static void pose_update(const Coordinates *coordinates, Shot *shot) {
    shot->pose =
        pose_of_camera(coordinates, &shot->camera, shot->settings.width, shot->settings.height);
}

Shot shot_of_camera(const Subject *subject, const Coordinates *coordinates,
                    const TesseraViewDesc *view, uint32_t index) {
    const Scene *scene = subject_scene(subject);
    const SceneCamera plain = {.to_world = affine_identity(),
                               .fov = scene->is_model ? DEFAULT_FOV : PBRT_FOV,
                               .medium = NO_INDEX};
    Shot shot = {.camera = index == NO_INDEX ? plain : scene->cameras.items[index],
                 .settings = scene->settings,
                 .follows = index};
    shot.camera.name = NULL;
    if (view->fov > 0.0f) {
        shot.camera.projection = PROJECTION_PERSPECTIVE;
        shot.camera.fov = view->fov;
        shot.camera.vertical_fov = shot.camera.has_window = false;
        shot.camera.lens_field = shot.camera.pupil_distance = 0.0f;
    }
    frame_choose(subject, view, &shot);
    pose_update(coordinates, &shot);
    return shot;
}

/* A pbrt scene that mirrors its camera keeps the mirror, as if its LookAt had been edited. */
static bool shot_aim(const Scene *scene, const Coordinates *coordinates, const double look_at[9],
                     double distance, Shot *shot, Error *error) {
    Matrix to_world;
    if (!matrix_look_at(look_at, look_at + 3, look_at + 6, &to_world)) {
        return error_in_field(error, "look_at",
                              "the target must differ from the eye, and up from the view");
    }
    for (int axis = 0; axis < 3; axis++) {
        const double eye =
            distance > 0 ? look_at[3 + axis] - distance * to_world.m[axis][2] : look_at[axis];
        to_world.m[axis][3] = coordinate_to_scene(coordinates, axis, eye);
    }
    const bool mirrored = scene->is_model || affine_determinant(&shot->camera.to_world) < 0.0f;
    shot->camera.to_world =
        matrix_to_affine(matrix_multiply(to_world, matrix_scaling(mirrored ? -1 : 1, 1, 1)));
    shot->camera.motion = 0;
    shot->follows = NO_INDEX;
    pose_update(coordinates, shot);
    return true;
}

bool shot_choose(const Subject *subject, const Coordinates *coordinates,
                 const TesseraViewDesc *view, double distance, Shot *shot, Error *error) {
    const Scene *scene = subject_scene(subject);
    const bool needs_target = distance > 0 && !view->look_at;
    const char *wanted = needs_target && scene->is_model && !view->camera ? "auto" : view->camera;
    uint32_t index = 0;
    if (!camera_find(scene, wanted, &index, error)) {
        return false;
    }
    const bool lacks_camera = scene->is_model && index == NO_INDEX;
    if (needs_target && !lacks_camera) {
        return error_in_field(error, "distance",
                              "a camera of the scene has no target to stand at a distance from");
    }
    *shot = shot_of_camera(subject, coordinates, view, index);
    shot->chose_camera = !wanted && scene->is_model && scene->cameras.count > 1;
    shot->chose_fov = lacks_camera && view->fov <= 0.0f;
    shot->chose_look_at = lacks_camera && !view->look_at;
    if (shot->chose_look_at) {
        return shot_frame(subject, coordinates, distance, shot, error) &&
               shot_aim(scene, coordinates, shot->look_at, distance, shot, error);
    }
    return !view->look_at || shot_aim(scene, coordinates, view->look_at, distance, shot, error);
}

/* It stands in the medium of the scene's camera, and takes none of that camera's crop. */
Shot shot_of_pose(const Subject *subject, const Coordinates *coordinates, const CameraPose *pose) {
    const Scene *scene = subject->scene;
    Shot shot = {.camera = camera_of_pose(coordinates, pose),
                 .settings = scene->settings,
                 .pose = *pose,
                 .follows = NO_INDEX};
    shot.camera.medium = scene->cameras.count > 0 ? scene->cameras.items[0].medium : NO_INDEX;
    shot.settings.width = pose->intrinsics.width;
    shot.settings.height = pose->intrinsics.height;
    shot.settings.pixel_bounds = (Rect){0};
    memcpy(shot.settings.crop_window, (float[]){0, 1, 0, 1}, sizeof shot.settings.crop_window);
    return shot;
}

/* As in pbrt, a window's edges round up, and the scene's bounds are cut to the frame. */
Rect settings_crop(const SceneSettings *settings) {
    const Rect bounds = settings->pixel_bounds;
    if (bounds.width > 0) {
        return rect_intersect(bounds, (Rect){0, 0, settings->width, settings->height});
    }
    const float *window = settings->crop_window;
    const float width = (float)settings->width, height = (float)settings->height;
    const int left = (int)ceilf(width * window[0]), right = (int)ceilf(width * window[1]);
    const int top = (int)ceilf(height * window[2]), bottom = (int)ceilf(height * window[3]);
    return (Rect){left, top, right - left, bottom - top};
}
