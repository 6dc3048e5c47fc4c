/* Hierarchies, instances, cameras and lights. */
#include "models/document.h"

#define QUARTER_TURN_ABOUT_Y "[0, 0.70710678, 0, 0.70710678]"

static void a_child_is_scaled_turned_and_moved_before_its_parent(void **state) {
    (void)state;
    document_set("nodes", "[{'mesh': 0, 'scale': [-2, 1, 1], 'rotation': " QUARTER_TURN_ABOUT_Y
                          ", 'translation': [1, 0, 0]},"
                          " {'children': [0], 'matrix': [3,0,0,0, 0,3,0,0, 0,0,3,0, 0,5,0,1]}]");
    document_load();
    assert_vec3(affine_point(&shape_at(0)->transform, vec3(1, 0, 0)), 3, 5, 6);
}

static void only_the_default_scene_is_shown(void **state) {
    (void)state;
    document_set("nodes",
                 "[{'mesh': 0}, {'children': [2]}, {'mesh': 0, 'translation': [7, 0, 0]}]");
    document_set("scenes", "[{'nodes': [0]}, {'nodes': [1]}]");
    document_set("scene", "1");
    document_load();
    assert_int_equal(stage.scene.shapes.count, 1);
    assert_int_equal(stage.scene.instances.count, 0);
    assert_vec3(shape_at(0)->transform.origin, 7, 0, 0);
}

static void a_hidden_node_hides_its_children_and_lights_but_not_cameras(void **state) {
    (void)state;
    document_set("cameras/0", "{'type': 'perspective', 'perspective': {'yfov': 1}}");
    document_set("extensions/KHR_lights_punctual/lights/0", "{'type': 'point'}");
    document_set("nodes",
                 "[{'children': [1]}, {'mesh': 0, 'camera': 0}, {'mesh': 0, 'name': 'a'}]");
    document_set("nodes/0/extensions/KHR_node_visibility/visible", "false");
    document_set("nodes/1/extensions", "{'KHR_node_visibility': {'visible': true},"
                                       " 'KHR_lights_punctual': {'light': 0}}");
    document_load();
    assert_int_equal(stage.scene.shapes.count, 1);
    assert_string_equal(stage.scene.label_names.items[shape_at(0)->label - 1], "a");
    assert_int_equal(stage.scene.instances.count + stage.scene.sources.count, 0);
    assert_int_equal(stage.scene.cameras.count, 1);
}

static void a_mesh_on_several_nodes_is_stored_once(void **state) {
    (void)state;
    document_set("nodes/1", "{'mesh': 0, 'translation': [0, 2, 0]}");
    document_load();
    assert_int_equal(stage.scene.meshes.count, 1);
    assert_int_equal(shape_at(0)->object, 0);
    assert_int_equal(stage.scene.instances.count, 2);
    assert_vec3(stage.scene.instances.items[1].to_world.origin, 0, 2, 0);
}

/* In the file's coordinates. */
static void assert_placed(const Affine *transform, Vec3 point, double x, double y, double z) {
    const Vec3 near = affine_point(transform, point);
    assert_near(near.x + stage.scene.origin[0], x, 1e-4);
    assert_near(near.y + stage.scene.origin[1], y, 1e-4);
    assert_near(near.z + stage.scene.origin[2], z, 1e-4);
}

static void only_a_model_that_is_far_out_is_recentred(void **state) {
    (void)state;
    document_set("cameras/0", "{'type': 'perspective', 'perspective': {'yfov': 1}}");
    document_set("nodes", "[{'mesh': 0, 'translation': [40, 0, 0]},"
                          " {'camera': 0, 'translation': [4000000.01, 5000000.02, 3]}]");
    document_load();
    assert_vec3(shape_at(0)->transform.origin, 40, 0, 0);
    document_set("nodes/0/translation", "[4000000.03, 5000000.04, 0]");
    document_load();
    assert_placed(&shape_at(0)->transform, vec3(1, 0, 0), 4000001.03, 5000000.04, 0);
    assert_placed(&stage.scene.cameras.items[0].to_world, vec3(0, 0, 0), 4000000.01, 5000000.02, 3);
}

static void far_vertices_are_turned_in_double_precision(void **state) {
    (void)state;
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 3,
                 (float[]){5e6f, 0, 0, 5000001, 0, 0, 5e6f, 1, 0});
    const char *const turned =
        "{'mesh': 0, 'matrix': [0.6,0.8,0,0, -0.8,0.6,0,0, 0,0,1,0, 0,0,0,1]}";
    document_set("nodes/0", turned);
    document_load();
    assert_placed(&shape_at(0)->transform, mesh_of(0)->positions[1], 3000000.6, 4000000.8, 0);
    document_set("nodes/1", turned);
    document_load();
    assert_placed(&stage.scene.instances.items[1].to_world, mesh_of(0)->positions[1], 3000000.6,
                  4000000.8, 0);
}

