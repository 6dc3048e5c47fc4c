/* What traversal relies on, checked without tracing a ray. */
#include "base/parallel.h"
#include "shapes.h"
#include "support/support.h"

enum {
    PROBE_COUNT = 7
};

/* Corners, points on edges and an inner point, with weights that multiply without rounding. */
static const long double PROBES[PROBE_COUNT][3] = {
    {1, 0, 0},       {0, 1, 0},       {0, 0, 1},         {0.5, 0.5, 0},
    {0, 0.25, 0.75}, {0.75, 0, 0.25}, {0.25, 0.25, 0.5},
};

typedef struct ExactBox {
    long double low[3], high[3];
} ExactBox;

typedef struct TreeWalk {
    const Bvh *bvh;
    const Shapes *shapes;
    uint8_t *enclosed; /* For each shape, a bit for each probe that some leaf of it encloses. */
    size_t nodes, primitives;
} TreeWalk;

static ExactBox slot_region(const BvhNode *node, int slot, ExactBox region) {
    for (int axis = 0; axis < 3; axis++) {
        const float step = float_from_bits((uint32_t)node->step[axis] << 16);
        assert_true(isnormal(step) && step > 0.0f);
        const long double origin = vec3_at(node->origin, axis);
        const long double low = origin + (long double)step * node->planes[axis].low[slot];
        const long double high = origin + (long double)step * node->planes[axis].high[slot];
        region.low[axis] = low > region.low[axis] ? low : region.low[axis];
        region.high[axis] = high < region.high[axis] ? high : region.high[axis];
    }
    return region;
}

static bool encloses(const ExactBox *region, const Primitive *primitive,
                     const long double *weights) {
    for (int axis = 0; axis < 3; axis++) {
        const PrimitiveRow row = primitive->rows[axis];
        const long double at = weights[0] * row.a + weights[1] * row.b + weights[2] * row.c;
        if (at < region->low[axis] || at > region->high[axis]) {
            return false;
        }
    }
    return true;
}

static void walk_primitive(TreeWalk *walk, uint32_t position, const ExactBox *region) {
    assert_true(position < walk->bvh->primitive_count);
    const Primitive *primitive = &walk->bvh->primitives[position];
    const uint32_t index = primitive->rows[0].tag & TAG_INDEX_MASK;
    assert_true(index < walk->shapes->count);
    assert_memory_equal(primitive, &walk->shapes->items[index], sizeof *primitive);
    for (int probe = 0; probe < PROBE_COUNT; probe++) {
        const bool enclosed = encloses(region, primitive, PROBES[probe]);
        assert_true(enclosed || tag_kind(primitive->rows[0].tag) == PRIMITIVE_TRIANGLE);
        walk->enclosed[index] |= (uint8_t)(enclosed << probe);
    }
    walk->primitives++;
}

static void walk_node(TreeWalk *walk, uint32_t index, ExactBox region, int depth) {
    assert_true(index < walk->bvh->node_count);
    assert_true(depth <= BVH_MAX_DEPTH);
    const BvhNode *node = &walk->bvh->nodes[index];
    uint32_t child = node->first_child;
    uint32_t position = node->first_primitive;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const ExactBox inside = slot_region(node, slot, region);
        const uint32_t leaf = node->occupied >> (BVH_LEAF_SIZE * slot) & ((1 << BVH_LEAF_SIZE) - 1);
        if (node->occupied >> (BVH_INNER_SHIFT + slot) & 1) {
            assert_int_equal(leaf, 0);
            walk_node(walk, child++, inside, depth + 1);
        }
        for (uint32_t i = 0; i < bits_count(leaf); i++) {
            walk_primitive(walk, position++, &inside);
        }
    }
    walk->nodes++;
}

/* Frees the shapes, and returns how many primitives the tree holds. */
static size_t assert_builds_sound_tree(Shapes shapes) {
    Bvh bvh = shapes_build(&shapes);
    TreeWalk walk = {&bvh, &shapes, test_calloc(shapes.count + 1, 1), 0, 0};
    const ExactBox everywhere = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    walk_node(&walk, 0, everywhere, 1);
    assert_int_equal(walk.nodes, bvh.node_count);
    assert_int_equal(walk.primitives, bvh.primitive_count);
    for (size_t i = 0; i < shapes.count; i++) {
        assert_int_equal(walk.enclosed[i], (1 << PROBE_COUNT) - 1);
    }
    test_free(walk.enclosed);
    bvh_free(&bvh);
    array_free(&shapes);
    return walk.primitives;
}

