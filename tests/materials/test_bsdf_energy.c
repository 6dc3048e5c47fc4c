/* Furnace tests, reciprocity, and values worked out from the models' formulas. */
#include "fixture.h"
#include "samples.h"

static const float view_cosines[] = {1.0f, 0.6f, 0.15f, -0.9f, -0.3f};
static const Vec3 up = {0, 0, 1};

static Rgb albedo_of(Material material, float cosine) {
    Fixture fixture = fixture_of(material);
    const Rgb albedo = fixture_albedo(&fixture, 0, direction_from(cosine, 0.0f));
    fixture_free(&fixture);
    return albedo;
}

static Rgb value_of(Material material, Vec3 wo, Vec3 wi) {
    Fixture fixture = fixture_of(material);
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, wo, 0.0f);
    const Rgb value = fixture_eval(&fixture, &bsdf, wi).value;
    fixture_free(&fixture);
    return value;
}

/* pbrt's rough facets lose what passes between them, and its coats absorb. */
static bool keeps_all_light(const Material *material) {
    return !(material->prepared.parts & (PART_ROUGH | PART_COAT)) ||
           material->kind == MATERIAL_PRINCIPLED;
}

static void white_materials_vanish_in_a_furnace_or_lose_light(void **state) {
    (void)state;
    const SampleMaterials samples = sample_materials();
    for (int i = 0; i < SAMPLE_MATERIALS; i++) {
        Fixture fixture = fixture_of(samples.items[i].material);
        const float least = keeps_all_light(fixture.prepared.materials) ? 0.985f : 0.15f;
        for (size_t view = 0; view < COUNT_OF(view_cosines); view++) {
            const float albedo =
                fixture_albedo(&fixture, 0, direction_from(view_cosines[view], 1)).g;
            if (!(albedo > least && albedo < 1.015f)) {
                fail_msg("%s at cosine %g: albedo %g", samples.items[i].name, view_cosines[view],
                         albedo);
            }
        }
        fixture_free(&fixture);
    }
}

static void check_reciprocal(Material material, float eta) {
    Fixture fixture = fixture_of(material);
    uint64_t random = 1;
    for (int i = 0; i < 500; i++) {
        const Vec3 a = direction_from(0.05f + 0.95f * random_float(&random), (float)i);
        const Bsdf from_a = fixture_bsdf(&fixture, 0, a, 0.0f);
        const BsdfSample sample = fixture_sample(&fixture, &from_a, &random);
        if (sample.pdf > 0.0f && fabsf(sample.wi.z) > 0.05f) {
            const Vec3 b = sample.wi;
            const Bsdf from_b = fixture_bsdf(&fixture, 0, b, 0.0f);
            const float there = fixture_eval(&fixture, &from_a, b).value.g / fabsf(b.z);
            const float back = fixture_eval(&fixture, &from_b, a).value.g / a.z;
            assert_near(back / there, b.z < 0.0f ? square(eta) : 1.0f, 0.005);
        }
    }
    fixture_free(&fixture);
}

static void exact_models_are_reciprocal(void **state) {
    (void)state;
    check_reciprocal(white(MATERIAL_DIFFUSE), 1.0f);
    check_reciprocal(white(MATERIAL_DIFFUSE_TRANSMISSION), 1.0f);
    check_reciprocal(rough_conductor(0.1f, 0.5f), 1.0f);
    check_reciprocal(rough_dielectric(MATERIAL_DIELECTRIC, 0.3f, 0.2f), 1.5f);
    check_reciprocal(white(MATERIAL_COATED_DIFFUSE), 1.0f);
    check_reciprocal(rough_dielectric(MATERIAL_COATED_DIFFUSE, 0.2f, 0.2f), 1.0f);
}

/* Head-on, f is F / (4 pi alpha_u alpha_v), and at alpha 1 the albedo is 1 - ln 2. */
static void ggx_has_its_closed_form_values(void **state) {
    (void)state;
    Material remapped = rough_conductor(0.04f, 0.25f);
    remapped.remap_roughness = true;
    remapped.colour = input_rgb(rgb(0.9f, 0.5f, 0.2f));
    assert_rgb_near(value_of(remapped, up, up),
                    rgb_scale(remapped.colour.value, 1.0f / (0.4f * PI)), 1e-5);
    assert_near(albedo_of(rough_conductor(1.0f, 1.0f), 1.0f).r, 1.0 - log(2.0), 0.001);
}

