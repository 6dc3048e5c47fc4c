/* BVH traversal as single steps, which a GPU warp interleaves as suits it. A ray always takes the
 * same steps in the same order, so ties between hits cannot depend on its neighbours. */
#pragma once

#include "kernel/geometry/cutout.h"
#include "kernel/geometry/triangle.h"

#ifdef __CUDACC__
#include "kernel/geometry/bvh_node_cuda.h"
#else
#include "kernel/geometry/bvh_node_cpu.h"
#endif

enum {
    TRAVERSAL_STACK_SIZE = 2 * BVH_MAX_DEPTH,
    SIEVED_PRIMITIVES = 3,
    LEAF_BITS = (1 << BVH_INNER_SHIFT) - 1,
};

/* Siblings that are still to be visited. The top byte of `bits` holds them, first to visit in the
 * highest bit; the lowest byte says which slots are inner nodes. */
typedef struct NodeGroup {
    alignas(8) uint32_t first_child;
    uint32_t bits;
} NodeGroup;

typedef struct PrimitiveGroup {
    uint32_t first, occupied, pending;
} PrimitiveGroup;

/* The stack is kept apart from this, so that this can live in registers. */
typedef struct Traversal {
    Ray ray;
    RayKind kind;
    float time;
    Hit hit;      /* The best so far. Its `t` starts as the ray's end. */
    uint32_t tag; /* Of that hit. */

    /* The ray in the space of the tree that it is in. */
    Vec3 origin, direction, inverse_direction;
    uint32_t forward_axes;
    RayShear shear;

    NodeGroup nodes;
    PrimitiveGroup primitives;
    uint32_t stack_size;

    /* The instance that it is in, and where to go on in the world's tree. */
    uint32_t instance, stack_floor;
    PrimitiveGroup world_primitives;
} Traversal;

INLINE float safe_inverse(float x) {
    return 1.0f / copysignf(max_float(fabsf(x), 0x1p-50f), x);
}

INLINE void traversal_aim(Traversal *walk, Vec3 origin, Vec3 direction) {
    const Vec3 inverse =
        vec3(safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z));
    walk->origin = origin;
    walk->direction = direction;
    walk->inverse_direction = inverse;
    walk->forward_axes =
        (inverse.x > 0.0f ? 1U : 0U) | (inverse.y > 0.0f ? 2U : 0U) | (inverse.z > 0.0f ? 4U : 0U);
    walk->shear = ray_shear(origin, direction);
}

INLINE void traversal_start_tree(Traversal *walk, uint32_t root) {
    walk->nodes.first_child = root;
    walk->nodes.bits = 1U << 31;
    walk->primitives.pending = 0;
}

INLINE void traversal_begin(Traversal *walk, const Ray *ray, RayKind kind, float time) {
    const Hit miss = {ray->t_max, {0.0f, 0.0f}, NO_INDEX, NO_INDEX};
    walk->ray = *ray;
    walk->kind = kind;
    walk->time = time;
    walk->hit = miss;
    walk->tag = 0;
    walk->stack_size = walk->stack_floor = 0;
    walk->instance = NO_INDEX;
    traversal_aim(walk, ray->origin, ray->direction);
    traversal_start_tree(walk, 0);
}

/* What a traversal has to keep, besides its ray and its stack, to go on later. */
typedef struct TraversalProgress {
    alignas(16) Hit hit;
    uint32_t tag;
    NodeGroup nodes;
    PrimitiveGroup primitives;
    uint32_t stack_size, instance, stack_floor;
    PrimitiveGroup world_primitives;
} TraversalProgress;

INLINE TraversalProgress traversal_pause(const Traversal *walk) {
    const TraversalProgress progress = {
        walk->hit,        walk->tag,      walk->nodes,       walk->primitives,
        walk->stack_size, walk->instance, walk->stack_floor, walk->world_primitives};
    return progress;
}

