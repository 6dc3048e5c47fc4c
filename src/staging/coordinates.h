/* Which way is up, and the three systems of coordinates:
 *
 *     the scene's   The floats that are traced. Staging never moves them.
 *     users'        The file's own, or normalised. Options and printed choices are in these.
 *     poses'        Users', turned so that z is up, and mirrored if the scene is left-handed. */
#pragma once

#include "math/matrix.h"
#include "scene/scene.h"

#define RADIANS_PER_DEGREE (PI / 180.0f)
#define LARGEST_COORDINATE 1e18 /* Products of two are finite floats. */

/* The world as a lat-long map sees it: y is up, and x is mirrored if the camera's world is
 * left-handed. It does not turn with the camera, so the light stays put while the view goes round.
 * `look_at` is the user's, or NULL. */
Affine upright_choose(const Scene *scene, TesseraUpAxis up, const double *look_at,
                      const Affine *camera);

/* The same, for the scene's first camera. */
Affine upright_of_scene(const Scene *scene, TesseraUpAxis up);

typedef struct Coordinates {
    double scale, offset[3]; /* Users' are the scene's times `scale`, plus `offset`. */
    Matrix axes;             /* From users' to poses'. Its entries are 0, 1 and -1. */
} Coordinates;

Coordinates coordinates_of_file(const Scene *scene, const Affine *upright);

/* Gives the scene's `bounds` a centre of 0 and a longest side of 1. */
void coordinates_normalize(Coordinates *coordinates, Bounds bounds);

double coordinate_to_user(const Coordinates *coordinates, int axis, double value);
double coordinate_to_scene(const Coordinates *coordinates, int axis, double value);

/* From users' coordinates, and from the scene's. */
void user_point_to_pose(const Coordinates *coordinates, const double point[3], double result[3]);
void scene_point_to_pose(const Coordinates *coordinates, Vec3 point, double result[3]);

/* A pinhole, in pixels from the top left. For an orthographic camera, a focal length is the pixels
 * in one unit. The spherical ones have only a size. */
typedef struct Intrinsics {
    Projection projection;
    int width, height;
    double focal_x, focal_y, centre_x, centre_y;
} Intrinsics;

/* Square pixels, and `fov` degrees across the shorter side. */
Intrinsics intrinsics_of_fov(double fov, int width, int height);

/* A camera as a poses file holds it. */
typedef struct CameraPose {
    Matrix to_world; /* Rigid, into poses' coordinates. It looks along -z, with y up. */
    Intrinsics intrinsics;
} CameraPose;

/* The two give each other's bits back, for a pinhole whose map neither scales nor shears. */
CameraPose pose_of_camera(const Coordinates *coordinates, const SceneCamera *camera, int width,
                          int height);
SceneCamera camera_of_pose(const Coordinates *coordinates, const CameraPose *pose);

/* Makes the axes unit and gives the lengths that they had, or 1 where they were unit as floats. */
void pose_unscale(Matrix *to_world, double lengths[3]);
