/* pbrt's `measured`. A measurement is a colour at each point of the unit square, which the density
 * of its visible normals carries to a half vector. Sampling warps a point twice: by the brightness
 * of those colours, and then by that density.
 *
 * Dupuy and Jakob 2018, An Adaptive Parameterization for Efficient Material Acquisition and
 * Rendering. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"

#define MEASURED_LEAST_AREA 1e-6f

/* The host fills it, and what its offsets lead to. Slices run through the polar angles first. */
typedef struct MeasuredTable {
    MeasuredGrid ndf, projected_area;                      /* One slice each. */
    MeasuredGrid visible_normals, brightness;              /* Densities. */
    MeasuredGrid colour;                                   /* A plane for each channel. */
    MeasuredGrid albedo;                                   /* The same, of one node. */
    uint32_t polars, polar_count, azimuths, azimuth_count; /* Offsets of rising angles. */
    MeasuredSymmetry symmetry;
    uint32_t float_count;
} MeasuredTable;

/* A place between two of a list of angles. */
typedef struct AngleStep {
    uint32_t index;
    float blend;
} AngleStep;

INLINE const MeasuredTable *measured_table(const ShadingView *view, const Bsdf *bsdf) {
    const MeasuredTable *table = (const MeasuredTable *)&AT(view->tables, bsdf->table);
    CHECK_SPAN(view->tables, bsdf->table, table->float_count);
    return table;
}

INLINE GridSlice measured_slice(const MeasuredTable *table, const MeasuredGrid *grid,
                                SliceBlend blend) {
    const GridSlice slice = {(const float *)table, table->float_count, LOAD(*grid), blend};
    return slice;
}

/* Of a grid that has one slice. */
INLINE float measured_lookup(const MeasuredTable *table, const MeasuredGrid *grid, Vec2 point) {
    const SliceBlend only = {0, 0, 0, 0.0f, 0.0f};
    const GridSlice slice = measured_slice(table, grid, only);
    return slice_value(&slice, 0, grid_cell(slice.grid, point));
}

INLINE float polar_angle_of(Vec3 w) {
    return atan2f(sqrtf(fmaf(w.x, w.x, square(w.y))), w.z);
}

/* The unit square crowds directions near the normal. */
INLINE Vec2 measured_point(float polar, float azimuth) {
    const float turns = fmaf(azimuth, 0.5f * INV_PI, 0.5f);
    return vec2(safe_sqrt(2.0f * INV_PI * polar), turns - floorf(turns));
}

INLINE AngleStep angle_step(const float *angles, uint32_t count, float angle) {
    AngleStep step = {0, 0.0f};
    while (step.index + 2 < count && angles[step.index + 1] <= angle) {
        step.index++;
    }
    if (count > 1) {
        const float start = angles[step.index];
        step.blend = saturate_float((angle - start) / (angles[step.index + 1] - start));
    }
    return step;
}

/* What depends on wo alone. pbrt sees the back of a surface through a point reflection, which in
 * the Bsdf's frame mirrors x. */
OUTLINE MeasuredView measured_view(const MeasuredTable *table, Vec3 wo, bool from_behind) {
    MeasuredView view;
    view.mirror = vec2(from_behind ? -1.0f : 1.0f, 1.0f);
    /* A symmetric sample was measured where y is negative, or where x is too. */
    if (table->symmetry == MEASURED_HALF_TURN || table->symmetry == MEASURED_MIRRORED) {
        view.mirror.y = -copysignf(1.0f, wo.y);
        view.mirror.x = table->symmetry == MEASURED_MIRRORED ? -copysignf(1.0f, wo.x)
                                                             : view.mirror.x * view.mirror.y;
    }
    const float polar = polar_angle_of(wo);
    const float azimuth = atan2f(wo.y * view.mirror.y, wo.x * view.mirror.x);
    const float *floats = (const float *)table;
    const AngleStep down = angle_step(floats + table->polars, table->polar_count, polar);
    const AngleStep round = angle_step(floats + table->azimuths, table->azimuth_count, azimuth);
    view.blend.first = round.index * table->polar_count + down.index;
    view.blend.polar_step = table->polar_count > 1;
    view.blend.azimuth_step = (uint16_t)(table->azimuth_count > 1 ? table->polar_count : 0);
    view.blend.polar = down.blend;
    view.blend.azimuth = round.blend;
    view.turn = table->symmetry == MEASURED_ISOTROPIC ? azimuth : 0.0f;
    const float area =
        measured_lookup(table, &table->projected_area, measured_point(polar, azimuth));
    view.gain = 0.25f / max_float(area, MEASURED_LEAST_AREA);
    return view;
}

