/* What the pbrt importer knows while it reads a scene. Each directive changes this or adds to the
 * scene at once. What depends on later lines or on other files is finished at the end. */
#pragma once

#include "import/patches.h"
#include "import/pbrt/displacement.h"
#include "import/pbrt/names.h"
#include "import/pbrt/statement.h"
#include "scene/motion.h"

/* pbrt keeps a transform for the start of the shutter and one for its end. */
typedef struct Transforms {
    Matrix at[2];
} Transforms;

typedef struct AreaLight {
    Emission emission;
    uint32_t power_image; /* If not NO_INDEX, `power` is to be divided by its mean luminance. */
} AreaLight;

/* What AttributeBegin saves. */
typedef struct GraphicsState {
    Transforms transforms;
    bool active[2];
    bool reversed;
    ColourSpace colour_space;
    uint32_t material; /* NO_INDEX until a shape needs the default. */
    uint32_t inside, outside;
    uint32_t object;
    const char *object_name;
    AreaLight area_light;
} GraphicsState;

typedef enum BlockKind {
    BLOCK_ATTRIBUTE,
    BLOCK_OBJECT,
    BLOCK_IMPORT,
} BlockKind;

typedef struct Block {
    BlockKind kind;
    Place place;
    GraphicsState outer;
    size_t attribute_count;
} Block;

typedef enum TextureType {
    TEXTURE_TYPE_FLOAT,
    TEXTURE_TYPE_SPECTRUM,
    TEXTURE_TYPE_COUNT,
} TextureType;

/* A texture as the file gives it. Until `textures_fold`, every Input refers to these. */
typedef struct TextureDraft {
    Texture texture; /* Its `lookup.image` is a position in `image_paths`. */
    Place place;
    bool visiting, finished;
    Input folded;
    int height; /* The longest chain of nodes that `folded` starts. */
} TextureDraft;

/* An image that the scene uses, in the same order as the scene's. */
typedef struct ImageRequest {
    const char *path;
    Place place;
    bool linear; /* To be stored as linear floats. */
    bool is_linear, has_alpha;
    size_t non_finite_count;
    const ImageLookup *first_bump; /* Only within `bump_levels_make`. */
} ImageRequest;

/* What is left to do to a mesh, in the same order as the scene's. Work that multiplies triangles
 * waits until the whole scene is known to be within the limit. */
typedef struct MeshDraft {
    Place place;
    bool is_cage; /* Of a subdivision surface with so many `levels`. */
    int levels;
    Patch *patches; /* Owned. */
    size_t patch_count;
    PatchLayout layout; /* Once it is done. */
    double pivot[3];    /* In a far scene, positions are relative to this. */
} MeshDraft;

/* In a far scene, the points of a shape of curves are relative to this. */
typedef struct CurvePivot {
    double at[3];
} CurvePivot;

/* A shape whose `power` waits for its mesh or its image. */
typedef struct PoweredShape {
    uint32_t shape, image;
    Place place;
} PoweredShape;

/* An environment map, whose checks and `illuminance` wait for its image. */
typedef struct PendingSky {
    uint32_t source;
    float illuminance;
    Place place;
} PendingSky;

/* In a far scene, an object's space is moved to its first shape. */
typedef struct ObjectPivot {
    bool is_set;
    double at[3];
} ObjectPivot;

typedef struct LensDraft LensDraft; /* realistic.c */
typedef struct MovingRun MovingRun; /* motions.c */
typedef struct MovingInstance MovingInstance;

typedef struct MotionDrafts {
    ARRAY(MovingRun) runs;
    ARRAY(MovingInstance) instances;
} MotionDrafts;

/* A goniometric or projection light, which waits for its image. */
typedef struct PendingBeam {
    uint32_t source, path;
    Rgb strength; /* Before `power`. */
    float power;
    float fov; /* 0 for a goniometric light. */
    Matrix to_light;
    Place place;
} PendingBeam;

typedef struct DisplacedMesh {
    Input height;
    const char *path, *texture_name;
    Place place;
    size_t triangle_count;
    EdgeLimit limit;
    uint32_t mesh;
    bool is_moved; /* Otherwise it lacks its texture or its uvs. */
} DisplacedMesh;

/* The values of the option "rendercoordsys". */
typedef enum RenderingSpace {
    RENDERING_SPACE_CAMERA_WORLD,
    RENDERING_SPACE_CAMERA,
    RENDERING_SPACE_WORLD,
} RenderingSpace;

typedef struct PbrtReader {
    GraphicsState state;
    Scene *scene;
    SceneFiles files;
    Report report;
    Tokenizer tokenizer;
    Statement statement;
    ARRAY(Block) blocks;
    Attributes attributes;
    float iso, film_diagonal;
    MotionTimes times;
    LensDraft *lens;
    MotionDrafts moving;
    ObjectPivot *object_pivots; /* Owned. NULL until a far scene is placed. */
    uint32_t default_material;
    bool in_world;
    bool is_far; /* See far_scene.h. */
    /* A checkpoint of version 0.1 goes on with that version's stand-ins, and reads no other files.
     */
    bool resumes_format_1;
    size_t triangle_count, measured_floats;

    Names coordinate_systems, materials, media, objects, textures[TEXTURE_TYPE_COUNT];
    Names mesh_paths, image_paths, linear_image_paths, measurement_paths, shared_labels;
    Names volume_paths, volume_grids; /* The second gives places in `loaded_volumes`. */
    ARRAY(Volume) loaded_volumes;
    ARRAY(Transforms) named_transforms;
    ARRAY(TextureDraft) texture_drafts;
    ARRAY(Place) material_places;
    ARRAY(ImageRequest) image_requests;
    ARRAY(MeshDraft) mesh_drafts;
    ARRAY(CurvePivot) curve_pivots; /* For each shape of curves. */
    Transforms curve_transforms;    /* Of the last of them. */
    ARRAY(PoweredShape) powered_shapes;
    ARRAY(PendingSky) pending_skies;
    size_t portal_count;
    Names beam_paths;
    ARRAY(PendingBeam) pending_beams;
    Names displaced_paths, displacement_names;
    ARRAY(DisplacedMesh) displaced_meshes;
    size_t shading_texture_count; /* Those after these only displace. */
    float edge_scale;
    RenderingSpace rendering_space;
    ARRAY(Matrix) exact_shapes, exact_instances; /* Only in a far scene. */
} PbrtReader;

/* Carries out one directive. Errors and warnings go to the statement's report. */
typedef void DirectiveAction(PbrtReader *reader, Statement *statement);

/* Whether `what` is to keep its stand-in, for `resumes_format_1`. If so, it warns. */
static inline bool keeps_old_picture(const PbrtReader *reader, Statement *statement,
                                     const char *what) {
    if (reader->resumes_format_1) {
        statement_warning(statement,
                          "%s keeps the stand-in of version 0.1, which began the checkpoint", what);
    }
    return reader->resumes_format_1;
}
