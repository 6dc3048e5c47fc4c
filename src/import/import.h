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
    bool keeps_origin;   /* Leave even a far scene where its file has it. */
    /* Read what a format 1 checkpoint has the digest of: no glTF animation, and the fallbacks for
     * compressed data. */
    bool resumes_format_1;
} ImportOptions;

/* Chooses the importer by the file's suffix. */
bool import_scene(const char *path, ImportOptions options, Scene *scene, Error *error);
bool import_knows_suffix(const char *path);

bool import_pbrt(const char *path, ImportOptions options, Scene *scene, Error *error);
bool import_gltf(const char *path, ImportOptions options, Scene *scene, Error *error);

/* OBJ, PLY, STL, FBX, Collada, 3MF and OFF. */
bool import_model(const char *path, ImportOptions options, Scene *scene, Error *error);

/* `texture_file_read` through a log. */
static inline bool import_texture(InputLog *inputs, const char *path, TextureFile *file,
                                  Error *error) {
    Bytes bytes;
    if (!input_log_read(inputs, path, &bytes, error)) {
        return false;
    }
    const bool ok = texture_file_decode(path, bytes.data, bytes.size, file, error);
    free(bytes.data);
    return ok;
}

/* Warns of a texture's `non_finite_count`, unless that is 0. */
static inline bool import_texture_warn(Warnings *warnings, Place place, const char *name,
                                       size_t non_finite_count, Error *error) {
    return non_finite_count == 0 ||
           warnings_add(warnings, place, error,
                        "%s has texels that are not finite (%zu); they are taken as 0", name,
                        non_finite_count);
}
