/* Scenes, worlds, environments and views as handles: bad descriptors, sharing and lifetimes. */
#include <string.h>

#include "staging/take.h"

static void assert_blamed(const void *result, const char *field) {
    assert_null(result);
    assert_string_equal(take.error.field, field);
    assert_int_equal(take.error.status, TESSERA_BAD_INPUT);
    assert_null(strstr(take.error.message, "--"));
}

static void a_bad_view_names_its_field(void **state) {
    (void)state;
    const struct {
        TesseraViewDesc view;
        const char *field;
    } cases[] = {
        {{.width = 4}, "height"},
        {{.width = -1, .height = 4}, "width"},
        {{.width = 32768, .height = 32768}, "height"},
        {{.camera = "0"}, "camera"},
        {{.look_at = (double[]){0, 0, NAN, 0, 0, 0, 0, 1, 0}}, "look_at"},
        {{.look_at = (double[]){0, 1, 0, 0, 0, 0, 0, 1, 0}}, "look_at"},
        {{.fov = 180}, "fov"},
        {{.fov = NAN}, "fov"},
        {{.has_sky = true, .sky = -1}, "sky"},
        {{.has_sky = true, .studio = true}, "sky"},
        {{.environment_rotation = INFINITY}, "environment_rotation"},
        {{.environment_scale = -1}, "environment_scale"},
        {{.transforms = (float[12]){0}, .transform_count = 1}, "transforms"},
        {{.transform_count = 1}, "transforms"},
    };
    take_load(document_save());
    TesseraWorld *world = tessera_world_create(take.scene, NULL, &take.error);
    assert_succeeds(world != NULL, &take.error);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TesseraViewDesc view = cases[i].view;
        view.size = sizeof view;
        assert_blamed(tessera_view_create(world, &view, &take.error), cases[i].field);
    }
    assert_blamed(tessera_view_create(world, &(TesseraViewDesc){0}, &take.error), "size");
    tessera_world_release(world);
}

#define RANGE(from, to, rate)                                                                      \
    .times = TESSERA_TIMES_RANGE, .time_from = (from), .time_to = (to), .frames_per_second = (rate)

static void a_bad_world_or_sequence_names_its_field(void **state) {
    (void)state;
    const struct {
        const char *field;
        TesseraWorldDesc world;
        TesseraViewDesc view;
        TesseraSequenceDesc sequence;
    } cases[] = {
        {"up", .world = {.up = TESSERA_UP_Z + 1}},
        {"floor", .world = {.floor = TESSERA_FLOOR_SHADOW + 1}},
        {"animation", .world = {.animation = "walk"}},
        {"time", .world = {.has_time = true, .time = NAN}},
        {"times", .world = {.has_time = true}, .sequence = {RANGE(0, 1, 1)}},
        {"times", .sequence = {.times = TESSERA_TIMES_ALL + 1}},
        {"times", .sequence = {RANGE(0, 1e9, 1e300)}},
        {"time_from", .sequence = {RANGE(-INFINITY, 1, 1)}},
        {"time_to", .sequence = {RANGE(1, 1, 1)}},
        {"frames_per_second", .sequence = {RANGE(0, 1, 0)}},
        {"views", .sequence = {.views = TESSERA_VIEWS_POSES + 1}},
        {"views", .sequence = {.views = TESSERA_VIEWS_CAMERAS}},
        {"views", .sequence = {ORBIT_OF(1000), RANGE(0, 1, 101)}},
        {"view_count", .sequence = {ORBIT_OF(0)}},
        {"view_count", .sequence = {ORBIT_OF(UINT32_MAX)}},
        {"elevation", .sequence = {ORBIT_OF(1), .has_elevation = true, .elevation = 91}},
        {"elevation", .sequence = {.has_elevation = true}},
        {"distance", .sequence = {ORBIT_OF(1), .distance = -1}},
        {"distance", .sequence = {.views = TESSERA_VIEWS_CAMERAS, .distance = 1}},
        {"poses_path", .sequence = {.views = TESSERA_VIEWS_POSES}},
        {"camera", .view = {.camera = "0"}, .sequence = {ORBIT_OF(1)}},
        {"look_at", .view = {.look_at = (double[9]){0}}, .sequence = {ORBIT_OF(1)}},
    };
    take_load(document_save());
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        take_try(cases[i].world, cases[i].view, cases[i].sequence);
        assert_blamed(take.sequence, cases[i].field);
    }
    take_make((TesseraViewDesc){0}, (TesseraSequenceDesc){ORBIT_OF(2)});
    assert_blamed(tessera_sequence_view(take.sequence, 2, 0, &take.error), "view");
    assert_blamed(tessera_sequence_view(take.sequence, 0, 1, &take.error), "time");
}

