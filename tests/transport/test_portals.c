/* A closed room whose only openings are its portals looks the same without them, but noisier. */
#include <math.h>
#include <stdio.h>

#include "device/frames.h"

enum {
    SIDE = 16,
    MAP_SIDE = 32,
    OPEN_SPP = 512,
    MASKED_SPP = 64,
    PIXEL_VALUES = 3 * SIDE * SIDE,
};

#define EVEN_SKY "LightSource \"infinite\" \"rgb L\" [20 20 20]"
#define EVEN_MAP "LightSource \"infinite\" \"string filename\" \"even.pfm\""
#define SUNNY_SKY "LightSource \"infinite\" \"string filename\" \"sunny.pfm\""

static TesseraContext *context;

/* Brighter to one side, with one sun that reaches the floor and one that is below the horizon. */
static void write_sunny_map(void) {
    FILE *file = fopen(scratch_path("sunny.pfm"), "w");
    assert_non_null(file);
    (void)fprintf(file, "PF\n%d %d\n-1\n", MAP_SIDE, MAP_SIDE);
    for (int i = 0; i < MAP_SIDE * MAP_SIDE; i++) {
        const float sun = i == 17 * MAP_SIDE + 18 || i == 0 ? 2000.0f : 0.0f;
        const float texel[3] = {10 + sun, (float)(i % MAP_SIDE) + sun, 30};
        assert_int_equal(fwrite(texel, sizeof texel, 1, file), 1);
    }
    assert_int_equal(fclose(file), 0);
}

static void print_quad(FILE *file, const char *corners) {
    (void)fprintf(file, "Shape \"bilinearmesh\" \"point3 P\" [%s]\n", corners);
}

/* The room spans -2 to 2 and is 2 high. A slit of 0.5 x 4 in its ceiling is `windows` portals. */
static TesseraView *room_view(const char *sky, int windows) {
    FILE *file = fopen(scratch_path("room.pbrt"), "w");
    assert_non_null(file);
    (void)fputs("LookAt 0 -1.9 1.5  0 0 0  0 0 1 Camera \"perspective\"\n"
                "Integrator \"path\" \"integer maxdepth\" 2 WorldBegin\n",
                file);
    for (int i = 0; i < windows; i++) {
        const double from = 4.0 * i / windows - 2, to = 4.0 * (i + 1) / windows - 2;
        (void)fprintf(file, "%s \"point3 portal\" [0 %f 2  0 %f 2  0.5 %f 2  0.5 %f 2]\n", sky,
                      from, to, to, from);
    }
    (void)fprintf(file, "%s\nMaterial \"conductor\" \"float roughness\" 0.2\n", windows ? "" : sky);
    print_quad(file, "-2 -2 0  2 -2 0  -2 2 0  2 2 0");
    (void)fputs("Material \"diffuse\"\n", file);
    print_quad(file, "-2 -2 2  0 -2 2  -2 2 2  0 2 2");
    print_quad(file, "0.5 -2 2  2 -2 2  0.5 2 2  2 2 2");
    for (int i = 0; i < 4; i++) {
        print_quad(file, "-2 2 0  2 2 0  -2 2 2  2 2 2");
        (void)fputs("Rotate 90 0 0 1\n", file);
    }
    assert_int_equal(fclose(file), 0);
    write_sunny_map();
    return frames_view(context, scratch_path("room.pbrt"), SIDE, SIDE);
}

typedef struct RoomLight {
    double mean, variance; /* The variance is that of one sample. */
} RoomLight;

static RoomLight room_light(const char *sky, int windows, uint32_t spp) {
    TesseraView *view = room_view(sky, windows);
    TesseraFrameDesc desc = {.spp = spp, .no_denoise = true, .guiding = TESSERA_GUIDING_OFF};
    Image a = frames_render(view, desc);
    desc.seed++;
    Image b = frames_render(view, desc);
    RoomLight light = {0, 0};
    for (int i = 0; i < PIXEL_VALUES; i++) {
        light.mean += 0.5 * (a.values[i] + b.values[i]) / PIXEL_VALUES;
        light.variance += 0.5 * spp * pow(a.values[i] - b.values[i], 2) / PIXEL_VALUES;
    }
    image_free(&a);
    image_free(&b);
    tessera_view_release(view);
    return light;
}

static void portals_keep_the_light_and_cut_the_noise(void **state) {
    const RoomLight open = room_light(*state, 0, OPEN_SPP);
    const RoomLight masked = room_light(*state, 5, MASKED_SPP);
    print_message("means %g and %g, variances %g and %g\n", open.mean, masked.mean, open.variance,
                  masked.variance);
    const double deviation = sqrt(open.variance / (2.0 * OPEN_SPP * SIDE * SIDE));
    assert_true(deviation < 0.01 * open.mean);
    assert_near(masked.mean, open.mean, 5 * deviation);
    assert_true(masked.variance < open.variance / 3);
}

static void a_sky_is_held_once_for_all_its_windows(void **state) {
    (void)state;
    TesseraView *one = room_view(SUNNY_SKY, 1), *many = room_view(SUNNY_SKY, 8);
    assert_int_equal(tessera_view_info(many)->lights, 1);
    const size_t grid_bytes = sizeof(float) * MAP_SIDE * MAP_SIDE;
    assert_true(tessera_view_info(many)->scene_bytes <
                tessera_view_info(one)->scene_bytes + grid_bytes);
    tessera_view_release(one);
    tessera_view_release(many);
}

/* Of a disk that the sky lights from below, through a window. */
static double underside_light(const char *sky) {
    char scene[512];
    (void)snprintf(scene, sizeof scene,
                   "LookAt 0 -1 -1  0 0 0  0 0 1 Camera \"perspective\" \"float fov\" 30\n"
                   "WorldBegin Shape \"disk\" \"float radius\" 3\n"
                   "%s \"point3 portal\" [1 -1 -2  1 1 -2  -1 1 -2  -1 -1 -2]\n",
                   sky);
    TesseraView *view = frames_view(context, scratch_write_text("disk.pbrt", scene), SIDE, SIDE);
    Image image = frames_render(view, (TesseraFrameDesc){.spp = 64, .no_denoise = true});
    double mean = 0;
    for (int i = 0; i < PIXEL_VALUES; i++) {
        mean += (double)image.values[i] / PIXEL_VALUES;
    }
    image_free(&image);
    tessera_view_release(view);
    return mean;
}

/* Nothing in the map is above its mean, and it has fewer texels than a grid has blocks. */
static void a_small_even_map_lights_as_an_even_sky_does(void **state) {
    (void)state;
    FILE *file = fopen(scratch_path("even.pfm"), "w");
    assert_non_null(file);
    (void)fputs("PF\n4 4\n-1\n", file);
    for (int i = 0; i < 4 * 4; i++) {
        assert_int_equal(fwrite((const float[]){20, 20, 20}, sizeof(float), 3, file), 3);
    }
    assert_int_equal(fclose(file), 0);
    assert_near(underside_light(EVEN_MAP) / underside_light(EVEN_SKY), 1, 0.01);
}

int main(int argc, char **argv) {
    const TesseraDeviceKind device = frames_device(argc, argv);
    if (device == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    context = frames_context(device);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(portals_keep_the_light_and_cut_the_noise, EVEN_SKY),
        cmocka_unit_test_prestate(portals_keep_the_light_and_cut_the_noise, SUNNY_SKY),
        cmocka_unit_test(a_sky_is_held_once_for_all_its_windows),
        cmocka_unit_test(a_small_even_map_lights_as_an_even_sky_does),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tessera_context_release(context);
    return failures;
}
