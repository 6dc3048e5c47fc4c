#include "staging/shot_list.h"

#include <string.h>

#include "base/digest.h"
#include "scene/scene_limits.h"
#include "staging/orbit.h"

#define LEAST_FOV 0.001f
#define MOST_FOV 179.9f
#define MOST_ROTATION 36000.0f
#define MOST_RADIANCE 1e12f

/* 0 leaves every such field at its default. */
static bool range_check(double value, double least, double most, const char *field,
                        const char *what, Error *error) {
    return value == 0 || (value >= least && value <= most) ||
           error_in_field(error, field, "%s must be from %g to %g", what, least, most);
}

static bool size_check(int width, int height, Error *error) {
    const bool is_width_good = width >= 1 && width <= LIMIT_FRAME_SIDE;
    const bool is_good = is_width_good && height >= 1 && height <= LIMIT_FRAME_SIDE &&
                         (int64_t)width * height <= LIMIT_FRAME_PIXELS;
    return is_good || (width == 0 && height == 0) ||
           error_in_field(error, is_width_good ? "height" : "width",
                          "the frame is %dx%d; it must have sides from 1 to %d, and at most %d "
                          "pixels",
                          width, height, LIMIT_FRAME_SIDE, LIMIT_FRAME_PIXELS);
}

static bool view_check(const TesseraViewDesc *view, Error *error) {
    for (int i = 0; view->look_at && i < 9; i++) {
        if (!range_check(view->look_at[i], -LARGEST_COORDINATE, LARGEST_COORDINATE, "look_at",
                         "each coordinate", error)) {
            return false;
        }
    }
    if ((view->environment != NULL) + view->studio + view->has_sky > 1) {
        return error_in_field(error, view->has_sky ? "sky" : "studio",
                              "a map, the studio and a sky each replace the environment; give one");
    }
    return size_check(view->width, view->height, error) &&
           range_check(view->fov, LEAST_FOV, MOST_FOV, "fov", "the field of view", error) &&
           range_check(view->has_sky ? view->sky : 0, 0, MOST_RADIANCE, "sky", "the sky's radiance",
                       error) &&
           range_check(view->environment_rotation, -MOST_ROTATION, MOST_ROTATION,
                       "environment_rotation", "the environment's turn", error) &&
           range_check(view->environment_scale, 1e-12f, MOST_RADIANCE, "environment_scale",
                       "the environment's factor", error);
}

static bool is_generated(TesseraViewSet views) {
    return views == TESSERA_VIEWS_ORBIT || views == TESSERA_VIEWS_SPHERE ||
           views == TESSERA_VIEWS_UPPER;
}

/* What would be ignored is refused. */
static bool view_set_check(const TesseraSequenceDesc *sequence, const TesseraViewDesc *view,
                           Error *error) {
    const TesseraViewSet views = sequence->views;
    const bool is_given = views == TESSERA_VIEWS_CAMERAS || views == TESSERA_VIEWS_POSES;
    if ((unsigned)views > TESSERA_VIEWS_POSES) {
        return error_in_field(error, "views", "there is no such set of views");
    }
    if (is_generated(views) &&
        (sequence->view_count < 1 || sequence->view_count > LIMIT_SEQUENCE_FRAMES)) {
        return error_in_field(error, "view_count", "the number of views must be from 1 to %d",
                              LIMIT_SEQUENCE_FRAMES);
    }
    if ((views == TESSERA_VIEWS_POSES) != (sequence->poses_path != NULL)) {
        return error_in_field(error, "poses_path",
                              "a poses file is needed for views from poses, and for no others");
    }
    if (sequence->has_elevation && views != TESSERA_VIEWS_ORBIT) {
        return error_in_field(error, "elevation", "only an orbit has an elevation");
    }
    if (views != TESSERA_VIEWS_ONE && view->camera &&
        (is_given || strcmp(view->camera, "auto") != 0)) {
        return error_in_field(error, "camera", "a set of views has cameras of its own");
    }
    if (is_given && (view->look_at || sequence->distance > 0)) {
        return error_in_field(error, view->look_at ? "look_at" : "distance",
                              "the scene's cameras and given poses cannot be moved");
    }
    return true;
}

bool shot_request_check(const TesseraSequenceDesc *sequence, const TesseraViewDesc *view,
                        Error *error) {
    return view_check(view, error) &&
           range_check(sequence->distance, 1 / LARGEST_COORDINATE, LARGEST_COORDINATE, "distance",
                       "the distance", error) &&
           range_check(sequence->has_elevation ? sequence->elevation : 0, -90, 90, "elevation",
                       "the elevation", error) &&
           view_set_check(sequence, view, error);
}

