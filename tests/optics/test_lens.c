/* The realistic camera's rays, against the formulae of optics. */
#include <complex.h>
#include <stdio.h>

#include "kernel/lens.h"
#include "pbrt/imported.h"
#include "transport/world.h"

/* The stop is in front, so that a ray starts on it. */
#define BICONVEX "0 2 0 12\n60 8 1.6 30\n-40 40 1 30\n"
/* Wide open, its rims cut the pupil down to nothing within a wide film. */
#define BARREL "30 5 1.7 20\n80 7 1 20\n0 7 0 14\n-80 5 1.7 18\n-30 30 1 18\n"
#define CAMERA "Camera \"realistic\" \"string lensfile\" \"test.lens\" "

enum {
    RAYS = 20000,
    GRID = 500,
};

static const char *scene_write(const char *lens, const char *parameters) {
    char text[512];
    scratch_write_text("test.lens", lens);
    assert_true(snprintf(text, sizeof text, CAMERA "%s WorldBegin", parameters) < (int)sizeof text);
    return scratch_write_text("lens.pbrt", text);
}

static Specimen specimen_of(const char *lens, const char *parameters) {
    return specimen_compile(imported_file(scene_write(lens, parameters)));
}

/* Of the rays from one point of the film. The means are of where they leave the lens, in mm. */
typedef struct Bundle {
    double irradiance, mean_x, mean_y, mean_square, crossing;
    double complex fifth_power; /* Of x + iy. It points as the corners of a five-fold shape do. */
} Bundle;

static Bundle bundle_from(const Specimen *world, Vec2 film) {
    const float scale = world->scene.lens->film_scale;
    uint64_t seed = 3;
    Bundle sums = {0};
    for (uint32_t i = 0; i < RAYS; i++) {
        const Vec2 u = vec2(((float)i + 0.5f) / RAYS, random_float(&seed));
        const CameraRay first =
            lens_sample_ray(world->view, vec2(film.x / scale, film.y / scale), u, hash_mix(i));
        const Vec3 p = vec3_scale(first.ray.origin, 1000.0f), d = first.ray.direction;
        const double w = first.weight, square = p.x * p.x + p.y * p.y;
        sums.irradiance += w;
        sums.mean_x += w * p.x;
        sums.mean_y += w * p.y;
        sums.mean_square += w * square;
        sums.fifth_power += w * cpow(p.x + I * p.y, 5);
        sums.crossing += w * (p.z - d.z * square / (p.x * d.x + p.y * d.y));
    }
    const double total = sums.irradiance;
    return (Bundle){total / RAYS * world->scene.settings.exposure,
                    sums.mean_x / total,
                    sums.mean_y / total,
                    sums.mean_square / total,

                    sums.crossing / total,
                    sums.fifth_power / total};
}

static Bundle bundle_of(const char *lens, const char *parameters, Vec2 film) {
    Specimen world = specimen_of(lens, parameters);
    const Bundle bundle = bundle_from(&world, film);
    specimen_free(&world);
    return bundle;
}

static void rays_meet_at_the_focus_distance(void **state) {
    (void)state;
    const Vec2 middle = {0, 0};
    assert_near(bundle_of(BARREL, "\"float focusdistance\" 0.3", middle).crossing, 300, 0.3);
    assert_near(bundle_of(BARREL, "\"float focusdistance\" 2", middle).crossing, 2000, 20);
    assert_near(bundle_of(BICONVEX, "\"float focusdistance\" 0.5", middle).crossing, 500, 1.5);
}

static void the_field_and_the_light_follow_from_the_focal_length(void **state) {
    (void)state;
    const double focal = 1 / (0.6 * (1.0 / 60 + 1.0 / 40 - 0.6 * 8 / (1.6 * 60 * 40)));
    Specimen world = specimen_of(BICONVEX, "\"float focusdistance\" 1e6");
    assert_near(world.scene.cameras.items[0].lens_field, 35 / focal, 1e-5);
    const double on_axis = M_PI / (4 * focal * focal);
    assert_near(bundle_from(&world, vec2(0, 0)).irradiance / on_axis, 1, 1e-3);
    /* Off the axis, what passes the stop from a ring of the sky falls on a ring of the film. */
    double sines[2];
    for (int i = 0; i < 2; i++) {
        const Vec2 screen = vec2((11.9f + 0.2f * (float)i) / world.scene.lens->film_scale, 0);
        sines[i] = lens_chief_ray(world.view, screen).ray.direction.x;
    }
    const double ring =
        M_PI / 4 * (pow(sines[1], 2) - pow(sines[0], 2)) / (12.1 * 12.1 - 11.9 * 11.9);
    assert_near(bundle_from(&world, vec2(0, 12)).irradiance / ring, 1, 2e-3);
    specimen_free(&world);
}

