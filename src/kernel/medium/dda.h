/* Follows a ray through the cells of a volume's majorants (Amanatides and Woo 1987), from one
 * tentative collision to the next. A step does the same work whether it ends at a collision or at
 * the wall of a cell, so the lanes of a warp stay together. */
#pragma once

#include "kernel/ray.h"
#include "kernel/scene_view.h"

typedef struct DdaAxis {
    float next;    /* Where the ray leaves the cell along this axis. */
    float spacing; /* From there to the wall after. */
    int stride;    /* To the next cell's majorant. */
    int remaining; /* Cells after this one. */
} DdaAxis;

/* Distances are in the world's units, but from the point where the ray enters the box, so that a
 * distant origin costs no precision. */
typedef struct Dda {
    Ray in_box;  /* Only its origin and direction are read. */
    float start; /* Of the walk, on the ray. */
    float t, end;
    DdaAxis x, y, z;
    uint32_t cell;
    Majorant bounds;
} Dda;

/* Finite, so that it gives no NaN for a ray that lies in a wall. */
INLINE float dda_inverse(float slope) {
    return 1.0f / copysignf(max_float(fabsf(slope), 1e-30f), slope);
}

INLINE void ray_clip_to_unit_slab(Ray *ray, float origin, float direction) {
    const float inverse = dda_inverse(direction);
    const float low = -origin * inverse, high = (1.0f - origin) * inverse;
    ray->t_min = max_float(min_float(low, high), ray->t_min);
    ray->t_max = min_float(max_float(low, high), ray->t_max);
}

/* `origin` and `direction` are in voxels. Adds the axis to `cell`, and multiplies `stride`, which
 * counts the cells in a step along it, to suit the next axis. */
INLINE DdaAxis dda_axis(float origin, float direction, uint32_t size, uint32_t shift,
                        uint32_t *cell, uint32_t *stride) {
    const uint32_t count = grid_cells_along(size, shift);
    const uint32_t place = (uint32_t)clamp_float(origin, 0.0f, (float)(size - 1)) >> shift;
    const float inverse = dda_inverse(direction);
    const bool rises = inverse > 0.0f;
    const DdaAxis axis = {((float)((place + rises) << shift) - origin) * inverse,
                          (float)(1U << shift) * fabsf(inverse),
                          rises ? (int)*stride : -(int)*stride,
                          (int)(rises ? count - 1 - place : place)};
    *cell += place * *stride;
    *stride *= count;
    return axis;
}

INLINE Ray ray_mapped(const Affine *map, Ray ray) {
    ray.origin = affine_point(map, ray.origin);
    ray.direction = affine_vector(map, ray.direction);
    return ray;
}

INLINE Dda dda_begin(const SceneView *scene, const Volume *volume, Ray segment) {
    Dda walk;
    Ray ray = ray_mapped(&volume->to_box, segment);
    ray_clip_to_unit_slab(&ray, ray.origin.x, ray.direction.x);
    ray_clip_to_unit_slab(&ray, ray.origin.y, ray.direction.y);
    ray_clip_to_unit_slab(&ray, ray.origin.z, ray.direction.z);
    walk.start = ray.t_min;
    walk.t = 0.0f;
    walk.end = ray_length(ray);
    ray.origin = ray_at(&ray, ray.t_min);
    walk.in_box = ray;

    const Ray in_voxels = ray_mapped(&volume->density.from_box, ray);
    const Vec3 origin = in_voxels.origin, direction = in_voxels.direction;
    const uint32_t *size = volume->density.size;
    uint32_t stride = 1;
    walk.cell = volume->first_majorant;
    walk.x = dda_axis(origin.x, direction.x, size[0], volume->cell_shift, &walk.cell, &stride);
    walk.y = dda_axis(origin.y, direction.y, size[1], volume->cell_shift, &walk.cell, &stride);
    walk.z = dda_axis(origin.z, direction.z, size[2], volume->cell_shift, &walk.cell, &stride);
    walk.bounds = AT(scene->majorants, walk.cell);
    return walk;
}

INLINE bool dda_goes_on(const Dda *walk) {
    return walk->t < walk->end;
}

/* In the box. */
INLINE Vec3 dda_point(const Dda *walk) {
    return ray_at(&walk->in_box, walk->t);
}

/* Passes the axis's wall, unless that lies beyond `exit`. */
INLINE void dda_pass_wall(DdaAxis *axis, float exit, uint32_t *cell) {
    if (!(axis->next > exit)) {
        axis->next += axis->spacing;
        axis->remaining--;
        *cell += (uint32_t)axis->stride;
    }
}

/* Spends the optical `depth` at `rate` for each unit of distance, as far as the end of the cell.
 * True if it runs out first: the walk then stands at a tentative collision. */
INLINE bool dda_step(const SceneView *scene, Dda *walk, float rate, float *depth) {
    const float wall = min_float(walk->x.next, min_float(walk->y.next, walk->z.next));
    const float exit = max_float(min_float(wall, walk->end), walk->t);
    const float cell_depth = rate * (exit - walk->t);
    if (*depth < cell_depth) {
        walk->t += *depth / rate;
        return true;
    }
    *depth -= cell_depth;
    walk->t = exit;
    dda_pass_wall(&walk->x, exit, &walk->cell);
    dda_pass_wall(&walk->y, exit, &walk->cell);
    dda_pass_wall(&walk->z, exit, &walk->cell);
    if ((walk->x.remaining | walk->y.remaining | walk->z.remaining) < 0) {
        walk->end = exit;
    } else {
        walk->bounds = AT(scene->majorants, walk->cell);
    }
    return false;
}
