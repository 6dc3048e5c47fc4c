/* The light tree, over hundreds of lights of every kind. */
#include "world.h"

#include <stdio.h>

#include "kernel/light/light.h"
#include "kernel/path/path.h"

enum {
    FIXTURES = 350,
    MOST_LIGHTS = 2 * FIXTURES,
    RECEIVERS = 100,
    POINTS = 1 << 16,
};

#define GLOW "AreaLightSource \"diffuse\" \"float scale\" %g "

static void print_fixture(FILE *file, int index, uint64_t *seed) {
    static const char *const shapes[] = {
        "Shape \"bilinearmesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0 1 1 0]",
        "Scale -1 2 1 Shape \"trianglemesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0]",
        "\"bool twosided\" true Shape \"disk\"",
        "ReverseOrientation Shape \"disk\"",
        "Shape \"sphere\" \"float radius\" 0.3",
        "Scale 0.1 0.2 1 Shape \"cylinder\"",
    };
    const Vec3 place = random_point(seed, 20.0f);
    const Vec3 axis = random_direction(seed);
    const Vec2 u = random_pair(seed);
    const float strength = powf(100.0f, u.y);
    (void)fprintf(file, "AttributeBegin Translate %g %g %g Rotate %g %g %g %g\n", place.x, place.y,
                  place.z, 360 * u.x, axis.x, axis.y, axis.z);
    if (index % 8 == 6) {
        (void)fprintf(file, "LightSource \"point\" \"float scale\" %g", strength);
    } else if (index % 8 == 7) {
        (void)fprintf(file, "LightSource \"spot\" \"float coneangle\" %g", 6 + 150 * u.y);
    } else {
        (void)fprintf(file, GLOW "%s", strength, shapes[index % 8]);
    }
    (void)fputs(" AttributeEnd\n", file);
}

static Specimen world_of_many_lights(void) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    assert_non_null(file);
    uint64_t seed = 1;
    for (int i = 0; i < FIXTURES; i++) {
        print_fixture(file, i, &seed);
    }
    assert_int_equal(fclose(file), 0);
    const Specimen world = specimen_compile(scene_printed("%s", text));
    free(text);
    return world;
}

static uint32_t light_count(const Specimen *world) {
    return (uint32_t)world->placed->summary.lights;
}

static float chance_of(const Specimen *world, Receiver receiver, uint32_t light) {
    const LightView *lights = &world->view->lights;
    return light_tree_probability(lights, TREE_OF_WORLD, lights->root, receiver,
                                  lights->near[light].trail);
}

/* The tree gets the normal as a path stores it. */
static void no_light_that_can_contribute_is_left_out(void **state) {
    (void)state;
    Specimen world = world_of_many_lights();
    uint64_t seed = 2;
    int left_out = 0;
    for (int i = 0; i < RECEIVERS; i++) {
        const Vec3 normal = random_direction(&seed);
        const Receiver receiver = {random_point(&seed, 30.0f), normal_unpack(normal_pack(normal))};
        for (uint32_t light = 0; light < light_count(&world); light++) {
            const bool is_left_out = chance_of(&world, receiver, light) == 0.0f;
            left_out += is_left_out;
            for (int j = 0; is_left_out && j < 32; j++) {
                const LightSample sample = near_light_sample(FEATURES_ALL, world.view, light,
                                                             receiver.position, random_pair(&seed));
                assert_true(rgb_is_black(sample.weight) || vec3_dot(sample.direction, normal) <= 0);
            }
        }
    }
    assert_true(left_out > RECEIVERS * FIXTURES / 3);
    specimen_free(&world);
}

/* A walk may end at a node that turns out to give nothing; that is a choice too. */
static void check_choices(const Specimen *world, Receiver receiver, uint64_t *seed) {
    int counts[MOST_LIGHTS] = {0};
    int dead_ends = 0;
    for (int i = 0; i < POINTS; i++) {
        const LightView *lights = &world->view->lights;
        LightChoice choice =
            light_choice_begin(lattice_point(i, POINTS).x, random_pair(seed), 1.0f);
        const uint32_t light =
            light_tree_sample(lights, TREE_OF_WORLD, lights->root, receiver, &choice);
        if (light == NO_INDEX) {
            dead_ends++;
        } else if (counts[light]++ == 0) {
            assert_near(choice.probability, chance_of(world, receiver, light),
                        1e-5 * choice.probability);
        }
    }
    double total = (double)dead_ends / POINTS;
    for (uint32_t light = 0; light < light_count(world); light++) {
        const double chance = chance_of(world, receiver, light);
        assert_near(counts[light], chance * POINTS, 2 + 5 * sqrt(chance * POINTS));
        total += chance;
    }
    assert_near(total, 1, 1e-3);
}

static void lights_are_chosen_as_often_as_their_chances_which_sum_to_one(void **state) {
    (void)state;
    Specimen world = world_of_many_lights();
    uint64_t seed = 3;
    for (int i = 0; i < 4; i++) {
        const Vec3 normal = vec3_scale(random_direction(&seed), (float)(i % 2));
        check_choices(&world, (Receiver){random_point(&seed, 25.0f), normal}, &seed);
    }
    specimen_free(&world);
}

/* Each split of these would peel off one light, and a trail has 32 turns. */
static void a_lopsided_tree_keeps_a_trail_to_every_light(void **state) {
    (void)state;
    Scene scene = scene_empty();
    Error error;
    for (int i = 0; i < 45; i++) {
        float place[3] = {0};
        place[i % 3] = powf(2.5f, (float)i - 15);
        const LightSource source = {.kind = SOURCE_POINT,
                                    .strength = rgb_grey(1.0f),
                                    .position = {place[0], place[1], place[2]}};
        assert_succeeds(array_push(&scene.sources, source, &error), &error);
    }
    Specimen world = specimen_compile(scene);
    uint64_t seed = 4;
    check_choices(&world, (Receiver){.position = {-1.0f, -1.0f, -1.0f}}, &seed);
    specimen_free(&world);
}

static void an_emitter_too_faint_to_sample_has_no_tree_to_walk(void **state) {
    (void)state;
    Specimen world =
        specimen_compile(scene_printed(GLOW "Scale 1e-6 1e-6 1e-6 Shape \"disk\"", 1e-36));
    assert_true(world.view->lights.near_probability == 0.0f);
    assert_true(world.view->lights.root & LIGHT_LEAF);
    specimen_free(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_light_that_can_contribute_is_left_out),
        cmocka_unit_test(lights_are_chosen_as_often_as_their_chances_which_sum_to_one),
        cmocka_unit_test(a_lopsided_tree_keeps_a_trail_to_every_light),
        cmocka_unit_test(an_emitter_too_faint_to_sample_has_no_tree_to_walk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
