#include "api/environment.h"

#include "api/call.h"
#include "api/context.h"
#include "base/digest.h"
#include "image/image.h"
#include "import/import.h"
#include "staging/lighting.h"

/* Takes over the texels, even on failure. */
static bool map_compile(TesseraEnvironment *environment, TextureImage map, Error *error) {
    if (!environment_map_kind(map.width, map.height, &environment->kind, error)) {
        free((void *)map.texels);
        return false;
    }
    environment->part = environment_compile(map, environment->kind, 1.0f, error);
    return environment->part != NULL;
}

static bool map_read(TesseraEnvironment *environment, const char *path, Error *error) {
    if (!path) {
        return error_in_field(error, "path", "no environment map is named");
    }
    TextureFile file;
    environment->inputs = input_log_create(path, true, NULL, error);
    if (!environment->inputs || !import_texture(environment->inputs, path, &file, error)) {
        return false;
    }
    if (!texture_file_linearize(&file, error)) {
        free((void *)file.image.texels);
        return false;
    }
    if (!map_compile(environment, file.image, error)) {
        return error_wrap(error, ((Place){path, 0}));
    }
    if (file.non_finite_count > 0) {
        context_log(environment->context,
                    &(TesseraMessage){TESSERA_LOG_WARNING, path,
                                      "values that are not finite are read as 0", "",
                                      file.non_finite_count});
    }
    return true;
}

static bool pixels_check(const TesseraImageDesc *desc, Error *error) {
    if (!image_check_size(desc->width, desc->height, error)) {
        error_name_field(error,
                         desc->width < 1 || desc->width > IMAGE_MAX_SIDE ? "width" : "height");
        return false;
    }
    if (desc->channels != 1 && desc->channels != 3 && desc->channels != 4) {
        return error_in_field(error, "channels", "a map has 1, 3 or 4 channels");
    }
    if (desc->type != TESSERA_PIXELS_FLOAT) {
        return error_in_field(error, "type", "a map's pixels must be floats");
    }
    return desc->pixels || error_in_field(error, "pixels", "the map has no pixels");
}

static bool map_copy(TesseraEnvironment *environment, const TesseraImageDesc *given, Error *error) {
    TesseraImageDesc desc;
    if (!api_read_desc(given, &desc, error) || !pixels_check(&desc, error)) {
        return false;
    }
    const size_t count = (size_t)desc.width * desc.height;
    float(*texels)[4] = memory_aligned(count, sizeof *texels, error);
    if (!texels) {
        return false;
    }
    const float *pixel = desc.pixels;
    for (size_t i = 0; i < count; i++, pixel += desc.channels) {
        texels[i][3] = 1.0f;
        for (int k = 0; k < 3; k++) {
            texels[i][k] = pixel[desc.channels == 1 ? 0 : k];
            if (!isfinite(texels[i][k]) || texels[i][k] < 0.0f) {
                free(texels);
                return error_in_field(error, "pixels", "pixel %zu,%zu is negative or not finite",
                                      i % desc.width, i / desc.width);
            }
        }
    }
    environment->pixels_digest = digest_add((uint64_t)desc.width, texels, count * sizeof *texels);
    const TextureImage map = {texels, (uint16_t)desc.width, (uint16_t)desc.height,
                              TEXEL_RGBA_FLOAT};
    return map_compile(environment, map, error);
}

static TesseraEnvironment *environment_begin(TesseraContext *context, Error *error) {
    TesseraEnvironment *environment = memory_zeroed(1, sizeof *environment, error);
    if (environment) {
        environment->context = context_retain(context);
    }
    return environment;
}

TesseraEnvironment *tessera_environment_load(TesseraContext *context, const char *path,
                                             TesseraError *error) {
    ApiCall call = api_enter(context, error);
    TesseraEnvironment *environment = environment_begin(context, &call.error);
    if (environment && !map_read(environment, path, &call.error)) {
        tessera_environment_release(environment);
        environment = NULL;
    }
    return api_leave_with(&call, environment);
}

TesseraEnvironment *tessera_environment_create(TesseraContext *context,
                                               const TesseraImageDesc *desc, TesseraError *error) {
    ApiCall call = api_enter(context, error);
    TesseraEnvironment *environment = environment_begin(context, &call.error);
    if (environment && !map_copy(environment, desc, &call.error)) {
        tessera_environment_release(environment);
        environment = NULL;
    }
    return api_leave_with(&call, environment);
}

void tessera_environment_release(TesseraEnvironment *environment) {
    if (environment) {
        scene_part_release(environment->part);
        input_log_destroy(environment->inputs);
        tessera_context_release(environment->context);
        free(environment);
    }
}

ScenePart *environment_of_studio(TesseraContext *context, float view_height, float strength,
                                 Error *error) {
    pthread_mutex_lock(&context->studio_lock);
    ScenePart *studio =
        context->studio_view_height == view_height && context->studio_strength == strength
            ? scene_part_retain(context->studio)
            : NULL;
    pthread_mutex_unlock(&context->studio_lock);
    TextureImage map;
    if (studio || !studio_paint(view_height, &map, error)) {
        return studio;
    }
    studio = environment_compile(map, SOURCE_LAT_LONG, strength, error);
    pthread_mutex_lock(&context->studio_lock);
    ScenePart *earlier = context->studio;
    context->studio = scene_part_retain(studio);
    context->studio_view_height = view_height;
    context->studio_strength = strength;
    pthread_mutex_unlock(&context->studio_lock);
    scene_part_release(earlier);
    return studio;
}
