/* Instances that a view has moved, against a world compiled afresh with them flattened in place. */
#include "transport/world.h"

#include "kernel/path/path_light.h"
#include "math/matrix.h"

enum {
    INSTANCES = 12,
    RAYS = 20000,
    VIEWS = 24,
    LIGHT_SAMPLES = 1 << 17,
};

#define TETRAHEDRON                                                                                \
    "Shape \"trianglemesh\" \"point3 P\" [0 0 0  1 0 0  0 1 0  0 0 1] \"integer indices\" "        \
    "[0 2 1  0 1 3  0 3 2  1 2 3]\n"

static const char *const LAMPS[] = {
    "AreaLightSource \"diffuse\" " TETRAHEDRON,
    "ReverseOrientation AreaLightSource \"diffuse\" \"float power\" 3 " TETRAHEDRON,
    "AreaLightSource \"diffuse\" Shape \"sphere\" \"float radius\" 0.5 Translate 0 0 1 Shape "
    "\"disk\"\n",
    "Texture \"holes\" \"float\" \"checkerboard\" \"integer dimension\" 3\n"
    "AreaLightSource \"diffuse\" \"bool twosided\" true Shape \"disk\" \"texture alpha\" "
    "\"holes\"\n",
    "AreaLightSource \"diffuse\" Shape \"disk\" \"float alpha\" 0\n",
};

/* Turned, stretched, and mirrored half of the time. */
static Affine random_transform(uint64_t *seed) {
    const Vec3 place = random_point(seed, 4.0f);
    const Vec3 axis = random_direction(seed);
    const Vec2 u = random_pair(seed);
    const Matrix turn = matrix_multiply(matrix_rotation(360 * u.x, axis.x, axis.y, axis.z),
                                        matrix_scaling(u.y < 0.5f ? -1 : 1, 0.5 + u.y, 1.5));
    return matrix_to_affine(matrix_multiply(matrix_translation(place.x, place.y, place.z), turn));
}

typedef struct MovedPair {
    Specimen moved, fresh;
    PlacedWorld at_rest;
} MovedPair;

/* The last instance is scaled to nothing, as animations hide things. */
static MovedPair pair_make(const char *lamp) {
    Scene scene = scene_printed(
        "AttributeBegin Translate 0 0 -6 Shape \"disk\" \"float radius\" 9\n"
        "Translate 0 0 12 AreaLightSource \"diffuse\" Shape \"sphere\" \"float radius\" 0.3\n"
        "AttributeEnd LightSource \"point\" \"point3 from\" [5 5 5]\n"
        "ObjectBegin \"lamp\" " TETRAHEDRON "Translate 1.5 0 0 %s ObjectEnd",
        lamp);
    Error error;
    uint64_t seed = 1;
    Affine transforms[INSTANCES];
    for (uint32_t i = 0; i < INSTANCES; i++) {
        const Instance instance = {.to_world = random_transform(&seed), .label = 100 + i};
        assert_succeeds(array_push(&scene.instances, instance, &error), &error);
        transforms[i] = i + 1 < INSTANCES ? random_transform(&seed) : (Affine){0};
    }
    MovedPair pair = {.moved = {.scene = scene_empty(), .placed = malloc(sizeof(PlacedWorld))}};
    World *world = world_compile(&scene, &(WorldOptions){.movable = true}, &error);
    assert_succeeds(world && pair.moved.placed &&
                        world_place(world, &(PlacementOptions){0}, &pair.at_rest, &error) &&
                        world_place(world, &(PlacementOptions){.transforms = transforms},
                                    pair.moved.placed, &error),
                    &error);
    world_free(world);
    pair.moved.view = &pair.moved.placed->host;
    for (int i = 0; i < INSTANCES; i++) {
        scene.instances.items[i].to_world = transforms[i];
    }
    pair.fresh = specimen_compile(scene);
    assert_false(pair.fresh.view->features & FEATURE_INSTANCES);
    return pair;
}

static void pair_free(MovedPair *pair) {
    placed_world_release(&pair->at_rest);
    specimen_free(&pair->moved);
    specimen_free(&pair->fresh);
}

