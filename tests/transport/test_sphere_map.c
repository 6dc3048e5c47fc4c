/* The maps between the square and the sphere. */
#include "draws.h"

#include "kernel/sampling/sphere_map.h"

enum {
    POINTS = 50000
};

static void check_round_trip(Vec3 direction) {
    /* Next to a pole, z alone tells the equal-area map the latitude. */
    const float tolerance = fabsf(direction.z) > 0.999f ? 5e-4f : 1e-5f;
    assert_vec3_near(equal_area_direction(equal_area_point(direction)), direction, tolerance);
    assert_vec3_near(lat_long_direction(lat_long_point(direction)), direction, 1e-5);
}

static void directions_survive_a_round_trip(void **state) {
    (void)state;
    for (int i = 0; i < POINTS; i++) {
        check_round_trip(warp_sphere(lattice_point(i, POINTS)));
    }
}

static void poles_and_seams_survive_a_round_trip(void **state) {
    (void)state;
    const float steps[] = {-1.0f, -0.0f, 0.0f, 1.0f};
    for (int i = 0; i < 64; i++) {
        const Vec3 v = vec3(steps[i % 4], steps[i / 4 % 4], steps[i / 16]);
        if (vec3_length(v) > 0.0f) {
            check_round_trip(vec3_normalize(v));
        }
    }
}

static void equal_areas_map_to_equal_solid_angles(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int cap = 0; cap < 16; cap++) {
        const Vec3 axis = random_direction(&seed);
        const float share = random_float(&seed);
        int inside = 0;
        for (int i = 0; i < POINTS; i++) {
            inside +=
                vec3_dot(equal_area_direction(lattice_point(i, POINTS)), axis) > 1 - 2 * share;
        }
        assert_near((double)inside / POINTS, share, 1e-3);
    }
}

static void the_equal_area_map_continues_past_its_edges(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < 100; i++) {
        const float along = random_float(&seed);
        const float beyond = i % 2 ? 1.0001f : -0.0001f;
        const Vec2 p = i % 4 < 2 ? vec2(beyond, along) : vec2(along, beyond);
        const Vec3 edge = equal_area_direction(vec2(saturate_float(p.x), saturate_float(p.y)));
        assert_vec3_near(equal_area_direction(equal_area_wrap(p)), edge, 1e-3);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(directions_survive_a_round_trip),
        cmocka_unit_test(poles_and_seams_survive_a_round_trip),
        cmocka_unit_test(equal_areas_map_to_equal_solid_angles),
        cmocka_unit_test(the_equal_area_map_continues_past_its_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
