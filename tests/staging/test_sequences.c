/* Sets of views and of times: where the cameras stand, and that pictures agree with their poses. */
#include <string.h>

#include "api/scene.h"
#include "staging/take.h"

#define SMALL .width = 48, .height = 32

/* The boxes' corners, with z up. */
static void box_corner(int i, double corner[3]) {
    static const double BOXES[2][2][3] = {{{-1, -1, 0}, {0, 1, 0.5}},
                                          {{0.5, -0.25, 0}, {1, 0.25, 1.5}}};
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = BOXES[i / 8][i >> axis & 1][axis];
    }
}

static void boxes_load(void) {
    document_set_boxes();
    take_load(document_save());
}

static void assert_eye(const TesseraViewInfo *view, double x, double y, double z) {
    assert_near(view->pose[0][3], x, 1e-5);
    assert_near(view->pose[1][3], y, 1e-5);
    assert_near(view->pose[2][3], z, 1e-5);
}

static void an_orbit_starts_in_front_and_looks_at_the_centre(void **state) {
    (void)state;
    boxes_load();
    take_make(
        (TesseraViewDesc){SMALL, .fov = 90},
        (TesseraSequenceDesc){ORBIT_OF(4), .has_elevation = true, .elevation = 30, .distance = 4});
    static const double SIDES[4][2] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    for (size_t i = 0; i < 4; i++) {
        const TesseraViewInfo view = take_info(i, 0);
        assert_eye(&view, sqrt(12) * SIDES[i][0], sqrt(12) * SIDES[i][1], 2.75);
        double seen[3];
        point_project(&view, (double[]){0, 0, 0.75}, seen);
        assert_near(hypot(seen[0] - 24, seen[1] - 16), 0, 1e-9);
        assert_near(view.pose[2][0], 0, 0);
        assert_near(view.focal_x, 16, 1e-9);
    }
}

static void the_default_distance_just_shows_all_from_every_side(void **state) {
    (void)state;
    boxes_load();
    take_make((TesseraViewDesc){SMALL},
              (TesseraSequenceDesc){.views = TESSERA_VIEWS_SPHERE, .view_count = 400});
    double reach = 0;
    for (size_t i = 0; i < 400; i++) {
        const TesseraViewInfo view = take_info(i, 0);
        for (int k = 0; k < 16; k++) {
            double corner[3], seen[3];
            box_corner(k, corner);
            point_project(&view, corner, seen);
            reach = fmax(reach, hypot(seen[0] - 24, seen[1] - 16) / 16);
        }
    }
    assert_near(reach, 0.97, 0.002);
}

static void spheres_are_well_spread_and_turn_with_the_seed(void **state) {
    (void)state;
    boxes_load();
    enum {
        COUNT = 50
    };
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        TesseraSequenceDesc desc = {.views = is_upper ? TESSERA_VIEWS_UPPER : TESSERA_VIEWS_SPHERE,
                                    .view_count = COUNT};
        take_make((TesseraViewDesc){0}, desc);
        Vec3 backs[COUNT], sum = {0};
        for (size_t i = 0; i < COUNT; i++) {
            const TesseraViewInfo view = take_info(i, 0);
            backs[i] = vec3((float)view.pose[0][2], (float)view.pose[1][2], (float)view.pose[2][2]);
            sum = vec3_add(sum, backs[i]);
            assert_true(backs[i].z > 0 || !is_upper);
            for (size_t k = 0; k < i; k++) {
                assert_true(vec3_length(vec3_sub(backs[i], backs[k])) > (is_upper ? 0.28 : 0.4));
            }
        }
        assert_near(sum.z / COUNT, is_upper ? 0.5 : 0, 1e-5);
        assert_near(hypotf(sum.x, sum.y) / COUNT, 0, 0.02);
        desc.seed = 1;
        take_make((TesseraViewDesc){0}, desc);
        assert_true(fabs(take_info(COUNT / 2, 0).pose[1][2] - backs[COUNT / 2].y) > 0.1);
    }
}

