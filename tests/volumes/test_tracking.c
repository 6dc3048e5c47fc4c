/* Tracking through random grids, against quadrature over the test's own copy of their values. */
#include "transport/world.h"

#include <stdio.h>

#include "kernel/medium/tracking.h"

enum {
    NX = 19, /* Three bricks, two and one. */
    NY = 11,
    NZ = 5,
    RAYS = 6,
    FLIGHTS = 20000,
    QUADRATURE_STEPS = 2000,
};

/* In the box from 0 to 1, which the scene then stretches to twice that along x. */
typedef struct Smoke {
    float sigma_a[NZ][NY][NX][3], sigma_s[NZ][NY][NX][3];
    Specimen world;
} Smoke;

static void numbers_print(FILE *text, const char *name, const float *values, size_t step) {
    (void)fprintf(text, "\"%s\" [", name);
    for (size_t i = 0; i < (size_t)NX * NY * NZ * 3; i += step) {
        (void)fprintf(text, "%.9g ", values[i]);
    }
    (void)fputs("] ", text);
}

/* With a hole, and a part that is nowhere thin. */
static void smoke_make(Smoke *smoke, bool has_colours, float scale, uint64_t *seed) {
    static const float tint_a[3] = {1.0f, 0.0f, 0.25f}, tint_s[3] = {0.5f, 1.0f, 3.0f};
    float *sigma_a = (float *)smoke->sigma_a, *sigma_s = (float *)smoke->sigma_s;
    float density = 0.0f;
    for (int i = 0; i < NX * NY * NZ * 3; i++) {
        const int x = i / 3 % NX;
        if (has_colours || i % 3 == 0) {
            density = x < 6 ? 0.5f + random_float(seed) : x < 10 ? 0 : cube(random_float(seed));
        }
        sigma_a[i] = scale * density * tint_a[i % 3];
        sigma_s[i] = scale * density * tint_s[i % 3] * (has_colours ? random_float(seed) : 1.0f);
    }
    char *parameters = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&parameters, &size);
    assert_non_null(text);
    if (has_colours) {
        numbers_print(text, "rgb sigma_a", sigma_a, 1);
        numbers_print(text, "rgb sigma_s", sigma_s, 1);
    } else {
        numbers_print(text, "float density", sigma_a, 3);
        (void)fputs("\"rgb sigma_a\" [1 0 0.25] \"rgb sigma_s\" [0.5 1 3]", text);
    }
    assert_int_equal(fclose(text), 0);
    smoke->world = specimen_compile(
        scene_printed("Scale 2 1 1 MakeNamedMedium \"m\" \"string type\" \"%s\" \"integer nx\" %d "
                      "\"integer ny\" %d \"integer nz\" %d %s",
                      has_colours ? "rgbgrid" : "uniformgrid", NX, NY, NZ, parameters));
    free(parameters);
}

/* A sum of tents, one at the centre of each cell. */
static double smoke_value(const float *values, Vec3 p, int channel) {
    const double at[3] = {p.x / 2 * NX - 0.5, p.y * NY - 0.5, p.z * NZ - 0.5};
    const int counts[3] = {NX, NY, NZ};
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int place = 0;
        for (int axis = 2; axis >= 0; axis--) {
            const int i = (int)floor(at[axis]) + (corner >> axis & 1);
            const bool is_inside = at[axis] >= -0.5 && at[axis] <= counts[axis] - 0.5;
            weight *= is_inside && i >= 0 && i < counts[axis] ? 1 - fabs(at[axis] - i) : 0;
            place = place * counts[axis] + i;
        }
        sum += weight > 0 ? weight * values[3 * place + channel] : 0;
    }
    return sum;
}

typedef struct Fates {
    double passed, scattered, distance; /* The last is weighted by the second. */
} Fates;

static Fates fates_by_quadrature(const Smoke *smoke, Ray ray, int channel) {
    const double step = ray_length(ray) / QUADRATURE_STEPS;
    Fates fates = {1, 0, 0};
    for (int i = 0; i < QUADRATURE_STEPS; i++) {
        const double t = ray.t_min + (i + 0.5) * step;
        const Vec3 p = ray_at(&ray, (float)t);
        const double sigma_s = smoke_value((const float *)smoke->sigma_s, p, channel);
        const double half_step =
            exp(-0.5 * step * (sigma_s + smoke_value((const float *)smoke->sigma_a, p, channel)));
        fates.scattered += fates.passed * half_step * sigma_s * step;
        fates.distance += fates.passed * half_step * sigma_s * step * t;
        fates.passed *= half_step * half_step;
    }
    return fates;
}