/* Over a fine grid on the whole rear plane. */
static double irradiance_by_quadrature(const Lens *lens, Vec2 film) {
    const double side = 3 * lens->surfaces[0].rim, step = side / GRID, z = lens->surfaces[0].z;
    double sum = 0;
    for (int row = 0; row < GRID; row++) {
        for (int column = 0; column < GRID; column++) {
            const double x = (column + 0.5) * step - side / 2, y = (row + 0.5) * step - side / 2;
            const double squared = pow(x - film.x, 2) + pow(y - film.y, 2) + z * z;
            const bool passes = lens_trace(lens, film, vec2((float)x, (float)y)).tightness <= 1.0f;
            sum += passes ? z * z / (squared * squared) : 0;
        }
    }
    return sum * step * step;
}

static void vignetted_corners_get_all_of_their_light(void **state) {
    (void)state;
    Specimen world =
        specimen_of(BARREL, "\"float aperturediameter\" 14 Film \"rgb\" \"float diagonal\" 90");
    double expected = 1;
    for (int step = 0; step <= 5; step++) {
        const Vec2 film = vec2(5.4f * (float)step, -7.2f * (float)step);
        expected = irradiance_by_quadrature(world.scene.lens, film);
        assert_near(bundle_from(&world, film).irradiance, expected, 0.004 * expected + 2e-6);
    }
    assert_near(expected, 0, 0);
    specimen_free(&world);
}

static void few_rays_are_drawn_twice(void **state) {
    (void)state;
    const char *const stops[] = {"\"float aperturediameter\" 14",
                                 "\"float aperturediameter\" 0.02"};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        Scene scene = imported_file(scene_write(BARREL, stops[i]));
        for (const PupilRing *ring = scene.lens->rings; ring < scene.lens->rings + PUPIL_RINGS;
             ring++) {
            assert_true(ring->area.x > 0.75 * M_PI * ring->half_width * ring->half_height);
        }
        scene_free(&scene);
    }
}

#define SHAPED(name) "\"float aperturediameter\" 2 \"string aperture\" \"" name "\""

static void apertures_have_their_shapes_and_pass_as_much_as_the_disc(void **state) {
    (void)state;
    const double inner = cos(0.4 * M_PI) / cos(0.2 * M_PI);
    const struct {
        const char *parameters;
        double mean_square;
    } shapes[] = {
        {SHAPED(""), 0.5},
        {SHAPED("square"), 1.0 / 6},
        {SHAPED("pentagon"), 0.64 * (2 + cos(0.4 * M_PI)) / 6},
        {SHAPED("star"), (1 + inner * cos(0.2 * M_PI) + inner * inner) / 6},
        {SHAPED("gaussian"), (1 - 2.5 / M_E) / (1 - 2 / M_E)},
    };
    const Vec2 corner = {7, 7};
    const double round = bundle_of(BICONVEX, SHAPED(""), corner).irradiance;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const Bundle bundle = bundle_of(BICONVEX, shapes[i].parameters, corner);
        assert_near(bundle.irradiance / round, 1, 0.01);
        assert_near(bundle.mean_square / shapes[i].mean_square, 1, 0.02);
    }
    assert_near(carg(-bundle_of(BICONVEX, SHAPED("star"), corner).fifth_power), 0, 0.2);
    assert_near(carg(bundle_of(BICONVEX, SHAPED("pentagon"), corner).fifth_power), -M_PI / 2, 0.2);
}

