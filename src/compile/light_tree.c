/* Builds the tree that kernel/light/light_tree.h walks.
 *
 * Top down, over binned centres. A split is scored by each side's intensity and size, and by how
 * far its lights disagree in direction, for which the length of their summed axes stands in. */
#include "base/parallel.h"
#include "compile/compile.h"

enum {
    BINS = 12,
    TRAIL_BITS = 32,
    TASK_SIZE = 4096,
};

typedef struct LightSum {
    Bounds bounds;
    Vec3 heading; /* Axes weighted by intensity; lights that shine every way add nothing. */
    float intensity;
} LightSum;

typedef struct LightSplit {
    int axis, last_bin;
    float low, bins_per_unit;
    float cost;
} LightSplit;

static LightSum sum_empty(void) {
    return (LightSum){.bounds = bounds_empty()};
}

static LightSum sum_add(LightSum a, LightSum b) {
    return (LightSum){bounds_union(a.bounds, b.bounds), vec3_add(a.heading, b.heading),
                      a.intensity + b.intensity};
}

static LightSum sum_of(const LightExtent *extent) {
    const float focus = max_float(extent->cos_spread, 0.0f);
    return (LightSum){extent->bounds, vec3_scale(extent->axis, focus * extent->intensity),
                      extent->intensity};
}

static float sum_cost(LightSum sum) {
    const Vec3 size = bounds_size(sum.bounds);
    return vec3_dot(size, size) * (3.0f * sum.intensity - 2.0f * vec3_length(sum.heading));
}

static int split_bin(const LightSplit *split, const LightExtent *extent) {
    const float position = vec3_at(bounds_centre(extent->bounds), split->axis) - split->low;
    return (int)clamp_float(position * split->bins_per_unit, 0.0f, BINS - 1);
}

static LightSplit split_along(int axis, Bounds centres, const LightExtent *extents,
                              uint32_t count) {
    LightSplit split = {
        .axis = axis,
        .low = vec3_at(centres.low, axis),
        .bins_per_unit = BINS / vec3_at(bounds_size(centres), axis),
        .cost = INFINITY,
    };
    LightSum bins[BINS];
    LightSum above[BINS + 1];
    for (int i = 0; i < BINS; i++) {
        bins[i] = sum_empty();
    }
    for (uint32_t i = 0; i < count; i++) {
        LightSum *bin = &bins[split_bin(&split, &extents[i])];
        *bin = sum_add(*bin, sum_of(&extents[i]));
    }
    above[BINS] = sum_empty();
    for (int i = BINS - 1; i >= 0; i--) {
        above[i] = sum_add(above[i + 1], bins[i]);
    }
    LightSum below = sum_empty();
    for (int i = 0; i < BINS - 1; i++) {
        below = sum_add(below, bins[i]);
        const float cost = sum_cost(below) + sum_cost(above[i + 1]);
        if (below.intensity > 0.0f && above[i + 1].intensity > 0.0f && cost < split.cost) {
            split.cost = cost;
            split.last_bin = i;
        }
    }
    return split;
}

/* Moves the first side's lights to the front, and returns how many they are. */
static uint32_t partition(LightExtent *extents, uint32_t count, int depth) {
    Bounds centres = bounds_empty();
    for (uint32_t i = 0; i < count; i++) {
        centres = bounds_include(centres, bounds_centre(extents[i].bounds));
    }
    LightSplit best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        const LightSplit split = split_along(axis, centres, extents, count);
        best = split.cost < best.cost ? split : best;
    }
    const bool trail_has_room = count - 1 <= 1ULL << (TRAIL_BITS - 1 - depth);
    if (best.cost == INFINITY || !trail_has_room) {
        return count / 2;
    }
    uint32_t first_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (split_bin(&best, &extents[i]) <= best.last_bin) {
            const LightExtent moved = extents[i];
            extents[i] = extents[first_count];
            extents[first_count++] = moved;
        }
    }
    return first_count;
}

/* The cosine of the angle from `axis` to the farthest normal of a light. */
static float extent_reach(const LightExtent *extent, Vec3 axis) {
    const float cosine = vec3_dot(axis, extent->axis);
    if (cosine <= -extent->cos_spread) {
        return -1.0f;
    }
    return cosine * extent->cos_spread -
           vec3_length(vec3_cross(axis, extent->axis)) * complement_root(extent->cos_spread);
}

