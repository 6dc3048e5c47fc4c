/* What is left of a picture's error, by the cells of adaptive sampling. */
#pragma once

#include "base/error.h"
#include "kernel/film/film_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The expected squared error of each pixel of a part of the film. */
typedef struct ErrorMap {
    const float *values;
    Rect area;
    bool is_filtered; /* It is the denoiser's forecast, not the gap between the film's halves. */
} ErrorMap;

/* The same by cells, which is all that planning reads. */
typedef struct CellErrors {
    float *means; /* For each of the film's cells. */
    Rect area;
    bool is_filtered;
    double mean; /* Over `area`. */
} CellErrors;

/* The map lies within the film. A cell beyond it, as in the filter's halo, takes the error of the
 * nearest. Free `cells->means` afterwards. */
bool cell_errors_create(Rect film_area, const ErrorMap *errors, CellErrors *cells, Error *error);

#ifdef __cplusplus
}
#endif
