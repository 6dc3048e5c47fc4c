/* A model file on its way to being a Scene. The reader of each format fills in a Model with what
 * its file says. The steps after it are the same for all. */
#pragma once

#include "import/asset_finder.h"
#include "import/import.h"
#include "import/model/phong.h"
#include "import/polygon.h"
#include "math/matrix.h"

enum {
    LIMIT_MODEL_MATERIALS = 1000000
};

/* How a material reads a picture. Start from `model_map_default`. */
typedef struct ModelMap {
    uint32_t name; /* Among the model's `picture_names`. */
    Vec2 scale, offset;
    Wrap wrap_s, wrap_t;
    bool uses_second_uvs;
    Channel channel; /* Of a map of one number. CHANNEL_RGB leaves it to the material. */
    float gain;
    float strength; /* Of a normal or height map. */
} ModelMap;

typedef struct ModelMaterial {
    Phong phong;
    uint32_t maps[MAP_KIND_COUNT]; /* Among the model's, or NO_INDEX. */
    uint32_t name;                 /* Among the model's `material_names`, or NO_INDEX. */
    bool is_stand_in;              /* The file has none. */
    bool tints_map;                /* `diffuse` multiplies a map, which otherwise replaces it. */
    bool is_used;
    /* The scene's, without and with vertex colours. NO_INDEX until a mesh needs one. */
    uint32_t looks[2];
} ModelMaterial;

typedef struct ModelMesh {
    Mesh
        vertices; /* With no triangles. Its colours are sRGB, 1 or 255 is white, and NaN is none. */
    Vec3 *remainders; /* What rounding took from each position, or NULL. */
    Polygons faces;   /* Their corners are in range. */
    uint32_t material;
    uint64_t space; /* Equal for meshes that are always placed together. */
    bool *twins;    /* For each face, whether another is its back; or NULL if none is. */
} ModelMesh;

typedef struct ModelPlacement {
    Matrix to_world;
    uint32_t mesh, label;
} ModelPlacement;

/* A decoded picture. */
typedef struct ModelPicture {
    uint32_t image; /* NO_INDEX if it is unused, missing or unreadable. */
    bool is_linear, has_alpha;
} ModelPicture;

/* A picture within the model's file. */
typedef struct EmbeddedPicture {
    uint32_t name;
    const void *bytes;
    size_t size;
} EmbeddedPicture;

typedef struct Model {
    const char *path;
    Bytes file; /* A reader may replace it. Embedded pictures lie in it. */
    ImportOptions options;
    AssetFinder finder;
    Scene *scene; /* Readers add labels and cameras to it, and say which way is up. */
    Error *error;

    NameTable material_names, picture_names;
    ARRAY(ModelMaterial) materials;
    ARRAY(ModelMap) maps;
    ARRAY(EmbeddedPicture) embedded;
    ARRAY(ModelMesh) meshes;
    ARRAY(ModelPlacement) placements;

    ModelPicture *pictures; /* For each name. */
    ARRAY(Shape) looks;     /* Each lacks only geometry and a place. */
    uint64_t triangle_count, vertex_count;
    int64_t clipping_effort;
} Model;

#define MODEL_NO_FACES "has no faces; points and lines have no surface to draw"

#define model_fail(model, ...) error_at((model)->error, ((Place){(model)->path, 0}), __VA_ARGS__)
#define model_warn_at(model, place, ...)                                                           \
    warnings_add((model)->options.warnings, place, (model)->error, __VA_ARGS__)
#define model_warn(model, ...) model_warn_at(model, ((Place){(model)->path, 0}), __VA_ARGS__)

/* The readers. */
bool obj_read(Model *model);
bool ply_model_read(Model *model);
bool stl_read(Model *model);
bool assimp_read(Model *model);

/* Before Assimp reads a file. Both fail if it is plainly cut off. The second also checks its faces,
 * and clears the lines that Assimp would misread. */
bool assimp_check_whole(Model *model);
bool off_prepare(Model *model);

/* ---- For readers ---- */

/* Adds a material with the defaults. One whose name is NULL is a stand-in. The result lasts until
 * the next is added, and is NULL on failure. */
ModelMaterial *model_add_material(Model *model, const char *name, size_t length);

ModelMap model_map_default(void);
bool model_add_map(Model *model, ModelMaterial *material, MapKind kind, ModelMap map, Word name);

/* Takes over `mesh`, even on failure, and counts it against the limits. */
bool model_add_mesh(Model *model, ModelMesh *mesh);

/* The same, and places it as it is. */
bool model_place_mesh(Model *model, ModelMesh *mesh, uint32_t label);

/* `name`, or the file's if it is empty. Returns 0 on failure. */
uint32_t model_add_label(Model *model, Word name);

/* Fills in the vertices and remainders of `to` with those of `from` that `picks` lists. */
bool model_mesh_gather(const ModelMesh *from, const uint32_t *picks, size_t count, ModelMesh *to,
                       Error *error);
void model_mesh_free(ModelMesh *mesh);

/* ---- The steps after reading ---- */

/* Decodes the pictures of the materials that meshes use, in parallel. */
bool pictures_load(Model *model);

/* Fills in each mesh's `twins`. */
bool twins_find(Model *model);

/* Whether MTL's keys ask for glass, whose opacity does not count. */
bool material_is_glass(const ModelMaterial *material);

/* The look of a mesh, after adding its material to the scene if need be. NULL on failure. */
const Shape *material_look(Model *model, const ModelMesh *mesh);

/* Scales height maps, which have no unit, to the size of the finished scene. */
bool bumps_scale(Model *model);

/* Sets the scene's origin, and moves a model that is far from the file's. */
bool model_recentre(Model *model);

/* Adds the meshes, shapes and instances. */
bool model_meshes_place(Model *model);
