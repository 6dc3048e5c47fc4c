/* Keys, morph weights and skins over time, and the posed copy of a scene. */
#include "models/document.h"
#include "scene/animation.h"

#define SAMPLER "animations/0/samplers/0/"
#define POINTER(text)                                                                              \
    "{'path': 'pointer', 'extensions': {'KHR_animation_pointer': {'pointer': '" text "'}}}"
#define HALF_ROOT 0.70710678f

static PosedScene posed;

static int posed_end(void **state) {
    posed_scene_free(&posed);
    return document_end(state);
}

/* With keys at 1 and 3 seconds. */
static void animate(const char *target, const char *interpolation) {
    document_set("animations/0/channels/0/target", target);
    document_set("animations/0/channels/0/sampler", "0");
    document_set(SAMPLER "interpolation", interpolation);
    document_add(SAMPLER "input", F32, "SCALAR", 2, (float[]){1, 3});
}

static void slide(const char *target) {
    animate(target, "'LINEAR'");
    document_add(SAMPLER "output", F32, "VEC3", 2, (float[]){0, 0, 0, 0, 0, 8});
}

static const Scene *at(double seconds) {
    posed_scene_free(&posed);
    assert_true(scene_pose(&stage.scene, 0, seconds, &posed, &stage.error));
    return &posed.scene;
}

/* Where the corner (1, 0, 0) of a shape is. */
static Vec3 corner(const Scene *scene, size_t index) {
    const Shape *shape = &scene->shapes.items[index];
    return affine_point(&shape->transform, scene->meshes.items[shape->mesh].positions[1]);
}

static void linear_keys_hold_at_both_ends_and_leave_the_original_at_rest(void **state) {
    (void)state;
    document_set("nodes/1", "{'children': [0], 'translation': [0, 5, 0]}");
    slide("{'node': 1, 'path': 'translation'}");
    document_load();
    assert_int_equal(stage.warnings.list.count, 0);
    assert_near(stage.scene.animations.items[0].seconds, 3, 0);
    assert_vec3(corner(at(0), 0), 1, 0, 0);
    assert_vec3(corner(at(1.5), 0), 1, 0, 2);
    assert_vec3(corner(at(9), 0), 1, 0, 8);
    assert_vec3(corner(&stage.scene, 0), 1, 5, 0);
}

static void a_step_is_taken_at_its_time_as_a_user_types_it(void **state) {
    (void)state;
    slide("{'node': 0, 'path': 'translation'}");
    document_set(SAMPLER "interpolation", "'STEP'");
    document_add(SAMPLER "input", F32, "SCALAR", 2, (float[]){0, 0.1f});
    document_load();
    assert_vec3(corner(at(0.0999), 0), 1, 0, 0);
    assert_vec3(corner(at(0.1), 0), 1, 0, 8);
}

static void cubic_tangents_are_scaled_by_the_time_between_keys(void **state) {
    (void)state;
    animate("{'node': 0, 'path': 'translation'}", "'CUBICSPLINE'");
    /* y is s squared, and z is s cubed, s seconds after the first key. */
    document_add(SAMPLER "output", F32, "VEC3", 6,
                 (float[]){9, 9, 9, 0, 0, 0, 1, 0, 0, 1, 4, 12, 2, 4, 8, 9, 9, 9});
    document_load();
    assert_vec3(corner(at(1.5), 0), 1.5, 0.25, 0.125);
    assert_vec3(corner(at(4), 0), 3, 4, 8);
}

static void a_rotation_takes_the_shorter_arc_at_an_even_pace(void **state) {
    (void)state;
    animate("{'node': 0, 'path': 'rotation'}", "'LINEAR'");
    document_add(SAMPLER "output", F32, "VEC4", 2,
                 (float[]){0, 0, 0, 1, 0, 0, -HALF_ROOT, -HALF_ROOT});
    document_load();
    assert_vec3(corner(at(1.5), 0), cos(M_PI / 8), sin(M_PI / 8), 0);
}

static void an_animated_matrix_keeps_its_other_parts(void **state) {
    (void)state;
    document_set("nodes/0/matrix", "[0,2,0,0, 3,0,0,0, 0,0,4,0, 7,7,7,1]");
    slide("{'node': 0, 'path': 'translation'}");
    document_load();
    const Affine *transform = &at(2)->shapes.items[0].transform;
    assert_vec3(affine_point(transform, vec3(1, 1, 1)), 3, 2, 8);
}

static void what_is_scaled_to_nothing_at_rest_can_grow(void **state) {
    (void)state;
    document_set("nodes/0/scale", "[0, 0, 0]");
    animate("{'node': 0, 'path': 'scale'}", "'LINEAR'");
    document_add(SAMPLER "output", F32, "VEC3", 2, (float[]){0, 0, 0, 4, 4, 4});
    document_load();
    assert_int_equal(stage.scene.shapes.count, 0);
    assert_int_equal(at(1)->shapes.count, 0);
    assert_vec3(corner(at(2), 0), 2, 0, 0);
}

