/* Lays a measurement out for the kernel, with the integrals that sampling it needs. */
#include "compile/material/quadrature.h"
#include "compile/material/tables.h"

enum {
    ALBEDO_SAMPLES = 233,
    CHANNELS = 3,
    ROW_FLOATS = 4, /* Tables start on rows of 16 bytes. */
};

static uint32_t table_extend(MeasuredTable *table, size_t floats) {
    const uint32_t offset = table->float_count;
    table->float_count += (uint32_t)((floats + ROW_FLOATS - 1) / ROW_FLOATS * ROW_FLOATS);
    return offset;
}

static MeasuredGrid table_add_grid(MeasuredTable *table, MeasuredPlanes nodes, size_t slice_floats,
                                   size_t slices) {
    return (MeasuredGrid){table_extend(table, slice_floats * slices), (uint32_t)slice_floats,
                          nodes.columns, nodes.rows};
}

static size_t density_floats(MeasuredPlanes nodes) {
    return DENSITY_OVER_ROWS * measured_plane_floats(nodes) + nodes.rows;
}

MeasuredTable measured_table_plan(const Measurement *measurement) {
    const size_t views = measurement_view_count(measurement);
    const MeasuredPlanes ndf = measurement->ndf, area = measurement->projected_area;
    const MeasuredPlanes normals = measurement->visible_normals, colours = measurement->colours;
    MeasuredTable table = {.polar_count = measurement->polar_count,
                           .azimuth_count = measurement->azimuth_count,
                           .symmetry = measurement->symmetry,
                           .float_count = sizeof table / sizeof(float)};
    table.polars = table_extend(&table, table.polar_count);
    table.azimuths = table_extend(&table, table.azimuth_count);
    table.ndf = table_add_grid(&table, ndf, measured_plane_floats(ndf), 1);
    table.projected_area = table_add_grid(&table, area, measured_plane_floats(area), 1);
    table.visible_normals = table_add_grid(&table, normals, density_floats(normals), views);
    table.brightness = table_add_grid(&table, colours, density_floats(colours), views);
    table.colour =
        table_add_grid(&table, colours, CHANNELS * measured_plane_floats(colours), views);
    table.albedo = table_add_grid(&table, (MeasuredPlanes){NULL, 1, 1}, CHANNELS, views);
    return table;
}

static float *table_slice(MeasuredTable *table, MeasuredGrid grid, size_t view) {
    return (float *)table + grid.offset + view * grid.slice_floats;
}

/* Fills the planes of integrals from that of values, and returns the whole. */
static double density_integrate(float *slice, MeasuredGrid grid) {
    const size_t nodes = (size_t)grid.columns * grid.rows;
    double whole = 0.0, previous = 0.0;
    for (size_t row = 0; row < grid.rows; row++) {
        const float *values = slice + row * grid.columns;
        float *along = slice + DENSITY_ALONG_ROWS * nodes + row * grid.columns;
        double sum = 0.0;
        for (size_t column = 1; column < grid.columns; column++) {
            sum += 0.5 * ((double)values[column - 1] + values[column]);
            along[column] = (float)sum;
        }
        whole += row > 0 ? 0.5 * (previous + sum) : 0.0;
        slice[DENSITY_OVER_ROWS * nodes + row] = (float)whole;
        previous = sum;
    }
    return whole;
}

/* A slice that is 0 throughout becomes uniform. */
static void density_finish(float *slice, MeasuredGrid grid) {
    double whole = density_integrate(slice, grid);
    if (whole < FLT_MIN) {
        for (size_t i = 0; i < (size_t)grid.columns * grid.rows; i++) {
            slice[i] = 1.0f;
        }
        whole = density_integrate(slice, grid);
    }
    for (size_t i = 0; i < grid.slice_floats; i++) {
        slice[i] = (float)(slice[i] / whole);
    }
}

static void fill_view(MeasuredTable *table, const Measurement *measurement, size_t view) {
    const size_t normal_nodes = measured_plane_floats(measurement->visible_normals);
    float *normals = table_slice(table, table->visible_normals, view);
    memcpy(normals, measurement->visible_normals.values + view * normal_nodes,
           normal_nodes * sizeof(float));
    density_finish(normals, table->visible_normals);

    const size_t nodes = measured_plane_floats(measurement->colours);
    const float *colours = measurement->colours.values + view * CHANNELS * nodes;
    memcpy(table_slice(table, table->colour, view), colours, CHANNELS * nodes * sizeof(float));
    float *brightness = table_slice(table, table->brightness, view);
    for (size_t i = 0; i < CHANNELS * nodes; i++) {
        brightness[i % nodes] += max_float(colours[i], 0.0f);
    }
    density_finish(brightness, table->brightness);
}

static Rgb albedo_from(const MeasuredTable *table, float polar, float azimuth) {
    const float cosine = max_float(cosf(polar), TABLE_LEAST_COSINE);
    const float sine = complement_root(cosine);
    const Vec3 wo = vec3(sine * cosf(azimuth), sine * sinf(azimuth), cosine);
    const MeasuredView view = measured_view(table, wo, false);
    Rgb sum = rgb_grey(0.0f);
    for (int i = 0; i < ALBEDO_SAMPLES; i++) {
        const Vec2 u = vec2(stratum_centre(i, ALBEDO_SAMPLES), kronecker(i, 0));
        const BsdfValue lobe =
            measured_eval(table, view, wo, measured_direction(table, view, wo, u));
        sum = rgb_madd(lobe.value, lobe.pdf >= FLT_MIN ? 1.0f / lobe.pdf : 0.0f, sum);
    }
    return rgb_saturate(rgb_scale(sum, 1.0f / ALBEDO_SAMPLES));
}

void measured_table_fill(MeasuredTable *table, const Measurement *measurement) {
    *table = measured_table_plan(measurement);
    float *floats = (float *)table;
    memcpy(floats + table->polars, measurement->polars, table->polar_count * sizeof(float));
    memcpy(floats + table->azimuths, measurement->azimuths, table->azimuth_count * sizeof(float));
    memcpy(floats + table->ndf.offset, measurement->ndf.values,
           table->ndf.slice_floats * sizeof(float));
    memcpy(floats + table->projected_area.offset, measurement->projected_area.values,
           table->projected_area.slice_floats * sizeof(float));
    const size_t views = measurement_view_count(measurement);
    for (size_t view = 0; view < views; view++) {
        fill_view(table, measurement, view);
    }
    for (size_t view = 0; view < views; view++) {
        const Rgb albedo = albedo_from(table, measurement->polars[view % table->polar_count],
                                       measurement->azimuths[view / table->polar_count]);
        memcpy(table_slice(table, table->albedo, view), &albedo, sizeof albedo);
    }
}
