/* Repairs the greedy choices near the root, where rays spend most of their visits: each subtree in
 * turn is taken out and put back where it adds the least area. Bittner, Hapala and Havran 2013,
 * Fast Insertion-Based Optimization of Bounding Volume Hierarchies. */
#include "accel/binary_tree.h"
#include "base/memory.h"

enum {
    MIN_OPENED = 64,
    MAX_OPENED = 1024,
    PRIMITIVES_PER_OPENED = 32,
    ROUNDS = 3,
};

/* A node near the root. One without children stands for a subtree that stays as it is. */
typedef struct TopNode {
    Box box;
    struct TopNode *parent, *children[2];
    float area;
    Link link;
} TopNode;

typedef struct TopTree {
    TopNode *nodes, *root;
    int count;
} TopTree;

typedef struct Insertion {
    TopNode *sibling;
    float added_area;
} Insertion;

static TopNode *top_add(TopTree *top, const BinaryTree *tree, Link link, TopNode *parent) {
    const Box box = box_from_bounds(link_bounds(tree, link));
    top->nodes[top->count] = (TopNode){box, parent, {NULL, NULL}, box_half_area(box), link};
    return &top->nodes[top->count++];
}

static TopNode *largest_closed(const TopTree *top) {
    TopNode *largest = NULL;
    float area = 0.0f;
    for (TopNode *node = top->nodes; node < top->nodes + top->count; node++) {
        if (node->area > area && !node->children[0] && !link_is_leaf(node->link)) {
            largest = node;
            area = node->area;
        }
    }
    return largest;
}

static void top_open(TopTree *top, const BinaryTree *tree, int max_opened) {
    top->root = top_add(top, tree, tree->root, NULL);
    TopNode *node = NULL;
    for (int opened = 0; opened < max_opened && (node = largest_closed(top)); opened++) {
        for (int side = 0; side < 2; side++) {
            node->children[side] = top_add(top, tree, tree->nodes[node->link].children[side], node);
        }
    }
}

static void replace(TopTree *top, const TopNode *leaving, TopNode *arriving) {
    TopNode *parent = leaving->parent;
    arriving->parent = parent;
    *(parent ? &parent->children[parent->children[1] == leaving] : &top->root) = arriving;
}

static void refit_upward(TopNode *node) {
    for (; node; node = node->parent) {
        node->box = box_union(node->children[0]->box, node->children[1]->box);
        node->area = box_half_area(node->box);
    }
}

static float joint_area(const TopNode *a, const TopNode *b) {
    return box_half_area(box_union(a->box, b->box));
}

/* Branch and bound. `growth` is what the ancestors of `candidate` would gain. */
static void search(TopNode *candidate, const TopNode *moved, float growth, Insertion *best) {
    const float added_area = growth + joint_area(candidate, moved);
    if (added_area < best->added_area) {
        *best = (Insertion){candidate, added_area};
    }
    const float growth_below = added_area - candidate->area;
    for (int side = 0; side < 2 && candidate->children[0]; side++) {
        if (growth_below + moved->area < best->added_area) {
            search(candidate->children[side], moved, growth_below, best);
        }
    }
}

static Insertion insertion_beside(TopNode *sibling, const TopNode *moved) {
    Insertion insertion = {sibling, joint_area(sibling, moved)};
    for (const TopNode *above = sibling->parent; above; above = above->parent) {
        insertion.added_area += joint_area(above, moved) - above->area;
    }
    return insertion;
}

static void reinsert(TopTree *top, TopNode *moved) {
    TopNode *parent = moved->parent;
    const int other_side = parent->children[0] == moved;
    TopNode *sibling = parent->children[other_side];
    replace(top, parent, sibling);
    refit_upward(sibling->parent);

    Insertion best = insertion_beside(sibling, moved);
    search(top->root, moved, 0.0f, &best);
    replace(top, best.sibling, parent);
    parent->children[other_side] = best.sibling;
    best.sibling->parent = parent;
    refit_upward(parent);
}

static Link top_store(BinaryTree *tree, const TopNode *node) {
    if (node->children[0]) {
        const Link first = top_store(tree, node->children[0]);
        const Link second = top_store(tree, node->children[1]);
        tree->nodes[node->link] =
            (BinaryNode){.bounds = box_bounds(node->box),
                         .children = {first, second},
                         .reference_count = link_reference_count(tree, first) +
                                            link_reference_count(tree, second)};
    }
    return node->link;
}

bool reinsertion_improve(BinaryTree *tree, uint32_t primitive_count, Error *error) {
    const int opened =
        clamp_int((int)primitive_count / PRIMITIVES_PER_OPENED, MIN_OPENED, MAX_OPENED);
    TopTree top = {.nodes = memory_aligned(2 * (size_t)opened + 1, sizeof(TopNode), error)};
    if (!top.nodes) {
        return false;
    }
    top_open(&top, tree, opened);
    for (int round = 0; round < ROUNDS; round++) {
        for (TopNode *node = top.nodes; node < top.nodes + top.count; node++) {
            if (node->parent) {
                reinsert(&top, node);
            }
        }
    }
    tree->root = top_store(tree, top.root);
    free(top.nodes);
    return true;
}
