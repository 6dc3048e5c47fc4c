/* What preparing materials decides: features, shared tables, folded inputs; and mixes. */
#include "fixture.h"
#include "samples.h"

static const Vec3 up = {0, 0, 1};

static Features features_of(Material material) {
    Fixture fixture = fixture_of(material);
    const Features features = fixture.prepared.features;
    fixture_free(&fixture);
    return features;
}

static Material mix_of(uint32_t first, uint32_t second, float amount) {
    Material mix = material_default(MATERIAL_MIX);
    mix.mix = (MixInputs){input_float(amount), {first, second}};
    return mix;
}

static Material diffuse_of(Rgb colour) {
    Material material = material_default(MATERIAL_DIFFUSE);
    material.colour = input_rgb(colour);
    return material;
}

static void a_material_asks_only_for_the_features_that_it_needs(void **state) {
    (void)state;
    assert_int_equal(features_of(white(MATERIAL_DIFFUSE)), 0);
    assert_int_equal(features_of(rough_conductor(0.1f, 0.1f)), FEATURE_CONDUCTORS);
    assert_int_equal(features_of(white(MATERIAL_COATED_DIFFUSE)), FEATURE_COMMON_MATERIALS);
    assert_int_equal(features_of(white(MATERIAL_DIELECTRIC)), FEATURE_COMMON_MATERIALS);
    assert_true(features_of(rough_conductor(0.1f, 0.2f)) & FEATURE_RARE_MATERIALS);
}

static void a_larger_variant_shades_alike(void **state) {
    (void)state;
    const SampleMaterials samples = sample_materials();
    const Vec3 wo = direction_from(0.7f, 1.0f);
    uint64_t random = 1;
    for (int i = 0; i < SAMPLE_MATERIALS; i++) {
        Fixture small = fixture_of(samples.items[i].material), large = small;
        large.prepared.features = FEATURES_ALL;
        const Bsdf a = fixture_bsdf(&small, 0, wo, 0.0f), b = fixture_bsdf(&large, 0, wo, 0.0f);
        for (int draw = 0; draw < 100; draw++) {
            uint64_t same = random;
            const BsdfSample expected = fixture_sample(&small, &a, &random);
            const BsdfSample sample = fixture_sample(&large, &b, &same);
            assert_vec3_near(sample.wi, expected.wi, 0.0);
            assert_rgb_near(sample.weight, expected.weight, 0.0);
        }
        fixture_free(&small);
    }
}

static void only_materials_that_shapes_reach_count(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    const uint32_t metal = fixture_add_material(&fixture, white(MATERIAL_CONDUCTOR));
    fixture_add_material(&fixture, white(MATERIAL_COATED_DIFFUSE));
    fixture.scene.shapes.count = 0;
    fixture_prepare(&fixture);
    assert_int_equal(fixture.prepared.features, 0);
    assert_int_equal(fixture.prepared.table_count, DECODING_FLOATS);
    fixture_add_material(&fixture, mix_of(metal, metal, 0.5f));
    fixture_prepare(&fixture);
    assert_true(fixture.prepared.features & FEATURE_CONDUCTORS);
    fixture_free(&fixture);
}

static void coats_that_differ_only_in_colour_share_a_table(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    fixture_add_material(&fixture, white(MATERIAL_COATED_DIFFUSE));
    fixture_add_material(&fixture, rough_dielectric(MATERIAL_COATED_DIFFUSE, 0.1f, 0.1f));
    fixture_add_material(&fixture, material_default(MATERIAL_COATED_DIFFUSE));
    fixture_prepare(&fixture);
    const Material *materials = fixture.prepared.materials;
    assert_int_equal(materials[0].prepared.table, materials[2].prepared.table);
    assert_int_not_equal(materials[0].prepared.table, materials[1].prepared.table);
    fixture_free(&fixture);
}

static Material numbered_coat_or_glass(int i) {
    Material glass = gltf_glass(1.0f, 0.5f, true);
    glass.principled.ior = 1.4f + 0.001f * (float)i;
    return i % 2 ? glass : coated_conductor(0.05f, 0.1f + 0.002f * (float)i);
}

static void many_coats_and_glasses_share_a_budget_and_keep_their_look(void **state) {
    (void)state;
    enum {
        COUNT = 140
    };
    Fixture crowd = fixture_empty();
    for (int i = 0; i < COUNT; i++) {
        fixture_add_material(&crowd, numbered_coat_or_glass(i));
    }
    fixture_prepare(&crowd);
    const Material *last = &crowd.prepared.materials[COUNT - 1];
    assert_int_equal(last->prepared.glass_table, last[-2].prepared.glass_table);
    for (int i = COUNT - 2; i < COUNT; i++) {
        Fixture alone = fixture_of(numbered_coat_or_glass(i));
        assert_rgb_near(fixture_albedo(&crowd, i, up), fixture_albedo(&alone, 0, up), 0.01);
        fixture_free(&alone);
    }
    fixture_free(&crowd);
}

