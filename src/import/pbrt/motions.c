#include "import/pbrt/motions.h"

#include "import/pbrt/transforms.h"
#include "scene/scene_limits.h"

#define LIGHT_STAYS "an area light cannot move: it stays where it starts"

/* Shapes in a row with the same two transforms and the same parent. */
struct MovingRun {
    Transforms ends;
    Place place;
    uint32_t first_shape, shape_count;
    uint32_t parent, object; /* The object that they were in, or NO_INDEX; and their own. */
    uint32_t next_in_parent;
    uint32_t motion; /* Within its parent. */
};

/* An instance that moves, or whose object is a run that does. */
struct MovingInstance {
    Transforms ends;
    Place place;
    uint32_t instance;
    uint32_t inner_run; /* NO_INDEX unless its object is a run within a parent. */
};

void motion_drafts_free(MotionDrafts *drafts) {
    array_free(&drafts->runs);
    array_free(&drafts->instances);
}

void read_transform_times(PbrtReader *reader, Statement *statement) {
    reader->times.start = statement->numbers[0];
    reader->times.end = statement->numbers[1];
}

static bool ends_take_effect(PbrtReader *reader, Statement *statement, const Transforms *ends) {
    return transforms_move(ends) && !keeps_old_picture(reader, statement, "motion");
}

static bool motions_have_room(PbrtReader *reader, Place place, uint64_t more) {
    const MotionDrafts *drafts = &reader->moving;
    return (drafts->runs.count + drafts->instances.count + more <= LIMIT_MOTIONS ||
            report_error(&reader->report, place, "the scene passes the limit of %d moving things",
                         LIMIT_MOTIONS));
}

static bool run_takes(const MovingRun *run, uint32_t index, const Shape *shape,
                      const Transforms *ends) {
    return run->first_shape + run->shape_count == index && run->parent == shape->object &&
           transforms_match(&run->ends, ends);
}

void motions_note_shape(PbrtReader *reader, Statement *statement) {
    const Transforms *ends = &reader->state.transforms;
    if (reader->report.failed || !ends_take_effect(reader, statement, ends)) {
        return;
    }
    const uint32_t index = (uint32_t)reader->scene->shapes.count - 1;
    const Shape *shape = &reader->scene->shapes.items[index];
    MotionDrafts *drafts = &reader->moving;
    const size_t count = drafts->runs.count;
    if (!rgb_is_black(shape->emission.radiance.value)) {
        statement_warning(statement, LIGHT_STAYS);
    } else if (count > 0 && run_takes(&drafts->runs.items[count - 1], index, shape, ends)) {
        drafts->runs.items[count - 1].shape_count++;
    } else if (motions_have_room(reader, statement->place, 1)) {
        const MovingRun run = {*ends, statement->place, index, 1, .parent = shape->object};
        statement_push(statement, &drafts->runs, run);
    }
}

void motions_note_instance(PbrtReader *reader, Statement *statement) {
    const MovingInstance moving = {reader->state.transforms, statement->place,
                                   (uint32_t)reader->scene->instances.count - 1, NO_INDEX};
    if (!reader->report.failed && ends_take_effect(reader, statement, &moving.ends) &&
        motions_have_room(reader, statement->place, 1)) {
        statement_push(statement, &reader->moving.instances, moving);
    }
}

/* Returns its number, or 0 on failure. `inner` is that of the motion within it, or 0. */
static uint32_t motion_add(PbrtReader *reader, Place place, Motion motion, uint32_t inner) {
    Scene *scene = reader->scene;
    motion.inner_distance = inner ? (uint32_t)scene->motions.count + 1 - inner : 0;
    const bool is_added =
        (motion_is_finite(&motion) ||
         report_error(&reader->report, place, "the transform of this motion is not finite")) &&
        report_push(&reader->report, place, &scene->motions, motion);
    return is_added ? (uint32_t)scene->motions.count : 0;
}

static Affine mid_shutter_place(const Scene *scene, uint32_t motion) {
    return motion ? motion_at(&scene->motions.items[motion - 1], MID_SHUTTER) : affine_identity();
}

void motions_set_camera(PbrtReader *reader, Statement *statement, const Transforms *to_world,
                        SceneCamera *camera) {
    Scene *scene = reader->scene;
    scene->motions.count = 0;
    const Affine end = matrix_to_affine(to_world->at[1]);
    if ((affine_determinant(&camera->to_world) < 0.0f) != (affine_determinant(&end) < 0.0f)) {
        statement_warning(statement,
                          "a camera cannot turn into its mirror image: it stays where it starts");
        return;
    }
    /* With no exposure the scene is refused later. */
    if (reader->times.close > reader->times.open && ends_take_effect(reader, statement, to_world)) {
        const Motion motion =
            motion_between(to_world->at, reader->times, (double[3]){0}, scene->origin);
        camera->motion = motion_add(reader, statement->place, motion, 0);
        camera->to_world = mid_shutter_place(scene, camera->motion);
    }
}

typedef struct ObjectNotes {
    uint32_t first_run, run_count;
    bool emits;
} ObjectNotes;

static void moving_instance_add(PbrtReader *reader, Instance instance, MovingInstance moving) {
    Report *report = &reader->report;
    Scene *scene = reader->scene;
    moving.instance = (uint32_t)scene->instances.count;
    if (scene->instances.count == LIMIT_INSTANCES) {
        report_error(report, moving.place, "the scene passes the limit of %d instances",
                     LIMIT_INSTANCES);
    } else if (report_push(report, moving.place, &scene->instances, instance) &&
               report_push(report, moving.place, &reader->moving.instances, moving) &&
               reader->is_far) {
        report_push(report, moving.place, &reader->exact_instances, moving.ends.at[0]);
    }
}

