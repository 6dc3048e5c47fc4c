#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/markup.h"
#include "base/utf8.h"
#include "support/support.h"

#define BAD UTF8_REPLACEMENT

static void expect_output(void (*put)(FILE *, const char *), const char *text,
                          const char *expected) {
    char *output = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&output, &size);
    assert_non_null(stream);
    put(stream, text);
    assert_int_equal(fclose(stream), 0);
    assert_string_equal(output, expected);
    free(output);
}

static void markup_stays_text(void **state) {
    (void)state;
    expect_output(markup_text, "<a b='c'>\"&\n", "&lt;a b=&#39;c&#39;&gt;&quot;&amp;&#10;");
    expect_output(markup_text, "café 日本 😀", "café 日本 😀");
    expect_output(markup_text, "\x01 \xe9 \xef\xbf\xbf", BAD " " BAD " " BAD);
}

static void a_csv_field_is_one_field_and_no_formula(void **state) {
    (void)state;
    expect_output(markup_csv_field, "a,\"b\"", "\"a,\"\"b\"\"\"");
    expect_output(markup_csv_field, "=1+1", "\"'=1+1\"");
    expect_output(markup_csv_field, "", "\"\"");
}

static void any_bytes_make_a_json_string(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; ++trial) {
        char text[5] = {0};
        for (int i = 0; i < 4; ++i) {
            text[i] = (char)(0x70 + (int)(random_float(&seed) * 0x90));
        }
        json_t *if_valid = json_string(text);
        json_t *string = json_text(text);
        assert_non_null(string);
        assert_true(!if_valid || json_equal(if_valid, string));
        json_decref(if_valid);
        json_decref(string);
    }
}

static void json_round_trips_floats_and_writes_nan_as_null(void **state) {
    (void)state;
    const char *path = scratch_path("figures.json");
    Error error;
    assert_succeeds(
        json_file_write(path, json_pack("[oo]", json_figure(0.1f), json_figure(NAN)), &error),
        &error);
    json_t *root = json_file_read(path, &error);
    assert_near((float)json_number_value(json_array_get(root, 0)), 0.1f, 0);
    assert_true(json_is_null(json_array_get(root, 1)));
    json_decref(root);
}

static void json_errors_give_file_and_line(void **state) {
    (void)state;
    const char text[] = "\xef\xbb\xbf{\r\n\"a\": 1,\r\n\"a\": 2}";
    Error error;
    assert_null(json_file_parse("x.json", text, strlen(text), &error));
    assert_contains(error.message, "x.json:3: is not valid JSON: duplicate");
    assert_null(json_file_parse("x.json", "\xff\xfe{\0}\0", 6, &error));
    assert_contains(error.message, "UTF-16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_stays_text),
        cmocka_unit_test(a_csv_field_is_one_field_and_no_formula),
        cmocka_unit_test(any_bytes_make_a_json_string),
        cmocka_unit_test(json_round_trips_floats_and_writes_nan_as_null),
        cmocka_unit_test(json_errors_give_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
