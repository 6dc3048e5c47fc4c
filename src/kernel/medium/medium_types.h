/* Media, and the volumes of those that vary from place to place or glow. */
#pragma once

#include "math/affine.h"
#include "math/rgb.h"

typedef enum MediumKind {
    MEDIUM_PLAIN,       /* The same everywhere, and dark. All other kinds have a Volume. */
    MEDIUM_GLOWING,     /* The same everywhere. */
    MEDIUM_GRID,        /* One density multiplies both coefficients. */
    MEDIUM_COLOUR_GRID, /* Three densities multiply `sigma_a`, and three more `sigma_s`. */
    MEDIUM_CLOUD,       /* The density is pbrt's formula of noise. */
} MediumKind;

/* With the Henyey-Greenstein phase function. Coefficients are per world unit, at density 1. */
typedef struct Medium {
    alignas(16) Rgb sigma_a;
    float g;
    Rgb sigma_s;
    uint16_t kind; /* A MediumKind. */
    uint16_t volume;
} Medium;

INLINE bool medium_varies(const Medium *medium) {
    return medium->kind > MEDIUM_GLOWING;
}

/* A brick spans 8 voxels a side. It repeats its neighbours' first values, so that a blend reads one
 * brick alone. Its channels follow one another, each with x running fastest. */
enum {
    BRICK_SHIFT = 3,
    BRICK_SIDE = 1 << BRICK_SHIFT,
    BRICK_ROW = BRICK_SIDE + 1,
    BRICK_SLICE = BRICK_ROW * BRICK_ROW,
    BRICK_VALUES = BRICK_SLICE * BRICK_ROW,
    GRID_MOST_CHANNELS = 6,
};

/* An item of `bricks` is an index into `voxels`. With this bit, a channel is a single value. */
#define BRICK_UNIFORM 0x80000000U

/* Values at the whole coordinates from 0 to `size`, both included, blended trilinearly. */
typedef struct VoxelGrid {
    Affine from_box;
    uint32_t size[3];
    uint32_t first_brick;
    uint32_t channels; /* 0 if there is no such grid. */
    float largest;
} VoxelGrid;

INLINE uint32_t grid_cells_along(uint32_t size, uint32_t shift) {
    return ((size - 1) >> shift) + 1;
}

/* The bounds of the density in one cell. Times a medium's coefficients, they bound extinction. */
typedef struct Majorant {
    alignas(8) float low;
    float high;
} Majorant;

typedef struct Cloud {
    float density, wispiness, frequency;
} Cloud;

/* The colours of a blackbody, at temperatures that rise by equal factors. */
enum {
    BLACKBODY_COLOURS = 1024
};
#define BLACKBODY_COLDEST 400.0f /* It gives under 1e-12 of its peak to the eye. */
#define BLACKBODY_STEPS_PER_OCTAVE 100.0f

typedef struct Volume {
    Affine to_box;     /* From the world. The medium is empty outside the unit cube. */
    Affine from_box;   /* To the medium's own space. */
    VoxelGrid density; /* A cloud has no values, but its majorants are laid out by this. */
    uint32_t first_majorant, cell_shift; /* Cells are 2^cell_shift of those voxels a side. */
    /* Radiance is `emission`, times `glow` and the blackbody of `temperature` if they exist. */
    Rgb emission;
    float temperature_offset, temperature_scale;
    VoxelGrid glow, temperature;
    Cloud cloud;
} Volume;
