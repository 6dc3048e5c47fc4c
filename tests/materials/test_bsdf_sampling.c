/* Sampling agrees with evaluation, for every material, from both sides. */
#include "fixture.h"
#include "samples.h"
#include "scene/material.h"
#include "support/chi_square.h"

static const float view_cosines[] = {0.95f, 0.3f, -0.7f};

static int set_up(void **state) {
    static Fixture fixture;
    fixture = fixture_empty();
    const SampleMaterials samples = sample_materials();
    for (int i = 0; i < SAMPLE_MATERIALS; i++) {
        fixture_add_material(&fixture, samples.items[i].material);
    }
    fixture_prepare(&fixture);
    *state = &fixture;
    return 0;
}

static int tear_down(void **state) {
    fixture_free(*state);
    return 0;
}

typedef struct Scattering {
    const Fixture *fixture;
    const Bsdf *sampled, *evaluated;
} Scattering;

static bool scattering_draw(const void *context, uint64_t *random, Vec3 *wi) {
    const Scattering *scattering = context;
    const BsdfSample sample = fixture_sample(scattering->fixture, scattering->sampled, random);
    *wi = sample.wi;
    return sample.pdf > 0.0f;
}

static float scattering_density(const void *context, Vec3 wi) {
    const Scattering *scattering = context;
    return fixture_eval(scattering->fixture, scattering->evaluated, wi).pdf;
}

static double sampling_deviations(const Fixture *fixture, const Bsdf *sampled,
                                  const Bsdf *evaluated) {
    const Scattering scattering = {fixture, sampled, evaluated};
    return chi_square_of_directions(scattering_draw, scattering_density, &scattering);
}

static void samples_follow_the_pdf(void **state) {
    const Fixture *fixture = *state;
    for (uint32_t material = 0; material < SAMPLE_MATERIALS; material++) {
        for (size_t i = 0; i < COUNT_OF(view_cosines); i++) {
            const Bsdf bsdf =
                fixture_bsdf(fixture, material, direction_from(view_cosines[i], 0.7f), 0);
            const double deviations = sampling_deviations(fixture, &bsdf, &bsdf);
            if (!(deviations < MOST_DEVIATIONS)) {
                fail_msg("%s at cosine %g: %g deviations", sample_materials().items[material].name,
                         view_cosines[i], deviations);
            }
        }
    }
}

static void check_follows_pdf(Fixture fixture) {
    for (size_t i = 0; i < COUNT_OF(view_cosines); i++) {
        const Vec3 wo = direction_from(view_cosines[i], 0.7f + 2.0f * (float)i);
        const Bsdf bsdf = fixture_bsdf(&fixture, 0, wo, 0.0f);
        assert_true(sampling_deviations(&fixture, &bsdf, &bsdf) < MOST_DEVIATIONS);
    }
    fixture_free(&fixture);
}

static void measured_materials_follow_their_pdfs(void **state) {
    (void)state;
    check_follows_pdf(fixture_of_measured(MEASURED_FIXTURES "spectral.bsdf"));
    check_follows_pdf(fixture_of_measured(MEASURED_FIXTURES "brushed.bsdf"));
    check_follows_pdf(fixture_of_measured(MEASURED_FIXTURES "half-turn.bsdf"));
    check_follows_pdf(fixture_of_measured(MEASURED_FIXTURES "mirrored.bsdf"));
}

static void the_ways_under_a_surface_and_out_follow_their_pdfs(void **state) {
    (void)state;
    Fixture fixture = fixture_of(rough_dielectric(MATERIAL_SUBSURFACE, 0.8f, 0.8f));
    const uint32_t table = fixture.view.materials[0].prepared.table;
    const Bsdf out =
        subsurface_exit_bsdf(subsurface_table(&fixture.view, table), vec3(0, 0.6f, 0.8f));
    assert_true(sampling_deviations(&fixture, &out, &out) < MOST_DEVIATIONS);
    check_follows_pdf(fixture);
}

