#include "import/import.h"

#include "base/path.h"

typedef struct Importer {
    const char *suffix;
    bool (*import)(const char *path, ImportOptions options, Scene *scene, Error *error);
} Importer;

static const Importer importers[] = {
    {".pbrt", import_pbrt}, {".pbrt.gz", import_pbrt}, {".gltf", import_gltf},
    {".glb", import_gltf},  {".obj", import_model},    {".fbx", import_model},
    {".stl", import_model}, {".ply", import_model},    {".dae", import_model},
    {".3mf", import_model}, {".off", import_model},
};

static const Importer *importer_for(const char *path) {
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (path_has_suffix(path, importers[i].suffix)) {
            return &importers[i];
        }
    }
    return NULL;
}

bool import_knows_suffix(const char *path) {
    return importer_for(path) != NULL;
}

static bool is_usd_name(const char *path) {
    return path_has_suffix(path, ".usd") || path_has_suffix(path, ".usda") ||
           path_has_suffix(path, ".usdc") || path_has_suffix(path, ".usdz");
}

bool import_scene(const char *path, ImportOptions options, Scene *scene, Error *error) {
    const Importer *importer = importer_for(path);
    if (importer && options.variant && importer->import != import_gltf) {
        return error_in_field(error, "variant", "%s: only glTF files have material variants", path);
    }
    if (importer) {
        return importer->import(path, options, scene, error);
    }
    if (is_usd_name(path)) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "%s: is USD, which is not supported; download the model as glTF, or import "
            "it in Blender and export it as .glb",
            path);
    }
    return error_set(error, STATUS_BAD_INPUT,
                     "%s: is not a scene: its name should end in .pbrt, .pbrt.gz, .gltf, .glb, "
                     ".obj, .fbx, .stl, .ply, .dae, .3mf or .off",
                     path);
}
