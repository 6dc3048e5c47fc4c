/* Finds the tables that materials need, lays them out in one array and fills them in parallel. */
#include "compile/material/tables.h"

#include "kernel/bsdf/principled.h"

enum {
    METAL_WALKS = 4096, /* For each cosine of a coat with constant inputs. */
    HAZE_WALKS = 16384,
    LEAST_WALKS = 256,     /* The tables of a textured coat divide the walks between them. */
    MOST_FLOATS = 1 << 28, /* 1 GiB. */
};

#define MOST_G 0.99f
#define OPAQUE_THICKNESS 8.0f /* The end of the thickness axis. */

/* The tables of one coat: one for each combination of steps along its textured inputs. */
typedef struct CoatGrid {
    Coat coat;
    CoatStrides strides;
    uint32_t offset, count;
} CoatGrid;

typedef struct CoatJob {
    Coat coat;
    uint32_t offset;
    int walks;
} CoatJob;

typedef struct GlassJob {
    float eta;
    uint32_t offset;
} GlassJob;

typedef struct TablePlan {
    size_t float_count;
    ARRAY(CoatGrid) grids;
    ARRAY(CoatJob) coats;
    ARRAY(GlassJob) glasses;
    uint32_t principled; /* An offset, or 0 while no material needs those tables. */
    bool sheen;
} TablePlan;

static uint32_t plan_reserve(TablePlan *plan, size_t bytes) {
    const uint32_t offset = (uint32_t)plan->float_count;
    plan->float_count += bytes / sizeof(float);
    return offset;
}

static uint32_t coat_table_floats(const Coat *coat) {
    return (coat->parts ? sizeof(WalkedCoatTable) : sizeof(CoatTable)) / sizeof(float);
}

static bool roughness_varies(const Roughness *roughness) {
    return roughness->u.texture != NO_INDEX || roughness->v.texture != NO_INDEX;
}

static uint32_t grid_add_axis(CoatGrid *grid, bool varies) {
    if (!varies) {
        return 0;
    }
    grid->count *= COAT_STEPS;
    return grid->count / COAT_STEPS * coat_table_floats(&grid->coat);
}

static CoatGrid grid_for(const Material *material) {
    const DielectricInputs *inputs = &material->dielectric;
    const ShadingSite constants = {.material = material};
    const Parts parts = material->prepared.parts & (PART_BURIED_METAL | PART_HAZE);
    const bool metal = parts & PART_BURIED_METAL, haze = parts & PART_HAZE;
    const Roughness *metal_roughness = &material->conductor.roughness;
    CoatGrid grid = {.coat = {.alpha = roughness_alpha_at(&constants, &inputs->roughness),
                              .metal_alpha = metal ? roughness_alpha_at(&constants, metal_roughness)
                                                   : vec2(0, 0),
                              .eta = material->prepared.eta,
                              .thickness = max_float(inputs->thickness.value.r, 0.0f),
                              .g = haze ? clamp_float(inputs->g.value.r, -MOST_G, MOST_G) : 0.0f,
                              .max_depth = inputs->max_depth,
                              .parts = parts},
                     .count = 1};
    grid.strides.roughness = grid_add_axis(&grid, roughness_varies(&inputs->roughness));
    grid.strides.metal_roughness = grid_add_axis(&grid, metal && roughness_varies(metal_roughness));
    grid.strides.thickness = grid_add_axis(&grid, inputs->thickness.texture != NO_INDEX);
    grid.strides.g = grid_add_axis(&grid, haze && inputs->g.texture != NO_INDEX);
    return grid;
}

static float axis_place(uint32_t offset, uint32_t stride) {
    return (float)(offset / stride % COAT_STEPS) / (COAT_STEPS - 1);
}

/* The coat whose table lies `offset` floats into the grid. It inverts `coat_table_offset`. */
static Coat grid_coat(const CoatGrid *grid, uint32_t offset) {
    const CoatStrides strides = grid->strides;
    Coat coat = grid->coat;
    if (strides.roughness) {
        coat.alpha = principled_alpha(axis_place(offset, strides.roughness));
    }
    if (strides.metal_roughness) {
        coat.metal_alpha = principled_alpha(axis_place(offset, strides.metal_roughness));
    }
    if (strides.thickness) {
        const float absorbed = square(axis_place(offset, strides.thickness));
        coat.thickness = absorbed < 1.0f ? -logf(1.0f - absorbed) : OPAQUE_THICKNESS;
    }
    if (strides.g) {
        coat.g = clamp_float(fmaf(2.0f, axis_place(offset, strides.g), -1.0f), -MOST_G, MOST_G);
    }
    return coat;
}

static bool plan_grid(TablePlan *plan, CoatGrid *grid, Error *error) {
    const uint32_t floats = coat_table_floats(&grid->coat);
    const int most = grid->coat.parts & PART_HAZE ? HAZE_WALKS : METAL_WALKS;
    const int walks = clamp_int(2 * most / (int)grid->count, LEAST_WALKS, most);
    grid->offset = (uint32_t)plan->float_count;
    for (uint32_t i = 0; i < grid->count; i++) {
        const CoatJob job = {grid_coat(grid, i * floats),
                             plan_reserve(plan, floats * sizeof(float)), walks};
        if (!array_push(&plan->coats, job, error)) {
            return false;
        }
    }
    return array_push(&plan->grids, *grid, error);
}

