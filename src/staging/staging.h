/* Stages an imported scene: chooses its camera, frame and surroundings from the user's overrides,
 * and for models from defaults that suit their shape. */
#pragma once

#include "scene/scene.h"

typedef enum UpAxis {
    UP_FROM_FILE,
    UP_Y,
    UP_Z,
} UpAxis;

/* Zeroed, it overrides nothing. */
typedef struct StagingOptions {
    /* At most one of these three. */
    TextureImage environment; /* Linear TEXEL_RGBA_FLOAT: 2:1 lat-long, or square equal-area. */
    bool studio;              /* The built-in light, which is `--env studio`. */
    bool has_sky;

    bool ground;
    bool has_look_at;
    float sky;
    float environment_rotation; /* In degrees, counter-clockwise as seen from above. */
    float environment_scale;    /* If above 0, a factor on the environment's radiance. */

    const char *camera; /* A name, or failing that an index from 0, or "auto" for none. */
    double look_at[9];  /* Eye, target, up. */
    float fov;          /* In degrees across the shorter side, below 180. */
    UpAxis up;
    int width, height;
} StagingOptions;

typedef struct Staging {
    SceneCamera camera; /* Its name is borrowed from the scene. */
    char flags[320];    /* The defaults that were chosen, as options that repeat them; or "". */
    bool is_studio_lit; /* At the strength that needs no exposure. */
} Staging;

/* Call once, before `scene_compile`. Sets the frame size in the scene's settings. It takes over the
 * texels of `options->environment`, even when it fails. Errors name the option at fault. */
bool scene_stage(Scene *scene, const StagingOptions *options, Staging *staging, Error *error);
