/* Reads float grids from NanoVDB files of major version 32 (Museth 2021), plain or zlib-compressed.
 * A grid's whole tree is checked when it is opened, and then copied to the scene's own layout, so
 * no device ever follows an offset that a file has given. */
#pragma once

#include "base/input_file.h"
#include "math/matrix.h"
#include "scene/scene.h"

/* A box in the file's world. It is empty unless `high` is above `low` along every axis. */
typedef struct NanoBox {
    double low[3], high[3];
} NanoBox;

typedef struct NanoGrid {
    const uint8_t *root; /* NULL if the file has no such grid. */
    uint8_t *inflated;   /* Owned, or NULL. */
    Matrix to_index;     /* From the file's world. */
    NanoBox box;
} NanoGrid;

/* Finds the first grid of that name. `file` must outlast it, and it needs closing even after a
 * failure. Errors do not name the file. */
bool nanovdb_open(Bytes file, const char *name, NanoGrid *grid, Error *error);
void nanovdb_close(NanoGrid *grid);

/* Adds to the scene the part of `grid` in the unit cube that `from_box` maps to the file's world.
 */
bool nanovdb_convert(const NanoGrid *grid, Matrix from_box, Scene *scene, VoxelGrid *converted,
                     Error *error);
