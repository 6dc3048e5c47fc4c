#include <sys/param.h>

#include "api/call.h"
#include "api/poses.h"
#include "api/staged_scene.h"
#include "base/clock.h"

struct TesseraSequence {
    TesseraScene *scene;
    Subject subject;
    StagedScene staged;
    Meter *meter;
    const char **names; /* Of the objects, and then of the materials. */
    TesseraSequenceInfo info;

    /* The time that was last asked for. */
    pthread_mutex_t lock;
    World *world;
    Moment moment;
};

static void moment_forget(TesseraSequence *sequence) {
    placed_world_release(&sequence->moment.placed);
    world_free(sequence->world);
}

static bool moment_reach(TesseraSequence *sequence, size_t time, Error *error) {
    const Subject *subject = &sequence->subject;
    if (sequence->world && (time == sequence->moment.time || !subject->is_animated)) {
        sequence->moment.time = time;
        return true;
    }
    const double start = clock_seconds();
    PosedScene posed;
    const Scene *scene = subject_pose(subject, time, &posed, error);
    if (!scene) {
        return scene_blame(sequence->scene, error);
    }
    const StagedScene *staged = &sequence->staged;
    Moment moment = {.time = time};
    World *world = subject_compile(subject, scene, &staged->list.upright, sequence->world, error);
    const bool is_placed = world && staged_scene_place(staged, world, scene, &moment.placed, error);
    posed_scene_free(&posed);
    if (!is_placed) {
        world_free(world);
        return scene_blame(sequence->scene, error);
    }
    moment.compile_seconds = clock_seconds() - start;
    moment_forget(sequence);
    sequence->world = world;
    sequence->moment = moment;
    return true;
}

/* It looks at views spread over the list. Half are of the middle time, since an animation may start
 * from nothing; those come first, so that the first time is left compiled. */
static bool meter_set_up(TesseraSequence *sequence, Error *error) {
    const size_t view_count = sequence->info.view_count;
    const size_t middle = sequence->subject.is_animated ? sequence->info.time_count / 2 : 0;
    const size_t wanted = MIN(middle > 0 ? 2 * view_count : view_count, (size_t)METER_MOST_VIEWS);
    View views[METER_MOST_VIEWS];
    size_t count = 0;
    for (; count < wanted && moment_reach(sequence, count < wanted / 2 ? middle : 0, error);
         count++) {
        const size_t view = (2 * count + 1) * view_count / (2 * wanted);
        views[count] = staged_scene_view(&sequence->staged, view, &sequence->moment);
    }
    sequence->meter = count == wanted ? meter_create(views, (int)count, error) : NULL;
    for (size_t i = 0; i < count; i++) {
        placed_world_release(&views[i].placed);
    }
    return sequence->meter != NULL;
}

/* A floor is numbered after the scene's own objects and materials. */
static bool info_fill(TesseraSequence *sequence, Error *error) {
    const Scene *scene = sequence->subject.scene;
    const size_t floors = sequence->subject.floor == TESSERA_FLOOR_GROUND;
    const size_t object_count = scene->label_names.count + floors;
    const size_t material_count = scene->materials.count + floors;
    const char **objects = memory_zeroed(object_count + material_count, sizeof *objects, error);
    if (!objects) {
        return false;
    }
    const char **materials = objects + object_count;
    for (size_t i = 0; i < object_count; i++) {
        objects[i] = i < scene->label_names.count ? scene->label_names.items[i] : "floor";
    }
    for (size_t i = 0; i < material_count; i++) {
        const char *name = i < scene->material_names.count ? scene->material_names.items[i] : NULL;
        materials[i] = i == scene->materials.count ? "floor" : name ? name : "";
    }
    sequence->names = objects;
    sequence->info = (TesseraSequenceInfo){.view_count = sequence->staged.list.shots.count,
                                           .time_count = sequence->subject.time_count,
                                           .object_count = object_count,
                                           .material_count = material_count,
                                           .object_names = objects,
                                           .material_names = materials};
    return true;
}

static bool sequence_build(TesseraSequence *sequence, const TesseraSequenceDesc *given,
                           Error *error) {
    TesseraScene *scene = sequence->scene;
    TesseraSequenceDesc desc;
    TesseraViewDesc view;
    const double start = clock_seconds();
    const bool is_built =
        api_read_desc(given, &desc, error) &&
        view_desc_read(scene, &desc, desc.view, &view, error) &&
        scene_take_subject(scene, desc.world, &desc, &sequence->subject, error) &&
        staged_scene_make(scene, &sequence->subject, &desc, &view, &sequence->staged, error) &&
        info_fill(sequence, error) && meter_set_up(sequence, error);
    sequence->moment.compile_seconds = clock_seconds() - start;
    return is_built;
}

TesseraSequence *tessera_sequence_create(TesseraScene *scene, const TesseraSequenceDesc *desc,
                                         TesseraError *error) {
    ApiCall call = api_enter(scene->context, error);
    TesseraSequence *sequence = memory_zeroed(1, sizeof *sequence, &call.error);
    if (sequence) {
        *sequence =
            (TesseraSequence){.scene = scene_retain(scene), .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    if (sequence && sequence_build(sequence, desc, &call.error)) {
        scene->is_sealed = true;
        return api_leave_with(&call, sequence);
    }
    tessera_sequence_release(sequence);
    return api_leave_with(&call, NULL);
}

const TesseraSequenceInfo *tessera_sequence_info(const TesseraSequence *sequence) {
    return &sequence->info;
}

static bool index_check(size_t index, size_t count, const char *field, Error *error) {
    return index < count ||
           error_in_field(error, field, "there is no %s %zu among the sequence's %zu", field, index,
                          count);
}

TesseraView *tessera_sequence_view(TesseraSequence *sequence, size_t view, size_t time,
                                   TesseraError *error) {
    ApiCall call = api_enter(sequence->scene->context, error);
    TesseraView *handle = NULL;
    pthread_mutex_lock(&sequence->lock);
    if (index_check(view, sequence->info.view_count, "view", &call.error) &&
        index_check(time, sequence->info.time_count, "time", &call.error) &&
        moment_reach(sequence, time, &call.error)) {
        handle = staged_scene_handle(&sequence->staged, view, &sequence->moment, sequence->meter,
                                     &call.error);
    }
    pthread_mutex_unlock(&sequence->lock);
    return api_leave_with(&call, handle);
}

bool tessera_sequence_save_poses(const TesseraSequence *sequence, const char *path,
                                 const TesseraPosesDesc *desc, TesseraError *error) {
    ApiCall call = api_enter(sequence->scene->context, error);
    TesseraPosesDesc wanted;
    return api_leave(&call, api_read_desc(desc, &wanted, &call.error) &&
                                poses_write(&sequence->staged.list, &sequence->info, path, &wanted,
                                            &call.error));
}

void tessera_sequence_release(TesseraSequence *sequence) {
    if (!sequence) {
        return;
    }
    if (sequence->meter) {
        meter_release(sequence->meter);
    }
    moment_forget(sequence);
    staged_scene_free(&sequence->staged);
    subject_free(&sequence->subject);
    pthread_mutex_destroy(&sequence->lock);
    free((void *)sequence->names);
    tessera_scene_release(sequence->scene);
    free(sequence);
}