static void instances_cameras_and_lights_follow_their_nodes(void **state) {
    (void)state;
    document_set("cameras/0", "{'type': 'perspective', 'perspective': {'yfov': 1}}");
    document_set("extensions/KHR_lights_punctual/lights/0", "{'type': 'point'}");
    document_set("nodes/1", "{'mesh': 0, 'camera': 0, 'name': 'cart'}");
    document_set("nodes/1/extensions/KHR_lights_punctual/light", "0");
    slide("{'node': 1, 'path': 'translation'}");
    document_load();
    const Scene *scene = at(2);
    assert_vec3(scene->instances.items[0].to_world.origin, 0, 0, 0);
    assert_vec3(scene->instances.items[1].to_world.origin, 0, 0, 4);
    assert_string_equal(scene->label_names.items[scene->instances.items[1].label - 1], "cart");
    assert_vec3(scene->cameras.items[0].to_world.origin, 0, 0, 4);
    assert_vec3(scene->sources.items[0].position, 0, 0, 4);
    assert_vec3(stage.scene.sources.items[0].position, 0, 0, 0);
}

static void weights_morph_only_their_own_node(void **state) {
    (void)state;
    document_set("nodes/1", "{'mesh': 0}");
    document_set("meshes/0/weights", "[1, 0]");
    document_add(PRIMITIVE "targets/0/POSITION", F32, "VEC3", 3, (float[9]){0, 0, 0, 1, 0, 0});
    document_add(PRIMITIVE "targets/1/POSITION", F32, "VEC3", 3, (float[9]){0, 0, 0, 0, 0, 2});
    animate("{'node': 0, 'path': 'weights'}", "'LINEAR'");
    document_add(SAMPLER "output", F32, "SCALAR", 4, (float[]){0, 0, 0.5f, 1});
    document_load();
    assert_vec3(corner(at(2), 0), 1.25, 0, 1);
    assert_vec3(corner(at(2), 1), 2, 0, 0);
    assert_vec3(corner(&stage.scene, 0), 2, 0, 0);
}

static void a_pointer_moves_a_node(void **state) {
    (void)state;
    document_set("extensionsRequired", "['KHR_animation_pointer']");
    slide(POINTER("/nodes/0/translation"));
    document_load();
    assert_int_equal(stage.warnings.list.count, 0);
    assert_vec3(corner(at(2), 0), 1, 0, 4);
    animate(POINTER("/nodes/0/rotation"), "'STEP'");
    document_add(SAMPLER "output", F32, "VEC4", 2, (float[]){0, 0, 0, 1, 0, 0, 1, 0});
    document_load();
    assert_vec3(corner(at(3), 0), -1, 0, 0);
}

static void a_pointer_sets_all_weights_or_one(void **state) {
    (void)state;
    document_set("meshes/0/weights", "[1, 0]");
    document_add(PRIMITIVE "targets/0/POSITION", F32, "VEC3", 3, (float[9]){0, 0, 0, 1, 0, 0});
    document_add(PRIMITIVE "targets/1/POSITION", F32, "VEC3", 3, (float[9]){0, 0, 0, 0, 0, 2});
    animate(POINTER("/nodes/0/weights"), "'LINEAR'");
    document_add(SAMPLER "output", F32, "SCALAR", 4, (float[]){0, 3, 0.5f, 1});
    document_load();
    assert_vec3(corner(at(2), 0), 1.25, 0, 4);
    animate(POINTER("/nodes/0/weights/1"), "'LINEAR'");
    document_load();
    assert_vec3(corner(at(2), 0), 2, 0, 3);
}

static void a_pointer_that_is_not_played_is_named(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {POINTER("/materials/0/emissiveFactor"), "\"emissiveFactor\" is left out"},
        {POINTER("/nodes/0/extensions/KHR_node_visibility/visible"), "\"visible\" is left out"},
        {POINTER("/nodes/0"), "is left out"},
        {POINTER(""), "is left out"},
        {POINTER("/nodes/1/scale"), "has nothing at /nodes/1/scale"},
        {POINTER("/nodes/99999999999999999999/scale"), "has nothing at"},
        {POINTER("/nodes/0/weights/1"), "has nothing at /nodes/0/weights/1"},
    };
    document_add(PRIMITIVE "targets/0/POSITION", F32, "VEC3", 3, (float[9]){0});
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        slide(CASES[i][0]);
        document_load();
        assert_warned(CASES[i][1]);
    }
}

static void skin_to_node_1(void) {
    document_set("nodes/0/skin", "0");
    document_set("nodes/1", "{}");
    document_set("nodes/2", "{}");
    document_set("skins/0/joints", "[2, 1]");
    document_add(ATTRIBUTE "JOINTS_0", U8, "VEC4", 3, (uint8_t[12]){1, 0, 0, 0, 1, 0, 0, 0, 1});
    document_add(ATTRIBUTE "WEIGHTS_0", F32, "VEC4", 3, (float[12]){1, 0, 0, 0, 1, 0, 0, 0, 1});
}

