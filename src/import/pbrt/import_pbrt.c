/* Reads a pbrt-v4 scene (Pharr, Jakob and Humphreys 2023, Physically Based Rendering). */
#include "base/path.h"
#include "import/import.h"
#include "import/pbrt/actions.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/directives.h"
#include "import/pbrt/displaced_meshes.h"
#include "import/pbrt/far_scene.h"
#include "import/pbrt/graphics_state.h"
#include "import/pbrt/materials.h"
#include "import/pbrt/meshes.h"
#include "import/pbrt/motions.h"
#include "import/pbrt/realistic.h"
#include "import/pbrt/texture_folding.h"

static void reader_start(PbrtReader *reader) {
    reader->tokenizer.report = reader->statement.report = &reader->report;
    reader->tokenizer.scene_files = reader->statement.files = &reader->files;
    reader->statement.attributes = &reader->attributes;
    reader->state = graphics_state_default();
    reader->iso = 100.0f;
    reader->film_diagonal = DEFAULT_FILM_DIAGONAL;
    reader->times = (MotionTimes){.end = 1, .close = 1};
    reader->edge_scale = 1.0f;
    reader->default_material = NO_INDEX;
}

static void reader_free(PbrtReader *reader) {
    attributes_drop(reader, 0);
    Names *tables[] = {&reader->coordinate_systems,
                       &reader->materials,
                       &reader->media,
                       &reader->objects,
                       &reader->textures[TEXTURE_TYPE_FLOAT],
                       &reader->textures[TEXTURE_TYPE_SPECTRUM],
                       &reader->mesh_paths,
                       &reader->volume_paths,
                       &reader->volume_grids,
                       &reader->image_paths,
                       &reader->linear_image_paths,
                       &reader->measurement_paths,
                       &reader->beam_paths,
                       &reader->displaced_paths,
                       &reader->displacement_names,
                       &reader->shared_labels};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        names_free(tables[i]);
    }
    array_free(&reader->statement.parameters);
    array_free(&reader->blocks);
    array_free(&reader->attributes);
    array_free(&reader->loaded_volumes);
    array_free(&reader->named_transforms);
    array_free(&reader->texture_drafts);
    array_free(&reader->material_places);
    array_free(&reader->image_requests);
    for (size_t i = 0; i < reader->mesh_drafts.count; i++) {
        free(reader->mesh_drafts.items[i].patches);
    }
    array_free(&reader->mesh_drafts);
    array_free(&reader->curve_pivots);
    realistic_drop(reader);
    motion_drafts_free(&reader->moving);
    free(reader->object_pivots);
    array_free(&reader->exact_shapes);
    array_free(&reader->exact_instances);
    name_table_free(&reader->files.identities);
    array_free(&reader->powered_shapes);
    array_free(&reader->pending_skies);
    array_free(&reader->pending_beams);
    array_free(&reader->displaced_meshes);
    tokenizer_free(&reader->tokenizer);
    free(reader);
}

static void check_complete(PbrtReader *reader) {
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

static bool scene_read(const char *path, ImportOptions options, bool is_far, Scene *scene,
                       Error *error) {
    static void (*const stages[])(PbrtReader *) = {
        directives_read,       check_complete,   materials_check_mixes, textures_fold,
        displaced_meshes_fold, assets_load,      meshes_refine,         textures_adapt_to_files,
        displaced_meshes_make, realistic_finish, motions_group,         far_scene_place,
        motions_place,         bump_levels_make, beam_maps_make,        lights_scale};
    PbrtReader *reader = memory_zeroed(1, sizeof *reader, error);
    if (!reader) {
        return false;
    }
    reader->scene = scene;
    reader->is_far = is_far;
    reader->resumes_format_1 = options.resumes_format_1;
    reader->files = (SceneFiles){.scene_path = path, .inputs = options.inputs};
    reader->report = (Report){.warnings = options.warnings, .error = error};
    reader_start(reader);
    tokenizer_enter(&reader->tokenizer, path_name(path), (Place){0});
    for (size_t i = 0; i < COUNT_OF(stages) && !reader->report.failed; i++) {
        stages[i](reader);
    }
    const bool ok = !reader->report.failed;
    reader_free(reader);
    return ok;
}

bool import_pbrt(const char *path, ImportOptions options, Scene *scene, Error *error) {
    Scene moved = scene_empty();
    if (!scene_read(path, options, false, scene, error)) {
        return false;
    }
    if (options.keeps_origin || !far_scene_detect(scene, moved.origin)) {
        return true;
    }
    scene_free(scene);
    *scene = moved;
    Warnings repeated = {0};
    options.warnings = &repeated;
    const bool ok = scene_read(path, options, true, scene, error);
    warnings_free(&repeated);
    return ok;
}
