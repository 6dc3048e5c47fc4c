#include "api/staged_scene.h"

#include <string.h>

#include "api/call.h"
#include "api/context.h"
#include "api/environment.h"
#include "api/poses.h"
#include "base/digest.h"
#include "scene/model_geometry.h"

bool scene_blame(const TesseraScene *scene, Error *error) {
    if (*scene->info.path && !*error->field) {
        error_locate(error, (Place){scene->info.path, 0});
    }
    return false;
}

bool scene_take_subject(TesseraScene *scene, const TesseraWorldDesc *world,
                        const TesseraSequenceDesc *sequence, Subject *subject, Error *error) {
    TesseraWorldDesc desc;
    *subject = (Subject){0};
    if (!api_read_desc(world, &desc, error) ||
        !subject_make(&scene->scene, &desc, sequence, scene->resumes_format_1, subject, error)) {
        return scene_blame(scene, error);
    }
    if (subject->has_times && scene->resumes_format_1) {
        return error_in_field(error, "time",
                              "the checkpoint was begun by tessera 0.1, with the scene at rest");
    }
    if (subject->has_times && !subject->is_animated) {
        context_log(scene->context,
                    &(TesseraMessage){TESSERA_LOG_WARNING, scene->info.path,
                                      "it has no animation, so it is the same at every time", "",
                                      1});
    }
    return true;
}

bool view_desc_read(const TesseraScene *scene, const TesseraSequenceDesc *sequence,
                    const TesseraViewDesc *given, TesseraViewDesc *view, Error *error) {
    if (!api_read_desc(given, view, error) || !shot_request_check(sequence, view, error)) {
        return false;
    }
    return !view->environment || view->environment->context == scene->context ||
           error_in_field(error, "environment", "the environment belongs to another context");
}

static bool transforms_check(const Subject *subject, const TesseraViewDesc *view, Error *error) {
    if (!view->transforms || !subject->movable) {
        return error_in_field(error, "transforms",
                              view->transforms ? "instances move only in a world that is movable"
                                               : "transforms are counted, but not given");
    }
    if (subject->is_animated) {
        return error_in_field(error, "transforms", "the animation already places the instances");
    }
    return view->transform_count == subject->scene->instances.count ||
           error_in_field(error, "transform_count", "there are %zu transforms for %zu instances",
                          view->transform_count, subject->scene->instances.count);
}

static bool transforms_read(StagedScene *staged, const Subject *subject,
                            const TesseraViewDesc *view, Error *error) {
    if (!view->transforms && view->transform_count == 0) {
        return true;
    }
    if (!transforms_check(subject, view, error)) {
        return false;
    }
    staged->transforms = memory_aligned(view->transform_count, sizeof(Affine), error);
    for (size_t i = 0; staged->transforms && i < view->transform_count; i++) {
        Matrix matrix;
        for (size_t k = 0; k < 12; k++) {
            matrix.m[k / 4][k % 4] =
                view->transforms[12 * i + k] - (k % 4 == 3 ? subject->scene->origin[k / 4] : 0);
        }
        staged->transforms[i] = matrix_to_affine(matrix);
        if (!model_transform_is_tame(&matrix) ||
            !model_transform_is_invertible(&staged->transforms[i])) {
            return error_in_field(error, "transforms",
                                  "transform %zu is singular, not finite, or beyond 1e18", i);
        }
    }
    staged->other_inputs = digest_add(staged->other_inputs, view->transforms,
                                      view->transform_count * 12 * sizeof *view->transforms);
    return staged->transforms != NULL;
}

static bool shots_list(StagedScene *staged, const Subject *subject,
                       const TesseraSequenceDesc *sequence, const TesseraViewDesc *view,
                       Error *error) {
    GivenPoses poses = {0};
    bool listed = !sequence->poses_path || poses_read(sequence, view, &poses, error);
    if (listed) {
        warnings_log(&poses.warnings, staged->scene->context);
        const ShotRequest request = {.sequence = sequence,
                                     .view = view,
                                     .map_kind = view->environment ? view->environment->kind
                                                                   : SOURCE_LAT_LONG,
                                     .poses = poses.list.items,
                                     .pose_count = poses.list.count};
        listed = shot_list_make(subject, &request, &staged->list, error) ||
                 scene_blame(staged->scene, error);
    }
    given_poses_free(&poses);
    return listed;
}

