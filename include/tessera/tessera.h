/* tessera: a path tracer for NVIDIA GPUs and for the CPU. docs/api.md is the guide.
 *
 *     Context -> Scene -> World -> View -> Frame
 *                     \-> Sequence -/
 *
 * Rules for every function, unless its own comment says otherwise:
 *
 * Errors     A function that can fail returns false or NULL, and fills in `error`, which may be
 *            NULL. A failure leaves every object as it was.
 * Ownership  A function that returns a handle gives the caller one reference, to be released once.
 *            Releasing NULL does nothing. An object keeps alive what it was made from, so handles
 *            may be released in any order. Strings, arrays and descriptors that are passed in are
 *            copied or finished with before the call returns. Pointers that come out are borrowed
 *            from the handle, and last until the caller releases it.
 * Threads    Any thread may call any function at any time, on handles that it has not released.
 *            Callbacks may run on the library's threads, and must not call the library.
 * Growth     A descriptor starts with its own size: `TesseraViewDesc view = {sizeof view};`. Zero
 *            in any other field, or NULL for the whole, takes the default. Later releases add
 *            fields only at the ends of descriptors and of the structs that they lend.
 *
 * The library prints nothing, and leaves the process's signals, environment and locale alone. A
 * forked child must make its own context, and can use a GPU only if its parent had not. */
#ifndef TESSERA_H
#define TESSERA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TESSERA_API __attribute__((visibility("default")))

typedef struct TesseraContext TesseraContext;
typedef struct TesseraScene TesseraScene;
typedef struct TesseraWorld TesseraWorld;
typedef struct TesseraEnvironment TesseraEnvironment;
typedef struct TesseraView TesseraView;
typedef struct TesseraSequence TesseraSequence;
typedef struct TesseraFrame TesseraFrame;
typedef struct TesseraComparison TesseraComparison;

/* ---- Errors and versions ----------------------------------------------------------------------
 */

typedef enum TesseraStatus {
    TESSERA_OK = 0,
    TESSERA_DIFFERENT = 1, /* Images differ. */
    TESSERA_BAD_INPUT = 2, /* A file, an array or a descriptor is wrong, or past a limit. */
    TESSERA_SYSTEM = 3,    /* The device, memory or disk failed. */
    TESSERA_CANCELLED = 4,
} TesseraStatus;

typedef struct TesseraError {
    TesseraStatus status;
    char message[1024]; /* Starts with "file:line: " or "file: " where there is one. */
    /* The field of a descriptor that is at fault or would help, such as "look_at"; or "". */
    char field[32];
    bool out_of_memory; /* The host or the device lacks room for this job; a smaller one may run. */
} TesseraError;

/* Such as "0.2.0". The string is static. */
TESSERA_API const char *tessera_version(void);

/* "cpu", or "cpu, cuda". The string is static. */
TESSERA_API const char *tessera_back_ends(void);

/* ---- Context: a device, its streams and buffers, and the host's workers -----------------------
 */

typedef enum TesseraDeviceKind {
    TESSERA_DEVICE_AUTO, /* A GPU if one starts, or else the CPU. */
    TESSERA_DEVICE_CPU,
    TESSERA_DEVICE_CUDA,
} TesseraDeviceKind;

/* This struct never grows, since callers allocate it. */
typedef struct TesseraDeviceInfo {
    TesseraDeviceKind kind;
    int index;
    char name[256];
    char driver[32];
    int processors; /* Multiprocessors, or cores. */
    size_t memory_bytes;
} TesseraDeviceInfo;

typedef enum TesseraLaunchMode {
    TESSERA_LAUNCH_SINGLE,  /* One host thread submits a frame's tiles. */
    TESSERA_LAUNCH_THREADS, /* One for each stream. */
    TESSERA_LAUNCH_DEVICE,  /* A parent kernel. */
} TesseraLaunchMode;

/* How a frame is cut up and submitted. It never shows in the raw image. */
typedef struct TesseraSchedule {
    size_t size;
    int tile_width, tile_height;
    int streams, block;
    int threads; /* That trace on the CPU: at most the context's. */
    TesseraLaunchMode launch;
    bool no_overlap; /* Nothing is filtered until all is traced, and the frame runs alone. */
    bool high_filter_priority;
} TesseraSchedule;