static bool shots_reserve(ShotList *list, size_t count, Error *error) {
    const size_t time_count = list->subject->time_count;
    if (count > LIMIT_SEQUENCE_FRAMES / time_count) {
        return error_in_field(error, "views",
                              "%zu views at %zu times are past the limit of %d frames", count,
                              time_count, LIMIT_SEQUENCE_FRAMES);
    }
    if (!array_reserve(&list->shots, count, error)) {
        return false;
    }
    list->shots.count = count;
    return true;
}

static bool shots_of_orbit(ShotList *list, const ShotRequest *request, Error *error) {
    Orbit orbit;
    if (!shots_reserve(list, request->sequence->view_count, error) ||
        !orbit_choose(list->subject, &list->coordinates, request->sequence, request->view, &orbit,
                      error)) {
        return false;
    }
    for (uint32_t i = 0; i < orbit.count; i++) {
        const CameraPose pose = orbit_pose(&orbit, i);
        list->shots.items[i] = shot_of_pose(list->subject, &list->coordinates, &pose);
    }
    return true;
}

static bool shots_of_cameras(ShotList *list, const TesseraViewDesc *view, Error *error) {
    const size_t count = list->subject->scene->cameras.count;
    if (count == 0) {
        return error_in_field(error, "views", "the scene has no camera");
    }
    if (!shots_reserve(list, count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        list->shots.items[i] = shot_of_camera(list->subject, &list->coordinates, view, i);
    }
    return true;
}

static bool shots_of_poses(ShotList *list, const ShotRequest *request, Error *error) {
    if (!shots_reserve(list, request->pose_count, error)) {
        return false;
    }
    for (size_t i = 0; i < request->pose_count; i++) {
        list->shots.items[i] = shot_of_pose(list->subject, &list->coordinates, &request->poses[i]);
    }
    return true;
}

static bool shots_make(ShotList *list, const ShotRequest *request, Error *error) {
    switch (request->sequence->views) {
    case TESSERA_VIEWS_ONE:
        return shots_reserve(list, 1, error) &&
               shot_choose(list->subject, &list->coordinates, request->view,
                           request->sequence->distance, list->shots.items, error);
    case TESSERA_VIEWS_CAMERAS:
        return shots_of_cameras(list, request->view, error);
    case TESSERA_VIEWS_POSES:
        return shots_of_poses(list, request, error);
    default:
        return shots_of_orbit(list, request, error);
    }
}

static bool camera_paths_record(ShotList *list, Error *error) {
    const Subject *subject = list->subject;
    if (!subject->is_animated || list->shots.items[0].follows == NO_INDEX) {
        return true;
    }
    const size_t count = list->shots.count;
    list->camera_paths = memory_aligned(subject->time_count * count, sizeof(Affine), error);
    for (size_t time = 0; list->camera_paths && time < subject->time_count; time++) {
        PosedScene posed;
        const Scene *scene = subject_pose(subject, time, &posed, error);
        if (!scene) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            list->camera_paths[time * count + i] =
                scene->cameras.items[list->shots.items[i].follows].to_world;
        }
        posed_scene_free(&posed);
    }
    return list->camera_paths != NULL;
}

/* The light of a set of views owes nothing to its cameras, so a pose gives the same frame in any.
 */
static void light_set_up(ShotList *list, const ShotRequest *request) {
    const Subject *subject = list->subject;
    Affine camera = list->shots.items[0].camera.to_world;
    if (request->sequence->views == TESSERA_VIEWS_ONE) {
        list->upright =
            upright_choose(subject->scene, subject->up, request->view->look_at, &camera);
    } else {
        camera = orbit_front(subject, &list->coordinates);
    }
    list->lighting =
        lighting_choose(subject, request->view, request->map_kind, &list->upright, &camera);
    if (list->lighting.kind == LIGHTING_STUDIO && request->sequence->views != TESSERA_VIEWS_ONE) {
        list->lighting.studio_view_height = STUDIO_ALL_ROUND;
    }
}

bool shot_list_make(const Subject *subject, const ShotRequest *request, ShotList *list,
                    Error *error) {
    *list = (ShotList){.subject = subject,
                       .is_normalized = request->sequence->normalize,
                       .upright = upright_of_scene(subject->scene, subject->up),
                       .environment_rotation = request->view->environment_rotation};
    list->coordinates = coordinates_of_file(subject->scene, &list->upright);
    if (list->is_normalized) {
        Bounds bounds;
        if (!subject_bounds(subject, &bounds, error)) {
            return false;
        }
        coordinates_normalize(&list->coordinates, bounds);
    }
    if (!shots_make(list, request, error) || !camera_paths_record(list, error)) {
        return false;
    }
    light_set_up(list, request);
    return true;
}