bool staged_scene_make(TesseraScene *scene, const Subject *subject,
                       const TesseraSequenceDesc *sequence, const TesseraViewDesc *view,
                       StagedScene *staged, Error *error) {
    const TesseraEnvironment *map = view->environment;
    *staged = (StagedScene){.scene = scene,
                            .environment = map ? scene_part_retain(map->part) : NULL,
                            .other_inputs = scene->variant_digest ^ (map ? map->pixels_digest : 0)};
    const InputLog *const logs[] = {scene->inputs, map ? map->inputs : NULL};
    if (!transforms_read(staged, subject, view, error) ||
        !shots_list(staged, subject, sequence, view, error) ||
        (scene->has_digest && !input_logs_digest(logs, COUNT_OF(logs), &staged->files, error))) {
        return false;
    }
    const Lighting *lighting = &staged->list.lighting;
    if (lighting->kind != LIGHTING_STUDIO) {
        return true;
    }
    staged->environment =
        environment_of_studio(scene->context, lighting->studio_view_height,
                              lighting->scale > 0.0f ? lighting->scale : 1.0f, error);
    return staged->environment != NULL;
}

void staged_scene_free(StagedScene *staged) {
    shot_list_free(&staged->list);
    scene_part_release(staged->environment);
    free(staged->transforms);
}

bool staged_scene_place(const StagedScene *staged, const World *world, const Scene *posed,
                        PlacedWorld *placed, Error *error) {
    LightSource *sources = memory_aligned(posed->sources.count + 1, sizeof *sources, error);
    if (!sources) {
        return false;
    }
    const PlacementOptions options = {
        .sources = sources,
        .source_count =
            lighting_sources(&staged->list.lighting, staged->list.subject, posed, sources),
        .environment = staged->environment,
        .transforms = staged->transforms,
    };
    const bool is_placed = world_place(world, &options, placed, error);
    free(sources);
    return is_placed;
}

View staged_scene_view(const StagedScene *staged, size_t view, const Moment *moment) {
    View result = shot_list_view(&staged->list, view, moment->time);
    result.placed = placed_world_share(&moment->placed);
    ViewIdentity *identity = &result.identity;
    identity->has_files = staged->scene->has_digest;
    identity->files = staged->files.current;
    identity->format_1_files = staged->files.format_1;
    if (staged->other_inputs != 0) {
        identity->later_options =
            digest_add(identity->later_options, &staged->other_inputs, sizeof staged->other_inputs);
    }
    return result;
}

static TesseraViewInfo view_info_make(const ShotList *list, size_t view, const Moment *moment) {
    const Shot shot = shot_list_at(list, view, moment->time);
    const SceneSummary *summary = &moment->placed.summary;
    const size_t pixels = rect_pixels(settings_crop(&shot.settings));
    TesseraViewInfo info = {
        .width = shot.settings.width,
        .height = shot.settings.height,
        .pose[3][3] = 1,
        .time = subject_seconds(list->subject, moment->time),
        .chose_camera = shot.chose_camera,
        .chose_look_at = shot.chose_look_at,
        .chose_fov = shot.chose_fov,
        .chose_studio = list->lighting.chose_studio,
        .chose_environment_scale = list->lighting.chose_scale,
        .fov = shot.chose_fov ? DEFAULT_FOV : 0,
        .environment_scale = list->lighting.scale,
        .triangles = summary->triangles,
        .stored_triangles = summary->stored_triangles,
        .quadrics = summary->quadrics,
        .lights = summary->lights,
        .bvh_nodes = summary->bvh_nodes,
        .is_empty = bounds_is_empty(summary->bounds),
        .scene_bytes = summary->bytes,
        .film_bytes = pixels * (sizeof(FilmLight) + sizeof(FilmGuides) + sizeof(Rgb)),
        .compile_seconds = moment->compile_seconds,
    };
    memcpy(info.pose, shot.pose.to_world.m, sizeof shot.pose.to_world.m);
    memcpy(info.look_at, shot.look_at, sizeof info.look_at);
    const Intrinsics *lens = &shot.pose.intrinsics;
    if (lens->projection == PROJECTION_PERSPECTIVE) {
        info.focal_x = lens->focal_x;
        info.focal_y = lens->focal_y;
        info.centre_x = lens->centre_x;
        info.centre_y = lens->centre_y;
    }
    for (int axis = 0; axis < 3 && !info.is_empty; axis++) {
        const Coordinates *coordinates = &list->coordinates;
        info.bounds[0][axis] =
            coordinate_to_user(coordinates, axis, vec3_at(summary->bounds.low, axis));
        info.bounds[1][axis] =
            coordinate_to_user(coordinates, axis, vec3_at(summary->bounds.high, axis));
    }
    return info;
}

TesseraView *staged_scene_handle(const StagedScene *staged, size_t view, const Moment *moment,
                                 Meter *meter, Error *error) {
    TesseraView *handle = memory_zeroed(1, sizeof *handle, error);
    if (handle) {
        *handle = (TesseraView){.context = staged->scene->context,
                                .scene = scene_retain(staged->scene),
                                .view = staged_scene_view(staged, view, moment),
                                .meter = meter_retain(meter),
                                .info = view_info_make(&staged->list, view, moment)};
    }
    return handle;
}
