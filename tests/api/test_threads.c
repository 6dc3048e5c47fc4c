/* Any thread may call anything at any time. CI also runs this under ThreadSanitizer. */
#include <pthread.h>
#include <stdio.h>

#include "host.h"

enum {
    THREADS = 4
};

typedef struct Caller {
    pthread_t thread;
    uint32_t seed;
    void *shared;
    uint64_t digest;
    TesseraError error;
} Caller;

static uint64_t alone[THREADS]; /* What each seed gives with no other thread about. */

static int render_alone(void **state) {
    (void)state;
    TesseraError error;
    TesseraContext *context = host_context(&error);
    for (uint32_t seed = 0; seed < THREADS; seed++) {
        alone[seed] = host_render_file(context, "lamp.pbrt", seed, &error);
        assert_made(alone[seed], &error);
    }
    assert_int_not_equal(alone[0], alone[1]);
    tessera_context_release(context);
    return 0;
}

static void assert_same_together(void *(*function)(void *), void *shared) {
    Caller callers[THREADS] = {0};
    for (uint32_t i = 0; i < THREADS; i++) {
        callers[i] = (Caller){.seed = i, .shared = shared};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, function, &callers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(callers[i].thread, NULL), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        assert_made(callers[i].digest, &callers[i].error);
        assert_int_equal(callers[i].digest, alone[i]);
    }
}

static void *load_and_render(void *argument) {
    Caller *caller = argument;
    caller->digest = host_render_file(caller->shared, "lamp.pbrt", caller->seed, &caller->error);
    return NULL;
}

/* Not atomic: the library promises one call at a time. */
static void count_warning(void *count, const TesseraMessage *message) {
    *(int *)count += message->level == TESSERA_LOG_WARNING;
}

static void threads_load_and_render_in_one_context(void **state) {
    (void)state;
    int warnings = 0;
    TesseraError error;
    const TesseraContextDesc desc = {
        .size = sizeof desc, .device = host_device(), .log = count_warning, .log_user = &warnings};
    TesseraContext *context = tessera_context_create(&desc, &error);
    assert_made(context, &error);
    assert_same_together(load_and_render, context);
    tessera_context_release(context);
    assert_int_equal(warnings, THREADS);
}

static void *render_in_own_context(void *argument) {
    Caller *caller = argument;
    TesseraContext *context = host_context(&caller->error);
    TesseraScene *scene =
        context ? tessera_scene_share(caller->shared, context, &caller->error) : NULL;
    tessera_context_release(context);
    caller->digest = host_render(scene, caller->seed, &caller->error);
    tessera_scene_release(scene);
    return NULL;
}

static TesseraScene *lamp_load(void) {
    TesseraError error;
    TesseraContext *context = host_context(&error);
    TesseraScene *scene = context ? tessera_scene_load(context, "lamp.pbrt", NULL, &error) : NULL;
    tessera_context_release(context);
    assert_made(scene, &error);
    return scene;
}

static void contexts_work_side_by_side_on_one_scene(void **state) {
    (void)state;
    TesseraScene *scene = lamp_load();
    assert_same_together(render_in_own_context, scene);
    tessera_scene_release(scene);
}

static void *view_and_render(void *argument) {
    Caller *caller = argument;
    const TesseraViewDesc desc = {.size = sizeof desc, .width = SIDE, .height = SIDE};
    TesseraView *view = tessera_view_create(caller->shared, &desc, &caller->error);
    caller->digest = host_digest(host_submit(view, caller->seed, &caller->error), &caller->error);
    tessera_view_release(view);
    return NULL;
}

static void threads_make_views_of_one_world(void **state) {
    (void)state;
    TesseraError error;
    TesseraScene *scene = lamp_load();
    TesseraWorld *world = tessera_world_create(scene, NULL, &error);
    tessera_scene_release(scene);
    assert_made(world, &error);
    assert_same_together(view_and_render, world);
    tessera_world_release(world);
}

/* The frames about the one that counts are stopped, cancelled or dropped. */
static void *submit_among_others(void *argument) {
    Caller *caller = argument;
    const TesseraFrameDesc endless = {.size = sizeof endless, .spp = 1 << 20};
    TesseraFrame *first = tessera_frame_submit(caller->shared, &endless, &caller->error);
    TesseraFrame *kept = first ? host_submit(caller->shared, caller->seed, &caller->error) : NULL;
    if (first) {
        (caller->seed % 2 ? tessera_frame_stop : tessera_frame_cancel)(first);
    }
    tessera_frame_release(host_submit(caller->shared, 0, NULL));
    caller->digest = host_digest(kept, &caller->error);
    tessera_frame_release(first);
    return NULL;
}

static TesseraView *lamp_view(void) {
    TesseraError error;
    TesseraScene *scene = lamp_load();
    TesseraView *view = host_view(scene, NULL, &error);
    tessera_scene_release(scene);
    assert_made(view, &error);
    return view;
}

static void threads_submit_and_cancel_frames_of_one_view(void **state) {
    (void)state;
    TesseraView *view = lamp_view();
    assert_same_together(submit_among_others, view);
    tessera_view_release(view);
}

static void *save_and_read(void *argument) {
    Caller *caller = argument;
    char path[32];
    (void)snprintf(path, sizeof path, "%u.%s", caller->seed, caller->seed % 2 ? "png" : "exr");
    TesseraPixels pixels;
    if (tessera_frame_pixels(caller->shared, TESSERA_LAYER_COLOR, &pixels, &caller->error) &&
        tessera_frame_save(caller->shared, path, NULL, &caller->error)) {
        caller->digest = alone[caller->seed];
    }
    return NULL;
}

static void threads_wait_for_one_frame_and_save_it(void **state) {
    (void)state;
    TesseraError error;
    TesseraView *view = lamp_view();
    const TesseraFrameDesc desc = {.size = sizeof desc, .spp = 2, .device_only = true};
    TesseraFrame *frame = tessera_frame_submit(view, &desc, &error);
    tessera_view_release(view);
    assert_made(frame, &error);
    assert_same_together(save_and_read, frame);
    assert_int_equal(host_digest(frame, &error), alone[0]);
}

int main(int argc, char **argv) {
    if (!host_begin(argc, argv)) {
        return HOST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_load_and_render_in_one_context),
        cmocka_unit_test(contexts_work_side_by_side_on_one_scene),
        cmocka_unit_test(threads_make_views_of_one_world),
        cmocka_unit_test(threads_submit_and_cancel_frames_of_one_view),
        cmocka_unit_test(threads_wait_for_one_frame_and_save_it),
    };
    return cmocka_run_group_tests(tests, render_alone, NULL);
}
