/* The hair BSDF against another renderer and against formulas. The tests in tests/materials
 * put it through chi-square and furnace tests with all the others. */
#include "materials/fixture.h"
#include "materials/samples.h"

static const Rgb absorption = {0.1f, 0.4f, 0.9f};

typedef struct HairValue {
    struct {
        float beta_m, beta_n, tilt, eta;
    } given;
    Vec3 wo, wi;
    Rgb value;
} HairValue;

/* What `eval` of Mitsuba 3.9.1's hair gives. Its fibre runs along y, with the normal at z. Its
 * Bessel function is good to about 1%. */
static const HairValue mitsuba_values[] = {
    {{0.3f, 0.3f, 2, 1.55f},
     {-0.31f, -0.08f, 0.95f},
     {0.41f, -0.36f, 0.84f},
     {0.022143f, 0.022022f, 0.021992f}},
    {{0.3f, 0.3f, 2, 1.55f},
     {-0.01f, -0.81f, 0.58f},
     {-0.03f, 0.75f, -0.67f},
     {5.3022f, 2.6204f, 0.80962f}},
    {{0.3f, 0.3f, 2, 1.55f},
     {0.14f, 0.92f, 0.36f},
     {-0.06f, -0.79f, 0.61f},
     {0.39211f, 0.28372f, 0.25496f}},
    {{0.1f, 0.6f, 4, 1.4f},
     {0.69f, -0.59f, 0.43f},
     {-0.2f, 0.6f, 0.77f},
     {0.061819f, 0.058521f, 0.05737f}},
    {{0.1f, 0.6f, 4, 1.4f},
     {-0.57f, -0.58f, 0.59f},
     {0.08f, 0.45f, -0.89f},
     {0.82648f, 0.45793f, 0.17128f}},
    {{0.1f, 0.6f, 4, 1.4f},
     {-0.84f, 0, 0.55f},
     {-0.97f, -0.23f, -0.1f},
     {0.062502f, 0.023849f, 0.0047988f}},
    {{0.7f, 0.15f, -3, 1.8f},
     {-0.19f, 0.11f, 0.98f},
     {0.26f, -0.22f, 0.94f},
     {0.1288f, 0.12857f, 0.12853f}},
    {{0.7f, 0.15f, -3, 1.8f},
     {0.53f, 0.51f, 0.68f},
     {0.02f, -0.3f, -0.96f},
     {3.499f, 1.9289f, 0.715f}},
    {{0.7f, 0.15f, -3, 1.8f},
     {0.67f, -0.14f, 0.73f},
     {0.55f, -0.58f, 0.6f},
     {0.11139f, 0.036415f, 0.0056562f}},
    {{0.9f, 0.9f, 0, 1.55f},
     {-0.45f, -0.6f, 0.66f},
     {0.85f, 0.16f, -0.5f},
     {0.090049f, 0.05063f, 0.021407f}},
    {{0.9f, 0.9f, 0, 1.55f},
     {0.94f, -0.23f, 0.27f},
     {-0.85f, 0.47f, -0.25f},
     {0.088713f, 0.06521f, 0.046015f}},
    {{0.9f, 0.9f, 0, 1.55f},
     {-0.32f, 0.01f, 0.95f},
     {-0.11f, -0.29f, 0.95f},
     {0.030883f, 0.01883f, 0.010439f}},
};

static void values_are_those_of_mitsuba(void **state) {
    (void)state;
    for (const HairValue *row = mitsuba_values; row < mitsuba_values + COUNT_OF(mitsuba_values);
         row++) {
        Material material = clear_hair(row->given.beta_m, row->given.beta_n, row->given.tilt);
        material.hair.pigments[0] = input_rgb(absorption);
        material.hair.eta = input_float(row->given.eta);
        Fixture fixture = fixture_of(material);
        fixture.point.dpdu = vec3(0.0f, 3.0f, 0.0f);
        fixture.point.uv.y = 0.5f + 0.5f * row->wo.x / hypotf(row->wo.x, row->wo.z);
        const Bsdf bsdf = fixture_bsdf(&fixture, 0, vec3_normalize(row->wo), 0.0f);
        assert_rgb_near(fixture_eval(&fixture, &bsdf, vec3_normalize(row->wi)).value, row->value,
                        0.01 * rgb_largest(row->value));
        fixture_free(&fixture);
    }
}