static Ray random_ray(uint64_t *seed) {
    const Vec3 from = random_point(seed, 10.0f);
    return ray_make(from, vec3_normalize(vec3_sub(random_point(seed, 4.0f), from)), RAY_FAR);
}

static uint32_t label_of(const SceneView *view, const Ray *ray, Hit hit) {
    const uint32_t label = hit.instance == NO_INDEX ? 0 : view->instances[hit.instance].label;
    return label ? label
                 : view->surfaces[surface_at(view->features, view, ray, hit, 0.0f).surface].label;
}

static bool boxes_hold(const Bounds *boxes, size_t count, Vec3 point) {
    for (size_t i = 0; i < count; i++) {
        if (vec3_largest(vec3_max(vec3_sub(boxes[i].low, point), vec3_sub(point, boxes[i].high))) <
            1e-4f) {
            return true;
        }
    }
    return false;
}

static void rays_find_what_has_moved_within_its_cover(void **state) {
    (void)state;
    MovedPair pair = pair_make(LAMPS[2]);
    const SceneView *moved = pair.moved.view, *fresh = pair.fresh.view;
    Bounds boxes[2][COVER_MOST_BOXES];
    const size_t counts[2] = {placed_world_cover(pair.moved.placed, boxes[0]),
                              placed_world_cover(pair.fresh.placed, boxes[1])};
    uint64_t seed = 2;
    int on_instances = 0, disagreements = 0;
    for (int i = 0; i < RAYS; i++) {
        const Ray ray = random_ray(&seed);
        const Hit a = scene_intersect(moved->features, moved, &ray, RAY_SCATTERED, 0.0f);
        const Hit b = scene_intersect(fresh->features, fresh, &ray, RAY_SCATTERED, 0.0f);
        if (a.primitive == NO_INDEX || b.primitive == NO_INDEX) {
            disagreements += a.primitive != b.primitive;
            continue;
        }
        on_instances += label_of(moved, &ray, a) >= 100;
        disagreements +=
            fabsf(a.t - b.t) > 1e-3f || label_of(moved, &ray, a) != label_of(fresh, &ray, b);
        assert_true(boxes_hold(boxes[0], counts[0], ray_at(&ray, a.t)));
        assert_true(boxes_hold(boxes[1], counts[1], ray_at(&ray, b.t)));
    }
    assert_true(on_instances > RAYS / 10);
    assert_in_range(disagreements, 0, RAYS / 5000); /* Rounding decides at a silhouette. */
    assert_false(boxes_hold(boxes[0], counts[0], vec3(8.0f, 8.0f, 5.0f)));
    pair_free(&pair);
}

static void views_share_all_but_the_top_level(void **state) {
    (void)state;
    MovedPair lit = pair_make(LAMPS[0]);
    MovedPair dark = pair_make(TETRAHEDRON);
    assert_ptr_equal(lit.moved.placed->parts[SCENE_PART_GEOMETRY],
                     lit.at_rest.parts[SCENE_PART_GEOMETRY]);
    assert_ptr_equal(lit.moved.view->object_nodes, lit.at_rest.host.object_nodes);
    assert_ptr_not_equal(lit.moved.view->nodes, lit.at_rest.host.nodes);
    assert_ptr_not_equal(lit.moved.view->lights.nodes, lit.at_rest.host.lights.nodes);
    assert_ptr_equal(dark.moved.view->lights.nodes, dark.at_rest.host.lights.nodes);
    assert_false(dark.moved.view->features & FEATURE_INSTANCED_LIGHTS);

    Error error;
    PlacedWorld refused;
    const Affine transforms[INSTANCES] = {0};
    World *fixed = world_compile(&lit.fresh.scene, &(WorldOptions){0}, &error);
    assert_succeeds(fixed != NULL, &error);
    assert_false(
        world_place(fixed, &(PlacementOptions){.transforms = transforms}, &refused, &error));
    assert_contains(error.message, "movable");
    world_free(fixed);
    pair_free(&lit);
    pair_free(&dark);
}

