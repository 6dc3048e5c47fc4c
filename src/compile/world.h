/* A Scene made ready to trace, in two steps: what no view changes, and then what one adds. */
#pragma once

#include "compile/scene_part.h"
#include "scene/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct World World;

typedef struct WorldOptions {
    bool movable; /* No instance is flattened, so that a view can move any. */
    /* A world of the same scene at another time, whose shading and environment are shared. */
    const World *sibling;
} WorldOptions;

/* Takes in every light of the scene but those far away, of which it prepares only the maps. The
 * texels of the scene's images are borrowed, and must outlive every part; nothing else is. */
World *world_compile(const Scene *scene, const WorldOptions *options, Error *error);
void world_free(World *world);

/* A lone map, which must be linear TEXEL_RGBA_FLOAT. It takes over the texels, even on failure.
 * `kind` is SOURCE_LAT_LONG or SOURCE_EQUAL_AREA. Its CDFs are rounded for `strength`, and serve
 * any other. */
ScenePart *environment_compile(TextureImage map, SourceKind kind, float strength, Error *error);

typedef struct PlacementOptions {
    /* Distant lights, skies and maps; other kinds are passed over. A source with a map stands for
     * `environment` if that is set, and else for the world's own map of that image. */
    const LightSource *sources;
    size_t source_count;
    ScenePart *environment;
    const Affine *transforms; /* For a movable world: one for each instance, or NULL. */
} PlacementOptions;

enum {
    COVER_MOST_BOXES = 512
};

typedef struct SceneSummary {
    uint64_t triangles; /* In the world: an instanced mesh counts for each instance. */
    uint64_t stored_triangles, quadrics, instances, lights, bvh_nodes;
    size_t bytes; /* Of all four parts. */
    Bounds bounds;
    double bvh_seconds;
} SceneSummary;

/* All that a kernel reads. It owns a reference to each part, and so outlives its world. */
typedef struct PlacedWorld {
    ScenePart *parts[SCENE_PART_COUNT];
    SceneView host;
    SceneSummary summary;
} PlacedWorld;

/* Any number of threads may place one world at once. On failure there is nothing to release. */
bool world_place(const World *world, const PlacementOptions *options, PlacedWorld *placed,
                 Error *error);

/* Both steps, for one view of a scene under its own lights. */
bool scene_place(const Scene *scene, PlacedWorld *placed, Error *error);

/* Another owner of the same parts. */
PlacedWorld placed_world_share(const PlacedWorld *placed);

/* Harmless on a zeroed one. */
void placed_world_release(PlacedWorld *placed);

/* Boxes from the top of the tree that hold all of the geometry between them. Returns how many. */
size_t placed_world_cover(const PlacedWorld *placed, Bounds boxes[COVER_MOST_BOXES]);

/* The scene's settings, seen through `camera` on a frame of the size that they give. */
TraceSettings trace_settings_make(const SceneSettings *settings, const SceneCamera *camera);

#ifdef __cplusplus
}
#endif
