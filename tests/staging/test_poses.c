/* transforms.json: what is written, and the dialects and faults that are read. */
#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "staging/take.h"

#define MATRIX "'transform_matrix': [[1, 0, 0, 0], [0, 0, -1, -5], [0, 1, 0, 0], [0, 0, 0, 1]]"
#define FRAMES(keys) "'frames': [{" keys MATRIX "}]"
#define ANGLE "'camera_angle_x': 1.5707963267948966, "

/* Single quotes stand for double ones. */
static bool poses_try(const char *text, TesseraViewDesc view) {
    char *json = string_format(&take.error, "%s", text);
    for (char *quote = json; quote && (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    const char *path = scratch_write_text("poses é.json", json);
    free(json);
    return take_try((TesseraWorldDesc){0}, view,
                    (TesseraSequenceDesc){.views = TESSERA_VIEWS_POSES, .poses_path = path});
}

static void each_dialect_gives_its_lens(void **state) {
    (void)state;
    static const struct {
        const char *text;
        TesseraViewDesc view;
        double lens[6]; /* Size, focal lengths and centre. */
    } CASES[] = {
        {"\xef\xbb\xbf{\r\n" ANGLE FRAMES("") "}\r\n", {0}, {800, 800, 400, 400, 400, 400}},
        {"{" ANGLE FRAMES("") "}", {.width = 64, .height = 16}, {64, 16, 32, 32, 32, 8}},
        {"{" FRAMES(ANGLE) "}", {.width = 16, .height = 64}, {16, 64, 8, 8, 8, 32}},
        {"{'w': 40.0, 'h': 30, 'fl_x': 50, 'fl_y': 51, 'cx': 19, 'cy': 16, " FRAMES("") "}",
         {0},
         {40, 30, 50, 51, 19, 16}},
        {"{'w': 40, 'h': 30, 'fl_x': 50, 'cx': 19, 'cy': 16, " FRAMES("") "}",
         {.width = 80, .height = 80},
         {80, 80, 100, 100, 38, 42}},
        {"{'w': 9, 'h': 9, 'fl_x': 9, 'fl_y': 9, " FRAMES("'w': 20, 'fl_x': 7, ") "}",
         {0},
         {20, 9, 7, 7, 10, 4.5}},
        {"{'w': 8, 'h': 8, 'fl_x': 9, " FRAMES(ANGLE) "}", {0}, {8, 8, 4, 4, 4, 4}},
        {"{'fl_x': 9, 'cx': 5, 'cy': 3, " FRAMES("") "}", {0}, {10, 6, 9, 9, 5, 3}},
        {"{'w': 8, 'h': 4, " FRAMES("") "}", {.fov = 90}, {8, 4, 2, 2, 4, 2}},
    };
    take_load(document_save());
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_succeeds(poses_try(CASES[i].text, CASES[i].view), &take.error);
        const TesseraViewInfo view = take_info(0, 0);
        const double lens[] = {view.width,   view.height,   view.focal_x,
                               view.focal_y, view.centre_x, view.centre_y};
        for (size_t k = 0; k < COUNT_OF(lens); k++) {
            assert_near(lens[k], CASES[i].lens[k], 1e-9);
        }
        assert_near(view.pose[1][3], -5, 0);
    }
    assert_string_equal(take.log, "");
}

static void a_principal_point_moves_the_picture(void **state) {
    (void)state;
    take_load(document_save());
    assert_succeeds(
        poses_try("{'w': 20, 'h': 20, 'fl_x': 40, 'fl_y': 20, 'cx': 3, 'cy': 15, " FRAMES("") "}",
                  (TesseraViewDesc){0}),
        &take.error);
    const TesseraPixels depth = take_layer(0, 0, TESSERA_LAYER_DEPTH);
    for (int i = 0; i < 400; i++) {
        const int row = i / 20;
        const double x = (i % 20 + 0.5 - 3) / 8, y = (15 - row - 0.5) / 4;
        assert_near(depth.values[i], x > 0 && y > 0 && x + y < 1 ? 5 : 0, 1e-5);
    }
    free(depth.values);
}

static void what_is_passed_over_gets_a_warning(void **state) {
    (void)state;
    take_load(document_save());
    assert_succeeds(poses_try("{'k1': 0.1, 'normalized': true, " ANGLE "'frames': [{"
                              "'transform_matrix': [[2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 2, 3]]}]}",
                              (TesseraViewDesc){0}),
                    &take.error);
    assert_near(take_info(0, 0).pose[1][1], 1, 0);
    assert_contains(take.log, "distortion");
    assert_contains(take.log, "normalised");
}

#define WITH_ROWS(rows) "{" ANGLE "'frames': [{" MATRIX "}, {'transform_matrix': " rows "}]}"

static void a_bad_file_is_refused_by_its_cause(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"{" ANGLE "'frames': [", "not valid JSON"},
        {"[]", "\"frames\""},
        {"{'frames': []}", "\"frames\""},
        {"{'frames': [7]}", "frame 0: \"transform_matrix\""},
        {"{" FRAMES("") "}", "no \"camera_angle_x\""},
        {"{'camera_angle_x': 40, " FRAMES("") "}", "radians"},
        {"{'fl_x': '50', " FRAMES("") "}", "\"fl_x\" must be"},
        {"{'fl_x': 1e-300, " FRAMES("") "}", "too wide"},
        {"{" ANGLE FRAMES("'w': 1e9, ") "}", "\"w\" must be"},
        {"{'w': 30000, 'h': 30000, " ANGLE FRAMES("") "}", "30000x30000"},
        {"{'camera_model': 'OPENCV_FISHEYE', " ANGLE FRAMES("") "}", "only pinhole"},
        {WITH_ROWS("[[1, 0, 0], [0, 1, 0], [0, 0, 1]]"), "frame 1: \"transform_matrix\" must be"},
        {WITH_ROWS("[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 5, 1]]"), "transposed"},
        {WITH_ROWS("[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, 0]]"), "mirrors"},
        {WITH_ROWS("[[1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]"), "right angles"},
        {WITH_ROWS("[[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]"), "right angles"},
        {WITH_ROWS("[[1, 0, 0, 1e30], [0, 1, 0, 0], [0, 0, 1, 0]]"), "within 1e18"},
    };
    take_load(document_save());
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_false(poses_try(CASES[i][0], (TesseraViewDesc){0}));
        assert_contains(take.error.message, CASES[i][1]);
        assert_contains(take.error.message, "poses é.json");
        assert_int_equal(take.error.status, TESSERA_BAD_INPUT);
    }
}

