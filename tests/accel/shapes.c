#include "shapes.h"

#include "support/support.h"

void shapes_add_triangle(Shapes *shapes, Vec3 a, Vec3 b, Vec3 c) {
    Error error;
    const Primitive triangle = primitive_make(a, b, c, (uint32_t)shapes->count);
    assert_succeeds(array_push(shapes, triangle, &error), &error);
}

Vec3 random_point(uint64_t *seed) {
    const float x = random_float(seed);
    const float y = random_float(seed);
    const float z = random_float(seed);
    return vec3_madd(vec3(x, y, z), 2.0f, vec3(-1.0f, -1.0f, -1.0f));
}

Shapes shapes_soup(size_t count, float scale, uint64_t seed) {
    const float small = 0.02f;
    Shapes shapes = {0};
    for (size_t i = 0; i < count; i++) {
        const Vec3 a = vec3_scale(random_point(&seed), 1.0f - small);
        const Vec3 b = i % 50 == 0 ? random_point(&seed) : vec3_madd(random_point(&seed), small, a);
        const Vec3 c =
            i % 500 == 0 ? random_point(&seed) : vec3_madd(random_point(&seed), small, a);
        shapes_add_triangle(&shapes, vec3_scale(a, scale), vec3_scale(b, scale),
                            vec3_scale(c, scale));
    }
    return shapes;
}

Bvh shapes_build(const Shapes *shapes) {
    Bvh bvh;
    Error error;
    assert_succeeds(bvh_build(shapes->items, shapes->count, &bvh, &error), &error);
    return bvh;
}
