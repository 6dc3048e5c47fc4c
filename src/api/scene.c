#include "api/scene.h"

#include <string.h>

#include "api/call.h"
#include "api/context.h"
#include "base/clock.h"
#include "base/digest.h"
#include "film/checkpoint.h"
#include "import/import.h"
#include "import/model_common.h"
#include "scene/animation.h"

static TesseraMessage warning_message(const Warning *warning) {
    return (TesseraMessage){TESSERA_LOG_WARNING, warning->place, warning->message, "",
                            warning->count};
}

void warnings_log(const Warnings *warnings, TesseraContext *context) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        const TesseraMessage message = warning_message(&warnings->list.items[i]);
        context_log(context, &message);
    }
}

void scene_recount(TesseraScene *scene) {
    const Scene *from = &scene->scene;
    TesseraSceneInfo *info = &scene->info;
    info->is_model = from->is_model;
    info->spp = from->settings.spp;
    info->max_depth = from->settings.max_depth;
    info->meshes = from->meshes.count;
    info->instances = from->instances.count;
    info->materials = from->materials.count;
    info->textures = from->textures.count;
    info->images = from->images.count;
    info->media = from->media.count;
}

/* Zeroed memory that lasts as long as the scene. */
static void *scene_lend(TesseraScene *scene, size_t count, size_t size, Error *error) {
    void *memory = memory_zeroed(count, size, error);
    if (memory && !array_push(&scene->lent, memory, error)) {
        free(memory);
        return NULL;
    }
    return memory;
}

static bool cameras_list(TesseraScene *scene, Error *error) {
    const size_t count = scene->scene.cameras.count;
    TesseraCameraInfo *items = scene_lend(scene, count, sizeof *items, error);
    const TesseraCameraInfo **list = scene_lend(scene, count, sizeof(void *), error);
    for (size_t i = 0; items && list && i < count; i++) {
        const SceneCamera *camera = &scene->scene.cameras.items[i];
        items[i] =
            (TesseraCameraInfo){camera->name, (TesseraProjection)camera->projection, camera->fov};
        list[i] = &items[i];
    }
    scene->info.camera_count = count;
    scene->info.cameras = list;
    return items && list;
}

static bool animations_list(TesseraScene *scene, Error *error) {
    const size_t count = scene->scene.animations.count;
    TesseraAnimationInfo *items = scene_lend(scene, count, sizeof *items, error);
    const TesseraAnimationInfo **list = scene_lend(scene, count, sizeof(void *), error);
    for (size_t i = 0; items && list && i < count; i++) {
        const Animation *animation = &scene->scene.animations.items[i];
        items[i] = (TesseraAnimationInfo){animation->name, animation->seconds};
        list[i] = &items[i];
    }
    scene->info.animation_count = count;
    scene->info.animations = list;
    return items && list;
}

static bool warnings_list(TesseraScene *scene, Error *error) {
    const size_t count = scene->warnings.list.count;
    TesseraMessage *items = scene_lend(scene, count, sizeof *items, error);
    const TesseraMessage **list = scene_lend(scene, count, sizeof(void *), error);
    for (size_t i = 0; items && list && i < count; i++) {
        items[i] = warning_message(&scene->warnings.list.items[i]);
        list[i] = &items[i];
    }
    scene->info.warning_count = count;
    scene->info.warnings = list;
    return items && list;
}

static bool files_list(TesseraScene *scene, const char *path, Error *error) {
    const size_t count = input_log_count(scene->inputs);
    const char **list = scene_lend(scene, count, sizeof *list, error);
    char *copy = scene_lend(scene, strlen(path) + 1, 1, error);
    if (!list || !copy) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        list[i] = input_log_path(scene->inputs, i);
    }
    scene->info.path = memcpy(copy, path, strlen(path) + 1);
    scene->info.file_count = count;
    scene->info.files = list;
    return true;
}

/* Format 1 traced a far scene where its file has it, and samples add up only with their like. */
static bool scene_move_back(TesseraScene *scene, const char *path, ImportOptions options,
                            Error *error) {
    const double *origin = scene->scene.origin;
    if (origin[0] == 0 && origin[1] == 0 && origin[2] == 0) {
        return true;
    }
    context_log(
        scene->context,
        &(TesseraMessage){
            TESSERA_LOG_WARNING, path,
            "it is left far from the origin, as it was when the checkpoint was begun; a new "
            "checkpoint would keep finer detail",
            "", 1});
    scene_free(&scene->scene);
    scene->scene = scene_empty();
    warnings_free(&scene->warnings);
    scene->warnings = (Warnings){.strict = scene->warnings.strict};
    options.keeps_origin = true;
    return import_scene(path, options, &scene->scene, error);
}

