/* Subsurface scattering against pbrt's definition of it, and measured materials in a whole path. It
 * runs on the CPU, or given `cuda` on a GPU, which must then also agree with the CPU.
 *
 * Figures for pbrt's profile are from a quadrature of photon beam diffusion in double precision, at
 * pbrt's own 63 radii and 100 depths. */
#include <stdio.h>

#include "api/view.h"
#include "device/frames.h"
#include "math/rgb.h"

enum {
    SIDE = 16
};

#define HEAD_ON_FRESNEL 0.02006 /* At pbrt's default index of 1.33. */

#define SKY "LightSource \"infinite\" \"rgb L\" [1 1 1] "
#define SUBSURFACE "Material \"subsurface\" "
#define PINK SUBSURFACE "\"rgb reflectance\" [0.8 0.5 0.2] \"rgb mfp\" [0.004 0.002 0.001] "
/* An open square in the plane z = 0, which faces the camera. */
#define SHEET                                                                                      \
    "Shape \"trianglemesh\" \"point3 P\" [-90 -90 0 90 -90 0 90 90 0 -90 90 0] "                   \
    "\"integer indices\" [0 2 1 0 3 2] "
#define BALL "Shape \"sphere\" "

static const Rgb pink = {0.8f, 0.5f, 0.2f};
static const Rgb skin = {0.447f, 0.217f, 0.119f}; /* The integral of Skin1's profile. */

static TesseraContext *context;
static TesseraDeviceKind device;

/* Looks along +z at a square round the origin. Only one scattering is allowed. */
static const char *scene_write(double half_width, const char *world) {
    char text[4096];
    assert_true(snprintf(text, sizeof text,
                         "LookAt 0 0 -5 0 0 0 0 1 0 Camera \"orthographic\" \"float screenwindow\" "
                         "[%g %g %g %g] PixelFilter \"box\" Integrator \"volpath\" "
                         "\"integer maxdepth\" 1 WorldBegin %s",
                         -half_width, half_width, -half_width, half_width,
                         world) < (int)sizeof text);
    return scratch_write_text("scene.pbrt", text);
}

static Image picture_of(double half_width, const char *world, uint32_t spp) {
    TesseraView *view = frames_view(context, scene_write(half_width, world), SIDE, SIDE);
    const Image image = frames_render(view, (TesseraFrameDesc){.spp = spp, .no_denoise = true});
    tessera_view_release(view);
    return image;
}

static double column_mean(const Image *image, int first, int end, int channel) {
    double sum = 0.0;
    for (int y = 0; y < SIDE; y++) {
        for (int x = first; x < end; x++) {
            sum += image->values[(y * SIDE + x) * image->channels + channel];
        }
    }
    return sum / (SIDE * (end - first));
}

/* Head-on under a white sky, the surface reflects a little and the rest goes under. */
static void check_reflectance(const char *world, Rgb reflectance, double tolerance) {
    Image image = picture_of(0.05, world, 128);
    const float channels[] = {reflectance.r, reflectance.g, reflectance.b};
    for (int i = 0; i < 3; i++) {
        assert_near(column_mean(&image, 0, SIDE, i),
                    HEAD_ON_FRESNEL + (1.0 - HEAD_ON_FRESNEL) * channels[i], tolerance);
    }
    image_free(&image);
}

/* The ball is 20,000 free paths across, and the sheet has no bottom. */
static void a_white_medium_vanishes_in_a_furnace_however_dense(void **state) {
    (void)state;
#define WHITE SKY SUBSURFACE "\"rgb reflectance\" [1 1 1] "
    check_reflectance(WHITE "\"rgb mfp\" [1e-4 1e-4 1e-4] " BALL, rgb_grey(1.0f), 0.003);
    check_reflectance(WHITE "\"rgb mfp\" [0.01 0.01 0.01] " SHEET, rgb_grey(1.0f), 0.003);
    check_reflectance(WHITE "\"rgb mfp\" [2 0.3 0.1] " BALL, rgb_grey(1.0f), 0.02);
}

static void a_thick_shape_shows_its_reflectance(void **state) {
    (void)state;
    check_reflectance(SKY PINK BALL, pink, 0.015);
    check_reflectance(SKY SUBSURFACE "\"rgb reflectance\" [0.97 0.6 0] \"rgb mfp\" [0 0 0] " BALL,
                      rgb(0.97f, 0.6f, 0.0f), 0.015);
}

static void coefficients_give_the_reflectance_of_pbrts_profile(void **state) {
    (void)state;
    check_reflectance(SKY SUBSURFACE "\"string name\" \"Skin1\" \"float scale\" 20 " SHEET, skin,
                      0.01);
    check_reflectance(SKY SUBSURFACE "\"rgb sigma_a\" [0.1 1 4] \"rgb sigma_s\" [9.9 9 6] "
                                     "\"float g\" 0.6 " SHEET,
                      rgb(0.478f, 0.129f, 0.023f), 0.01);
}

