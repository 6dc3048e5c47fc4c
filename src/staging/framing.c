/* The default camera of a model: a side to look from, then the nearest eye that sees all of it. */
#include "staging/lighting.h"
#include "staging/shot.h"

#define FRAME_FILL 0.86f /* Of the frame's width or height. */
#define ROOM_FILL 0.96f

/* A three-quarter view, in degrees from the front and above the horizon. */
#define SOLID_AZIMUTH 35.0f
#define SOLID_ELEVATION 20.0f
#define LYING_ELEVATION 55.0f

/* A model whose thickness, over the mean of its other sides, is below the first is seen face on.
 * From the second it gets the whole three-quarter view. */
#define FLAT_THICKNESS 0.1f
#define SOLID_THICKNESS 0.6f

typedef struct ViewAngles {
    float azimuth, elevation;
} ViewAngles;

/* Models that stand on z have their front towards -y. */
static Frame model_frame(const Subject *subject) {
    return upright_of_scene(subject->scene, subject->up).y.z != 0.0f
               ? (Frame){vec3(1, 0, 0), vec3(0, 0, 1), vec3(0, -1, 0)}
               : (Frame){vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)};
}

/* From 0 for a sheet to 1 for a solid. */
static float solidity(float thickness, float a, float b) {
    const float ratio = thickness / sqrtf(a * b);
    return isfinite(ratio)
               ? saturate_float((ratio - FLAT_THICKNESS) / (SOLID_THICKNESS - FLAT_THICKNESS))
               : 1.0f;
}

static ViewAngles view_angles(const Survey *survey, Frame model) {
    const Vec3 size = vec3_abs(frame_to_local(model, bounds_size(survey->bounds)));
    const Vec3 facing = frame_to_local(model, survey->facing);
    if (survey->is_room && hypotf(facing.x, facing.z) > fabsf(facing.y)) {
        const float quarter_turns = roundf(atan2f(facing.x, facing.z) / (0.5f * PI));
        return (ViewAngles){90.0f * quarter_turns, 0.0f};
    }
    const float mostly = 0.5f; /* A sheet whose normals mostly face away is seen from behind. */
    if (size.z <= min_float(size.x, size.y)) {
        const float solid = solidity(size.z, size.x, size.y);
        return (ViewAngles){(facing.z < -mostly ? 180.0f : 0.0f) + solid * SOLID_AZIMUTH,
                            solid * SOLID_ELEVATION};
    }
    if (size.x <= size.y) {
        const float solid = solidity(size.x, size.y, size.z);
        return (ViewAngles){(facing.x < -mostly ? 180.0f : 0.0f) +
                                lerp_float(90, SOLID_AZIMUTH, solid),
                            solid * SOLID_ELEVATION};
    }
    const float elevation =
        lerp_float(LYING_ELEVATION, SOLID_ELEVATION, solidity(2.0f * size.y, size.x, size.z));
    return (ViewAngles){SOLID_AZIMUTH, facing.y < -mostly ? -elevation : elevation};
}

/* x is right, y is up and z is ahead. */
static Frame view_frame(ViewAngles angles, Frame model) {
    const float azimuth = angles.azimuth * RADIANS_PER_DEGREE;
    const float elevation = angles.elevation * RADIANS_PER_DEGREE;
    const Vec3 right = frame_to_world(model, vec3(cosf(azimuth), 0.0f, -sinf(azimuth)));
    const Vec3 back = frame_to_world(model, vec3(sinf(azimuth) * cosf(elevation), sinf(elevation),
                                                 cosf(azimuth) * cosf(elevation)));
    return (Frame){right, vec3_cross(back, right), vec3_negate(back)};
}

enum {
    VIEW_SIDES = 4
};

/* For each direction, its largest dot product with a point measured from `origin`. */
typedef struct Reach {
    Vec3 origin;
    Vec3 directions[VIEW_SIDES];
    float farthest[VIEW_SIDES];
} Reach;

static void reach_take(void *state, const Vec3 *points, size_t count) {
    Reach reach = *(Reach *)state;
    for (size_t i = 0; i < count; i++) {
        const Vec3 offset = vec3_sub(points[i], reach.origin);
        for (int side = 0; side < VIEW_SIDES; side++) {
            reach.farthest[side] =
                max_float(vec3_dot(reach.directions[side], offset), reach.farthest[side]);
        }
    }
    *(Reach *)state = reach;
}

/* The eye in the view's frame, from the model's centre. Each side of the view is a plane of known
 * slope, pushed in until it touches the model, and the eye is where opposite planes meet. */
static bool eye_place(const Subject *subject, Frame view, Vec2 slope, Vec3 *eye, Error *error) {
    Reach found = {.origin = bounds_centre(subject->survey.bounds),
                   .directions = {frame_to_world(view, vec3(1, 0, -slope.x)),
                                  frame_to_world(view, vec3(-1, 0, -slope.x)),
                                  frame_to_world(view, vec3(0, 1, -slope.y)),
                                  frame_to_world(view, vec3(0, -1, -slope.y))}};
    const Gauge gauge = {.take = reach_take, .state = &found};
    if (!lighting_measure(subject, gauge, error)) {
        return false;
    }
    const float *reach = found.farthest;
    const float distance = max_float((reach[0] + reach[1]) / (2.0f * slope.x),
                                     (reach[2] + reach[3]) / (2.0f * slope.y));
    *eye = vec3(0.5f * (reach[0] - reach[1]), 0.5f * (reach[2] - reach[3]),
                -max_float(distance, subject->survey.radius));
    return true;
}

/* To about a thousandth of the model, so that the printed numbers are short and exact. */
static void point_round(const Survey *survey, const Coordinates *coordinates, Vec3 offset,
                        double point[3]) {
    const double steps = pow(10, 3 - floor(log10(survey->radius * coordinates->scale) + 0.5));
    const Vec3 centre = bounds_centre(survey->bounds);
    for (int axis = 0; axis < 3; axis++) {
        const double exact = coordinate_to_user(
            coordinates, axis, (double)vec3_at(centre, axis) + vec3_at(offset, axis));
        point[axis] = round(exact * steps) / steps + 0.0; /* Adding 0 drops the sign of -0. */
    }
}

bool shot_frame(const Subject *subject, const Coordinates *coordinates, double distance, Shot *shot,
                Error *error) {
    const Survey *survey = &subject->survey;
    const Frame model = model_frame(subject);
    const Frame view = view_frame(view_angles(survey, model), model);
    const float aspect = (float)shot->settings.width / (float)shot->settings.height;
    const float shorter = tanf(0.5f * shot->camera.fov * RADIANS_PER_DEGREE) *
                          (survey->is_room ? ROOM_FILL : FRAME_FILL);
    const Vec2 slope = vec2(shorter * max_float(aspect, 1), shorter * max_float(1 / aspect, 1));
    Vec3 eye = vec3(0, 0, -(float)(distance / coordinates->scale));
    if (distance <= 0 && !eye_place(subject, view, slope, &eye, error)) {
        return false;
    }
    point_round(survey, coordinates, frame_to_world(view, eye), shot->look_at);
    point_round(survey, coordinates, frame_to_world(view, vec3(eye.x, eye.y, 0)),
                shot->look_at + 3);
    for (int axis = 0; axis < 3; axis++) {
        shot->look_at[6 + axis] = vec3_at(model.y, axis);
    }
    return true;
}