static void a_look_at_starts_an_orbit_and_a_distance_moves_one_view(void **state) {
    (void)state;
    boxes_load();
    const double look_at[9] = {4, 5, 0, 1, 1, 0, 0, 1, 0};
    take_make((TesseraViewDesc){.look_at = look_at}, (TesseraSequenceDesc){ORBIT_OF(2)});
    const TesseraViewInfo first = take_info(0, 0), second = take_info(1, 0);
    assert_eye(&first, 4, 0, 5);
    assert_eye(&second, -2, 0, 5);
    take_make((TesseraViewDesc){.look_at = look_at}, (TesseraSequenceDesc){.distance = 10});
    const TesseraViewInfo moved = take_info(0, 0);
    assert_eye(&moved, 7, 0, 9);
    take_make((TesseraViewDesc){0}, (TesseraSequenceDesc){.distance = 2, .normalize = true});
    const TesseraViewInfo near = take_info(0, 0);
    assert_eye(&near, 2 * near.pose[0][2], 2 * near.pose[1][2], 2 * near.pose[2][2]);
}

/* Each point that view 0 sees is either seen at the same depth by view 1, or hidden from it. */
static void assert_depths_agree(void) {
    const TesseraViewInfo from = take_info(0, 0), to = take_info(1, 0);
    const TesseraPixels depth = take_layer(0, 0, TESSERA_LAYER_DEPTH);
    const TesseraPixels normal = take_layer(0, 0, TESSERA_LAYER_NORMAL);
    const TesseraPixels other = take_layer(1, 0, TESSERA_LAYER_DEPTH);
    int count = 0, agreed = 0, floating = 0;
    for (size_t i = 0; i < (size_t)from.width * from.height; i++) {
        const size_t row = i / from.width, column = i % from.width;
        const double ray[3] = {((double)column + 0.5 - from.centre_x) / from.focal_x,
                               (from.centre_y - (double)row - 0.5) / from.focal_y, -1};
        double point[3], seen[3], facing = 0;
        for (int k = 0; k < 3; k++) {
            const double *m = from.pose[k];
            point[k] = m[3] + depth.values[i] * (m[0] * ray[0] + m[1] * ray[1] + m[2] * ray[2]);
            facing += normal.values[3 * i + k] * (m[3] - point[k]);
        }
        point_project(&to, point, seen);
        if (depth.values[i] > 0) {
            assert_true(facing > 0);
            assert_true(seen[0] > 0 && seen[0] < to.width && seen[1] > 0 && seen[1] < to.height);
            const double found = other.values[(int)seen[1] * to.width + (int)seen[0]];
            const double excess = (found - seen[2]) / (2 * seen[2] / to.focal_x);
            count++;
            agreed += fabs(excess) <= 1;
            floating += found == 0 || excess > 1;
        }
    }
    assert_true(count > 1000 && agreed > 0.8 * count && floating < 0.05 * count);
    const Affine turn = {{(float)to.pose[0][0], (float)to.pose[1][0], (float)to.pose[2][0]},
                         {(float)to.pose[0][1], (float)to.pose[1][1], (float)to.pose[2][1]},
                         {(float)to.pose[0][2], (float)to.pose[1][2], (float)to.pose[2][2]},
                         {0, 0, 0}};
    assert_near(affine_determinant(&turn), 1, 1e-5);
    free(depth.values);
    free(normal.values);
    free(other.values);
}

#define PBRT_SHAPES                                                                                \
    "Camera \"perspective\"\nWorldBegin\nShape \"sphere\"\nTranslate 1.5 0.8 0.4\n"                \
    "Shape \"sphere\" \"float radius\" 0.6\n"

static void one_views_depth_reprojects_into_another(void **state) {
    (void)state;
    static const char *const PBRT[] = {"LookAt 0 1 -9  0 0 0  0 1 0\n" PBRT_SHAPES,
                                       "LookAt 9 2 1  0 0 0  0 0 1\n" PBRT_SHAPES,
                                       "Scale -1 1 1 LookAt 0 1 9  0 0 0  0 1 0\n" PBRT_SHAPES};
    const TesseraViewDesc view = {.width = 160, .height = 128};
    for (size_t i = 0; i < COUNT_OF(PBRT); i++) {
        take_load(scratch_write_text("scene.pbrt", PBRT[i]));
        take_make(view, (TesseraSequenceDesc){ORBIT_OF(16), .normalize = i == 1});
        assert_depths_agree();
    }
    boxes_load();
    take_make(view, (TesseraSequenceDesc){ORBIT_OF(16), .normalize = true});
    assert_depths_agree();
    assert_succeeds(
        take_try((TesseraWorldDesc){.up = TESSERA_UP_Z}, view, (TesseraSequenceDesc){ORBIT_OF(16)}),
        &take.error);
    assert_depths_agree();
}

