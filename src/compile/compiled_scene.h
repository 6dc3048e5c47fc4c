/* A Scene made ready to trace: world-space primitives in BVHs, and light tables. */
#pragma once

#include "compile/world.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct CompiledScene CompiledScene;

/* Borrows the images, textures and media of `scene`, which must outlive the result. */
CompiledScene *scene_compile(const Scene *scene, Error *error);
void compiled_scene_free(CompiledScene *compiled);

const PlacedWorld *compiled_scene_placed(const CompiledScene *compiled);

/* In host memory. */
const SceneView *compiled_scene_view(const CompiledScene *compiled);
SceneSummary compiled_scene_summary(const CompiledScene *compiled);

/* Passes every array to `copy`, and fills `view` with the copies. */
bool compiled_scene_copy(const CompiledScene *compiled, CopyArray copy, void *context,
                         SceneView *view, Error *error);

#ifdef __cplusplus
}
#endif
