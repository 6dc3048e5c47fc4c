/* The samplers: Philox's bits, Sobol's strata, and independence wherever paths rely on it. */
#include "support/support.h"

#include "base/memory.h"
#include "kernel/path/path.h"

enum {
    NET_BITS = 10,
    CELLS = 16, /* Along each axis of a joint histogram. */
    DRAWS = 64 * CELLS * CELLS,
};

/* Where a number comes from. */
typedef struct Source {
    uint32_t seed, pixel, sample, depth;
    Dimension dimension;
    bool plain;
} Source;

static Vec2 draw(SamplerKind kind, Source source) {
    static TraceSettings settings;
    settings.sampler = kind;
    settings.seed = source.seed;
    const Sampler sampler = sampler_make(&settings, source.pixel, source.sample, source.depth);
    return (source.plain ? sampler_plain : sampler_stratified)(&sampler, source.dimension);
}

/* From kat_vectors in Random123, by D. E. Shaw Research. */
static void philox_gives_the_published_answers(void **state) {
    (void)state;
    struct {
        uint64_t key;
        uint32_t words[4], expected[4];
    } answers[] = {
        {0, {0, 0, 0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {UINT64_MAX, {~0U, ~0U, ~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {0x299f31d0a4093822,
         {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        philox_encrypt(answers[i].words, answers[i].key);
        assert_memory_equal(answers[i].words, answers[i].expected, sizeof answers[i].words);
    }
    assert_int_equal(philox_pair(0, 0, 0).first, answers[0].expected[0]);
    assert_int_equal(philox_pair(0, 0, 0).second, answers[0].expected[1]);
}

/* Takes 2^bits samples of one half, from `source.sample` on. */
static void check_net(Source source, int bits) {
    for (int x_bits = 0; x_bits <= bits; x_bits++) {
        bool taken[1 << NET_BITS] = {false};
        Source next = source;
        for (int i = 0; i < 1 << bits; i++, next.sample += 2) {
            const Vec2 u = draw(SAMPLER_SOBOL, next);
            assert_true(u.x >= 0.0f && u.x < 1.0f && u.y >= 0.0f && u.y < 1.0f);
            const int cell = (int)ldexpf(u.y, bits - x_bits) << x_bits | (int)ldexpf(u.x, x_bits);
            assert_false(taken[cell]);
            taken[cell] = true;
        }
    }
}

static void each_half_has_one_point_in_every_elementary_interval(void **state) {
    (void)state;
    for (uint32_t trial = 0; trial < 2 * DIMENSION_COUNT; trial++) {
        Source source = {trial, pixel_pack(3, (int)trial), 0, trial % 3, trial / 2, false};
        for (int bits = 0; bits <= NET_BITS; bits++) {
            source.sample = trial % 2;
            check_net(source, bits);
            source.sample += 5U * (2U << bits); /* A later pass is as even as the first. */
            check_net(source, bits);
        }
    }
}

static float coordinate(Vec2 u, int axis) {
    return axis ? u.y : u.x;
}

/* Chi-square of a coordinate of `a` against one of `b`, as both move on by the given steps. */
static double joint_chi_square(SamplerKind kind, Source a, Source b, int axes, Source step) {
    int counts[CELLS * CELLS] = {0};
    for (int i = 0; i < DRAWS; i++) {
        const int row = (int)(coordinate(draw(kind, a), axes / 2) * CELLS);
        counts[row * CELLS + (int)(coordinate(draw(kind, b), axes % 2) * CELLS)]++;
        a.sample += step.sample, b.sample += step.sample;
        a.pixel += step.pixel, b.pixel += step.pixel;
    }
    const double expected = (double)DRAWS / (CELLS * CELLS);
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        sum += pow(counts[i] - expected, 2) / expected;
    }
    return sum;
}

static const Source others[] = {
    {.seed = 1},
    {.pixel = 1},
    {.pixel = 1 << PIXEL_ROW_SHIFT},
    {.sample = 1},
    {.depth = 1},
    {.dimension = DIMENSION_LENS},
    {.dimension = DIMENSION_DIRECTION},
    {.dimension = DIMENSION_ROULETTE, .plain = true},
};

static void check_independent_of_others(Source step, double limit) {
    for (SamplerKind kind = SAMPLER_SOBOL; kind <= SAMPLER_INDEPENDENT; kind++) {
        for (size_t i = 0; i < COUNT_OF(others); i++) {
            for (int axes = 0; axes < 4; axes++) {
                assert_near(joint_chi_square(kind, (Source){0}, others[i], axes, step), 0, limit);
            }
        }
    }
}

/* With 255 degrees of freedom, chance passes this once in a million times. */
#define CHI_SQUARE_LIMIT 378

static void draws_are_independent_over_the_frame(void **state) {
    (void)state;
    check_independent_of_others((Source){.pixel = 2}, CHI_SQUARE_LIMIT);
}

/* Two shuffled nets are uncorrelated, but their cells fill less regularly than by chance alone.
 * One that followed the other would score 245,760. */
static void draws_are_independent_within_a_pixel(void **state) {
    (void)state;
    check_independent_of_others((Source){.sample = 2}, 2 * CHI_SQUARE_LIMIT);
}

static void the_two_numbers_of_a_draw_are_independent(void **state) {
    (void)state;
    for (int trial = 0; trial < 4; trial++) {
        const SamplerKind kind = trial / 2 ? SAMPLER_INDEPENDENT : SAMPLER_SOBOL;
        const Source source = {.plain = trial % 2};
        const Source step = {.pixel = 1};
        assert_near(joint_chi_square(kind, source, source, 1, step), 0, CHI_SQUARE_LIMIT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_the_published_answers),
        cmocka_unit_test(each_half_has_one_point_in_every_elementary_interval),
        cmocka_unit_test(draws_are_independent_over_the_frame),
        cmocka_unit_test(draws_are_independent_within_a_pixel),
        cmocka_unit_test(the_two_numbers_of_a_draw_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