static LightCluster cluster_of(const LightExtent *extents, uint32_t count) {
    LightSum sum = sum_empty();
    for (uint32_t i = 0; i < count; i++) {
        sum = sum_add(sum, sum_of(&extents[i]));
    }
    const Vec3 heading = vec3_scale(sum.heading, 1.0f / sum.intensity);
    LightCluster cluster = {
        .centre = bounds_centre(sum.bounds),
        .radius = 0.5f * vec3_length(bounds_size(sum.bounds)),
        .axis = vec3_length(heading) > 1e-6f ? vec3_normalize(heading) : extents[0].axis,
        .intensity = sum.intensity,
        .cos_spread = 1.0f,
        .cos_emission = 1.0f,
    };
    for (uint32_t i = 0; i < count; i++) {
        cluster.cos_spread = min_float(extent_reach(&extents[i], cluster.axis), cluster.cos_spread);
        cluster.cos_emission = min_float(extents[i].cos_emission, cluster.cos_emission);
    }
    cluster.sin_spread = complement_root(cluster.cos_spread);
    return cluster;
}

/* Whether two lights would be about as likely as each other from any point. */
static bool are_twins(const LightCluster sides[2]) {
    const LightCluster *a = &sides[0];
    const LightCluster *b = &sides[1];
    return vec3_length(vec3_sub(a->centre, b->centre)) < 0.3f * min_float(a->radius, b->radius) &&
           vec3_dot(a->axis, b->axis) > 0.999f && fabsf(a->cos_spread - b->cos_spread) < 0.001f &&
           fabsf(a->intensity - b->intensity) < 0.2f * a->intensity;
}

typedef struct LightSubtree {
    LightExtent *extents;
    uint32_t count;
    uint32_t node; /* The first of its `count` - 1 nodes. */
    uint32_t trail;
    int depth;
} LightSubtree;

typedef struct LightFork {
    LightSubtree sides[2];
    LightNode *node, *nodes;
    Light *lights;
} LightFork;

static uint32_t subtree_build(LightSubtree tree, LightNode *nodes, Light *lights);

static void side_build(void *context, size_t index) {
    const LightFork *fork = context;
    const LightSubtree side = fork->sides[index];
    LightCluster *cluster = &fork->node->sides[index];
    *cluster = cluster_of(side.extents, side.count);
    cluster->child = subtree_build(side, fork->nodes, fork->lights);
}

static uint32_t subtree_build(LightSubtree tree, LightNode *nodes, Light *lights) {
    if (tree.count == 1) {
        lights[tree.extents->light].trail = tree.trail;
        return LIGHT_LEAF | tree.extents->light;
    }
    const uint32_t split = partition(tree.extents, tree.count, tree.depth);
    LightFork fork = {
        .sides = {{tree.extents, split, tree.node + 1, tree.trail, tree.depth + 1},
                  {tree.extents + split, tree.count - split, tree.node + split,
                   tree.trail | 1U << tree.depth, tree.depth + 1}},
        .node = &nodes[tree.node],
        .nodes = nodes,
        .lights = lights,
    };
    if (tree.count > TASK_SIZE) {
        parallel_for(2, side_build, &fork);
    } else {
        side_build(&fork, 0);
        side_build(&fork, 1);
    }
    return tree.count == 2 && are_twins(fork.node->sides) ? LIGHT_TWINS | tree.node : tree.node;
}

/* Drops the extents of lights that give nothing, and scales the rest so that no sum overflows. */
static uint32_t extents_keep_lit(LightExtent *extents, size_t count, size_t first_light,
                                 float *brightest) {
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (extents[i].intensity > 0.0f) {
            extents[kept] = extents[i];
            extents[kept].light = (uint32_t)(first_light + i);
            *brightest = max_float(extents[kept++].intensity, *brightest);
        }
    }
    for (uint32_t i = 0; i < kept; i++) {
        extents[i].intensity = clamp_float(extents[i].intensity / *brightest, 1e-12f, 1.0f);
    }
    return kept;
}

LightTree light_tree_build(const LightList *list, size_t first, size_t count, LightNode *nodes) {
    LightExtent *extents = &list->extents[first];
    float unit = 0.0f;
    /* A ray can hit a light that is too faint to be in any tree, so an empty one has a root too. */
    LightTree tree = {.root = LIGHT_LEAF,
                      .lit_count = extents_keep_lit(extents, count, first, &unit)};
    if (tree.lit_count == 0) {
        return tree;
    }
    const LightCluster cluster = cluster_of(extents, tree.lit_count);
    tree.whole = (LightExtent){.bounds = bounds_empty(),
                               .axis = cluster.axis,
                               .cos_spread = cluster.cos_spread,
                               .cos_emission = cluster.cos_emission,
                               .intensity = min_float(cluster.intensity * unit, FLT_MAX),
                               .light = extents->light};
    for (uint32_t i = 0; i < tree.lit_count; i++) {
        tree.whole.bounds = bounds_union(tree.whole.bounds, extents[i].bounds);
    }
    const LightSubtree all = {.extents = extents, .count = tree.lit_count, .node = (uint32_t)first};
    tree.root = subtree_build(all, nodes, list->lights);
    return tree;
}
