/* Coated materials against pbrt's definition, walked by brute force. */
#include "fixture.h"
#include "reference_walk.h"
#include "samples.h"

enum {
    PHOTONS = 100000,
    RINGS = 5,
    BINS = 2 * RINGS,
};

/* Energy by angle from the mirror direction, and by whether it leaves near the horizon. */
typedef struct Spread {
    double bins[BINS], total;
} Spread;

/* Shares of the albedo. Each includes about 1% for the noise of the reference. */
typedef struct Tolerance {
    double albedo, misplaced;
} Tolerance;

static void spread_add(Spread *spread, Vec3 wo, Vec3 wi, double weight) {
    static const float edges[RINGS - 1] = {0.03f, 0.1f, 0.3f, 0.8f};
    const float nearness = vec3_dot(wi, vec3(-wo.x, -wo.y, wo.z));
    int ring = 0;
    while (ring < RINGS - 1 && nearness < cosf(edges[ring])) {
        ring++;
    }
    spread->bins[2 * ring + (wi.z < 0.45f)] += weight / PHOTONS;
    spread->total += weight / PHOTONS;
}

static void check_view(const Fixture *fixture, Vec3 wo, Tolerance tolerance) {
    const Bsdf bsdf = fixture_bsdf(fixture, 0, wo, 0.0f);
    Spread walked = {0}, modelled = {0};
    uint64_t random = 1;
    for (int i = 0; i < PHOTONS; i++) {
        const Photon photon = reference_walk(&fixture->scene.materials.items[0], wo, &random);
        spread_add(&walked, wo, photon.direction, photon.weight);
        const BsdfSample sample = fixture_sample(fixture, &bsdf, &random);
        spread_add(&modelled, wo, sample.wi, sample.weight.r);
    }
    double misplaced = 0.0;
    for (int i = 0; i < BINS; i++) {
        misplaced += 0.5 * fabs(modelled.bins[i] - walked.bins[i]) / walked.total;
    }
    assert_near(modelled.total / walked.total, 1.0, tolerance.albedo);
    assert_near(misplaced, 0.0, tolerance.misplaced);
}

static void check_against_walk(Material material, float colour, Tolerance tolerance) {
    material.colour = input_rgb(rgb(colour, 0.1f, 0.3f));
    Fixture fixture = fixture_of(material);
    check_view(&fixture, direction_from(0.95f, 0.6f), tolerance);
    check_view(&fixture, direction_from(0.55f, 0.6f), tolerance);
    fixture_free(&fixture);
}

static Material coated_diffuse(float alpha) {
    return rough_dielectric(MATERIAL_COATED_DIFFUSE, alpha, alpha);
}

static void a_clear_coat_on_diffuse_matches_the_walk(void **state) {
    (void)state;
    const Tolerance tolerance = {0.012, 0.012};
    Material unusual = with_haze(coated_diffuse(0.1f), 0.2f, rgb_grey(0.0f), 0.0f);
    unusual.dielectric.eta = 1.2f;
    unusual.dielectric.max_depth = 4;
    check_against_walk(coated_diffuse(0.0f), 0.9f, tolerance);
    check_against_walk(coated_diffuse(0.3f), 0.8f, tolerance);
    check_against_walk(unusual, 1.0f, tolerance);
}

/* Its table is the mean over azimuths. */
static void an_anisotropic_coat_nearly_matches_the_walk(void **state) {
    (void)state;
    check_against_walk(rough_dielectric(MATERIAL_COATED_DIFFUSE, 0.05f, 0.4f), 0.8f,
                       (Tolerance){0.02, 0.015});
}

static void a_hazy_coat_matches_the_walk(void **state) {
    (void)state;
    const Tolerance tolerance = {0.025, 0.03};
    check_against_walk(with_haze(coated_diffuse(0.0f), 0.3f, rgb(0.8f, 0, 1), 0.0f), 0.5f,
                       tolerance);
    check_against_walk(with_haze(coated_diffuse(0.2f), 1.0f, rgb(0.95f, 0, 0), 0.6f), 0.3f,
                       tolerance);
    check_against_walk(with_haze(coated_conductor(0.0f, 0.1f), 0.3f, rgb_grey(0.8f), -0.3f), 0.9f,
                       tolerance);
}

static void a_coat_on_metal_matches_the_walk(void **state) {
    (void)state;
    check_against_walk(coated_conductor(0.0f, 0.0f), 0.7f, (Tolerance){0.005, 0.005});
    check_against_walk(coated_conductor(0.0f, 0.3f), 0.9f, (Tolerance){0.015, 0.04});
    check_against_walk(coated_conductor(0.1f, 0.1f), 0.6f, (Tolerance){0.015, 0.07});
}

/* The share of the light that leaves on the viewer's side of the normal. */
static double sent_back(Vec3 wo, Vec3 wi, float weight) {
    return wi.x * wo.x > 0.0f ? (double)weight / PHOTONS : 0.0;
}

/* Light that such a coat traps keeps going forward. If it left evenly, a rim that is lit from the
 * camera would get 7 to 30 times too much of it. The first is pbrt's coated gold. */
