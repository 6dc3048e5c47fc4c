/* Curves against the formulas of their bases, and the pieces that stand for them. */
#include "compile/curves.h"
#include "kernel/geometry/traverse.h"
#include "transport/world.h"

#define TWISTED "\"point3 P\" [-2 -1 0.5  -1 2 -1  1 -2 1.5  2 1 0]"

enum {
    RAYS = 20000
};

static const Vec3 twisted[4] = {{-2, -1, 0.5f}, {-1, 2, -1}, {1, -2, 1.5f}, {2, 1, 0}};

static Vec3 bezier_at(const Vec3 p[4], float u) {
    const float v = 1.0f - u;
    return vec3_madd(p[0], cube(v),
                     vec3_combine(p[1], p[2], p[3], vec3(3 * u * v * v, 3 * u * u * v, cube(u))));
}

static Vec3 bezier_rate(const Vec3 p[4], float u) {
    return vec3_scale(vec3_sub(bezier_at(p, u + 0.005f), bezier_at(p, u - 0.005f)), 100.0f);
}

static Ray ray_through(Vec3 point, Vec3 direction) {
    return ray_make(vec3_madd(direction, -6.0f, point), direction, RAY_FAR);
}

/* False for a miss. */
static bool trace(const Specimen *world, Ray ray, SurfaceHit *at, float *t) {
    const Hit hit = scene_intersect(world->view->features, world->view, &ray, RAY_SCATTERED, 0.0f);
    *t = hit.t;
    if (hit.primitive == NO_INDEX) {
        return false;
    }
    *at = surface_at(world->view->features, world->view, &ray, hit, 0.0f);
    return true;
}

static float distance_between(Vec3 a, Vec3 b) {
    return vec3_length(vec3_sub(a, b));
}

/* Aimed within 0.8 radii of the axis, no ray slips between two pieces. */
static void check_follows_its_curve(const char *type, float least_radii) {
    Specimen world = specimen_compile(scene_printed(
        "Shape \"curve\" \"string type\" \"%s\" \"float width0\" 0.1 \"float width1\" 0.3 " TWISTED,
        type));
    uint64_t seed = 1;
    for (int i = 0; i < RAYS; i++) {
        const float u = 0.05f + 0.9f * random_float(&seed);
        const Vec3 aim =
            vec3_madd(random_direction(&seed), 0.8f * (0.05f + 0.1f * u), bezier_at(twisted, u));
        const Vec3 direction = random_direction(&seed);
        if (fabsf(vec3_dot(direction, vec3_normalize(bezier_rate(twisted, u)))) > 0.8f) {
            continue; /* It may leave by an open end. */
        }
        SurfaceHit at = {0};
        float t = 0;
        assert_true(trace(&world, ray_through(aim, direction), &at, &t));
        const float found = at.point.uv.x, radius = 0.05f + 0.1f * found;
        const float radii = distance_between(at.point.position, bezier_at(twisted, found)) / radius;
        assert_true(radii > least_radii && radii < 1.12f);
        const Vec3 rate = bezier_rate(twisted, found);
        assert_near(distance_between(vec3_normalize(at.point.dpdu), vec3_normalize(rate)), 0, 0.02);
        assert_near(vec3_length(at.point.dpdu) / vec3_length(rate), 1, 0.15);
    }
    specimen_free(&world);
}

static void strips_and_tubes_follow_their_curve_without_cracks(void **state) {
    (void)state;
    check_follows_its_curve("flat", 0.0f);
    check_follows_its_curve("cylinder", 0.9f);
}

/* However many pieces it has, or alpha and the boundaries of media would count twice. */
static void a_ray_meets_a_strip_once_and_a_tube_twice(void **state) {
    (void)state;
    for (int walls = 1; walls <= 2; walls++) {
        Specimen world = specimen_compile(scene_printed(
            "Material \"interface\" Shape \"curve\" \"string type\" \"%s\" \"float width\" 0.4\n"
            "\"point3 P\" [-2 0 0  -1 1 0  1 1 0  2 0 0]",
            walls == 1 ? "flat" : "cylinder"));
        uint64_t seed = 2;
        int wrong = 0;
        for (int i = 0; i < RAYS; i++) {
            const Vec3 aim =
                vec3(0.8f * random_float(&seed) - 0.4f, 0.62f + 0.2f * random_float(&seed), 0.0f);
            Ray ray = ray_through(aim, vec3_normalize(vec3(random_float(&seed) - 0.5f, 0.1f, 1)));
            int met = 0;
            for (SurfaceHit at; trace(&world, ray, &at, &ray.t_min);) {
                met++;
            }
            wrong += met != walls;
        }
        assert_in_range(wrong, 0, RAYS / 2000);
        specimen_free(&world);
    }
}