static void check_ray(const Smoke *smoke, Ray ray, Rgb beta) {
    const SceneView *view = smoke->world.view;
    Fates fates[3] = {{0}};
    double shadows[3] = {0};
    for (int i = 0; i < FLIGHTS; i++) {
        const FlightRequest request = {ray,
                                       beta,
                                       lattice_point(i, FLIGHTS),
                                       hash_mix((uint32_t)i),
                                       i % 2 ? 8.0f : 0.0f,
                                       i % 3 ? 0.1f : 1.0f};
        const FreeFlight flight = volume_sample_flight(view, view->media, request).flight;
        const Rgb left = volume_transmittance(view, view->media, ray, request.stream);
        for (int c = 0; c < 3; c++) {
            const double weight = (float[]){flight.weight.r, flight.weight.g, flight.weight.b}[c];
            *(flight.scatters ? &fates[c].scattered : &fates[c].passed) += weight / FLIGHTS;
            fates[c].distance += flight.scatters ? weight * flight.t / FLIGHTS : 0;
            shadows[c] += (float[]){left.r, left.g, left.b}[c] / (double)FLIGHTS;
        }
    }
    for (int c = 0; c < 3; c++) {
        const Fates right = fates_by_quadrature(smoke, ray, c);
        assert_near(shadows[c], right.passed, 0.01);
        assert_near(fates[c].passed, right.passed, 0.02);
        assert_near(fates[c].scattered, right.scattered, 0.02);
        assert_near(fates[c].distance, right.distance, 0.04);
    }
}

static void estimates_are_unbiased_in_every_channel(void **state) {
    (void)state;
    static Smoke smoke;
    uint64_t seed = 1;
    /* Thin smoke gets coarse cells, and thick smoke fine ones. */
    for (int kind = 0; kind < 4; kind++) {
        smoke_make(&smoke, kind % 2, kind < 2 ? 1.0f : 12.0f, &seed);
        assert_true((smoke.world.view->volumes[0].cell_shift > 1) == (kind < 2));
        for (int i = 0; i < RAYS; i++) {
            const Vec3 target = vec3_add(vec3(1.0f, 0.5f, 0.5f), random_point(&seed, 0.5f));
            const Vec3 direction = i == 0 ? vec3(-1.0f, 0.0f, 0.0f) : random_direction(&seed);
            const Ray ray = {vec3_madd(direction, -1.5f, target), i % 2 ? 1.3f : 0.0f, direction,
                             i % 3 ? 3.0f : 1.6f};
            check_ray(&smoke, ray, i % 2 ? rgb(0.5f, 1.0f, 0.7f) : rgb_grey(1.0f));
        }
        specimen_free(&smoke.world);
    }
}

static void check_majorants(const SceneView *view, uint64_t *seed) {
    const Medium *medium = view->media;
    const Rgb unit = medium_extinction(medium);
    for (int i = 0; i < FLIGHTS; i++) {
        const Vec2 u = random_pair(seed);
        const Vec3 p = vec3(2 * u.x, u.y, random_float(seed));
        const Dda walk = dda_begin(view, view->volumes, ray_make(p, random_direction(seed), 9.0f));
        const Coefficients local =
            volume_coefficients(view, medium, view->volumes, dda_point(&walk));
        const Rgb extinction = rgb_add(local.sigma_a, local.sigma_s);
        assert_true(rgb_largest(rgb_madd(unit, -walk.bounds.high, extinction)) < 1e-4f);
        assert_true(rgb_largest(rgb_sub(rgb_scale(unit, walk.bounds.low), extinction)) < 1e-4f);
    }
}

static void majorants_bound_every_kind_of_density(void **state) {
    (void)state;
    static Smoke smoke;
    uint64_t seed = 2;
    for (int kind = 0; kind < 4; kind++) {
        smoke_make(&smoke, kind % 2, kind < 2 ? 2.0f : 30.0f, &seed);
        check_majorants(smoke.world.view, &seed);
        specimen_free(&smoke.world);
    }
    Specimen cloud = specimen_compile(
        scene_printed("Scale 1 0.5 1 Translate 0 0.3 0 MakeNamedMedium \"m\" \"string type\" "
                      "\"cloud\" \"point3 p0\" [0 -0.3 0] \"point3 p1\" [2 1.7 1]"));
    check_majorants(cloud.view, &seed);
    specimen_free(&cloud);
}

/* Green meets nothing but null collisions, of which there would be 1e30. */
static void absurd_densities_take_a_bounded_time(void **state) {
    (void)state;
    Specimen world = specimen_compile(scene_printed(
        "MakeNamedMedium \"m\" \"string type\" \"uniformgrid\" \"float density\" 1e30 "
        "\"rgb sigma_a\" [1 0 0] \"rgb sigma_s\" [0 0 0]"));
    const Ray ray = ray_make(vec3(0.4f, 0.4f, -1.0f), vec3(0.0f, 0.0f, 1.0f), RAY_FAR);
    const FlightRequest request = {ray, rgb_grey(1.0f), {0.5f, 0.5f}, 1, 0.0f, 0.1f};
    assert_true(rgb_is_black(volume_transmittance(world.view, world.view->media, ray, 1)));
    assert_true(
        rgb_is_black(volume_sample_flight(world.view, world.view->media, request).flight.weight));
    specimen_free(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_are_unbiased_in_every_channel),
        cmocka_unit_test(majorants_bound_every_kind_of_density),
        cmocka_unit_test(absurd_densities_take_a_bounded_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
