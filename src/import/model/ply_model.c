/* A PLY file as a model, with the colours and textures that scanners and MeshLab give it. */
#include "import/model/model.h"
#include "import/model_common.h"
#include "import/ply_contents.h"

/* Material i has the texture i, and the last has none. */
static bool materials_add(Model *model, const PlyContents *contents) {
    const PlyHeader *header = &contents->header;
    for (int i = 0; i <= header->texture_count; i++) {
        ModelMaterial *material = model_add_material(model, NULL, 0);
        if (!material || (i < header->texture_count &&
                          !model_add_map(model, material, MAP_DIFFUSE, model_map_default(),
                                         header->textures[i]))) {
            return false;
        }
        if (contents->has_material) {
            material->phong.diffuse = contents->material_colour;
        }
    }
    return true;
}

static uint32_t face_material(const PlyContents *contents, size_t face) {
    const uint32_t texture =
        contents->face_textures.count > 0 ? contents->face_textures.items[face] : 0;
    return texture != NO_INDEX ? texture : (uint32_t)contents->header.texture_count;
}

/* Where both are given, colours on vertices are the finer, unless they are all alike. */
static bool uses_face_colours(const PlyContents *contents) {
    const VertexColour *colours = contents->vertices.colours;
    bool are_alike = true;
    for (size_t i = 1; colours && are_alike && i < contents->vertices.vertex_count; i++) {
        const Rgb a = colours[0].colour, b = colours[i].colour;
        are_alike = a.r == b.r && a.g == b.g && a.b == b.b;
    }
    return contents->face_colours.count > 0 && are_alike;
}

/* A face, with where its corners start. */
typedef struct PlyFace {
    uint32_t material, number;
    size_t first_corner;
} PlyFace;

static int by_material(const void *left, const void *right) {
    const PlyFace *a = left, *b = right;
    return a->material != b->material ? (a->material > b->material) - (a->material < b->material)
                                      : (a->number > b->number) - (a->number < b->number);
}

static bool corners_list(const PlyContents *contents, const PlyFace *faces, size_t count,
                         Polygons *to, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const uint32_t size = polygons_size(&contents->faces, faces[i].number);
        for (uint32_t k = 0; ok && k < size; k++) {
            ok = array_push(&to->corners, contents->faces.corners.items[faces[i].first_corner + k],
                            error);
        }
        ok = ok && polygons_count_face(to, size, error);
    }
    return ok;
}

/* A mesh of some faces, in which each corner is a vertex and can take the data of its face. */
static bool faces_add(Model *model, const PlyContents *contents, const PlyFace *faces, size_t count,
                      bool colours, uint32_t label) {
    const bool uvs = contents->corner_uvs.count > 0;
    ModelMesh whole = {.vertices = contents->vertices, .remainders = contents->remainders};
    whole.vertices.uvs = uvs ? NULL : whole.vertices.uvs;
    whole.vertices.colours = colours ? NULL : whole.vertices.colours;
    ModelMesh mesh = {.material = faces[0].material};
    Mesh *to = &mesh.vertices;
    if (!corners_list(contents, faces, count, &mesh.faces, model->error) ||
        !model_mesh_gather(&whole, mesh.faces.corners.items, mesh.faces.corners.count, &mesh,
                           model->error) ||
        (uvs && !(to->uvs = memory_zeroed(to->vertex_count, sizeof *to->uvs, model->error))) ||
        (colours &&
         !(to->colours = memory_zeroed(to->vertex_count, sizeof *to->colours, model->error)))) {
        model_mesh_free(&mesh);
        return false;
    }
    for (uint32_t i = 0, vertex = 0; i < count; i++) {
        for (uint32_t k = 0; k < polygons_size(&mesh.faces, i); k++, vertex++) {
            mesh.faces.corners.items[vertex] = vertex;
            if (uvs) {
                to->uvs[vertex] = contents->corner_uvs.items[faces[i].first_corner + k];
            }
            if (colours) {
                to->colours[vertex].colour = contents->face_colours.items[faces[i].number];
            }
        }
    }
    return model_place_mesh(model, &mesh, label);
}

static bool meshes_split(Model *model, const PlyContents *contents, uint32_t label) {
    const size_t count = contents->faces.count;
    PlyFace *faces = memory_zeroed(count, sizeof *faces, model->error);
    if (!faces) {
        return false;
    }
    for (size_t i = 0, corner = 0; i < count; corner += polygons_size(&contents->faces, i++)) {
        faces[i] = (PlyFace){face_material(contents, i), (uint32_t)i, corner};
    }
    if (contents->face_textures.count > 0) {
        qsort(faces, count, sizeof *faces, by_material);
    }
    const bool colours = uses_face_colours(contents);
    bool ok = true;
    for (size_t first = 0, end = 1; ok && first < count; end++) {
        if (end == count || faces[end].material != faces[first].material) {
            ok = faces_add(model, contents, &faces[first], end - first, colours, label);
            first = end;
        }
    }
    free(faces);
    return ok;
}

static bool meshes_add(Model *model, PlyContents *contents) {
    const uint32_t label = model_add_label(model, word_of(""));
    if (label == 0) {
        return false;
    }
    if (contents->corner_uvs.count > 0 || contents->face_textures.count > 0 ||
        uses_face_colours(contents)) {
        return meshes_split(model, contents, label);
    }
    ModelMesh mesh = {.vertices = contents->vertices,
                      .remainders = contents->remainders,
                      .faces = contents->faces};
    contents->vertices = (Mesh){0};
    contents->remainders = NULL;
    contents->faces = (Polygons){0};
    return model_place_mesh(model, &mesh, label);
}

bool ply_model_read(Model *model) {
    const PlyOptions options = {.is_model = true, .wants_remainders = true};
    PlyContents *contents =
        ply_contents_read(model->path, model->file.data, model->file.size, options, model->error);
    const bool ok = contents && (!contents->has_lines || model_warn(model, MODEL_NO_LINES)) &&
                    (!contents->has_spare_values ||
                     model_warn(model, "values that the header does not list are ignored")) &&
                    materials_add(model, contents) && meshes_add(model, contents);
    ply_contents_free(contents);
    return ok;
}
