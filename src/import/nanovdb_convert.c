/* Copies a checked NanoVDB tree to bricks, each of which lines up with a leaf. */
#include "import/nanovdb.h"
#include "import/nanovdb_layout.h"
#include "scene/voxels.h"

/* Indices wrap round as unsigned numbers, as they do in the root's keys. */
typedef struct NanoWindow {
    const uint8_t *root;
    uint32_t first[3];     /* The index of the scene's voxel 0. */
    uint32_t tile_size[3]; /* Of `tiles`. */
    const uint8_t **tiles; /* The root's tiles that the window touches, or NULL for background. */
} NanoWindow;

/* The values of 8^3 voxels. */
typedef struct NanoLeaf {
    const uint8_t *values;
    size_t step; /* 0 if one value stands for all. */
} NanoLeaf;

/* The place in `tiles` of the one with that index, or NULL if it is outside the window. */
static const uint8_t **window_tile(const NanoWindow *window, const uint32_t index[3]) {
    size_t place = 0;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t start = window->first[axis] >> ROOT_TILE_SHIFT << ROOT_TILE_SHIFT;
        const uint32_t tile = (index[axis] - start) >> ROOT_TILE_SHIFT;
        if (tile >= window->tile_size[axis]) {
            return NULL;
        }
        place = place * window->tile_size[axis] + tile;
    }
    return &window->tiles[place];
}

static bool window_list_tiles(NanoWindow *window, const uint32_t size[3], Error *error) {
    size_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        /* One more at each end: for where the window starts, and for the last brick's far side. */
        window->tile_size[axis] = grid_cells_along(size[axis], ROOT_TILE_SHIFT) + 2;
        count *= window->tile_size[axis];
    }
    window->tiles = memory_zeroed(count, sizeof *window->tiles, error);
    const uint32_t tile_count = NANO_READ(uint32_t, window->root + ROOT_TILE_COUNT);
    for (size_t i = 0; window->tiles && i < tile_count; i++) {
        const uint8_t *tile = nano_root_tile(window->root, i);
        const uint64_t key = NANO_READ(uint64_t, tile + ROOT_TILE_KEY);
        const uint32_t index[3] = {(uint32_t)(key >> 2 * ROOT_KEY_BITS) << ROOT_TILE_SHIFT,
                                   (uint32_t)(key >> ROOT_KEY_BITS) << ROOT_TILE_SHIFT,
                                   (uint32_t)key << ROOT_TILE_SHIFT};
        const uint8_t **listed = window_tile(window, index);
        if (listed) {
            *listed = tile;
        }
    }
    return window->tiles != NULL;
}

static NanoLeaf window_leaf(const NanoWindow *window, const uint32_t index[3]) {
    const uint8_t *const *listed = window_tile(window, index);
    if (!listed || !*listed) {
        return (NanoLeaf){window->root + ROOT_BACKGROUND, 0};
    }
    const int64_t child = NANO_READ(int64_t, *listed + ROOT_TILE_CHILD);
    if (child == 0) {
        return (NanoLeaf){*listed + ROOT_TILE_VALUE, 0};
    }
    const uint8_t *node = window->root + child;
    for (const NanoLevel *level = NANO_LEVELS; level < NANO_LEVELS + NANO_INNER_LEVELS; level++) {
        size_t slot = 0;
        for (int axis = 0; axis < 3; axis++) {
            slot = slot << level->side_bits |
                   (index[axis] >> level->slot_shift & ((1U << level->side_bits) - 1));
        }
        if (!nano_has_child(level, node, slot)) {
            return (NanoLeaf){nano_slot(level, node, slot), 0};
        }
        node += NANO_READ(int64_t, nano_slot(level, node, slot));
    }
    return (NanoLeaf){node + NANO_LEAF_VALUES, sizeof(float)};
}

/* A brick is one leaf, and the near faces of the seven that follow it. */
static bool window_read_brick(const void *context, const uint32_t corner[3], float *values) {
    _Static_assert((int)NANO_LEAF_SIDE == BRICK_SIDE, "bricks line up with leaves");
    const NanoWindow *window = context;
    NanoLeaf leaves[8];
    bool varies = false;
    for (uint32_t i = 0; i < COUNT_OF(leaves); i++) {
        uint32_t index[3];
        for (int axis = 0; axis < 3; axis++) {
            index[axis] = window->first[axis] + corner[axis] + (i >> axis & 1) * BRICK_SIDE;
        }
        leaves[i] = window_leaf(window, index);
        varies |= leaves[i].step || memcmp(leaves[i].values, leaves[0].values, sizeof(float)) != 0;
    }
    memcpy(values, leaves[0].values, sizeof(float));
    for (size_t z = 0; varies && z < BRICK_ROW; z++) {
        for (size_t y = 0; y < BRICK_ROW; y++) {
            for (size_t x = 0; x < BRICK_ROW; x++) {
                const NanoLeaf leaf =
                    leaves[x / BRICK_SIDE + y / BRICK_SIDE * 2 + z / BRICK_SIDE * 4];
                const size_t place =
                    (x % BRICK_SIDE * BRICK_SIDE + y % BRICK_SIDE) * BRICK_SIDE + z % BRICK_SIDE;
                memcpy(values++, leaf.values + place * leaf.step, sizeof(float));
            }
        }
    }
    return varies;
}

bool nanovdb_convert(const NanoGrid *grid, Matrix from_box, Scene *scene, VoxelGrid *converted,
                     Error *error) {
    Matrix to_voxels = matrix_multiply(grid->to_index, from_box);
    NanoWindow window = {.root = grid->root};
    double size[3];
    for (int axis = 0; axis < 3; axis++) {
        double *row = to_voxels.m[axis];
        const double low = row[3] + fmin(row[0], 0) + fmin(row[1], 0) + fmin(row[2], 0);
        const double high = low + fabs(row[0]) + fabs(row[1]) + fabs(row[2]);
        if (!(low >= INT32_MIN && high <= INT32_MAX)) {
            return error_set(error, STATUS_BAD_INPUT, "the grid's box lies outside its indices");
        }
        const double first = floor(low / BRICK_SIDE) * BRICK_SIDE;
        window.first[axis] = (uint32_t)(int32_t)first;
        size[axis] = fmax(ceil(high) - first, 1);
        row[3] -= first;
    }
    if (!voxel_size_check(size, error)) {
        return false;
    }
    const VoxelSource source = {.size = {(uint32_t)size[0], (uint32_t)size[1], (uint32_t)size[2]},
                                .channels = 1,
                                .read_brick = window_read_brick,
                                .context = &window};
    converted->from_box = matrix_to_affine(to_voxels);
    const bool ok = window_list_tiles(&window, source.size, error) &&
                    scene_add_voxels(scene, &source, converted, error);
    free(window.tiles);
    return ok;
}
