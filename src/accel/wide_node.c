#include "accel/wide_node.h"

enum {
    GRID_STEPS = UINT8_MAX,
    STEP_SHIFT = 16, /* The bits of a float that a step drops. */
};

/* Far above the rounding of a few operations on doubles, and far below one step. */
static const double MARGIN = 0x1p-40;

/* How far a point lies toward the corner that rays suited to the slot come from. */
static float slot_score(Vec3 offset, int slot) {
    return (slot & 1 ? offset.x : -offset.x) + (slot & 2 ? offset.y : -offset.y) +
           (slot & 4 ? offset.z : -offset.z);
}

/* Swaps the contents of two slots for as long as that raises the total score. */
static void improve_by_swaps(float scores[][BVH_WIDTH], int rows[BVH_WIDTH]) {
    bool improved = true;
    for (int round = 0; round < BVH_WIDTH && improved; round++) {
        improved = false;
        for (int a = 0; a < BVH_WIDTH; a++) {
            for (int b = a + 1; b < BVH_WIDTH; b++) {
                const int row = rows[a];
                if (scores[row][b] + scores[rows[b]][a] > scores[row][a] + scores[rows[b]][b]) {
                    rows[a] = rows[b];
                    rows[b] = row;
                    improved = true;
                }
            }
        }
    }
}

void wide_node_assign_slots(const Bounds *children, const bool *is_inner, int count,
                            int child_in_slot[BVH_WIDTH]) {
    /* Leaves are tested before any inner child, so their slots do not matter. */
    Vec3 sum = {0};
    int inner_count = 0;
    for (int i = 0; i < count; i++) {
        sum = is_inner[i] ? vec3_add(sum, bounds_centre(children[i])) : sum;
        inner_count += is_inner[i];
    }
    int rows[BVH_WIDTH] = {0, 1, 2, 3, 4, 5, 6, 7};
    if (inner_count > 1) {
        const Vec3 middle = vec3_scale(sum, 1.0f / (float)inner_count);
        float scores[BVH_WIDTH][BVH_WIDTH] = {0};
        for (int i = 0; i < count; i++) {
            for (int slot = 0; slot < BVH_WIDTH && is_inner[i]; slot++) {
                scores[i][slot] = slot_score(vec3_sub(bounds_centre(children[i]), middle), slot);
            }
        }
        improve_by_swaps(scores, rows);
    }
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        child_in_slot[slot] = rows[slot] < count ? rows[slot] : -1;
    }
}

/* The next step above what spans `size`. Doubles hold every difference and ratio of floats. */
static uint16_t step_for(double size) {
    const float least = max_float((float)(size / GRID_STEPS * (1.0 + 0x1p-20)), FLT_MIN);
    return (uint16_t)((float_bits(least) >> STEP_SHIFT) + 1);
}

void wide_node_quantise(BvhNode *node, const Bounds *children, int count,
                        const int child_in_slot[BVH_WIDTH]) {
    Bounds bounds = children[0];
    for (int i = 1; i < count; i++) {
        bounds = bounds_union(bounds, children[i]);
    }
    node->origin = bounds.low;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double origin = vec3_at(bounds.low, axis);
        node->step[axis] = step_for(vec3_at(bounds.high, axis) - origin);
        const double scale = 1.0 / float_from_bits((uint32_t)node->step[axis] << STEP_SHIFT);
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            if (child_in_slot[slot] < 0) {
                node->planes[axis].low[slot] = GRID_STEPS;
                node->planes[axis].high[slot] = 0;
                continue;
            }
            const Bounds *child = &children[child_in_slot[slot]];
            const double low = (vec3_at(child->low, axis) - origin) * scale;
            const double high = (vec3_at(child->high, axis) - origin) * scale;
            node->planes[axis].low[slot] = (uint8_t)(low * (1.0 - MARGIN));
            node->planes[axis].high[slot] = (uint8_t)ceil(high * (1.0 + MARGIN));
        }
    }
}