static void an_orbit_shows_a_pbrt_scene_as_its_own_camera_does(void **state) {
    (void)state;
    take_load(scratch_write_text("scene.pbrt", "LookAt 0 0 -9  0 0 0  0 1 0\n" PBRT_SHAPES));
    const double small_sphere[3] = {1.5, 0.4, 0.8};
    for (int is_orbit = 0; is_orbit < 2; is_orbit++) {
        take_make((TesseraViewDesc){SMALL, .fov = 30},
                  is_orbit ? (TesseraSequenceDesc){ORBIT_OF(3)} : (TesseraSequenceDesc){0});
        const TesseraViewInfo view = take_info(0, 0);
        const TesseraPixels ids = take_layer(0, 0, TESSERA_LAYER_OBJECT);
        double seen[3];
        point_project(&view, small_sphere, seen);
        assert_true(seen[0] > 24 && seen[1] < 16);
        assert_near(ids.values[(int)seen[1] * 48 + (int)seen[0]], 2, 0);
        free(ids.values);
    }
}

static void a_pose_read_back_gives_the_same_bits(void **state) {
    (void)state;
    document_set_boxes();
    document_set("cameras", "[{'type': 'perspective', 'perspective': {'yfov': 0.7}},"
                            " {'type': 'perspective', 'perspective': {'yfov': 0.9}}]");
    document_set("nodes/2", "{'camera': 0, 'translation': [0, 1, 5]}");
    document_set("nodes/3", "{'camera': 1, 'translation': [3, 1, 3], 'rotation': [0, 0.4, 0, 1]}");
    take_load(document_save());
    const TesseraSequenceDesc sets[] = {
        {ORBIT_OF(7)},
        {.views = TESSERA_VIEWS_UPPER, .view_count = 3, .seed = 5, .normalize = true},
        {.views = TESSERA_VIEWS_CAMERAS, .normalize = true},
    };
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        take_make((TesseraViewDesc){SMALL}, sets[i]);
        const TesseraPixels first = take_layer(1, 0, TESSERA_LAYER_COLOR);
        take_make((TesseraViewDesc){0},
                  (TesseraSequenceDesc){.views = TESSERA_VIEWS_POSES,
                                        .poses_path = take_save_poses(TESSERA_POSES_NERF),
                                        .normalize = sets[i].normalize});
        assert_same_bits(first, take_layer(1, 0, TESSERA_LAYER_COLOR));
    }
}

static void normalising_measures_the_vertices_of_turned_instances(void **state) {
    (void)state;
    /* The box round this triangle reaches twice as high, once turned, as the triangle does. */
    document_set("nodes", "[{'mesh': 0, 'rotation': [0, 0, 0.38268343, 0.92387953]},"
                          " {'mesh': 0, 'scale': [0.1, 0.1, 0.1]}]");
    take_load(document_save());
    take_make((TesseraViewDesc){0},
              (TesseraSequenceDesc){ORBIT_OF(1), .normalize = true, .distance = 1});
    const TesseraViewInfo view = take_info(0, 0);
    assert_near(view.bounds[0][0], -0.5, 1e-5);
    assert_near(view.bounds[0][1], -0.25, 1e-5);
}

static void far_scenes_keep_their_coordinates(void **state) {
    (void)state;
    take_load(document_save());
    memcpy(take.scene->scene.origin, (double[]){500000, 300, 5400000}, sizeof(double[3]));
    take_make((TesseraViewDesc){SMALL}, (TesseraSequenceDesc){0});
    const TesseraViewInfo chosen = take_info(0, 0);
    assert_near(chosen.bounds[1][2], 5400000, 1e-4);
    assert_near(chosen.look_at[3], 500000.5, 0.01);
    assert_eye(&chosen, chosen.look_at[0], -chosen.look_at[2], chosen.look_at[1]);
    const TesseraPixels first = take_layer(0, 0, TESSERA_LAYER_COLOR);
    take_make((TesseraViewDesc){SMALL, .look_at = chosen.look_at}, (TesseraSequenceDesc){0});
    assert_same_bits(first, take_layer(0, 0, TESSERA_LAYER_COLOR));
}

