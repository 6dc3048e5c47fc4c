/* Whole frames with motion or a lens: their layers, poses and bits. It runs on the CPU, or given
 * `cuda` on a GPU, which is then also compared with the CPU. */
#include <stdio.h>

#include "api/view.h"
#include "device/frames.h"

enum {
    SIDE = 32
};

#define MOVE(how) " ActiveTransform EndTime " how " ActiveTransform All "
#define CARD                                                                                       \
    " Shape \"trianglemesh\" \"integer indices\" [0 1 2 0 2 3] "                                   \
    "\"point3 P\" [-1 -1 0 1 -1 0 1 1 0 -1 1 0] "
#define LENS(more)                                                                                 \
    " Camera \"realistic\" \"string lensfile\" \"pair.lens\" \"float focusdistance\" 4 " more
#define WORLD " PixelFilter \"box\" WorldBegin LightSource \"infinite\" "

/* Every kind of moving thing, with shadow rays that cross some of them. */
#define BUSY_WORLD                                                                                 \
    WORLD "LightSource \"point\" \"point3 from\" [0 1 2] "                                         \
          "MakeNamedMedium \"fog\" \"string type\" \"homogeneous\" "                               \
          "ObjectBegin \"pair\" Shape \"sphere\" \"float radius\" 0.3 \"float alpha\" 0.7 "        \
          "ActiveTransform EndTime Translate 0 0.5 0 ActiveTransform All "                         \
          "Scale 0.3 0.3 1" CARD "ObjectEnd Translate 0 0 5" CARD "Translate 0 0 -1 "              \
          "ActiveTransform EndTime Rotate 70 0 1 1 ActiveTransform All ObjectInstance \"pair\" "   \
          "MediumInterface \"fog\" \"\" Material \"interface\" Translate 0.6 0 0 "                 \
          "Shape \"sphere\" \"float radius\" 0.25"

static TesseraContext *context;

static TesseraView *view_on(TesseraContext *owner, const char *text, TesseraViewDesc desc) {
    scratch_write_text("pair.lens",
                       "36 4 1.6 20\n150 6 1 20\n0 6 0 12\n-150 4 1.6 20\n-36 30 1 20");
    desc.size = sizeof desc;
    desc.width = desc.height = SIDE;
    Error error;
    TesseraScene *scene =
        tessera_scene_load(owner, scratch_write_text("blur.pbrt", text), NULL, &error);
    TesseraWorld *world = scene ? tessera_world_create(scene, NULL, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, &desc, &error) : NULL;
    assert_succeeds(view != NULL, &error);
    tessera_world_release(world);
    tessera_scene_release(scene);
    return view;
}

static TesseraView *view_of(const char *text) {
    return view_on(context, text, (TesseraViewDesc){0});
}

static double layer_at(TesseraView *view, TesseraLayer layer, int x, int y, int channel) {
    TesseraFrame *frame = frames_submit(
        view,
        (TesseraFrameDesc){.spp = 16, .no_denoise = true, .layers = TESSERA_LAYER_BIT(layer)});
    const Image image = frames_layer(frame, layer);
    const double value = image_pixel(&image, x, y)[channel];
    tessera_frame_release(frame);
    return value;
}

static double alpha_sum(const char *text, uint32_t spp, double *least) {
    TesseraView *view = view_of(text);
    Image image = frames_render(
        view, (TesseraFrameDesc){.spp = spp, .no_denoise = true, .transparent = true});
    double sum = 0;
    *least = 1;
    for (int i = 0; i < SIDE * SIDE; i++) {
        sum += image.values[4 * i + 3];
        *least = fmin(*least, image.values[4 * i + 3]);
    }
    image_free(&image);
    tessera_view_release(view);
    return sum;
}