static void the_first_roughness_lies_along_dpdu(void **state) {
    (void)state;
    const Material material = rough_conductor(0.5f, 0.05f);
    assert_true(value_of(material, up, direction_from(0.8f, 0.0f)).r >
                100.0f * value_of(material, up, direction_from(0.8f, 0.5f * PI)).r);
}

/* From Fresnel's equations in complex arithmetic. */
static void copper_reflects_as_fresnel_says(void **state) {
    (void)state;
    const Material copper = material_default(MATERIAL_CONDUCTOR);
    assert_rgb_near(albedo_of(copper, 1.0f), rgb(0.95391f, 0.63765f, 0.53807f), 2e-4);
    assert_rgb_near(albedo_of(copper, 0.3f), rgb(0.94634f, 0.66823f, 0.59389f), 2e-4);
}

static BsdfSample glass_sample(Material material, float cosine, float u) {
    Fixture fixture = fixture_of(material);
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, direction_from(cosine, 0.0f), 0.0f);
    const BsdfSample sample = bsdf_sample(FEATURES_ALL, &fixture.view, &bsdf, vec2(u, 0.5f), 0.5f);
    assert_true(bsdf_is_mirror_like(&bsdf) && !bsdf_has_smooth_lobe(&bsdf));
    fixture_free(&fixture);
    return sample;
}

/* At 60 degrees glass reflects 0.0892, and bends the rest to a sine of 0.866 / 1.5. */
static void glass_obeys_snell_and_fresnel(void **state) {
    (void)state;
    const Material glass = material_default(MATERIAL_DIELECTRIC);
    assert_vec3_near(glass_sample(glass, 0.5f, 0.089f).wi, vec3(-0.86603f, 0, 0.5f), 1e-5);
    const BsdfSample entering = glass_sample(glass, 0.5f, 0.0894f);
    assert_vec3_near(entering.wi, vec3(-0.57735f, 0, -0.81650f), 1e-5);
    assert_rgb_near(entering.weight, rgb_grey(1.0f / 2.25f), 1e-6);
    assert_near(entering.eta, 1.5, 0.0);
    assert_rgb_near(glass_sample(glass, -1.0f, 0.5f).weight, rgb_grey(2.25f), 1e-5);
    assert_true(glass_sample(glass, -0.7f, ONE_BELOW).wi.z < 0.0f);
}

/* Two faces that each reflect 0.04 reflect 0.08 / 1.04 in all. */
static void thin_glass_reflects_from_both_faces_and_bends_nothing(void **state) {
    (void)state;
    const Material pane = material_default(MATERIAL_THIN_DIELECTRIC);
    assert_true(glass_sample(pane, -1.0f, 0.0768f).wi.z < 0.0f);
    assert_true(glass_sample(pane, -1.0f, 0.0770f).wi.z > 0.0f);
    assert_vec3_near(glass_sample(pane, 0.6f, 0.9f).wi, vec3(-0.8f, 0, -0.6f), 1e-6);
}

static void diffuse_transmission_has_a_colour_for_each_side(void **state) {
    (void)state;
    Material shade = material_default(MATERIAL_DIFFUSE_TRANSMISSION);
    shade.transmittance = input_rgb(rgb(0.6f, 0.4f, 0.0f));
    assert_rgb_near(value_of(shade, up, up), rgb_grey(0.25f * INV_PI), 1e-6);
    assert_rgb_near(value_of(shade, up, direction_from(-0.5f, 0.0f)),
                    rgb_scale(shade.transmittance.value, 0.5f * INV_PI), 1e-6);
}

static void gltf_specular_scales_the_reflection_of_its_ior(void **state) {
    (void)state;
    Material black = gltf_opaque(0.0f, 0.0f);
    black.colour = input_float(0.0f);
    black.principled.ior = 2.0f;
    black.principled.specular = input_float(0.9f);
    black.principled.specular_colour = input_rgb(rgb(1.0f, 0.5f, 20.0f));
    assert_rgb_near(albedo_of(black, 1.0f), rgb(0.1f, 0.05f, 0.9f), 2e-4);
}