static void the_default_camera_holds_the_shadow(void **state) {
    (void)state;
    document_set_boxes();
    document_set("extensions/KHR_lights_punctual/lights/0/type", "'directional'");
    /* The light travels along (1, -1, 0), so the tall box's shadow ends at x = 2.5. */
    document_set("nodes/2", "{'extensions': {'KHR_lights_punctual': {'light': 0}},"
                            " 'matrix': [0, 0, 1, 0, 1, 1, 0, 0, -1, 1, 0, 0, 0, 0, 0, 1]}");
    take_load(document_save());
    for (int has_shadow = 0; has_shadow < 2; has_shadow++) {
        const TesseraWorldDesc world = {.floor = has_shadow ? TESSERA_FLOOR_SHADOW : 0};
        assert_succeeds(
            take_try(world, (TesseraViewDesc){.width = 32, .height = 32}, (TesseraSequenceDesc){0}),
            &take.error);
        const TesseraViewInfo view = take_info(0, 0);
        double seen[3];
        point_project(&view, (double[]){2.5, 0.25, 0}, seen);
        assert_int_equal(seen[0] < 32, has_shadow);
    }
}

static void without_its_lights_a_model_gets_the_studio(void **state) {
    (void)state;
    take_load(document_save());
    take_make((TesseraViewDesc){SMALL}, (TesseraSequenceDesc){0});
    const TesseraPixels unlit = take_layer(0, 0, TESSERA_LAYER_COLOR);
    document_set("extensions/KHR_lights_punctual/lights",
                 "[{'type': 'point'}, {'type': 'directional'}]");
    document_set("nodes/1",
                 "{'translation': [0, 0, 1], 'extensions': {'KHR_lights_punctual': {'light': 0}}}");
    document_set("nodes/2/extensions/KHR_lights_punctual/light", "1");
    take_load(document_save());
    assert_succeeds(take_try((TesseraWorldDesc){.no_lights = true}, (TesseraViewDesc){SMALL},
                             (TesseraSequenceDesc){0}),
                    &take.error);
    assert_true(take_info(0, 0).chose_studio);
    assert_same_bits(unlit, take_layer(0, 0, TESSERA_LAYER_COLOR));
}

static float frame_exposure(size_t view) {
    const TesseraFrameDesc desc = {sizeof desc, .spp = 1, .no_denoise = true};
    TesseraView *handle = tessera_sequence_view(take.sequence, view, 0, &take.error);
    TesseraFrame *frame = handle ? tessera_frame_submit(handle, &desc, &take.error) : NULL;
    assert_succeeds(frame != NULL, &take.error);
    const float stops = tessera_frame_info(frame)->exposure;
    tessera_frame_release(frame);
    tessera_view_release(handle);
    return stops;
}

static void metal_is_exposed_for_the_light_that_falls_on_it(void **state) {
    (void)state;
    static const char *const LIGHTS[] = {"{'type': 'directional', 'intensity': 2}",
                                         "{'type': 'point', 'intensity': 20000}"};
    document_set(PBR "roughnessFactor", "0.1");
    document_set("nodes/1", "{'translation': [0, 50, 86.6], 'rotation': [-0.2588, 0, 0, 0.9659],"
                            " 'extensions': {'KHR_lights_punctual': {'light': 0}}}");
    for (size_t i = 0; i < COUNT_OF(LIGHTS); i++) {
        document_set("extensions/KHR_lights_punctual/lights/0", LIGHTS[i]);
        take_load(document_save());
        take_make((TesseraViewDesc){SMALL}, (TesseraSequenceDesc){0});
        assert_near(frame_exposure(0), log2(0.85 * M_PI / (2 * 0.866)), 0.06);
    }
}

static void the_views_of_a_sequence_share_one_exposure(void **state) {
    (void)state;
    document_set_boxes();
    document_set("extensions/KHR_lights_punctual/lights/0", "{'type': 'point', 'intensity': 900}");
    document_set("nodes/2",
                 "{'translation': [0, 2, 4], 'extensions': {'KHR_lights_punctual': {'light': 0}}}");
    take_load(document_save());
    take_make((TesseraViewDesc){SMALL}, (TesseraSequenceDesc){ORBIT_OF(6)});
    assert_near(frame_exposure(0), log2(0.85 * M_PI * 16 / 900), 1);
    assert_near(frame_exposure(3), frame_exposure(0), 0);
}

/* Node 0 goes from x = 0 to x = 8 in two seconds. */
static void slide_load(void) {
    document_add("animations/0/samplers/0/input", F32, "SCALAR", 2, (float[]){0, 2});
    document_add("animations/0/samplers/0/output", F32, "VEC3", 2, (float[]){0, 0, 0, 8, 0, 0});
    document_set("animations/0/channels/0",
                 "{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}");
    take_load(document_save());
}

