/* Cuts curves into the straight pieces that are traced. */
#pragma once

#include "kernel/geometry/bvh_types.h"
#include "scene/scene.h"

/* How the segments of one shape are cut. It does not depend on where the shape is placed. */
typedef struct CurveCut {
    uint32_t piece_count;
    float thrift; /* The most pieces after a segment's first, over the root of its size. */
} CurveCut;

/* One for each of the scene's shapes, or NULL. The caller frees them. */
CurveCut *curve_cuts_plan(const Scene *scene, Error *error);

/* Whether curves under this transform are no longer round, or change hands. */
bool curves_need_space(const Affine *transform);

/* Where one copy of a shape's pieces go. */
typedef struct CurveTarget {
    Primitive *primitives;
    CurvePiece *pieces;
    RibbonPiece *ribbons; /* NULL for other types. */
    CurveSpace *space;    /* NULL unless `curves_need_space`. */
    uint32_t space_index, surface, first_tag;
} CurveTarget;

/* `transform` must have an inverse. */
void curves_write(const Scene *scene, const Shape *shape, const Affine *transform, CurveCut cut,
                  const CurveTarget *target);