static void layers_and_the_pose_are_those_of_mid_shutter(void **state) {
    (void)state;
    TesseraView *view = view_of(
        MOVE("Translate 0 0 2") "Camera \"orthographic\"" WORLD
                                "Translate 0 0 3" MOVE("Translate 0 0 4 Rotate 80 0 1 0") CARD);
    /* The camera has backed off by 1, and the card by 2 and 40 degrees. */
    assert_near(fabs(tessera_view_info(view)->pose[1][3]), 1, 1e-6);
    const double slope = tan(40 * M_PI / 180);
    assert_near(layer_at(view, TESSERA_LAYER_DEPTH, 16, 16, 0), 6 - slope / SIDE, 1e-5);
    assert_near(layer_at(view, TESSERA_LAYER_NORMAL, 16, 16, 0), -sin(40 * M_PI / 180), 1e-5);
    assert_near(layer_at(view, TESSERA_LAYER_OBJECT, 16, 16, 0), 1, 0);
    assert_near(layer_at(view, TESSERA_LAYER_OBJECT, 2, 16, 0), 0, 0);
    tessera_view_release(view);
}

/* The card is half way through a slide of 1. Pixel 20 has its centre 9 / 32 from the middle. */
static void position_and_uv_are_in_the_scenes_own_terms(void **state) {
    (void)state;
    TesseraView *view =
        view_of("Translate -1e5 0 2 Camera \"orthographic\"" WORLD
                "Translate 1e5 0 3" MOVE("Translate 1 0 0") CARD "\"point2 uv\" [0 0 4 0 4 2 0 2]");
    const double offset = 9.0 / SIDE;
    const double position[3] = {1e5 + offset, -offset, 3}, uv[3] = {1 + 2 * offset, 1 - offset, 1};
    for (int i = 0; i < 3; i++) {
        assert_near(layer_at(view, TESSERA_LAYER_POSITION, 20, 20, i), position[i], 0.01);
        assert_near(layer_at(view, TESSERA_LAYER_UV, 20, 20, i), uv[i], 1e-4);
        assert_near(layer_at(view, TESSERA_LAYER_POSITION, 2, 20, i), 0, 0);
        assert_near(layer_at(view, TESSERA_LAYER_UV, 2, 20, i), 0, 0);
    }
    tessera_view_release(view);
}

/* A card of 4 x 4 pixels covers 16 wherever it goes. */
static void no_pixel_that_something_passes_is_skipped(void **state) {
    (void)state;
#define SMALL_CARD                                                                                 \
    "Shape \"trianglemesh\" \"integer indices\" [0 1 2 0 2 3] "                                    \
    "\"point3 P\" [0.5 0 3 0.75 0 3 0.75 0.25 3 0.5 0.25 3]"
    double least;
    assert_near(
        alpha_sum("Camera \"orthographic\"" WORLD MOVE("Rotate 170 0 0 1") SMALL_CARD, 256, &least),
        16, 0.3);
    assert_near(
        alpha_sum(MOVE("Rotate 170 0 0 1") "Camera \"orthographic\"" WORLD SMALL_CARD, 256, &least),
        16, 0.3);
}

static void a_vignetted_wall_is_opaque(void **state) {
    (void)state;
    double least;
    alpha_sum(LENS("\"float aperturediameter\" 12 \"string aperture\" \"star\"") WORLD
              "Translate 0 0 1" CARD,
              16, &least);
    assert_near(least, 1, 0);
}

static void the_pose_of_a_lens_is_the_pinhole_that_it_is_like(void **state) {
    (void)state;
    TesseraView *view = view_of(LENS("") WORLD "Translate 0 0 0.2 Rotate 45 0 1 0" CARD);
    const TesseraViewInfo *info = tessera_view_info(view);
    const double pupil = fabs(info->pose[1][3]);
    assert_in_range(1000 * pupil, 40, 55);
    for (int x = 4; x < SIDE; x += 8) {
        /* The card is the plane z = 0.2 - x. */
        const double slope = (x + 0.5 - info->centre_x) / info->focal_x;
        assert_near(layer_at(view, TESSERA_LAYER_DEPTH, x, 16, 0), (0.2 - pupil) / (1 + slope),
                    2e-4);
    }
    tessera_view_release(view);
}