static void a_ray_that_leaves_does_not_hit_the_same_place(void **state) {
    (void)state;
    static const struct {
        const char *before, *type, *widths;
        float scatter; /* Of the aim. */
        bool is_solid;
    } kinds[] = {
        {"", "flat", "\"float width\" 0.2", 0.05f, false},
        {"", "ribbon", "\"float width\" 0.2 \"normal N\" [0 1 0  0 1 0]", 0.05f, false},
        {"", "cylinder", "\"float width0\" 0.3 \"float width1\" 0.1", 0.05f, true},
        {"Scale 1 3 0.2", "cylinder", "\"float width\" 0.2", 0.05f, true},
        {"Material \"hair\"", "cylinder", "\"float width\" 1e-4", 0.0f, false},
    };
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        Specimen world = specimen_compile(
            scene_printed("%s Shape \"curve\" \"string type\" \"%s\" %s \"point3 P\" [-2 0 0  -1 0 "
                          "0  1 0 0  2 0 0]",
                          kinds[kind].before, kinds[kind].type, kinds[kind].widths));
        uint64_t seed = 3;
        int hits = 0, again = 0;
        for (int i = 0; i < RAYS; i++) {
            const Vec3 aim = vec3(2.0f * random_float(&seed) - 1.0f, 0.0f, 0.0f);
            const Ray ray =
                ray_through(vec3_madd(random_direction(&seed), kinds[kind].scatter, aim),
                            random_direction(&seed));
            SurfaceHit at;
            float t = 0;
            if (trace(&world, ray, &at, &t)) {
                const Vec3 normal = at.point.geometric_normal, any = random_direction(&seed);
                const Vec3 onward = kinds[kind].is_solid ? vec3_face(any, normal) : any;
                const Vec3 origin = position_lift(at.point.position, normal, at.margin, onward);
                hits++;
                again += trace(&world, ray_make(origin, onward, RAY_FAR), &at, &t);
            }
        }
        assert_true(hits > RAYS / 2);
        assert_in_range(again, 0, RAYS / 1000); /* Those that entered a tube by its end. */
        specimen_free(&world);
    }
}

static void check_same_hits(const Specimen *plain, const Specimen *placed, const Affine *map) {
    uint64_t seed = 4;
    int hits = 0, disagreements = 0;
    for (int i = 0; i < RAYS; i++) {
        const Vec3 axis = bezier_at(twisted, random_float(&seed));
        const Vec3 aim = vec3_madd(random_direction(&seed), 0.2f, axis);
        const Ray ray = ray_through(aim, random_direction(&seed));
        const Ray mapped = ray_make(affine_point(map, ray.origin),
                                    vec3_normalize(affine_vector(map, ray.direction)), RAY_FAR);
        SurfaceHit a = {0}, b = {0};
        float t = 0;
        const bool met = trace(plain, ray, &a, &t);
        hits += met;
        disagreements +=
            met != trace(placed, mapped, &b, &t) ||
            (met &&
             (distance_between(affine_point(map, a.point.position), b.point.position) > 2e-3f ||
              distance_between(affine_vector(map, a.point.dpdu), b.point.dpdu) > 0.02f ||
              fabsf(a.point.uv.y - b.point.uv.y) > 2e-3f ||
              vec3_dot(affine_vector(map, a.point.geometric_normal), b.point.geometric_normal) <=
                  0.0f));
    }
    assert_true(hits > RAYS / 4);
    assert_in_range(disagreements, 0, RAYS / 1000);
}

static Scene instanced_strand(const char *type) {
    return scene_printed("ObjectBegin \"strand\" Shape \"curve\" \"float width\" 0.4 " TWISTED
                         " \"string type\" %s ObjectEnd ObjectInstance \"strand\"",
                         type);
}

