/* Runs on an emulated processor with no AVX2, where one wrong instruction ends the program. */
#include <string.h>

#include "host.h"

static void a_context_is_refused(void **state) {
    (void)state;
    TesseraError error = {0};
    assert_null(tessera_context_create(NULL, &error));
    assert_int_equal(error.status, TESSERA_SYSTEM);
    assert_non_null(strstr(error.message, "AVX2"));
    assert_null(tessera_context_create(NULL, NULL));
}

static void whatever_needs_no_context_runs(void **state) {
    (void)state;
    TesseraDeviceInfo devices[4];
    assert_in_range(tessera_list_devices(devices, 4), 0, 4);
    assert_non_null(strchr(tessera_version(), '.'));
    assert_non_null(strstr(tessera_back_ends(), "cpu"));
    assert_string_equal(tessera_layer_name(TESSERA_LAYER_DEPTH), "depth");
    assert_string_equal(tessera_stage_name(TESSERA_STAGE_TRACE), "trace");
    assert_true(tessera_is_scene_name("model.GLB"));
    tessera_frame_release(NULL);
    tessera_view_release(NULL);
    tessera_sequence_release(NULL);
    tessera_environment_release(NULL);
    tessera_world_release(NULL);
    tessera_scene_release(NULL);
    tessera_context_release(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_context_is_refused),
        cmocka_unit_test(whatever_needs_no_context_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