INLINE void traversal_aim_in(Features features, const SceneView *scene, Traversal *walk,
                             const TreeInstance *instance) {
    const Affine to_object = instance_moves(features, instance)
                                 ? instance_at(scene, instance, walk->time).to_object
                                 : LOAD(instance->to_object);
    traversal_aim(walk, affine_point(&to_object, walk->ray.origin),
                  affine_vector(&to_object, walk->ray.direction));
}

INLINE void traversal_resume(Features features, const SceneView *scene, Traversal *walk,
                             const Ray *ray, RayKind kind, TraversalProgress progress, float time) {
    traversal_begin(walk, ray, kind, time);
    walk->hit = progress.hit;
    walk->tag = progress.tag;
    walk->nodes = progress.nodes;
    walk->primitives = progress.primitives;
    walk->stack_size = progress.stack_size;
    if (features & FEATURE_INSTANCES && progress.instance != NO_INDEX) {
        walk->instance = progress.instance;
        walk->stack_floor = progress.stack_floor;
        walk->world_primitives = progress.world_primitives;
        traversal_aim_in(features, scene, walk, &AT(scene->instances, progress.instance));
    }
}

INLINE void traversal_stop(Traversal *walk) {
    walk->nodes.bits = walk->primitives.pending = 0;
    walk->instance = NO_INDEX;
}

/* Primitives come first. With neither kind of step left, the traversal is over. */
INLINE bool traversal_has_primitive(const Traversal *walk) {
    return walk->primitives.pending != 0;
}

INLINE bool traversal_has_node(const Traversal *walk) {
    return walk->nodes.bits > LEAF_BITS;
}

INLINE void traversal_push(Traversal *walk, NodeGroup *stack) {
    if (traversal_has_node(walk)) {
        stack[INDEX_IN(traversal stack, TRAVERSAL_STACK_SIZE, walk->stack_size++)] = walk->nodes;
    }
}

INLINE void traversal_pop(Features features, Traversal *walk, const NodeGroup *stack) {
    const uint32_t floor = features & FEATURE_INSTANCES ? walk->stack_floor : 0;
    if (!traversal_has_node(walk) && walk->stack_size > floor) {
        walk->nodes = stack[INDEX_IN(traversal stack, TRAVERSAL_STACK_SIZE, --walk->stack_size)];
    }
}

INLINE void traversal_enter_instance(Features features, const SceneView *scene, uint32_t index,
                                     Traversal *walk, NodeGroup *stack) {
    traversal_push(walk, stack);
    const TreeInstance *instance = &AT(scene->instances, index);
    walk->instance = index;
    walk->stack_floor = walk->stack_size;
    walk->world_primitives = walk->primitives;
    traversal_aim_in(features, scene, walk, instance);
    traversal_start_tree(walk, instance->root);
}

INLINE void traversal_leave_spent_instance(Features features, Traversal *walk,
                                           const NodeGroup *stack) {
    if (features & FEATURE_INSTANCES && walk->instance != NO_INDEX && !traversal_has_node(walk) &&
        !traversal_has_primitive(walk)) {
        walk->instance = NO_INDEX;
        walk->stack_floor = 0;
        walk->primitives = walk->world_primitives;
        traversal_aim(walk, walk->ray.origin, walk->ray.direction);
        traversal_pop(features, walk, stack);
    }
}

/* Swaps the bits that `lower` marks with those `distance` above them. */
INLINE uint32_t bits_exchange(uint32_t bits, uint32_t lower, uint32_t distance) {
    return (bits >> distance & lower) | (bits << distance & ~lower);
}

/* Moves bit s of the top byte to bit s ^ `axes`, and clears the rest. */
INLINE uint32_t slots_in_visiting_order(uint32_t slots, uint32_t axes) {
    slots = bits_exchange(slots, 0x55555555U, axes & 1);
    slots = bits_exchange(slots, 0x33333333U, axes & 2);
    return bits_exchange(slots, 0x0f0f0f0fU, axes & 4) & ~(uint32_t)LEAF_BITS;
}