static void a_pinhole_in_the_place_of_a_lens_is_as_bright(void **state) {
    (void)state;
    TesseraView *lens = view_of(LENS("") WORLD);
    TesseraView *pinhole = view_on(context, LENS("") WORLD, (TesseraViewDesc){.fov = 90});
    const double middle = layer_at(lens, TESSERA_LAYER_COLOR, 16, 16, 1);
    assert_true(layer_at(lens, TESSERA_LAYER_COLOR, 0, 0, 1) < 0.9 * middle);
    assert_near(layer_at(pinhole, TESSERA_LAYER_COLOR, 0, 0, 1) / middle, 1, 0.002);
    assert_near(tessera_view_info(pinhole)->focal_x, SIDE / 2.0, 1e-4);
    tessera_view_release(lens);
    tessera_view_release(pinhole);
}

static void a_camera_that_is_aimed_anew_stands_still(void **state) {
    (void)state;
    TesseraView *view = view_on(
        context, MOVE("Translate 9 0 0") "Camera \"orthographic\"" WORLD "Translate 1 0 3" CARD,
        (TesseraViewDesc){.look_at = (double[]){0, 0, 0, 0, 0, 1, 0, 1, 0}});
    assert_near(layer_at(view, TESSERA_LAYER_COLOR, 15, 16, 1), 1, 1e-5);
    assert_near(layer_at(view, TESSERA_LAYER_COLOR, 16, 16, 1), 0.5, 1e-5);
    tessera_view_release(view);
}

/* Of a dark card that slides over a white sky, which leaves a ramp. */
static double ramp_error(bool no_denoise) {
    TesseraView *view =
        view_of("Camera \"orthographic\"" WORLD
                "Material \"diffuse\" \"rgb reflectance\" [0.1 0.1 0.1] Translate 0 0 3" MOVE(
                    "Translate 2 0 0") CARD);
    Image image = frames_render(view, (TesseraFrameDesc){.spp = 8, .no_denoise = no_denoise});
    double sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        sum += pow(image_pixel(&image, i % SIDE, i / SIDE)[1] - (1 - 0.9 * (i % SIDE + 0.5) / SIDE),
                   2);
    }
    image_free(&image);
    tessera_view_release(view);
    return sum;
}

static void the_sky_behind_a_blur_is_denoised(void **state) {
    (void)state;
    assert_near(ramp_error(false) / ramp_error(true), 0, 0.6);
}

/* The grid is so faint that the sky shows whole. Its edges cross pixels, which only some samples
 * then take through it. */
static void an_even_sky_has_no_specks_round_a_volume(void **state) {
    (void)state;
    TesseraView *view = view_of(
        "Camera \"orthographic\"" WORLD "Translate 0 0 3 Rotate 20 0 0 1 "
        "MakeNamedMedium \"m\" \"string type\" \"uniformgrid\" \"float density\" 1e-6 "
        "\"point3 p0\" [-0.5 -0.5 0] \"point3 p1\" [0.5 0.5 1] "
        "MediumInterface \"m\" \"\" Material \"interface\" Shape \"sphere\" \"float radius\" 2");
    Image image = frames_render(view, (TesseraFrameDesc){.spp = 4});
    for (size_t i = 0; i < image_value_count(&image); i++) {
        assert_near(image.values[i], 1, 0.001); /* Specks would reach 0.25. */
    }
    image_free(&image);
    tessera_view_release(view);
}

