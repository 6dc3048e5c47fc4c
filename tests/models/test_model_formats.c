/* Geometry, files and refusals of the formats that Assimp reads. */
#include <stdio.h>
#include <sys/stat.h>

#include "models/stage.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
#define PLY_HEADER(vertices, extra)                                                                \
    "ply\nformat ascii 1.0\nelement vertex " vertices "\nproperty float x\nproperty float y\n"     \
    "property float z\n" extra                                                                     \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"

#define COLLADA(count)                                                                             \
    "<COLLADA version='1.4.1'><library_cameras><camera id='c' name='c'><optics><technique_common>" \
    "<perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio></perspective></technique_common>"  \
    "</optics></camera></library_cameras><library_geometries><geometry id='g'><mesh>"              \
    "<source id='p'><float_array id='a' count='" count "'>0 0 0 1 0 0 0 1 0</float_array>"         \
    "<technique_common><accessor source='#a' count='3' stride='3'><param name='X'/>"               \
    "<param name='Y'/><param name='Z'/></accessor></technique_common></source>"                    \
    "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices><triangles count='1'>"    \
    "<input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh></geometry>"  \
    "</library_geometries><library_visual_scenes><visual_scene id='s'>"                            \
    "<node id='one'><instance_geometry url='#g'/></node>"                                          \
    "<node id='two'><translate>0 0 7</translate><instance_geometry url='#g'/></node>"              \
    "<node id='eye'><translate>1 2 3</translate><instance_camera url='#c'/></node>"                \
    "</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#s'/></scene>"      \
    "</COLLADA>"

static float area_facing_z(const Mesh *mesh) {
    float area = 0.0f;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->indices + 3 * i;
        const Vec3 origin = mesh->positions[corners[0]];
        const float z = vec3_cross(vec3_sub(mesh->positions[corners[1]], origin),
                                   vec3_sub(mesh->positions[corners[2]], origin))
                            .z;
        area += 0.5f * max_float(z, 0.0f);
    }
    return area;
}

static void a_concave_face_keeps_its_outline(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "l.obj", "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf -6 -5 -4 -3 -2 -1\n"));
    assert_near(area_facing_z(mesh_of(0)), 3, 1e-6);
    assert_true(stage.scene.is_model);
    assert_int_equal(stage.warnings.list.count, 0);
}

static void files_from_windows_find_their_library_and_textures(void **state) {
    (void)state;
    assert_int_equal(mkdir(scratch_path("Textures"), 0700), 0);
    picture_write("Textures/Old Oak.tga", 1, 1, (const uint8_t[][4]){{10, 20, 30, 255}});
    static const char *const NAMES[] = {"textures\\OLD OAK.TGA", "C:\\Users\\me\\Old Oak.tga",
                                        "\".\\Textures\\Old Oak.tga\""};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        char library[128];
        assert_true(snprintf(library, sizeof library, "\xef\xbb\xbfnewmtl oak\r\nmap_Kd %s\r\n",
                             NAMES[i]) > 0);
        scratch_write_text("my caf\xc3\xa9.mtl", library);
        stage_load(scratch_write_text(
            "TABLE.OBJ", "\xef\xbb\xbfmtllib My Caf\xc3\xa9.MTL \t\r\nusemtl oak\r\n" TRIANGLE));
        assert_int_equal(stage.warnings.list.count, 0);
        assert_int_equal(stage.scene.images.count, 1);
        assert_memory_equal(stage.scene.images.items[0].texels, "\x0a\x14\x1e", 3);
    }
}

static void a_missing_library_or_texture_is_named(void **state) {
    (void)state;
    stage_load(scratch_write_text("bare.obj", "mtllib lost.mtl\nusemtl a\n" TRIANGLE));
    assert_warned("\"lost.mtl\" is missing");
    scratch_write_text("found.mtl", "newmtl a\nKd 1 0 0\nmap_Kd lost.png\n");
    stage_load(scratch_write_text("bare.obj", "mtllib found.mtl\nusemtl a\n" TRIANGLE));
    assert_warned("lost.png");
    assert_int_equal(material_of(0)->colour.texture, NO_INDEX);
}

