/* Interpolation in the tables that the host works out. */
#pragma once

#include "kernel/checked.h"
#include "math/scalar.h"

enum {
    ALBEDO_TABLE_SIZE = 24
};

/* By roughness, then by the root of the cosine, which crowds entries near the horizon. */
typedef struct AlbedoTable {
    float rows[ALBEDO_TABLE_SIZE][ALBEDO_TABLE_SIZE];
} AlbedoTable;

/* The albedo of GGX with Schlick's term is its head-on value times one of these, plus its grazing
 * value times the other. */
typedef struct SchlickAlbedo {
    float head_on, grazing;
} SchlickAlbedo;

/* A place between two entries. */
typedef struct TableStep {
    int index;
    float blend;
} TableStep;

/* `x` runs from 0 at the first of `count` entries to 1 at the last. */
INLINE TableStep table_step(float x, int count) {
    const float place = clamp_float(x, 0.0f, ONE_BELOW) * (float)(count - 1);
    const TableStep step = {(int)place, place - floorf(place)};
    CHECK_INDEX(table, count - 1, step.index);
    return step;
}

INLINE float albedo_table_at(const AlbedoTable *table, float roughness, float cosine) {
    const TableStep row = table_step(roughness, ALBEDO_TABLE_SIZE);
    const TableStep column = table_step(safe_sqrt(cosine), ALBEDO_TABLE_SIZE);
    const float *low = &table->rows[row.index][column.index];
    const float *high = &table->rows[row.index + 1][column.index];
    return lerp_float(lerp_float(low[0], low[1], column.blend),
                      lerp_float(high[0], high[1], column.blend), row.blend);
}
