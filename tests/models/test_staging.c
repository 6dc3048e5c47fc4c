/* Default cameras and lights, and the overrides, on glTF and pbrt scenes. */
#include <stdio.h>

#include "models/document.h"

#define PBRT_LOOKING(look_at)                                                                      \
    "LookAt " look_at "\nCamera \"perspective\" \"float fov\" 40\nWorldBegin\n"

static void pbrt_load(const char *text) {
    stage_load(scratch_write_text("scene.pbrt", text));
}

/* The faces of a cube from -1 to 1, less the one at +z if `is_room`, which also turns them in. */
static void cube_make(bool is_room) {
    static const uint8_t QUADS[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    static const int OUTWARDS[] = {0, 1, 2, 0, 2, 3};
    Vec3 corners[8];
    uint8_t indices[36];
    for (int i = 0; i < 8; i++) {
        corners[i] = vec3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
    }
    for (int i = 0; i < 36; i++) {
        indices[i] = QUADS[i / 6][OUTWARDS[is_room ? 5 - i % 6 : i % 6]];
    }
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 8, corners);
    document_add(PRIMITIVE "indices", U8, "SCALAR", is_room ? 30 : 36, indices);
}

/* How far out the first shape reaches on the frame, whose edges are at 1. */
static float frame_reach(void) {
    const SceneCamera *camera = &stage.shot.camera;
    const Frame view = {camera->to_world.x, camera->to_world.y, camera->to_world.z};
    const float width = (float)stage.shot.settings.width;
    const float height = (float)stage.shot.settings.height;
    const float pixel = tanf(camera->fov * PI / 360) / min_float(width, height);
    float reach = 0.0f;
    for (uint32_t i = 0; i < mesh_of(0)->vertex_count; i++) {
        const Vec3 world = affine_point(&shape_at(0)->transform, mesh_of(0)->positions[i]);
        const Vec3 p = frame_to_local(view, vec3_sub(world, camera->to_world.origin));
        assert_true(p.z > 0.0f);
        reach =
            max_float(reach, max_float(fabsf(p.x) / width, fabsf(p.y) / height) / (p.z * pixel));
    }
    return reach;
}

static void a_model_fills_the_frame_at_any_size_and_place(void **state) {
    (void)state;
    static const char *const NODES[] = {
        "{'mesh': 0}",
        "{'mesh': 0, 'scale': [1e-4, 3e-4, 1e-4]}",
        "{'mesh': 0, 'scale': [9e3, 1e3, 4e3], 'translation': [1e6, 0, -2e6]}",
    };
    static const int FRAMES[][2] = {{0, 0}, {300, 900}};
    cube_make(false);
    for (size_t i = 0; i < COUNT_OF(NODES) * COUNT_OF(FRAMES); i++) {
        document_set("nodes/0", NODES[i / 2]);
        document_load();
        stage_apply((StageSetup){.view = {.width = FRAMES[i % 2][0], .height = FRAMES[i % 2][1]}});
        assert_near(frame_reach(), 0.86, 0.01);
        assert_true(stage.shot.camera.to_world.z.y < 0.0f);
    }
}

static void a_wholly_transparent_mesh_is_not_framed(void **state) {
    (void)state;
    static const struct {
        const char *material;
        bool has_clear_vertices, is_framed;
    } CASES[] = {
        {"{'alphaMode': 'BLEND', 'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0]}}", false,
         false},
        {"{'alphaMode': 'MASK', 'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0.4]}}",
         false, false},
        {"{'alphaMode': 'BLEND', 'pbrMetallicRoughness': {'baseColorTexture': {'index': 1}}}",
         false, false},
        {"{'alphaMode': 'BLEND', 'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}",
         false, true},
        {"{'alphaMode': 'BLEND', 'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0.01]}}",
         false, true},
        {"{'pbrMetallicRoughness': {'baseColorFactor': [1, 1, 1, 0]}}", false, true},
        {"{'alphaMode': 'BLEND'}", true, false},
    };
    document_add_texture();
    picture_write("clear.tga", 1, 1, (const uint8_t[][4]){{9, 9, 9, 0}});
    document_set("images/1/uri", "'clear.tga'");
    document_set("textures/1/source", "1");
    document_set("meshes/1/primitives/0",
                 "{'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}, 'material': 1}");
    document_set("nodes/1", "{'mesh': 1, 'scale': [50, 50, 50]}");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        document_set("materials/1", CASES[i].material);
        if (CASES[i].has_clear_vertices) {
            document_add("meshes/1/primitives/0/attributes/COLOR_0", F32, "VEC4", 3,
                         (float[12]){0});
        }
        document_load();
        stage_apply((StageSetup){0});
        assert_int_equal(stage.shot.camera.to_world.origin.z > 50, CASES[i].is_framed);
    }
}

