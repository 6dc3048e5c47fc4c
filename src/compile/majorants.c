#include "compile/majorants.h"

#include "base/parallel.h"
#include "kernel/medium/cloud.h"
#include "math/matrix.h"

enum {
    MOST_CELLS = 1 << 21,       /* Of one volume, so that they stay in a GPU's L2 cache. */
    MOST_SCENE_CELLS = 1 << 26, /* Shared out among its volumes. */
    CELLS_PER_TASK = 512,
};

/* What reading a density costs, in steps from one cell to the next. */
#define COLLISION_COST 3.0

typedef struct MajorantGrid {
    const Scene *scene;
    const Medium *medium;
    const Volume *volume;
    uint32_t shift, size[3];
    Majorant *cells;
} MajorantGrid;

typedef ARRAY(Majorant) Majorants;

static size_t majorants_set_shift(MajorantGrid *grid, uint32_t shift) {
    grid->shift = shift;
    for (int axis = 0; axis < 3; axis++) {
        grid->size[axis] = grid_cells_along(grid->volume->density.size[axis], shift);
    }
    return (size_t)grid->size[0] * grid->size[1] * grid->size[2];
}

static Majorant majorant_union(Majorant a, Majorant b) {
    return (Majorant){min_float(a.low, b.low), max_float(a.high, b.high)};
}

/* `stride` leads from one channel to the next. */
static Majorant value_bounds(const Medium *medium, const float *value, size_t stride) {
    if (medium->kind == MEDIUM_GRID) {
        return (Majorant){*value, *value};
    }
    /* The coefficients of a colour grid are grey. */
    const float extinction = medium->sigma_a.r + medium->sigma_s.r;
    const float albedo = extinction > 0.0f ? medium->sigma_s.r / extinction : 0.0f;
    Majorant bounds = {FLT_MAX, 0.0f};
    for (size_t channel = 0; channel < 3; channel++) {
        const float density =
            lerp_float(value[channel * stride], value[(channel + 3) * stride], albedo);
        bounds = majorant_union(bounds, (Majorant){density, density});
    }
    return bounds;
}

/* Over the values of the brick at `corner` that lie from `low` to `high`, both included. */
static Majorant brick_bounds(const MajorantGrid *grid, const uint32_t corner[3],
                             const uint32_t low[3], const uint32_t high[3]) {
    const VoxelGrid *density = &grid->volume->density;
    uint32_t place = 0, first[3], last[3];
    for (int axis = 2; axis >= 0; axis--) {
        place = place * grid_cells_along(density->size[axis], BRICK_SHIFT) +
                (corner[axis] >> BRICK_SHIFT);
        first[axis] = MAX(low[axis], corner[axis]) - corner[axis];
        last[axis] = MIN(high[axis] - corner[axis], BRICK_SIDE);
    }
    const uint32_t brick = grid->scene->bricks.items[density->first_brick + place];
    const float *values = &grid->scene->voxels.items[brick & ~BRICK_UNIFORM];
    if (brick & BRICK_UNIFORM) {
        return value_bounds(grid->medium, values, 1);
    }
    Majorant bounds = {FLT_MAX, 0.0f};
    for (uint32_t z = first[2]; z <= last[2]; z++) {
        for (uint32_t y = first[1]; y <= last[1]; y++) {
            for (uint32_t x = first[0]; x <= last[0]; x++) {
                const float *value = &values[z * BRICK_SLICE + y * BRICK_ROW + x];
                bounds = majorant_union(bounds, value_bounds(grid->medium, value, BRICK_VALUES));
            }
        }
    }
    return bounds;
}

/* A trilinear blend lies between the values at its corners. */
static Majorant voxels_bounds(const MajorantGrid *grid, const uint32_t low[3],
                              const uint32_t high[3]) {
    const uint32_t whole = ~(uint32_t)(BRICK_SIDE - 1);
    Majorant bounds = {FLT_MAX, 0.0f};
    uint32_t corner[3];
    for (corner[2] = low[2] & whole; corner[2] < high[2]; corner[2] += BRICK_SIDE) {
        for (corner[1] = low[1] & whole; corner[1] < high[1]; corner[1] += BRICK_SIDE) {
            for (corner[0] = low[0] & whole; corner[0] < high[0]; corner[0] += BRICK_SIDE) {
                bounds = majorant_union(bounds, brick_bounds(grid, corner, low, high));
            }
        }
    }
    return (Majorant){max_float(bounds.low, 0.0f), max_float(bounds.high, 0.0f)};
}

