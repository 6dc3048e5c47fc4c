/* Keyframe animation, by the glTF 2.0 specification: a scene as it stands at some time. */
#pragma once

#include "scene/scene.h"

typedef enum AnimatedProperty {
    ANIMATED_TRANSLATION,
    ANIMATED_ROTATION,
    ANIMATED_SCALE,
    ANIMATED_WEIGHTS,
} AnimatedProperty;

typedef enum Interpolation {
    INTERPOLATION_STEP,
    INTERPOLATION_LINEAR, /* Spherical, for a rotation. */
    INTERPOLATION_CUBIC,  /* Hermite: a key has an in-tangent, a value and an out-tangent. */
} Interpolation;

/* One property of one node of the scene's rig, over time. Owns its arrays. */
typedef struct AnimationChannel {
    uint32_t node;
    AnimatedProperty property;
    uint32_t first_weight; /* Among the node's: a channel may have only some. */
    Interpolation interpolation;
    size_t key_count, width; /* Both above 0. */
    float *times, *values;
} AnimationChannel;

struct Animation {
    char *name;     /* Owned, or NULL. */
    double seconds; /* The time of its last key. */
    ARRAY(AnimationChannel) channels;
};

void animation_free(Animation *animation);

/* `choice` is a name or else an index, and NULL for the first. The error lists those there are, and
 * its field is "animation". */
bool scene_find_animation(const Scene *scene, const char *choice, size_t *index, Error *error);

/* `scene` has its own shapes, instances, cameras, lights and list of meshes, and borrows all else
 * from the original, which must outlive it. Labels, materials, cameras and lights keep their
 * numbers. Shapes and instances may not: what is scaled to nothing is left out. */
typedef struct PosedScene {
    Scene scene;
    ARRAY(Mesh) deformed;
} PosedScene;

/* Before its first key and after its last, a channel holds still. The original is only read, so
 * threads may pose it at once. On failure there is nothing to free. */
bool scene_pose(const Scene *scene, size_t animation, double seconds, PosedScene *posed,
                Error *error);

/* Harmless on a zeroed one. */
void posed_scene_free(PosedScene *posed);
