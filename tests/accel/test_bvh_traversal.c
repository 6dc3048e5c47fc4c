/* What rays find in a tree. */
#include "kernel/geometry/traverse.h"
#include "shapes.h"
#include "support/support.h"

enum {
    RAY_COUNT = 2000,
    BALL_CELLS = 12, /* Along the edge of each face of the cube that becomes a ball. */
};

static Hit trace(const Bvh *bvh, Ray ray, RayKind kind) {
    const SceneView scene = {.nodes = bvh->nodes,
                             .primitives = bvh->primitives,
                             .object_nodes = bvh->nodes,
                             .object_primitives = bvh->primitives};
    return scene_intersect(0, &scene, &ray, kind, 0.0f);
}

static float nearest_by_brute_force(const Shapes *shapes, Ray ray) {
    const RayShear shear = ray_shear(ray.origin, ray.direction);
    float nearest = ray.t_max;
    for (size_t i = 0; i < shapes->count; i++) {
        const PrimitiveRow *rows = shapes->items[i].rows;
        float t = 0.0f;
        Vec2 weights;
        if (triangle_intersect(&shear, rows[shear.axis_x], rows[shear.axis_y], rows[shear.axis_z],
                               &t, &weights) &&
            t > 0.0f && t < nearest) {
            nearest = t;
        }
    }
    return nearest;
}

/* Half of them lie along an axis or in the plane of two, and a third end early. */
static Ray random_ray(int index, float scale, uint64_t *seed) {
    const Vec3 origin = vec3_scale(random_point(seed), scale);
    Vec3 direction = random_point(seed);
    direction.x = index % 2 ? direction.x : 0.0f;
    direction.z = index % 4 ? direction.z : -0.0f;
    return ray_make(origin, vec3_normalize(direction), index % 3 ? RAY_FAR : 0.5f * scale);
}

static void assert_matches_brute_force(Shapes shapes, float scale) {
    Bvh bvh = shapes_build(&shapes);
    uint64_t seed = 7;
    int hits = 0;
    for (int i = 0; i < RAY_COUNT; i++) {
        const Ray ray = random_ray(i, scale, &seed);
        const float expected = nearest_by_brute_force(&shapes, ray);
        const bool blocked = expected < ray.t_max;
        assert_near(trace(&bvh, ray, RAY_SCATTERED).t, expected, 0.0);
        assert_int_equal(trace(&bvh, ray, RAY_SHADOW).primitive != NO_INDEX, blocked);
        hits += blocked;
    }
    assert_in_range(hits, RAY_COUNT / 50, RAY_COUNT - RAY_COUNT / 50);
    bvh_free(&bvh);
    array_free(&shapes);
}

static void the_tree_finds_what_brute_force_finds(void **state) {
    (void)state;
    const float scales[] = {1e-9f, 1.0f, 1e9f};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        assert_matches_brute_force(shapes_soup(3000, scales[i], i), scales[i]);
    }
}

static void flat_nodes_are_not_missed(void **state) {
    (void)state;
    Shapes shapes = shapes_soup(2000, 1.0f, 4);
    for (size_t i = 0; i < shapes.count; i++) {
        PrimitiveRow *y = &shapes.items[i].rows[1];
        y->a = y->b = y->c = 0.25f;
    }
    assert_matches_brute_force(shapes, 1.0f);
}

static void an_empty_tree_is_missed(void **state) {
    (void)state;
    Bvh bvh = shapes_build(&(Shapes){0});
    const Ray ray = ray_make(vec3(0, 0, -1), vec3(0, 0, 1), RAY_FAR);
    assert_int_equal(trace(&bvh, ray, RAY_SCATTERED).primitive, NO_INDEX);
    bvh_free(&bvh);
}

typedef struct Ball {
    Vec3 centre, radii;
    float roundness; /* 0 leaves it a box. */
} Ball;

/* A function of the place on the cube alone, so that faces share the corners along their edges. */
static Vec3 ball_point(const Ball *ball, int face, int u, int v) {
    const Vec3 on_face = vec3((float)(2 * u - BALL_CELLS), (float)(2 * v - BALL_CELLS),
                              face % 2 ? BALL_CELLS : -BALL_CELLS);
    const Vec3 p = vec3_rotate_to_z(on_face, (uint32_t)face / 2);
    const float scale = 1.0f / lerp_float(BALL_CELLS, vec3_length(p), ball->roundness);
    const Vec3 radii = ball->radii;
    return vec3_madd(vec3(p.x * radii.x, p.y * radii.y, p.z * radii.z), scale, ball->centre);
}