static bool scene_read(TesseraScene *scene, const char *path, const TesseraLoadDesc *given,
                       Error *error) {
    TesseraLoadDesc desc;
    if (!api_read_desc(given, &desc, error)) {
        return false;
    }
    if (!path) {
        return error_in_field(error, "path", "no scene file is named");
    }
    const double start = clock_seconds();
    scene->warnings.strict = desc.strict;
    scene->has_digest = desc.for_checkpoints;
    scene->resumes_format_1 = desc.checkpoint && checkpoint_began_in_format_1(desc.checkpoint);
    scene->variant_digest = desc.variant ? digest_add(1, desc.variant, strlen(desc.variant)) : 0;
    scene->inputs = input_log_create(path, desc.for_checkpoints, desc.confine_to, error);
    const ImportOptions options = {.inputs = scene->inputs,
                                   .warnings = &scene->warnings,
                                   .variant = desc.variant,
                                   .resumes_format_1 = scene->resumes_format_1};
    if (!scene->inputs || !import_scene(path, options, &scene->scene, error) ||
        (scene->resumes_format_1 && !scene_move_back(scene, path, options, error))) {
        return false;
    }
    if (scene->resumes_format_1) {
        const char *text = "its checkpoint was begun by version 0.1, which drew some scenes "
                           "otherwise; see \"Upgrading from 0.1\" in install.md";
        context_log(scene->context, &(TesseraMessage){TESSERA_LOG_NOTE, path, text, "", 1});
    }
    scene_recount(scene);
    scene->info.variant_count = scene->scene.variant_names.count;
    scene->info.variants = (const char *const *)scene->scene.variant_names.items;
    scene->info.load_seconds = clock_seconds() - start;
    return cameras_list(scene, error) && animations_list(scene, error) &&
           warnings_list(scene, error) && files_list(scene, path, error);
}

static TesseraScene *scene_begin(TesseraContext *context, Error *error) {
    TesseraScene *scene = memory_zeroed(1, sizeof *scene, error);
    if (scene) {
        scene->context = context_retain(context);
        scene->scene = scene_empty();
        scene->info.path = "";
    }
    return scene;
}

TesseraScene *tessera_scene_load(TesseraContext *context, const char *path,
                                 const TesseraLoadDesc *desc, TesseraError *error) {
    ApiCall call = api_enter(context, error);
    TesseraScene *scene = scene_begin(context, &call.error);
    if (scene && scene_read(scene, path, desc, &call.error)) {
        warnings_log(&scene->warnings, context);
        return api_leave_with(&call, scene);
    }
    tessera_scene_release(scene);
    return api_leave_with(&call, NULL);
}

bool tessera_is_scene_name(const char *path) {
    return path && import_knows_suffix(path);
}

TesseraScene *tessera_scene_create(TesseraContext *context, TesseraError *error) {
    ApiCall call = api_enter(context, error);
    TesseraScene *scene = scene_begin(context, &call.error);
    if (scene) {
        model_begin(&scene->scene);
        scene_recount(scene);
    }
    return api_leave_with(&call, scene);
}

TesseraScene *tessera_scene_share(TesseraScene *scene, TesseraContext *context,
                                  TesseraError *error) {
    ApiCall call = api_enter(context, error);
    TesseraScene *shared = scene_begin(context, &call.error);
    if (shared) {
        shared->source = scene->source ? scene->source : scene;
        counted_retain(&shared->source->contents);
        scene->is_sealed = true;
        shared->is_sealed = true;
        shared->scene = scene->scene;
        shared->info = scene->info;
        shared->inputs = scene->inputs;
        shared->has_digest = scene->has_digest;
        shared->resumes_format_1 = scene->resumes_format_1;
        shared->variant_digest = scene->variant_digest;
    }
    return api_leave_with(&call, shared);
}

const TesseraSceneInfo *tessera_scene_info(const TesseraScene *scene) {
    return &scene->info;
}

TesseraScene *scene_retain(TesseraScene *scene) {
    counted_retain(&scene->counted);
    return scene;
}

static void contents_release(TesseraScene *scene) {
    if (!counted_release(&scene->contents)) {
        return;
    }
    for (size_t i = 0; i < scene->lent.count; i++) {
        free(scene->lent.items[i]);
    }
    array_free(&scene->lent);
    additions_free(&scene->additions);
    input_log_destroy(scene->inputs);
    warnings_free(&scene->warnings);
    scene_free(&scene->scene);
    free(scene);
}

void tessera_scene_release(TesseraScene *scene) {
    if (!scene || !counted_release(&scene->counted)) {
        return;
    }
    TesseraScene *source = scene->source;
    tessera_context_release(scene->context);
    if (source) {
        free(scene);
    }
    contents_release(source ? source : scene);
}
