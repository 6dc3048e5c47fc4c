#include "staging/subject.h"

#include <string.h>

#define LONGEST_TIME 1e9
#define TIME_TOLERANCE 1e-6 /* In frames: a range of 0.3 s at 10 a second holds three. */
#define FLOOR_REFLECTANCE 0.35f
#define FLOOR_HALF_SIDE 200.0f /* In radii of the model, as is the gap. */
#define FLOOR_GAP 2e-4f        /* Keeps a flat underside from fighting with the floor. */

static bool time_check(double seconds, const char *field, Error *error) {
    return fabs(seconds) <= LONGEST_TIME ||
           error_in_field(error, field, "a time must be a number of seconds within %g of 0",
                          LONGEST_TIME);
}

static bool times_count(Subject *subject, double end, Error *error) {
    const double rate = subject->frames_per_second;
    if (!(rate > 0) || !isfinite(rate)) {
        return error_in_field(error, "frames_per_second", "the frame rate must be above 0");
    }
    const double steps = (end - subject->first_time) * rate;
    const double count = fmax(1, ceil(steps - TIME_TOLERANCE));
    if (count > LIMIT_SEQUENCE_FRAMES) {
        return error_in_field(error, "times", "%g times are past the limit of %d frames", count,
                              LIMIT_SEQUENCE_FRAMES);
    }
    subject->time_count = (size_t)count;
    return true;
}

static bool times_choose(Subject *subject, const TesseraWorldDesc *world,
                         const TesseraSequenceDesc *sequence, Error *error) {
    if (sequence->times == TESSERA_TIMES_ONE) {
        subject->first_time = world->has_time ? world->time : 0;
        return time_check(subject->first_time, "time", error);
    }
    if (world->has_time) {
        return error_in_field(error, "times", "both one time and a set of times are given");
    }
    subject->frames_per_second = sequence->frames_per_second;
    if (sequence->times == TESSERA_TIMES_ALL) {
        const Animation *animations = subject->scene->animations.items;
        return times_count(
            subject, subject->is_animated ? animations[subject->animation].seconds : 0, error);
    }
    if (sequence->times != TESSERA_TIMES_RANGE) {
        return error_in_field(error, "times", "there is no such set of times");
    }
    if (!time_check(sequence->time_from, "time_from", error) ||
        !time_check(sequence->time_to, "time_to", error)) {
        return false;
    }
    if (sequence->time_to <= sequence->time_from) {
        return error_in_field(error, "time_to", "the range of times must end after it starts");
    }
    subject->first_time = sequence->time_from;
    return times_count(subject, sequence->time_to, error);
}

static bool subject_survey(Subject *subject, Error *error) {
    Bounds bounds = bounds_empty();
    const bool must_touch = subject->floor == TESSERA_FLOOR_SHADOW;
    const Gauge gauge = must_touch ? gauge_tight_bounds(&bounds) : gauge_loose_bounds(&bounds);
    return subject_measure(subject, gauge, error) &&
           survey_make(subject_scene(subject), subject->resumes_format_1, bounds, &subject->survey,
                       error);
}

bool subject_make(const Scene *scene, const TesseraWorldDesc *world,
                  const TesseraSequenceDesc *sequence, bool resumes_format_1, Subject *subject,
                  Error *error) {
    const bool has_times = world->has_time || sequence->times != TESSERA_TIMES_ONE;
    *subject = (Subject){.scene = scene,
                         .up = world->up,
                         .floor = world->floor,
                         .no_lights = world->no_lights,
                         .movable = world->movable,
                         .resumes_format_1 = resumes_format_1,
                         .has_times = has_times,
                         .is_animated = has_times && scene->animations.count > 0,
                         .time_count = 1};
    if ((unsigned)world->up > TESSERA_UP_Z) {
        return error_in_field(error, "up", "there is no such axis");
    }
    if ((unsigned)world->floor > TESSERA_FLOOR_SHADOW) {
        return error_in_field(error, "floor", "there is no such floor");
    }
    if (((world->animation || subject->is_animated) &&
         !scene_find_animation(scene, world->animation, &subject->animation, error)) ||
        !times_choose(subject, world, sequence, error)) {
        return false;
    }
    if (subject->is_animated &&
        !scene_pose(scene, subject->animation, subject->first_time, &subject->first, error)) {
        subject->first = (PosedScene){0};
        return false;
    }
    return (!scene->is_model && world->floor == TESSERA_FLOOR_NONE) ||
           subject_survey(subject, error);
}

void subject_free(Subject *subject) {
    posed_scene_free(&subject->first);
}

double subject_seconds(const Subject *subject, size_t time) {
    return subject->first_time + (time > 0 ? (double)time / subject->frames_per_second : 0);
}

const Scene *subject_scene(const Subject *subject) {
    return subject->is_animated ? &subject->first.scene : subject->scene;
}

const Scene *subject_pose(const Subject *subject, size_t time, PosedScene *posed, Error *error) {
    *posed = (PosedScene){0};
    if (time == 0 || !subject->is_animated) {
        return subject_scene(subject);
    }
    const double seconds = subject_seconds(subject, time);
    return scene_pose(subject->scene, subject->animation, seconds, posed, error) ? &posed->scene
                                                                                 : NULL;
}

bool subject_measure(const Subject *subject, Gauge gauge, Error *error) {
    bool measured = true;
    for (size_t time = 0; measured && time < (subject->is_animated ? subject->time_count : 1);
         time++) {
        PosedScene posed;
        const Scene *scene = subject_pose(subject, time, &posed, error);
        if (!scene) {
            return false;
        }
        measured = gauge_run(&gauge, scene, subject->resumes_format_1, error);
        posed_scene_free(&posed);
    }
    return measured;
}