static void a_rough_coat_on_smooth_metal_matches_the_walk_at_the_rim(void **state) {
    (void)state;
    const Vec2 alphas[] = {{0.141f, 0.045f}, {0.1f, 0.0f}, {0.3f, 0.0f}};
    const float cosines[] = {0.4f, 0.12f};
    for (size_t i = 0; i < COUNT_OF(alphas) * COUNT_OF(cosines); i++) {
        Material material = coated_conductor(alphas[i / 2].x, alphas[i / 2].y);
        material.colour = input_float(0.9f);
        Fixture fixture = fixture_of(material);
        const Vec3 wo = direction_from(cosines[i % 2], 0.0f);
        check_view(&fixture, wo, (Tolerance){0.025, 0.07});
        const Bsdf bsdf = fixture_bsdf(&fixture, 0, wo, 0.0f);
        double walked = 0.0, modelled = 0.0;
        uint64_t random = 2;
        for (int photon = 0; photon < PHOTONS; photon++) {
            const Photon real = reference_walk(&material, wo, &random);
            const BsdfSample sample = fixture_sample(&fixture, &bsdf, &random);
            walked += sent_back(wo, real.direction, real.weight);
            modelled += sent_back(wo, sample.wi, sample.weight.r);
        }
        assert_near(modelled / walked, 1.0, 0.6);
        fixture_free(&fixture);
    }
}

/* By quadrature of pbrt's model, with its default thickness and depth. */
static void the_default_coat_has_the_known_albedos(void **state) {
    (void)state;
    Material material = material_default(MATERIAL_COATED_DIFFUSE);
    material.colour = input_rgb(rgb(0.5f, 0.8f, 1.0f));
    Fixture fixture = fixture_of(material);
    assert_rgb_near(fixture_albedo(&fixture, 0, vec3(0, 0, 1)), rgb(0.304f, 0.585f, 0.865f), 0.002);
    fixture_free(&fixture);
}

static void a_deep_coat_that_absorbs_nothing_keeps_all_light(void **state) {
    (void)state;
    Material material = with_haze(coated_diffuse(0.0f), 0.0f, rgb_grey(0.0f), 0.0f);
    material.dielectric.max_depth = 100;
    Fixture fixture = fixture_of(material);
    assert_rgb_near(fixture_albedo(&fixture, 0, direction_from(0.6f, 0.0f)), rgb_grey(1.0f), 0.003);
    fixture_free(&fixture);
}

/* For a light at this cosine, in the red channel, which alone has a base that reflects. */
static float excess_for_a_light(Material material, float cosine) {
    material.colour = input_rgb(rgb(0.5f, 0.0f, 0.0f));
    Fixture fixture = fixture_of(material);
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, vec3(0, 0, 1), 0.0f);
    const Vec3 wi = direction_from(cosine, 0.0f);
    const Rgb lit = bsdf_eval(FEATURES_ALL, &fixture.view, &bsdf, wi).value;
    const Rgb scattered = fixture_eval(&fixture, &bsdf, wi).value;
    fixture_free(&fixture);
    return (lit.r - lit.g) / (scattered.r - scattered.g);
}

/* The sums of pbrt's two MIS weights, integrated over a grid of inner directions. */
static void a_rough_coat_passes_as_much_of_a_sampled_light_as_in_pbrt(void **state) {
    (void)state;
    assert_near(excess_for_a_light(coated_diffuse(0.3f), 0.8f), 1.070, 0.01);
    assert_near(excess_for_a_light(coated_diffuse(0.1f), 0.3f), 1.084, 0.01);
    assert_near(excess_for_a_light(coated_diffuse(0.0f), 0.3f), 1.0, 0.0);
}

/* Material 0 is `material`; material 1 has the inputs at these offsets behind textures. */
static void check_textured(Material material, const size_t *offsets, size_t count) {
    Fixture fixture = fixture_empty();
    fixture_add_material(&fixture, material);
    for (size_t i = 0; i < count; i++) {
        Input *input = (Input *)((char *)&material + offsets[i]);
        *input = fixture_disguised(&fixture, input->value);
    }
    fixture_add_material(&fixture, material);
    fixture_prepare(&fixture);
    const Vec3 wo = direction_from(0.7f, 0.0f);
    assert_rgb_near(fixture_albedo(&fixture, 1, wo), fixture_albedo(&fixture, 0, wo), 0.012);
    fixture_free(&fixture);
}

static void textured_inputs_give_what_constants_give(void **state) {
    (void)state;
    const size_t coat[] = {offsetof(Material, dielectric.roughness.u),
                           offsetof(Material, dielectric.roughness.v),
                           offsetof(Material, dielectric.thickness)};
    const size_t haze[] = {offsetof(Material, dielectric.albedo), offsetof(Material, dielectric.g)};
    const size_t metal[] = {offsetof(Material, conductor.roughness.u),
                            offsetof(Material, conductor.roughness.v), offsetof(Material, colour)};
    check_textured(with_haze(coated_diffuse(0.3f), 0.1f, rgb_grey(0.0f), 0.0f), coat,
                   COUNT_OF(coat));
    check_textured(with_haze(coated_diffuse(0.0f), 0.5f, rgb(0.2f, 0.6f, 1.0f), 0.6f), haze,
                   COUNT_OF(haze));
    check_textured(coated_conductor(0.0f, 0.2f), metal, COUNT_OF(metal));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clear_coat_on_diffuse_matches_the_walk),
        cmocka_unit_test(an_anisotropic_coat_nearly_matches_the_walk),
        cmocka_unit_test(a_hazy_coat_matches_the_walk),
        cmocka_unit_test(a_coat_on_metal_matches_the_walk),
        cmocka_unit_test(a_rough_coat_on_smooth_metal_matches_the_walk_at_the_rim),
        cmocka_unit_test(the_default_coat_has_the_known_albedos),
        cmocka_unit_test(a_deep_coat_that_absorbs_nothing_keeps_all_light),
        cmocka_unit_test(a_rough_coat_passes_as_much_of_a_sampled_light_as_in_pbrt),
        cmocka_unit_test(textured_inputs_give_what_constants_give),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