/* Width is in the curve's own space, so a stretched curve is no longer round. */
static void a_transform_carries_every_hit_along(void **state) {
    (void)state;
    static const char *const types[] = {"\"flat\"", "\"cylinder\"",
                                        "\"ribbon\" \"normal N\" [0 0 1  0 1 0.2]"};
    static const Affine maps[] = {{{0, 2, 0}, {0, 0, 2}, {2, 0, 0}, {1, 2, 3}},
                                  {{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}},
                                  {{2, 0.5f, 0}, {0, 0.4f, 0.3f}, {1, 0, 3}, {-1, 0, 2}}};
    for (size_t i = 0; i < 2 * COUNT_OF(types) * COUNT_OF(maps); i++) {
        const Affine *map = &maps[i / 2 % COUNT_OF(maps)];
        const bool two_levels = i % 2;
        Specimen plain = specimen_compile(instanced_strand(types[i / 2 / COUNT_OF(maps)]));
        Scene scene = instanced_strand(types[i / 2 / COUNT_OF(maps)]);
        scene.instances.items[0].to_world = *map;
        Error error;
        World *world = world_compile(&scene, &(WorldOptions){.movable = two_levels}, &error);
        assert_succeeds(world != NULL, &error);
        PlacedWorld placed = {0};
        assert_succeeds(world_place(world, &(PlacementOptions){0}, &placed, &error), &error);
        assert_int_equal((placed.host.features & FEATURE_INSTANCES) != 0, two_levels);
        check_same_hits(&plain, &(Specimen){.view = &placed.host}, map);
        placed_world_release(&placed);
        world_free(world);
        scene_free(&scene);
        specimen_free(&plain);
    }
}

/* Each basis is given the parabola (x, x^2, 0), which all of them hold exactly. */
static void every_basis_gives_its_curve(void **state) {
    (void)state;
    Scene scene = scene_printed(
        "Shape \"curve\" \"point3 P\" [0 0 0  1 0 0  2 3 0  3 9 0  4 15 0  5 24 0  6 36 0]\n"
        "Shape \"curve\" \"integer degree\" 2 \"point3 P\" [0 0 0  1.5 0 0  3 9 0  4.5 18 0  6 36 "
        "0]\n"
        "Shape \"curve\" \"string basis\" \"bspline\"\n"
        "  \"point3 P\" [-3 6 0  0 -3 0  3 6 0  6 33 0  9 78 0]\n"
        "Shape \"curve\" \"string basis\" \"bspline\" \"integer degree\" 2\n"
        "  \"float width0\" 1 \"float width1\" 3 \"point3 P\" [-1.5 0 0  1.5 0 0  4.5 18 0  7.5 54 "
        "0]");
    assert_int_equal(scene.curve_segments.count, 8);
    for (int i = 0; i < 8 * 5; i++) {
        const float u = (float)(i % 5) / 4.0f, x = 3.0f * ((float)(i / 5 & 1) + u);
        const Vec3 point = bezier_at(scene.curve_segments.items[i / 5].points, u);
        assert_near(distance_between(point, vec3(x, x * x, 0.0f)), 0, 1e-5);
    }
    assert_near(scene.curve_segments.items[6].widths[1], 2, 0);
    assert_near(scene.curve_segments.items[7].widths[1], 3, 0);
    scene_free(&scene);
}

static void strands_become_one_shape_unless_they_differ(void **state) {
    (void)state;
    static const char *const changes[] = {
        "Material \"hair\"",
        "Translate 0 0 1",
        "ReverseOrientation",
        "ObjectBegin \"other\"",
        "Attribute \"shape\" \"float alpha\" 0.5",
        "Attribute \"shape\" \"string type\" \"cylinder\"",
        "MakeNamedMedium \"fog\" \"string type\" \"homogeneous\" MediumInterface \"fog\" \"\""};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        Scene scene = scene_printed(
            "Shape \"curve\" " TWISTED " AttributeBegin Shape \"curve\" \"float width\" 2 " TWISTED
            " AttributeEnd %s Shape \"curve\" " TWISTED " Shape \"curve\" " TWISTED " %s",
            changes[i], strstr(changes[i], "ObjectBegin") ? "ObjectEnd" : "");
        assert_int_equal(scene.shapes.count, 2);
        assert_int_equal(scene.shapes.items[0].curves.count, 2);
        assert_int_equal(scene.shapes.items[1].curves.count, 2);
        scene_free(&scene);
    }
}