INLINE void measured_set_up(const ShadingSite *site, Bsdf *bsdf) {
    const MeasuredTable *table = measured_table(site->view, bsdf);
    const bool from_behind = vec3_dot(bsdf->frame.z, site->point->shading_normal) < 0.0f;
    bsdf->measured = measured_view(table, bsdf->wo, from_behind);
    const GridSlice albedo = measured_slice(table, &table->albedo, bsdf->measured.blend);
    bsdf->albedo =
        rgb(slice_number(&albedo, 0, 0), slice_number(&albedo, 1, 0), slice_number(&albedo, 2, 0));
}

OUTLINE BsdfValue measured_eval(const MeasuredTable *table, MeasuredView view, Vec3 wo, Vec3 wi) {
    if (!(wi.z > 0.0f)) {
        return bsdf_value_none();
    }
    const Vec3 half = vec3_normalize(vec3_add(wo, wi));
    const float polar = polar_angle_of(half);
    const Vec2 point =
        measured_point(polar, atan2f(half.y * view.mirror.y, half.x * view.mirror.x) - view.turn);
    const GridSlice normals = measured_slice(table, &table->visible_normals, view.blend);
    const UnwarpedPoint source = density_unwarp(&normals, point);

    const GridSlice colours = measured_slice(table, &table->colour, view.blend);
    const GridCell cell = grid_cell(colours.grid, source.u);
    /* What was measured outside the gamut has negative parts. */
    const Rgb colour = rgb(max_float(slice_value(&colours, 0, cell), 0.0f),
                           max_float(slice_value(&colours, 1, cell), 0.0f),
                           max_float(slice_value(&colours, 2, cell), 0.0f));
    const float ndf = max_float(measured_lookup(table, &table->ndf, point), 0.0f);

    const GridSlice bright = measured_slice(table, &table->brightness, view.blend);
    const float density =
        max_float(slice_value(&bright, DENSITY_VALUES, cell), 0.0f) * grid_cell_count(bright.grid);
    const float sine = sqrtf(fmaf(half.x, half.x, square(half.y)));
    const float jacobian = max_float(2.0f * square(PI) * point.x * sine, MEASURED_LEAST_AREA) *
                           max_float(4.0f * vec3_dot(wo, half), MEASURED_LEAST_AREA);
    return bsdf_value(rgb_scale(colour, ndf * view.gain), density * source.density / jacobian);
}

/* The result may lie below the horizon. */
OUTLINE Vec3 measured_direction(const MeasuredTable *table, MeasuredView view, Vec3 wo, Vec2 u) {
    NO_UNROLL
    for (int pass = 0; pass < 2; pass++) {
        const GridSlice density =
            measured_slice(table, pass ? &table->visible_normals : &table->brightness, view.blend);
        u = density_warp(&density, u);
    }
    const float polar = 0.5f * PI * square(u.x), azimuth = fmaf(2.0f * PI, u.y, view.turn - PI);
    const float sine = sinf(polar);
    return reflect_about(wo,
                         vec3_normalize(vec3(sine * cosf(azimuth) * view.mirror.x,
                                             sine * sinf(azimuth) * view.mirror.y, cosf(polar))));
}

INLINE LobeSample measured_sample(const ShadingView *view, const Bsdf *bsdf, Vec2 u) {
    const Vec3 wi = measured_direction(measured_table(view, bsdf), bsdf->measured, bsdf->wo, u);
    return lobe_direction(wi, wi.z > 0.0f);
}