/* By light sampling alone. A ray that finds the sampled point must give it the same density. */
static double light_gathered(const SceneView *view, Receiver receiver) {
    uint64_t seed = 4;
    double sum = 0;
    int disagreements = 0;
    for (int i = 0; i < LIGHT_SAMPLES; i++) {
        const LightSample sample = light_sample(
            view->features, view, receiver, lattice_point(i, LIGHT_SAMPLES), random_pair(&seed));
        sum += sample.weight.g * max_float(vec3_dot(sample.direction, receiver.normal), 0.0f);
        if (i % 16 != 0 || sample.pdf == 0.0f || rgb_is_black(sample.weight)) {
            continue;
        }
        const Ray ray = ray_make(receiver.position, sample.direction, RAY_FAR);
        const Hit hit = scene_intersect(view->features, view, &ray, RAY_SCATTERED, 0.0f);
        if (hit.primitive == NO_INDEX) {
            continue;
        }
        const SurfaceHit at = surface_at(view->features, view, &ray, hit, 0.0f);
        if (!(view->surfaces[at.surface].flags & SURFACE_EMITS) ||
            vec3_length(vec3_sub(at.point.position, sample.end)) > 1e-3f) {
            continue;
        }
        const uint32_t index = tag_index(scene_primitive(view->features, view, hit)->rows[0].tag);
        const LightHit light =
            light_hit_find(view->features, view, &view->surfaces[at.surface], hit.instance, index);
        const float pdf = light_pdf(view->features, view, receiver, light, at.point.position);
        const float radiance = light_radiance(view->features, view, light, &at, ray.direction).g;
        disagreements += !(fabsf(pdf / sample.pdf - 1) < 0.01f &&
                           fabsf(sample.weight.g * pdf / radiance - 1) < 0.01f);
    }
    assert_in_range(disagreements, 0, LIGHT_SAMPLES / 16 / 200);
    return sum / LIGHT_SAMPLES;
}

static void moved_lights_shine_as_those_compiled_in_place(void **state) {
    (void)state;
    for (size_t lamp = 0; lamp < COUNT_OF(LAMPS); lamp++) {
        MovedPair pair = pair_make(LAMPS[lamp]);
        assert_true(pair.moved.view->features & FEATURE_INSTANCED_LIGHTS);
        const Receiver receiver = {vec3(0.5f, -1.0f, -5.0f), vec3(0.0f, 0.6f, 0.8f)};
        const double expected = light_gathered(pair.fresh.view, receiver);
        assert_near(light_gathered(pair.moved.view, receiver), expected, 0.01 * expected);

        uint64_t seed = 3;
        double totals[2] = {0};
        for (int i = 0; i < VIEWS; i++) {
            const Ray ray = ray_make(vec3_add(random_point(&seed, 0.5f), receiver.position),
                                     vec3(0.0f, 0.0f, -1.0f), RAY_FAR);
            totals[0] += specimen_radiance(&pair.fresh, ray, 4096).g;
            totals[1] += specimen_radiance(&pair.moved, ray, 4096).g;
        }
        assert_near(totals[1] / totals[0], 1, 0.02);
        pair_free(&pair);
    }
}

static void many_instances_of_a_lamp_store_its_lights_once(void **state) {
    (void)state;
    enum {
        BULBS = 10000,
        TRIANGLES = 1024
    };
    Scene scene =
        scene_printed("ObjectBegin \"bulb\" AreaLightSource \"diffuse\" Shape \"loopsubdiv\" "
                      "\"integer levels\" 5 "
                      "\"integer indices\" [0 1 2] \"point3 P\" [0 0 2 1 0 2 0 1 2] ObjectEnd");
    Error error;
    for (int i = 0; i < BULBS; i++) {
        const Instance instance = {.to_world = matrix_to_affine(matrix_translation(2 * i, 0, 0))};
        assert_succeeds(array_push(&scene.instances, instance, &error), &error);
    }
    Specimen bulbs = specimen_compile(scene);
    assert_int_equal(bulbs.placed->summary.lights, BULBS * TRIANGLES);
    assert_true(bulbs.placed->summary.bytes < 4 << 20);
    specimen_free(&bulbs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_find_what_has_moved_within_its_cover),
        cmocka_unit_test(views_share_all_but_the_top_level),
        cmocka_unit_test(moved_lights_shine_as_those_compiled_in_place),
        cmocka_unit_test(many_instances_of_a_lamp_store_its_lights_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
