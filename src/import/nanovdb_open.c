/* Finds a grid in a NanoVDB file, inflates it, and checks all of it that will be read. */
#include <libdeflate.h>

#include "import/nanovdb.h"
#include "import/nanovdb_layout.h"

#define refuse(error, ...) error_set(error, STATUS_BAD_INPUT, __VA_ARGS__)

typedef struct ByteRange {
    const uint8_t *start;
    uint64_t size;
} ByteRange;

typedef struct StoredGrid {
    ByteRange bytes; /* It starts at NULL until the grid is found. */
    uint64_t full_size;
    uint16_t codec;
} StoredGrid;

/* Takes `size` bytes from the front, and returns them; NULL if there are too few. */
static const uint8_t *range_take(ByteRange *range, uint64_t size) {
    if (size > range->size) {
        return NULL;
    }
    *range = (ByteRange){range->start + size, range->size - size};
    return range->start - size;
}

/* The eighth character tells files and grids apart, from version 32.6 on. */
static bool has_magic(const uint8_t *bytes, uint8_t late_mark) {
    return memcmp(bytes, "NanoVDB", 7) == 0 && (bytes[7] == '0' || bytes[7] == late_mark);
}

static bool version_check(uint32_t version, Error *error) {
    return version >> NANO_MAJOR_SHIFT == NANO_MAJOR_VERSION ||
           refuse(error, "only NanoVDB's version %d is read: convert it again with nanovdb_convert",
                  NANO_MAJOR_VERSION);
}

static bool cut_off(Error *error) {
    return refuse(error, "the file is cut off");
}

static bool segment_search(ByteRange *file, const char *name, StoredGrid *found, Error *error) {
    const uint8_t *header = range_take(file, SEGMENT_BYTES);
    if (header && memcmp(header, " BDV", 4) == 0) {
        return refuse(error, "this is an OpenVDB file: convert it with nanovdb_convert");
    }
    if (!header || !has_magic(header, '2')) {
        return refuse(error, "this is not a NanoVDB file, or it is damaged");
    }
    if (!version_check(NANO_READ(uint32_t, header + SEGMENT_VERSION), error)) {
        return false;
    }
    uint64_t before = 0, total = 0; /* Bytes of the grids before the one sought, and of all. */
    const uint8_t *sought = NULL;
    for (int left = NANO_READ(uint16_t, header + SEGMENT_GRID_COUNT); left > 0; left--) {
        const uint8_t *entry = range_take(file, ENTRY_BYTES);
        const uint32_t name_size = entry ? NANO_READ(uint32_t, entry + ENTRY_NAME_BYTES) : 0;
        const uint8_t *text = entry ? range_take(file, name_size) : NULL;
        if (!text || NANO_READ(uint64_t, entry + ENTRY_STORED_BYTES) > file->size) {
            return cut_off(error);
        }
        if (!sought && name_size == strlen(name) + 1 && memcmp(text, name, name_size) == 0) {
            sought = entry;
            before = total;
        }
        total += NANO_READ(uint64_t, entry + ENTRY_STORED_BYTES);
    }
    const uint8_t *grids = range_take(file, total);
    if (grids && sought) {
        *found = (StoredGrid){{grids + before, NANO_READ(uint64_t, sought + ENTRY_STORED_BYTES)},
                              NANO_READ(uint64_t, sought + ENTRY_GRID_BYTES),
                              NANO_READ(uint16_t, header + SEGMENT_CODEC)};
    }
    return grids || cut_off(error);
}

/* The stream follows a count of its bytes. */
static bool grid_inflate(StoredGrid stored, NanoGrid *grid, Error *error) {
    if (!range_take(&stored.bytes, sizeof(uint64_t))) {
        return cut_off(error);
    }
    const uint64_t most =
        MIN(INPUT_FILE_MAX_BYTES,
            INPUT_FILE_FREE_INFLATION + INPUT_FILE_MAX_INFLATION * stored.bytes.size);
    if (stored.full_size > most) {
        return refuse(error, "a grid would inflate past the limit of %zu MiB for its size",
                      (size_t)(most >> 20));
    }
    grid->inflated = memory_aligned(stored.full_size, 1, error);
    if (!grid->inflated) {
        return false;
    }
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) {
        return error_set(error, STATUS_SYSTEM, "out of memory");
    }
    const enum libdeflate_result result = libdeflate_zlib_decompress(
        inflater, stored.bytes.start, stored.bytes.size, grid->inflated, stored.full_size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS || refuse(error, "a grid's compressed data is damaged");
}

typedef struct TreeCheck {
    ByteRange grid;
    uint64_t unclaimed; /* Nodes may not add up to more than the grid, which bounds the work. */
} TreeCheck;

static bool node_claim(TreeCheck *check, uint64_t place, uint64_t size) {
    if (size > check->unclaimed || place > check->grid.size - size) {
        return false;
    }
    check->unclaimed -= size;
    return true;
}