static void a_flattened_node_is_drawn_and_a_collapsed_one_is_not(void **state) {
    (void)state;
    document_set("nodes", "[{'mesh': 0, 'scale': [1, 1, 0]}, {'mesh': 0, 'scale': [0, 0, 0]}]");
    document_set("materials/0/emissiveFactor", "[1, 1, 1]");
    document_load();
    assert_int_equal(stage.scene.shapes.count, 1);
    assert_near(stage_radiance(view_from(0.2, 0.2, 1, 0), 1).r, 1, 1e-5);
}

static void gpu_instances_apply_within_their_node(void **state) {
    (void)state;
#define INSTANCE "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/"
    document_set("nodes/0/scale", "[2, 2, 2]");
    document_add(INSTANCE "TRANSLATION", F32, "VEC3", 2, (float[]){0, 0, 0, 0, 1, 0});
    document_add(INSTANCE "SCALE", F32, "VEC3", 2, (float[]){1, 1, 1, 3, 1, 1});
    document_add(INSTANCE "ROTATION", I8, "VEC4", 2, (int8_t[]){0, 0, 0, 127, 0, 90, 0, 90});
    document_set("accessors/3/normalized", "true");
    document_load();
    assert_int_equal(stage.scene.instances.count, 2);
    assert_vec3(affine_point(&stage.scene.instances.items[1].to_world, vec3(1, 0, 0)), 0, 2, -6);
}

static void cameras_keep_the_files_order_and_ignore_scale(void **state) {
    (void)state;
    document_set("cameras", "[{'name': 'wide', 'type': 'perspective', 'perspective': {'yfov': "
                            "1.5707963, 'aspectRatio': 2}},"
                            " {'type': 'orthographic', 'orthographic': {'xmag': 3, 'ymag': 2}}]");
    document_set("nodes/1", "{'camera': 1, 'name': 'plan'}");
    document_set("nodes/2",
                 "{'camera': 0, 'scale': [5, 5, 5], 'rotation': " QUARTER_TURN_ABOUT_Y "}");
    document_load();
    const SceneCamera *cameras = stage.scene.cameras.items;
    assert_string_equal(cameras[0].name, "wide");
    assert_near(cameras[0].fov, 90, 1e-4);
    assert_true(cameras[0].vertical_fov);
    assert_vec3(cameras[0].to_world.z, -1, 0, 0);
    assert_vec3(cameras[0].to_world.x, 0, 0, -1);
    assert_string_equal(cameras[1].name, "plan");
    assert_int_equal(cameras[1].projection, PROJECTION_ORTHOGRAPHIC);
    assert_memory_equal(cameras[1].window, ((float[]){-3, 3, -2, 2}), sizeof cameras[1].window);
}

static void a_spot_shines_along_its_nodes_minus_z(void **state) {
    (void)state;
    document_set("extensions/KHR_lights_punctual/lights/0",
                 "{'type': 'spot', 'intensity': 8, 'color': [1, 0.5, 0], 'range': 9,"
                 " 'spot': {'innerConeAngle': 0.5, 'outerConeAngle': 1}}");
    document_set("nodes/1",
                 "{'translation': [1, 2, 3], 'scale': [4, 4, 4], 'rotation': " QUARTER_TURN_ABOUT_Y
                 "}");
    document_set("nodes/1/extensions/KHR_lights_punctual/light", "0");
    document_load();
    const LightSource *spot = &stage.scene.sources.items[0];
    assert_int_equal(spot->kind, SOURCE_SPOT);
    assert_rgb(spot->strength, 8, 4, 0, 0);
    assert_vec3(spot->position, 1, 2, 3);
    assert_vec3(spot->direction, -1, 0, 0);
    assert_near(spot->cos_inner, 0.8775826, 1e-6);
    assert_near(spot->cos_outer, 0.5403023, 1e-6);
    assert_near(spot->range, 9, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        document_test(a_child_is_scaled_turned_and_moved_before_its_parent),
        document_test(only_the_default_scene_is_shown),
        document_test(a_hidden_node_hides_its_children_and_lights_but_not_cameras),
        document_test(a_mesh_on_several_nodes_is_stored_once),
        document_test(only_a_model_that_is_far_out_is_recentred),
        document_test(far_vertices_are_turned_in_double_precision),
        document_test(a_flattened_node_is_drawn_and_a_collapsed_one_is_not),
        document_test(gpu_instances_apply_within_their_node),
        document_test(cameras_keep_the_files_order_and_ignore_scale),
        document_test(a_spot_shines_along_its_nodes_minus_z),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
