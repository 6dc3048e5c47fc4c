/* Builds the binary tree from the top down.
 *
 * A subtree owns a span of positions, with room for the copies that spatial splits make. References
 * go back and forth between two arrays within that span, and a node is stored at the position where
 * its span is divided. So tasks share nothing, and their order does not show. */
#include "accel/binary_tree.h"

#include "accel/split.h"
#include "accel/triangle_cut.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "kernel/geometry/curve_types.h"

/* The room for copies. The finer a scene is, the smaller the share of it that needs cutting. */
enum {
    COARSE_TRIANGLES = 200000,
    COPIES_PER_COARSE_TRIANGLE = 2,
    FINE_TRIANGLES_PER_COPY = 8,
};

enum {
    MAX_CLUSTER_SIZE = 8,
    PAIR_MASK = MAX_CLUSTER_SIZE * MAX_CLUSTER_SIZE - 1,
};

/* Cutting is tried where the sides of an object split share this much of the root's area. */
static const float OVERLAP_THRESHOLD = 1e-5f;

typedef struct TreeBuilder {
    const Primitive *primitives;
    BinaryTree *tree;
    uint32_t capacity; /* Of each of the two arrays of references. */
    float min_overlap;
} TreeBuilder;

typedef struct Subtree {
    Extent extent;
    uint32_t begin, end;
    uint32_t first; /* Where in the span its references are. */
    int depth;
    Link *link; /* Where its root is recorded. */
} Subtree;

static Reference *references_at(const TreeBuilder *builder, int depth, uint32_t position) {
    return builder->tree->references + (depth % 2 ? builder->capacity : 0) + position;
}

static uint32_t spare_room(const Subtree *subtree) {
    return subtree->end - subtree->begin - subtree->extent.count;
}

static bool may_cut(const TreeBuilder *builder, const Subtree *subtree, Box overlap) {
    return box_half_area(overlap) > builder->min_overlap && !box_is_empty(overlap) &&
           spare_room(subtree) > 0;
}

static void split_choose(const TreeBuilder *builder, const Subtree *subtree, const Chunk *set,
                         Split *split) {
    object_split_find(set, &subtree->extent, split);
    const int balanced_depth = (int)bits_highest(set->count - 1) + 1;
    if (!isfinite(split->cost) ||
        subtree->depth + balanced_depth + MAX_CLUSTER_SIZE >= BINARY_MAX_DEPTH) {
        *split = (Split){.kind = SPLIT_IN_HALF, .counts = {set->count / 2, (set->count + 1) / 2}};
    } else if (may_cut(builder, subtree, box_intersection(split->boxes[0], split->boxes[1]))) {
        Split space;
        spatial_split_find(set, &subtree->extent, spare_room(subtree), &space);
        if (space.cost < split->cost) {
            *split = space;
        }
    }
}

/* The first side's share of spare room. It is long triangles that get cut, however few they are. */
static uint32_t first_share(const Extent sides[2], uint32_t spare) {
    const Float4 both = sides[0].sizes + sides[1].sizes;
    const float first = sides[0].sizes[0] + sides[0].sizes[1] + sides[0].sizes[2];
    return (uint32_t)(spare * (double)saturate_float(first / (both[0] + both[1] + both[2])));
}

/* Moves the two sides to the two ends of the span. Returns where the second begins. */
static uint32_t move_apart(const TreeBuilder *builder, const Subtree *subtree, const Chunk *set,
                           const Split *split, Extent sides[2]) {
    const uint32_t second = subtree->end - split->counts[1];
    Reference *const outputs[2] = {references_at(builder, subtree->depth + 1, subtree->begin),
                                   references_at(builder, subtree->depth + 1, second)};
    split_apply(split, set, outputs, sides);
    return second;
}

static void subtree_divide(const TreeBuilder *builder, const Subtree *subtree,
                           Subtree children[2]) {
    const Chunk set = {builder->primitives, references_at(builder, subtree->depth, subtree->first),
                       subtree->extent.count};
    Split split;
    Extent sides[2];
    split_choose(builder, subtree, &set, &split);
    uint32_t second = move_apart(builder, subtree, &set, &split, sides);
    if (sides[0].count == 0 || sides[1].count == 0) {
        /* A spatial split found all that it would have cut better whole, on one side. */
        object_split_find(&set, &subtree->extent, &split);
        second = move_apart(builder, subtree, &set, &split, sides);
    }
    const uint32_t gap = subtree->begin + sides[0].count;
    const uint32_t middle = gap + first_share(sides, second - gap);
    BinaryNode *node = &builder->tree->nodes[middle];
    node->bounds = box_bounds(box_union(sides[0].box, sides[1].box));
    node->reference_count = set.count;
    *subtree->link = middle;
    const int depth = subtree->depth + 1;
    children[0] =
        (Subtree){sides[0], subtree->begin, middle, subtree->begin, depth, node->children};
    children[1] = (Subtree){sides[1], middle, subtree->end, second, depth, node->children + 1};
}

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

