/* Chooses which binary nodes become wide nodes and which become leaves, at the least total cost.
 * Ylitie, Karras and Laine 2017, Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide
 * BVHs, section 3.1. */
#include "accel/binary_tree.h"
#include "base/parallel.h"

/* Relative to the visit of a wide node. */
static const float PRIMITIVE_COST = 0.5f;

/* The best that a subtree can do with at most n slots of a wide node, at n - 1. */
typedef struct Forest {
    float cost[BVH_WIDTH];
    uint32_t wide_nodes[BVH_WIDTH];
    uint16_t depth[BVH_WIDTH];
} Forest;

static int cheapest_share(const Forest sides[2], int slots) {
    int best = slots / 2;
    float least = sides[0].cost[best - 1] + sides[1].cost[slots - best - 1];
    UNROLL
    for (int share = 1; share < slots; share++) {
        const float cost = sides[0].cost[share - 1] + sides[1].cost[slots - share - 1];
        best = cost < least ? share : best;
        least = min_float(cost, least);
    }
    return best;
}

static inline void forest_join(Forest *forest, const Forest sides[2], int slots, int share) {
    const int first = share - 1;
    const int second = slots - share - 1;
    forest->cost[slots - 1] = sides[0].cost[first] + sides[1].cost[second];
    forest->wide_nodes[slots - 1] = sides[0].wide_nodes[first] + sides[1].wide_nodes[second];
    forest->depth[slots - 1] = sides[0].depth[first] > sides[1].depth[second]
                                   ? sides[0].depth[first]
                                   : sides[1].depth[second];
}

/* Chooses between a leaf and a wide node, given the best use of all eight slots. */
static void plan_one_slot(BinaryNode *node, Forest *forest) {
    const float area = bounds_half_area(node->bounds);
    const float leaf_cost = area * PRIMITIVE_COST * (float)node->reference_count;
    const float inner_cost = area + forest->cost[BVH_WIDTH - 1];
    const bool inner = node->reference_count > BVH_LEAF_SIZE || inner_cost < leaf_cost;
    node->first_share[0] = inner;
    node->wide_descendants = forest->wide_nodes[BVH_WIDTH - 1];
    forest->cost[0] = inner ? inner_cost : leaf_cost;
    forest->wide_nodes[0] = inner ? node->wide_descendants + 1 : 0;
    forest->depth[0] = inner ? forest->depth[BVH_WIDTH - 1] + 1 : 0;
}

static void plan_node(BinaryNode *node, const Forest sides[2], bool by_levels, Forest *forest) {
    UNROLL
    for (int slots = 2; slots <= BVH_WIDTH; slots++) {
        const int share = by_levels ? slots / 2 : cheapest_share(sides, slots);
        node->first_share[slots - 1] = (uint8_t)share;
        forest_join(forest, sides, slots, share);
    }
    plan_one_slot(node, forest);
    for (int slots = 2; slots < BVH_WIDTH && !by_levels; slots++) {
        if (forest->cost[0] < forest->cost[slots - 1]) {
            node->first_share[slots - 1] = 0;
            forest->cost[slots - 1] = forest->cost[0];
            forest->wide_nodes[slots - 1] = forest->wide_nodes[0];
            forest->depth[slots - 1] = forest->depth[0];
        }
    }
}

typedef struct PlanFork {
    BinaryTree *tree;
    const Link *children;
    bool by_levels;
    Forest *sides;
} PlanFork;

static void plan_subtree(BinaryTree *tree, Link link, bool by_levels, Forest *forest);

static void plan_side(void *context, size_t side) {
    const PlanFork *fork = context;
    plan_subtree(fork->tree, fork->children[side], fork->by_levels, &fork->sides[side]);
}

static void plan_subtree(BinaryTree *tree, Link link, bool by_levels, Forest *forest) {
    if (link_is_leaf(link)) {
        const float cost =
            box_half_area(reference_box(link_reference(tree, link))) * PRIMITIVE_COST;
        *forest = (Forest){.cost = {cost, cost, cost, cost, cost, cost, cost, cost}};
        return;
    }
    BinaryNode *node = &tree->nodes[link];
    Forest sides[2];
    if (node->reference_count >= WALK_TASK_SIZE) {
        parallel_for(2, plan_side, &(PlanFork){tree, node->children, by_levels, sides});
    } else {
        plan_subtree(tree, node->children[0], by_levels, &sides[0]);
        plan_subtree(tree, node->children[1], by_levels, &sides[1]);
    }
    node->reference_count = link_reference_count(tree, node->children[0]) +
                            link_reference_count(tree, node->children[1]);
    plan_node(node, sides, by_levels, forest);
}

int collapse_plan(BinaryTree *tree, CollapseRule rule) {
    Forest forest;
    plan_subtree(tree, tree->root, rule == COLLAPSE_BY_LEVELS, &forest);
    return forest.depth[0];
}

static int gather(const BinaryTree *tree, Link link, int slots, Link *children) {
    const int share =
        slots == 1 || link_is_leaf(link) ? 0 : tree->nodes[link].first_share[slots - 1];
    if (share == 0) {
        *children = link;
        return 1;
    }
    const int first = gather(tree, tree->nodes[link].children[0], share, children);
    return first + gather(tree, tree->nodes[link].children[1], slots - share, children + first);
}

int collapse_children(const BinaryTree *tree, Link link, Link children[BVH_WIDTH]) {
    return gather(tree, link, BVH_WIDTH, children);
}
