/* The formats that Assimp reads, in a process of its own. They hold for Assimp 5.2 to 6. */
#include <signal.h>
#include <stdio.h>

#include "base/parallel.h"
#include "models/stage.h"

#define OFF_SQUARE "OFF\n4 1 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n"
#define WIDE_LENS "<xfov>90</xfov><aspect_ratio>2</aspect_ratio>"
#define FOV_OF_A_HALF 53.1301 /* Twice the angle whose tangent is 1/2. */

#define COLLADA(lens, count, place)                                                                \
    "<COLLADA version='1.4.1'><library_cameras><camera id='c' name='c'><optics><technique_common>" \
    "<perspective>" lens "</perspective></technique_common>"                                       \
    "</optics></camera></library_cameras><library_geometries><geometry id='g'><mesh>"              \
    "<source id='p'><float_array id='a' count='" count "'>0 0 0 1 0 0 0 1 0</float_array>"         \
    "<technique_common><accessor source='#a' count='3' stride='3'><param name='X'/>"               \
    "<param name='Y'/><param name='Z'/></accessor></technique_common></source>"                    \
    "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices><triangles count='1'>"    \
    "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh></geometry>"  \
    "</library_geometries><library_visual_scenes><visual_scene id='s'>"                            \
    "<node id='one'>" place "<instance_geometry url='#g'/></node>"                                 \
    "<node id='two'>" place "<translate>0 0 7</translate><instance_geometry url='#g'/></node>"     \
    "<node id='eye'><translate>1 2 3</translate><instance_camera url='#c'/></node>"                \
    "</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#s'/></scene>"      \
    "</COLLADA>"

static void collada_nodes_share_meshes_and_carry_cameras(void **state) {
    (void)state;
    stage_load(scratch_write_text("pair.dae", COLLADA(WIDE_LENS, "9", "")));
    assert_int_equal(stage.scene.meshes.count, 1);
    assert_int_equal(stage.scene.instances.count, 2);
    const Instance *second = &stage.scene.instances.items[1];
    assert_vec3(second->to_world.origin, 0, 0, 7);
    assert_string_equal(stage.scene.label_names.items[second->label - 1], "two");
    const SceneCamera *camera = &stage.scene.cameras.items[0];
    assert_vec3(camera->to_world.origin, 1, 2, 3);
    assert_vec3(camera->to_world.z, 0, 0, -1);
    assert_near(camera->fov, FOV_OF_A_HALF, 1e-3);
}

static void a_collada_lens_takes_any_of_its_forms(void **state) {
    (void)state;
    static const char *const TEXTS[] = {
        COLLADA("<xfov>90</xfov><yfov sid='y'>53.1301</yfov>", "9", ""),
        COLLADA("<yfov>53.1301</yfov><aspect_ratio>2</aspect_ratio>", "9", ""),
        COLLADA("<yfov>53.1301</yfov>", "9", ""),
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        stage_load(scratch_write_text("lens.dae", TEXTS[i]));
        assert_int_equal(stage.scene.cameras.count, 1);
        assert_near(stage.scene.cameras.items[0].fov, FOV_OF_A_HALF, 1e-3);
        assert_near(stage.scene.cameras.items[0].aspect, i < 2 ? 2 : 0, 1e-4);
    }
}

static void far_nodes_are_brought_to_the_origin(void **state) {
    (void)state;
    stage_load(scratch_write_text("far.dae",
                                  COLLADA(WIDE_LENS, "9", "<translate>5400000 0 0</translate>")));
    const Vec3 corner =
        affine_point(&stage.scene.instances.items[1].to_world, mesh_of(0)->positions[1]);
    assert_near(corner.x, 0, 8);
    assert_near(corner.x + stage.scene.origin[0], 5400001, 1e-6);
    assert_near(stage.scene.cameras.items[0].to_world.origin.x + stage.scene.origin[0], 1, 0);
}

static void fbx_keeps_its_axes_its_unit_and_its_lens(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "part.fbx",
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: {\nProperties70: {\n"
        "P: \"UpAxis\", \"int\", \"Integer\", \"\",2\nP: \"FrontAxis\", \"int\", \"Integer\", "
        "\"\",1\n"
        "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",100\n}\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: "
        "0,0,0,6,0,0,0,1,0\n}\n"
        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: 2, \"Model::part\", \"Mesh\" "
        "{\nVersion: 232\n}\n"
        "NodeAttribute: 3, \"NodeAttribute::eye\", \"Camera\" {\nProperties70: {\n"
        "P: \"AspectWidth\", \"double\", \"Number\", \"\",2\nP: \"FieldOfView\", \"FieldOfView\", "
        "\"\", \"A\",90\n}\n}\n"
        "Model: 4, \"Model::eye\", \"Camera\" {\nVersion: 232\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",4,0\nC: \"OO\",3,4\n}\n"));
    assert_true(stage.scene.z_up);
    assert_vec3(shape_bounds(&stage.scene, shape_at(0)).high, 6, 1, 0);
    assert_near(stage.scene.cameras.items[0].fov, FOV_OF_A_HALF, 1e-3);
}

