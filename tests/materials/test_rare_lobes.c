/* glTF's anisotropy, iridescence, diffuse transmission and dispersion, against their formulas. */
#include "fixture.h"
#include "samples.h"

static const Vec3 up = {0, 0, 1};

static Rgb albedo_towards(Material material, Vec3 wo) {
    Fixture fixture = fixture_of(material);
    const Rgb albedo = fixture_albedo(&fixture, 0, wo);
    fixture_free(&fixture);
    return albedo;
}

static void each_asks_for_the_rare_lobes_and_no_other_materials(void **state) {
    (void)state;
    Material prism = gltf_glass(1.0f, 0.0f, true);
    const Material plain = prism;
    prism.principled.dispersion = 1.0f;
    const Material materials[] = {plain, prism, with_anisotropy(plain, 0.5f, 0.0f),
                                  with_film(plain, 1.3f, 300.0f),
                                  with_diffuse_transmission(plain, 0.5f)};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        Fixture fixture = fixture_of(materials[i]);
        assert_int_equal(fixture.prepared.features & ~(FEATURE_IMAGES | FEATURE_TEXTURE_SLOTS),
                         FEATURE_PRINCIPLED | (i > 0 ? FEATURE_RARE_LOBES : 0));
        fixture_free(&fixture);
    }
}

static Vec3 grain_of(const Fixture *fixture) {
    const Bsdf bsdf = fixture_bsdf(fixture, 0, up, 0.0f);
    return vec3_face(bsdf.frame.x, vec3(1, 0, 0));
}

static void brushing_roughens_one_direction_which_turns_with_the_bitangent(void **state) {
    (void)state;
    Fixture fixture = fixture_of(with_anisotropy(gltf_opaque(1.0f, 0.5f), 0.6f, PI / 6));
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, up, 0.0f);
    assert_near(bsdf.alpha.x, 0.25 + 0.75 * 0.36, 1e-6);
    assert_near(bsdf.alpha.y, 0.25, 1e-6);
    assert_vec3_near(grain_of(&fixture), vec3(0.866025f, 0.5f, 0), 1e-5);
    fixture.point.dpdv = vec3(0, -1, 0);
    assert_vec3_near(grain_of(&fixture), vec3(0.866025f, -0.5f, 0), 1e-5);
    fixture.point.tangent = vec3(0, 1, 0);
    fixture.point.tangent_sign = 1.0f;
    assert_vec3_near(grain_of(&fixture), vec3(0.5f, -0.866025f, 0), 1e-5);
    fixture_free(&fixture);
}

static void a_brushing_map_adds_its_direction_and_scales_the_strength(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    Material metal = with_anisotropy(gltf_opaque(1.0f, 0.0f), 0.8f, -PI / 6);
    metal.rare.anisotropy.texture = fixture_add_texture(
        &fixture, texture_of_image(fixture_add_image(&fixture, TEXEL_RGBA_FLOAT, 1, 1,
                                                     (float[]){0.5f, 1.0f, 0.5f, 1.0f})));
    fixture_add_material(&fixture, metal);
    fixture_prepare(&fixture);
    assert_vec3_near(grain_of(&fixture), vec3(0.5f, 0.866025f, 0), 1e-5);
    assert_near(fixture_bsdf(&fixture, 0, up, 0.0f).alpha.x, 0.16, 1e-3);
    fixture_free(&fixture);
}

static void white_brushed_metal_keeps_its_light_from_any_side(void **state) {
    (void)state;
    enum {
        COUNT = 150
    };
    Fixture fixture = fixture_empty();
    uint64_t random = 1;
    for (int i = 0; i < COUNT; i++) {
        const Material metal = gltf_opaque(1.0f, random_float(&random));
        fixture_add_material(&fixture, with_anisotropy(metal, random_float(&random), 0.0f));
    }
    fixture_prepare(&fixture);
    for (uint32_t i = 0; i < COUNT; i++) {
        const Vec3 wo = direction_from(0.1f + 0.9f * random_float(&random), (float)i);
        assert_near(fixture_albedo(&fixture, i, wo).g, 1.0, 0.025);
    }
    fixture_free(&fixture);
}

static Material black_glass_under(float ior, float nanometres) {
    Material material = with_film(gltf_opaque(0.0f, 0.0f), ior, nanometres);
    material.colour = input_float(0.0f);
    return material;
}

/* A quarter wave of index n on glass of 1.5 reflects ((1.5 - n^2) / (1.5 + n^2))^2, and half a wave
 * what the glass does. A thick film has no fringes: it reflects 1/9 at its face,
 * and about (8/9)^2 / 49 from below. */