typedef enum TesseraLogLevel {
    TESSERA_LOG_NOTE,
    TESSERA_LOG_WARNING,
} TesseraLogLevel;

typedef struct TesseraMessage {
    TesseraLogLevel level;
    const char *place; /* "file:line", "file" or "". */
    const char *text;
    const char *field; /* As in TesseraError. */
    size_t count;      /* How often it applies. */
} TesseraMessage;

/* One context never makes two calls at once. `message` lasts for the call. */
typedef void (*TesseraLogFunction)(void *user, const TesseraMessage *message);

typedef struct TesseraContextDesc {
    size_t size;
    TesseraDeviceKind device;
    int device_index;
    int threads;          /* Host workers. Default: the cores that the process may use. */
    int frames_in_flight; /* The most that are rendered at once; each takes a film. */
    /* What frames are likely to ask for, so that it is made while the first scene loads. */
    const TesseraSchedule *likely_schedule;
    bool likely_no_denoise;
    TesseraLogFunction log;
    void *log_user;
} TesseraContextDesc;

/* Fills in up to `capacity` devices, of which the last is always the CPU, and returns how many. */
TESSERA_API int tessera_list_devices(TesseraDeviceInfo *devices, int capacity);

/* Returns at once, and starts the device in the background. Refuses a processor without AVX2. */
TESSERA_API TesseraContext *tessera_context_create(const TesseraContextDesc *desc,
                                                   TesseraError *error);

/* Waits for the device to start. If TESSERA_DEVICE_AUTO takes the CPU, a note says why. */
TESSERA_API const TesseraDeviceInfo *tessera_context_device(TesseraContext *context,
                                                            TesseraError *error);

/* This struct never grows, since callers allocate it. */
typedef struct TesseraUsage {
    size_t device_bytes, pinned_bytes; /* Held now. */
    uint64_t allocations;              /* Of device or pinned memory, so far. */
} TesseraUsage;

/* All zero until the device has started. */
TESSERA_API TesseraUsage tessera_context_usage(TesseraContext *context);

/* Threads and device memory go when the last object that was made from it does. */
TESSERA_API void tessera_context_release(TesseraContext *context);

/* ---- Scene: the description, from a file or from arrays ---------------------------------------
 */

typedef struct TesseraLoadDesc {
    size_t size;
    bool strict;          /* Refuse what would be ignored or replaced, rather than warn. */
    bool for_checkpoints; /* Take the digest of every file, which checkpoints and clusters need. */
    const char *confine_to; /* A folder, outside which no file is read. */
    const char *variant;    /* A glTF material variant, by name or else by index. */
    /* The one that frames will go on from. A scene far from the origin is left there if the
     * checkpoint was begun in format 1, whose samples were traced so. */
    const char *checkpoint;
} TesseraLoadDesc;

/* Reads a pbrt, glTF or model file. Its warnings are logged, and kept in its info. */
TESSERA_API TesseraScene *tessera_scene_load(TesseraContext *context, const char *path,
                                             const TesseraLoadDesc *desc, TesseraError *error);

/* Whether the name of `path` is one that `tessera_scene_load` takes. */
TESSERA_API bool tessera_is_scene_name(const char *path);

/* An empty scene, which is staged as a model is: right-handed, with y up. */
TESSERA_API TesseraScene *tessera_scene_create(TesseraContext *context, TesseraError *error);

/* The same scene in another context. Nothing is copied, and neither can be added to afterwards. It
 * neither uses nor keeps the first context, which may be that of a forked child's parent. */
TESSERA_API TesseraScene *tessera_scene_share(TesseraScene *scene, TesseraContext *context,
                                              TesseraError *error);

/* Images, materials and meshes are numbered from 1 as they are added, so 0 stands for none. */
typedef uint32_t TesseraId;

typedef enum TesseraPixelType {
    TESSERA_PIXELS_FLOAT, /* Linear. */
    TESSERA_PIXELS_UINT8, /* sRGB where a material reads a colour from it, and else linear. */
} TesseraPixelType;

typedef struct TesseraImageDesc {
    size_t size;
    int width, height, channels; /* 1, 3 or 4 channels. */
    TesseraPixelType type;
    const void *pixels; /* Rows from the top, with no padding. */
} TesseraImageDesc;