INLINE void traversal_visit_node(Features features, const SceneView *scene, Traversal *walk,
                                 NodeGroup *stack) {
    const uint32_t bit = bits_highest(walk->nodes.bits);
    const uint32_t slot = (bit ^ walk->forward_axes) & (BVH_WIDTH - 1);
    const uint32_t index = walk->nodes.first_child + bits_count(walk->nodes.bits & ~(~0U << slot));
    walk->nodes.bits ^= 1U << bit;
    traversal_push(walk, stack);
    const BvhNode *node = &AT_EITHER(is_in_object(features, walk->instance), scene->object_nodes,
                                     scene->nodes, index);
#ifndef __CUDACC__
    bvh_node_prefetch(node, tree_nodes(features, scene, walk->instance),
                      tree_primitives(features, scene, walk->instance));
#endif
    const NodeHits hits =
        bvh_node_intersect(node, walk->origin, walk->inverse_direction, walk->hit.t);
    walk->nodes.first_child = hits.first_child;
    walk->nodes.bits =
        slots_in_visiting_order(hits.met, walk->forward_axes) | hits.occupied >> BVH_INNER_SHIFT;
    walk->primitives.first = hits.first_primitive;
    walk->primitives.occupied = hits.occupied;
    walk->primitives.pending = hits.met & LEAF_BITS;
    traversal_pop(features, walk, stack);
    traversal_leave_spent_instance(features, walk, stack);
}

INLINE bool tag_is_crossable(Features features, uint32_t tag) {
    return features & FEATURES_CROSSING && tag_class(tag) == CLASS_CROSSABLE;
}

/* Without crossings, nothing that a ray would stop at lies before its `t_min`. */
INLINE float traversal_start(Features features, const Traversal *walk) {
    return features & FEATURES_CROSSING ? walk->ray.t_min : 0.0f;
}

INLINE bool traversal_may_pass(Features features, const Traversal *walk, uint32_t tag) {
    return features & FEATURE_CUTOUTS && (tag & TAG_CUTOUT || ray_culls(&walk->ray, walk->kind));
}

/* Keeps `hit` if it is the best so far. */
INLINE void traversal_offer(Features features, const SceneView *scene, Traversal *walk, Hit hit,
                            uint32_t tag) {
    if (!(hit.t > traversal_start(features, walk) && hit.t < walk->hit.t) ||
        (traversal_may_pass(features, walk, tag) &&
         cutout_passes(features, scene, walk->ray, walk->kind, hit, tag, walk->time))) {
        return;
    }
    walk->hit = hit;
    walk->tag = tag;
    if (walk->kind == RAY_SHADOW && !tag_is_crossable(features, tag)) {
        traversal_stop(walk);
    }
}

/* The rows are in the order that suits a triangle. Turning them back is cheaper than a load. */
INLINE bool traversal_meet_curve(Features features, const SceneView *scene, const Traversal *walk,
                                 PrimitiveRow x, PrimitiveRow y, PrimitiveRow z, Hit *hit) {
    const uint32_t back = walk->shear.axis_z == 2 ? 2 : 1 - walk->shear.axis_z;
    const Vec3 corners[3] = {vec3_rotate_to_z(vec3(x.a, y.a, z.a), back),
                             vec3_rotate_to_z(vec3(x.b, y.b, z.b), back),
                             vec3_rotate_to_z(vec3(x.c, y.c, z.c), back)};
    return curve_intersect(scene, z.tag, corners, walk->origin, walk->direction,
                           traversal_start(features, walk), hit);
}

INLINE bool scene_has_curves(Features features, const SceneView *scene) {
    return features & FEATURE_CURVES && scene->features & FEATURE_CURVES;
}

/* Drops those of the next few primitives that are curves and well clear of the ray. Their loads
 * overlap, since there is no branch between them. False if it has dropped them all. */
