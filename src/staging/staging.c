/* Settles, in order, the camera, the frame, the view, the light and the floor. */
#include <stdarg.h>
#include <stdio.h>

#include "math/matrix.h"
#include "staging/stage.h"

#define MODEL_FOV 30.0f
#define PBRT_FOV 90.0f

/* Beside a room's own lamp, the studio is only a fill light of this share of its brightness. */
#define ROOM_STUDIO_SHARE 0.5f
#define ROOM_LEAST_LIGHT 1e-3f

enum {
    MODEL_LONGER_SIDE = 1280
};

static void flags_add(Staging *staging, const char *format, ...) PRINTF_LIKE(2);

static void flags_add(Staging *staging, const char *format, ...) {
    size_t length = strlen(staging->flags);
    if (length > 0) {
        staging->flags[length++] = ' ';
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(staging->flags + length, sizeof staging->flags - length, format, arguments);
    va_end(arguments);
}

/* Gives the count of cameras for none. */
static bool camera_find(const Scene *scene, const char *wanted, size_t *index, Error *error) {
    for (*index = 0; *index < scene->cameras.count; ++*index) {
        const char *name = scene->cameras.items[*index].name;
        if (name && strcmp(name, wanted) == 0) {
            return true;
        }
    }
    if (scene->is_model && strcmp(wanted, "auto") == 0) {
        return true;
    }
    char *end = NULL;
    *index = strtoul(wanted, &end, 10);
    if (end != wanted && *end == '\0' && *index < scene->cameras.count) {
        return true;
    }
    return error_set(error, STATUS_BAD_INPUT,
                     "--camera: no camera \"%s\" among the scene's %zu; `tessera info` lists them",
                     wanted, scene->cameras.count);
}

static bool camera_choose(const Scene *scene, const StagingOptions *options, Staging *staging,
                          bool *is_default, Error *error) {
    size_t index = 0;
    if (options->camera && !camera_find(scene, options->camera, &index, error)) {
        return false;
    }
    if (!options->camera && scene->is_model && scene->cameras.count > 1) {
        flags_add(staging, "--camera 0");
    }
    const SceneCamera plain = {.to_world = affine_identity(),
                               .fov = scene->is_model ? MODEL_FOV : PBRT_FOV,
                               .medium = NO_INDEX};
    SceneCamera *camera = &staging->camera;
    *is_default = index == scene->cameras.count;
    *camera = *is_default ? plain : scene->cameras.items[index];
    if (options->fov > 0.0f) {
        camera->projection = PROJECTION_PERSPECTIVE;
        camera->fov = options->fov;
        camera->vertical_fov = camera->has_window = false;
    }
    return true;
}

static int frame_side(float share) {
    return (int)clamp_float(roundf(share * MODEL_LONGER_SIDE), 1.0f, MODEL_LONGER_SIDE);
}

static void frame_choose(Scene *scene, const StagingOptions *options, SceneCamera *camera) {
    SceneSettings *settings = &scene->settings;
    if (options->width > 0) {
        settings->width = options->width;
        settings->height = options->height;
    } else if (scene->is_model && camera->aspect > 0.0f) {
        settings->width = frame_side(camera->aspect);
        settings->height = frame_side(1.0f / camera->aspect);
    }
    if (scene->is_model && camera->has_window) {
        /* A frame of another shape shows more or less at the sides, and never stretches. */
        camera->window[1] = camera->window[3] * (float)settings->width / (float)settings->height;
        camera->window[0] = -camera->window[1];
    }
}

/* A pbrt scene that mirrors its camera keeps the mirror, as if its LookAt had been edited. */
static bool camera_aim(const Scene *scene, const double look_at[9], SceneCamera *camera,
                       Error *error) {
    Matrix to_world;
    if (!matrix_look_at(look_at, look_at + 3, look_at + 6, &to_world)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--look-at: the target must differ from the eye, and up from the view");
    }
    const bool mirrored = scene->is_model || affine_determinant(&camera->to_world) < 0.0f;
    camera->to_world =
        matrix_to_affine(matrix_multiply(to_world, matrix_scaling(mirrored ? -1 : 1, 1, 1)));
    return true;
}

static bool camera_frame(const Scene *scene, const Survey *survey, Staging *staging, Error *error) {
    double at[9];
    if (!framing_choose(scene, survey, staging->camera.fov, at, error)) {
        return false;
    }
    flags_add(staging, "--look-at %.12g,%.12g,%.12g,%.12g,%.12g,%.12g,%g,%g,%g", at[0], at[1],
              at[2], at[3], at[4], at[5], at[6], at[7], at[8]);
    return camera_aim(scene, at, &staging->camera, error);
}

static bool view_choose(const Scene *scene, const StagingOptions *options, const Survey *survey,
                        bool lacks_camera, Staging *staging, Error *error) {
    if (options->has_look_at ? !camera_aim(scene, options->look_at, &staging->camera, error)
                             : lacks_camera && !camera_frame(scene, survey, staging, error)) {
        return false;
    }
    if (lacks_camera && options->fov <= 0.0f) {
        flags_add(staging, "--fov %g", MODEL_FOV);
    }
    return true;
}

static int environments_given(const StagingOptions *options) {
    return (options->environment.texels != NULL) + options->studio + options->has_sky;
}

static StagingOptions light_choose(const Scene *scene, StagingOptions options, const Survey *survey,
                                   Staging *staging) {
    if (!scene->is_model || scene->sources.count > 0 || environments_given(&options) > 0) {
        return options;
    }
    options.studio = true;
    flags_add(staging, "--env studio");
    const float fill = ROOM_STUDIO_SHARE * survey->own_light;
    if (survey->is_room && fill > ROOM_LEAST_LIGHT && fill < 1.0f &&
        options.environment_scale <= 0) {
        options.environment_scale = roundf(fill * 1000.0f) / 1000.0f;
        flags_add(staging, "--env-scale %g", options.environment_scale);
    }
    return options;
}

static bool stage_camera(Scene *scene, const StagingOptions *options, Survey *survey,
                         Staging *staging, Error *error) {
    if (environments_given(options) > 1) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--env and --sky both set the environment; give one");
    }
    scene->z_up = options->up == UP_FROM_FILE ? scene->z_up : options->up == UP_Z;
    bool is_default = false;
    if (!camera_choose(scene, options, staging, &is_default, error) ||
        ((scene->is_model || options->ground) && !survey_scene(scene, survey, error))) {
        return false;
    }
    frame_choose(scene, options, &staging->camera);
    return view_choose(scene, options, survey, scene->is_model && is_default, staging, error);
}

bool scene_stage(Scene *scene, const StagingOptions *options, Staging *staging, Error *error) {
    *staging = (Staging){0};
    Survey survey = {0};
    if (!stage_camera(scene, options, &survey, staging, error)) {
        free((void *)options->environment.texels);
        return false;
    }
    const StagingOptions lit = light_choose(scene, *options, &survey, staging);
    staging->is_studio_lit = lit.studio && lit.environment_scale <= 0.0f;
    const Affine upright = upright_frame(scene, options, &staging->camera);
    return surroundings_light(scene, &lit, &staging->camera, error) &&
           (!options->ground || surroundings_add_ground(scene, &survey, &upright, error));
}
