/* Worlds, and the views that are made from them one at a time. */
#include "api/call.h"
#include "api/staged_scene.h"
#include "base/clock.h"

struct TesseraWorld {
    TesseraScene *scene;
    Subject subject;
    World *world; /* A view shares its parts, and so outlives this handle. */
    double compile_seconds;
};

static const TesseraSequenceDesc ONE_VIEW = {.size = sizeof ONE_VIEW};

static bool world_build(TesseraWorld *world, const TesseraWorldDesc *desc, Error *error) {
    const double start = clock_seconds();
    Subject *subject = &world->subject;
    if (!scene_take_subject(world->scene, desc, &ONE_VIEW, subject, error)) {
        return false;
    }
    const Affine upright = upright_of_scene(subject->scene, subject->up);
    world->world = subject_compile(subject, subject_scene(subject), &upright, NULL, error);
    world->compile_seconds = clock_seconds() - start;
    return world->world || scene_blame(world->scene, error);
}

TesseraWorld *tessera_world_create(TesseraScene *scene, const TesseraWorldDesc *desc,
                                   TesseraError *error) {
    ApiCall call = api_enter(scene->context, error);
    TesseraWorld *world = memory_zeroed(1, sizeof *world, &call.error);
    if (world) {
        world->scene = scene_retain(scene);
    }
    if (world && world_build(world, desc, &call.error)) {
        scene->is_sealed = true;
        return api_leave_with(&call, world);
    }
    tessera_world_release(world);
    return api_leave_with(&call, NULL);
}

void tessera_world_release(TesseraWorld *world) {
    if (!world) {
        return;
    }
    world_free(world->world);
    subject_free(&world->subject);
    tessera_scene_release(world->scene);
    free(world);
}

static TesseraView *view_place(const TesseraWorld *world, const StagedScene *staged, double start,
                               Error *error) {
    Moment moment = {0};
    if (!staged_scene_place(staged, world->world, subject_scene(&world->subject), &moment.placed,
                            error)) {
        return NULL;
    }
    moment.compile_seconds = world->compile_seconds + clock_seconds() - start;
    View metered = staged_scene_view(staged, 0, &moment);
    Meter *meter = meter_create(&metered, 1, error);
    TesseraView *view = meter ? staged_scene_handle(staged, 0, &moment, meter, error) : NULL;
    if (meter) {
        meter_release(meter);
    }
    placed_world_release(&metered.placed);
    placed_world_release(&moment.placed);
    return view;
}

TesseraView *tessera_view_create(TesseraWorld *world, const TesseraViewDesc *desc,
                                 TesseraError *error) {
    ApiCall call = api_enter(world->scene->context, error);
    const double start = clock_seconds();
    TesseraViewDesc wanted;
    StagedScene staged = {0};
    const bool is_staged =
        view_desc_read(world->scene, &ONE_VIEW, desc, &wanted, &call.error) &&
        staged_scene_make(world->scene, &world->subject, &ONE_VIEW, &wanted, &staged, &call.error);
    TesseraView *view = is_staged ? view_place(world, &staged, start, &call.error) : NULL;
    staged_scene_free(&staged);
    return api_leave_with(&call, view);
}

const TesseraViewInfo *tessera_view_info(const TesseraView *view) {
    return &view->info;
}

TesseraView *view_retain(TesseraView *view) {
    counted_retain(&view->counted);
    return view;
}

/* The parts go before the scene, whose texels and device they use. */
void tessera_view_release(TesseraView *view) {
    if (view && counted_release(&view->counted)) {
        meter_release(view->meter);
        placed_world_release(&view->view.placed);
        tessera_scene_release(view->scene);
        free(view);
    }
}
