#include "staging/orbit.h"

#include "staging/lighting.h"
#include "staging/shot.h"

#define DEFAULT_ELEVATION (20 * M_PI / 180)
#define ORBIT_FILL 0.97  /* Of the shorter side: room for the pixel filter. */
#define SHADOW_FILL 0.82 /* Room for a soft shadow to fade. */
#define GOLDEN_TURN 0.38196601125010515
#define SEED_TURN 0.41421356237309505 /* Also far from any fraction, and from the golden turn. */

/* A model faces -y. The front of a pbrt scene is the side that its camera sees. */
static double front_azimuth(const Subject *subject, const Coordinates *coordinates) {
    const Scene *scene = subject->scene;
    if (scene->is_model) {
        return 0;
    }
    const Affine camera =
        scene->cameras.count > 0 ? scene->cameras.items[0].to_world : affine_identity();
    const Matrix turned = matrix_multiply(coordinates->axes, matrix_from_affine(&camera));
    return atan2(turned.m[1][0], turned.m[0][0]);
}

static double orbit_fov(const TesseraViewDesc *view) {
    return view->fov > 0.0f ? view->fov : DEFAULT_FOV;
}

/* The look-at's eye is the first camera of an orbit round its target. */
static bool orbit_start_at(const Coordinates *coordinates, const double look_at[9], Orbit *orbit,
                           Error *error) {
    double eye[3];
    user_point_to_pose(coordinates, look_at, eye);
    user_point_to_pose(coordinates, look_at + 3, orbit->centre);
    const double x = eye[0] - orbit->centre[0], y = eye[1] - orbit->centre[1],
                 z = eye[2] - orbit->centre[2];
    orbit->distance = hypot(hypot(x, y), z);
    orbit->azimuth = x == 0 && y == 0 ? 0 : atan2(x, -y);
    orbit->elevation = atan2(z, hypot(x, y));
    return isnormal(orbit->distance) ||
           error_in_field(error, "look_at", "the target must differ from the eye");
}

/* From the distance at which the least ball about the centre just fits, every side fits. */
static bool orbit_fit(const Subject *subject, const Coordinates *coordinates,
                      const TesseraViewDesc *view, bool needs_distance, Orbit *orbit,
                      Error *error) {
    Bounds bounds;
    if (!subject_bounds(subject, &bounds, error)) {
        return false;
    }
    double centre[3];
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = coordinate_to_user(
            coordinates, axis,
            ((double)vec3_at(bounds.low, axis) + vec3_at(bounds.high, axis)) / 2);
    }
    user_point_to_pose(coordinates, centre, orbit->centre);
    Ball ball = {.centre = bounds_centre(bounds)};
    if (needs_distance && !lighting_measure(subject, gauge_ball(&ball), error)) {
        return false;
    }
    const double radius = ball.radius_squared > 0 ? sqrt(ball.radius_squared) : 1;
    const double fill = subject->floor == TESSERA_FLOOR_SHADOW ? SHADOW_FILL : ORBIT_FILL;
    const double slope = fill * tan(orbit_fov(view) * M_PI / 360);
    orbit->distance = radius * coordinates->scale / sin(atan(slope));
    return true;
}

bool orbit_choose(const Subject *subject, const Coordinates *coordinates,
                  const TesseraSequenceDesc *sequence, const TesseraViewDesc *view, Orbit *orbit,
                  Error *error) {
    const SceneSettings *settings = &subject->scene->settings;
    const double fov = orbit_fov(view);
    *orbit = (Orbit){
        .kind = sequence->views,
        .count = sequence->view_count,
        .azimuth = front_azimuth(subject, coordinates),
        .elevation = DEFAULT_ELEVATION,
        .intrinsics = view->width > 0 ? intrinsics_of_fov(fov, view->width, view->height)
                                      : intrinsics_of_fov(fov, settings->width, settings->height),
    };
    if (view->look_at
            ? !orbit_start_at(coordinates, view->look_at, orbit, error)
            : !orbit_fit(subject, coordinates, view, sequence->distance <= 0, orbit, error)) {
        return false;
    }
    if (sequence->distance > 0) {
        orbit->distance = sequence->distance;
    }
    if (sequence->has_elevation) {
        orbit->elevation = sequence->elevation * M_PI / 180;
    }
    if (sequence->views != TESSERA_VIEWS_ORBIT) {
        orbit->azimuth += 2 * M_PI * fmod(sequence->seed * SEED_TURN, 1);
    }
    return true;
}

/* The sine of a half turn is 0 in the poses file. */
static double tidy(double sine) {
    return fabs(sine) < 1e-15 ? 0 : sine;
}

/* A sphere is a Fibonacci lattice, from the top down: each view stands for the same solid angle. */
CameraPose orbit_pose(const Orbit *orbit, uint32_t index) {
    double turns = (double)index / orbit->count;
    double elevation = orbit->elevation;
    if (orbit->kind != TESSERA_VIEWS_ORBIT) {
        const double span = orbit->kind == TESSERA_VIEWS_SPHERE ? 2 : 1;
        turns = fmod(index * GOLDEN_TURN, 1);
        elevation = asin(1 - span * (index + 0.5) / orbit->count);
    }
    const double azimuth = orbit->azimuth + 2 * M_PI * turns;
    const double sin_a = tidy(sin(azimuth)), cos_a = tidy(cos(azimuth));
    const double sin_e = tidy(sin(elevation)), cos_e = tidy(cos(elevation));
    Matrix to_world = {{{cos_a, -sin_a * sin_e, sin_a * cos_e},
                        {sin_a, cos_a * sin_e, -cos_a * cos_e},
                        {0, cos_e, sin_e}}};
    for (int axis = 0; axis < 3; axis++) {
        to_world.m[axis][3] = orbit->centre[axis] + orbit->distance * to_world.m[axis][2];
    }
    return (CameraPose){to_world, orbit->intrinsics};
}

Affine orbit_front(const Subject *subject, const Coordinates *coordinates) {
    const Orbit orbit = {.kind = TESSERA_VIEWS_ORBIT,
                         .count = 1,
                         .azimuth = front_azimuth(subject, coordinates),
                         .elevation = DEFAULT_ELEVATION,
                         .intrinsics = intrinsics_of_fov(DEFAULT_FOV, 1, 1)};
    const CameraPose pose = orbit_pose(&orbit, 0);
    return camera_of_pose(coordinates, &pose).to_world;
}