static float cloud_height(const Volume *volume, uint32_t layer) {
    const float in_box = (float)layer / (float)volume->density.size[1];
    return affine_point(&volume->from_box, vec3(0.0f, in_box, 0.0f)).y;
}

static void cells_bound(void *context, size_t first, size_t end) {
    const MajorantGrid *grid = context;
    const Volume *volume = grid->volume;
    for (size_t cell = first; cell < end; cell++) {
        uint32_t low[3], high[3], rest = (uint32_t)cell;
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = rest % grid->size[axis] << grid->shift;
            high[axis] = MIN(low[axis] + (1U << grid->shift), volume->density.size[axis]);
            rest /= grid->size[axis];
        }
        grid->cells[cell] = grid->medium->kind == MEDIUM_CLOUD
                                ? cloud_majorant(&volume->cloud, cloud_height(volume, low[1]),
                                                 cloud_height(volume, high[1]))
                                : voxels_bounds(grid, low, high);
    }
}

/* Joins the cells of `fine` by eights. */
static void majorants_coarsen(const MajorantGrid *fine, MajorantGrid *coarse, size_t count) {
    for (size_t cell = 0; cell < count; cell++) {
        coarse->cells[cell] = (Majorant){FLT_MAX, 0.0f};
    }
    const Majorant *from = fine->cells;
    for (size_t z = 0; z < fine->size[2]; z++) {
        for (size_t y = 0; y < fine->size[1]; y++) {
            Majorant *row = &coarse->cells[(z / 2 * coarse->size[1] + y / 2) * coarse->size[0]];
            for (size_t x = 0; x < fine->size[0]; x++) {
                row[x / 2] = majorant_union(row[x / 2], *from++);
            }
        }
    }
}

/* The steps of a ray for each unit of its length, as a mean over places and directions. Smaller
 * cells take more steps through walls, and fewer to null collisions. */
static double majorants_cost(const MajorantGrid *grid, size_t count) {
    const Volume *volume = grid->volume;
    const Matrix to_voxels = matrix_multiply(matrix_from_affine(&volume->density.from_box),
                                             matrix_from_affine(&volume->to_box));
    double walls = 0, density = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double *row = to_voxels.m[axis];
        walls += 0.5 * hypot(hypot(row[0], row[1]), row[2]) * grid->size[axis] /
                 volume->density.size[axis];
    }
    for (size_t cell = 0; cell < count; cell++) {
        density += grid->cells[cell].high - 0.5 * grid->cells[cell].low;
    }
    const double extinction = rgb_largest(rgb_add(grid->medium->sigma_a, grid->medium->sigma_s));
    return walls + COLLISION_COST * extinction * density / (double)count;
}

/* Starts from the finest cells that are allowed, and joins them for as long as that pays. */
static bool majorants_add(const Scene *scene, const Medium *medium, Volume *volume, Majorants *all,
                          Error *error) {
    const size_t most_cells = MIN(MOST_CELLS, MOST_SCENE_CELLS / scene->volumes.count);
    MajorantGrid grid = {.scene = scene, .medium = medium, .volume = volume};
    size_t count = majorants_set_shift(&grid, 0);
    while (count > most_cells) {
        count = majorants_set_shift(&grid, grid.shift + 1);
    }
    if (!array_reserve(all, all->count + 2 * count, error)) {
        return false;
    }
    grid.cells = &all->items[all->count];
    parallel_ranges(count, CELLS_PER_TASK, cells_bound, &grid);
    while (count > 1 && medium->kind != MEDIUM_CLOUD) {
        MajorantGrid coarse = grid;
        coarse.cells = grid.cells + count;
        const size_t coarse_count = majorants_set_shift(&coarse, grid.shift + 1);
        majorants_coarsen(&grid, &coarse, coarse_count);
        if (majorants_cost(&coarse, coarse_count) > majorants_cost(&grid, count)) {
            break;
        }
        count = majorants_set_shift(&grid, coarse.shift);
        memcpy(grid.cells, coarse.cells, count * sizeof *grid.cells);
    }
    volume->first_majorant = (uint32_t)all->count;
    volume->cell_shift = grid.shift;
    all->count += count;
    return true;
}

bool majorants_build(const Scene *scene, Volume *volumes, SceneArrays *arrays, Error *error) {
    Majorants majorants = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < scene->media.count; i++) {
        const Medium *medium = &scene->media.items[i];
        ok = !medium_varies(medium) ||
             majorants_add(scene, medium, &volumes[medium->volume], &majorants, error);
    }
    arrays->view.majorants = majorants.items;
    arrays->counts.majorants = majorants.count;
    return ok;
}
