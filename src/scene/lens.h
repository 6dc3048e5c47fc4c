/* From a lens's prescription to what transport traces: focusing, and the exit pupil. */
#pragma once

#include "base/error.h"
#include "kernel/lens_types.h"

/* One surface, in millimetres. */
typedef struct LensRow {
    double radius;    /* Positive if it bulges towards the scene; 0 if it is flat. */
    double thickness; /* To the next surface. */
    double index;     /* Behind it. */
    double diameter;
} LensRow;

typedef struct LensDesign {
    LensRow rows[LIMIT_LENS_SURFACES]; /* From the scene inwards. Air lies behind the last. */
    uint32_t row_count;
    uint32_t stop;         /* NO_INDEX leaves it to the rim that a distant point fills first. */
    double focus_distance; /* From the film. */
    double film_diagonal;
} LensDesign;

/* The pinhole camera that a lens is like near its axis. */
typedef struct LensFigures {
    double focal_length;   /* The film's millimetres for a slope of 1. */
    double pupil_distance; /* From the film to the entrance pupil. */
    double transmission;   /* The irradiance of the film's middle under a radiance of 1. */
} LensFigures;

/* Leaves the aperture's picture as it is. Fails if the lens cannot focus there, or is dark. */
bool lens_prepare(const LensDesign *design, Lens *lens, LensFigures *figures, Error *error);