/* glTF's metallic-roughness material. Each image multiplies its factor. */
typedef struct TesseraMaterialDesc {
    size_t size;
    const char *name;
    float base_color[3];
    float metallic, roughness;
    float transmission;
    float ior; /* Default: 1.5. */
    float emission[3];
    float transparency; /* The chance that a ray passes as if nothing were there. */
    bool thin_walled;   /* What it transmits is not bent. */
    TesseraId base_color_image, metallic_roughness_image, normal_image, emission_image;
} TesseraMaterialDesc;

typedef struct TesseraMeshDesc {
    size_t size;
    size_t vertex_count, triangle_count;
    const float *positions;  /* Three for each vertex. */
    const uint32_t *indices; /* Three for each triangle, counter-clockwise from outside. */
    const float *normals;    /* Optional: three for each vertex. */
    const float *uvs;        /* Optional: two, from the top left of an image. */
    const float *colors;     /* Optional: three, linear. */
    TesseraId material;      /* Default: matte grey. */
} TesseraMeshDesc;

/* Only instances are drawn. */
typedef struct TesseraInstanceDesc {
    size_t size;
    const char *name;
    TesseraId mesh;
    const float *transform; /* Three rows of four, to the world. Default: none. */
} TesseraInstanceDesc;

typedef enum TesseraLightKind {
    TESSERA_LIGHT_POINT,
    TESSERA_LIGHT_SPOT,
    TESSERA_LIGHT_DISTANT,
} TesseraLightKind;

typedef struct TesseraLightDesc {
    size_t size;
    TesseraLightKind kind;
    float strength[3]; /* Intensity; or for a distant light, irradiance. */
    float position[3];
    float direction[3];             /* The way the light travels. */
    float inner_angle, outer_angle; /* Of a spot, in degrees from its axis. */
} TesseraLightDesc;

/* These add to a scene until a world or a sequence is made from it, and are refused after that.
 * One thread at a time may add to a scene, and no other may use it meanwhile. An id of 0 is a
 * failure. */
TESSERA_API TesseraId tessera_scene_add_image(TesseraScene *scene, const TesseraImageDesc *desc,
                                              TesseraError *error);
TESSERA_API TesseraId tessera_scene_add_material(TesseraScene *scene,
                                                 const TesseraMaterialDesc *desc,
                                                 TesseraError *error);
TESSERA_API TesseraId tessera_scene_add_mesh(TesseraScene *scene, const TesseraMeshDesc *desc,
                                             TesseraError *error);
TESSERA_API TesseraId tessera_scene_add_instance(TesseraScene *scene,
                                                 const TesseraInstanceDesc *desc,
                                                 TesseraError *error);
TESSERA_API bool tessera_scene_add_light(TesseraScene *scene, const TesseraLightDesc *desc,
                                         TesseraError *error);

typedef enum TesseraProjection {
    TESSERA_PERSPECTIVE,
    TESSERA_ORTHOGRAPHIC,
    TESSERA_EQUAL_AREA,
    TESSERA_EQUIRECTANGULAR,
} TesseraProjection;

typedef struct TesseraCameraInfo {
    const char *name; /* Or NULL. */
    TesseraProjection projection;
    float fov; /* In degrees. */
} TesseraCameraInfo;

typedef struct TesseraAnimationInfo {
    const char *name; /* Or NULL. */
    double seconds;
} TesseraAnimationInfo;

/* Lists hold pointers, so that their items can grow. */
typedef struct TesseraSceneInfo {
    const char *path; /* "" for a scene from arrays. */
    bool is_model; /* Not pbrt: it is given a camera, a light and an exposure if it lacks them. */
    uint32_t spp, max_depth;
    size_t meshes, instances, materials, textures, images, media;
    size_t camera_count, animation_count, variant_count, warning_count, file_count;
    const TesseraCameraInfo *const *cameras;
    const TesseraAnimationInfo *const *animations;
    const char *const *variants;
    const TesseraMessage *const *warnings;
    const char *const *files; /* Every one that was read. */
    double load_seconds;
} TesseraSceneInfo;