static void picture_write(float top_right) {
    /* Rows run upwards in a PFM file. */
    const char header[] = "Pf\n4 4\n-1\n";
    char bytes[sizeof header - 1 + 16 * sizeof(float)] = {0};
    memcpy(bytes, header, sizeof header - 1);
    memcpy(bytes + sizeof bytes - sizeof top_right, &top_right, sizeof top_right);
    scratch_write("hole.pfm", bytes, sizeof bytes);
}

static void an_image_covers_the_square_round_the_stop(void **state) {
    (void)state;
    picture_write(5.0f);
    const Bundle bundle = bundle_of(BICONVEX, SHAPED("hole.pfm"), vec2(0, 0));
    assert_near(bundle.mean_x, 0.75, 0.02);
    assert_near(bundle.mean_y, 0.75, 0.02);
    assert_near(bundle.irradiance / bundle_of(BICONVEX, SHAPED(""), vec2(0, 0)).irradiance, 1,
                0.03);
    picture_write(0.0f);
    assert_contains(refusal_of(scene_write(BICONVEX, SHAPED("hole.pfm"))).message, "is black");
}

static void an_image_past_the_limit_is_refused(void **state) {
    (void)state;
    static const char bytes[32 + 4097 * sizeof(float)] = "Pf\n4097 1\n-1\n";
    scratch_write("wide.pfm", bytes, strlen(bytes) + 4097 * sizeof(float));
    assert_contains(refusal_of(scene_write(BICONVEX, SHAPED("wide.pfm"))).message,
                    "the limit is 4096 a side");
}

static void a_file_may_be_saved_in_any_way(void **state) {
    (void)state;
    const char *const forms[] = {
        "\xef\xbb\xbf# caf\xc3\xa9\r\n0\t2\t0\t12\r\n\r\n  60 8 1.6 30# front\r\n-40 40 1 30",
        "0 2 1 12 +60.0 8e0 1.6\r30 -40 40 0 30\r",
        "0 2 0 12\n60 8 1,6 30\n-40 40 1 30\n\n# end",
    };
    Scene clean = imported_file(scene_write(BICONVEX, ""));
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Scene scene = imported_file(scene_write(forms[i], ""));
        assert_memory_equal(scene.lens, clean.lens, sizeof *clean.lens);
        scene_free(&scene);
    }
    scene_free(&clean);
}

static void a_bad_file_is_refused_with_its_cause(void **state) {
    (void)state;
    const char *const faults[][2] = {
        {"# nothing\n", "has 0 numbers"},
        {BICONVEX "1 2", "has 14 numbers"},
        {"0 2 0 12\n60 8 1.6 30\n", "is the file cut off?"},
        {"0 2 0 12\nradius thickness\n", "test.lens:2: expected a radius"},
        {"nan 2 0 12\n", "found \"nan\""},
        {"0 -2 0 12\n", "next surface is -2"},
        {"60 8 0.5 30\n", "index is 0.5"},
        {"60 8 1.5 0\n", "diameter is 0"},
        {"-60 8 1.6 30\n40 40 1 30\n", "do not bring light together"},
        {"0 8 1.6 30\n0 40 1 30\n", "do not bring light together"},
        {"5 90 1.6 3\n0 40 1 3\n", "no image behind its last surface"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_contains(refusal_of(scene_write(faults[i][0], "")).message, faults[i][1]);
    }
    char many[(LIMIT_LENS_SURFACES + 1) * 8 + 1] = "";
    for (size_t i = 0; i <= LIMIT_LENS_SURFACES; i++) {
        memcpy(many + 8 * i, "0 1 0 9\n", 9);
    }
    assert_contains(refusal_of(scene_write(many, "")).message, "limit of 128 surfaces");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_meet_at_the_focus_distance),
        cmocka_unit_test(the_field_and_the_light_follow_from_the_focal_length),
        cmocka_unit_test(vignetted_corners_get_all_of_their_light),
        cmocka_unit_test(few_rays_are_drawn_twice),
        cmocka_unit_test(apertures_have_their_shapes_and_pass_as_much_as_the_disc),
        cmocka_unit_test(an_image_covers_the_square_round_the_stop),
        cmocka_unit_test(an_image_past_the_limit_is_refused),
        cmocka_unit_test(a_file_may_be_saved_in_any_way),
        cmocka_unit_test(a_bad_file_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