/* By the midpoint rule, with no use of the sampler. */
static Rgb value_integral(const Fixture *fixture, const Bsdf *bsdf) {
    const int rows = 200, columns = 120;
    double sum[3] = {0};
    for (int i = 0; i < rows * columns; i++) {
        const int row = i / columns;
        const float polar = PI * ((float)row + 0.5f) / (float)rows;
        const Vec3 w =
            direction_from(cosf(polar), 2.0f * PI * (float)(i % columns) / (float)columns);
        const Rgb value = fixture_eval(fixture, bsdf, vec3(w.z, w.x, w.y)).value;
        const double area = 2.0 * PI * PI * sinf(polar) / (rows * columns);
        sum[0] += area * value.r;
        sum[1] += area * value.g;
        sum[2] += area * value.b;
    }
    return rgb((float)sum[0], (float)sum[1], (float)sum[2]);
}

static void clear_hair_scatters_all_light(void **state) {
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < 12; i++) {
        const float beta_m = 0.1f + 0.9f * random_float(&random);
        Fixture fixture = fixture_of(clear_hair(beta_m, 0.2f + 0.8f * random_float(&random), 3.0f));
        fixture.point.uv.y = random_float(&random);
        const Vec3 wo = direction_from(2.0f * random_float(&random) - 1.0f, (float)i);
        const Bsdf bsdf = fixture_bsdf(&fixture, 0, wo, 0.0f);
        assert_rgb_near(value_integral(&fixture, &bsdf), rgb_grey(1.0f), 0.002);
        fixture_free(&fixture);
    }
}

/* Through the axis, each crossing is two radii long and each wall reflects f. */
static float light_kept_head_on(float sigma_a) {
    const float f = square(0.55f / 2.55f), passed = expf(-2.0f * sigma_a);
    return f + square(1.0f - f) * passed / (1.0f - f * passed);
}

static void absorption_is_for_each_radius(void **state) {
    (void)state;
    Material material = clear_hair(0.3f, 0.3f, 2.0f);
    material.hair.pigments[0] = material.hair.pigments[1] = input_rgb(rgb_scale(absorption, 0.5f));
    Fixture fixture = fixture_of(material);
    fixture.point.uv.y = 0.5f;
    const Rgb kept = rgb(light_kept_head_on(absorption.r), light_kept_head_on(absorption.g),
                         light_kept_head_on(absorption.b));
    const Bsdf bsdf = fixture_bsdf(&fixture, 0, vec3(0.0f, 0.0f, 1.0f), 0.0f);
    assert_rgb_near(value_integral(&fixture, &bsdf), kept, 0.002);
    assert_rgb_near(fixture_albedo(&fixture, 0, vec3(0.0f, 0.0f, 1.0f)), kept, 0.005);
    fixture_free(&fixture);
}

static void the_guide_is_the_colour_that_was_asked_for_and_its_sheen(void **state) {
    (void)state;
    Material material = clear_hair(0.3f, 0.7f, 2.0f);
    material.from_reflectance = true;
    material.colour = input_rgb(rgb(1.0f, 0.5f, 0.0f));
    Fixture fixture = fixture_of(material);
    const float sheen = square(0.55f / 2.55f);
    for (int i = 0; i <= 4; i++) {
        fixture.point.uv.y = (float)i / 4.0f;
        const Bsdf bsdf = fixture_bsdf(&fixture, 0, direction_from(0.6f, (float)i), 0.0f);
        assert_rgb_near(bsdf_albedo(&bsdf), rgb(1.0f, 0.5f + 0.5f * sheen, sheen), 1e-4);
    }
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_those_of_mitsuba),
        cmocka_unit_test(clear_hair_scatters_all_light),
        cmocka_unit_test(absorption_is_for_each_radius),
        cmocka_unit_test(the_guide_is_the_colour_that_was_asked_for_and_its_sheen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