/* Adding to the scene updates it. */
TESSERA_API const TesseraSceneInfo *tessera_scene_info(const TesseraScene *scene);
TESSERA_API void tessera_scene_release(TesseraScene *scene);

/* ---- World: a scene's trees, materials and textures, which never change -----------------------
 */

typedef enum TesseraUpAxis {
    TESSERA_UP_AUTO,
    TESSERA_UP_Y,
    TESSERA_UP_Z,
} TesseraUpAxis;

typedef enum TesseraFloor {
    TESSERA_FLOOR_NONE,
    TESSERA_FLOOR_GROUND, /* Neutral grey. */
    TESSERA_FLOOR_SHADOW, /* Seen only by the shadow that it takes. */
} TesseraFloor;

typedef struct TesseraWorldDesc {
    size_t size;
    TesseraUpAxis up; /* For default cameras, the environment and the floor. */
    TesseraFloor floor;
    bool no_lights; /* Leave out the scene's point, spot and distant lights. */
    /* Views may move instances. Each object keeps a tree of its own, which is slower to trace. */
    bool movable;
    const char *animation; /* By name or else by index. Default: the first. */
    bool has_time;         /* Without it the scene is at rest. */
    double time;           /* In seconds. */
} TesseraWorldDesc;

/* Builds on the host. The device gets its copy when a view of the world is first prepared. */
TESSERA_API TesseraWorld *tessera_world_create(TesseraScene *scene, const TesseraWorldDesc *desc,
                                               TesseraError *error);
TESSERA_API void tessera_world_release(TesseraWorld *world);

/* ---- Environment: a map of the light from far away, prepared once for any number of views -----
 */

/* A 2:1 lat-long or a square equal-area map, from a file or from float pixels. */
TESSERA_API TesseraEnvironment *tessera_environment_load(TesseraContext *context, const char *path,
                                                         TesseraError *error);
TESSERA_API TesseraEnvironment *tessera_environment_create(TesseraContext *context,
                                                           const TesseraImageDesc *desc,
                                                           TesseraError *error);
TESSERA_API void tessera_environment_release(TesseraEnvironment *environment);

/* ---- View: a camera and a light in a world ----------------------------------------------------
 */

typedef struct TesseraViewDesc {
    size_t size;
    int width, height;     /* Of the full frame. Default: the scene's; 1280x720 for a model. */
    const char *camera;    /* By name or else by index; "auto" frames a whole model. */
    const double *look_at; /* Eye, target and up: nine numbers. */
    float fov;             /* In degrees across the shorter side. */

    /* At most one of these three replaces the scene's environment. */
    TesseraEnvironment *environment; /* Of the same context. */
    bool studio;                     /* The built-in light, which a model with no light gets. */
    bool has_sky;
    float sky;                  /* Uniform radiance. */
    float environment_rotation; /* In degrees, counter-clockwise as seen from above. */
    float environment_scale;

    /* For a movable world: three rows of four for each of the scene's instances, in their order. */
    const float *transforms;
    size_t transform_count;
} TesseraViewDesc;

/* Rebuilds no geometry. With `transforms`, it rebuilds only the tree over the instances. */
TESSERA_API TesseraView *tessera_view_create(TesseraWorld *world, const TesseraViewDesc *desc,
                                             TesseraError *error);

typedef struct TesseraViewInfo {
    int width, height;
    /* Camera to world, in rows. It looks along -z with y up, in a right-handed world with z up. */
    double pose[4][4];
    double focal_x, focal_y, centre_x, centre_y; /* In pixels. 0 unless it is a perspective. */
    double time;

    /* What was chosen because the descriptor left it open. Given back, they repeat the view. */
    bool chose_camera, chose_look_at, chose_fov, chose_studio, chose_environment_scale;
    double look_at[9];
    float fov, environment_scale;

    uint64_t triangles; /* In the world: a mesh counts for each instance. */
    uint64_t stored_triangles, quadrics, lights, bvh_nodes;
    bool is_empty;
    double bounds[2][3]; /* Low and high, in the scene's own coordinates. */
    size_t scene_bytes;  /* On the device. */
    size_t film_bytes;   /* For a denoised frame. */
    double compile_seconds;
} TesseraViewInfo;