/* For a few references, always joining the pair with the smallest box is both quicker and better
 * than binning. Walter et al. 2008, Fast Agglomerative Clustering for Rendering. Takes `count`
 * references from `first_reference` on, and `count - 1` nodes. Returns the root. */
static Link cluster_build(BinaryTree *tree, uint32_t first_reference, uint32_t count,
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

typedef struct SubtreeFork {
    const TreeBuilder *builder;
    const Subtree *sides[2];
} SubtreeFork;

static void subtree_build(const TreeBuilder *builder, const Subtree *subtree);

static void side_build(void *context, size_t side) {
    const SubtreeFork *fork = context;
    subtree_build(fork->builder, fork->sides[side]);
}

static void subtree_build(const TreeBuilder *builder, const Subtree *subtree) {
    const uint32_t count = subtree->extent.count;
    if (count <= 2 ||
        (count <= MAX_CLUSTER_SIZE && !may_cut(builder, subtree, subtree->extent.box))) {
        const Reference *first = references_at(builder, subtree->depth, subtree->first);
        *subtree->link = cluster_build(builder->tree, (uint32_t)(first - builder->tree->references),
                                       count, subtree->begin + 1);
        return;
    }
    Subtree children[2];
    subtree_divide(builder, subtree, children);
    /* This thread keeps the larger side, so that it seldom has to wait for the other. */
    const bool larger = children[1].extent.count > children[0].extent.count;
    if (children[!larger].extent.count >= BUILD_TASK_SIZE) {
        parallel_for(2, side_build,
                     &(SubtreeFork){builder, {&children[larger], &children[!larger]}});
    } else {
        subtree_build(builder, &children[0]);
        subtree_build(builder, &children[1]);
    }
}

/* Round one end of a piece of a curve, with room for rounding. */
static Box ball_box(Float4 centre, float radius) {
    const Float4 reach = float4_max(centre, -centre) * 0x1p-22f + CURVE_REACH * radius;
    return box_make(reach - centre, reach + centre);
}

static Box primitive_box(const Primitive *primitive) {
    const Corners corners = corners_of(primitive);
    if (tag_kind(primitive->rows[0].tag) == PRIMITIVE_CURVE) {
        return box_union(ball_box(corners.at[0], corners.at[2][0]),
                         ball_box(corners.at[1], corners.at[2][1]));
    }
    const Box edge = box_union(box_of_point(corners.at[0]), box_of_point(corners.at[1]));
    return box_union(edge, box_of_point(corners.at[2]));
}

static Reference reference_make(const Primitive *primitives, ptrdiff_t index) {
    Reference reference = {0};
    reference[REFERENCE_PRIMITIVE] = (int32_t)index;
    reference[REFERENCE_CUTTABLE] =
        -(tag_kind(primitives[index].rows[0].tag) == PRIMITIVE_TRIANGLE);
    return reference_with_box(reference, primitive_box(&primitives[index]));
}

typedef struct ChunkExtents {
    const Chunk *set;
    Extent *parts;
} ChunkExtents;

static void references_make_chunk(void *context, size_t index) {
    const ChunkExtents *job = context;
    const Chunk chunk = chunk_at(job->set, (uint32_t)index);
    const ptrdiff_t first = chunk.references - job->set->references;
    Extent extent = extent_empty();
    for (uint32_t i = 0; i < chunk.count; i++) {
        split_deposit(reference_make(chunk.primitives, first + i), chunk.references, &extent);
    }
    job->parts[index] = extent;
}

static Extent references_make(const Chunk *set) {
    const uint32_t chunks = chunk_count(set);
    Extent parts[MAX_CHUNKS];
    parallel_for(chunks, references_make_chunk, &(ChunkExtents){set, parts});
    Extent extent = extent_empty();
    for (uint32_t i = 0; i < chunks; i++) {
        extent_merge(&extent, &parts[i]);
    }
    return extent;
}

bool binary_tree_build(const Primitive *primitives, uint32_t count, BinaryTree *tree,
                       Error *error) {
    const uint32_t coarse = count < COARSE_TRIANGLES ? count : COARSE_TRIANGLES;
    const uint32_t copies =
        coarse * COPIES_PER_COARSE_TRIANGLE + (count - coarse) / FINE_TRIANGLES_PER_COPY;
    TreeBuilder builder = {primitives, tree, count + copies, 0.0f};
    tree->references = memory_aligned(builder.capacity, 2 * sizeof(Reference), error);
    tree->nodes = memory_aligned(builder.capacity, sizeof(BinaryNode), error);
    if (!tree->references || !tree->nodes) {
        return false;
    }
    const Extent extent = references_make(&(Chunk){primitives, tree->references, count});
    builder.min_overlap = box_half_area(extent.box) * OVERLAP_THRESHOLD;
    subtree_build(&builder, &(Subtree){extent, 0, builder.capacity, 0, 0, &tree->root});
    return true;
}

void binary_tree_free(BinaryTree *tree) {
    free(tree->references);
    free(tree->nodes);
}
