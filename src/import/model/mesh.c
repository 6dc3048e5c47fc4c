/* Assimp's meshes. Their indices are as the file gave them, and so are checked here. */
#include "base/path.h"
#include "image/display.h"
#include "import/model/model.h"
#include "import/model_common.h"
#include "import/polygon.h"
#include "scene/scene_limits.h"

static bool face_check(Model *model, const struct aiFace *face, unsigned vertex_count) {
    if (face->mNumIndices > POLYGON_MAX_CORNERS) {
        return model_fail(model, "a face has %u corners; the limit is %d", face->mNumIndices,
                          POLYGON_MAX_CORNERS);
    }
    for (unsigned i = 0; i < face->mNumIndices; i++) {
        if (face->mIndices[i] >= vertex_count) {
            return model_fail(model, "index %u is out of range: there are %u vertices",
                              face->mIndices[i], vertex_count);
        }
    }
    return true;
}

static bool triangles_count(Model *model, const struct aiMesh *source, Mesh *mesh) {
    bool has_lines = source->mNumFaces == 0 && source->mNumVertices > 0;
    uint64_t count = 0;
    for (unsigned i = 0; i < source->mNumFaces; i++) {
        const struct aiFace *face = &source->mFaces[i];
        if (!face_check(model, face, source->mNumVertices)) {
            return false;
        }
        has_lines |= face->mNumIndices < 3;
        count += face->mNumIndices < 3 ? 0 : face->mNumIndices - 2;
    }
    model->triangle_count += count;
    model->vertex_count += source->mNumVertices;
    if (model->triangle_count > LIMIT_TRIANGLES || model->vertex_count > LIMIT_VERTICES) {
        return model_fail(model, "is past the limit of %d triangles or %d vertices",
                          LIMIT_TRIANGLES, LIMIT_VERTICES);
    }
    mesh->triangle_count = (uint32_t)count;
    mesh->vertex_count = source->mNumVertices;
    return !has_lines || model_warn(model, MODEL_NO_LINES);
}

static bool triangles_convert(const struct aiMesh *source, Mesh *mesh, Error *error) {
    mesh->indices = memory_zeroed(mesh->triangle_count, 3 * sizeof *mesh->indices, error);
    uint32_t *next = mesh->indices;
    for (unsigned i = 0; next && i < source->mNumFaces; i++) {
        const struct aiFace *face = &source->mFaces[i];
        uint32_t corners[POLYGON_MAX_CORNERS];
        if (face->mNumIndices == 3) {
            memcpy(next, face->mIndices, 3 * sizeof *next);
            next += 3;
        } else if (face->mNumIndices > 3) {
            memcpy(corners, face->mIndices, face->mNumIndices * sizeof *corners);
            polygon_triangulate(mesh->positions, corners, face->mNumIndices, next);
            next += 3 * (size_t)(face->mNumIndices - 2);
        }
    }
    return mesh->indices != NULL;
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

static bool vertices_convert(Model *model, const struct aiMesh *source, Mesh *mesh) {
    const size_t count = source->mNumVertices;
    const bool is_faceted = path_has_suffix(model->path, ".stl"); /* Its normals are often wrong. */
    Error *error = model->error;
    return vectors_convert(source->mVertices, count, &mesh->positions, error) &&
           vectors_convert(is_faceted ? NULL : source->mNormals, count, &mesh->normals, error) &&
           uvs_convert(source->mTextureCoords[0], count, &mesh->uvs, error) &&
           uvs_convert(source->mTextureCoords[1], count, &mesh->second_uvs, error) &&
           colours_convert(source->mColors[0], count, &mesh->colours, error) &&
           ((mesh->positions && model_mesh_settle(mesh)) || model_fail(model, MODEL_BAD_POSITION));
}

bool mesh_convert(Model *model, const struct aiMesh *source, Mesh *mesh) {
    return triangles_count(model, source, mesh) &&
           (mesh->triangle_count == 0 || (vertices_convert(model, source, mesh) &&
                                          triangles_convert(source, mesh, model->error)));
}