TESSERA_API const TesseraViewInfo *tessera_view_info(const TesseraView *view);
TESSERA_API void tessera_view_release(TesseraView *view);

/* ---- Sequence: many views of one scene, under one light and one exposure ----------------------
 */

typedef enum TesseraViewSet {
    TESSERA_VIEWS_ONE, /* As `view` says. */
    TESSERA_VIEWS_ORBIT,
    TESSERA_VIEWS_SPHERE,
    TESSERA_VIEWS_UPPER,
    TESSERA_VIEWS_CAMERAS, /* The scene's own. */
    TESSERA_VIEWS_POSES,   /* From `poses_path`. */
} TesseraViewSet;

typedef enum TesseraTimeSet {
    TESSERA_TIMES_ONE,   /* As `world` says. */
    TESSERA_TIMES_RANGE, /* From `time_from` up to but not including `time_to`. */
    TESSERA_TIMES_ALL,
} TesseraTimeSet;

typedef struct TesseraSequenceDesc {
    size_t size;
    const TesseraWorldDesc *world;
    const TesseraViewDesc *view;

    TesseraViewSet views;
    uint32_t view_count;
    bool has_elevation;
    double elevation;       /* Of an orbit, in degrees. Default: 20. */
    uint32_t seed;          /* Turns a sphere of views. */
    double distance;        /* Default: the least that shows the whole scene from every side. */
    const char *poses_path; /* A transforms.json. */
    bool normalize;         /* The bounds get a centre of 0 and a longest side of 1. */

    TesseraTimeSet times;
    double time_from, time_to, frames_per_second;
} TesseraSequenceDesc;

/* Compiles the scene. The default descriptor gives the one view that `tessera_view_create` does. */
TESSERA_API TesseraSequence *
tessera_sequence_create(TesseraScene *scene, const TesseraSequenceDesc *desc, TesseraError *error);

typedef struct TesseraSequenceInfo {
    size_t view_count, time_count;
    size_t object_count, material_count;
    /* Item i names the number i + 1 of the object or material layer. */
    const char *const *object_names, *const *material_names;
} TesseraSequenceInfo;

TESSERA_API const TesseraSequenceInfo *tessera_sequence_info(const TesseraSequence *sequence);

/* It keeps the world of the latest time, so go through the views of one time before the next. */
TESSERA_API TesseraView *tessera_sequence_view(TesseraSequence *sequence, size_t view, size_t time,
                                               TesseraError *error);

typedef enum TesseraPosesFormat {
    TESSERA_POSES_NERFSTUDIO,
    TESSERA_POSES_NERF, /* Paths have no extension. */
} TesseraPosesFormat;

typedef struct TesseraPosesDesc {
    size_t size;
    TesseraPosesFormat format;
    /* One for each frame, at [time * view_count + view]. They are written relative to the file. */
    const char *const *image_paths;
    const char *const *depth_paths; /* Optional. */
    const char *note;               /* Optional: JSON, kept under the key "tessera". */
} TesseraPosesDesc;

/* Writes a transforms.json, whole or not at all. */
TESSERA_API bool tessera_sequence_save_poses(const TesseraSequence *sequence, const char *path,
                                             const TesseraPosesDesc *desc, TesseraError *error);
TESSERA_API void tessera_sequence_release(TesseraSequence *sequence);

/* ---- Frame: one picture of a view -------------------------------------------------------------
 */

typedef enum TesseraLayer {
    TESSERA_LAYER_COLOR, /* Linear RGB; with a transparent background, premultiplied RGBA. */
    /* Of the first surface at the pixel's centre, and 0 where there is none. */
    TESSERA_LAYER_DEPTH,  /* Along the camera's axis. */
    TESSERA_LAYER_NORMAL, /* In the world of the view's pose, turned towards the camera. */
    TESSERA_LAYER_ALBEDO, /* This one is a mean over the pixel. */
    TESSERA_LAYER_OBJECT, /* Whole numbers from 1. */
    TESSERA_LAYER_MATERIAL,
    /* What the denoiser reads: means over the pixel, seen through mirrors and glass. */
    TESSERA_LAYER_RAW,
    TESSERA_LAYER_GUIDE_ALBEDO,
    TESSERA_LAYER_GUIDE_NORMAL,
    TESSERA_LAYER_GUIDE_DISTANCE,
    TESSERA_LAYER_VARIANCE,
    TESSERA_LAYER_SAMPLES, /* How many each pixel holds. */
    TESSERA_LAYER_ERROR,   /* The square of each pixel's estimated error, as `noise` measures it. */
    /* Of the first surface again. */
    TESSERA_LAYER_POSITION, /* In the scene's own coordinates. */
    TESSERA_LAYER_UV,       /* u, v and 1. */
    TESSERA_LAYER_COUNT,
} TesseraLayer;

