/* A Scene made ready to trace: world-space primitives in BVHs, and light tables. */
#pragma once

#include "kernel/scene_view.h"
#include "scene/scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CompiledScene CompiledScene;

typedef struct SceneSummary {
    uint64_t triangles; /* In the world: an instanced mesh counts for each instance. */
    uint64_t stored_triangles, quadrics, instances, lights, bvh_nodes;
    size_t bytes; /* What `compiled_scene_copy` moves. */
    Bounds bounds;
    double bvh_seconds;
} SceneSummary;

/* Borrows the images, textures and media of `scene`, which must outlive the result. */
CompiledScene *scene_compile(const Scene *scene, Error *error);
void compiled_scene_free(CompiledScene *compiled);

/* In host memory. */
const SceneView *compiled_scene_view(const CompiledScene *compiled);
SceneSummary compiled_scene_summary(const CompiledScene *compiled);

/* Copies `size` bytes, never 0, to a device and returns their address there, or NULL on failure.
 * It has finished with `bytes` when it returns. Each copy may take `size` rounded up to 256. */
typedef const void *(*CopyArray)(void *context, const void *bytes, size_t size, Error *error);

/* Passes every array to `copy`, and fills `view` with the copies. */
bool compiled_scene_copy(const CompiledScene *compiled, CopyArray copy, void *context,
                         SceneView *view, Error *error);

/* The scene's settings, seen through `camera` on a frame of the size that they give. */
TraceSettings trace_settings_make(const SceneSettings *settings, const SceneCamera *camera);

#ifdef __cplusplus
}
#endif