void shot_list_free(ShotList *list) {
    array_free(&list->shots);
    free(list->camera_paths);
    list->camera_paths = NULL;
}

Shot shot_list_at(const ShotList *list, size_t view, size_t time) {
    Shot shot = list->shots.items[view];
    if (list->camera_paths) {
        shot.camera.to_world = list->camera_paths[time * list->shots.count + view];
        shot.pose = pose_of_camera(&list->coordinates, &shot.camera, shot.settings.width,
                                   shot.settings.height);
    }
    return shot;
}

static void format_1_add(ViewIdentity *identity, const void *bytes, size_t size) {
    memcpy(identity->format_1_options + identity->format_1_size, bytes, size);
    identity->format_1_size += size;
}

/* Checkpoints store digests of these bytes, which must not change between releases. */
static void identity_add_format_1(const ShotList *list, const SceneCamera *camera,
                                  ViewIdentity *identity) {
    const Lighting *lighting = &list->lighting;
    const bool names_map = lighting->kind == LIGHTING_MAP ||
                           (lighting->kind == LIGHTING_STUDIO && !lighting->chose_studio);
    const float values[] = {
        (float)camera->projection,
        camera->fov,
        camera->vertical_fov ? 1 : 0,
        camera->lens_radius,
        camera->focal_distance,
        names_map ? 1 : 0,
        lighting->kind == LIGHTING_SKY ? lighting->replacement.strength.r : -1,
        list->environment_rotation,
        lighting->scale > 0 && !lighting->chose_scale ? lighting->scale : 1,
        list->subject->floor == TESSERA_FLOOR_GROUND ? 1 : 0,
    };
    const int32_t up = (int32_t)list->subject->up;
    _Static_assert(sizeof camera->to_world == 12 * sizeof(float), "three rows of four, unpadded");
    _Static_assert(sizeof camera->to_world + sizeof camera->window + sizeof values + sizeof up <=
                       sizeof identity->format_1_options,
                   "room for all");
    format_1_add(identity, &camera->to_world, sizeof camera->to_world);
    format_1_add(identity, camera->window, camera->has_window ? sizeof camera->window : 0);
    format_1_add(identity, values, sizeof values);
    format_1_add(identity, &up, up == TESSERA_UP_AUTO ? 0 : sizeof up);
}

static uint64_t later_options_digest(const ShotList *list, size_t time) {
    const Subject *subject = list->subject;
    const bool has_shadow = subject->floor == TESSERA_FLOOR_SHADOW;
    const bool is_all_round = list->lighting.studio_view_height == STUDIO_ALL_ROUND;
    if (!subject->no_lights && !has_shadow && !subject->is_animated && !is_all_round) {
        return 0;
    }
    /* The floor lies under the scene at all of its times. */
    const Bounds under =
        subject->floor == TESSERA_FLOOR_NONE ? (Bounds){0} : subject->survey.bounds;
    const double values[] = {
        subject->no_lights,
        has_shadow,
        is_all_round,
        subject->is_animated ? (double)subject->animation : -1,
        subject->is_animated ? subject_seconds(subject, time) : 0,
        under.low.x,
        under.low.y,
        under.low.z,
        under.high.x,
        under.high.y,
        under.high.z,
    };
    return digest_add(0, values, sizeof values);
}

View shot_list_view(const ShotList *list, size_t view, size_t time) {
    const Shot shot = shot_list_at(list, view, time);
    const Lighting *lighting = &list->lighting;
    const double *offset = list->coordinates.offset;
    View result = {
        .camera = shot.camera,
        .settings = shot.settings,
        .material_count =
            list->subject->scene->materials.count + (list->subject->floor != TESSERA_FLOOR_NONE),
        .is_model = list->subject->scene->is_model,
        .is_studio_lit = lighting->kind == LIGHTING_STUDIO && lighting->scale <= 0.0f,
        .is_lit_by_file = lighting->keeps_file_lights,
        .has_shadow_floor = list->subject->floor == TESSERA_FLOOR_SHADOW,
        .has_blur = list->subject->scene->motions.count > 0 || shot.camera.lens_field > 0.0f,
        .has_volumes = list->subject->scene->volumes.count > 0,
        .normals_to_pose = matrix_to_affine(list->coordinates.axes),
        .depth_to_pose = (float)list->coordinates.scale,
        .origin = vec3((float)offset[0], (float)offset[1], (float)offset[2]),
        .identity.later_options = later_options_digest(list, time),
    };
    identity_add_format_1(list, &shot.camera, &result.identity);
    if (result.has_blur) {
        const float optics[] = {(float)shot.camera.motion, shot.camera.lens_field};
        result.identity.later_options =
            digest_add(result.identity.later_options, optics, sizeof optics);
    }
    return result;
}
