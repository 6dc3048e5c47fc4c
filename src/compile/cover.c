/* A few boxes round all of the geometry, found by opening the largest nodes of the BVH. */
#include "compile/compile.h"

/* What lies inside a box. */
typedef struct BoxContents {
    uint32_t node; /* NO_INDEX if it cannot be opened. */
    const TreeInstance *instance;
} BoxContents;

typedef struct Cover {
    const SceneView *scene;
    Bounds *boxes;
    BoxContents contents[COVER_MOST_BOXES];
    size_t count;
} Cover;

static Bounds bounds_padded(Bounds bounds) {
    const Vec3 reach = vec3_max(vec3_abs(bounds.low), vec3_abs(bounds.high));
    return (Bounds){vec3_madd(reach, -0x1p-20f, bounds.low),
                    vec3_madd(reach, 0x1p-20f, bounds.high)};
}

static Bounds slot_bounds(const BvhNode *node, int slot) {
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        const float step = float_from_bits((uint32_t)node->step[axis] << 16);
        low[axis] = fmaf(step, node->planes[axis].low[slot], vec3_at(node->origin, axis));
        high[axis] = fmaf(step, node->planes[axis].high[slot], vec3_at(node->origin, axis));
    }
    return bounds_padded((Bounds){vec3(low[0], low[1], low[2]), vec3(high[0], high[1], high[2])});
}

static void cover_add(Cover *cover, Bounds box, BoxContents contents) {
    cover->boxes[cover->count] = box;
    cover->contents[cover->count++] = contents;
}

/* Adds a box for each instance in a leaf of the top tree. Returns whether it holds more. */
static bool cover_add_instances(Cover *cover, const BvhNode *node, int slot) {
    const int shift = BVH_LEAF_SIZE * slot;
    const uint32_t first = node->first_primitive + bits_count(node->occupied & ~(~0U << shift));
    bool holds_more = false;
    for (uint32_t i = 0; i < bits_count(node->occupied >> shift & 7); i++) {
        const Primitive *primitive = &cover->scene->primitives[first + i];
        const uint32_t tag = primitive->rows[0].tag;
        if (tag_kind(tag) != PRIMITIVE_INSTANCE) {
            holds_more = true;
            continue;
        }
        Vec3 corners[3];
        primitive_corners(primitive, corners);
        const TreeInstance *instance = &cover->scene->instances[tag_index(tag)];
        cover_add(cover, (Bounds){corners[0], corners[1]}, (BoxContents){instance->root, instance});
    }
    return holds_more;
}

static void cover_add_children(Cover *cover, BoxContents parent) {
    const TreeInstance *instance = parent.instance;
    const BvhNode *node =
        &(instance ? cover->scene->object_nodes : cover->scene->nodes)[parent.node];
    uint32_t child = node->first_child;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const bool is_inner = node->occupied >> (BVH_INNER_SHIFT + slot) & 1;
        if (!(node->occupied & bvh_slot_bits(slot)) ||
            (!is_inner && !instance && !cover_add_instances(cover, node, slot))) {
            continue;
        }
        const Bounds box = slot_bounds(node, slot);
        cover_add(cover,
                  instance ? bounds_padded(instance_sweep(cover->scene, instance, box)) : box,
                  (BoxContents){is_inner ? child++ : NO_INDEX, instance});
    }
}

/* Returns `count` if no box can be opened. */
static size_t cover_largest_closed(const Cover *cover) {
    size_t largest = cover->count;
    float largest_area = -1.0f;
    for (size_t i = 0; i < cover->count; i++) {
        const float area = bounds_half_area(cover->boxes[i]);
        if (cover->contents[i].node != NO_INDEX && area > largest_area) {
            largest = i;
            largest_area = area;
        }
    }
    return largest;
}

size_t placed_world_cover(const PlacedWorld *placed, Bounds boxes[COVER_MOST_BOXES]) {
    Cover cover = {.scene = &placed->host, .boxes = boxes};
    cover_add_children(&cover, (BoxContents){0});
    while (cover.count + (size_t)BVH_WIDTH * BVH_LEAF_SIZE <= COVER_MOST_BOXES) {
        const size_t index = cover_largest_closed(&cover);
        if (index == cover.count) {
            break;
        }
        const BoxContents opened = cover.contents[index];
        cover.count--;
        boxes[index] = boxes[cover.count];
        cover.contents[index] = cover.contents[cover.count];
        cover_add_children(&cover, opened);
    }
    return cover.count;
}
