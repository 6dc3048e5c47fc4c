/* Motions against maps that are built from their parts at each time. */
#include "kernel/sampling/sampler.h"
#include "scene/motion.h"
#include "support/support.h"

enum {
    TRIALS = 300,
    TIMES = 777,
};

static const MotionTimes whole = {.end = 1, .close = 1};
static const double zero[3];

static double draw(uint64_t *seed, double low, double high) {
    return low + (high - low) * random_float(seed);
}

/* Shift x turn x first rotation x stretch, where a stretch is symmetric and positive. */
typedef struct MapParts {
    double shifts[2][3], axis[3], degrees;
    Matrix rotation, stretches[2];
} MapParts;

static MapParts parts_draw(uint64_t *seed) {
    MapParts parts = {.degrees = draw(seed, -179, 179)};
    for (int i = 0; i < 3; i++) {
        parts.axis[i] = draw(seed, -1, 1);
        parts.shifts[0][i] = draw(seed, -5, 5);
        parts.shifts[1][i] = draw(seed, -5, 5);
    }
    const double mirror = random_float(seed) < 0.5f ? -1 : 1;
    parts.rotation = matrix_multiply(matrix_rotation(draw(seed, 0, 360), 1, -2, 3),
                                     matrix_scaling(mirror, 1, 1));
    for (int end = 0; end < 2; end++) {
        const double lean = draw(seed, 0, 360), x = draw(seed, 0.1, 3), y = draw(seed, 0.1, 3);
        parts.stretches[end] = matrix_multiply(
            matrix_multiply(matrix_rotation(lean, 3, 1, 2), matrix_scaling(x, y, 1)),
            matrix_rotation(-lean, 3, 1, 2));
    }
    return parts;
}

static Matrix parts_at(const MapParts *parts, double time) {
    Matrix stretch = parts->stretches[0];
    for (int i = 0; i < 9; i++) {
        stretch.m[i / 3][i % 3] +=
            time * (parts->stretches[1].m[i / 3][i % 3] - stretch.m[i / 3][i % 3]);
    }
    const double *axis = parts->axis;
    Matrix map = matrix_multiply(matrix_rotation(time * parts->degrees, axis[0], axis[1], axis[2]),
                                 matrix_multiply(parts->rotation, stretch));
    for (int i = 0; i < 3; i++) {
        map.m[i][3] = (1 - time) * parts->shifts[0][i] + time * parts->shifts[1][i];
    }
    return map;
}

static Motion motion_of(const MapParts *parts, MotionTimes times, const double pivot[3]) {
    return motion_between((Matrix[]){parts_at(parts, 0), parts_at(parts, 1)}, times, pivot, zero);
}

static void assert_maps_near(Affine found, Matrix expected, double tolerance) {
    const Matrix matrix = matrix_from_affine(&found);
    for (int i = 0; i < 12; i++) {
        assert_near(matrix.m[i / 4][i % 4], expected.m[i / 4][i % 4], tolerance);
    }
}

static void each_part_blends_by_itself(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        const MapParts parts = parts_draw(&seed);
        const Motion motion = motion_of(&parts, whole, (double[]){1, -2, 0.5});
        const float time = random_float(&seed);
        assert_maps_near(motion_at(&motion, time),
                         matrix_multiply(parts_at(&parts, time), matrix_translation(1, -2, 0.5)),
                         1e-5);
    }
}

static void a_flip_blends_the_whole_maps(void **state) {
    (void)state;
    const Motion flip =
        motion_between((Matrix[]){matrix_identity(), matrix_scaling(-1, 3, 1)}, whole, zero, zero);
    assert_maps_near(motion_at(&flip, 0.25f), matrix_scaling(0.5, 1.5, 1), 1e-7);
}

static void a_half_turn_goes_against_its_sign_as_in_pbrt(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        const Matrix ends[] = {matrix_identity(), matrix_rotation(180 * sign, 0, 1, 0)};
        const Motion motion = motion_between(ends, whole, zero, zero);
        assert_maps_near(motion_at(&motion, 0.5f), matrix_rotation(-90 * sign, 0, 1, 0), 1e-6);
    }
}

static Bounds sampled_sweep(const Motion *motion, Bounds box) {
    Bounds swept = bounds_empty();
    for (int i = 0; i <= TIMES; i++) {
        const Affine placed = motion_at(motion, (float)i / TIMES);
        swept = bounds_union(swept, affine_bounds(&placed, box));
    }
    return swept;
}

/* How far `outer` lies outside `inner`, at the least and at the most. */
static Vec2 bounds_gaps(Bounds outer, Bounds inner) {
    const Vec3 low = vec3_sub(inner.low, outer.low), high = vec3_sub(outer.high, inner.high);
    return vec2(-vec3_largest(vec3_negate(vec3_min(low, high))), vec3_largest(vec3_max(low, high)));
}

static void a_sweep_holds_the_box_at_every_time_and_little_more(void **state) {
    (void)state;
    uint64_t seed = 2;
    const Bounds box = {{3, -1, 0}, {4, 2, 0.5f}};
    for (int trial = 0; trial < TRIALS; trial++) {
        const MotionTimes times = {draw(&seed, -1, 0.4), draw(&seed, 0.6, 2), 0, 1};
        const MapParts inner = parts_draw(&seed), outer = parts_draw(&seed);
        Motion motions[] = {motion_of(&inner, times, (double[]){2, 0, -3}),
                            motion_of(&outer, times, zero)};
        motions[1].inner_distance = 1;
        const Vec2 gaps = bounds_gaps(motion_sweep(motions, box), sampled_sweep(motions, box));
        assert_true(gaps.x >= 0.0f);
        assert_near(gaps.y / vec3_length(bounds_size(motion_sweep(motions, box))), 0, 0.02);
        assert_true(
            bounds_gaps(motion_sweep(&motions[1], box), sampled_sweep(&motions[1], box)).x >= 0.0f);
    }
}

/* Sobol's first three dimensions put 2 points in each box of the volume that 2 stand for. */
static void time_is_stratified_alone_and_with_the_pixel(void **state) {
    (void)state;
    const TraceSettings settings = {.sampler = SAMPLER_SOBOL, .seed = 7};
    for (uint32_t pixel = 0; pixel < 20; pixel++) {
        int instants[128] = {0}, boxes[4][4][4] = {0};
        for (uint32_t i = 0; i < 128; i++) {
            const Sampler sampler =
                sampler_make(&settings, pixel, (pixel << 16) + 2 * i + pixel % 2, 0);
            const Vec2 place = sampler_stratified(&sampler, DIMENSION_PIXEL);
            const float time = sample_time(&settings, pixel, sampler.sample);
            assert_int_equal(++instants[(int)(128 * time)], 1);
            assert_in_range(++boxes[(int)(4 * place.x)][(int)(4 * place.y)][(int)(4 * time)], 1, 2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_blends_by_itself),
        cmocka_unit_test(a_flip_blends_the_whole_maps),
        cmocka_unit_test(a_half_turn_goes_against_its_sign_as_in_pbrt),
        cmocka_unit_test(a_sweep_holds_the_box_at_every_time_and_little_more),
        cmocka_unit_test(time_is_stratified_alone_and_with_the_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