#define TESSERA_LAYER_BIT(layer) (UINT32_C(1) << (layer))

/* Such as "depth"; NULL past the last. The string is static. */
TESSERA_API const char *tessera_layer_name(TesseraLayer layer);

typedef enum TesseraSampler {
    TESSERA_SAMPLER_SOBOL,
    TESSERA_SAMPLER_INDEPENDENT,
} TesseraSampler;

/* Path guiding changes a picture's noise, and never what it converges to. */
typedef enum TesseraGuiding {
    TESSERA_GUIDING_AUTO, /* Where the light is hard enough to find that it pays. */
    TESSERA_GUIDING_ON,
    TESSERA_GUIDING_OFF,
} TesseraGuiding;

typedef enum TesseraExposureMode {
    TESSERA_EXPOSURE_DEFAULT, /* Automatic for a model, and else 0. */
    TESSERA_EXPOSURE_FIXED,
    TESSERA_EXPOSURE_AUTO,
} TesseraExposureMode;

typedef enum TesseraToneMap {
    TESSERA_TONE_MAP_DEFAULT, /* Neutral for a model, and else clamp. */
    TESSERA_TONE_MAP_CLAMP,
    TESSERA_TONE_MAP_ACES,
    TESSERA_TONE_MAP_NEUTRAL,
} TesseraToneMap;

/* Processes that share each frame's samples. Every rank submits the same frames, one at a time, and
 * rank 0 gets the pictures. The functions are called on one of the library's threads. */
typedef struct TesseraCluster {
    size_t size;
    int rank, ranks;
    /* Leaves on rank 0 the sums over all ranks. The others keep their own values. */
    void (*sum)(void *user, int64_t *values, int count);
    void (*broadcast)(void *user, void *bytes, int count); /* From rank 0. */
    void *user;
} TesseraCluster;

typedef struct TesseraFrameDesc {
    size_t size;
    uint32_t spp; /* Default: the scene's; 64 for a model. */
    bool has_max_depth;
    uint32_t max_depth;
    uint32_t seed;
    TesseraSampler sampler;
    int crop[4]; /* x, y, width and height, from the top left. Default: the scene's. */
    float clamp; /* A limit on indirect samples. */
    bool no_denoise;
    bool transparent;
    bool see_through; /* With a transparent background, glass shows it. */
    uint32_t layers;  /* A TESSERA_LAYER_BIT for each, besides colour. */
    bool device_only; /* Layers are not copied to the host until it asks for one. */

    /* For 8-bit pictures. */
    TesseraExposureMode exposure_mode;
    float exposure; /* In stops. */
    TesseraToneMap tone_map;
    bool has_background; /* The frame is traced as transparent, and shown over this sRGB colour. */
    uint8_t background[3];

    const TesseraSchedule *schedule;
    double time_limit;      /* In seconds from the submission. */
    const char *checkpoint; /* A file to go on from, if it exists, and to save progress to. */
    bool has_checkpoint_interval;
    double checkpoint_interval;
    const TesseraCluster *cluster;

    bool record_spans;
    void (*progress)(void *user, double share); /* From 0 to 1. */
    void *progress_user;

    bool adaptive; /* `spp` is a budget for the mean, spent where the picture gains most. */
    /* Adaptive, and stops when the picture's estimated error is under this: the root of the mean of
     * (x - r)^2 / (r^2 + 0.01), after exposure. `spp` is then a cap, by default of 16384. */
    float noise;
    TesseraGuiding guiding;
} TesseraFrameDesc;

/* Optional. Does now what the first submission of such a frame would: waits for the device, copies
 * the scene to it, and meters the light. For a thread that loads ahead. */
