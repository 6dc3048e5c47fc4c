/* Whole paths in scenes where a ray meets one quadric twice. */
#include "world.h"

enum {
    SAMPLES = 1 << 16
};

#define BLACK "Material \"diffuse\" \"rgb reflectance\" [0 0 0] "

/* Under a sphere of radius 4 whose centre is 5 up, a white floor shows 0.64 of its radiance. */
#define FLOOR_AND_GLOW                                                                             \
    "Material \"diffuse\" \"rgb reflectance\" [1 1 1] Shape \"disk\" Translate 0 0 5 "             \
    "AreaLightSource \"diffuse\" \"rgb L\" [1 1 1] \"bool twosided\" true "
#define BALL "Shape \"sphere\" \"float radius\" 4 "

static void check_radiance(const char *text, Vec3 from, double expected) {
    Specimen world = specimen_compile(scene_printed("%s", text));
    const Ray towards_origin = ray_make(from, vec3_normalize(vec3_negate(from)), RAY_FAR);
    assert_near(specimen_radiance(&world, towards_origin, SAMPLES).g, expected, 0.015 * expected);
    specimen_free(&world);
}

static void both_walls_of_a_clear_sphere_give_light(void **state) {
    (void)state;
    const Vec3 eye = vec3(0.0f, 0.0f, 0.5f);
    check_radiance(FLOOR_AND_GLOW BLACK BALL, eye, 0.64);
    check_radiance(FLOOR_AND_GLOW "Material \"interface\" " BALL, eye, 2 * 0.64);
}

static void both_walls_of_a_cut_out_sphere_give_light(void **state) {
    (void)state;
    check_radiance(FLOOR_AND_GLOW BLACK BALL "\"float alpha\" 0.5", vec3(0.0f, 0.0f, 0.5f),
                   0.75 * 0.64);
}

static void both_walls_of_a_cut_out_quadric_stop_rays(void **state) {
    (void)state;
    const Vec3 eye = vec3(3.0f, 0.0f, 0.0f);
    check_radiance("LightSource \"infinite\" " BLACK "Shape \"sphere\" \"float alpha\" 0.25", eye,
                   0.75 * 0.75);
    check_radiance("LightSource \"infinite\" " BLACK "Shape \"cylinder\" \"float alpha\" 0.25", eye,
                   0.75 * 0.75);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_walls_of_a_clear_sphere_give_light),
        cmocka_unit_test(both_walls_of_a_cut_out_sphere_give_light),
        cmocka_unit_test(both_walls_of_a_cut_out_quadric_stop_rays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
