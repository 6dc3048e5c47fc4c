/* Measures a scene, so that a camera, a light and a floor can be chosen for it. */
#pragma once

#include "scene/scene.h"

/* A model's shape in a few numbers. */
typedef struct Survey {
    Bounds bounds;   /* Never empty. An instance counts as the box round its object. */
    float radius;    /* Of a sphere round the bounds, and above 0. */
    Vec3 facing;     /* The mean of its normals by area: zero if it is closed, unit if flat. */
    bool is_room;    /* Its walls face inwards, and `facing` points out of an open side. */
    float own_light; /* The radiance that its lamps would give a white box of its bounds. */
} Survey;

/* `bounds` hold the scene, and may be empty. */
bool survey_make(const Scene *scene, bool counts_clear, Bounds bounds, Survey *survey,
                 Error *error);

/* Takes in points of a scene's surfaces, a run at a time, in the world. */
typedef struct Gauge {
    void (*take)(void *state, const Vec3 *points, size_t count);
    /* Whether anything within these corners could change the reading. If it is NULL, the corners
     * stand for an instance, which is then never opened. */
    bool (*could_change)(const void *state, const Vec3 corners[8]);
    void *state;
} Gauge;

/* Wholly transparent shapes count only if `counts_clear`. A quadric counts as the box round it. */
bool gauge_run(const Gauge *gauge, const Scene *scene, bool counts_clear, Error *error);

/* These grow `bounds`: by the boxes round instances, or by their very vertices. */
Gauge gauge_loose_bounds(Bounds *bounds);
Gauge gauge_tight_bounds(Bounds *bounds);

typedef struct Ball {
    Vec3 centre;
    double radius_squared;
} Ball;

/* Grows the radius. */
Gauge gauge_ball(Ball *ball);

enum {
    MOST_SHADOWS = 8
};

/* Where lights throw points on the floor. */
typedef struct ShadowCast {
    Gauge gauge;
    Vec3 floor, up; /* A point of the floor, and its normal. */
    size_t count;
    Vec3 falls[MOST_SHADOWS]; /* From a point at a height of 1 to each of its shadows. */
} ShadowCast;

/* Gives `cast->gauge` each point and its shadows. */
Gauge gauge_with_shadow(ShadowCast *cast);
