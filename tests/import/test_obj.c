/* OBJ files as exporters write them. */
#include <stdio.h>

#include "models/stage.h"

#define CORNERS "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define SQUARE "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"

static void obj_load(const char *library, const char *text) {
    scratch_write_text("it.mtl", library);
    stage_load(scratch_write_text("it.obj", text));
}

static Vec3 corner_of(size_t shape, size_t corner) {
    return mesh_of(shape)->positions[mesh_of(shape)->indices[corner]];
}

static const char *label_of(size_t shape) {
    assert_true(shape_at(shape)->label > 0);
    return stage.scene.label_names.items[shape_at(shape)->label - 1];
}

static void every_spelling_gives_the_same_triangle(void **state) {
    (void)state;
    static const char *const TEXTS[] = {
        "v 0 0 0\nv 0.5 0 0\nv 0 -2 0\nf 1 2 3",
        "\xef\xbb\xbf  v 0 0 0\r\n\tv .5 0 0 # two\r\n\r\nv 0 -2. 0\r\n f 1 2 3#face\r\n\x1a",
        "V 0 0 0\rV +5E-1 0 0\rV 0 -2 0\rF -3 -2 -1\r",
        "v 0 0 0\nv 0,5 0 0\nv 0 \\\n-2 0\nf 1 2\\\r\n3\n",
        "v 0 0 0\nv nan nan nan\nv 0.5 0 0\nv 0 -2 0\nf 1 3 4\n",
        "f 1 2 3\nv 0 0 0 1\nv 1 0 0 2\nv 0 -1 0 0.5\n",
        ("v 0 0 0\nv 0.5 0 0\nv 0 -2 0\nvn -nan(ind) 1.#QNAN inf\nvt 0\ns off\nf 1/0/0 2/1/1 "
         "3//-2\n"),
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        obj_load("", TEXTS[i]);
        assert_int_equal(stage.warnings.list.count, 0);
        assert_int_equal(mesh_of(0)->triangle_count, 1);
        assert_vec3(corner_of(0, 1), 0.5, 0, 0);
        assert_vec3(corner_of(0, 2), 0, -2, 0);
    }
}

static void errors_give_the_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {CORNERS "f 1 2 3\n\nf 1 2 9\n", "bad.obj:6: the index 9 is out of range"},
        {CORNERS "f 1 2 -4\n", "bad.obj:4: the index -4 is out of range"},
        {CORNERS "f 0 1 2\n", "bad.obj:4: the index 0 is out of range"},
        {CORNERS "f 1 2 99999999999999999999\n", "is out of range"},
        {CORNERS "f 1 2 x\n", "bad.obj:4: expected a corner"},
        {"# one\r\nv 0 \\\r\n 0 0\r\nv 0 zero 0\r\n",
         "bad.obj:4: expected a number, but found \"zero\""},
        {"v 0 0\nv 0 0 0\n", "bad.obj:1: expected a number, but the line ends"},
        {CORNERS "v nan 0 0\nv 0 1e30 0\nf 1 2 5\n", "bad.obj:5: a position is not finite"},
        {CORNERS "f 1 2 3\nv 1 0", "bad.obj:5: the file is cut off"},
        {CORNERS "f 1 2 3\nf 1 2", "bad.obj:5: the file is cut off"},
        {CORNERS "f 1/1/1 2/2/2 3/3", "bad.obj:4: the file is cut off"},
        {CORNERS "f 1/1 2/2 3/", "cut off"},
        {CORNERS "l 1 2 3\n", "has no faces"},
        {"This is a letter, and no model at all.\n", "has no faces"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_refused(scratch_write_text("bad.obj", CASES[i][0]), CASES[i][1]);
    }
    assert_refused(scratch_write("wide.obj", "\xff\xfev\0 \0", 6), "UTF-16");
    static const char UNFINISHED[8192] = CORNERS "f 1 2 3\n";
    assert_refused(scratch_write("part.obj", UNFINISHED, sizeof UNFINISHED), "cut off");

    scratch_write_text("bad.mtl", "newmtl a\n\nKd 1 red 0\n");
    assert_false(stage_try(scratch_write_text("bad.obj", "mtllib bad.mtl\n" CORNERS "f 1 2 3\n")));
    assert_contains(stage.error.message, "bad.mtl:3: expected a number");
}

