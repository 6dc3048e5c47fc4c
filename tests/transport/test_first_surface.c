/* The exact layers, against values worked out by hand. */
#include "world.h"

#include "kernel/film/first_surface.h"

enum {
    SIZE = 8
};

/* A square of side 20 across the camera's axis, from x = `left` rightwards. */
#define WALL(left, z)                                                                              \
    "Shape \"trianglemesh\" \"integer indices\" [0 1 2 0 2 3] \"point3 P\" [" #left " -10 " #z     \
    " 20 -10 " #z " 20 10 " #z " " #left " 10 " #z "] "
#define GREY "Material \"diffuse\" \"rgb reflectance\" [0.6 0.6 0.6] "

static FirstSurface first_in(const char *text, Projection projection, int x, int y) {
    Specimen specimen = specimen_compile(scene_printed("%s", text));
    const SceneCamera camera = {.to_world = affine_identity(),
                                .projection = projection,
                                .fov = 90.0f,
                                .lens_radius = 0.5f,
                                .focal_distance = 1.0f,
                                .medium = NO_INDEX};
    SceneSettings frame = specimen.scene.settings;
    frame.width = frame.height = SIZE;
    const TraceSettings settings = trace_settings_make(&frame, &camera);
    const FirstSurface first = first_surface_at(specimen.view, &settings, x, y, true);
    const FirstSurface quick = first_surface_at(specimen.view, &settings, x, y, false);
    assert_near(quick.depth, first.depth, 0.0);
    specimen_free(&specimen);
    return first;
}

static float depth_in(const char *text) {
    return first_in(text, PROJECTION_PERSPECTIVE, 1, 6).depth;
}

static void depth_is_planar_and_the_normal_faces_the_camera(void **state) {
    (void)state;
    const FirstSurface first = first_in(GREY WALL(-10, 3), PROJECTION_PERSPECTIVE, 0, 0);
    assert_near(first.depth, 3.0, 1e-5);
    assert_near(first.normal.z, -1.0, 1e-6);
    assert_near(first.albedo.g, 0.6, 1e-6);
    assert_true(first.material > 0);
    assert_near(first_in(WALL(-10, 3), PROJECTION_ORTHOGRAPHIC, 0, 0).depth, 3.0, 1e-5);
    assert_near(first_in("Shape \"sphere\"", PROJECTION_EQUIRECTANGULAR, 1, 2).depth, 1.0, 1e-5);
}

static void only_the_albedo_is_a_mean_across_an_edge(void **state) {
    (void)state;
    /* Column 4 spans x from 0 to 0.25. */
    const FirstSurface mostly = first_in(GREY WALL(0.1, 1), PROJECTION_PERSPECTIVE, 4, 4);
    assert_near(mostly.depth, 1.0, 1e-6);
    assert_near(mostly.albedo.g, 0.4, 1e-6);
    const FirstSurface barely = first_in(GREY WALL(0.15, 1), PROJECTION_PERSPECTIVE, 4, 4);
    assert_near(barely.depth, 0.0, 0.0);
    assert_near(vec3_length(barely.normal), 0.0, 0.0);
    assert_int_equal(barely.material + barely.object, 0);
    assert_near(barely.albedo.g, 0.2, 1e-6);
}

static void glass_counts_and_boundaries_do_not(void **state) {
    (void)state;
    assert_near(depth_in(WALL(-10, 3) "Material \"dielectric\" " WALL(-10, 2)), 2.0, 1e-5);
    assert_near(depth_in(WALL(-10, 3) "Material \"interface\" " WALL(-10, 2)), 3.0, 1e-5);
}

static void alpha_counts_from_a_half(void **state) {
    (void)state;
    assert_near(depth_in(WALL(-10, 3) WALL(-10, 2) "\"float alpha\" 0.5"), 2.0, 1e-5);
    assert_near(depth_in(WALL(-10, 3) WALL(-10, 2) "\"float alpha\" 0.49"), 3.0, 1e-5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_is_planar_and_the_normal_faces_the_camera),
        cmocka_unit_test(only_the_albedo_is_a_mean_across_an_edge),
        cmocka_unit_test(glass_counts_and_boundaries_do_not),
        cmocka_unit_test(alpha_counts_from_a_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
