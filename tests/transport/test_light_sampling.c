/* Light samples against their densities, against worked solid angles, and against plain rays. */
#include "world.h"

#include "kernel/geometry/traverse.h"
#include "kernel/light/light.h"
#include "math/matrix.h"

enum {
    POINTS = 1 << 16,
    SIDE = 4, /* Directions are binned on the equal-area map. */
    MAP_WIDTH = 24,
    MAP_HEIGHT = 16,
};

#define GLOW "AreaLightSource \"diffuse\" \"rgb L\" [1 1 1] "
#define GLOW_BOTH_WAYS GLOW "\"bool twosided\" true "
#define TILT "Rotate 50 1 2 3 "

static const Receiver origin = {{0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f}};

/* Radiance summed over solid angle. */
typedef struct Tally {
    double bins[SIDE * SIDE], total;
} Tally;

static void tally_add(Tally *tally, Vec3 direction, double share) {
    const Vec2 p = equal_area_point(direction);
    tally->bins[cell_at(p.y, SIDE) * SIDE + cell_at(p.x, SIDE)] += share / POINTS;
    tally->total += share / POINTS;
}

static void check_same_spread(const Tally *a, const Tally *b, double tolerance) {
    for (size_t i = 0; i < COUNT_OF(a->bins); i++) {
        assert_near(a->bins[i], b->bins[i], tolerance);
    }
    assert_near(a->total, b->total, tolerance);
}

static LightSample sample_facing(const SceneView *view, Vec3 normal, int index) {
    return light_sample(view->features, view, (Receiver){origin.position, normal},
                        lattice_point(index, POINTS), vec2(0.5f, 0.5f));
}

static LightSample sample_at(const SceneView *view, int index) {
    return sample_facing(view, origin.normal, index);
}

static Hit cast(const SceneView *view, Vec3 direction, float length) {
    const Ray ray = ray_make(origin.position, direction, length);
    return scene_intersect(view->features, view, &ray, RAY_SCATTERED, 0.0f);
}

/* What a ray finds of the scene's only light, as a sample of it. */
static LightSample sample_by_ray(const SceneView *view, Vec3 direction) {
    const Ray ray = ray_make(origin.position, direction, RAY_FAR);
    const Hit hit = cast(view, direction, RAY_FAR);
    LightSample found = light_sample_none();
    if (hit.primitive != NO_INDEX) {
        const SurfaceHit at = surface_at(view->features, view, &ray, hit, 0.0f);
        const LightHit light = {view->lights.near, NULL};
        found.weight = light_radiance(view->features, view, light, &at, direction);
        found.pdf = light_pdf(view->features, view, origin, light, at.point.position);
    }
    return found;
}

/* Returns the solid angle that the samples give a light of radiance 1. */
static double check_shape(const char *text) {
    Specimen world = specimen_compile(scene_printed("%s", text));
    Tally sampled = {0};
    Tally found = {0};
    int disagreements = 0;
    for (int i = 0; i < POINTS; i++) {
        const LightSample sample = sample_at(world.view, i);
        if (!rgb_is_black(sample.weight) &&
            cast(world.view, vec3_normalize(sample.end), vec3_length(sample.end)).primitive ==
                NO_INDEX) {
            tally_add(&sampled, sample.direction, sample.weight.g);
            assert_near(sample.weight.g * sample.pdf, 1, 1e-5);
            const float pdf = sample_by_ray(world.view, sample.direction).pdf;
            disagreements += !(fabsf(pdf / sample.pdf - 1) < 0.01f);
        }
        const Vec3 direction = warp_sphere(lattice_point(i, POINTS));
        tally_add(&found, direction, 4 * M_PI * sample_by_ray(world.view, direction).weight.g);
    }
    assert_in_range(disagreements, 0, POINTS / 200); /* Rounding decides at a silhouette. */
    check_same_spread(&sampled, &found, 0.003 + 0.001 * found.total);
    specimen_free(&world);
    return sampled.total;
}

static void check_solid_angle(const char *text, double expected) {
    assert_near(check_shape(text), expected, 2e-3 * expected);
}

/* Its right angle is at (0, 0, 1). */
#define CORNER(leg) "Shape \"trianglemesh\" \"point3 P\" [0 0 1  0 " #leg " 1  " #leg " 0 1]"

static double corner_solid_angle(double leg) {
    return 2 * atan(pow(leg / (1 + sqrt(1 + leg * leg)), 2));
}

static double cone_solid_angle(double sine) {
    return 2 * M_PI * (1 - sqrt(1 - sine * sine));
}