static void a_library_may_write_numbers_as_source_code_does(void **state) {
    (void)state;
    static const char *const LIBRARIES[] = {
        "newmtl a\nKd 0.5, 0.25, 0.125\nd 0.75;\n",
        "newmtl a\nKd 0.5f 0.25F 0.125f;\nd 0.75f",
        "newmtl a\nKd 0.5 0.25 0.125 // brown\nd 0.75 // clear\n",
    };
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++) {
        obj_load(LIBRARIES[i], "mtllib it.mtl\nusemtl a\n" CORNERS "f 1 2 3\n");
        const Rgb colour = stage.scene.materials.items[shape_at(0)->material].colour.value;
        assert_vec3(vec3(colour.r, colour.g, colour.b), 0.5, 0.25, 0.125);
        assert_true(shape_at(0)->alpha.value.r == 0.75f);
        assert_int_equal(stage.warnings.list.count, strstr(LIBRARIES[i], "//") != NULL);
    }
}

static void nothing_is_dropped_in_silence(void **state) {
    (void)state;
    obj_load("Kd 1 0 0\nnewmtl a\nglow 1\n",
             "mtllib it.mtl\n" CORNERS "vt 0 0\nusemtl b\nf 1/1 2/2 3/1\nvx 1\nl 1 2\nsurf 0 1\n");
    static const char *const PARTS[] = {"before the first newmtl",
                                        "\"glow\"",
                                        "\"vx\"",
                                        "lines",
                                        "free-form",
                                        "1 texture coordinates",
                                        "\"b\" is in no library"};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
        assert_warned(PARTS[i]);
    }
    assert_contains(stage.warnings.list.items[1].place, "it.mtl:3");
}

static void libraries_and_names_may_hold_spaces(void **state) {
    (void)state;
    scratch_write_text("my other.mtl",
                       "newmtl Material #2\nKd 0.25\nnewmtl Blue # sky\nKd 0 0 1\n");
    obj_load("newmtl Material #1\nKd 0.5\n", CORNERS
             "usemtl Material #1\nf 1 2 3\nusemtl Material #2\nf 1 2 3\nusemtl blue\nf 1 2 3\n"
             "mtllib it.mtl my other.mtl # both\nmtllib IT.MTL\n");
    assert_int_equal(stage.warnings.list.count, 0);
    assert_rgb(material_of(0)->colour.value, 0.5, 0.5, 0.5, 0);
    assert_rgb(material_of(1)->colour.value, 0.25, 0.25, 0.25, 0);
    assert_rgb(material_of(2)->colour.value, 0, 0, 1, 0);
    assert_string_equal(stage.scene.material_names.items[shape_at(1)->material], "Material #2");
}

static void vertex_colours_may_be_bytes_or_partial(void **state) {
    (void)state;
    obj_load("", "o bare\n" CORNERS
                 "f 1 2 3\no painted\nv 0 0 1 255 128 1\nv 1 0 1\nv 0 1 1 0 0 1\nf 4 5 6\n");
    assert_null(mesh_of(0)->colours);
    assert_near(material_of(0)->colour.value.r, 0.62, 1e-6);
    assert_true(material_of(1)->vertex_colours);
    assert_rgb(mesh_of(1)->colours[0].colour, 1, 0.21586, 0.0003, 1e-4);
    assert_rgb(mesh_of(1)->colours[1].colour, 1, 1, 1, 0);
}

static void labels_are_objects_or_else_groups(void **state) {
    (void)state;
    obj_load("", CORNERS "o a\ng x\nf 1 2 3\ng y\nf 1 2 3\no b c\nf 1 2 3\no a\nf 1 2 3\n");
    assert_int_equal(stage.scene.shapes.count, 2);
    assert_int_equal(mesh_of(0)->triangle_count, 3);
    assert_string_equal(label_of(0), "a");
    assert_string_equal(label_of(1), "b c");
    obj_load("", CORNERS "o all\nf 1 2 3\ng x\nf 1 2 3\n");
    assert_string_equal(label_of(0), "it.obj");
    assert_string_equal(label_of(1), "x");
}

