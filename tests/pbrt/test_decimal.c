#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "import/decimal.h"

static void numbers_have_the_bits_that_strtod_gives(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        const double size = pow(10, 16 * random_float(&seed) - 8);
        const double number = (random_float(&seed) - 0.5) * size;
        char text[64];
        const int length = snprintf(text, sizeof text, i % 3 ? "%.*f" : "%.*g", i % 20, number);
        const double expected = strtod(text, NULL);
        double found = NAN;
        assert_true(decimal_parse(text, length, &found));
        assert_memory_equal(&found, &expected, sizeof found);
    }
}

static void only_a_whole_number_is_taken(void **state) {
    (void)state;
    static const char *const texts[] = {"",      "-",  ".",   "-.", "1,5",
                                        "1.2.3", "1e", "--1", "1f", "1-"};
    double value = 0;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(decimal_parse(texts[i], strlen(texts[i]), &value));
    }
}

static void nothing_past_the_length_is_read(void **state) {
    (void)state;
    double value = 0;
    assert_true(decimal_parse("12345", 2, &value) && value == 12);
    assert_true(decimal_parse("1e234", 3, &value) && value == 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_the_bits_that_strtod_gives),
        cmocka_unit_test(only_a_whole_number_is_taken),
        cmocka_unit_test(nothing_past_the_length_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
