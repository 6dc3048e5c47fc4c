/* A scene as importers leave it: flat arrays linked by index, with NO_INDEX for none. It knows no
 * file format and no renderer. Importers see to it that indices are in range and numbers finite. */
#pragma once

#include "base/memory.h"
#include "kernel/film/film_types.h"
#include "kernel/geometry/curve_types.h"
#include "kernel/geometry/quadric_types.h"
#include "kernel/lens_types.h"
#include "kernel/material/material_types.h"
#include "kernel/medium/medium_types.h"
#include "kernel/settings.h"
#include "math/bounds.h"
#include "math/motion.h"
#include "scene/measurement.h"

typedef struct Tangent {
    Vec3 direction;
    float sign;
} Tangent;

typedef struct VertexColour {
    Rgb colour;
    float alpha;
} VertexColour;

/* Owns its arrays. All but `indices` and `positions` may be NULL. */
typedef struct Mesh {
    uint32_t triangle_count, vertex_count;
    uint32_t *indices; /* Three for each triangle. */
    Vec3 *positions, *normals;
    Vec2 *uvs, *second_uvs;
    Tangent *tangents;
    VertexColour *colours;
} Mesh;

/* A cubic Bezier curve, whose width runs linearly from one end to the other. */
typedef struct CurveSegment {
    Vec3 points[4];
    float widths[2];
} CurveSegment;

/* Segments of one type that follow one another in the scene's array. */
typedef struct CurveRun {
    CurveType type;
    uint32_t first, count;
    uint32_t first_normal; /* Ribbons have two for each segment, unit or zero. */
} CurveRun;

typedef struct Emission {
    Input radiance; /* Black for none. */
    float power;    /* If above 0, scales each triangle or quadric to emit this times `radiance`. */
    bool two_sided;
} Emission;

/* A mesh, a quadric or some curves, placed and dressed. Start from `shape_default`.
 *
 * Its outside is where its vertex normals point; without them, where the winding normal points
 * before the transform. `reversed` swaps the two sides. */
typedef struct Shape {
    Affine transform; /* To the world, or to the space of its object. */
    uint32_t object;  /* NO_INDEX if it stands in the world itself. */
    uint32_t mesh;    /* NO_INDEX for the other kinds. */
    QuadricForm quadric;
    CurveRun curves; /* They never emit. */
    uint32_t material;
    Emission emission;
    Input alpha;              /* The chance that a ray hits it. */
    float alpha_cutoff;       /* If above 0, alpha is 1 from this value up and 0 below. */
    bool vertex_alpha;        /* Vertex colours multiply alpha. */
    uint32_t inside, outside; /* Media. If they are equal, a ray keeps the one it is in. */
    bool reversed;
    bool single_sided; /* The camera sees through its back. */
    bool has_twin;     /* Another shape is its back, so every ray passes it from behind. */
    /* The camera sees only the shadow that it takes. Its uvs are the offset from the point under
     * the model's centre, in radii of the model: soft shadows fade out by them. */
    bool shadow_floor;
    uint32_t label; /* Its number in the object layer, unless its instance has one. */
} Shape;

/* A copy of every shape of one object. */
typedef struct Instance {
    Affine to_world;
    uint32_t object;
    uint32_t label;  /* Its number in the object layer; 0 leaves that to its shapes. */
    uint32_t motion; /* From 1; or 0. If it moves, `to_world` is that of mid-shutter. */
} Instance;

typedef enum SourceKind {
    SOURCE_POINT,
    SOURCE_SPOT,
    SOURCE_DISTANT,
    SOURCE_SKY,        /* The same radiance from every direction. */
    SOURCE_EQUAL_AREA, /* pbrt's octahedral map: +z at the centre, nearest texel. */
    SOURCE_LAT_LONG,   /* +y at the top, -z at the centre, +x right of it; bilinear. */
} SourceKind;

/* A light that is no shape. */
typedef struct LightSource {
    Affine to_world; /* Turns the map. */
    SourceKind kind;
    Rgb strength; /* Intensity, irradiance, radiance, or the factor on a map. */
    Vec3 position;
    Vec3 direction; /* Unit: the way the light travels. */
    float cos_inner, cos_outer;
    bool squared_falloff; /* glTF's cone; otherwise pbrt's smoothstep. */
    bool has_beam_map, has_portal;
    float range;       /* If above 0, where glTF's window ends a point or spot. */
    uint32_t image;    /* Linear, in TEXEL_RGBA_FLOAT. */
    uint32_t beam_map; /* The texture that scales a point or spot by direction. */
    /* A sky or an equal-area map is black but through this, from the side on which it winds
     * clockwise. Sources that differ in nothing else are one sky with several windows. */
    Vec3 portal[4];
} LightSource;