static Shapes ball_triangles(const Ball *ball) {
    Shapes shapes = {0};
    for (int face = 0; face < 6; face++) {
        for (int cell = 0; cell < BALL_CELLS * BALL_CELLS; cell++) {
            const int u = cell % BALL_CELLS;
            const int v = cell / BALL_CELLS;
            const Vec3 first = ball_point(ball, face, u, v);
            const Vec3 last = ball_point(ball, face, u + 1, v + 1);
            shapes_add_triangle(&shapes, first, ball_point(ball, face, u + 1, v), last);
            shapes_add_triangle(&shapes, first, last, ball_point(ball, face, u, v + 1));
        }
    }
    return shapes;
}

/* Aims at every corner, and at a point on every edge, from the centre and from near it. */
static void assert_holds_rays_in(const Ball *ball) {
    Shapes shapes = ball_triangles(ball);
    Bvh bvh = shapes_build(&shapes);
    const float reach = -0.3f * vec3_largest(vec3_negate(ball->radii));
    uint64_t seed = 1;
    for (size_t i = 0; i < shapes.count; i++) {
        Vec3 corners[3];
        primitive_corners(&shapes.items[i], corners);
        for (int shot = 0; shot < 12; shot++) {
            const Vec3 edge = vec3_sub(corners[(shot + 1) % 3], corners[shot % 3]);
            const float along = shot % 2 ? random_float(&seed) : 0.0f;
            const Vec3 target = vec3_madd(edge, along, corners[shot % 3]);
            const Vec3 origin =
                vec3_madd(random_point(&seed), shot < 6 ? 0.0f : reach, ball->centre);
            const Ray ray = ray_make(origin, vec3_normalize(vec3_sub(target, origin)), RAY_FAR);
            assert_int_not_equal(trace(&bvh, ray, RAY_SCATTERED).primitive, NO_INDEX);
            assert_int_not_equal(trace(&bvh, ray, RAY_SHADOW).primitive, NO_INDEX);
        }
    }
    bvh_free(&bvh);
    array_free(&shapes);
}

static void no_ray_leaks_out_of_a_closed_mesh(void **state) {
    (void)state;
    const Vec3 centres[] = {{0, 0, 0}, {0.1f, 0.2f, 0.3f}, {1e4f, -3e4f, 2e4f}};
    const Vec3 radii[] = {{1, 1, 1}, {0.7f, 300, 2}, {1e5f, 1e5f, 1e5f}};
    for (size_t i = 0; i < COUNT_OF(centres); i++) {
        for (size_t j = 0; j < COUNT_OF(radii); j++) {
            assert_holds_rays_in(&(Ball){centres[i], radii[j], 0.0f});
            assert_holds_rays_in(&(Ball){centres[i], radii[j], 1.0f});
        }
    }
}

static void the_vector_box_test_equals_the_portable_one(void **state) {
    (void)state;
    Shapes shapes = shapes_soup(500, 1.0f, 5);
    Bvh bvh = shapes_build(&shapes);
    uint64_t seed = 2;
    for (int i = 0; i < RAY_COUNT; i++) {
        const Ray ray = random_ray(i, 1.0f, &seed);
        const Vec3 d = ray.direction;
        const Vec3 inverse = vec3(safe_inverse(d.x), safe_inverse(d.y), safe_inverse(d.z));
        for (const BvhNode *node = bvh.nodes; node < bvh.nodes + bvh.node_count; node++) {
            assert_int_equal(bvh_node_slots_met(node, ray.origin, inverse, ray.t_max),
                             bvh_node_slots_met_portable(node, ray.origin, inverse, ray.t_max));
        }
    }
    bvh_free(&bvh);
    array_free(&shapes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_finds_what_brute_force_finds),
        cmocka_unit_test(flat_nodes_are_not_missed),
        cmocka_unit_test(an_empty_tree_is_missed),
        cmocka_unit_test(no_ray_leaks_out_of_a_closed_mesh),
        cmocka_unit_test(the_vector_box_test_equals_the_portable_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