static void each_channel_of_dispersive_glass_follows_its_pdf(void **state) {
    (void)state;
    Material glass = gltf_glass(1.0f, 0.75f, true);
    glass.principled.dispersion = 10.0f;
    Fixture fixture = fixture_of(glass);
    for (int channel = 0; channel < 3; channel++) {
        Bsdf bsdf = fixture_bsdf(&fixture, 0, direction_from(view_cosines[channel], 0.7f), 0.0f);
        bsdf_choose_channel(&bsdf, rgb_grey(1.0f), ((float)channel + 0.5f) / 3.0f);
        assert_true(sampling_deviations(&fixture, &bsdf, &bsdf) < MOST_DEVIATIONS);
    }
    fixture_free(&fixture);
}

static void the_chi_square_test_sees_a_tenth_more_roughness(void **state) {
    (void)state;
    Fixture fixture = fixture_of(rough_conductor(0.3f, 0.3f));
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, direction_from(0.8f, 0.0f), 0.0f);
    Bsdf rougher = bsdf;
    rougher.alpha = vec2(0.33f, 0.33f);
    assert_true(sampling_deviations(&fixture, &rougher, &bsdf) > MOST_DEVIATIONS);
    fixture_free(&fixture);
}

static Vec3 random_direction(uint64_t *random) {
    const float u = random_float(random);
    return warp_sphere(vec2(u, random_float(random)));
}

static void check_sample(const Fixture *fixture, const Bsdf *bsdf, Vec3 wo, BsdfSample sample) {
    assert_near(vec3_length(sample.wi), 1.0, 1e-4);
    const bool crossed = sample.wi.z * wo.z < 0.0f;
    assert_true(crossed || sample.eta == 1.0f);
    if (sample.pdf > 0.0f) {
        const BsdfValue value = fixture_eval(fixture, bsdf, sample.wi);
        assert_near(value.pdf / sample.pdf, 1.0, 1e-2);
        assert_rgb_near(rgb_scale(value.value, 1.0f / value.pdf), sample.weight, 1e-2);
        assert_true(bsdf_has_smooth_lobe(bsdf));
        assert_true(!crossed || bsdf_transmits(bsdf));
    }
}

static void a_sample_reports_what_eval_gives(void **state) {
    const Fixture *fixture = *state;
    uint64_t random = 2;
    for (int i = 0; i < 1000 * SAMPLE_MATERIALS; i++) {
        const Vec3 wo = random_direction(&random);
        const Bsdf bsdf = fixture_bsdf(fixture, i % SAMPLE_MATERIALS, wo, 0.0f);
        const BsdfSample sample = fixture_sample(fixture, &bsdf, &random);
        if (!rgb_is_black(sample.weight) && fabsf(wo.z) > 0.02f) {
            check_sample(fixture, &bsdf, wo, sample);
        }
    }
}

static void whatever_has_a_value_can_be_sampled(void **state) {
    const Fixture *fixture = *state;
    uint64_t random = 3;
    for (int i = 0; i < 1000 * SAMPLE_MATERIALS; i++) {
        const Bsdf bsdf =
            fixture_bsdf(fixture, i % SAMPLE_MATERIALS, random_direction(&random), 0.0f);
        const BsdfValue value = fixture_eval(fixture, &bsdf, random_direction(&random));
        assert_true(rgb_is_black(value.value) || value.pdf > 0.0f);
    }
}

static float pick(uint64_t *random, const float *values, size_t count) {
    return values[(size_t)(random_float(random) * (float)count)];
}

static Input extreme_input(uint64_t *random) {
    static const float values[] = {0, 0, 1, 1, 1e-30f, 1e-4f, 1e-3f, 0.04f, 0.5f, -1, 50, 1e30f};
    return input_float(pick(random, values, COUNT_OF(values)));
}

