#include "import/import.h"

#include "base/path.h"

typedef struct Importer {
    const char *suffix;
    bool (*import)(const char *path, Scene *scene, Warnings *warnings, Error *error);
} Importer;

static const Importer importers[] = {
    {".pbrt", import_pbrt}, {".pbrt.gz", import_pbrt}, {".gltf", import_gltf},
    {".glb", import_gltf},  {".obj", import_model},    {".fbx", import_model},
    {".stl", import_model}, {".ply", import_model},    {".dae", import_model},
};

bool import_scene(const char *path, Scene *scene, Warnings *warnings, Error *error) {
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        if (path_has_suffix(path, importers[i].suffix)) {
            return importers[i].import(path, scene, warnings, error);
        }
    }
    return error_set(error, STATUS_BAD_INPUT,
                     "%s: is not a scene: its name should end in .pbrt, .pbrt.gz, .gltf, .glb, "
                     ".obj, .fbx, .stl, .ply or .dae",
                     path);
}
