/* What a volume leaves in the film besides light: the denoiser's guides, and alpha. */
#include "transport/world.h"

#include "cpu/trace.h"
#include "kernel/film/film_mean.h"

/* A tent of density from z = 0 to 1, with an optical depth of 1.5 along the z axis. */
#define TENT(sigma_a, sigma_s)                                                                     \
    "MakeNamedMedium \"m\" \"string type\" \"uniformgrid\" \"float density\" 2 "                   \
    "\"point3 p0\" [-50 -50 0] \"point3 p1\" [50 50 1] "                                           \
    "\"rgb sigma_a\" [" sigma_a "] \"rgb sigma_s\" [" sigma_s "] "

typedef struct TracedPixel {
    FilmLight light;
    FilmGuides guides;
} TracedPixel;

/* From within the medium, 4 above the tent, looking down. */
static TracedPixel trace_down(const Specimen *world, bool transparent, uint32_t first,
                              uint32_t count) {
    const SceneCamera camera = {.to_world = {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 5}},
                                .projection = PROJECTION_PERSPECTIVE,
                                .fov = 0.01f,
                                .medium = 0};
    SceneSettings one_pixel = world->scene.settings;
    one_pixel.width = one_pixel.height = 1;
    TraceSettings settings = trace_settings_make(&one_pixel, &camera);
    settings.transparent = transparent;
    settings.depth_scale = 1.0f;
    TracedPixel pixel = {0};
    const Film film = {.light = &pixel.light, .guides = &pixel.guides, .area = {0, 0, 1, 1}};
    cpu_trace(world->view, &settings, &film, (TraceWork){film.area, first, count},
              &(TraceCounts){0});
    return pixel;
}

static void every_sample_has_the_same_guides_however_its_flight_ends(void **state) {
    (void)state;
    Specimen world = specimen_compile(
        scene_printed(TENT("0.2 0.2 0.2", "0.8 0.8 0.8") "Shape \"disk\" \"float height\" -1"));
    const double clear = exp(-1.5);
    const double first_half = 1 - exp(-0.75), second_half = 1 - clear - first_half;
    double distance = 6 * clear;
    for (int i = 0; i < 1000; i++) {
        const double t = (i + 0.5) / 1000, back = 1 - t;
        const double depth = t < 0.5 ? t + t * t : 1.5 - back - back * back;
        distance += (4 + t) * (2 - fabs(2 * t - 1)) * exp(-depth) / 1000;
    }
    for (uint32_t sample = 0; sample < 64; sample++) {
        const FilmGuides guides = trace_down(&world, false, sample, 1).guides;
        assert_near(film_mean(guides.albedo, 1).g, 0.8 * (1 - clear) + 0.5 * clear, 0.02);
        assert_near((double)guides.depth / FILM_ONE, distance, 0.06);
        /* Density falls upward in the upper half, and downward in the lower. */
        assert_near(film_mean(guides.normal, 1).b, first_half - second_half + clear, 0.1);
    }
    specimen_free(&world);
}

static void black_smoke_hides_a_transparent_background(void **state) {
    (void)state;
    Specimen world = specimen_compile(scene_printed(TENT("1 1 1", "0 0 0")));
    const TracedPixel pixel = trace_down(&world, true, 0, 8192);
    assert_near(film_alpha(&pixel.light, 8192), 1 - exp(-1.5), 0.015);
    specimen_free(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_has_the_same_guides_however_its_flight_ends),
        cmocka_unit_test(black_smoke_hides_a_transparent_background),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
