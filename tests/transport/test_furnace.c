/* Closed rooms that glow and reflect evenly, where every ray must see one known radiance. A leak,
 * a ray that hits its own surface or a wrong weight all show as a gap from it. */
#include "world.h"

#include "base/memory.h"

enum {
    SAMPLES = 1 << 12
};

#define BOX                                                                                        \
    "Shape \"trianglemesh\" \"point3 P\" "                                                         \
    "[-1 -1 -1  1 -1 -1  -1 1 -1  1 1 -1  -1 -1 1  1 -1 1  -1 1 1  1 1 1] \"integer indices\" "    \
    "[0 1 3 0 3 2  4 7 5 4 6 7  0 5 1 0 4 5  2 3 7 2 7 6  0 2 6 0 6 4  1 7 3 1 5 7] "
#define BALL "Shape \"sphere\" "
#define DRUM                                                                                       \
    "Shape \"cylinder\" Shape \"disk\" \"float height\" 1 Shape \"disk\" \"float height\" -1 "

static const char *const rooms[] = {BOX, BALL, DRUM};

/* Walls that emit 1 and reflect a half give 2. `contents` must absorb nothing. */
static void check_rooms(Vec3 size, float offset, const char *contents) {
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        Scene scene = scene_printed(
            "Translate %g %g %g Rotate 50 1 2 3 Scale %g %g %g AttributeBegin %s AttributeEnd "
            "AreaLightSource \"diffuse\" \"rgb L\" [1 1 1] \"bool twosided\" true %s",
            offset, offset, offset, size.x, size.y, size.z, contents, rooms[i]);
        scene.settings.max_depth = 200;
        Specimen world = specimen_compile(scene);
        const Ray ray = ray_make(vec3(offset, offset, offset), vec3(0.6f, 0.0f, 0.8f), RAY_FAR);
        const Rgb radiance = specimen_radiance(&world, ray, SAMPLES);
        assert_vec3_near(vec3(radiance.r, radiance.g, radiance.b), vec3(2.0f, 2.0f, 2.0f), 0.07);
        specimen_free(&world);
    }
}

static void the_size_of_a_room_does_not_matter(void **state) {
    (void)state;
    for (int exponent = -6; exponent <= 8; exponent += 2) {
        const float size = powf(10.0f, (float)exponent);
        check_rooms(vec3(size, size, size), 0.0f, "");
    }
}

static void the_shape_and_place_of_a_room_do_not_matter(void **state) {
    (void)state;
    check_rooms(vec3(1.0f, 1.0f, 1.0f), 1000.0f, "");
    check_rooms(vec3(100.0f, -100.0f, 1.0f), 0.0f, "");
    check_rooms(vec3(1.0f, 1.0f, 100.0f), 0.0f, "");
}

static void what_absorbs_nothing_is_invisible(void **state) {
    (void)state;
    const Vec3 size = vec3(1.0f, 1.0f, 1.0f);
    check_rooms(size, 0.0f, "Material \"dielectric\" Translate 0.3 0 0.4 Scale 0.4 0.4 0.4 " BALL);
    check_rooms(size, 0.0f,
                "MakeNamedMedium \"fog\" \"string type\" \"homogeneous\" \"rgb sigma_a\" [0 0 0] "
                "\"rgb sigma_s\" [0 1 4] \"float g\" 0.6 MediumInterface \"fog\" \"\" "
                "Material \"interface\" Translate 0.3 0 0.4 Scale 0.4 0.4 0.4 " BALL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_size_of_a_room_does_not_matter),
        cmocka_unit_test(the_shape_and_place_of_a_room_do_not_matter),
        cmocka_unit_test(what_absorbs_nothing_is_invisible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
