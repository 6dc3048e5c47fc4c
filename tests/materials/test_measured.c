/* Measured materials against Mitsuba 3's reading of the same files, and files that are wrong. */
#include "base/input_file.h"
#include "fixture.h"
#include "import/pbrt/bsdf_file.h"
#include "import/pbrt/tensor_file.h"

enum {
    MITSUBA_ROWS = 24 /* See fixtures/make_measured.py. */
};

static Vec3 next_triple(char **text) {
    const float x = strtof(*text, text), y = strtof(*text, text);
    return vec3(x, y, strtof(*text, text));
}

/* `tolerance` is a share of the brightest channel. pbrt sees the back through a point reflection.
 */
static void check_against_mitsuba(const char *file, const char *values, double tolerance) {
    Fixture fixture = fixture_of_measured(file);
    Bytes rows;
    Error error;
    assert_succeeds(input_file_read(values, &rows, &error), &error);
    char *text = rows.data;
    for (int i = 0; i < MITSUBA_ROWS; i++) {
        const float side = i % 2 ? -1.0f : 1.0f;
        const Vec3 wo = vec3_scale(next_triple(&text), side);
        const Vec3 wi = vec3_scale(next_triple(&text), side);
        const Vec3 expected = vec3_max(next_triple(&text), vec3(0.0f, 0.0f, 0.0f));
        const Bsdf bsdf = fixture_bsdf(&fixture, 0, wo, 0.0f);
        assert_true(vec3_largest(expected) > 0.0f);
        assert_rgb_near(fixture_eval(&fixture, &bsdf, wi).value,
                        rgb(expected.x, expected.y, expected.z),
                        tolerance * vec3_largest(expected));
    }
    free(rows.data);
    fixture_free(&fixture);
}

#define WITH_VALUES(name) MEASURED_FIXTURES name ".bsdf", MEASURED_FIXTURES name ".txt"

static void rgb_files_give_mitsubas_values(void **state) {
    (void)state;
    check_against_mitsuba(WITH_VALUES("brushed"), 1e-4);
    check_against_mitsuba(WITH_VALUES("half-turn"), 1e-4);
    check_against_mitsuba(WITH_VALUES("mirrored"), 1e-4);
    check_against_mitsuba(WITH_VALUES("unscaled"), 1e-4);
}

static void spectra_give_the_colours_of_mitsubas(void **state) {
    (void)state;
    check_against_mitsuba(WITH_VALUES("spectral"), 2e-3);
}

/* The file holds GGX with no shadowing and, once it is whitened, no Fresnel term. Head-on it loses
 * the facets past 45 degrees: alpha^2 / (1 + alpha^2). Its coarse grid adds a few percent. */
static void a_white_measurement_keeps_what_its_facets_reflect_upward(void **state) {
    (void)state;
    Fixture fixture = fixture_of_measured(MEASURED_FIXTURES "spectral.bsdf");
    const Measurement *measurement = fixture.scene.measurements.items;
    const size_t planes = 3 * measurement_view_count(measurement);
    for (size_t i = 0; i < planes * measured_plane_floats(measurement->colours); i++) {
        measurement->colours.values[i] = 1.0f;
    }
    fixture_prepare(&fixture);
    assert_rgb_near(fixture_albedo(&fixture, 0, vec3(0, 0, 1)), rgb_grey(1.0f / 1.09f), 0.04);
    fixture_free(&fixture);
}

static void the_guide_is_near_the_true_albedo(void **state) {
    (void)state;
    Fixture fixture = fixture_of_measured(MEASURED_FIXTURES "brushed.bsdf");
    for (int i = 0; i < 8; i++) {
        const Vec3 wo = direction_from(1.0f - 0.1f * (float)i, (float)i);
        const Bsdf bsdf = fixture_bsdf(&fixture, 0, wo, 0.0f);
        assert_rgb_near(bsdf_albedo(&bsdf), fixture_albedo(&fixture, 0, wo), 0.06);
    }
    fixture_free(&fixture);
}

