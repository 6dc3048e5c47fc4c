/* The state of one import through Assimp. */
#pragma once

#include <assimp/scene.h>

#include "import/import.h"

/* A picture that materials name, decoded once. */
typedef struct Picture {
    struct aiString name;
    uint32_t image; /* NO_INDEX if it is missing or unreadable. */
    bool is_linear, has_alpha;
} Picture;

/* How meshes use a material. */
typedef struct Usage {
    bool is_used, has_vertex_colours;
    Shape shape; /* Once converted, it lacks only geometry and a place. */
} Usage;

typedef struct Model {
    const char *path;
    const struct aiScene *source;
    Scene *scene;
    InputLog *inputs;
    Warnings *warnings;
    Error *error;
    ARRAY(Picture) pictures;
    Usage *usages; /* For each material. */
    uint64_t triangle_count, vertex_count;
} Model;

#define model_fail(model, ...) error_at((model)->error, ((Place){(model)->path, 0}), __VA_ARGS__)
#define model_warn(model, ...)                                                                     \
    warnings_add((model)->warnings, (Place){(model)->path, 0}, (model)->error, __VA_ARGS__)

/* Sets `model->source`, which the caller releases with `aiReleaseImport` even on failure. */
bool source_load(Model *model);

/* Refuses a file that states more than it holds. */
bool claims_check(const char *path, Bytes file, Error *error);

/* Looks for a file that a model names, as other systems write names and as archives move files.
 * Sets `*path`, for the caller to free, or to NULL if there is none. */
bool asset_find(const char *model_path, const char *name, char **path, Error *error);

/* Decodes the pictures of the materials that meshes use, in parallel. */
bool pictures_load(Model *model);

/* NULL if the material has none of that type that could be read. */
const Picture *picture_of(const Model *model, const struct aiMaterial *material,
                          enum aiTextureType type);

/* Adds a material to the scene, and fills in the shape of its usage. */
bool material_convert(Model *model, const struct aiMaterial *source, Usage *usage);

/* Scales height maps, which have no unit, to the size of the finished scene. */
bool bumps_scale(Model *model);

/* Adds the meshes and cameras that the nodes carry. */
bool nodes_convert(Model *model);

/* Leaves `mesh` empty if the source has no triangles. The caller frees it either way. */
bool mesh_convert(Model *model, const struct aiMesh *source, Mesh *mesh);
