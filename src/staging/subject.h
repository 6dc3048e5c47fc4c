/* What is to be drawn: a scene at one or more times, with or without its lights and a floor. */
#pragma once

#include "compile/world.h"
#include "scene/animation.h"
#include "staging/coordinates.h"
#include "staging/survey.h"

enum {
    LIMIT_SEQUENCE_FRAMES = 100000
};

typedef struct Subject {
    const Scene *scene; /* Borrowed, and never changed. */
    TesseraUpAxis up;
    TesseraFloor floor;
    bool no_lights, movable;
    /* It is staged as a format 1 checkpoint's samples were: a narrower frame crops a camera, and
     * wholly transparent shapes count in its measures. */
    bool resumes_format_1;

    bool has_times;
    bool is_animated; /* It has times, and an animation to play at them. */
    size_t animation, time_count;
    double first_time, frames_per_second;
    PosedScene first; /* If it is animated. */

    Survey survey; /* Over all times. Only of a model, or of a scene with a floor. */
} Subject;

/* Checks `world`, and the times of `sequence`. It needs `subject_free` whatever the result. */
bool subject_make(const Scene *scene, const TesseraWorldDesc *world,
                  const TesseraSequenceDesc *sequence, bool resumes_format_1, Subject *subject,
                  Error *error);
void subject_free(Subject *subject);

double subject_seconds(const Subject *subject, size_t time);

/* The scene at the first time. */
const Scene *subject_scene(const Subject *subject);

/* The scene at any time. It may lie in `posed`, which needs `posed_scene_free` if this succeeds. */
const Scene *subject_pose(const Subject *subject, size_t time, PosedScene *posed, Error *error);

/* Runs the gauge over the scene at every time. */
bool subject_measure(const Subject *subject, Gauge gauge, Error *error);

/* The least box that holds every time; of size 0 if there is nothing to hold. */
bool subject_bounds(const Subject *subject, Bounds *bounds, Error *error);

/* Whether a source is left in. */
bool subject_keeps(const Subject *subject, const LightSource *source);

/* Compiles `posed`, from `subject_pose`, with the floor lying square to `upright`. */
World *subject_compile(const Subject *subject, const Scene *posed, const Affine *upright,
                       const World *sibling, Error *error);

/* The point of the floor under the centre of the bounds. */
Vec3 subject_floor_centre(const Subject *subject, Vec3 up);

/* Appends the floor's mesh, material and shape. */
bool subject_add_floor(const Subject *subject, const Affine *upright, Scene *scene, Error *error);
