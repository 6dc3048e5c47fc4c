/* What the parts of staging share. */
#pragma once

#include "staging/staging.h"

#define RADIANS_PER_DEGREE (PI / 180.0f)

/* A model's shape in a few numbers. */
typedef struct Survey {
    Bounds bounds;   /* Never empty. */
    float radius;    /* Of a sphere round the bounds, and above 0. */
    Vec3 facing;     /* The mean of its normals by area: zero if it is closed, unit if flat. */
    bool is_room;    /* Its walls face inwards, and `facing` points out of an open side. */
    float own_light; /* The radiance that its lamps would give a white box of its bounds. */
} Survey;

bool survey_scene(const Scene *scene, Survey *survey, Error *error);

enum {
    REACH_DIRECTIONS = 4
};

/* For each direction, its largest dot product with a point of the scene measured from `origin`. */
bool survey_reach(const Scene *scene, Vec3 origin, const Vec3 directions[REACH_DIRECTIONS],
                  float reach[REACH_DIRECTIONS], Error *error);

/* An eye, target and up that show the whole model from a side that suits it. `fov` spans the
 * shorter side of the frame in the scene's settings. */
bool framing_choose(const Scene *scene, const Survey *survey, float fov, double look_at[9],
                    Error *error);

/* The world as a lat-long map sees it: y is the axis that is up for this camera, and x is mirrored
 * if the camera's world is left-handed. */
Affine upright_frame(const Scene *scene, const StagingOptions *options, const SceneCamera *camera);

/* The built-in light as a lat-long map, for a camera that faces its central meridian.
 * `view_height` is the upward part of its unit direction. */
bool studio_paint(float view_height, TextureImage *image, Error *error);

/* Applies the options for the environment, taking over the texels of `options->environment`. */
bool surroundings_light(Scene *scene, const StagingOptions *options, const SceneCamera *camera,
                        Error *error);
bool surroundings_add_ground(Scene *scene, const Survey *survey, const Affine *upright,
                             Error *error);