static void triangles_of_any_size_give_their_solid_angle(void **state) {
    (void)state;
    check_solid_angle(GLOW TILT CORNER(0.01), corner_solid_angle(0.01));
    check_solid_angle(GLOW TILT CORNER(1), corner_solid_angle(1));
    check_solid_angle(GLOW TILT CORNER(5), corner_solid_angle(5));
    check_solid_angle(GLOW TILT CORNER(300), corner_solid_angle(300));
    check_solid_angle(GLOW TILT "Scale -1 1 1 " CORNER(5), corner_solid_angle(5));
    check_solid_angle(GLOW "ReverseOrientation " CORNER(5), 0);
    assert_true(check_shape(GLOW TILT "Translate -30 -30 0 " CORNER(100)) > 6);
}

static void spheres_give_their_solid_angle_from_outside(void **state) {
    (void)state;
    check_solid_angle(GLOW TILT "Translate 0 0 1.01 Shape \"sphere\"", cone_solid_angle(1 / 1.01));
    check_solid_angle(GLOW TILT "Translate 0 0 4 Scale 2 2 2 Shape \"sphere\"",
                      cone_solid_angle(0.5));
    check_solid_angle(GLOW TILT "Translate 0 0 1000 Shape \"sphere\"", cone_solid_angle(1e-3));
}

static void spheres_surround_a_point_inside(void **state) {
    (void)state;
    check_solid_angle(GLOW_BOTH_WAYS "Translate 0.2 0.5 0 Shape \"sphere\"", 4 * M_PI);
    check_solid_angle(GLOW "ReverseOrientation Translate 0.2 0.5 0 Shape \"sphere\"", 4 * M_PI);
    check_solid_angle(GLOW "Translate 0.2 0.5 0 Shape \"sphere\"", 0);
    check_solid_angle(GLOW_BOTH_WAYS TILT "Shape \"sphere\" \"float zmin\" 0.5 \"float phimax\" 90",
                      M_PI / 4);
}

static void disks_and_cylinders_give_their_solid_angle(void **state) {
    (void)state;
    check_solid_angle(GLOW TILT "Shape \"disk\" \"float height\" -1", cone_solid_angle(M_SQRT1_2));
    check_solid_angle(GLOW TILT "Shape \"disk\" \"float height\" -1 \"float innerradius\" 0.75 "
                                "\"float phimax\" 180",
                      (cone_solid_angle(M_SQRT1_2) - cone_solid_angle(0.6)) / 2);
    check_solid_angle(GLOW_BOTH_WAYS TILT "Shape \"cylinder\"", 4 * M_PI * M_SQRT1_2);
    assert_true(check_shape(GLOW TILT "Translate 2 0 0.5 Shape \"cylinder\"") > 1);
}

static void stretched_quadrics_give_their_solid_angle(void **state) {
    (void)state;
    check_solid_angle(GLOW_BOTH_WAYS "Scale 1 3 0.5 " TILT "Shape \"sphere\"", 4 * M_PI);
    check_solid_angle(GLOW_BOTH_WAYS TILT "Scale 3 3 4 Shape \"cylinder\"", 4 * M_PI * 0.8);
    /* A unit sphere 1.25 away fills a cone of slope 4 / 3, which the stretch makes 3 / 4. */
    check_solid_angle(GLOW TILT "Scale 9 9 16 Translate 0 0 1.25 Shape \"sphere\"",
                      cone_solid_angle(0.6));
    assert_true(check_shape(GLOW "Scale -1 3 2 " TILT "Shape \"disk\" \"float height\" -1") > 1);
}

/* A dim map with a few bright texels, some at its edges and corners. */
static Scene scene_with_map(SourceKind kind, Matrix to_world) {
    Scene scene = scene_empty();
    Error error;
    ARRAY(float) texels = {0};
    for (int i = 0; i < MAP_WIDTH * MAP_HEIGHT; i++) {
        const float value = i % 23 == 0 ? 5.0f + (float)(i % 7) : 0.25f;
        for (int channel = 0; channel < 4; channel++) {
            assert_succeeds(array_push(&texels, value, &error), &error);
        }
    }
    const TextureImage image = {texels.items, MAP_WIDTH, MAP_HEIGHT, TEXEL_RGBA_FLOAT};
    const LightSource source = {
        .kind = kind, .strength = rgb_grey(1.0f), .to_world = matrix_to_affine(to_world)};
    assert_succeeds(array_push(&scene.images, image, &error), &error);
    assert_succeeds(array_push(&scene.sources, source, &error), &error);
    return scene;
}