static void a_narrow_frame_holds_all_that_the_camera_sees(void **state) {
    (void)state;
    document_set("cameras",
                 "[{'type': 'perspective', 'perspective': {'yfov': 1.5707963, 'aspectRatio': 2}},"
                 " {'type': 'orthographic', 'orthographic': {'xmag': 2, 'ymag': 1}}]");
    document_set("nodes", "[{'camera': 0}, {'camera': 1}]");
    static const struct {
        int width;
        float right, top;
    } FRAMES[] = {{50, 2, 4}, {200, 2, 1}, {300, 3, 1}};
    for (size_t i = 0; i < 2 * COUNT_OF(FRAMES); i++) {
        document_load();
        stage_apply((StageSetup){
            .view = {.camera = i % 2 ? "1" : "0", .width = FRAMES[i / 2].width, .height = 100}});
        const Camera camera = trace_settings_make(&stage.shot.settings, &stage.shot.camera).camera;
        assert_near(camera.screen_corner.x, -FRAMES[i / 2].right, 1e-5);
        assert_near(camera.screen_corner.y, FRAMES[i / 2].top, 1e-5);
    }
}

static void a_sheet_is_seen_from_its_front(void **state) {
    (void)state;
    static const struct {
        const char *rotation;
        Vec3 view;
    } CASES[] = {
        {"[0, 0, 0, 1]", {0, 0, -1}}, {"[0, 1, 0, 0]", {0, 0, 1}}, {"[0, 1, 0, 1]", {-1, 0, 0}}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        document_set("nodes/0/rotation", CASES[i].rotation);
        document_load();
        stage_apply((StageSetup){0});
        assert_near(vec3_dot(stage.shot.camera.to_world.z, CASES[i].view), 1, 1e-4);
    }
}

static void a_room_is_seen_through_its_open_side_by_its_own_lamp(void **state) {
    (void)state;
    cube_make(true);
    document_set("nodes", "[{'mesh': 0, 'rotation': [0, 1, 0, 1]}, {'mesh': 1}]");
    document_set("meshes/1/primitives/0", "{'attributes': {'POSITION': 0}, 'material': 1}");
    document_set("materials/1/emissiveFactor", "[4.8, 4.8, 4.8]");
    document_load();
    stage_apply((StageSetup){0});
    assert_vec3(stage.shot.camera.to_world.z, -1, 0, 0);
    /* Half of an area of 0.5 at 4.8, over the box's area of 24. */
    assert_true(stage.list.lighting.chose_scale);
    assert_near(stage.list.lighting.scale, 0.05, 1e-6);
}

static void the_printed_choices_repeat_the_defaults(void **state) {
    (void)state;
    cube_make(false);
    document_load();
    stage_apply((StageSetup){0});
    const Shot chosen = stage.shot;
    assert_true(chosen.chose_look_at && chosen.chose_fov && stage.list.lighting.chose_studio);
    StageSetup setup = {.view = {.fov = 30, .studio = true}, .has_look_at = true};
    for (int i = 0; i < 9; i++) {
        char printed[32];
        (void)snprintf(printed, sizeof printed, "%.12g", chosen.look_at[i]);
        setup.look_at[i] = strtod(printed, NULL);
    }
    stage_apply(setup);
    assert_memory_equal(&stage.shot.camera.to_world, &chosen.camera.to_world, sizeof(Affine));
    assert_false(stage.shot.chose_look_at || stage.shot.chose_fov ||
                 stage.list.lighting.chose_studio);
}

/* The first source under the lighting, of which there must be `count`. */
static LightSource first_source(size_t count) {
    LightSource sources[2] = {0};
    assert_true(stage.scene.sources.count < COUNT_OF(sources));
    assert_int_equal(lighting_sources(&stage.list.lighting, &stage.subject, &stage.scene, sources),
                     count);
    return sources[0];
}

static void only_a_light_source_or_an_option_turns_the_studio_off(void **state) {
    (void)state;
    document_set("materials/0/emissiveFactor", "[1, 1, 1]");
    document_load();
    stage_apply((StageSetup){0});
    assert_int_equal(first_source(1).kind, SOURCE_LAT_LONG);
    document_load();
    stage_apply((StageSetup){.view = {.has_sky = true}});
    first_source(0);
    document_set("extensions/KHR_lights_punctual/lights/0/type", "'point'");
    document_set("nodes/0/extensions/KHR_lights_punctual/light", "0");
    document_load();
    stage_apply((StageSetup){0});
    assert_int_equal(first_source(1).kind, SOURCE_POINT);
}

