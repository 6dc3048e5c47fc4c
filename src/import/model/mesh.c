/* Assimp's meshes, which are already cut into triangles. */
#include "base/path.h"
#include "image/display.h"
#include "import/model/model.h"
#include "import/model_common.h"

static bool triangles_convert(Model *model, const struct aiMesh *source, Mesh *mesh) {
    mesh->indices = memory_zeroed(source->mNumFaces, 3 * sizeof *mesh->indices, model->error);
    if (!mesh->indices) {
        return false;
    }
    for (unsigned i = 0; i < source->mNumFaces; i++) {
        const struct aiFace *face = &source->mFaces[i];
        if (face->mNumIndices == 3) {
            memcpy(mesh->indices + 3 * (size_t)mesh->triangle_count++, face->mIndices,
                   3 * sizeof *mesh->indices);
        }
    }
    return (mesh->triangle_count > 0 && mesh->triangle_count == source->mNumFaces) ||
           model_warn(model, "points and lines have no surface, and are left out");
}

/* These leave the result NULL if there is no source. */
static bool vectors_convert(const struct aiVector3D *source, size_t count, Vec3 **vectors,
                            Error *error) {
    *vectors = source ? memory_zeroed(count, sizeof **vectors, error) : NULL;
    for (size_t i = 0; *vectors && i < count; i++) {
        (*vectors)[i] = vec3(source[i].x, source[i].y, source[i].z);
    }
    return !source || *vectors;
}

static bool uvs_convert(const struct aiVector3D *source, size_t count, Vec2 **uvs, Error *error) {
    *uvs = source ? memory_zeroed(count, sizeof **uvs, error) : NULL;
    for (size_t i = 0; *uvs && i < count; i++) {
        (*uvs)[i] = vec2(source[i].x, source[i].y);
    }
    return !source || *uvs;
}

/* Scanners and modellers store them as they are displayed. */
static bool colours_convert(const struct aiColor4D *source, size_t count, VertexColour **colours,
                            Error *error) {
    *colours = source ? memory_zeroed(count, sizeof **colours, error) : NULL;
    for (size_t i = 0; *colours && i < count; i++) {
        const Rgb shown = rgb_saturate(rgb(source[i].r, source[i].g, source[i].b));
        (*colours)[i] =
            (VertexColour){rgb(display_decode_srgb(shown.r), display_decode_srgb(shown.g),
                               display_decode_srgb(shown.b)),
                           1.0f};
    }
    return !source || *colours;
}

bool mesh_convert(Model *model, const struct aiMesh *source, Mesh *mesh) {
    if (!triangles_convert(model, source, mesh)) {
        return false;
    }
    const size_t count = source->mNumVertices;
    const bool is_faceted = path_has_suffix(model->path, ".stl"); /* Its normals are often wrong. */
    Error *error = model->error;
    mesh->vertex_count = source->mNumVertices;
    return mesh->triangle_count == 0 ||
           (vectors_convert(source->mVertices, count, &mesh->positions, error) &&
            vectors_convert(is_faceted ? NULL : source->mNormals, count, &mesh->normals, error) &&
            uvs_convert(source->mTextureCoords[0], count, &mesh->uvs, error) &&
            uvs_convert(source->mTextureCoords[1], count, &mesh->second_uvs, error) &&
            colours_convert(source->mColors[0], count, &mesh->colours, error) &&
            (model_mesh_settle(mesh) ||
             error_at(error, ((Place){model->path, 0}), MODEL_BAD_POSITION)));
}