static void stl_stands_on_z_and_its_normals_are_not_trusted(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "part.stl", "solid a\nfacet normal 1 0 0\nouter loop\nvertex 0 0 0\nvertex 4 0 0\n"
                    "vertex 0 1 0\nendloop\nendfacet\nendsolid a\nsolid empty\nendsolid empty\n"));
    assert_true(stage.scene.z_up);
    assert_null(mesh_of(0)->normals);
    assert_near(area_facing_z(mesh_of(0)), 2, 0);
    stage_apply((StageSetup){0});
    assert_near(stage.shot.look_at[8], 1, 0);
}

static void ply_vertex_colours_are_decoded_from_srgb(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "scan.ply", PLY_HEADER("3", "property uchar red\nproperty uchar green\nproperty uchar "
                                    "blue\n") "0 0 0 255 128 0\n1 0 0 255 128 0\n0 1 0 255 128 "
                                              "0\n3 0 1 2\n"));
    assert_true(material_of(0)->vertex_colours);
    assert_rgb(material_of(0)->colour.value, 1, 1, 1, 0);
    assert_rgb(mesh_of(0)->colours[0].colour, 1, 0.21586, 0, 1e-4);
}

static void collada_nodes_share_meshes_and_carry_cameras(void **state) {
    (void)state;
    stage_load(scratch_write_text("pair.dae", COLLADA("9")));
    assert_int_equal(stage.scene.meshes.count, 1);
    assert_int_equal(stage.scene.instances.count, 2);
    assert_vec3(stage.scene.instances.items[1].to_world.origin, 0, 0, 7);
    const SceneCamera *camera = &stage.scene.cameras.items[0];
    assert_vec3(camera->to_world.origin, 1, 2, 3);
    assert_vec3(camera->to_world.z, 0, 0, -1);
    assert_near(camera->fov, 53.1301, 1e-3); /* Twice the angle whose tangent is 1/2. */
}

static void fbx_says_which_axis_is_up(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "part.fbx",
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        "GlobalSettings: {\nProperties70: {\nP: \"UpAxis\", \"int\", \"Integer\", \"\",2\n}\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: "
        "0,0,0,6,0,0,0,1,0\n}\n"
        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: 2, \"Model::part\", \"Mesh\" "
        "{\nVersion: 232\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n"));
    assert_true(stage.scene.z_up);
    assert_near(area_facing_z(mesh_of(0)), 3, 0);
}

static void bad_models_are_refused(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"bad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "out of range"},
        {"bad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3\n", "has no faces"},
        {"bad.obj", "This is a letter, and no model at all.\n", "has no faces"},
        {"bad.obj", "v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not finite"},
        {"bad.ply", PLY_HEADER("3", "") "0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n",
         "index 7 is out of range"},
        {"bad.ply", PLY_HEADER("3", "") "0.0 0.0 0.0\n1.0 0.0 0.0\n0.0 1.0 0.0\n3 0", "cut off"},
        {"bad.ply", PLY_HEADER("2000000000", ""), "cut off"},
        {"bad.stl", "solid a\nfacet normal 0 0 1\nouter loop\n", "cut off"},
        {"bad.dae", COLLADA("2000000000"), "claims 2000000000 values"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_refused(scratch_write_text(CASES[i][0], CASES[i][1]), CASES[i][2]);
    }
    assert_refused(scratch_write("wide.obj", "\xff\xfev\0 \0", 6), "UTF-16");
    assert_refused(scratch_path("absent.stl"), "No such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(a_concave_face_keeps_its_outline),
        stage_test(files_from_windows_find_their_library_and_textures),
        stage_test(a_missing_library_or_texture_is_named),
        stage_test(stl_stands_on_z_and_its_normals_are_not_trusted),
        stage_test(ply_vertex_colours_are_decoded_from_srgb),
        stage_test(collada_nodes_share_meshes_and_carry_cameras),
        stage_test(fbx_says_which_axis_is_up),
        stage_test(bad_models_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