/* Looks along +z of its own space, with x to the right and y up. `to_world` may mirror. */
typedef struct SceneCamera {
    Affine to_world;
    char *name; /* Owned, or NULL. */
    Projection projection;
    float fov;         /* In degrees. It spans [-1, 1] of the screen window. */
    bool vertical_fov; /* The default window spans [-1, 1] in height, not on the shorter side. */
    bool has_window;
    float window[4]; /* Left, right, bottom, top. */
    float aspect;    /* If above 0, the width over the height that the camera was made for. */
    float lens_radius, focal_distance;
    uint32_t medium;
    uint32_t motion; /* As for an instance. */
    /* If above 0, it looks through the scene's lens from a film at its origin. That is like a
     * pinhole at `pupil_distance` along +z, whose frame has a diagonal of `lens_field` at a depth
     * of 1. */
    float lens_field, pupil_distance;
} SceneCamera;

typedef enum PixelFilterKind {
    PIXEL_FILTER_BOX,
    PIXEL_FILTER_TRIANGLE,
    PIXEL_FILTER_GAUSSIAN,
    PIXEL_FILTER_MITCHELL,
    PIXEL_FILTER_SINC,
} PixelFilterKind;

typedef struct PixelFilter {
    PixelFilterKind kind;
    Vec2 radius;
    float sigma, b, c, tau;
} PixelFilter;

/* What the scene asks of the render. */
typedef struct SceneSettings {
    int width, height;
    uint32_t spp, max_depth;
    PixelFilter filter;
    float exposure;
    float max_component; /* Of a sample's CIE X, Y and Z. */
    Vec2 white_point;    /* The CIE x and y of the light that is to look white; 0 for sRGB's own. */
    bool has_gbuffer;    /* Its frames have the guide layers, which go into EXR files. */
    float crop_window[4]; /* Left, right, top, bottom, as shares of the frame. */
    Rect pixel_bounds;    /* Used in place of `crop_window` if its width is above 0. */
} SceneSettings;

typedef struct Animation Animation; /* scene/animation.h */
typedef struct Rig Rig;             /* scene/rig.h */

typedef struct Scene {
    SceneSettings settings;
    bool is_model;         /* glTF or a model file: right-handed, y up, and given defaults. */
    bool z_up;             /* A model that stands on z instead. */
    bool keeps_fine_bumps; /* No footprint filters them, for a checkpoint of version 0.1. */
    /* Users' coordinates are the scene's plus this. It is 0 unless the file lies so far from the
     * origin that floats could not hold it. */
    double origin[3];
    ARRAY(SceneCamera) cameras;
    ARRAY(Mesh) meshes;
    ARRAY(CurveSegment) curve_segments;
    ARRAY(Vec3) ribbon_normals;
    ARRAY(Shape) shapes;
    uint32_t object_count;
    ARRAY(Instance) instances;
    ARRAY(Motion) motions; /* An instance that has one holds no light. */
    Lens *lens;            /* Owned, or NULL. */
    float *aperture;       /* Owned: the texels of that lens's picture, if it has one. */
    ARRAY(Material) materials;
    ARRAY(Measurement) measurements;
    ARRAY(Texture) textures;
    ARRAY(TextureImage) images; /* The scene owns their texels. */
    ARRAY(Medium) media;
    ARRAY(Volume) volumes;
    ARRAY(uint32_t) bricks; /* Of the volumes' grids: see scene/voxels.h. */
    ARRAY(float) voxels;
    ARRAY(Rgb) blackbody; /* Empty unless a volume has a temperature. */
    ARRAY(LightSource) sources;
    ARRAY(char *) label_names;    /* Owned. Item i names the label i + 1. */
    ARRAY(char *) material_names; /* Owned, or NULL. It may be shorter than `materials`. */
    ARRAY(char *) variant_names;  /* Owned. Of the material variants that its file offers. */
    ARRAY(Animation) animations;
    Rig *rig; /* What its animations move. NULL if it has none. */
} Scene;

/* Empty, with pbrt's default settings. */
Scene scene_empty(void);
void scene_free(Scene *scene);
void mesh_free(Mesh *mesh);

/* Returns the new label, or 0 on failure. A NULL `name` is "". */
uint32_t scene_add_label(Scene *scene, const char *name, Error *error);
bool scene_name_material(Scene *scene, uint32_t material, const char *name, Error *error);

/* Opaque, dark, in the world and in no medium. It still needs geometry and a material. */
Shape shape_default(void);

static inline bool shape_is_curves(const Shape *shape) {
    return shape->curves.count > 0;
}

/* For a camera with a lens, whose film takes the shape of the frame. */
float lens_camera_fov(const SceneCamera *camera, int width, int height);

/* pbrt's defaults for its kinds, and glTF's for MATERIAL_PRINCIPLED and MATERIAL_UNLIT. */
Material material_default(MaterialKind kind);

Bounds quadric_bounds(const QuadricForm *form, const Affine *transform);
Bounds shape_bounds(const Scene *scene, const Shape *shape);

/* Of everything in the world, instances included. */
bool scene_bounds(const Scene *scene, Bounds *bounds, Error *error);