TESSERA_API bool tessera_view_prepare(TesseraView *view, const TesseraFrameDesc *desc,
                                      TesseraError *error);

/* Prepares the view, and queues the frame. Frames start in order, and several may be in flight.
 * Once the context has rendered such a frame, another takes no device or pinned memory, provided
 * that as many have been released. */
TESSERA_API TesseraFrame *tessera_frame_submit(TesseraView *view, const TesseraFrameDesc *desc,
                                               TesseraError *error);

/* Returns when the frame has ended, with whether it has a picture. */
TESSERA_API bool tessera_frame_wait(TesseraFrame *frame, TesseraError *error);

/* Waits for at most `seconds`, which may be 0, and says whether the frame has ended. */
TESSERA_API bool tessera_frame_poll(TesseraFrame *frame, double seconds);

/* Both return at once, and act when the pass that is under way ends. A frame that is stopped gives
 * a whole picture of fewer samples. One that is cancelled fails with TESSERA_CANCELLED, unless it
 * had finished. */
TESSERA_API void tessera_frame_stop(TesseraFrame *frame);
TESSERA_API void tessera_frame_cancel(TesseraFrame *frame);

typedef enum TesseraStopCause {
    TESSERA_NOT_STOPPED,
    TESSERA_STOPPED_BY_TIME_LIMIT,
    TESSERA_STOPPED_BY_CALLER,
} TesseraStopCause;

typedef enum TesseraStage {
    TESSERA_STAGE_TRACE,
    TESSERA_STAGE_FILTER,
    TESSERA_STAGE_DEVELOP,
    TESSERA_STAGE_COPY,
    TESSERA_STAGE_COUNT,
} TesseraStage;

/* Such as "trace". The string is static. */
TESSERA_API const char *tessera_stage_name(TesseraStage stage);

/* One stage of one tile. This struct never grows, since it comes in arrays. */
typedef struct TesseraSpan {
    TesseraStage stage;
    int row; /* The CPU thread; or the stream, with the filter's numbered after those that trace. */
    int tile;
    double start, end; /* In seconds from the frame's `start_time`. */
} TesseraSpan;

typedef struct TesseraFrameInfo {
    /* Known from the submission on, with every default filled in. */
    int width, height; /* Of the full frame. */
    int crop[4];
    uint32_t requested_spp, max_depth;
    float exposure;
    bool chose_exposure;
    TesseraToneMap tone_map;
    double meter_seconds, device_wait_seconds, upload_seconds; /* Of this submission alone. */

    /* Known once `tessera_frame_wait` has succeeded. */
    uint32_t spp, resumed_spp;
    TesseraStopCause stopped;
    int passes;
    uint64_t rays;
    uint64_t discarded_samples; /* Not finite, or capped. */
    bool is_blank;              /* No camera ray met the scene. */
    /* Why the checkpoint could not be saved, or NULL. The picture is whole all the same. */
    const TesseraError *checkpoint_failure;
    const TesseraSchedule *schedule;
    int tiles;
    size_t peak_device_bytes;
    double start_time; /* Of the first launch, on CLOCK_MONOTONIC. */
    double allocate_seconds, frame_seconds;
    const TesseraSpan *spans; /* With `record_spans`: up to about a million. */
    size_t span_count;
    /* How the trace kernel sat on a GPU. */
    double occupancy;    /* The share of a multiprocessor's warp slots that it can fill. */
    int resident_blocks; /* That fit on the card at once. */
    uint64_t launches, launched_blocks;
    double mean_spp;         /* Of an adaptive frame, a little under `spp`. */
    double noise;            /* Its estimated error; below 0 for any other frame. */
    bool is_guided;          /* Its last samples were. */
    double learning_seconds; /* For guiding; a part of `frame_seconds`. */
} TesseraFrameInfo;

TESSERA_API const TesseraFrameInfo *tessera_frame_info(const TesseraFrame *frame);

/* This struct never grows, since callers allocate it. */
typedef struct TesseraPixels {
    int width, height, channels;
    float *values;    /* Rows from the top, with no padding. The caller may change them. */
    int device_index; /* The GPU that holds them, or -1 for the host. */
} TesseraPixels;