static void a_skin_follows_its_joints_from_the_bind_pose(void **state) {
    (void)state;
    skin_to_node_1();
    document_set("nodes/1/translation", "[0, 6, 0]");
    document_add(ATTRIBUTE "WEIGHTS_0", F32, "VEC4", 3, (float[12]){1, 0, 0, 0, 0.25f, 0.75f});
    slide("{'node': 1, 'path': 'translation'}");
    document_load();
    assert_vec3(corner(at(2), 0), 1, 0, 1);
    assert_vec3(corner(&stage.scene, 0), 1, 1.5, 0);
}

static void a_skin_under_a_mirror_keeps_its_front(void **state) {
    (void)state;
    skin_to_node_1();
    document_set("nodes/3", "{'children': [0, 1, 2], 'scale': [-1, 1, 1]}");
    document_set("materials/0/emissiveFactor", "[1, 1, 1]");
    document_load();
    assert_near(stage_radiance(view_from(-0.2, 0.2, 1, 0), 1).r, 1, 1e-5);
    document_add(ATTRIBUTE "NORMAL", F32, "VEC3", 3, (float[]){0, 0, 1, 0, 0, 1, 0, 0, 1});
    document_load();
    assert_near(stage_radiance(view_from(-0.2, 0.2, 1, 0), 1).r, 1, 1e-5);
}

static void a_far_skin_moves_about_the_origin_that_it_has_at_rest(void **state) {
    (void)state;
    skin_to_node_1();
    document_set("nodes/3", "{'children': [1, 2], 'translation': [7000000.01, 0, 0]}");
    slide("{'node': 1, 'path': 'translation'}");
    document_load();
    const Vec3 moved = corner(at(2), 0);
    assert_near(moved.x + posed.scene.origin[0], 7000001.01, 1e-4);
    assert_near(moved.z + posed.scene.origin[2], 4, 1e-4);
}

static void shapes_added_after_loading_stand_still(void **state) {
    (void)state;
    slide("{'node': 0, 'path': 'translation'}");
    document_load();
    const Shape copy = *shape_at(0);
    assert_true(array_push(&stage.scene.shapes, copy, &stage.error));
    assert_vec3(corner(at(3), 0), 1, 0, 8);
    assert_vec3(corner(at(3), 1), 1, 0, 0);
}

static void an_animation_is_found_by_name_before_index(void **state) {
    (void)state;
    document_set("animations", "[{'name': '1'}, {}, {'name': 'walk'}]");
    document_load();
    static const struct {
        const char *choice;
        size_t index;
    } CHOICES[] = {{NULL, 0}, {"1", 0}, {"2", 2}, {"walk", 2}};
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
        assert_true(scene_find_animation(&stage.scene, CHOICES[i].choice, &index, &stage.error));
        assert_int_equal(index, CHOICES[i].index);
    }
    assert_false(scene_find_animation(&stage.scene, "3", &index, &stage.error));
    assert_non_null(strstr(stage.error.message, "2 \"walk\""));
}

static void a_damaged_animation_leaves_the_model_at_rest(void **state) {
    (void)state;
    animate("{'node': 0, 'path': 'translation'}", "'LINEAR'");
    document_add(SAMPLER "output", F32, "VEC3", 1, (float[]){0, 0, 1});
    document_load();
    assert_warned("too few values");
    assert_int_equal(stage.scene.animations.count, 0);
    assert_vec3(corner(&stage.scene, 0), 1, 0, 0);
}

static void a_pose_that_is_not_finite_is_refused(void **state) {
    (void)state;
    animate("{'node': 0, 'path': 'scale'}", "'LINEAR'");
    document_add(SAMPLER "output", F32, "VEC3", 2, (float[]){1, 1, 1, NAN, 1, 1});
    document_load();
    assert_false(scene_pose(&stage.scene, 0, 2, &posed, &stage.error));
    assert_non_null(strstr(stage.error.message, "not finite"));
}

#define posed_test(name) cmocka_unit_test_setup_teardown(name, document_start, posed_end)

int main(void) {
    const struct CMUnitTest tests[] = {
        posed_test(linear_keys_hold_at_both_ends_and_leave_the_original_at_rest),
        posed_test(a_step_is_taken_at_its_time_as_a_user_types_it),
        posed_test(cubic_tangents_are_scaled_by_the_time_between_keys),
        posed_test(a_rotation_takes_the_shorter_arc_at_an_even_pace),
        posed_test(an_animated_matrix_keeps_its_other_parts),
        posed_test(what_is_scaled_to_nothing_at_rest_can_grow),
        posed_test(instances_cameras_and_lights_follow_their_nodes),
        posed_test(weights_morph_only_their_own_node),
        posed_test(a_pointer_moves_a_node),
        posed_test(a_pointer_sets_all_weights_or_one),
        posed_test(a_pointer_that_is_not_played_is_named),
        posed_test(a_skin_follows_its_joints_from_the_bind_pose),
        posed_test(a_skin_under_a_mirror_keeps_its_front),
        posed_test(a_far_skin_moves_about_the_origin_that_it_has_at_rest),
        posed_test(shapes_added_after_loading_stand_still),
        posed_test(an_animation_is_found_by_name_before_index),
        posed_test(a_damaged_animation_leaves_the_model_at_rest),
        posed_test(a_pose_that_is_not_finite_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