static void a_range_of_times_stops_short_of_its_end(void **state) {
    (void)state;
    slide_load();
    static const double RANGES[][4] = {
        {0, 1, 4, 4}, {0.1, 0.4, 10, 3}, {0, 1.01, 4, 5}, {0, 0.01, 1, 1}, {0.7, 2.1, 30, 42}};
    for (size_t i = 0; i < COUNT_OF(RANGES); i++) {
        const double *range = RANGES[i];
        take_make((TesseraViewDesc){0}, (TesseraSequenceDesc){.times = TESSERA_TIMES_RANGE,
                                                              .time_from = range[0],
                                                              .time_to = range[1],
                                                              .frames_per_second = range[2]});
        const size_t count = tessera_sequence_info(take.sequence)->time_count;
        assert_near((double)count, range[3], 0);
        assert_near(take_info(0, count - 1).time, range[0] + (range[3] - 1) / range[2], 1e-12);
    }
}

static void one_camera_frames_every_time(void **state) {
    (void)state;
    slide_load();
    take_make((TesseraViewDesc){SMALL},
              (TesseraSequenceDesc){.times = TESSERA_TIMES_ALL, .frames_per_second = 2});
    assert_int_equal(tessera_sequence_info(take.sequence)->time_count, 4);
    const TesseraViewInfo first = take_info(0, 0), last = take_info(0, 3);
    assert_memory_equal(first.pose, last.pose, sizeof first.pose);
    assert_near(last.bounds[1][0], 7, 1e-5);
    double start[3], end[3];
    point_project(&first, (double[]){0, 0, 0}, start);
    point_project(&first, (double[]){7, 0, 0}, end);
    assert_near(end[0] - start[0], 0.86 * 48, 0.1);

    const TesseraPixels third = take_layer(0, 2, TESSERA_LAYER_COLOR);
    assert_succeeds(take_try((TesseraWorldDesc){.has_time = true, .time = 1},
                             (TesseraViewDesc){SMALL, .look_at = first.look_at},
                             (TesseraSequenceDesc){0}),
                    &take.error);
    assert_same_bits(third, take_layer(0, 0, TESSERA_LAYER_COLOR));
}

static void a_view_follows_an_animated_camera(void **state) {
    (void)state;
    document_set("cameras/0", "{'type': 'perspective', 'perspective': {'yfov': 1}}");
    document_set("nodes", "[{'camera': 0}, {'mesh': 0}]");
    slide_load();
    take_make((TesseraViewDesc){0},
              (TesseraSequenceDesc){.times = TESSERA_TIMES_ALL, .frames_per_second = 2});
    const TesseraViewInfo view = take_info(0, 3);
    assert_eye(&view, 6, 0, 0);
}

static void a_still_scene_at_a_time_gets_a_warning(void **state) {
    (void)state;
    boxes_load();
    take_make((TesseraViewDesc){0},
              (TesseraSequenceDesc){.times = TESSERA_TIMES_ALL, .frames_per_second = 24});
    assert_int_equal(tessera_sequence_info(take.sequence)->time_count, 1);
    assert_contains(take.log, "no animation");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        take_test(an_orbit_starts_in_front_and_looks_at_the_centre),
        take_test(the_default_distance_just_shows_all_from_every_side),
        take_test(spheres_are_well_spread_and_turn_with_the_seed),
        take_test(a_look_at_starts_an_orbit_and_a_distance_moves_one_view),
        take_test(one_views_depth_reprojects_into_another),
        take_test(an_orbit_shows_a_pbrt_scene_as_its_own_camera_does),
        take_test(a_pose_read_back_gives_the_same_bits),
        take_test(normalising_measures_the_vertices_of_turned_instances),
        take_test(far_scenes_keep_their_coordinates),
        take_test(the_default_camera_holds_the_shadow),
        take_test(without_its_lights_a_model_gets_the_studio),
        take_test(metal_is_exposed_for_the_light_that_falls_on_it),
        take_test(the_views_of_a_sequence_share_one_exposure),
        take_test(a_range_of_times_stops_short_of_its_end),
        take_test(one_camera_frames_every_time),
        take_test(a_view_follows_an_animated_camera),
        take_test(a_still_scene_at_a_time_gets_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
