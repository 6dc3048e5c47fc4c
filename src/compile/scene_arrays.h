/* The arrays of a scene in host memory, while they are being compiled and once a part has them. */
#pragma once

#include "compile/scene_part.h"

#define SCENE_ARRAY_COUNT(path, Type, name, group) size_t name;

/* Laid out as SceneView is, so that one path names an array and its count. */
typedef struct SceneCounts {
    GEOMETRY_ARRAYS(SCENE_ARRAY_COUNT, )
    struct {
        LIGHT_ARRAYS(SCENE_ARRAY_COUNT, )
    } lights;
    struct {
        SHADING_ARRAYS(SCENE_ARRAY_COUNT, )
    } shading;
} SceneCounts;

typedef struct SceneArrays {
    SceneView view;
    SceneCounts counts;
} SceneArrays;

typedef enum ArrayGroup {
    GROUP_SHADING = 1 << 0,
    GROUP_GEOMETRY = 1 << 1,
    GROUP_ENVIRONMENT = 1 << 2,
    GROUP_PLACEMENT = 1 << 3,
    /* These go with the placement if moving an instance changes them, and else with the geometry.
     */
    GROUP_TOP_TREE = 1 << 4,
    GROUP_TOP_LIGHTS = 1 << 5,
} ArrayGroup;

void scene_arrays_free(const SceneArrays *arrays, unsigned groups);

/* Tells the view its counts, in a build that checks bounds. */
void scene_arrays_set_lengths(SceneArrays *arrays);

/* One of a scene's maps, prepared for the strength that it had there. */
typedef struct PreparedMap {
    uint32_t scene_image;
    FarLight light; /* With no transform. Its `probability` is the light that its grid holds. */
} PreparedMap;

/* What an environment knows on the host alone. */
typedef struct PreparedMaps {
    PreparedMap *items;
    size_t count;
    void *owned_texels; /* Of a lone map. */
} PreparedMaps;

struct ScenePart {
    Counted counted;
    PartResidence residence;
    unsigned groups;
    SceneArrays arrays; /* Only those of `groups` are set. */
    PreparedMaps maps;
    size_t bytes;
};

/* Takes over the arrays of `groups`, even on failure. */
ScenePart *scene_part_create(const SceneArrays *arrays, unsigned groups, Error *error);

/* Sets the part's arrays and their counts in `arrays`. Accepts NULL. */
void scene_part_lend(const ScenePart *part, SceneArrays *arrays);
