/* Measures a model, so that a camera and a light can be chosen for it. */
#include "math/matrix.h"
#include "staging/stage.h"

/* A room's inward walls hold at least this share of its bounds, and leave this much open. */
#define ROOM_LEAST_VOLUME 0.4
#define ROOM_LEAST_OPENING 0.05f

typedef struct Sums {
    double area, volume, lamp_power;
    double facing[3];
} Sums;

static void sums_add_shape(Sums *sums, const Mesh *mesh, const Shape *shape, Vec3 centre,
                           float radius) {
    const bool inverted = (affine_determinant(&shape->transform) < 0.0f) != shape->reversed;
    const Input *emitted = &shape->emission.radiance;
    const float lamp = emitted->texture == NO_INDEX ? rgb_luminance(emitted->value) : 0.0f;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            const Vec3 p =
                affine_point(&shape->transform, mesh->positions[mesh->indices[3 * i + k]]);
            corners[k] = vec3_scale(vec3_sub(p, centre), 1.0f / radius);
        }
        const Vec3 normal = vec3_scale(
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])),
            inverted ? -0.5f : 0.5f);
        const float area = vec3_length(normal);
        sums->area += area;
        sums->lamp_power += area * lamp;
        sums->volume += vec3_dot(normal, corners[0]) / 3.0f;
        for (int axis = 0; axis < 3; axis++) {
            sums->facing[axis] += vec3_at(normal, axis);
        }
    }
}

/* In units of the radius. Instances are left out: they are furniture, not walls. */
static Sums sums_of_scene(const Scene *scene, Vec3 centre, float radius) {
    Sums sums = {0};
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        if (shape->object == NO_INDEX && shape->mesh != NO_INDEX) {
            sums_add_shape(&sums, &scene->meshes.items[shape->mesh], shape, centre, radius);
        }
    }
    return sums;
}

bool survey_scene(const Scene *scene, Survey *survey, Error *error) {
    *survey = (Survey){0};
    if (!scene_bounds(scene, &survey->bounds, error)) {
        return false;
    }
    if (bounds_is_empty(survey->bounds)) {
        survey->bounds = (Bounds){0};
    }
    const Vec3 size = bounds_size(survey->bounds);
    const float radius = 0.5f * vec3_length(size);
    if (!isfinite(radius)) {
        return error_set(error, STATUS_BAD_INPUT, "the scene is too large for single precision");
    }
    survey->radius = isnormal(radius) ? radius : 1.0f;

    const Sums sums = sums_of_scene(scene, bounds_centre(survey->bounds), survey->radius);
    const Bounds box = {.high = vec3_scale(size, 1.0f / survey->radius)};
    if (sums.area > 0) {
        survey->facing =
            vec3((float)(sums.facing[0] / sums.area), (float)(sums.facing[1] / sums.area),
                 (float)(sums.facing[2] / sums.area));
        survey->own_light = (float)sums.lamp_power / (2.0f * bounds_half_area(box));
        const double volume = box.high.x * box.high.y * box.high.z;
        survey->is_room = volume > 0 && -sums.volume > ROOM_LEAST_VOLUME * volume &&
                          vec3_length(survey->facing) > ROOM_LEAST_OPENING;
    }
    return true;
}

typedef struct Reach {
    Vec3 origin;
    const Vec3 *directions;
    float farthest[REACH_DIRECTIONS];
} Reach;

static void reach_include(Reach *reach, const Affine *to_world, Vec3 point) {
    const Vec3 offset = vec3_sub(affine_point(to_world, point), reach->origin);
    for (int i = 0; i < REACH_DIRECTIONS; i++) {
        reach->farthest[i] = max_float(vec3_dot(reach->directions[i], offset), reach->farthest[i]);
    }
}

static void reach_include_box(Reach *reach, const Affine *to_world, Bounds box) {
    for (int corner = 0; corner < 8 && !bounds_is_empty(box); corner++) {
        reach_include(reach, to_world,
                      vec3(corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                           corner & 4 ? box.high.z : box.low.z));
    }
}

/* Models have no quadrics. An instance counts as the box round its object. */
bool survey_reach(const Scene *scene, Vec3 origin, const Vec3 directions[REACH_DIRECTIONS],
                  float reach[REACH_DIRECTIONS], Error *error) {
    Bounds *objects = memory_zeroed(scene->object_count, sizeof *objects, error);
    if (!objects) {
        return false;
    }
    for (uint32_t i = 0; i < scene->object_count; i++) {
        objects[i] = bounds_empty();
    }
    Reach found = {origin, directions, {0}};
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        if (shape->object != NO_INDEX) {
            objects[shape->object] =
                bounds_union(objects[shape->object], shape_bounds(scene, shape));
        } else if (shape->mesh != NO_INDEX) {
            const Mesh *mesh = &scene->meshes.items[shape->mesh];
            for (size_t k = 0; k < 3 * (size_t)mesh->triangle_count; k++) {
                reach_include(&found, &shape->transform, mesh->positions[mesh->indices[k]]);
            }
        }
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        const Instance *instance = &scene->instances.items[i];
        reach_include_box(&found, &instance->to_world, objects[instance->object]);
    }
    memcpy(reach, found.farthest, sizeof found.farthest);
    free(objects);
    return true;
}