static void a_camera_is_chosen_by_name_or_index_and_shapes_the_frame(void **state) {
    (void)state;
    document_set(
        "cameras",
        "[{'type': 'perspective', 'perspective': {'yfov': 1, 'aspectRatio': 2}},"
        " {'name': 'plan', 'type': 'orthographic', 'orthographic': {'xmag': 1, 'ymag': 4}}]");
    document_set("nodes", "[{'camera': 0}, {'camera': 1}]");
    document_load();
    stage_apply((StageSetup){0});
    assert_true(stage.shot.chose_camera);
    assert_int_equal(stage.shot.settings.height, 640);
    stage_apply((StageSetup){.view = {.camera = "plan"}});
    assert_int_equal(stage.shot.settings.width, 320);
    stage_apply((StageSetup){.view = {.camera = "1", .width = 200, .height = 100}});
    assert_near(stage.shot.camera.window[1], 8, 0);
}

static void options_set_aside_a_models_camera_and_up_axis(void **state) {
    (void)state;
    cube_make(false);
    document_set("cameras/0", "{'type': 'perspective', 'perspective': {'yfov': 1}}");
    document_set("nodes/0/camera", "0");
    document_load();
    stage_apply((StageSetup){.world = {.up = TESSERA_UP_Z, .floor = TESSERA_FLOOR_GROUND},
                             .view.camera = "auto"});
    assert_near(frame_reach(), 0.86, 0.01);
    assert_near(stage.shot.look_at[8], 1, 0);
    assert_vec3(first_source(1).to_world.y, 0, 0, 1);
    assert_near(subject_floor_centre(&stage.subject, stage.list.upright.y).z, -1, 0.001);
}

static void a_pbrt_scene_is_left_as_it_is(void **state) {
    (void)state;
    pbrt_load(PBRT_LOOKING("0 0 5  0 0 0  0 1 0"));
    stage_apply((StageSetup){0});
    first_source(0);
    assert_false(stage.shot.chose_camera || stage.shot.chose_look_at || stage.shot.chose_fov);
    assert_near(stage.shot.camera.fov, 40, 0);
}

static void look_at_keeps_the_scenes_handedness(void **state) {
    (void)state;
    pbrt_load(PBRT_LOOKING("0 0 0  1 0 0  0 1 0"));
    stage_apply(view_from(0, 0, 5, 0));
    assert_vec3(stage.shot.camera.to_world.x, -1, 0, 0);
    pbrt_load("Scale -1 1 1\n" PBRT_LOOKING("0 0 0  1 0 0  0 1 0"));
    stage_apply(view_from(0, 0, 5, 0));
    assert_vec3(stage.shot.camera.to_world.x, 1, 0, 0);
    document_load();
    stage_apply(view_from(0, 0, 5, 0));
    assert_vec3(stage.shot.camera.to_world.x, 1, 0, 0);
}

/* Red rises from 0 to 1 with the column, and green from the bottom row to the top. */
static TextureImage ramp_map(uint16_t width, uint16_t height) {
    float(*texels)[4] = calloc((size_t)width * height, sizeof *texels);
    assert_non_null(texels);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            texels[y * width + x][0] = ((float)x + 0.5f) / (float)width;
            texels[y * width + x][1] = 1.0f - ((float)y + 0.5f) / (float)height;
        }
    }
    return (TextureImage){texels, width, height, TEXEL_RGBA_FLOAT};
}

static Rgb map_seen(const char *pbrt, StageSetup setup) {
    pbrt_load(pbrt);
    setup.map = ramp_map(64, 32);
    return stage_radiance(setup, 1);
}