static void gltf_without_specular_is_lambertian(void **state) {
    (void)state;
    Material material = gltf_opaque(0.0f, 0.5f);
    material.principled.specular = input_float(0.0f);
    assert_rgb_near(value_of(material, direction_from(0.2f, 0.0f), direction_from(0.2f, PI)),
                    rgb_grey(0.2f * INV_PI), 1e-6);
}

/* Schlick's weight at 60 degrees is 1 / 32. A clearcoat takes 0.04 head-on. */
static void gltf_metal_and_clearcoat_follow_schlick(void **state) {
    (void)state;
    Material metal = gltf_opaque(1.0f, 0.0f);
    metal.colour = input_rgb(rgb(1.0f, 0.5f, 0.0f));
    assert_rgb_near(albedo_of(metal, 0.5f), rgb(1.0f, 0.515625f, 0.03125f), 2e-4);
    assert_rgb_near(albedo_of(with_clearcoat(metal, 0.0f), 1.0f), rgb(1.0f, 0.52f, 0.04f), 5e-4);
}

static void gltf_glass_tints_once_whether_thin_or_solid(void **state) {
    (void)state;
    Material thin = gltf_glass(1.0f, 0.0f, false), solid = gltf_glass(1.0f, 0.0f, true);
    thin.colour = solid.colour = input_rgb(rgb(1.0f, 0.25f, 0.0f));
    const BsdfSample through = glass_sample(thin, 0.6f, 0.9f);
    const Rgb in_and_out =
        rgb_mul(glass_sample(solid, 1.0f, 0.9f).weight, glass_sample(solid, -1.0f, 0.9f).weight);
    assert_vec3_near(through.wi, vec3(-0.8f, 0, -0.6f), 1e-6);
    assert_near(through.weight.g / through.weight.r, 0.25, 1e-6);
    assert_near(in_and_out.g / in_and_out.r, 0.25, 1e-6);
}

/* The formulas of KHR_materials_sheen, at roughness 0.5 and two cosines of 0.4 and 0.8. */
static void gltf_sheen_has_the_specified_value(void **state) {
    (void)state;
    Material cloth = with_sheen(gltf_opaque(0.0f, 1.0f), 0.5f);
    cloth.colour = cloth.principled.specular = input_float(0.0f);
    assert_near(value_of(cloth, direction_from(0.4f, 0.0f), direction_from(0.8f, 0.0f)).r, 0.067711,
                1e-5);
}

static void an_unlit_material_shows_its_colour_and_scatters_nothing(void **state) {
    (void)state;
    Material unlit = material_default(MATERIAL_UNLIT);
    unlit.colour = input_rgb(rgb(0.1f, 0.2f, 0.3f));
    Fixture fixture = fixture_of(unlit);
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, vec3_negate(up), 0.0f);
    assert_rgb_near(bsdf_unlit_colour(&bsdf), unlit.colour.value, 0.0);
    assert_false(bsdf_has_smooth_lobe(&bsdf));
    assert_rgb_near(fixture_albedo(&fixture, 0, up), rgb_grey(0.0f), 0.0);
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_materials_vanish_in_a_furnace_or_lose_light),
        cmocka_unit_test(exact_models_are_reciprocal),
        cmocka_unit_test(ggx_has_its_closed_form_values),
        cmocka_unit_test(the_first_roughness_lies_along_dpdu),
        cmocka_unit_test(copper_reflects_as_fresnel_says),
        cmocka_unit_test(glass_obeys_snell_and_fresnel),
        cmocka_unit_test(thin_glass_reflects_from_both_faces_and_bends_nothing),
        cmocka_unit_test(diffuse_transmission_has_a_colour_for_each_side),
        cmocka_unit_test(gltf_specular_scales_the_reflection_of_its_ior),
        cmocka_unit_test(gltf_without_specular_is_lambertian),
        cmocka_unit_test(gltf_metal_and_clearcoat_follow_schlick),
        cmocka_unit_test(gltf_glass_tints_once_whether_thin_or_solid),
        cmocka_unit_test(gltf_sheen_has_the_specified_value),
        cmocka_unit_test(an_unlit_material_shows_its_colour_and_scatters_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
