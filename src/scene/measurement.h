/* The reflectance of a real sample, in the form that kernel/bsdf/measured.h describes. */
#pragma once

#include "kernel/material/material_types.h"

/* Nodes over the unit square, row by row, at least 2 each way. It owns `values`. */
typedef struct MeasuredPlanes {
    float *values;
    uint32_t columns, rows;
} MeasuredPlanes;

/* All numbers are finite, and only colours may be negative. */
typedef struct Measurement {
    float *polars, *azimuths; /* Owned. The rising angles that it was seen from. */
    uint32_t polar_count, azimuth_count;
    MeasuredSymmetry symmetry;
    MeasuredPlanes ndf, projected_area;
    MeasuredPlanes visible_normals; /* A plane for each view, through the polar angles first. */
    MeasuredPlanes colours;         /* Red, green and blue planes for each view. */
} Measurement;

static inline size_t measured_plane_floats(MeasuredPlanes planes) {
    return (size_t)planes.columns * planes.rows;
}

static inline size_t measurement_view_count(const Measurement *measurement) {
    return (size_t)measurement->polar_count * measurement->azimuth_count;
}

void measurement_free(Measurement *measurement);