static void the_twin_that_faces_the_ray_wins(void **state) {
    (void)state;
    static const char *const TEXTS[] = {
        "mtllib it.mtl\n" SQUARE "usemtl back\nf 4 3 2 1\nusemtl front\nf 1 2 3 4\n",
        "mtllib it.mtl\n" SQUARE SQUARE
        "vn 0 0 1\nusemtl front\nf 1//1 2//1 3//1 4//1\nusemtl back\nf 6//1 5//1 8//1 7//1\n",
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        obj_load("newmtl front\nKd 0.8 0 0\nnewmtl back\nKd 0 0 0.4\n", TEXTS[i]);
        const Rgb front = stage_radiance(view_from(0.1, 0.3, 1, 1), 256);
        assert_rgb(front, 0.8, 0, 0, 0.02);
        StageSetup behind = view_from(0.1, 0.3, -1, 1);
        behind.look_at[5] = 0;
        const Rgb back = stage_radiance(behind, 256);
        assert_rgb(back, 0, 0, 0.4, 0.02);
    }
    obj_load("", SQUARE "f 4 3 2 1\nf 1 2 3 4\n");
    assert_false(shape_at(0)->has_twin); /* They look alike, so rays need no test. */
}

static void a_twin_is_chosen_for_reflected_rays_too(void **state) {
    (void)state;
    obj_load("newmtl front\nKd 0\nKe 1 0 0\nnewmtl back\nKd 0\nKe 0 0 1\nnewmtl mirror\nKd 0\nKs "
             "1\nillum 5\n",
             "mtllib it.mtl\n" SQUARE "usemtl front\nf 1 2 3 4\nusemtl back\nf 4 3 2 1\n"
             "v -1 -1 -2\nv 1 -1 -2\nv 0 1 -2\nusemtl mirror\nf 5 6 7\n");
    const Rgb seen = stage_radiance(view_from(0.1, 0.3, -1, 0), 64);
    assert_rgb(seen, 0, 0, 1, 0.01);
}

static void a_model_is_never_wholly_invisible(void **state) {
    (void)state;
    static const struct {
        const char *library;
        float opacities[2];
    } CASES[] = {
        {"newmtl a\nd 1\nTr 1\nnewmtl b\nTr 0.25\n", {1, 0.75f}},
        {"newmtl a\nTr 1\nnewmtl b\nTr 0.25\n", {1, 0.25f}},
        {"newmtl a\nd 0\nnewmtl b\nd 0\n", {1, 1}},
        {"newmtl a\nTr 1\nnewmtl b\nTr 0\n", {0, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        obj_load(CASES[i].library,
                 "mtllib it.mtl\n" CORNERS "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n");
        assert_near(shape_at(0)->alpha.value.r, CASES[i].opacities[0], 0);
        assert_near(shape_at(1)->alpha.value.r, CASES[i].opacities[1], 0);
    }
}

/* The values are Assimp 5.2's, on which the cameras in released checkpoints rest. */
static void numbers_keep_their_released_bits(void **state) {
    (void)state;
    obj_load("", "v 1.6180339 3.3e-3 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    assert_true(corner_of(0, 0).x == 1.0f + 0.6180339f);
    assert_true(corner_of(0, 0).y == (3.0f + 0.3f) * 1e-3f);
}

static void many_objects_and_warnings_are_all_kept(void **state) {
    (void)state;
    enum {
        COUNT = 40000
    };
    FILE *file = fopen(scratch_path("many.obj"), "w");
    assert_non_null(file);
    for (int i = 0; i < COUNT; i++) {
        assert_true(fprintf(file, "o part%d\nodd%d\n" CORNERS "f -3 -2 -1\n", i, i % (COUNT / 2)) >
                    0);
    }
    assert_int_equal(fclose(file), 0);
    stage_load(scratch_path("many.obj"));
    assert_string_equal(label_of(COUNT - 1), "part39999");
    assert_int_equal(stage.warnings.list.count, COUNT / 2);
    assert_int_equal(stage.warnings.list.items[COUNT / 2 - 1].count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(every_spelling_gives_the_same_triangle),
        stage_test(errors_give_the_line),
        stage_test(a_library_may_write_numbers_as_source_code_does),
        stage_test(nothing_is_dropped_in_silence),
        stage_test(libraries_and_names_may_hold_spaces),
        stage_test(vertex_colours_may_be_bytes_or_partial),
        stage_test(labels_are_objects_or_else_groups),
        stage_test(the_twin_that_faces_the_ray_wins),
        stage_test(a_twin_is_chosen_for_reflected_rays_too),
        stage_test(a_model_is_never_wholly_invisible),
        stage_test(numbers_keep_their_released_bits),
        stage_test(many_objects_and_warnings_are_all_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
