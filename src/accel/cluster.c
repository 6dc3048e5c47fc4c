#include "accel/cluster.h"

enum {
    PAIR_MASK = MAX_CLUSTER_SIZE * MAX_CLUSTER_SIZE - 1
};

/* Areas sort as their bits do. With the pair in the lowest bits, the search needs no branch. */
static uint32_t closest_pair(const Box *boxes, uint32_t count) {
    uint32_t least = UINT32_MAX;
    for (uint32_t second = 1; second < count; second++) {
        for (uint32_t first = 0; first < second; first++) {
            const float area = box_half_area(box_union(boxes[first], boxes[second]));
            const uint32_t key =
                (float_bits(area) & ~PAIR_MASK) | (first * MAX_CLUSTER_SIZE + second);
            least = key < least ? key : least;
        }
    }
    return least & PAIR_MASK;
}

Link cluster_build(BinaryTree *tree, uint32_t first_reference, uint32_t count,
                   uint32_t first_node) {
    Box boxes[MAX_CLUSTER_SIZE];
    Link links[MAX_CLUSTER_SIZE] = {0};
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = reference_box(tree->references[first_reference + i]);
        links[i] = LINK_LEAF | (first_reference + i);
    }
    for (Link node = first_node; count > 1; node++) {
        const uint32_t pair = closest_pair(boxes, count--);
        const uint32_t first = pair / MAX_CLUSTER_SIZE;
        const uint32_t second = pair % MAX_CLUSTER_SIZE;
        boxes[first] = box_union(boxes[first], boxes[second]);
        tree->nodes[node] = (BinaryNode){.bounds = box_bounds(boxes[first]),
                                         .children = {links[first], links[second]}};
        links[first] = node;
        boxes[second] = boxes[count];
        links[second] = links[count];
    }
    return links[0];
}
