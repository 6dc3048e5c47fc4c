/* The boxes of a triangle's two pieces. They allow for rounding, so together they enclose it. */
#pragma once

#include "accel/box.h"
#include "kernel/geometry/bvh_types.h"

typedef struct Corners {
    Float4 at[3];
} Corners;

static inline Corners corners_of(const Primitive *primitive) {
    Vec3 corners[3];
    primitive_corners(primitive, corners);
    return (Corners){{float4_from(corners[0]), float4_from(corners[1]), float4_from(corners[2])}};
}

static inline Box edge_crossing(Float4 a, Float4 b, float fraction) {
    const float relative_error = 4.0f * FLT_EPSILON;
    const Float4 point = a + (b - a) * fraction;
    const Float4 error = (float4_max(a, -a) + float4_max(b, -b)) * relative_error + FLT_MIN;
    return box_make(error - point, error + point);
}

/* Of the part of the triangle within `box`. A piece that does not exist has an empty box. */
static inline void triangle_cut(const Corners *corners, Box box, int axis, float plane,
                                Box pieces[2]) {
    Box below = box_empty();
    Box above = box_empty();
    UNROLL
    for (int i = 0; i < 3; i++) {
        const Float4 *a = &corners->at[i];
        const Float4 *b = &corners->at[(i + 1) % 3];
        const float from = (*a)[axis];
        const float to = (*b)[axis];
        if (from < plane) {
            below = box_union(below, box_of_point(*a));
        } else {
            above = box_union(above, box_of_point(*a));
        }
        if ((from < plane) != (to < plane)) {
            const Box crossing = edge_crossing(*a, *b, (plane - from) / (to - from));
            below = box_union(below, crossing);
            above = box_union(above, crossing);
        }
    }
    const Int4 on_axis = (Int4){0, 1, 2, 3} == axis;
    const Float4 far = float4_all(FLT_MAX);
    below = box_intersection(below, box_make(far, float4_select(on_axis, float4_all(plane), far)));
    above = box_intersection(above, box_make(float4_select(on_axis, float4_all(-plane), far), far));
    pieces[0] = box_intersection(below, box);
    pieces[1] = box_intersection(above, box);
}
