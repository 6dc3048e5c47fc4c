/* The tables that BSDFs read. Materials that need the same one share it. */
#pragma once

#include "kernel/bsdf/anisotropy.h"
#include "kernel/bsdf/coat.h"
#include "kernel/bsdf/measured.h"
#include "kernel/bsdf/subsurface.h"
#include "scene/scene.h"

/* All that one table of a coat depends on. It has no padding, so that it compares as bytes. */
typedef struct Coat {
    Vec2 alpha, metal_alpha;
    float eta, thickness, g;
    uint32_t max_depth;
    Parts parts; /* PART_BURIED_METAL and PART_HAZE, if it has them. */
} Coat;

void coat_table_fill(CoatTable *table, const Coat *coat);

/* Needs the rest of the table to be filled. */
void coat_tally_fill(WalkedCoatTable *table, const Coat *coat, int cosine_index, int walks);

void subsurface_table_fill(SubsurfaceTable *table, float eta, float g);

/* The header alone. The fill needs its `float_count` floats, zeroed. */
MeasuredTable measured_table_plan(const Measurement *measurement);
void measured_table_fill(MeasuredTable *table, const Measurement *measurement);

/* Each fills one row of its tables. */
void schlick_albedo_fill(AlbedoTable *head_on, AlbedoTable *grazing, int row);
void sheen_albedo_fill(AlbedoTable *table, int row);
void glass_albedo_fill(AlbedoTable *table, float eta, int row);
void brushed_albedo_fill(BrushedTable *table, int roughness, int strength);

/* Makes the tables of the materials marked in `used`, on all cores, and sets their offsets. */
float *material_tables_make(const Scene *scene, Material *materials, const bool *used,
                            size_t *float_count, Error *error);