/* The pieces are counted and not built. A smaller tree says what each costs. */
static void a_million_segments_fit_in_512_mebibytes(void **state) {
    (void)state;
    Specimen world =
        specimen_compile(scene_printed("Shape \"curve\" \"string type\" \"ribbon\" \"normal N\" [0 "
                                       "0 1  0 1 0] \"float width\" 1e-4 " TWISTED));
    const uint64_t tree_bytes = world.placed->summary.bvh_nodes * sizeof(BvhNode);
    Scene *scene = &world.scene;
    Error error;
    CurveCut *alone = curve_cuts_plan(scene, &error);
    assert_non_null(alone);
    const double piece_bytes = sizeof(Primitive) + sizeof(CurvePiece) + sizeof(RibbonPiece) +
                               (double)tree_bytes / alone->piece_count;
    const CurveSegment segment = scene->curve_segments.items[0];
    scene->shapes.items[0].curves = (CurveRun){.type = CURVE_FLAT, .count = 1000000};
    while (scene->curve_segments.count < 1000000) {
        assert_succeeds(array_push(&scene->curve_segments, segment, &error), &error);
    }
    CurveCut *crowd = curve_cuts_plan(scene, &error);
    assert_non_null(crowd);
    assert_in_range(crowd->piece_count, 3000000, (uint64_t)((512 << 20) / piece_bytes));

    /* Each may also be a shape of its own, with its own stretch. */
    scene->shapes.items[0].curves.count = 1;
    const Shape shape = scene->shapes.items[0];
    while (scene->shapes.count < 1000000) {
        assert_succeeds(array_push(&scene->shapes, shape, &error), &error);
    }
    CurveCut *apart = curve_cuts_plan(scene, &error);
    assert_non_null(apart);
    const double shape_bytes =
        apart->piece_count * piece_bytes + sizeof(Surface) + sizeof(CurveSpace);
    assert_true(1e6 * shape_bytes <= 512 << 20);
    free(alone);
    free(crowd);
    free(apart);
    specimen_free(&world);
}

static void curves_with_no_extent_or_out_of_reach_do_no_harm(void **state) {
    (void)state;
    Specimen world = specimen_compile(scene_printed(
        "LightSource \"infinite\" Material \"hair\" \"rgb sigma_a\" [0 0 0]\n"
        "Shape \"curve\" \"point3 P\" [0 0 0  0 0 0  0 0 0  0 0 0]\n"
        "Shape \"curve\" \"point3 P\" [-1 0 0  -1 0 0  1 0 0  1 0 0]\n"
        "Shape \"curve\" \"point3 P\" [0 0 0  1 1 0  -1 1 0  0 0 0] \"float width1\" 0\n"
        "Shape \"curve\" \"point3 P\" [0 0 0  0 0 1  0 0 -1  0 0 0] \"float width\" 0\n"
        "Shape \"curve\" \"point3 P\" [0 0 0  3e38 0 1  -3e38 0 -1  0 0 0] \"float width\" 3e38\n"
        "Material \"diffuse\" \"rgb reflectance\" [1 1 1] Attribute \"shape\" \"float width\" 0.2\n"
        "Shape \"curve\" \"point3 P\" [0 0 0  2 1 0  0 1 0  2 0 0] \"string type\" \"cylinder\"\n"
        "Shape \"curve\" \"point3 P\" [0 -1 0  0 0 0  0 1 0  0 2 0] \"string type\" \"ribbon\"\n"
        "  \"normal N\" [0 0 1  0 0 -1]\n"
        "Shape \"curve\" \"point3 P\" [1 -1 0  1 0 0  1 1 0  1 2 0] \"string type\" \"ribbon\"\n"
        "  \"normal N\" [0 0 0  0 1 0]"));
    world.scene.settings.max_depth = 1000;
    uint64_t seed = 5;
    for (int i = 0; i < 200; i++) {
        const Vec3 aim = vec3(2.0f * random_float(&seed) - 0.5f, random_float(&seed), 0.0f);
        const Rgb radiance =
            specimen_radiance(&world, ray_through(aim, random_direction(&seed)), 64);
        assert_near(radiance.g, 1.0, 0.25);
    }
    specimen_free(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_and_tubes_follow_their_curve_without_cracks),
        cmocka_unit_test(a_ray_meets_a_strip_once_and_a_tube_twice),
        cmocka_unit_test(a_ray_that_leaves_does_not_hit_the_same_place),
        cmocka_unit_test(a_transform_carries_every_hit_along),
        cmocka_unit_test(every_basis_gives_its_curve),
        cmocka_unit_test(strands_become_one_shape_unless_they_differ),
        cmocka_unit_test(a_million_segments_fit_in_512_mebibytes),
        cmocka_unit_test(curves_with_no_extent_or_out_of_reach_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