static void run_make_object(PbrtReader *reader, MovingRun *run) {
    run->object = reader->scene->object_count++;
    for (uint32_t i = run->first_shape; i < run->first_shape + run->shape_count; i++) {
        reader->scene->shapes.items[i].object = run->object;
        reader->scene->shapes.items[i].transform = affine_identity();
        if (reader->is_far) {
            reader->exact_shapes.items[i] = matrix_identity();
        }
    }
}

/* The instances that were noted, less those that hold a light. */
static void instances_sift(PbrtReader *reader, const ObjectNotes *objects) {
    MotionDrafts *drafts = &reader->moving;
    size_t kept = 0;
    for (size_t i = 0; i < drafts->instances.count; i++) {
        const MovingInstance *moving = &drafts->instances.items[i];
        if (objects[reader->scene->instances.items[moving->instance].object].emits) {
            report_warning(&reader->report, moving->place, LIGHT_STAYS);
        } else {
            drafts->instances.items[kept++] = *moving;
        }
    }
    drafts->instances.count = kept;
}

/* Instances do not nest, so each gets a fellow for every run within its object. */
static void instances_unnest(PbrtReader *reader, const ObjectNotes *objects) {
    const Scene *scene = reader->scene;
    const MotionDrafts *drafts = &reader->moving;
    const size_t count = scene->instances.count, moving_count = drafts->instances.count;
    uint64_t added = 0;
    for (size_t i = 0; i < count; i++) {
        added += objects[scene->instances.items[i].object].run_count;
    }
    if (added == 0 || !motions_have_room(reader, (Place){reader->files.scene_path, 0}, added)) {
        return;
    }
    for (size_t i = 0, next = 0; i < count && !reader->report.failed; i++) {
        Instance instance = scene->instances.items[i];
        const Matrix still = reader->is_far ? reader->exact_instances.items[i]
                                            : matrix_from_affine(&instance.to_world);
        const bool moves = next < moving_count && drafts->instances.items[next].instance == i;
        const Transforms ends =
            moves ? drafts->instances.items[next++].ends : (Transforms){{still, still}};
        const ObjectNotes *parent = &objects[instance.object];
        for (uint32_t k = 0, index = parent->first_run; k < parent->run_count; k++) {
            const MovingRun *run = &drafts->runs.items[index];
            instance.object = run->object;
            moving_instance_add(reader, instance,
                                (MovingInstance){ends, run->place, .inner_run = index});
            index = run->next_in_parent;
        }
    }
}

void motions_group(PbrtReader *reader) {
    Scene *scene = reader->scene;
    MotionDrafts *drafts = &reader->moving;
    ObjectNotes *objects =
        drafts->runs.count + drafts->instances.count > 0
            ? report_allocate(&reader->report, (Place){0}, scene->object_count, sizeof *objects)
            : NULL;
    if (!objects) {
        return;
    }
    for (const Shape *shape = scene->shapes.items;
         shape < scene->shapes.items + scene->shapes.count; shape++) {
        if (shape->object != NO_INDEX) {
            objects[shape->object].emits |= !rgb_is_black(shape->emission.radiance.value);
        }
    }
    for (uint32_t i = 0; i < drafts->runs.count; i++) {
        MovingRun *run = &drafts->runs.items[i];
        run_make_object(reader, run);
        if (run->parent != NO_INDEX) {
            run->next_in_parent = objects[run->parent].first_run;
            objects[run->parent].first_run = i;
            objects[run->parent].run_count++;
        }
    }
    instances_sift(reader, objects);
    instances_unnest(reader, objects);
    for (size_t i = 0; i < drafts->runs.count && !reader->report.failed; i++) {
        const MovingRun *run = &drafts->runs.items[i];
        if (run->parent == NO_INDEX) {
            moving_instance_add(reader, (Instance){affine_identity(), .object = run->object},
                                (MovingInstance){run->ends, run->place, .inner_run = NO_INDEX});
        }
    }
    free(objects);
}

static const double *object_pivot(const PbrtReader *reader, uint32_t object) {
    static const double none[3];
    return reader->object_pivots ? reader->object_pivots[object].at : none;
}

/* Where a run starts within its parent. Its two motions meet there, so neither holds a distance. */
static void run_anchor(const PbrtReader *reader, const MovingRun *run, double anchor[3]) {
    const double *pivot = object_pivot(reader, run->object);
    const Matrix start =
        matrix_multiply(run->ends.at[0], matrix_translation(pivot[0], pivot[1], pivot[2]));
    for (int axis = 0; axis < 3; axis++) {
        anchor[axis] = start.m[axis][3];
    }
}

void motions_place(PbrtReader *reader) {
    Scene *scene = reader->scene;
    const MotionDrafts *drafts = &reader->moving;
    for (size_t i = 0; i < drafts->instances.count && !reader->report.failed; i++) {
        const MovingInstance *moving = &drafts->instances.items[i];
        Instance *instance = &scene->instances.items[moving->instance];
        const double *pivot = object_pivot(reader, instance->object);
        MovingRun *run =
            moving->inner_run != NO_INDEX ? &drafts->runs.items[moving->inner_run] : NULL;
        double anchor[3];
        if (run) {
            run_anchor(reader, run, anchor);
        }
        if (run && !run->motion) {
            run->motion = motion_add(reader, run->place,
                                     motion_between(run->ends.at, reader->times, pivot, anchor), 0);
        }
        const Motion motion =
            motion_between(moving->ends.at, reader->times, run ? anchor : pivot, scene->origin);
        instance->motion = motion_add(reader, moving->place, motion, run ? run->motion : 0);
        instance->to_world = mid_shutter_place(scene, instance->motion);
    }
}
