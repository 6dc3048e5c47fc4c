#include "render/loaded_scene.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "image/texture_file.h"
#include "import/import.h"

static bool read_environment(InputLog *inputs, const char *path, StagingOptions *staging,
                             Error *error) {
    if (strcmp(path, "studio") == 0) {
        staging->studio = true;
        return true;
    }
    TextureFile file;
    if (!import_texture(inputs, path, &file, error)) {
        return false;
    }
    if (!texture_file_linearize(&file, error)) {
        free((void *)file.image.texels);
        return false;
    }
    staging->environment = file.image;
    return true;
}

static bool stage(LoadedScene *loaded, const RenderOptions *options, Error *error) {
    SceneSettings *settings = &loaded->scene.settings;
    if (options->spp > 0) {
        settings->spp = (uint32_t)options->spp;
    }
    if (options->max_depth.given) {
        settings->max_depth = (uint32_t)options->max_depth.value;
    }
    StagingOptions staging = options->staging;
    return (!options->environment ||
            read_environment(loaded->inputs, options->environment, &staging, error)) &&
           scene_stage(&loaded->scene, &staging, &loaded->staging, error);
}

/* As in pbrt, a window's edges round up, and the scene's bounds are cut to the frame. */
static Rect scene_crop(const SceneSettings *settings) {
    const Rect bounds = settings->pixel_bounds;
    if (bounds.width > 0) {
        return (Rect){bounds.x, bounds.y, (int)fmin(bounds.width, settings->width - bounds.x),
                      (int)fmin(bounds.height, settings->height - bounds.y)};
    }
    const float *window = settings->crop_window;
    const float width = (float)settings->width, height = (float)settings->height;
    const int left = (int)ceilf(width * window[0]), right = (int)ceilf(width * window[1]);
    const int top = (int)ceilf(height * window[2]), bottom = (int)ceilf(height * window[3]);
    return (Rect){left, top, right - left, bottom - top};
}

static bool choose_crop(LoadedScene *loaded, Rect asked, Error *error) {
    const SceneSettings *settings = &loaded->scene.settings;
    const Rect crop = asked.width > 0 ? asked : scene_crop(settings);
    if (crop.width < 1 || crop.height < 1) {
        return error_at(error, ((Place){loaded->path, 0}),
                        "the film's crop holds no pixel of the %dx%d frame; replace it with --crop",
                        settings->width, settings->height);
    }
    if (crop.x + crop.width > settings->width || crop.y + crop.height > settings->height) {
        return error_set(error, STATUS_BAD_INPUT, "--crop %d,%d,%d,%d: outside the %dx%d frame",
                         crop.x, crop.y, crop.width, crop.height, settings->width,
                         settings->height);
    }
    loaded->crop = crop;
    return true;
}

bool loaded_scene_read(LoadedScene *loaded, const char *path, const RenderOptions *options,
                       Error *error) {
    *loaded = (LoadedScene){.path = path, .scene = scene_empty()};
    loaded->warnings.strict = options->strict;
    if (options->environment && options->staging.has_sky) {
        return error_set(error, STATUS_BAD_INPUT,
                         "--env and --sky both replace the environment; give only one");
    }
    const double start = clock_seconds();
    loaded->inputs = input_log_create(path, true, NULL, error);
    const ImportOptions import = {.inputs = loaded->inputs, .warnings = &loaded->warnings};
    if (!loaded->inputs || !import_scene(path, import, &loaded->scene, error) ||
        !stage(loaded, options, error) || !choose_crop(loaded, options->crop, error)) {
        return false;
    }
    const double staged = clock_seconds();
    loaded->compiled = scene_compile(&loaded->scene, error);
    loaded->load_seconds = staged - start;
    loaded->compile_seconds = clock_seconds() - staged;
    return loaded->compiled || error_wrap(error, ((Place){path, 0}));
}

void loaded_scene_free(LoadedScene *loaded) {
    if (loaded->compiled) {
        compiled_scene_free(loaded->compiled);
    }
    scene_free(&loaded->scene);
    warnings_free(&loaded->warnings);
    input_log_destroy(loaded->inputs);
}