static Material extreme_material(MaterialKind kind, uint64_t *random) {
    static const float indices[] = {0, 1e-20f, 0.5f, 1, 1.00001f, 1.5f, 1e20f, -1};
    Material material = white(kind);
    DielectricInputs *coat = &material.dielectric;
    PrincipledInputs *gltf = &material.principled;
    const MaterialInputs inputs = material_inputs(&material);
    for (Input *const *input = inputs.items; *input; input++) {
        **input = extreme_input(random);
    }
    if (kind == MATERIAL_PRINCIPLED) {
        gltf->ior = pick(random, indices, COUNT_OF(indices));
        gltf->film_ior = pick(random, indices, COUNT_OF(indices));
        gltf->dispersion = extreme_input(random).value.r;
        material.rare.thickest_film = extreme_input(random).value.r;
    } else {
        coat->eta = pick(random, indices, COUNT_OF(indices));
        coat->max_depth = (uint32_t)(4.0f * random_float(random));
    }
    material.from_reflectance = random_float(random) < 0.5f;
    gltf->solid = random_float(random) < 0.5f;
    return material;
}

static bool is_sound(Rgb c) {
    return c.r >= 0.0f && c.g >= 0.0f && c.b >= 0.0f && isfinite(rgb_mean(c));
}

static bool shades_soundly(const Fixture *fixture, uint32_t material, uint64_t *random) {
    static const float cosines[] = {1, -1, 0, 1e-20f, -1e-7f, 1e-3f, 0.5f, -0.5f};
    static const float numbers[] = {0, 1e-7f, 0.3f, 0.5f, 0.9f, ONE_BELOW};
    const Vec3 wo = direction_from(pick(random, cosines, COUNT_OF(cosines)), 0.0f);
    const float azimuth = random_float(random) < 0.5f ? 0.0f : PI;
    const Vec3 wi = direction_from(pick(random, cosines, COUNT_OF(cosines)), azimuth);
    float u[3];
    for (size_t i = 0; i < COUNT_OF(u); i++) {
        u[i] = pick(random, numbers, COUNT_OF(numbers));
    }
    Bsdf bsdf = fixture_bsdf(fixture, material, wo, 0.0f);
    if (bsdf_disperses(&bsdf)) {
        bsdf_choose_channel(&bsdf, rgb_grey(1.0f), u[2]);
    }
    const BsdfValue value = bsdf_eval(FEATURES_ALL, &fixture->view, &bsdf, wi);
    const BsdfSample sample =
        bsdf_sample(FEATURES_ALL, &fixture->view, &bsdf, vec2(u[0], u[1]), u[2]);
    return is_sound(bsdf_albedo(&bsdf)) && is_sound(value.value) && is_sound(sample.weight) &&
           is_sound(rgb(value.pdf, sample.pdf, sample.eta)) &&
           (rgb_is_black(sample.weight) || fabsf(vec3_length(sample.wi) - 1.0f) < 0.01f);
}

static void extreme_values_give_finite_results(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    uint64_t random = 4;
    const uint32_t count = 20 * MATERIAL_MIX;
    for (uint32_t i = 0; i < count; i++) {
        fixture_add_material(&fixture, extreme_material(i % MATERIAL_MIX, &random));
    }
    fixture_prepare(&fixture);
    for (uint32_t i = 0; i < 500 * count; i++) {
        if (!shades_soundly(&fixture, i % count, &random)) {
            fail_msg("material %u, of kind %u, in round %u", i % count, i % MATERIAL_MIX,
                     i / count);
        }
    }
    fixture_free(&fixture);
}

static void a_choice_leaves_its_number_uniform(void **state) {
    (void)state;
    float low = 0.125f, high = 0.625f, last = ONE_BELOW;
    assert_true(sample_choose(&low, 0.25f));
    assert_false(sample_choose(&high, 0.25f));
    assert_near(low, 0.5, 0.0);
    assert_near(high, 0.5, 0.0);
    assert_false(sample_choose(&last, 0.3f));
    assert_true(last < 1.0f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_follow_the_pdf),
        cmocka_unit_test(measured_materials_follow_their_pdfs),
        cmocka_unit_test(the_ways_under_a_surface_and_out_follow_their_pdfs),
        cmocka_unit_test(each_channel_of_dispersive_glass_follows_its_pdf),
        cmocka_unit_test(the_chi_square_test_sees_a_tenth_more_roughness),
        cmocka_unit_test(a_sample_reports_what_eval_gives),
        cmocka_unit_test(whatever_has_a_value_can_be_sampled),
        cmocka_unit_test(extreme_values_give_finite_results),
        cmocka_unit_test(a_choice_leaves_its_number_uniform),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