/* On a ball, as much surface lies at each distance from a point as on a plane. */
static void a_ball_is_as_bright_as_a_plane_as_in_pbrt(void **state) {
    (void)state;
    check_reflectance(SKY SUBSURFACE "\"string name\" \"Skin1\" \"float scale\" 20 " BALL, skin,
                      0.02);
}

/* Nothing collides in it, so all that goes in comes out. pbrt's would be black. */
static void a_ball_far_smaller_than_a_free_path_is_white(void **state) {
    (void)state;
    check_reflectance(SKY PINK "\"float scale\" 1e6 " BALL, rgb_grey(1.0f), 0.005);
}

static void a_shape_that_moves_or_is_mirrored_is_as_bright(void **state) {
    (void)state;
    check_reflectance(SKY PINK "ActiveTransform EndTime Rotate 100 1 1 0 Translate 0.1 0 0 " BALL,
                      pink, 0.015);
    check_reflectance(SKY PINK "ObjectBegin \"ball\" " BALL
                               "ObjectEnd Scale -1 2 0.5 ObjectInstance \"ball\"",
                      pink, 0.015);
}

static void textures_give_what_constants_give(void **state) {
    (void)state;
#define BOARD(name, value)                                                                         \
    "Texture \"" name "\" \"spectrum\" \"checkerboard\" \"rgb tex1\" [" value                      \
    "] \"rgb tex2\" [" value "] "
    check_reflectance(
        SKY BOARD("r", "0.8 0.5 0.2") BOARD("mfp", "4 2 1") SUBSURFACE
        "\"texture reflectance\" \"r\" \"texture mfp\" \"mfp\" \"float scale\" 0.001 " BALL,
        pink, 0.015);
    check_reflectance(
        SKY BOARD("a", "0.032 0.17 0.48") BOARD("s", "0.74 0.88 1.01") SUBSURFACE
        "\"texture sigma_a\" \"a\" \"texture sigma_s\" \"s\" \"float scale\" 20 " SHEET,
        skin, 0.01);
}

/* Each has a second surface a free path or less under the first. */
static void the_walk_ends_only_where_its_own_material_does(void **state) {
    (void)state;
#define SMALLER "Shape \"sphere\" \"float radius\" 0.999 "
    check_reflectance(SKY PINK BALL SMALLER, pink, 0.015);
    check_reflectance(SKY PINK BALL "Material \"diffuse\" \"rgb reflectance\" [0 0 0] " SMALLER,
                      pink, 0.015);
    check_reflectance(SKY PINK BALL SUBSURFACE SMALLER, pink, 0.015);
    check_reflectance(SKY PINK "ReverseOrientation " BALL, pink, 0.015);
    check_reflectance(SKY
                      "MakeNamedMedium \"ink\" \"string type\" \"homogeneous\" \"float scale\" 1e4 "
                      "MediumInterface \"ink\" \"\" " PINK BALL,
                      pink, 0.015);
    check_reflectance(SKY
                      "MakeNamedMaterial \"a\" \"string type\" \"diffuse\" \"rgb reflectance\" "
                      "[0.804 0.51 0.216] MakeNamedMaterial \"b\" \"string type\" \"subsurface\" "
                      "\"rgb reflectance\" [0.8 0.5 0.2] \"float scale\" 0.002 "
                      "Material \"mix\" \"string materials\" [\"a\" \"b\"] " BALL,
                      pink, 0.015);
}

/* The sun is at 45 degrees, where the surface passes 0.97247; of an even sky it passes 0.93407. A
 * black roof shades x < 0. The widths are in pixels of 0.858 mfp, half the profile's own width. */
static void sunlight_creeps_into_a_shadow_as_far_as_in_pbrt(void **state) {
    (void)state;
    static const double shares[] = {0.332, 0.185, 0.113, 0.071, 0.045, 0.029, 0.019, 0.012};
    Image image = picture_of(
        0.6861,
        "LightSource \"distant\" \"point3 from\" [-1 0 -1] \"point3 to\" [0 0 0] " SUBSURFACE
        "\"rgb reflectance\" [0.4532 0.4532 0.4532] \"float scale\" 0.1 " SHEET
        "Material \"diffuse\" \"rgb reflectance\" [0 0 0] Shape \"trianglemesh\" \"point3 P\" "
        "[-3 -90 -3 -90 -90 -3 -90 90 -3 -3 90 -3] \"integer indices\" [0 1 2 0 2 3]",
        1024);
    const double lit = (1.0 - HEAD_ON_FRESNEL) * 0.4532 * 0.97247 / 0.93407 * sqrt(0.5) / M_PI;
    for (int i = 0; i < SIDE / 2; i++) {
        const int shaded = SIDE / 2 - 1 - i, sunny = SIDE / 2 + i;
        assert_near(column_mean(&image, shaded, shaded + 1, 1) / lit, shares[i], 0.015);
        assert_near(column_mean(&image, sunny, sunny + 1, 1) / lit, 1.0 - shares[i], 0.025);
    }
    image_free(&image);
}