static void a_file_that_harms_assimp_is_bad_input(void **state) {
    (void)state;
    assert_refused(scratch_write_text("bad.dae", COLLADA(WIDE_LENS, "2000000000", "")),
                   "claims 2000000000 values");
    assert_refused(scratch_write_text("bad.fbx", "Not a model at all"), "bad.fbx: ");
    /* A node within itself makes Assimp recurse until its stack or its memory ends. */
    assert_refused(
        scratch_write_text("loop.dae", COLLADA(WIDE_LENS, "9", "<instance_node url='#one'/>")),
        "loop.dae: ");
    assert_refused(scratch_write_text("huge.off", "nOFF\n3\n1000000000 1 0\n0 0 0\n"),
                   "huge.off: ");
}

static void an_off_file_is_whole_or_refused(void **state) {
    (void)state;
    static const char *const HEADERS[] = {"OFF\n4 2 0\n", "OFF4 2 0\n",
                                          "# A square\r\nOFF\r\n# Counts\r\n4 2 5\r\n\r\n"};
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++) {
        char text[128];
        const size_t size = (size_t)snprintf(
            text, sizeof text, "%s0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2\n3 0 2 3", HEADERS[i]);
        stage_load(scratch_write("square.off", text, size));
        assert_int_equal(mesh_of(0)->triangle_count, 2);
        for (size_t length = strlen(HEADERS[i]); length < size; length++) {
            assert_refused(scratch_write("cut.off", text, length), "cut off");
        }
    }
}

#define OFF_START "OFF\n4 2 0\n0 0 0\n1 0 0\n# Halfway\n1 1 0\n0 1 0\n3 0 1 2\n"

static void no_off_face_is_lost_in_silence(void **state) {
    (void)state;
    stage_load(scratch_write_text("a.off", OFF_START " \t\r\n  # The other\n3 0 2 3\n"));
    assert_int_equal(mesh_of(0)->triangle_count, 2);
    assert_vec3(mesh_of(0)->positions[mesh_of(0)->indices[2]], 1, 1, 0);
    assert_int_equal(stage.warnings.list.count, 0);
    stage_load(scratch_write_text("a.off", OFF_START "10 0 1 2 3 0 1 2 3 0 1\n"));
    assert_int_equal(mesh_of(0)->triangle_count, 1);
    assert_warned("more than 9 corners");
    assert_refused(scratch_write_text("a.off", OFF_START "3 0 2 4\n"),
                   "a.off:9: the index 4 is out of range");
    assert_refused(scratch_write_text("a.off", "OFF\n3 1\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"),
                   "a.off:2: expected the counts");
}

static void other_cut_off_files_are_named_as_such(void **state) {
    (void)state;
    static const char SCENE[] = COLLADA(WIDE_LENS, "9", "");
    assert_refused(scratch_write("cut.dae", SCENE, sizeof SCENE / 2), "is cut off");
    assert_refused(scratch_write_text("cut.3mf", "PK\3\4 and no more"), "is cut off");
    /* Of versions 7400 and 7500: a record that ends at byte 60, and then the null one. */
    for (int wide = 0; wide < 2; wide++) {
        uint8_t records[100] = "Kaydara FBX Binary  \0\x1a";
        memcpy(records + 23, (uint32_t[]){7400 + 100 * wide, 60}, 2 * sizeof(uint32_t));
        for (size_t length = 20; length < sizeof records; length += 5) {
            assert_refused(scratch_write("cut.fbx", records, length), "cut.fbx: ");
            assert_int_equal(strstr(stage.error.message, "is cut off") != NULL,
                             length < (wide ? 68U : 64U));
        }
    }
}

static bool square_load(void *path, size_t index, Error *error) {
    (void)index;
    Scene scene = scene_empty();
    Warnings warnings = {.strict = true};
    const bool ok = import_scene(path, (ImportOptions){.warnings = &warnings}, &scene, error) &&
                    (scene.meshes.items[0].triangle_count == 2 ||
                     error_set(error, STATUS_BAD_INPUT, "is no square"));
    scene_free(&scene);
    return ok;
}

static void a_host_may_have_threads_and_ignore_its_children(void **state) {
    (void)state;
    Error error;
    Workers *workers = workers_create(4, &error);
    assert_succeeds(workers != NULL, &error);
    workers_enter(workers);
    assert_true(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    const bool ok =
        parallel_try(8, square_load, (void *)scratch_write_text("square.OFF", OFF_SQUARE), &error);
    assert_refused(
        scratch_write_text("loop.dae", COLLADA(WIDE_LENS, "9", "<instance_node url='#one'/>")),
        "loop.dae: ");
    assert_true(signal(SIGCHLD, SIG_DFL) != SIG_ERR);
    workers_enter(NULL);
    workers_destroy(workers);
    assert_succeeds(ok, &error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(collada_nodes_share_meshes_and_carry_cameras),
        stage_test(a_collada_lens_takes_any_of_its_forms),
        stage_test(far_nodes_are_brought_to_the_origin),
        stage_test(fbx_keeps_its_axes_its_unit_and_its_lens),
        stage_test(a_file_that_harms_assimp_is_bad_input),
        stage_test(an_off_file_is_whole_or_refused),
        stage_test(no_off_face_is_lost_in_silence),
        stage_test(other_cut_off_files_are_named_as_such),
        stage_test(a_host_may_have_threads_and_ignore_its_children),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