static void a_bad_environment_names_its_field(void **state) {
    (void)state;
    const float pixels[] = {1, 1, 1, NAN};
    const struct {
        TesseraImageDesc desc;
        const char *field;
    } cases[] = {
        {{0, 0, 1, 1, TESSERA_PIXELS_FLOAT, pixels}, "width"},
        {{0, 1, 1, 2, TESSERA_PIXELS_FLOAT, pixels}, "channels"},
        {{0, 1, 1, 1, TESSERA_PIXELS_UINT8, pixels}, "type"},
        {{0, 1, 1, 1, TESSERA_PIXELS_FLOAT, NULL}, "pixels"},
        {{0, 2, 2, 1, TESSERA_PIXELS_FLOAT, pixels}, "pixels"},
        {{0, 1, 3, 1, TESSERA_PIXELS_FLOAT, pixels}, "environment"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TesseraImageDesc desc = cases[i].desc;
        desc.size = sizeof desc;
        assert_blamed(tessera_environment_create(take.context, &desc, &take.error), cases[i].field);
    }
}

static void a_shared_scene_takes_the_environments_of_its_own_context(void **state) {
    (void)state;
    TesseraContext *other = tessera_context_create(
        &(TesseraContextDesc){sizeof(TesseraContextDesc), .device = TESSERA_DEVICE_CPU}, NULL);
    assert_non_null(other);
    const TesseraImageDesc map = {sizeof map, 2, 1, 1, .pixels = (float[]){0.25f, 0.25f}};
    const TesseraViewDesc view = {
        .width = 8, .height = 2, .environment = tessera_environment_create(other, &map, NULL)};
    take_load(document_save());
    take_try((TesseraWorldDesc){0}, view, (TesseraSequenceDesc){0});
    assert_blamed(take.sequence, "environment");

    TesseraScene *shared = tessera_scene_share(take.scene, other, &take.error);
    tessera_scene_release(take.scene);
    take.scene = shared;
    take_make(view, (TesseraSequenceDesc){0});
    tessera_environment_release(view.environment);
    tessera_context_release(other);
    assert_contains(tessera_scene_info(shared)->files[1], "model.bin");
    const TesseraPixels colour = take_layer(0, 0, TESSERA_LAYER_COLOR);
    assert_near(colour.values[0], 0.25, 1e-5);
    free(colour.values);
}

static void a_view_outlives_its_world_and_equals_a_sequence_of_one(void **state) {
    (void)state;
    document_set_boxes();
    take_load(document_save());
    const TesseraWorldDesc floored = {sizeof floored, .floor = TESSERA_FLOOR_GROUND};
    const TesseraViewDesc desc = {sizeof desc, .width = 24, .height = 16};
    TesseraWorld *world = tessera_world_create(take.scene, &floored, &take.error);
    TesseraView *view = world ? tessera_view_create(world, &desc, &take.error) : NULL;
    assert_succeeds(view != NULL, &take.error);
    tessera_world_release(world);
    assert_int_equal(tessera_scene_info(take.scene)->meshes, 1);

    const TesseraFrameDesc raw = {sizeof raw, .spp = 2, .no_denoise = true};
    TesseraFrame *frame = tessera_frame_submit(view, &raw, &take.error);
    TesseraPixels alone = {0};
    assert_succeeds(frame && tessera_frame_pixels(frame, TESSERA_LAYER_COLOR, &alone, &take.error),
                    &take.error);
    assert_succeeds(take_try(floored, desc, (TesseraSequenceDesc){0}), &take.error);
    const TesseraPixels first = take_layer(0, 0, TESSERA_LAYER_COLOR);
    assert_memory_equal(alone.values, first.values, sizeof(float) * 24 * 16 * 3);
    free(first.values);
    tessera_view_release(view);
    tessera_frame_release(frame);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        take_test(a_bad_view_names_its_field),
        take_test(a_bad_world_or_sequence_names_its_field),
        take_test(a_bad_environment_names_its_field),
        take_test(a_shared_scene_takes_the_environments_of_its_own_context),
        take_test(a_view_outlives_its_world_and_equals_a_sequence_of_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
