/* Stores grids of voxels in a scene, as sparse bricks. */
#pragma once

#include "scene/scene.h"

typedef struct VoxelSource {
    uint32_t size[3], channels; /* As in a VoxelGrid. */
    /* Fills in the brick whose first value is at `corner`, and returns true. If it can tell at once
     * that a brick of one channel is uniform, it may set the first value alone and return false. It
     * is called from many threads, and twice for some bricks. */
    bool (*read_brick)(const void *context, const uint32_t corner[3], float *values);
    const void *context;
} VoxelSource;

/* False, with an error that names the limit, if no grid may have this size. */
bool voxel_size_check(const double size[3], Error *error);

/* Sets all of `grid` but its transform. Values that are not finite are refused. */
bool scene_add_voxels(Scene *scene, const VoxelSource *source, VoxelGrid *grid, Error *error);
