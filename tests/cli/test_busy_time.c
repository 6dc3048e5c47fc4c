/* The union of intervals, against a count of the ticks that they cover. */
#include "client/busy_time.h"
#include "support/support.h"

enum {
    TICKS = 2000000,
    STEP = 20,
    MOST_LATE = 400,
    LONGEST = 24,
};

static void test_intervals_out_of_order_in_bounded_memory(void **state) {
    (void)state;
    static bool is_covered[TICKS + MOST_LATE + LONGEST];
    BusyTime busy = {0};
    Error error;
    uint64_t seed = 1;
    for (int now = 0; now < TICKS; now += STEP) {
        const int start = now + (int)(random_float(&seed) * MOST_LATE);
        const int end = start + 1 + (int)(random_float(&seed) * LONGEST);
        assert_succeeds(busy_time_add(&busy, (TimeInterval){start, end}, &error), &error);
        for (int tick = start; tick < end; tick++) {
            is_covered[tick] = true;
        }
    }
    int covered = 0, first = -1, last = 0;
    for (int tick = 0; tick < (int)COUNT_OF(is_covered); tick++) {
        covered += is_covered[tick];
        first = first < 0 && is_covered[tick] ? tick : first;
        last = is_covered[tick] ? tick : last;
    }
    assert_near(busy_time_seconds(&busy), covered, 0);
    assert_near(busy.extent.end - busy.extent.start, last + 1 - first, 0);
    assert_true(busy.recent.capacity < TICKS / STEP / 10);
    busy_time_free(&busy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_intervals_out_of_order_in_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