static Bytes good_file(void) {
    Bytes bytes;
    Error error;
    assert_succeeds(input_file_read(MEASURED_FIXTURES "spectral.bsdf", &bytes, &error), &error);
    return bytes;
}

static void check_refused(Bytes bytes, size_t floats_left, const char *reason) {
    Measurement measurement;
    Error error;
    assert_false(bsdf_file_decode(bytes.data, bytes.size, &floats_left, &measurement, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, reason);
    assert_null(measurement.polars);
}

static void a_file_cut_off_anywhere_is_refused(void **state) {
    (void)state;
    const Bytes whole = good_file();
    for (size_t size = 0; size < whole.size; size++) {
        check_refused((Bytes){whole.data, size}, LIMIT_MEASURED_FLOATS,
                      size < sizeof "tensor_file" ? "not a tensor file" : "cut off");
    }
    check_refused(whole, 1000, "pass the limit");
    free(whole.data);
}

/* After a field's name come its count of axes, its type, its offset and its shape. */
enum {
    AXES_PLACE = 0,
    TYPE_PLACE = 2,
    OFFSET_PLACE = 3,
    SHAPE_PLACE = 11,
};

typedef struct Damage {
    const char *field;
    int place; /* After the field's name, for a byte; or the index of a float, if `is_float`. */
    bool is_float;
    float value;
    const char *reason;
} Damage;

static void damage_is_named(void **state) {
    (void)state;
    static const Damage damages[] = {
        {"sigma", -1, false, 'A', "no field \"sigma\""},
        {"sigma", AXES_PLACE, false, 9, "9 axes"},
        {"sigma", TYPE_PLACE, false, 12, "unknown type 12"},
        {"sigma", TYPE_PLACE, false, 9, "must hold 32-bit floats"},
        {"sigma", OFFSET_PLACE + 7, false, 255, "cut off"},
        {"sigma", SHAPE_PLACE + 7, false, 128, "cut off"},
        {"sigma", SHAPE_PLACE, false, 1, "each side must be from 2"},
        {"phi_i", SHAPE_PLACE, false, 0, "must have from 1"},
        {"theta_i", SHAPE_PLACE, false, 3, "does not match \"phi_i\" and \"theta_i\""},
        {"wavelengths", SHAPE_PLACE, false, 5, "does not match \"wavelengths\""},
        {"jacobian", SHAPE_PLACE, false, 0, "must be one byte"},
        {"theta_i", 2, true, 0.6f, "must rise"},
        {"theta_i", 3, true, 90.0f, "holds 90"},
        {"vndf", 7, true, -1.0f, "holds -1"},
        {"spectra", 7, true, NAN, "holds nan"},
        {"ndf", 7, true, INFINITY, "holds inf"},
    };
    for (const Damage *damage = damages; damage < damages + COUNT_OF(damages); damage++) {
        const Bytes bytes = good_file();
        TensorFile file;
        Error error;
        assert_succeeds(tensor_file_parse(bytes.data, bytes.size, &file, &error), &error);
        const Tensor *field = tensor_file_find(&file, damage->field);
        if (damage->is_float) {
            memcpy((uint8_t *)field->data + damage->place * sizeof(float), &damage->value,
                   sizeof(float));
        } else {
            ((uint8_t *)field->name + field->name_length)[damage->place] = (uint8_t)damage->value;
        }
        check_refused(bytes, LIMIT_MEASURED_FLOATS, damage->reason);
        free(bytes.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rgb_files_give_mitsubas_values),
        cmocka_unit_test(spectra_give_the_colours_of_mitsubas),
        cmocka_unit_test(a_white_measurement_keeps_what_its_facets_reflect_upward),
        cmocka_unit_test(the_guide_is_near_the_true_albedo),
        cmocka_unit_test(a_file_cut_off_anywhere_is_refused),
        cmocka_unit_test(damage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
