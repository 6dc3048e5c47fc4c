/* Reads a sparse grid of voxels. Every point, even one that is not finite, reads within it. */
#pragma once

#include "kernel/scene_view.h"

/* Where a point falls among the scene's voxels. */
typedef struct VoxelSite {
    uint32_t first;
    uint32_t step; /* From one value to the next: 0 in a uniform brick. */
    Vec3 fraction;
} VoxelSite;

/* Splits a coordinate into its voxel, which it returns, and the way across that. */
INLINE uint32_t voxel_along(float coordinate, uint32_t size, float *fraction) {
    const float whole = clamp_float(floorf(coordinate), 0.0f, (float)(size - 1));
    *fraction = saturate_float(coordinate - whole);
    return (uint32_t)whole;
}

INLINE VoxelSite voxel_site(const SceneView *scene, const VoxelGrid *grid, Vec3 in_box) {
    const Vec3 p = affine_point(&grid->from_box, in_box);
    VoxelSite site;
    const uint32_t x = voxel_along(p.x, grid->size[0], &site.fraction.x);
    const uint32_t y = voxel_along(p.y, grid->size[1], &site.fraction.y);
    const uint32_t z = voxel_along(p.z, grid->size[2], &site.fraction.z);
    const uint32_t row =
        (z >> BRICK_SHIFT) * grid_cells_along(grid->size[1], BRICK_SHIFT) + (y >> BRICK_SHIFT);
    const uint32_t place = row * grid_cells_along(grid->size[0], BRICK_SHIFT) + (x >> BRICK_SHIFT);
    const uint32_t brick = LOAD_NUMBER(AT(scene->bricks, grid->first_brick + place));
    const uint32_t within =
        z % BRICK_SIDE * BRICK_SLICE + y % BRICK_SIDE * BRICK_ROW + x % BRICK_SIDE;
    site.step = brick & BRICK_UNIFORM ? 0 : 1;
    site.first = (brick & ~BRICK_UNIFORM) + site.step * within;
    return site;
}

INLINE float voxel_edge(const SceneView *scene, VoxelSite site, uint32_t first) {
    return lerp_float(LOAD_NUMBER(AT(scene->voxels, first)),
                      LOAD_NUMBER(AT(scene->voxels, first + site.step)), site.fraction.x);
}

INLINE float voxel_face(const SceneView *scene, VoxelSite site, uint32_t first) {
    return lerp_float(voxel_edge(scene, site, first),
                      voxel_edge(scene, site, first + site.step * BRICK_ROW), site.fraction.y);
}

INLINE float voxel_blend(const SceneView *scene, VoxelSite site, uint32_t channel) {
    const uint32_t first = site.first + channel * (site.step ? BRICK_VALUES : 1);
    return lerp_float(voxel_face(scene, site, first),
                      voxel_face(scene, site, first + site.step * BRICK_SLICE), site.fraction.z);
}

INLINE Rgb voxel_blend_colour(const SceneView *scene, VoxelSite site, uint32_t first_channel) {
    return rgb(voxel_blend(scene, site, first_channel), voxel_blend(scene, site, first_channel + 1),
               voxel_blend(scene, site, first_channel + 2));
}
