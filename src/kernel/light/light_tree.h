/* Chooses among near lights by a bound on what each cluster gives the point. Conty Estevez and
 * Kulla 2018, Importance Sampling of Many Lights with Adaptive Tree Splitting. */
#pragma once

#include "kernel/light/light_types.h"
#include "kernel/sampling/warp.h"

/* Where light is gathered. The normal is about unit, or zero where light counts from all sides. */
typedef struct Receiver {
    Vec3 position, normal;
} Receiver;

/* The cosine of max(0, a - b). */
INLINE float cos_excess(float cos_a, float sin_a, float cos_b, float sin_b) {
    return cos_a >= cos_b ? 1.0f : fmaf(cos_a, cos_b, sin_a * sin_b);
}

INLINE float light_cluster_importance(LightCluster cluster, Receiver receiver) {
    const Vec3 offset = vec3_sub(receiver.position, cluster.centre);
    const float distance_squared = vec3_dot(offset, offset);
    if (distance_squared <= square(cluster.radius)) {
        return cluster.intensity / max_float(square(cluster.radius), 1e-20f);
    }
    const float inverse_distance = inverse_sqrt(distance_squared);
    const float sin_size = cluster.radius * inverse_distance;
    const float cos_size = complement_root(sin_size);

    const float cos_axis = vec3_dot(cluster.axis, offset) * inverse_distance;
    const float cos_normal =
        cos_excess(cos_axis, complement_root(cos_axis), cluster.cos_spread, cluster.sin_spread);
    const float leaving = cos_excess(cos_normal, complement_root(cos_normal), cos_size, sin_size);

    float arriving = 1.0f;
    if (vec3_dot(receiver.normal, receiver.normal) > 0.0f) {
        /* The slack covers a normal that was rounded to ten bits. */
        const float cosine = fmaf(-vec3_dot(receiver.normal, offset), inverse_distance, 0x1p-8f);
        arriving = cos_excess(cosine, complement_root(cosine), cos_size, sin_size);
    }
    return leaving > cluster.cos_emission && arriving > 0.0f
               ? cluster.intensity * leaving * arriving * square(inverse_distance)
               : 0.0f;
}

/* The chance of taking the first side; NaN if neither can give any light. */
INLINE float light_node_split(const LightNode *node, Receiver receiver) {
    const float first = light_cluster_importance(node->sides[0], receiver);
    const float second = light_cluster_importance(node->sides[1], receiver);
    return second > 0.0f ? first / (first + second) : first > 0.0f ? 1.0f : NAN;
}

/* A run of random choices. `u` is left fit for reuse; once choices have worn out its digits, it is
 * replaced by one of `spare`. */
typedef struct LightChoice {
    float u;
    Vec2 spare;
    float probability; /* Of the choices so far. */
    float worn_out;    /* The probability at which that happens next. */
} LightChoice;

INLINE LightChoice light_choice_begin(float u, Vec2 spare, float probability) {
    const LightChoice choice = {u, spare, probability, 0x1p-10f};
    return choice;
}

typedef enum LightTreeKind {
    TREE_OF_WORLD,
    TREE_OF_OBJECT,
} LightTreeKind;

INLINE const LightNode *light_node(const LightView *lights, LightTreeKind tree, uint32_t index) {
    return &AT_EITHER(tree == TREE_OF_OBJECT, lights->object_nodes, lights->nodes, index);
}

/* Returns a light, or NO_INDEX. */
INLINE uint32_t light_tree_sample(const LightView *lights, LightTreeKind tree, uint32_t root,
                                  Receiver receiver, LightChoice *choice) {
    uint32_t child = root;
    while (child < LIGHT_TWINS) {
        const LightNode node = LOAD(*light_node(lights, tree, child));
        const float split = light_node_split(&node, receiver);
        if (!(split >= 0.0f)) {
            return NO_INDEX;
        }
        const bool first = sample_choose(&choice->u, split);
        choice->probability *= first ? split : 1.0f - split;
        child = first ? node.sides[0].child : node.sides[1].child;
        if (choice->probability < choice->worn_out) {
            choice->u = choice->spare.x;
            choice->spare.x = choice->spare.y;
            choice->worn_out = choice->worn_out < 0x1p-10f ? 0.0f : 0x1p-22f;
        }
    }
    if (child & LIGHT_TWINS) {
        const LightCluster *twins = light_node(lights, tree, child & ~LIGHT_TWINS)->sides;
        choice->probability *= 0.5f;
        child = twins[sample_choose(&choice->u, 0.5f) ? 0 : 1].child;
    }
    return child & ~LIGHT_LEAF;
}

INLINE float light_tree_probability(const LightView *lights, LightTreeKind tree, uint32_t root,
                                    Receiver receiver, uint32_t trail) {
    float probability = 1.0f;
    uint32_t child = root;
    for (; child < LIGHT_TWINS; trail >>= 1) {
        const LightNode node = LOAD(*light_node(lights, tree, child));
        const float split = light_node_split(&node, receiver);
        probability *= trail & 1 ? 1.0f - split : split;
        child = trail & 1 ? node.sides[1].child : node.sides[0].child;
    }
    return max_float(child & LIGHT_TWINS ? 0.5f * probability : probability, 0.0f);
}