static void the_denoiser_is_guided_by_the_reflectance(void **state) {
    (void)state;
    TesseraView *view = frames_view(context, scene_write(0.05, SKY PINK BALL), SIDE, SIDE);
    TesseraFrame *frame = frames_submit(
        view, (TesseraFrameDesc){.spp = 1, .layers = TESSERA_LAYER_BIT(TESSERA_LAYER_ALBEDO)});
    const Image albedo = frames_layer(frame, TESSERA_LAYER_ALBEDO);
    assert_near(albedo.values[1], HEAD_ON_FRESNEL + (1.0 - HEAD_ON_FRESNEL) * pink.g, 0.001);
    tessera_frame_release(frame);
    tessera_view_release(view);
}

/* Wax, a measured material and coated metal, side by side under a lamp. */
static const char *still_life_write(void) {
    return scratch_write_text(
        "still-life.pbrt",
        "LookAt 0 1 -9 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 30 WorldBegin " SKY
        "AttributeBegin AreaLightSource \"diffuse\" \"rgb L\" [6 5 4] Translate 2 4 -2 " BALL
        "AttributeEnd Translate -1 1 0 " SUBSURFACE "\"rgb reflectance\" [0.9 0.7 0.3] "
        "\"rgb mfp\" [0.1 0.05 0.03] \"float roughness\" 0.05 " BALL
        "Translate 2 0 0 Material \"measured\" \"string filename\" \"" TESSERA_SOURCE_DIR
        "/tests/materials/fixtures/brushed.bsdf\" " BALL
        "Translate 0 -2 0 Material \"coatedconductor\" \"float interface.roughness\" 0.02 " BALL
        "Translate -2 0 0 " SUBSURFACE "\"string name\" \"Spectralon\" \"float scale\" 9 " BALL);
}

/* On a GPU, a wider mask may choose another variant of the kernel. */
static void neither_tiles_nor_a_wider_mask_change_a_bit(void **state) {
    (void)state;
    TesseraView *view = frames_view(context, still_life_write(), 2 * SIDE, 2 * SIDE);
    TesseraFrameDesc desc = {.spp = 8, .no_denoise = true};
    Image expected = frames_render(view, desc);
    Features *features = &view->view.placed.host.features;
    assert_true(*features & FEATURE_SUBSURFACE && *features & FEATURE_MEASURED);
    *features = FEATURES_ALL;
    const TesseraSchedule tiles = {sizeof tiles, .tile_width = SIDE, .tile_height = SIDE};
    desc.schedule = &tiles;
    Image image = frames_render(view, desc);
    assert_memory_equal(image.values, expected.values, image_value_count(&image) * sizeof(float));
    image_free(&image);
    image_free(&expected);
    tessera_view_release(view);
}

static Image still_life_on(TesseraContext *where, uint32_t seed) {
    TesseraView *view = frames_view(where, still_life_write(), SIDE, SIDE);
    const Image image =
        frames_render(view, (TesseraFrameDesc){.spp = 512, .seed = seed, .no_denoise = true});
    tessera_view_release(view);
    return image;
}

static double distance_between(const Image *a, const Image *b) {
    double sum = 0.0;
    for (size_t i = 0; i < image_value_count(a); i++) {
        sum += pow(a->values[i] - b->values[i], 2.0);
    }
    return sqrt(sum);
}

static void the_gpu_differs_from_the_cpu_less_than_another_seed_does(void **state) {
    (void)state;
    if (device != TESSERA_DEVICE_CUDA) {
        skip();
    }
    TesseraContext *cpu = frames_context(TESSERA_DEVICE_CPU);
    Image images[] = {still_life_on(cpu, 0), still_life_on(context, 0), still_life_on(cpu, 1)};
    assert_true(distance_between(&images[0], &images[1]) <
                distance_between(&images[0], &images[2]));
    for (int channel = 0; channel < 3; channel++) {
        assert_near(column_mean(&images[1], 0, SIDE, channel) /
                        column_mean(&images[0], 0, SIDE, channel),
                    1.0, 0.004);
    }
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        image_free(&images[i]);
    }
    tessera_context_release(cpu);
}

int main(int argc, char **argv) {
    device = frames_device(argc, argv);
    if (device == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    context = frames_context(device);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_white_medium_vanishes_in_a_furnace_however_dense),
        cmocka_unit_test(a_thick_shape_shows_its_reflectance),
        cmocka_unit_test(coefficients_give_the_reflectance_of_pbrts_profile),
        cmocka_unit_test(a_ball_is_as_bright_as_a_plane_as_in_pbrt),
        cmocka_unit_test(a_ball_far_smaller_than_a_free_path_is_white),
        cmocka_unit_test(a_shape_that_moves_or_is_mirrored_is_as_bright),
        cmocka_unit_test(textures_give_what_constants_give),
        cmocka_unit_test(the_walk_ends_only_where_its_own_material_does),
        cmocka_unit_test(sunlight_creeps_into_a_shadow_as_far_as_in_pbrt),
        cmocka_unit_test(the_denoiser_is_guided_by_the_reflectance),
        cmocka_unit_test(neither_tiles_nor_a_wider_mask_change_a_bit),
        cmocka_unit_test(the_gpu_differs_from_the_cpu_less_than_another_seed_does),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tessera_context_release(context);
    return failures;
}
