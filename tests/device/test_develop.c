#include "kernel/film/develop.h"
#include "support/support.h"

#define TOLERANCE 1e-6

typedef struct Developed {
    float colour[4], raw[3], albedo[3], normal[3], depth, variance[3];
} Developed;

static int64_t fixed(double value) {
    return (int64_t)(value * FILM_ONE);
}

/* The pixel is the second of a film that starts to the left of the crop. */
static Developed develop(FilmLight light, FilmGuides guides, uint32_t spp, Rgb *filtered) {
    FilmLight lights[2] = {[1] = light};
    FilmGuides all_guides[2] = {[1] = guides};
    const Film film = {.light = lights, .guides = all_guides, .area = {6, 9, 2, 1}};
    Developed out = {0};
    const DevelopTarget target = {.layers = {[TESSERA_LAYER_COLOR] = out.colour,
                                             [TESSERA_LAYER_RAW] = out.raw,
                                             [TESSERA_LAYER_GUIDE_ALBEDO] = out.albedo,
                                             [TESSERA_LAYER_GUIDE_NORMAL] = out.normal,
                                             [TESSERA_LAYER_GUIDE_DISTANCE] = &out.depth,
                                             [TESSERA_LAYER_VARIANCE] = out.variance},
                                  .light_unit = 1,
                                  .crop = {7, 9, 1, 1},
                                  .spp = spp,
                                  .depth_scale = 10,
                                  .transparent = true};
    const DevelopPatch patch = {target.crop, filtered ? target.crop : (Rect){0}, filtered, NULL};
    develop_pixel(&film, &target, &patch, 7, 9);
    return out;
}

static void layers_are_means_over_the_samples(void **state) {
    (void)state;
    const FilmLight light = {
        .scattered = {{fixed(3)}, {fixed(4)}}, .direct = {fixed(1), 0, fixed(5)}, .background = 1};
    const FilmGuides guides = {{0, fixed(2)}, {fixed(-5)}, fixed(2.5)};
    const Developed out = develop(light, guides, 5, NULL);
    assert_near(out.colour[0], 1.6, TOLERANCE);
    assert_near(out.colour[2], 1, TOLERANCE);
    assert_near(out.colour[3], 0.8, TOLERANCE);
    assert_near(out.albedo[1], 0.4, TOLERANCE);
    assert_near(out.normal[0], -1, TOLERANCE);
    assert_near(out.depth, 5, TOLERANCE);
    /* Halves of 3 and 2 samples with means 1 and 2: (1 - 2)^2 x 3 x 2 / 5^2. */
    assert_near(out.variance[0], 0.24, TOLERANCE);
}

static void filter_replaces_the_colour_alone(void **state) {
    (void)state;
    Rgb filtered = {7, 8, 9};
    const Developed out = develop((FilmLight){.direct = {fixed(6)}}, (FilmGuides){0}, 3, &filtered);
    assert_near(out.colour[1], 8, 0);
    assert_near(out.colour[3], 1, 0);
    assert_near(out.raw[0], 2, TOLERANCE);
}

static void negative_samples_count_against_the_weight(void **state) {
    (void)state;
    const FilmLight light = {.direct = {fixed(3)}, .negatives = {1, 0}};
    assert_near(develop(light, (FilmGuides){0}, 8, NULL).colour[0], 0.5, TOLERANCE);
    assert_near(develop(light, (FilmGuides){0}, 2, NULL).colour[0], 0, 0);
}

static void one_sample_has_no_variance(void **state) {
    (void)state;
    const Developed out = develop((FilmLight){.scattered = {{fixed(3)}}}, (FilmGuides){0}, 1, NULL);
    assert_near(out.colour[0], 3, TOLERANCE);
    assert_near(out.variance[0], 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_are_means_over_the_samples),
        cmocka_unit_test(filter_replaces_the_colour_alone),
        cmocka_unit_test(negative_samples_count_against_the_weight),
        cmocka_unit_test(one_sample_has_no_variance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