INLINE bool traversal_sieve_curves(Features features, const SceneView *scene, Traversal *walk) {
    const PrimitiveGroup *group = &walk->primitives;
    uint32_t rest = group->pending, kept = 0;
    UNROLL
    for (int i = 0; i < SIEVED_PRIMITIVES; i++) {
        const uint32_t bit = rest & (0U - rest);
        const uint32_t earlier = bit ? group->occupied & (bit - 1) : 0;
        const Hit hit = {0.0f, {0.0f, 0.0f}, group->first + bits_count(earlier), walk->instance};
        const PrimitiveRow *rows = scene_primitive(features, scene, hit)->rows;
        const bool is_clear =
            curve_is_clear_of(&walk->shear, LOAD(rows[walk->shear.axis_x]),
                              LOAD(rows[walk->shear.axis_y]), LOAD(rows[walk->shear.axis_z]));
        kept |= is_clear ? 0 : bit;
        rest ^= bit;
    }
    walk->primitives.pending = kept | rest;
    return kept != 0;
}

INLINE void traversal_visit_primitive(Features features, const SceneView *scene, Traversal *walk,
                                      NodeGroup *stack) {
    if (scene_has_curves(features, scene) && !traversal_sieve_curves(features, scene, walk)) {
        traversal_leave_spent_instance(features, walk, stack);
        return;
    }
    const uint32_t pending = walk->primitives.pending;
    const uint32_t earlier = walk->primitives.occupied & (pending - 1) & ~pending;
    walk->primitives.pending = pending & (pending - 1);

    Hit hit = {0.0f, {0.0f, 0.0f}, walk->primitives.first + bits_count(earlier), walk->instance};
    const PrimitiveRow *rows = scene_primitive(features, scene, hit)->rows;
    const PrimitiveRow x = LOAD(rows[walk->shear.axis_x]);
    const PrimitiveRow y = LOAD(rows[walk->shear.axis_y]);
    const PrimitiveRow z = LOAD(rows[walk->shear.axis_z]);
    bool met = features & FEATURE_CURVES && tag_kind(z.tag) == PRIMITIVE_CURVE
                   ? traversal_meet_curve(features, scene, walk, x, y, z, &hit)
                   : triangle_intersect(&walk->shear, x, y, z, &hit.t, &hit.weights);
    if (features & FEATURE_QUADRICS && tag_kind(z.tag) == PRIMITIVE_QUADRIC) {
        const uint32_t shape = tag_index(z.tag);
        hit.t = shape_intersect(scene, shape, walk->origin, walk->direction,
                                traversal_start(features, walk));
        if (traversal_may_pass(features, walk, z.tag)) {
            /* A ray that passes through the near wall may still stop at the far one. */
            traversal_offer(features, scene, walk, hit, z.tag);
            hit.t = shape_intersect(scene, shape, walk->origin, walk->direction, hit.t);
        }
        met = true;
    }
    if (features & FEATURE_INSTANCES && tag_kind(z.tag) == PRIMITIVE_INSTANCE) {
        traversal_enter_instance(features, scene, tag_index(z.tag), walk, stack);
    } else if (met) {
        traversal_offer(features, scene, walk, hit, z.tag);
    }
    traversal_leave_spent_instance(features, walk, stack);
}

/* A whole traversal, for a ray on its own. */
FLATTENED Hit scene_intersect(Features features, const SceneView *scene, const Ray *ray,
                              RayKind kind, float time) {
    NodeGroup stack[TRAVERSAL_STACK_SIZE];
    Traversal walk;
    const PrimitiveGroup none = {0, 0, 0};
    walk.primitives = walk.world_primitives = none;
    traversal_begin(&walk, ray, kind, time);
    do {
        traversal_visit_node(features, scene, &walk, stack);
        while (traversal_has_primitive(&walk)) {
            traversal_visit_primitive(features, scene, &walk, stack);
        }
    } while (traversal_has_node(&walk));
    return walk.hit;
}