static bool grids_match(const CoatGrid *a, const CoatGrid *b) {
    return memcmp(a, b, offsetof(CoatGrid, offset)) == 0;
}

static bool plan_coat(TablePlan *plan, Material *material, Error *error) {
    CoatGrid grid = grid_for(material);
    for (size_t i = 0; i < plan->grids.count && !grid.offset; i++) {
        grid.offset = grids_match(&plan->grids.items[i], &grid) ? plan->grids.items[i].offset : 0;
    }
    if (!grid.offset && !plan_grid(plan, &grid, error)) {
        return false;
    }
    material->prepared.table = grid.offset;
    material->prepared.strides = grid.strides;
    return true;
}

static bool plan_principled(TablePlan *plan, MaterialPrepared *prepared, Error *error) {
    if (!plan->principled) {
        plan->principled = plan_reserve(plan, sizeof(PrincipledTables));
    }
    prepared->table = plan->principled;
    plan->sheen |= (prepared->parts & PART_SHEEN) != 0;
    if (!(prepared->parts & PART_REFRACTS) || !(prepared->parts & PART_ROUGH)) {
        return true;
    }
    for (size_t i = 0; i < plan->glasses.count; i++) {
        if (plan->glasses.items[i].eta == prepared->eta) {
            prepared->glass_table = plan->glasses.items[i].offset;
            return true;
        }
    }
    prepared->glass_table = plan_reserve(plan, sizeof(GlassTables));
    const GlassJob job = {prepared->eta, prepared->glass_table};
    return array_push(&plan->glasses, job, error);
}

static bool plan_material(TablePlan *plan, Material *material, Error *error) {
    if (plan->float_count > MOST_FLOATS) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the scene has so many different coats that their tables pass 1 GiB");
    }
    if (material->prepared.parts & PART_COAT) {
        return plan_coat(plan, material, error);
    }
    return !(material->prepared.parts & PART_PRINCIPLED) ||
           plan_principled(plan, &material->prepared, error);
}

static void fill_decodings(float *tables) {
    for (int i = 0; i < BYTE_VALUES; i++) {
        const float value = (float)i / (BYTE_VALUES - 1);
        tables[ENCODING_LINEAR * BYTE_VALUES + i] = value;
        tables[ENCODING_SRGB * BYTE_VALUES + i] = encoded_to_linear(ENCODING_SRGB, 0.0f, value);
    }
}

static void fill_coats(const TablePlan *plan, float *tables) {
    const size_t count = plan->coats.count;
#pragma omp parallel if (count > 0)
    {
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < count; i++) {
            const CoatJob *job = &plan->coats.items[i];
            coat_table_fill((CoatTable *)(tables + job->offset), &job->coat);
        }
#pragma omp for schedule(dynamic) nowait
        for (size_t i = 0; i < count * COAT_WALK_COSINES; i++) {
            const CoatJob *job = &plan->coats.items[i / COAT_WALK_COSINES];
            if (job->coat.parts) {
                coat_tally_fill((WalkedCoatTable *)(tables + job->offset), &job->coat,
                                (int)(i % COAT_WALK_COSINES), job->walks);
            }
        }
    }
}

static void fill_principled(const TablePlan *plan, float *tables) {
    PrincipledTables *shared = (PrincipledTables *)(tables + plan->principled);
#pragma omp parallel for schedule(dynamic)
    for (int row = 0; row < ALBEDO_TABLE_SIZE; row++) {
        schlick_albedo_fill(&shared->head_on, &shared->grazing, row);
        if (plan->sheen) {
            sheen_albedo_fill(&shared->sheen, row);
        }
        for (size_t i = 0; i < plan->glasses.count; i++) {
            const GlassJob job = plan->glasses.items[i];
            GlassTables *glass = (GlassTables *)(tables + job.offset);
            glass_albedo_fill(&glass->entering, job.eta, row);
            glass_albedo_fill(&glass->leaving, 1.0f / job.eta, row);
        }
    }
}

float *material_tables_make(Material *materials, const bool *used, size_t material_count,
                            size_t *float_count, Error *error) {
    TablePlan plan = {.float_count = DECODING_FLOATS};
    bool planned = true;
    for (size_t i = 0; i < material_count && planned; i++) {
        planned = !used[i] || plan_material(&plan, &materials[i], error);
    }
    float *tables = planned ? memory_zeroed(plan.float_count, sizeof(float), error) : NULL;
    if (tables) {
        fill_decodings(tables);
        fill_coats(&plan, tables);
        if (plan.principled) {
            fill_principled(&plan, tables);
        }
    }
    *float_count = plan.float_count;
    array_free(&plan.grids);
    array_free(&plan.coats);
    array_free(&plan.glasses);
    return tables;
}
