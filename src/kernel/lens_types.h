/* A lens of spherical surfaces, made ready to trace. Lengths are in millimetres. The film is at
 * z = 0, and the scene lies along +z. */
#pragma once

#include "math/vec.h"

#define LENS_UNIT 0.001f /* The scene is in metres. */

enum {
    LIMIT_LENS_SURFACES = 128,
    PUPIL_RINGS = 128,
};

typedef struct LensSurface {
    alignas(16) float z; /* Of its vertex. */
    float curvature;     /* Positive if its centre is on the scene's side. */
    float index_ratio;   /* The index on the film's side over that on the scene's. */
    float rim;           /* Its radius across the axis. */
} LensSurface;

/* The exit pupil: the points of the rear vertex's plane through which a point of the film sees out.
 * This is for a point on +x. Pairs hold the value at the ring's inner and outer edge. */
typedef struct PupilRing {
    alignas(16) Vec2 centre; /* The x of an ellipse that holds the pupil. */
    Vec2 area;               /* Of the pupil itself. */
    Vec2 chief;              /* The x whose ray comes nearest to the middle of the stop. */
    float half_width, half_height;
} PupilRing;

typedef struct Lens {
    LensSurface surfaces[LIMIT_LENS_SURFACES]; /* From the film outwards. */
    PupilRing rings[PUPIL_RINGS];
    uint32_t surface_count, stop;
    float rings_per_length;
    float film_scale; /* From a camera's screen to the film. */
    float gain;       /* Gives the middle of the film a mean weight of 1. */
    /* A picture over the stop, with a mean of 1 within its rim. A width of 0 is a plain hole. */
    uint32_t aperture_width, aperture_height;
    float aperture_half_side;
} Lens;
