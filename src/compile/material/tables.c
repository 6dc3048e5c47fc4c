/* Finds the tables that materials need, lays them out in one array and fills them in parallel. */
#include "compile/material/tables.h"

#include <search.h>

#include "base/parallel.h"
#include "kernel/bsdf/principled.h"

enum {
    METAL_WALKS = 4096, /* For each cosine of a coat with constant inputs. */
    HAZE_WALKS = 16384,
    LEAST_WALKS = 377,            /* The tables of a textured coat divide the walks between them. */
    SCENE_WALKS = 8 * HAZE_WALKS, /* So do those of a scene, once they would pass this. */
    EXACT_GLASSES = 16,           /* Later indices share the table of one that is near enough. */
    MOST_SUBSURFACES = 4096,
    MOST_FLOATS = 1 << 28, /* 1 GiB. */
};

#define NEAR_INDEX 0.03f /* As a share of how far it is above 1. */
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

typedef struct SubsurfaceJob {
    float eta, g;
    uint32_t offset;
} SubsurfaceJob;

typedef struct TablePlan {
    const Measurement *measurements;
    uint32_t *measured_offsets; /* For each measurement; 0 if no material uses it. */
    size_t float_count;
    void *grids; /* A search tree that owns its CoatGrids. */
    ARRAY(CoatJob) coats;
    uint64_t walks; /* That they ask for together. */
    ARRAY(GlassJob) glasses;
    ARRAY(SubsurfaceJob) subsurfaces;
    uint32_t principled;    /* The offset of the tables of glTF's material. */
    Parts principled_parts; /* Of all those materials. */
    uint32_t rows;          /* A bit for each row of the albedo tables that some material reads. */
    float *tables;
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
    plan->walks += grid->coat.parts ? (uint64_t)walks * grid->count : 0;
    return true;
}

static int grids_compare(const void *a, const void *b) {
    return memcmp(a, b, offsetof(CoatGrid, offset));
}

/* The plan's equal of `wanted`, which is new if it has no offset. NULL on failure. */
static CoatGrid *plan_find_grid(TablePlan *plan, CoatGrid wanted, Error *error) {
    CoatGrid *grid = memory_zeroed(1, sizeof *grid, error);
    if (!grid) {
        return NULL;
    }
    *grid = wanted;
    CoatGrid **found = tsearch(grid, &plan->grids, grids_compare);
    if (!found || *found != grid) {
        free(grid);
    }
    if (!found) {
        error_format(error, STATUS_SYSTEM, "out of memory");
    }
    return found ? *found : NULL;
}

static bool plan_coat(TablePlan *plan, Material *material, Error *error) {
    CoatGrid *grid = plan_find_grid(plan, grid_for(material), error);
    if (!grid || (!grid->offset && !plan_grid(plan, grid, error))) {
        return false;
    }
    material->prepared.table = grid->offset;
    material->prepared.strides = grid->strides;
    return true;
}

static uint32_t rows_read(Input roughness) {
    const TableStep step = table_step(roughness.value.r, ALBEDO_TABLE_SIZE);
    return roughness.texture == NO_INDEX ? 3U << step.index : ~0U;
}

static bool plan_principled(TablePlan *plan, Material *material, Error *error) {
    MaterialPrepared *prepared = &material->prepared;
    const PrincipledInputs *inputs = &material->principled;
    prepared->table = plan->principled;
    plan->rows |= prepared->parts & PART_BRUSHED ? ~0U : rows_read(inputs->roughness);
    plan->rows |= prepared->parts & PART_CLEARCOAT ? rows_read(inputs->clearcoat_roughness) : 0;
    plan->rows |= prepared->parts & PART_SHEEN ? rows_read(inputs->sheen_roughness) : 0;
    if (!(prepared->parts & PART_REFRACTS) || !(prepared->parts & PART_ROUGH)) {
        return true;
    }
    const float slack =
        plan->glasses.count < EXACT_GLASSES ? 0.0f : NEAR_INDEX * (prepared->eta - 1.0f);
    for (size_t i = 0; i < plan->glasses.count; i++) {
        if (fabsf(plan->glasses.items[i].eta - prepared->eta) <= slack) {
            prepared->glass_table = plan->glasses.items[i].offset;
            return true;
        }
    }
    prepared->glass_table = plan_reserve(plan, sizeof(GlassTables));
    const GlassJob job = {prepared->eta, prepared->glass_table};
    return array_push(&plan->glasses, job, error);
}

static bool plan_subsurface(TablePlan *plan, Material *material, Error *error) {
    SubsurfaceJob job = {.eta = material->prepared.eta,
                         .g = clamp_float(material->dielectric.g.value.r, -MOST_G, MOST_G)};
    for (size_t i = 0; i < plan->subsurfaces.count; i++) {
        const SubsurfaceJob *other = &plan->subsurfaces.items[i];
        if (other->eta == job.eta && other->g == job.g) {
            material->prepared.table = other->offset;
            return true;
        }
    }
    if (plan->subsurfaces.count == MOST_SUBSURFACES) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the scene's subsurface materials pass the limit of %d pairs of eta and g",
                         MOST_SUBSURFACES);
    }
    material->prepared.table = job.offset = plan_reserve(plan, sizeof(SubsurfaceTable));
    return array_push(&plan->subsurfaces, job, error);
}

