/* A program built against an earlier or a later header than the library's. */
#include <stdlib.h>
#include <string.h>

#include "host.h"

typedef struct LaterFrameDesc {
    TesseraFrameDesc known;
    uint64_t added;
} LaterFrameDesc;

static int view_make(void **state) {
    TesseraError error;
    TesseraContext *context = host_context(&error);
    TesseraScene *scene = context ? tessera_scene_load(context, "lamp.pbrt", NULL, &error) : NULL;
    *state = host_view(scene, NULL, &error);
    tessera_scene_release(scene);
    tessera_context_release(context);
    return *state == NULL;
}

static int view_free(void **state) {
    tessera_view_release(*state);
    return 0;
}

static uint64_t digest_under(TesseraView *view, const void *desc) {
    TesseraError error;
    const uint64_t digest = host_digest(tessera_frame_submit(view, desc, &error), &error);
    assert_made(digest, &error);
    return digest;
}

static void fields_past_an_earlier_size_take_their_defaults(void **state) {
    const TesseraFrameDesc plain = {.size = sizeof plain, .spp = 2};
    const TesseraFrameDesc seeded = {.size = sizeof seeded, .spp = 2, .seed = 7};
    TesseraFrameDesc earlier = seeded;
    earlier.size = offsetof(TesseraFrameDesc, seed);
    assert_int_equal(digest_under(*state, &earlier), digest_under(*state, &plain));
    assert_int_not_equal(digest_under(*state, &seeded), digest_under(*state, &plain));
}

static void a_later_descriptor_works_until_it_sets_a_later_field(void **state) {
    const TesseraFrameDesc plain = {.size = sizeof plain, .spp = 2};
    LaterFrameDesc later = {.known = {.size = sizeof later, .spp = 2}};
    assert_int_equal(digest_under(*state, &later), digest_under(*state, &plain));
    later.added = 1;
    TesseraError error;
    assert_null(tessera_frame_submit(*state, &later.known, &error));
    assert_int_equal(error.status, TESSERA_BAD_INPUT);
    assert_non_null(strstr(error.message, "later release"));
}

static void assert_size_blamed(bool made, TesseraError *error) {
    assert_false(made);
    assert_string_equal(error->field, "size");
    *error = (TesseraError){0};
}

static void a_size_that_was_never_set_is_refused_everywhere(void **state) {
    TesseraError error = {0};
    const TesseraContextDesc desc = {0};
    const void *unset = &desc;
    assert_size_blamed(tessera_context_create(unset, &error), &error);
    TesseraContext *context = host_context(&error);
    TesseraScene *scene = tessera_scene_create(context, &error);
    assert_size_blamed(tessera_scene_load(context, "lamp.pbrt", unset, &error), &error);
    assert_size_blamed(tessera_environment_create(context, unset, &error), &error);
    assert_size_blamed(tessera_scene_add_image(scene, unset, &error), &error);
    assert_size_blamed(tessera_scene_add_material(scene, unset, &error), &error);
    assert_size_blamed(tessera_scene_add_mesh(scene, unset, &error), &error);
    assert_size_blamed(tessera_scene_add_instance(scene, unset, &error), &error);
    assert_size_blamed(tessera_scene_add_light(scene, unset, &error), &error);
    assert_size_blamed(tessera_world_create(scene, unset, &error), &error);
    assert_size_blamed(tessera_sequence_create(scene, unset, &error), &error);
    const TesseraSequenceDesc sequence = {.size = sizeof sequence, .view = unset};
    assert_size_blamed(tessera_sequence_create(scene, &sequence, &error), &error);
    assert_size_blamed(host_view(scene, &(TesseraViewDesc){0}, &error), &error);
    assert_size_blamed(tessera_frame_submit(*state, unset, &error), &error);
    const TesseraFrameDesc scheduled = {.size = sizeof scheduled, .schedule = unset};
    assert_size_blamed(tessera_frame_submit(*state, &scheduled, &error), &error);
    TesseraFrame *frame = host_submit(*state, 0, &error);
    assert_size_blamed(tessera_frame_save(frame, "a.png", unset, &error), &error);
    tessera_frame_release(frame);
    tessera_scene_release(scene);
    tessera_context_release(context);
}

/* It is on the heap, where AddressSanitizer would catch a read past its end. */
static void nothing_is_read_past_a_descriptors_size(void **state) {
    size_t *bare = malloc(sizeof *bare);
    assert_non_null(bare);
    *bare = sizeof *bare;
    const void *desc = bare;
    TesseraError error;
    TesseraContext *context = tessera_context_create(desc, &error);
    TesseraScene *scene = context ? tessera_scene_load(context, "lamp.pbrt", desc, &error) : NULL;
    TesseraWorld *world = scene ? tessera_world_create(scene, desc, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, desc, &error) : NULL;
    assert_made(view, &error);
    assert_int_equal(digest_under(*state, desc), digest_under(*state, NULL));
    tessera_context_release(context);
    tessera_scene_release(scene);
    tessera_world_release(world);
    tessera_view_release(view);
    free(bare);
}

int main(int argc, char **argv) {
    if (!host_begin(argc, argv)) {
        return HOST_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_past_an_earlier_size_take_their_defaults),
        cmocka_unit_test(a_later_descriptor_works_until_it_sets_a_later_field),
        cmocka_unit_test(a_size_that_was_never_set_is_refused_everywhere),
        cmocka_unit_test(nothing_is_read_past_a_descriptors_size),
    };
    return cmocka_run_group_tests(tests, view_make, view_free);
}
