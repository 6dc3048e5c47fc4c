#include "scene/voxels.h"

#include "base/parallel.h"
#include "scene/scene_limits.h"

enum {
    BRICKS_PER_TASK = 256
};

/* The bricks are read once to find the uniform ones, and so the memory needed, and once to keep. */
typedef struct BrickWork {
    const VoxelSource *source;
    uint32_t columns, rows;
    uint32_t *bricks;
    float *largest; /* Of each brick; NaN if a value is not finite. */
    float *voxels;
} BrickWork;

static bool brick_read(const BrickWork *work, size_t brick, float *values) {
    const size_t row = brick / work->columns;
    const uint32_t corner[3] = {(uint32_t)(brick % work->columns) << BRICK_SHIFT,
                                (uint32_t)(row % work->rows) << BRICK_SHIFT,
                                (uint32_t)(row / work->rows) << BRICK_SHIFT};
    return work->source->read_brick(work->source->context, corner, values);
}

static void bricks_survey(void *context, size_t first, size_t end) {
    const BrickWork *work = context;
    float values[GRID_MOST_CHANNELS * BRICK_VALUES];
    for (size_t brick = first; brick < end; brick++) {
        const size_t count = brick_read(work, brick, values) ? BRICK_VALUES : 1;
        bool is_uniform = true, is_finite = true;
        float largest = -FLT_MAX;
        for (size_t channel = 0; channel < work->source->channels; channel++) {
            const float *own = &values[channel * BRICK_VALUES];
            for (size_t i = 0; i < count; i++) {
                is_uniform &= own[i] == own[0];
                is_finite &= fabsf(own[i]) <= FLT_MAX;
                largest = max_float(own[i], largest);
            }
        }
        work->bricks[brick] = is_uniform ? BRICK_UNIFORM : 0;
        work->largest[brick] = is_finite ? largest : NAN;
    }
}

static void bricks_fill(void *context, size_t first, size_t end) {
    const BrickWork *work = context;
    float values[GRID_MOST_CHANNELS * BRICK_VALUES];
    for (size_t brick = first; brick < end; brick++) {
        float *kept = &work->voxels[work->bricks[brick] & ~BRICK_UNIFORM];
        const bool is_uniform = work->bricks[brick] & BRICK_UNIFORM;
        brick_read(work, brick, is_uniform ? values : kept);
        for (size_t channel = 0; is_uniform && channel < work->source->channels; channel++) {
            kept[channel] = values[channel * BRICK_VALUES];
        }
    }
}

/* Gives each brick its place, from `*end` on, and moves that past them. */
static bool bricks_place(const BrickWork *work, size_t count, VoxelGrid *grid, size_t *end,
                         Error *error) {
    grid->largest = -FLT_MAX;
    for (size_t brick = 0; brick < count; brick++) {
        if (isnan(work->largest[brick])) {
            return error_set(error, STATUS_BAD_INPUT, "the grid has a value that is not finite");
        }
        grid->largest = max_float(work->largest[brick], grid->largest);
        const size_t values = work->bricks[brick] & BRICK_UNIFORM ? 1 : BRICK_VALUES;
        work->bricks[brick] |= (uint32_t)*end;
        *end += values * grid->channels;
        if (*end > LIMIT_VOXEL_VALUES) {
            return error_set(error, STATUS_BAD_INPUT,
                             "the scene's grids pass the limit of %d stored values",
                             LIMIT_VOXEL_VALUES);
        }
    }
    return true;
}

bool voxel_size_check(const double size[3], Error *error) {
    double bricks = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (!(size[axis] <= LIMIT_GRID_SIDE)) {
            return error_set(error, STATUS_BAD_INPUT,
                             "the grid is %.0f voxels across; the limit is %d", size[axis],
                             LIMIT_GRID_SIDE);
        }
        bricks *= ceil(size[axis] / BRICK_SIDE);
    }
    return bricks <= LIMIT_BRICKS ||
           error_set(error, STATUS_BAD_INPUT,
                     "the grid's box holds %.0f bricks of 8x8x8 voxels; the limit is %d", bricks,
                     LIMIT_BRICKS);
}

bool scene_add_voxels(Scene *scene, const VoxelSource *source, VoxelGrid *grid, Error *error) {
    BrickWork work = {.source = source,
                      .columns = grid_cells_along(source->size[0], BRICK_SHIFT),
                      .rows = grid_cells_along(source->size[1], BRICK_SHIFT)};
    const size_t count =
        (size_t)work.columns * work.rows * grid_cells_along(source->size[2], BRICK_SHIFT);
    const size_t brick_end = scene->bricks.count + count;
    if (brick_end > LIMIT_BRICKS) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the scene's grids pass the limit of %d bricks of 8x8x8 voxels",
                         LIMIT_BRICKS);
    }
    if (!array_reserve(&scene->bricks, brick_end, error)) {
        return false;
    }
    work.bricks = &scene->bricks.items[scene->bricks.count];
    work.largest = memory_zeroed(count, sizeof *work.largest, error);
    if (!work.largest) {
        return false;
    }
    memcpy(grid->size, source->size, sizeof grid->size);
    grid->channels = source->channels;
    grid->first_brick = (uint32_t)scene->bricks.count;
    parallel_ranges(count, BRICKS_PER_TASK, bricks_survey, &work);
    size_t voxel_end = scene->voxels.count;
    const bool placed = bricks_place(&work, count, grid, &voxel_end, error);
    free(work.largest);
    if (!placed || !array_reserve(&scene->voxels, voxel_end, error)) {
        return false;
    }
    work.voxels = scene->voxels.items;
    parallel_ranges(count, BRICKS_PER_TASK, bricks_fill, &work);
    scene->bricks.count = brick_end;
    scene->voxels.count = voxel_end;
    return true;
}