/* Light samples and uniform rays, weighted against each other, must add up to the whole map. */
static void check_map_from(SourceKind kind, Matrix to_world, Vec3 normal) {
    Specimen world = specimen_compile(scene_with_map(kind, to_world));
    const float ray_pdf = 0.25f * INV_PI;
    Tally combined = {0};
    Tally whole = {0};
    int disagreements = 0;
    for (int i = 0; i < POINTS; i++) {
        const LightSample sample = sample_facing(world.view, normal, i);
        tally_add(&combined, sample.direction, sample.weight.g * mis_weight(sample.pdf, ray_pdf));
        const float halved =
            background_radiance(world.view, normal, sample.direction, sample.pdf).g;
        disagreements += !(fabsf(2 * halved / (sample.weight.g * sample.pdf) - 1) < 0.01f);

        const Vec3 way = warp_sphere(lattice_point(i, POINTS));
        tally_add(&combined, way,
                  background_radiance(world.view, normal, way, ray_pdf).g / ray_pdf);
        tally_add(&whole, way, background_radiance(world.view, normal, way, 0.0f).g / ray_pdf);
    }
    assert_in_range(disagreements, 0, POINTS / 1000);
    check_same_spread(&combined, &whole, 0.005 * whole.total);
    specimen_free(&world);
}

static void check_map(SourceKind kind, Matrix to_world) {
    check_map_from(kind, to_world, origin.normal);
    check_map_from(kind, to_world, vec3(0.6f, 0.0f, -0.8f));
}

static void a_map_is_sampled_above_the_horizon(void **state) {
    (void)state;
    const Matrix stretch = matrix_multiply(matrix_scaling(-2, 3, 2), matrix_rotation(50, 1, 2, 3));
    Specimen world = specimen_compile(scene_with_map(SOURCE_LAT_LONG, stretch));
    int total = 0;
    for (int i = 0; i < 200; i++) {
        const Vec3 normal = warp_sphere(lattice_point(i, 200));
        int above = 0, above_regardless = 0;
        for (int j = 0; j < 200; j++) {
            const int index = j * (POINTS / 200);
            above += vec3_dot(normal, sample_facing(world.view, normal, index).direction) > 0;
            above_regardless += vec3_dot(normal, sample_at(world.view, index).direction) > 0;
        }
        assert_true(above > above_regardless);
        total += above;
    }
    assert_true(total > 0.85 * 200 * 200); /* The map alone gives a half. */
    specimen_free(&world);
}

static void maps_of_both_layouts_are_sampled_without_bias(void **state) {
    (void)state;
    check_map(SOURCE_EQUAL_AREA, matrix_rotation(50, 1, 2, 3));
    check_map(SOURCE_LAT_LONG, matrix_rotation(50, 1, 2, 3));
}

static void stretched_maps_are_sampled_without_bias(void **state) {
    (void)state;
    const Matrix stretch = matrix_multiply(matrix_scaling(-2, 6, 3), matrix_rotation(50, 1, 2, 3));
    check_map(SOURCE_EQUAL_AREA, stretch);
    check_map(SOURCE_LAT_LONG, stretch);
}

static void near_and_far_lights_share_the_samples_without_bias(void **state) {
    (void)state;
    Specimen world = specimen_compile(
        scene_printed("LightSource \"distant\" \"rgb L\" [3 0 0] LightSource \"distant\" \"rgb L\" "
                      "[0 0.1 0] LightSource \"point\" \"rgb I\" [0 0 8] \"point3 from\" [0 2 0]"));
    double sums[3] = {0};
    for (int i = 0; i < POINTS; i++) {
        const Rgb weight = sample_at(world.view, i).weight;
        sums[0] += weight.r, sums[1] += weight.g, sums[2] += weight.b;
    }
    assert_near(sums[0] / POINTS, 3, 1e-3);
    assert_near(sums[1] / POINTS, 0.1, 1e-3);
    assert_near(sums[2] / POINTS, 2, 1e-3);
    specimen_free(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_of_any_size_give_their_solid_angle),
        cmocka_unit_test(spheres_give_their_solid_angle_from_outside),
        cmocka_unit_test(spheres_surround_a_point_inside),
        cmocka_unit_test(disks_and_cylinders_give_their_solid_angle),
        cmocka_unit_test(stretched_quadrics_give_their_solid_angle),
        cmocka_unit_test(a_map_is_sampled_above_the_horizon),
        cmocka_unit_test(maps_of_both_layouts_are_sampled_without_bias),
        cmocka_unit_test(stretched_maps_are_sampled_without_bias),
        cmocka_unit_test(near_and_far_lights_share_the_samples_without_bias),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