bool subject_bounds(const Subject *subject, Bounds *bounds, Error *error) {
    const bool is_surveyed = subject->survey.radius > 0.0f;
    if (is_surveyed && subject->scene->object_count == 0) {
        *bounds = subject->survey.bounds;
        return true;
    }
    *bounds = bounds_empty();
    if (!subject_measure(subject, gauge_tight_bounds(bounds), error)) {
        return false;
    }
    if (bounds_is_empty(*bounds)) {
        *bounds = (Bounds){0};
    }
    return isfinite(vec3_largest(bounds_size(*bounds))) ||
           error_set(error, STATUS_BAD_INPUT, "the scene is too large for single precision");
}

bool subject_keeps(const Subject *subject, const LightSource *source) {
    return !subject->no_lights || (source->kind != SOURCE_POINT && source->kind != SOURCE_SPOT &&
                                   source->kind != SOURCE_DISTANT);
}

static void *items_copy(const void *items, size_t count, size_t size, Error *error) {
    void *copy = memory_zeroed(count, size, error);
    return copy && count > 0 ? memcpy(copy, items, count * size) : copy;
}

static bool floor_mesh(bool has_uvs, Mesh *mesh, Error *error) {
    static const Vec3 CORNERS[] = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}};
    static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3};
    *mesh = (Mesh){.triangle_count = COUNT_OF(INDICES) / 3,
                   .vertex_count = COUNT_OF(CORNERS),
                   .indices = items_copy(INDICES, 1, sizeof INDICES, error),
                   .positions = items_copy(CORNERS, 1, sizeof CORNERS, error)};
    mesh->uvs = has_uvs ? memory_zeroed(COUNT_OF(CORNERS), sizeof *mesh->uvs, error) : NULL;
    for (size_t i = 0; mesh->uvs && i < COUNT_OF(CORNERS); i++) {
        mesh->uvs[i] = vec2(FLOOR_HALF_SIDE * CORNERS[i].x, FLOOR_HALF_SIDE * CORNERS[i].z);
    }
    return mesh->positions && mesh->indices && (mesh->uvs || !has_uvs);
}

Vec3 subject_floor_centre(const Subject *subject, Vec3 up) {
    const Survey *survey = &subject->survey;
    const float drop =
        0.5f * fabsf(vec3_dot(bounds_size(survey->bounds), up)) + FLOOR_GAP * survey->radius;
    return vec3_madd(up, -drop, bounds_centre(survey->bounds));
}

bool subject_add_floor(const Subject *subject, const Affine *upright, Scene *scene, Error *error) {
    const double half_side = FLOOR_HALF_SIDE * subject->survey.radius;
    Material material = material_default(MATERIAL_DIFFUSE);
    material.colour = input_float(FLOOR_REFLECTANCE);
    Shape shape = shape_default();
    shape.transform = matrix_to_affine(matrix_multiply(
        matrix_from_affine(upright), matrix_scaling(half_side, half_side, half_side)));
    shape.transform.origin = subject_floor_centre(subject, upright->y);
    shape.shadow_floor = subject->floor == TESSERA_FLOOR_SHADOW;
    shape.mesh = (uint32_t)scene->meshes.count;
    shape.material = (uint32_t)scene->materials.count;
    shape.label = (uint32_t)scene->label_names.count + 1;
    return array_push(&scene->meshes, (Mesh){0}, error) &&
           floor_mesh(shape.shadow_floor, &scene->meshes.items[shape.mesh], error) &&
           array_push(&scene->materials, material, error) &&
           array_push(&scene->shapes, shape, error);
}

/* Gives an array of a shallow copy items of its own. They are NULL on failure. */
#define array_detach(array, error)                                                                 \
    ((array)->capacity = (array)->count,                                                           \
     (array)->items = items_copy((array)->items, (array)->count, sizeof *(array)->items, error))

static World *compile_on_floor(const Subject *subject, Scene scene, const Affine *upright,
                               const WorldOptions *options, Error *error) {
    const size_t own_meshes = scene.meshes.count;
    array_detach(&scene.meshes, error);
    array_detach(&scene.materials, error);
    array_detach(&scene.shapes, error);
    const bool is_laid = scene.meshes.items && scene.materials.items && scene.shapes.items &&
                         subject_add_floor(subject, upright, &scene, error);
    World *world = is_laid ? world_compile(&scene, options, error) : NULL;
    if (scene.meshes.items && scene.meshes.count > own_meshes) {
        mesh_free(&scene.meshes.items[own_meshes]);
    }
    array_free(&scene.meshes);
    array_free(&scene.materials);
    array_free(&scene.shapes);
    return world;
}

World *subject_compile(const Subject *subject, const Scene *posed, const Affine *upright,
                       const World *sibling, Error *error) {
    Scene scene = *posed;
    if (!array_detach(&scene.sources, error)) {
        return NULL;
    }
    scene.sources.count = 0;
    for (size_t i = 0; i < posed->sources.count; i++) {
        if (subject_keeps(subject, &posed->sources.items[i])) {
            scene.sources.items[scene.sources.count++] = posed->sources.items[i];
        }
    }
    const WorldOptions options = {.movable = subject->movable, .sibling = sibling};
    World *world = subject->floor == TESSERA_FLOOR_NONE
                       ? world_compile(&scene, &options, error)
                       : compile_on_floor(subject, scene, upright, &options, error);
    array_free(&scene.sources);
    return world;
}