static void a_film_interferes_as_optics_says(void **state) {
    (void)state;
    const float green = 550.0f, root = sqrtf(1.5f);
    assert_near(albedo_towards(black_glass_under(root, green / 4 / root), up).g, 0.0, 0.001);
    assert_near(albedo_towards(black_glass_under(2.0f, green / 8), up).g, 0.2066, 0.004);
    assert_near(albedo_towards(black_glass_under(2.0f, green / 4), up).g, 0.04, 0.004);
    assert_rgb_near(albedo_towards(black_glass_under(2.0f, 0.01f), up), rgb_grey(0.04f), 0.001);
    assert_rgb_near(albedo_towards(black_glass_under(2.0f, 9000.0f), up), rgb_grey(0.1273f), 0.001);
}

/* Light of 610 nm is in step head-on, and light of 460 nm where the path is a quarter shorter. */
static void a_film_turns_from_red_to_blue_as_it_is_tilted(void **state) {
    (void)state;
    const Material film = black_glass_under(1.3f, 610.0f / 2.6f);
    const Rgb straight = albedo_towards(film, up);
    const Rgb tilted = albedo_towards(film, direction_from(0.52f, 0.0f));
    assert_true(straight.r > 1.5f * straight.b);
    assert_true(tilted.b > 1.5f * tilted.r);
}

/* As in the extension, the base gets what the film's brightest channel leaves. */
static void a_white_base_under_a_film_gains_nothing_and_keeps_one_channel(void **state) {
    (void)state;
    for (int step = 1; step <= 8; step++) {
        const Material base = gltf_glass(step % 2 ? 0.0f : 1.0f, 0.1f * (float)step, false);
        const Rgb albedo = albedo_towards(with_film(base, 1.8f, 80.0f * (float)step),
                                          direction_from(1.1f - 0.1f * (float)step, 0.0f));
        assert_near(rgb_largest(albedo), 1.0, 0.015);
    }
}

static void diffuse_transmission_takes_its_share_from_the_base_colour(void **state) {
    (void)state;
    Material leaf = with_diffuse_transmission(gltf_opaque(0.5f, 0.0f), 0.25f);
    leaf.colour = input_rgb(rgb(0.0f, 0.8f, 0.0f));
    leaf.rare.diffuse_transmission_colour = input_rgb(rgb(1.0f, 0.0f, 0.5f));
    Fixture fixture = fixture_of(leaf);
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, up, 0.0f);
    const float passed = 0.5f * 0.96f * INV_PI;
    assert_rgb_near(fixture_eval(&fixture, &bsdf, up).value, rgb(0, 0.6f * passed, 0), 1e-5);
    assert_rgb_near(fixture_eval(&fixture, &bsdf, vec3_negate(up)).value,
                    rgb(0.25f * passed, 0, 0.125f * passed), 1e-5);
    fixture_free(&fixture);
}

/* An Abbe number of 5 spreads an index of 1.5 over 0.1. */
static void dispersion_bends_blue_most_and_keeps_a_path_in_its_channel(void **state) {
    (void)state;
    Material prism = gltf_glass(1.0f, 0.0f, true);
    prism.principled.dispersion = 4.0f;
    Fixture fixture = fixture_of(prism);
    const Rgb throughput = rgb(0.2f, 0.3f, 0.5f);
    Rgb mean = rgb_grey(0.0f);
    for (int i = 0; i < 10; i++) {
        Bsdf entering = fixture_bsdf(&fixture, 0, direction_from(0.6f, 0.0f), 0.0f);
        Bsdf leaving = fixture_bsdf(&fixture, 0, direction_from(-0.9f, 0.0f), 0.0f);
        assert_true(bsdf_disperses(&entering));
        const Rgb inside = bsdf_choose_channel(&entering, throughput, 0.1f * (float)i + 0.05f);
        const double ior = inside.r > 0 ? 1.45 : inside.g > 0 ? 1.5 : 1.55;
        const BsdfSample bent =
            bsdf_sample(FEATURES_ALL, &fixture.view, &entering, vec2(0.9f, 0), 0);
        assert_near(bent.wi.x, -0.8 / ior, 1e-5);
        assert_near(bent.weight.g * ior * ior, 1.0, 1e-5);
        assert_rgb_near(bsdf_choose_channel(&leaving, inside, i % 2 ? 0.0f : ONE_BELOW), inside, 0);
        assert_near(leaving.eta, 1.0 / ior, 1e-6);
        mean = rgb_madd(inside, 0.1f, mean);
    }
    assert_rgb_near(mean, throughput, 1e-6);
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_asks_for_the_rare_lobes_and_no_other_materials),
        cmocka_unit_test(brushing_roughens_one_direction_which_turns_with_the_bitangent),
        cmocka_unit_test(a_brushing_map_adds_its_direction_and_scales_the_strength),
        cmocka_unit_test(white_brushed_metal_keeps_its_light_from_any_side),
        cmocka_unit_test(a_film_interferes_as_optics_says),
        cmocka_unit_test(a_film_turns_from_red_to_blue_as_it_is_tilted),
        cmocka_unit_test(a_white_base_under_a_film_gains_nothing_and_keeps_one_channel),
        cmocka_unit_test(diffuse_transmission_takes_its_share_from_the_base_colour),
        cmocka_unit_test(dispersion_bends_blue_most_and_keeps_a_path_in_its_channel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
