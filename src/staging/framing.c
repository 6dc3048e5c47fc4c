/* The default camera of a model: a side to look from, then the nearest eye that sees all of it. */
#include "staging/stage.h"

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
static Frame model_frame(const Scene *scene) {
    return scene->z_up ? (Frame){vec3(1, 0, 0), vec3(0, 0, 1), vec3(0, -1, 0)}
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

/* The eye in the view's frame, from the model's centre. Each side of the view is a plane of known
 * slope, pushed in until it touches the model, and the eye is where opposite planes meet. */
static bool eye_place(const Scene *scene, const Survey *survey, Frame view, Vec2 slope, Vec3 *eye,
                      Error *error) {
    const Vec3 normals[REACH_DIRECTIONS] = {
        frame_to_world(view, vec3(1, 0, -slope.x)), frame_to_world(view, vec3(-1, 0, -slope.x)),
        frame_to_world(view, vec3(0, 1, -slope.y)), frame_to_world(view, vec3(0, -1, -slope.y))};
    float reach[REACH_DIRECTIONS];
    if (!survey_reach(scene, bounds_centre(survey->bounds), normals, reach, error)) {
        return false;
    }
    const float distance = max_float((reach[0] + reach[1]) / (2.0f * slope.x),
                                     (reach[2] + reach[3]) / (2.0f * slope.y));
    *eye = vec3(0.5f * (reach[0] - reach[1]), 0.5f * (reach[2] - reach[3]),
                -max_float(distance, survey->radius));
    return true;
}

/* To about a thousandth of the model, so that the printed numbers are short and exact. */
static void point_round(Vec3 centre, Vec3 offset, float radius, double point[3]) {
    const double steps = pow(10, 3 - floor(log10((double)radius) + 0.5));
    for (int axis = 0; axis < 3; axis++) {
        const double exact = (double)vec3_at(centre, axis) + vec3_at(offset, axis);
        point[axis] = round(exact * steps) / steps + 0.0; /* Adding 0 drops the sign of -0. */
    }
}

bool framing_choose(const Scene *scene, const Survey *survey, float fov, double look_at[9],
                    Error *error) {
    const Frame model = model_frame(scene);
    const Frame view = view_frame(view_angles(survey, model), model);
    const float aspect = (float)scene->settings.width / (float)scene->settings.height;
    const float shorter =
        tanf(0.5f * fov * RADIANS_PER_DEGREE) * (survey->is_room ? ROOM_FILL : FRAME_FILL);
    const Vec2 slope = vec2(shorter * max_float(aspect, 1), shorter * max_float(1 / aspect, 1));
    Vec3 eye;
    if (!eye_place(scene, survey, view, slope, &eye, error)) {
        return false;
    }
    const Vec3 centre = bounds_centre(survey->bounds);
    point_round(centre, frame_to_world(view, eye), survey->radius, look_at);
    point_round(centre, frame_to_world(view, vec3(eye.x, eye.y, 0)), survey->radius, look_at + 3);
    point_round(vec3(0, 0, 0), model.y, 1.0f, look_at + 6);
    return true;
}
