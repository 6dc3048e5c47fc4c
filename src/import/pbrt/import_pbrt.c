/* Reads a pbrt-v4 scene (Pharr, Jakob and Humphreys 2023, Physically Based Rendering). */
#include "base/path.h"
#include "import/import.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/directives.h"
#include "import/pbrt/graphics_state.h"
#include "import/pbrt/light_scaling.h"
#include "import/pbrt/materials.h"
#include "import/pbrt/texture_folding.h"

static void reader_start(Reader *reader, const char *path) {
    reader->tokenizer.report = reader->statement.report = &reader->report;
    reader->tokenizer.scene_path = reader->statement.scene_path = path;
    reader->statement.attributes = &reader->attributes;
    reader->state = graphics_state_default();
    reader->iso = 100.0f;
    reader->shutter = 1.0f;
    reader->default_material = NO_INDEX;
}

static void reader_free(Reader *reader) {
    attributes_drop(reader, 0);
    Names *tables[] = {&reader->coordinate_systems,
                       &reader->materials,
                       &reader->media,
                       &reader->objects,
                       &reader->textures[TEXTURE_TYPE_FLOAT],
                       &reader->textures[TEXTURE_TYPE_SPECTRUM],
                       &reader->mesh_paths,
                       &reader->image_paths,
                       &reader->linear_image_paths};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        names_free(tables[i]);
    }
    array_free(&reader->statement.parameters);
    array_free(&reader->blocks);
    array_free(&reader->attributes);
    array_free(&reader->named_transforms);
    array_free(&reader->texture_drafts);
    array_free(&reader->material_places);
    array_free(&reader->image_requests);
    array_free(&reader->mesh_patches);
    array_free(&reader->powered_shapes);
    array_free(&reader->pending_skies);
    tokenizer_free(&reader->tokenizer);
    free(reader);
}

static void check_complete(Reader *reader) {
    Report *report = &reader->report;
    blocks_check_closed(reader);
    if (!reader->in_world) {
        report_error(report, reader->tokenizer.token.place,
                     "the file is cut off, or is only part of a scene: it has no WorldBegin");
    }
    names_check_defined(&reader->materials, "material", report);
    names_check_defined(&reader->textures[TEXTURE_TYPE_FLOAT], "float texture", report);
    names_check_defined(&reader->textures[TEXTURE_TYPE_SPECTRUM], "spectrum texture", report);
    names_check_defined(&reader->media, "medium", report);
    names_check_defined(&reader->objects, "object", report);
}

bool import_pbrt(const char *path, ImportOptions options, Scene *scene, Error *error) {
    static void (*const stages[])(Reader *) = {
        directives_read, check_complete,          materials_check_mixes, textures_fold,
        assets_load,     textures_adapt_to_files, lights_scale};
    Reader *reader = memory_zeroed(1, sizeof *reader, error);
    if (!reader) {
        return false;
    }
    reader->scene = scene;
    reader->report = (Report){.warnings = options.warnings, .error = error};
    reader->tokenizer.inputs = reader->statement.inputs = options.inputs;
    reader_start(reader, path);
    tokenizer_enter(&reader->tokenizer, path_name(path), (Place){0});
    for (size_t i = 0; i < COUNT_OF(stages) && !reader->report.failed; i++) {
        stages[i](reader);
    }
    const bool ok = !reader->report.failed;
    reader_free(reader);
    return ok;
}
