/* Sets of primitives that are hard on a BVH. A primitive's tag holds its index. */
#pragma once

#include "accel/bvh.h"
#include "base/memory.h"

typedef ARRAY(Primitive) Shapes;

void shapes_add_triangle(Shapes *shapes, Vec3 a, Vec3 b, Vec3 c);

/* Uniform in the cube from -1 to 1. */
Vec3 random_point(uint64_t *seed);

/* Small triangles in that cube, with some long thin ones and some large ones, all scaled. */
Shapes shapes_soup(size_t count, float scale, uint64_t seed);

Bvh shapes_build(const Shapes *shapes);