static void plan_measured(TablePlan *plan, Material *material) {
    const Measurement *measurement = &plan->measurements[material->measurement];
    uint32_t *offset = &plan->measured_offsets[material->measurement];
    if (!*offset) {
        *offset = plan_reserve(plan, measured_table_plan(measurement).float_count * sizeof(float));
    }
    material->prepared.table = *offset;
    material->prepared.parts |= measurement->symmetry == MEASURED_ISOTROPIC ? 0 : PART_ANISOTROPIC;
}

static bool plan_material(TablePlan *plan, Material *material, Error *error) {
    if (plan->float_count > MOST_FLOATS) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the tables of the scene's coated and measured materials pass 1 GiB");
    }
    if (material->prepared.parts & PART_COAT) {
        return plan_coat(plan, material, error);
    }
    if (material->prepared.parts & PART_MEASURED) {
        plan_measured(plan, material);
    }
    if (material->prepared.parts & PART_SUBSURFACE) {
        return plan_subsurface(plan, material, error);
    }
    return !(material->prepared.parts & PART_PRINCIPLED) || plan_principled(plan, material, error);
}

static void fill_coat(void *context, size_t index) {
    const TablePlan *plan = context;
    const CoatJob *job = &plan->coats.items[index];
    coat_table_fill((CoatTable *)(plan->tables + job->offset), &job->coat);
}

static void fill_coat_tally(void *context, size_t index) {
    const TablePlan *plan = context;
    const CoatJob *job = &plan->coats.items[index / COAT_WALK_COSINES];
    if (job->coat.parts) {
        const int share = (int)((uint64_t)job->walks * SCENE_WALKS / plan->walks);
        coat_tally_fill((WalkedCoatTable *)(plan->tables + job->offset), &job->coat,
                        (int)(index % COAT_WALK_COSINES),
                        clamp_int(share, LEAST_WALKS, job->walks));
    }
}

static void fill_subsurface(void *context, size_t index) {
    const TablePlan *plan = context;
    const SubsurfaceJob *job = &plan->subsurfaces.items[index];
    subsurface_table_fill((SubsurfaceTable *)(plan->tables + job->offset), job->eta, job->g);
}

static void fill_measured(void *context, size_t index) {
    const TablePlan *plan = context;
    if (plan->measured_offsets[index]) {
        measured_table_fill((MeasuredTable *)(plan->tables + plan->measured_offsets[index]),
                            &plan->measurements[index]);
    }
}

static void fill_principled_row(void *context, size_t index) {
    const TablePlan *plan = context;
    const int row = (int)index;
    if (!(plan->rows >> row & 1)) {
        return;
    }
    PrincipledTables *shared = (PrincipledTables *)(plan->tables + plan->principled);
    schlick_albedo_fill(&shared->head_on, &shared->grazing, row);
    if (plan->principled_parts & PART_SHEEN) {
        sheen_albedo_fill(&shared->sheen, row);
    }
    for (size_t i = 0; i < plan->glasses.count; i++) {
        const GlassJob job = plan->glasses.items[i];
        GlassTables *glass = (GlassTables *)(plan->tables + job.offset);
        glass_albedo_fill(&glass->entering, job.eta, row);
        glass_albedo_fill(&glass->leaving, 1.0f / job.eta, row);
    }
}

static void fill_brushed_row(void *context, size_t index) {
    const TablePlan *plan = context;
    BrushedTables *shared = (BrushedTables *)(plan->tables + plan->principled);
    brushed_albedo_fill(&shared->brushed, (int)index / BRUSHED_STRENGTHS,
                        (int)index % BRUSHED_STRENGTHS);
}

static void plan_fill(TablePlan *plan) {
    decodings_fill(plan->tables);
    parallel_for(plan->coats.count, fill_coat, plan);
    parallel_for(plan->coats.count * COAT_WALK_COSINES, fill_coat_tally, plan);
    parallel_for(plan->subsurfaces.count, fill_subsurface, plan);
    if (plan->principled_parts) {
        parallel_for(ALBEDO_TABLE_SIZE, fill_principled_row, plan);
    }
    if (plan->principled_parts & PART_BRUSHED) {
        parallel_for((size_t)BRUSHED_ROUGHNESSES * BRUSHED_STRENGTHS, fill_brushed_row, plan);
    }
}

float *material_tables_make(const Scene *scene, Material *materials, const bool *used,
                            size_t *float_count, Error *error) {
    const size_t material_count = scene->materials.count;
    TablePlan plan = {.measurements = scene->measurements.items,
                      .measured_offsets =
                          memory_zeroed(scene->measurements.count, sizeof(uint32_t), error),
                      .float_count = DECODING_FLOATS};
    for (size_t i = 0; i < material_count; i++) {
        const Parts parts = materials[i].prepared.parts;
        plan.principled_parts |= used[i] && (parts & PART_PRINCIPLED) ? parts : 0;
    }
    if (plan.principled_parts) {
        plan.principled =
            plan_reserve(&plan, plan.principled_parts & PART_BRUSHED ? sizeof(BrushedTables)
                                                                     : sizeof(PrincipledTables));
    }
    bool planned = plan.measured_offsets != NULL;
    for (size_t i = 0; i < material_count && planned; i++) {
        planned = !used[i] || plan_material(&plan, &materials[i], error);
    }
    plan.tables = planned ? memory_zeroed(plan.float_count, sizeof(float), error) : NULL;
    if (plan.tables) {
        plan_fill(&plan);
        parallel_for(scene->measurements.count, fill_measured, &plan);
    }
    *float_count = plan.float_count;
    tdestroy(plan.grids, free);
    array_free(&plan.coats);
    array_free(&plan.glasses);
    array_free(&plan.subsurfaces);
    free(plan.measured_offsets);
    return plan.tables;
}
