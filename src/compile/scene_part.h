/* A compiled scene is four parts, each of arrays that live as long as one another. A part never
 * changes, so views share it, and a device gets one copy of it. No part points into another. */
#pragma once

#include <pthread.h>

#include "base/counted.h"
#include "base/error.h"
#include "kernel/scene_view.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ScenePartKind {
    SCENE_PART_SHADING,     /* Materials, textures and media: the same at every time. */
    SCENE_PART_GEOMETRY,    /* The objects' trees and vertices, and the lights on them. */
    SCENE_PART_ENVIRONMENT, /* Maps and their CDFs, which any world may use. */
    SCENE_PART_PLACEMENT,   /* What a view adds: far lights, and a top tree that it has moved. */
    SCENE_PART_COUNT,
} ScenePartKind;

typedef struct ScenePart ScenePart;

/* Where a device keeps its copy of a part. Freeing the part calls `release`, if it is set. */
typedef struct PartResidence {
    pthread_mutex_t lock;
    void *copy;
    void (*release)(void *copy);
} PartResidence;

/* All but `scene_part_residence` accept NULL, which is a part with no arrays. */
ScenePart *scene_part_retain(ScenePart *part);
void scene_part_release(ScenePart *part);

PartResidence *scene_part_residence(ScenePart *part);

/* What `scene_part_copy` takes of a device's memory. */
size_t scene_part_bytes(const ScenePart *part);

/* Copies `size` bytes, never 0, to a device and returns their address there, or NULL on failure.
 * It has finished with `bytes` when it returns. Each copy may take `size` rounded up to 256. */
typedef const void *(*CopyArray)(void *context, const void *bytes, size_t size, Error *error);

/* Passes each of the part's arrays to `copy`, and sets those pointers of `copied`. */
bool scene_part_copy(const ScenePart *part, CopyArray copy, void *context, SceneView *copied,
                     Error *error);

/* Points `scene` at the part's arrays as they are in `copied`, and changes nothing else. */
void scene_part_bind(const ScenePart *part, const SceneView *copied, SceneView *scene);

#ifdef __cplusplus
}
#endif
