/* Staging in place, for the clients of src/render. */
#include "staging/staging.h"

#include <stdio.h>
#include <string.h>

#include "staging/shot_list.h"

static void flags_write(const ShotList *list, Staging *staging) {
    const Shot *shot = list->shots.items;
    const double *at = shot->look_at;
    char look_at[256] = "", scale[32] = "", all[sizeof staging->flags + 32];
    if (shot->chose_look_at) {
        (void)snprintf(look_at, sizeof look_at,
                       " --look-at %.12g,%.12g,%.12g,%.12g,%.12g,%.12g,%g,%g,%g", at[0], at[1],
                       at[2], at[3], at[4], at[5], at[6], at[7], at[8]);
    }
    if (list->lighting.chose_scale) {
        (void)snprintf(scale, sizeof scale, " --env-scale %g", list->lighting.scale);
    }
    (void)snprintf(all, sizeof all, "%s%s%s%s%s", shot->chose_camera ? " --camera 0" : "", look_at,
                   shot->chose_fov ? " --fov 30" : "",
                   list->lighting.chose_studio ? " --env studio" : "", scale);
    (void)snprintf(staging->flags, sizeof staging->flags, "%.319s", all + (*all != '\0'));
}

static bool scene_dress(Scene *scene, ShotList *list, TextureImage *map, Error *error) {
    Lighting *lighting = &list->lighting;
    if (lighting->kind == LIGHTING_STUDIO &&
        !studio_paint(lighting->studio_view_height, map, error)) {
        return false;
    }
    if (map->texels) {
        lighting->replacement.image = (uint32_t)scene->images.count;
        if (!array_push(&scene->images, *map, error)) {
            return false;
        }
        map->texels = NULL;
    }
    if (!array_reserve(&scene->sources, scene->sources.count + 1, error)) {
        return false;
    }
    scene->sources.count = lighting_sources(lighting, list->subject, scene, scene->sources.items);
    scene->settings = list->shots.items->settings;
    return list->subject->floor == TESSERA_FLOOR_NONE ||
           subject_add_floor(list->subject, &list->upright, scene, error);
}

static bool error_name_flag(Error *error) {
    static const char *const FLAGS[][3] = {
        {"camera", "--camera", ""}, {"look_at", "--look-at", ""}, {"environment", "--env", ""}};
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if (strcmp(error->field, FLAGS[i][0]) == 0) {
            const Error cause = *error;
            return error_set(error, cause.status, "%s: %s%s", FLAGS[i][1], cause.message,
                             FLAGS[i][2]);
        }
    }
    return false;
}

bool scene_stage(Scene *scene, const StagingOptions *options, Staging *staging, Error *error) {
    *staging = (Staging){0};
    TextureImage map = options->environment;
    const TesseraWorldDesc world = {.up = (TesseraUpAxis)options->up,
                                    .floor = options->ground ? TESSERA_FLOOR_GROUND : 0};
    const TesseraViewDesc view = {.width = options->width,
                                  .height = options->height,
                                  .camera = options->camera,
                                  .look_at = options->has_look_at ? options->look_at : NULL,
                                  .fov = options->fov,
                                  .environment = (void *)map.texels,
                                  .studio = options->studio,
                                  .has_sky = options->has_sky,
                                  .sky = options->sky,
                                  .environment_rotation = options->environment_rotation,
                                  .environment_scale = options->environment_scale};
    ShotRequest request = {.sequence = &(TesseraSequenceDesc){0}, .view = &view};
    Subject subject = {0};
    ShotList list = {0};
    const bool staged =
        shot_request_check(request.sequence, &view, error) &&
        (!map.texels || environment_map_kind(map.width, map.height, &request.map_kind, error)) &&
        subject_make(scene, &world, request.sequence, &subject, error) &&
        shot_list_make(&subject, &request, &list, error) && scene_dress(scene, &list, &map, error);
    if (staged) {
        const View first = shot_list_view(&list, 0, 0);
        *staging = (Staging){.camera = first.camera, .is_studio_lit = first.is_studio_lit};
        flags_write(&list, staging);
    }
    free((void *)map.texels);
    shot_list_free(&list);
    subject_free(&subject);
    return staged || error_name_flag(error);
}