static void neither_the_schedule_nor_the_kernel_changes_a_bit(void **state) {
    TesseraView *view = view_of(*state);
    TesseraFrameDesc desc = {.spp = 6, .no_denoise = true};
    Image expected = frames_render(view, desc);
    const TesseraSchedule schedules[] = {
        {sizeof *schedules, .tile_width = 16, .tile_height = 19, .streams = 3, .block = 64},
        {sizeof *schedules, .tile_width = SIDE, .tile_height = 16, .block = 128, .threads = 1}};
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        desc.schedule = &schedules[i];
        view->view.placed.host.features |= i > 0 ? FEATURES_ALL : 0;
        Image image = frames_render(view, desc);
        assert_memory_equal(image.values, expected.values,
                            sizeof(float) * image_value_count(&image));
        image_free(&image);
    }
    image_free(&expected);
    tessera_view_release(view);
}

static double mean_distance(const Image *a, const Image *b) {
    double sum = 0;
    for (size_t i = 0; i < image_value_count(a); i++) {
        sum += fabs(1 / (1.0 + a->values[i]) - 1 / (1.0 + b->values[i]));
    }
    return sum / (double)image_value_count(a);
}

/* With one seed they follow the same paths until rounding parts them. */
static void the_device_agrees_with_the_cpu(void **state) {
    TesseraContext *cpu = frames_context(TESSERA_DEVICE_CPU);
    TesseraView *views[] = {view_on(cpu, *state, (TesseraViewDesc){0}), view_of(*state)};
    Image expected = frames_render(views[0], (TesseraFrameDesc){.spp = 32, .no_denoise = true});
    Image reseeded =
        frames_render(views[0], (TesseraFrameDesc){.spp = 32, .seed = 1, .no_denoise = true});
    Image found = frames_render(views[1], (TesseraFrameDesc){.spp = 32, .no_denoise = true});
    assert_true(mean_distance(&expected, &found) < 0.5 * mean_distance(&expected, &reseeded));
    image_free(&expected);
    image_free(&reseeded);
    image_free(&found);
    tessera_view_release(views[0]);
    tessera_view_release(views[1]);
    tessera_context_release(cpu);
}

int main(int argc, char **argv) {
    const TesseraDeviceKind device = frames_device(argc, argv);
    if (device == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    static char moving[] =
        MOVE("Rotate 5 0 1 0") "Camera \"perspective\" \"float fov\" 30" BUSY_WORLD;
    static char lens[] = LENS("\"float aperturediameter\" 9 \"string aperture\" \"pentagon\" "
                              "Film \"rgb\" \"float iso\" 2000") BUSY_WORLD;
    context = frames_context(device);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_and_the_pose_are_those_of_mid_shutter),
        cmocka_unit_test(position_and_uv_are_in_the_scenes_own_terms),
        cmocka_unit_test(no_pixel_that_something_passes_is_skipped),
        cmocka_unit_test(a_vignetted_wall_is_opaque),
        cmocka_unit_test(the_pose_of_a_lens_is_the_pinhole_that_it_is_like),
        cmocka_unit_test(a_pinhole_in_the_place_of_a_lens_is_as_bright),
        cmocka_unit_test(a_camera_that_is_aimed_anew_stands_still),
        cmocka_unit_test(the_sky_behind_a_blur_is_denoised),
        cmocka_unit_test(an_even_sky_has_no_specks_round_a_volume),
        cmocka_unit_test_prestate(neither_the_schedule_nor_the_kernel_changes_a_bit, moving),
        cmocka_unit_test_prestate(neither_the_schedule_nor_the_kernel_changes_a_bit, lens),
    };
    const struct CMUnitTest across_devices[] = {
        cmocka_unit_test_prestate(the_device_agrees_with_the_cpu, moving),
        cmocka_unit_test_prestate(the_device_agrees_with_the_cpu, lens),
    };
    const int failures =
        cmocka_run_group_tests(tests, NULL, NULL) +
        (device == TESSERA_DEVICE_CUDA ? cmocka_run_group_tests(across_devices, NULL, NULL) : 0);
    tessera_context_release(context);
    return failures;
}
