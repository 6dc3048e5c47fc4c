/* Builds the binary tree from the top down.
 *
 * A subtree owns a span of positions, with room for the copies that spatial splits make. References
 * go back and forth between two arrays at those positions, and a node is stored at the position
 * where its span is divided. So tasks share nothing, and their order does not show. */
#include "accel/binary_tree.h"

#include "accel/split.h"
#include "base/memory.h"

/* Copies allowed for each primitive. */
static const float DUPLICATE_BUDGET = 0.3f;
/* Cutting is tried where the sides of an object split share this much of the root's area. */
static const float OVERLAP_THRESHOLD = 1e-5f;

typedef struct Builder {
    const Primitive *primitives;
    BinaryTree *tree;
    uint32_t capacity; /* Of each of the two arrays of references. */
    float min_overlap;
} Builder;

typedef struct Subtree {
    Extent extent;
    uint32_t begin, room;
    int depth;
    Link *link; /* Where its root is recorded. */
} Subtree;

static Reference *references_at(const Builder *builder, int depth, uint32_t position) {
    return builder->tree->references + (depth % 2 ? builder->capacity : 0) + position;
}

static Split split_in_half(uint32_t count) {
    return (Split){.kind = SPLIT_IN_HALF, .counts = {count / 2, count - count / 2}};
}

static Split split_choose(const Builder *builder, const Subtree *subtree, const ReferenceSet *set) {
    const uint32_t count = set->extent.count;
    const int balanced_depth = (int)bits_highest(count - 1) + 1;
    if (count == 2 || subtree->depth + balanced_depth >= BINARY_MAX_DEPTH) {
        return split_in_half(count);
    }
    const Split objects = object_split_find(set);
    if (!isfinite(objects.cost)) {
        return split_in_half(count);
    }
    const Box overlap = box_intersection(objects.boxes[0], objects.boxes[1]);
    if (subtree->room == count || box_is_empty(overlap) ||
        !(box_half_area(overlap) > builder->min_overlap)) {
        return objects;
    }
    const Split space = spatial_split_find(set, subtree->room - count);
    return space.cost < objects.cost ? space : objects;
}

/* The first side's part of the room. Large triangles need spare room most, and they are few. */
static uint32_t first_room(const Split *split, uint32_t room) {
    double weights[2];
    for (int side = 0; side < 2; side++) {
        weights[side] = sqrt((double)box_half_area(split->boxes[side]) * split->counts[side]);
    }
    const double total = weights[0] + weights[1];
    const uint32_t spare = room - split->counts[0] - split->counts[1];
    return split->counts[0] + (total > 0.0 ? (uint32_t)(spare * (weights[0] / total)) : spare / 2);
}

/* Returns the position where the second child begins. */
static uint32_t subtree_divide(const Builder *builder, const Subtree *subtree, Extent sides[2]) {
    const ReferenceSet set = {builder->primitives,
                              references_at(builder, subtree->depth, subtree->begin),
                              subtree->extent};
    Split split = split_choose(builder, subtree, &set);
    for (;;) {
        const uint32_t middle = subtree->begin + first_room(&split, subtree->room);
        Reference *const outputs[2] = {references_at(builder, subtree->depth + 1, subtree->begin),
                                       references_at(builder, subtree->depth + 1, middle)};
        partition(&set, &split, outputs, sides);
        if (sides[0].count > 0 && sides[1].count > 0) {
            return middle;
        }
        /* A spatial split kept all that it would have cut whole, on one side. */
        split = object_split_find(&set);
    }
}

static void subtree_build(const Builder *builder, const Subtree *subtree) {
    if (subtree->extent.count == 1) {
        const Reference *leaf = references_at(builder, subtree->depth, subtree->begin);
        *subtree->link = LINK_LEAF | (Link)(leaf - builder->tree->references);
        return;
    }
    Extent sides[2];
    const uint32_t middle = subtree_divide(builder, subtree, sides);
    BinaryNode *node = &builder->tree->nodes[middle];
    node->bounds = box_bounds(box_union(sides[0].box, sides[1].box));
    node->reference_count = subtree->extent.count;
    *subtree->link = middle;

    const uint32_t edges[3] = {subtree->begin, middle, subtree->begin + subtree->room};
    for (int side = 0; side < 2; side++) {
        const Subtree child = {sides[side], edges[side], edges[side + 1] - edges[side],
                               subtree->depth + 1, &node->children[side]};
        if (child.extent.count >= TASK_SIZE) {
#pragma omp task firstprivate(child)
            subtree_build(builder, &child);
        } else {
            subtree_build(builder, &child);
        }
    }
}

static Box primitive_box(const Primitive *primitive) {
    Vec3 corners[3];
    primitive_corners(primitive, corners);
    Box box = box_of_point(float4_from(corners[0]));
    box = box_union(box, box_of_point(float4_from(corners[1])));
    return box_union(box, box_of_point(float4_from(corners[2])));
}

static Extent references_make(const Primitive *primitives, uint32_t count, Reference *references) {
    const uint32_t chunks = chunk_count(count, CHUNK_SIZE);
    Extent parts[MAX_CHUNKS];
#pragma omp taskloop grainsize(1) shared(parts)
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        Extent part = extent_empty();
        const uint32_t end = chunk_begin(count, chunks, chunk + 1);
        for (uint32_t i = chunk_begin(count, chunks, chunk); i < end; i++) {
            const Box box = primitive_box(&primitives[i]);
            references[i] = reference_make(box, i);
            extent_add(&part, box);
        }
        parts[chunk] = part;
    }
    Extent extent = extent_empty();
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        extent_merge(&extent, &parts[chunk]);
    }
    return extent;
}

bool binary_tree_build(const Primitive *primitives, uint32_t count, BinaryTree *tree,
                       Error *error) {
    Builder builder = {primitives, tree, count + (uint32_t)((float)count * DUPLICATE_BUDGET), 0.0f};
    tree->references = memory_aligned(builder.capacity, 2 * sizeof(Reference), error);
    tree->nodes = memory_aligned(builder.capacity, sizeof(BinaryNode), error);
    if (!tree->references || !tree->nodes) {
        return false;
    }
#pragma omp parallel if (count >= TASK_SIZE)
#pragma omp single
    {
        const Extent extent = references_make(primitives, count, tree->references);
        const Subtree root = {extent, 0, builder.capacity, 0, &tree->root};
        builder.min_overlap = box_half_area(extent.box) * OVERLAP_THRESHOLD;
        subtree_build(&builder, &root);
    }
    return true;
}

void binary_tree_free(BinaryTree *tree) {
    free(tree->references);
    free(tree->nodes);
}
