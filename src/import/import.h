/* Files in, Scene out. Each importer adds to a scene from `scene_empty`, which its caller frees
 * whether or not it succeeds. */
#pragma once

#include "base/input_log.h"
#include "base/warnings.h"
#include "image/texture_file.h"
#include "scene/scene.h"

typedef struct ImportOptions {
    InputLog *inputs;    /* Every file is read through it. It may be NULL. */
    Warnings *warnings;  /* It says whether the import is strict. */
    const char *variant; /* A glTF material variant, by name or else by index; or NULL. */
} ImportOptions;

/* Chooses the importer by the file's suffix. */
bool import_scene(const char *path, ImportOptions options, Scene *scene, Error *error);
bool import_knows_suffix(const char *path);

bool import_pbrt(const char *path, ImportOptions options, Scene *scene, Error *error);
bool import_gltf(const char *path, ImportOptions options, Scene *scene, Error *error);

/* OBJ, FBX, STL, PLY and Collada. */
bool import_model(const char *path, ImportOptions options, Scene *scene, Error *error);

/* `texture_file_read` through a log. */
bool import_texture(InputLog *inputs, const char *path, TextureFile *file, Error *error);
