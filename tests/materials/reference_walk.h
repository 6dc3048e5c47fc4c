/* A layered material by brute force, one photon at a time, as pbrt defines it. It shares no code
 * with the BSDFs or their tables: facets are drawn from the whole distribution and weighted. */
#pragma once

#include "kernel/material/material_types.h"

typedef struct Photon {
    Vec3 direction;
    float weight;
} Photon;

/* For constant inputs, roughness given as alpha, and the red channel. `wo` is above the surface. */
Photon reference_walk(const Material *material, Vec3 wo, uint64_t *random);