static void a_map_is_upright_and_unmirrored_in_any_world(void **state) {
    (void)state;
    /* Each looks 30 degrees up, then also 45 degrees to its own right. */
    static const char *const PAIRS[][2] = {
        {PBRT_LOOKING("0 0 0  0 0.57735 -1  0 1 0"), PBRT_LOOKING("0 0 0  -1 0.8165 -1  0 1 0")},
        {PBRT_LOOKING("0 0 0  0 1 0.57735  0 0 1"), PBRT_LOOKING("0 0 0  -1 1 0.8165  0 0 1")},
        {"Scale -1 1 1 " PBRT_LOOKING("0 0 0  0 0.57735 -1  0 1 0"),
         "Scale -1 1 1 " PBRT_LOOKING("0 0 0  1 0.8165 -1  0 1 0")},
    };
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        const Rgb ahead = map_seen(PAIRS[i][0], (StageSetup){0});
        const Rgb right = map_seen(PAIRS[i][1], (StageSetup){0});
        assert_near(ahead.g, 2.0 / 3, 0.002);
        assert_near(right.g, 2.0 / 3, 0.002);
        assert_near(right.r - ahead.r, 0.125, 0.002);
        /* Turning the map to the left brings what was on the right ahead. */
        const StageSetup turned = {.view = {.environment_rotation = 45, .environment_scale = 2}};
        assert_near(map_seen(PAIRS[i][0], turned).r, 2 * right.r, 0.004);
    }
}

static void a_square_map_lies_as_pbrts_own_where_z_is_up(void **state) {
    (void)state;
    pbrt_load(PBRT_LOOKING("0 0 0  1 1 0  0 0 1") "LightSource \"infinite\"\n");
    stage_radiance((StageSetup){.map = ramp_map(8, 8)}, 1);
    const LightSource source = first_source(1);
    assert_int_equal(source.kind, SOURCE_EQUAL_AREA);
    assert_vec3(source.to_world.x, 1, 0, 0);
    assert_vec3(source.to_world.y, 0, 1, 0);
    assert_vec3(source.to_world.z, 0, 0, 1);
}

/* As release 0.1 digested them for its checkpoints. */
static void a_views_identity_keeps_the_bytes_of_format_1(void **state) {
    (void)state;
    document_load();
    StageSetup setup = view_from(1, 2, 3, 0.5f);
    setup.world = (TesseraWorldDesc){.up = TESSERA_UP_Z, .floor = TESSERA_FLOOR_GROUND};
    setup.view.environment_rotation = 10;
    stage_apply(setup);
    const ViewIdentity identity = shot_list_view(&stage.list, 0, 0).identity;
    const struct {
        float lens[5], surroundings[5];
        int32_t up;
    } tail = {{0, 30, 0, 0, 0}, {0, 0.5f, 10, 1, 1}, 2};
    assert_int_equal(identity.format_1_size, sizeof(Affine) + sizeof tail);
    assert_memory_equal(identity.format_1_options, &stage.shot.camera.to_world, sizeof(Affine));
    assert_memory_equal(identity.format_1_options + sizeof(Affine), &tail, sizeof tail);
    assert_int_equal(identity.later_options, 0);
    setup.world.no_lights = true;
    stage_apply(setup);
    assert_int_not_equal(shot_list_view(&stage.list, 0, 0).identity.later_options, 0);
}

static void the_ground_lies_under_the_model_and_is_neutral(void **state) {
    (void)state;
    document_set("nodes/0/translation", "[0, 3, 0]");
    document_load();
    const Rgb floor = stage_radiance((StageSetup){.has_look_at = true,
                                                  .look_at = {20, 9, 1, 20, 0, 0, 0, 1, 0},
                                                  .view = {.has_sky = true, .sky = 1},
                                                  .world.floor = TESSERA_FLOOR_GROUND},
                                     256);
    assert_rgb(floor, 0.35, 0.35, 0.35, 0.01);
    assert_near(subject_floor_centre(&stage.subject, stage.list.upright.y).y, 3, 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        document_test(a_model_fills_the_frame_at_any_size_and_place),
        document_test(a_wholly_transparent_mesh_is_not_framed),
        document_test(a_narrow_frame_holds_all_that_the_camera_sees),
        document_test(a_sheet_is_seen_from_its_front),
        document_test(a_room_is_seen_through_its_open_side_by_its_own_lamp),
        document_test(the_printed_choices_repeat_the_defaults),
        document_test(only_a_light_source_or_an_option_turns_the_studio_off),
        document_test(a_camera_is_chosen_by_name_or_index_and_shapes_the_frame),
        document_test(options_set_aside_a_models_camera_and_up_axis),
        document_test(a_pbrt_scene_is_left_as_it_is),
        document_test(look_at_keeps_the_scenes_handedness),
        document_test(a_map_is_upright_and_unmirrored_in_any_world),
        document_test(a_square_map_lies_as_pbrts_own_where_z_is_up),
        document_test(a_views_identity_keeps_the_bytes_of_format_1),
        document_test(the_ground_lies_under_the_model_and_is_neutral),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
