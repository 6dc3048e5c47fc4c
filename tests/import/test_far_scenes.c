/* Scenes far from the origin keep their shape, and their users' coordinates. */
#include "models/stage.h"

#define PLY_TRIANGLE(type)                                                                         \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty " type " x\nproperty " type                 \
    " y\nproperty " type " z\n"                                                                    \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"                         \
    "500000.01 5400000.02 300\n500000.11 5400000.02 300\n500000.01 5400000.12 300\n3 0 1 2\n"
#define CAMERA                                                                                     \
    "LookAt 500000 5400000 301 500000 5400000 300 0 1 0 Camera \"perspective\" WorldBegin\n"
#define BAKED_MESH                                                                                 \
    "Shape \"trianglemesh\" \"point3 P\" [500000.01 5400000.02 300 500000.11 5400000.02 300 "      \
    "500000.01 5400000.12 300]\n"
#define LOCAL_MESH "Shape \"trianglemesh\" \"point3 P\" [0.01 0.02 0 0.11 0.02 0 0.01 0.12 0]\n"
#define MOVE "Translate 500000 5400000 300 "

static void assert_at(Vec3 point, double x, double y, double z) {
    assert_near(point.x + stage.scene.origin[0], x, 1e-6);
    assert_near(point.y + stage.scene.origin[1], y, 1e-6);
    assert_near(point.z + stage.scene.origin[2], z, 1e-6);
}

static Vec3 placed_vertex(size_t index) {
    const Vec3 point = affine_point(&shape_at(0)->transform, mesh_of(0)->positions[index]);
    return stage.scene.instances.count > 0
               ? affine_point(&stage.scene.instances.items[0].to_world, point)
               : point;
}

static void a_triangle_in_utm_metres_keeps_its_micrometres(void **state) {
    (void)state;
    static const char *const FILES[][2] = {
        {"a.obj", "v 0 0 0\nv 500000.01 5400000.02 300\nv 500000.11 5.40000002e6 300\nv 500000.01 "
                  "5400000.12 300\nf 2 3 4\n"},
        {"a.stl", "solid\nfacet\nouter loop\nvertex 500000.01 5400000.02 300\nvertex 500000.11 "
                  "5400000.02 300\n"
                  "vertex 500000.01 5400000.12 300\nendloop\nendfacet\nendsolid\n"},
        {"b.ply", PLY_TRIANGLE("float")},
        {"a.ply", PLY_TRIANGLE("double")},
        {"a.pbrt", CAMERA BAKED_MESH},
        {"a.pbrt", CAMERA MOVE LOCAL_MESH},
        {"a.pbrt", CAMERA "Shape \"plymesh\" \"string filename\" \"a.ply\""},
        {"a.pbrt", CAMERA "ObjectInstance \"a\" ObjectBegin \"a\" " BAKED_MESH "ObjectEnd"},
        {"a.pbrt", CAMERA "ObjectBegin \"a\" " LOCAL_MESH "ObjectEnd " MOVE "ObjectInstance \"a\""},
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        stage_load(scratch_write_text(FILES[i][0], FILES[i][1]));
        assert_at(placed_vertex(1), 500000.11, 5400000.02, 300);
        assert_at(placed_vertex(2), 500000.01, 5400000.12, 300);
    }
}

static void cameras_lights_and_textures_move_with_the_scene(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "a.pbrt", CAMERA "LightSource \"spot\" \"point3 from\" [500000.1 5400000.1 301] \"point3 "
                         "to\" [500000.1 5400000.2 301] \"float odd\" 1\n"
                         "Texture \"t\" \"spectrum\" \"checkerboard\" \"integer dimension\" 3\n"
                         "Material \"diffuse\" \"texture reflectance\" \"t\"\n" BAKED_MESH
                         "Shape \"disk\" \"float radius\" 1e7"));
    assert_at(stage.scene.cameras.items[0].to_world.origin, 500000, 5400000, 301);
    assert_at(stage.scene.sources.items[0].position, 500000.1, 5400000.1, 301);
    assert_vec3(stage.scene.sources.items[0].direction, 0, 1, 0);
    const Vec3 checked = affine_point(&stage.scene.textures.items[0].to_texture, placed_vertex(2));
    assert_near(remainder(checked.x, 2), 0.01, 1e-6);
    assert_near(remainder(checked.y, 2), 0.12, 1e-6);
    assert_int_equal(stage.warnings.list.items[0].count, 1);
}

static void near_scenes_stay_where_they_are(void **state) {
    (void)state;
    static const char *const FILES[][2] = {
        {"a.obj", "v 100.5 0 0\nv 101 0 0\nv 100 1 0\nf 1 2 3\n"},
        {"a.obj", "v 100.5 0 0\nv 900000 0 0\nv 900000 1 0\nf 1 2 3\n"},
        {"a.pbrt", CAMERA "Shape \"trianglemesh\" \"point3 P\" [100.5 0 0 101 0 0 100 1 0]"},
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        stage_load(scratch_write_text(FILES[i][0], FILES[i][1]));
        assert_memory_equal(stage.scene.origin, (double[3]){0}, sizeof stage.scene.origin);
        assert_vec3(mesh_of(0)->positions[0], 100.5, 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(a_triangle_in_utm_metres_keeps_its_micrometres),
        stage_test(cameras_lights_and_textures_move_with_the_scene),
        stage_test(near_scenes_stay_where_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