static void subsurfaces_past_the_limit_are_refused(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    Material wax = white(MATERIAL_SUBSURFACE);
    for (int i = 0; i <= 4096; i++) {
        wax.dielectric.g = input_float(1e-4f * (float)i);
        fixture_add_material(&fixture, wax);
    }
    Error error;
    assert_false(materials_prepare(&fixture.scene, &fixture.prepared, &error));
    assert_contains(error.message, "limit of 4096 pairs of eta and g");
    fixture_free(&fixture);
}

static void constant_nodes_need_no_graph(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    const Texture constant = {.kind = TEXTURE_CONSTANT, .a = input_rgb(rgb(0.2f, 0.4f, 0.8f))};
    const Texture half = {.kind = TEXTURE_SCALE,
                          .a = input_texture(fixture_add_texture(&fixture, constant)),
                          .b = input_float(0.5f)};
    Material material = white(MATERIAL_DIFFUSE);
    material.colour = input_texture(fixture_add_texture(&fixture, half));
    fixture_add_material(&fixture, material);
    fixture_prepare(&fixture);
    assert_int_equal(fixture.prepared.features, 0);
    assert_rgb_near(fixture_albedo(&fixture, 0, up), rgb(0.1f, 0.2f, 0.4f), 1e-4);
    fixture_free(&fixture);
}

static void a_textured_conductor_equals_a_constant_one(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    Material copper = rough_conductor(0.2f, 0.3f);
    copper.from_reflectance = false;
    fixture_add_material(&fixture, copper);
    copper.conductor.k = fixture_disguised(&fixture, copper.conductor.k.value);
    copper.conductor.roughness.v = fixture_disguised(&fixture, copper.conductor.roughness.v.value);
    fixture_add_material(&fixture, copper);
    fixture_prepare(&fixture);
    assert_rgb_near(fixture_albedo(&fixture, 1, up), fixture_albedo(&fixture, 0, up), 1e-6);
    fixture_free(&fixture);
}

static void vertex_colours_multiply_the_colour(void **state) {
    (void)state;
    Material material = diffuse_of(rgb_grey(0.5f));
    material.vertex_colours = true;
    Fixture fixture = fixture_of(material);
    fixture.point.colour = rgb(1.0f, 0.5f, 0.0f);
    assert_rgb_near(fixture_albedo(&fixture, 0, up), rgb(0.5f, 0.25f, 0.0f), 1e-4);
    fixture_free(&fixture);
}

static void nested_mixes_give_each_material_its_share(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    const uint32_t red = fixture_add_material(&fixture, diffuse_of(rgb(1, 0, 0)));
    const uint32_t green = fixture_add_material(&fixture, diffuse_of(rgb(0, 1, 0)));
    const uint32_t blue = fixture_add_material(&fixture, diffuse_of(rgb(0, 0, 1)));
    const uint32_t inner = fixture_add_material(&fixture, mix_of(red, green, 0.25f));
    const uint32_t outer = fixture_add_material(&fixture, mix_of(inner, blue, 0.2f));
    fixture_prepare(&fixture);
    assert_rgb_near(fixture_albedo(&fixture, outer, up), rgb(0.6f, 0.2f, 0.2f), 1e-3);
    fixture_free(&fixture);
}

static void an_interface_in_a_mix_lets_light_straight_through(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    const uint32_t interface = fixture_add_material(&fixture, material_default(MATERIAL_INTERFACE));
    fixture.scene.shapes.count = 0;
    const uint32_t mix = fixture_add_material(&fixture, mix_of(interface, interface, 0.5f));
    fixture_prepare(&fixture);
    uint64_t random = 1;
    const Vec3 wo = direction_from(-0.1f, 2.0f);
    const Bsdf bsdf = fixture_bsdf(&fixture, mix, wo, 0.3f);
    const BsdfSample sample = fixture_sample(&fixture, &bsdf, &random);
    assert_vec3_near(sample.wi, vec3_negate(wo), 1e-6);
    assert_rgb_near(sample.weight, rgb_grey(1.0f), 1e-6);
    assert_near(sample.pdf, 0.0, 0.0);
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_material_asks_only_for_the_features_that_it_needs),
        cmocka_unit_test(a_larger_variant_shades_alike),
        cmocka_unit_test(only_materials_that_shapes_reach_count),
        cmocka_unit_test(coats_that_differ_only_in_colour_share_a_table),
        cmocka_unit_test(many_coats_and_glasses_share_a_budget_and_keep_their_look),
        cmocka_unit_test(subsurfaces_past_the_limit_are_refused),
        cmocka_unit_test(constant_nodes_need_no_graph),
        cmocka_unit_test(a_textured_conductor_equals_a_constant_one),
        cmocka_unit_test(vertex_colours_multiply_the_colour),
        cmocka_unit_test(nested_mixes_give_each_material_its_share),
        cmocka_unit_test(an_interface_in_a_mix_lets_light_straight_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