/* These wait for the frame, and lend one of the layers that it was asked for: in host memory, or
 * where it was made. All work on it has ended, so any stream may read it; the caller's own must end
 * before the frame is released. */
TESSERA_API bool tessera_frame_pixels(TesseraFrame *frame, TesseraLayer layer,
                                      TesseraPixels *pixels, TesseraError *error);
TESSERA_API bool tessera_frame_device_pixels(TesseraFrame *frame, TesseraLayer layer,
                                             TesseraPixels *pixels, TesseraError *error);

/* Waits for the frame, and writes it as a screen shows it: sRGB, four bytes a pixel with straight
 * alpha, into `rgba`, which has room for `count` bytes. */
TESSERA_API bool tessera_frame_display(TesseraFrame *frame, uint8_t *rgba, size_t count,
                                       TesseraError *error);

typedef struct TesseraSaveDesc {
    size_t size;
    TesseraLayer layer;
    bool with_guides; /* An EXR of the colour also gets the denoiser's five layers. */
    int quality;      /* Of a JPEG, from 1 to 100. */
} TesseraSaveDesc;

/* Waits for the frame, and writes one layer, whole or not at all, in the format that the name ends
 * in: .png, .jpg, .exr, .pfm or .npy. */
TESSERA_API bool tessera_frame_save(TesseraFrame *frame, const char *path,
                                    const TesseraSaveDesc *desc, TesseraError *error);

/* Cancels the frame if it has not ended, and waits for that. Its buffers go to later frames. */
TESSERA_API void tessera_frame_release(TesseraFrame *frame);

/* ---- Comparison: how an image differs from a reference ----------------------------------------
 */

typedef enum TesseraRange {
    TESSERA_RANGE_AUTO, /* High only if both images hold floats. */
    TESSERA_RANGE_LOW,  /* Colour is clamped to what a screen shows. */
    TESSERA_RANGE_HIGH,
} TesseraRange;

typedef struct TesseraCompareDesc {
    size_t size;
    /* Each side is a file or pixels. Floats are premultiplied; bytes are sRGB with straight alpha.
     */
    const char *image_path, *reference_path;
    const TesseraImageDesc *image, *reference;
    const char *layer; /* In EXR files: a layer, a part or a channel. Default: the picture. */
    TesseraRange range;

    bool exact; /* Only equal bits pass; without `layer`, in every channel that two EXRs share. */
    bool has_max_flip, has_max_region;
    double max_flip;   /* The mean FLIP error that passes. Default: 0.05. */
    double max_region; /* The same for the worst 8x8 pixels. Default: 0.1. */
    double max_alpha;  /* The difference in alpha that passes, beyond rounding. */

    const char *heat_map_path; /* Gets `errors`, as colours in a PNG or JPEG, or else as numbers. */
} TesseraCompareDesc;

/* Succeeds whether or not the images match. It does not wait for the device. */
TESSERA_API TesseraComparison *tessera_compare(TesseraContext *context,
                                               const TesseraCompareDesc *desc, TesseraError *error);

typedef struct TesseraComparisonInfo {
    bool passed;
    const char *cause; /* Why it did not, or NULL. */
    int width, height, reference_width, reference_height;
    const char *layer; /* That was read from an EXR; "" if it has no name. */
    int other_layers;  /* That an EXR holds, and the figures leave out. */

    /* All zero if the sizes differ. Places are x and y from the top left. */
    const float *errors; /* For each pixel, from 0 to 1. */
    TesseraRange range;
    int exposure_count; /* In the high range, FLIP is the worst over these, in stops. */
    double exposure_start, exposure_stop;
    double mean_flip, max_flip, region_flip;
    int region[4];       /* x, y, width and height of the worst. */
    double relative_mse; /* Of linear values. The next three are of sRGB ones in the low range. */
    double rmse, psnr, largest_difference;
    double largest_alpha_difference;
    int largest_at[2], largest_alpha_at[2];
    size_t unequal_pixels, not_finite_pixels, reference_not_finite_pixels;
} TesseraComparisonInfo;

TESSERA_API const TesseraComparisonInfo *
tessera_comparison_info(const TesseraComparison *comparison);
TESSERA_API void tessera_comparison_release(TesseraComparison *comparison);

#ifdef __cplusplus
}
#endif

#endif