/* Offsets are signed, so places wrap round on purpose. */
// NOLINTNEXTLINE(misc-no-recursion): three levels deep
static bool node_is_sound(TreeCheck *check, uint64_t place, int depth) {
    if (depth == NANO_INNER_LEVELS) {
        return node_claim(check, place, NANO_LEAF_BYTES);
    }
    const NanoLevel *level = &NANO_LEVELS[depth];
    if (!node_claim(check, place, level->bytes)) {
        return false;
    }
    const uint8_t *node = check->grid.start + place;
    for (size_t slot = 0; slot < (size_t)1 << 3 * level->side_bits; slot++) {
        if (nano_has_child(level, node, slot) &&
            !node_is_sound(check, place + NANO_READ(uint64_t, nano_slot(level, node, slot)),
                           depth + 1)) {
            return false;
        }
    }
    return true;
}

/* NULL unless every node lies within the grid. */
static const uint8_t *sound_root(ByteRange grid) {
    TreeCheck check = {grid, grid.size};
    const uint64_t place = NANO_TREE + NANO_READ(uint64_t, grid.start + NANO_TREE_ROOT);
    if (!node_claim(&check, place, ROOT_BYTES)) {
        return NULL;
    }
    const uint8_t *root = grid.start + place;
    const uint64_t tile_count = NANO_READ(uint32_t, root + ROOT_TILE_COUNT);
    if (!node_claim(&check, place + ROOT_BYTES, tile_count * ROOT_TILE_BYTES)) {
        return NULL;
    }
    for (size_t tile = 0; tile < tile_count; tile++) {
        const uint64_t child = NANO_READ(uint64_t, nano_root_tile(root, tile) + ROOT_TILE_CHILD);
        if (child != 0 && !node_is_sound(&check, place + child, 0)) {
            return NULL;
        }
    }
    return root;
}

static bool grid_place(const uint8_t *header, NanoGrid *grid) {
    Matrix to_world;
    bool is_finite = true;
    memcpy(&grid->box, header + NANO_GRID_BOX, sizeof grid->box);
    for (size_t row = 0; row < 3; row++) {
        double *values = to_world.m[row];
        memcpy(values, header + NANO_GRID_MATRIX + row * sizeof(double[3]), sizeof(double[3]));
        values[3] = NANO_READ(double, header + NANO_GRID_TRANSLATION + row * sizeof(double));
        is_finite &= isfinite(values[0] + values[1] + values[2] + values[3]) &&
                     !isnan(grid->box.low[row]) && !isnan(grid->box.high[row]);
    }
    return is_finite && matrix_invert(to_world, &grid->to_index);
}

static bool grid_check(ByteRange bytes, const char *name, NanoGrid *grid, Error *error) {
    const uint8_t *header = bytes.start;
    if (bytes.size < NANO_HEADERS_BYTES || !has_magic(header, '1')) {
        return refuse(error, "the header of the grid \"%s\" is damaged", name);
    }
    if (!version_check(NANO_READ(uint32_t, header + NANO_GRID_VERSION), error)) {
        return false;
    }
    if (NANO_READ(uint32_t, header + NANO_GRID_TYPE) != NANO_TYPE_FLOAT) {
        return refuse(error, "the grid \"%s\" does not hold plain 32-bit floats", name);
    }
    const uint32_t class = NANO_READ(uint32_t, header + NANO_GRID_CLASS);
    if (class != NANO_CLASS_FOG && class != NANO_CLASS_UNKNOWN) {
        return refuse(error, "the grid \"%s\" is not a fog volume", name);
    }
    if (!grid_place(header, grid)) {
        return refuse(error, "the transform or the box of the grid \"%s\" is damaged", name);
    }
    grid->root = sound_root(bytes);
    return grid->root || refuse(error, "the tree of the grid \"%s\" is damaged", name);
}

bool nanovdb_open(Bytes file, const char *name, NanoGrid *grid, Error *error) {
    *grid = (NanoGrid){0};
    ByteRange rest = {(const uint8_t *)file.data, file.size};
    StoredGrid stored = {0};
    do {
        if (!segment_search(&rest, name, &stored, error)) {
            return false;
        }
    } while (!stored.bytes.start && rest.size > 0);
    if (!stored.bytes.start) {
        return true;
    }
    switch (stored.codec) {
    case NANO_CODEC_NONE:
        return grid_check(stored.bytes, name, grid, error);
    case NANO_CODEC_ZIP:
        return grid_inflate(stored, grid, error) &&
               grid_check((ByteRange){grid->inflated, stored.full_size}, name, grid, error);
    case NANO_CODEC_BLOSC:
        return refuse(error, "Blosc compression is not read: convert it again with "
                             "nanovdb_convert, plain or with --zip");
    default:
        return refuse(error, "its compression, number %d, is unknown", stored.codec);
    }
}

void nanovdb_close(NanoGrid *grid) {
    free(grid->inflated);
    *grid = (NanoGrid){0};
}