static json_t *poses_load(const char *path) {
    json_t *root = json_file_read(path, &take.error);
    assert_succeeds(root != NULL, &take.error);
    return root;
}

static void assert_json(const json_t *object, const char *key, const char *text) {
    char *found =
        json_dumps(json_object_get(object, key), JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    assert_string_equal(found ? found : "absent", text);
    free(found);
}

static void the_file_holds_what_its_readers_need(void **state) {
    (void)state;
    document_set_boxes();
    take_load(document_save());
    assert_succeeds(take_try((TesseraWorldDesc){.floor = TESSERA_FLOOR_GROUND},
                             (TesseraViewDesc){.width = 64, .height = 64, .fov = 90},
                             (TesseraSequenceDesc){ORBIT_OF(2), .normalize = true}),
                    &take.error);
    json_t *root = poses_load(take_save_poses(TESSERA_POSES_NERFSTUDIO));
    const json_t *frame = json_array_get(json_object_get(root, "frames"), 1);
    assert_json(root, "camera_angle_x", "1.5708");
    assert_json(root, "fl_y", "32.0");
    assert_json(root, "aabb", "[[-0.5, -0.5, -0.375], [0.5, 0.5, 0.375]]");
    assert_json(root, "scale", "0.5");
    assert_json(root, "offset", "[0.0, 0.0, -0.375]");
    assert_json(root, "objects", "{\"1\": \"low\", \"2\": \"tall\", \"3\": \"floor\"}");
    assert_json(root, "materials", "{\"1\": \"clay\", \"2\": \"floor\"}");
    assert_json(frame, "file_path", "\"images/1.png\"");
    assert_json(frame, "camera_angle_x", "1.5708");
    assert_json(frame, "time", "absent");
    json_decref(root);
    root = poses_load(take_save_poses(TESSERA_POSES_NERF));
    assert_json(json_array_get(json_object_get(root, "frames"), 0), "file_path", "\"images/0\"");
    json_decref(root);
}

static void lenses_that_differ_stand_in_their_frames(void **state) {
    (void)state;
    document_set("cameras", "[{'type': 'perspective', 'perspective': {'yfov': 1}},"
                            " {'type': 'orthographic', 'orthographic': {'xmag': 2, 'ymag': 2}}]");
    document_set("nodes", "[{'camera': 0}, {'camera': 1}]");
    take_load(document_save());
    take_make((TesseraViewDesc){.width = 8, .height = 8},
              (TesseraSequenceDesc){.views = TESSERA_VIEWS_CAMERAS});
    json_t *root = poses_load(take_save_poses(TESSERA_POSES_NERFSTUDIO));
    const json_t *frames = json_object_get(root, "frames");
    assert_json(root, "fl_x", "absent");
    assert_json(json_array_get(frames, 0), "fl_x", "7.32195");
    assert_json(json_array_get(frames, 1), "pixels_per_unit_x", "2.0");
    json_decref(root);
}

static void paths_lead_from_the_files_folder(void **state) {
    (void)state;
    take_load(document_save());
    take_make((TesseraViewDesc){0}, (TesseraSequenceDesc){0});
    assert_int_equal(mkdir(scratch_path("a.b"), 0777), 0);
    const char *image = scratch_path("a.b/0.png"), *depth = scratch_path("0_depth.png");
    const char *path = scratch_path("a/new/poses.json");
    TesseraPosesDesc desc = {sizeof desc, TESSERA_POSES_NERF, &image, &depth, "[1]"};
    assert_succeeds(tessera_sequence_save_poses(take.sequence, path, &desc, &take.error),
                    &take.error);
    desc.note = "[";
    assert_false(tessera_sequence_save_poses(take.sequence, path, &desc, &take.error));
    assert_string_equal(take.error.field, "note");
    assert_false(tessera_sequence_save_poses(take.sequence, path, NULL, &take.error));
    assert_string_equal(take.error.field, "image_paths");
    json_t *root = poses_load(path);
    const json_t *frame = json_array_get(json_object_get(root, "frames"), 0);
    assert_json(frame, "file_path", "\"../../a.b/0\"");
    assert_json(frame, "depth_file_path", "\"../../0_depth.png\"");
    assert_json(root, "tessera", "[1]");
    json_decref(root);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        take_test(each_dialect_gives_its_lens),
        take_test(a_principal_point_moves_the_picture),
        take_test(what_is_passed_over_gets_a_warning),
        take_test(a_bad_file_is_refused_by_its_cause),
        take_test(the_file_holds_what_its_readers_need),
        take_test(lenses_that_differ_stand_in_their_frames),
        take_test(paths_lead_from_the_files_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
