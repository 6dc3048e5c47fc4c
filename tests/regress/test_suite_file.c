#include <string.h>

#include "regress/suite.h"
#include "support/support.h"

/* Apostrophes stand for quotation marks. */
#define SUITE(members) "{'format': 1, " members "}"
#define NAMED(name, members) "{'name': '" name "', 'scene': 's.pbrt', " members "}"
#define ONE_CASE(members) SUITE("'cases': [" NAMED("a", "'reference': 'r.exr', " members) "]")

static bool parse(const char *text, json_t *overrides, Suite *suite, Error *error) {
    char *json = strdup(text);
    assert_non_null(json);
    for (char *quote = json; (quote = strchr(quote, '\'')) != NULL;) {
        *quote = '"';
    }
    const bool ok = suite_parse("in/suite.json", json, strlen(json), overrides, suite, error);
    free(json);
    return ok;
}

static void mistakes_are_refused_by_name(void **state) {
    (void)state;
    const char *const mistakes[][2] = {
        {"[]", "is not a suite"},
        {"{'cases': []}", "is not a suite"},
        {"{'format': 2, 'novelty': 0}", "has format 2"},
        {SUITE("'cases': []"), "has no cases"},
        {SUITE("'case': []"), "unknown key \"case\"; the keys here are format, "},
        {SUITE("'cases': [7]"), "case 1: must be an object"},
        {SUITE("'cases': [{'name': 'a'}]"), "case 1 (a): needs \"scene\""},
        {SUITE("'defaults': {'spp': 1}"), "\"defaults\": unknown key \"spp\""},
        {SUITE("'defaults': {'options': {'sp': 1}}"), "\"defaults\": unknown option \"sp\""},
        {SUITE("'cases': [" NAMED("a", "'reference': 'r.jpg'") "]"), "must end with .exr, .png"},
        {SUITE("'cases': [" NAMED("a", "'reference': 'r.pfm', 'kind': 'statistical'") "]"),
         "must end with .exr"},
        {SUITE(
             "'cases': [" NAMED("a", "'reference': 'r.pfm', 'options': {'transparent': true}") "]"),
         "cannot hold the alpha"},
        {SUITE("'cases': [" NAMED("a", "'reference': 'r.exr'") "," NAMED(
             "a", "'reference': 'q.exr'") "]"),
         "case 1 has the same name"},
        {SUITE("'cases': [" NAMED("a", "'reference': 'r.exr'") "," NAMED(
             "b", "'reference': 'r.exr', 'kind': 'statistical'") "]"),
         "only with its own kind"},
        {ONE_CASE("'kind': 'fuzzy'"), "expected one of exact|perceptual|statistical"},
        {ONE_CASE("'options': '--spp 4'"), "\"options\" must be an object"},
        {ONE_CASE("'options': {'output': 'x.png'}"), "unknown option \"output\""},
        {ONE_CASE("'options': {'spp': 1.5}"), "\"spp\" is '1.5': expected a whole number"},
        {ONE_CASE("'options': {'crop': [0, 0, 1, 1]}"), "a string or a number: X,Y,W,H"},
        {ONE_CASE("'options': {'ground': 'yes'}"), "true or false"},
        {ONE_CASE("'tolerances': {'max_flip': 0.1}"), "the keys here are max-flip, "},
        {ONE_CASE("'tolerances': {'max-flip': -1}"), "from 0 to 1"},
        {ONE_CASE("'kind': 'exact', 'tolerances': {'max-flip': 0.1}"), "has no effect"},
        {ONE_CASE("'runs': 8"), "has no effect"},
        {ONE_CASE("'kind': 'statistical', 'runs': 1"), "from 4 to 256"},
        {ONE_CASE("'kind': 'statistical', 'options': {'denoise': 'fft'}"), "tests the raw image"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); ++i) {
        Suite suite;
        Error error;
        assert_false(parse(mistakes[i][0], NULL, &suite, &error));
        assert_int_equal(error.status, STATUS_BAD_INPUT);
        assert_contains(error.message, "in/suite.json: ");
        assert_contains(error.message, mistakes[i][1]);
        suite_free(&suite);
    }
}

static void a_case_outranks_the_command_line_which_outranks_the_defaults(void **state) {
    (void)state;
    const char *text =
        SUITE("'defaults': {'tolerances': {'max-flip': 0.2, 'max-region': 0.3},"
              "             'options': {'spp': 4, 'tile': 16, 'threads': 1, 'ground': true}},"
              "'cases': [{'name': 'a', 'scene': 's', 'reference': 'r.exr',"
              "           'tolerances': {'max-flip': 0.4},"
              "           'options': {'threads': '3', 'ground': false}}]");
    json_t *overrides = json_pack("{ss ss}", "tile", "32", "threads", "2");
    Suite suite;
    Error error;
    assert_succeeds(parse(text, overrides, &suite, &error), &error);
    const Case *test = &suite.cases.items[0];
    assert_int_equal(test->options.frame.spp, 4);
    assert_int_equal(test->options.schedule.tile_width, 32);
    assert_int_equal(test->options.schedule.threads, 3);
    assert_false(test->options.ground);
    assert_near(test->gate.max_flip, 0.4, 0);
    assert_near(test->gate.max_region, 0.3, 0);
    suite_free(&suite);
    json_decref(overrides);
}

static void paths_are_relative_to_the_suite(void **state) {
    (void)state;
    const char *text = SUITE("'defaults': {'scene': '/s.pbrt'}, 'cases': ["
                             "{'name': 'a', 'reference': 'r.exr', 'options': {'env': 'sky.exr'}},"
                             "{'name': 'b', 'reference': 'r.exr', 'options': {'env': 'studio'}}]");
    Suite suite;
    Error error;
    assert_succeeds(parse(text, NULL, &suite, &error), &error);
    const Case *cases = suite.cases.items;
    assert_string_equal(cases[0].scene, "/s.pbrt");
    assert_string_equal(cases[0].reference, "in/r.exr");
    assert_string_equal(cases[0].options.environment, "in/sky.exr");
    assert_string_equal(cases[1].options.environment, "studio");
    assert_int_equal(cases[1].owner, 0);
    suite_free(&suite);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_refused_by_name),
        cmocka_unit_test(a_case_outranks_the_command_line_which_outranks_the_defaults),
        cmocka_unit_test(paths_are_relative_to_the_suite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