static void every_small_count_is_enclosed(void **state) {
    (void)state;
    for (size_t count = 0; count < 100; count++) {
        assert_builds_sound_tree(shapes_soup(count, 1.0f, count));
    }
}

static void cut_triangles_are_enclosed_by_their_pieces(void **state) {
    (void)state;
    const size_t count = 20000;
    assert_in_range(assert_builds_sound_tree(shapes_soup(count, 1.0f, 1)), count + 1, 3 * count);
}

static void huge_and_tiny_coordinates_are_enclosed(void **state) {
    (void)state;
    const float scales[] = {1e-42f, 1e-36f, 1e-20f, 1e17f, 1e19f, 1e30f, FLT_MAX};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        assert_builds_sound_tree(shapes_soup(1000, scales[i], i));
    }
}

static void identical_triangles_and_points_are_enclosed(void **state) {
    (void)state;
    for (int size = 0; size < 2; size++) {
        Shapes shapes = {0};
        for (int i = 0; i < 5000; i++) {
            const float far = 1.0f + (float)size;
            shapes_add_triangle(&shapes, vec3(1, 1, 1), vec3(far, 1, 1), vec3(1, far, 1));
        }
        assert_builds_sound_tree(shapes);
    }
}

/* Each shell dwarfs all that it holds and fills a node, so the cheapest tree is one long chain. */
static void nested_shells_stay_within_the_depth_limit(void **state) {
    (void)state;
    Shapes shapes = {0};
    uint64_t seed = 1;
    for (int exponent = -60; exponent < 60; exponent += 3) {
        const float size = ldexpf(1.0f, exponent);
        for (int i = 0; i < BVH_WIDTH - 1; i++) {
            const Vec3 a = vec3_madd(random_point(&seed), 0.6f * size, vec3(size, size, size));
            shapes_add_triangle(&shapes, a, vec3(a.x, 0.7f * a.y, a.z), vec3(a.x, a.y, 0.7f * a.z));
        }
    }
    assert_builds_sound_tree(shapes);
}

static void only_triangles_are_cut(void **state) {
    (void)state;
    Shapes shapes = shapes_soup(3000, 1.0f, 2);
    for (uint32_t i = 0; i < shapes.count; i++) {
        Vec3 corners[3];
        primitive_corners(&shapes.items[i], corners);
        const Vec3 high = vec3_max(corners[0], corners[1]);
        const uint32_t kind = i % 3 ? PRIMITIVE_INSTANCE : PRIMITIVE_QUADRIC;
        shapes.items[i] = primitive_make(vec3_min(corners[0], corners[1]), high, high,
                                         kind << TAG_KIND_SHIFT | i);
    }
    assert_int_equal(assert_builds_sound_tree(shapes), 3000);
}

static void the_tree_is_the_same_on_any_number_of_threads(void **state) {
    (void)state;
    Shapes shapes = shapes_soup(80000, 1.0f, 3);
    Bvh alone = shapes_build(&shapes);
    Error error;
    Workers *workers = workers_create(5, &error);
    assert_succeeds(workers != NULL, &error);
    workers_enter(workers);
    Bvh shared = shapes_build(&shapes);
    workers_destroy(workers_enter(NULL));
    assert_int_equal(shared.node_count, alone.node_count);
    assert_int_equal(shared.primitive_count, alone.primitive_count);
    assert_memory_equal(shared.nodes, alone.nodes, alone.node_count * sizeof(BvhNode));
    assert_memory_equal(shared.primitives, alone.primitives,
                        alone.primitive_count * sizeof(Primitive));
    bvh_free(&alone);
    bvh_free(&shared);
    array_free(&shapes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_count_is_enclosed),
        cmocka_unit_test(cut_triangles_are_enclosed_by_their_pieces),
        cmocka_unit_test(huge_and_tiny_coordinates_are_enclosed),
        cmocka_unit_test(identical_triangles_and_points_are_enclosed),
        cmocka_unit_test(nested_shells_stay_within_the_depth_limit),
        cmocka_unit_test(only_triangles_are_cut),
        cmocka_unit_test(the_tree_is_the_same_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
