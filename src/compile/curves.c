/* A segment gets as many pieces as keep it true to its shape and its boxes tight. Where a shape has
 * too many segments for that, they share a budget, and the larger ones get more. */
#include "compile/curves.h"

#include <sys/param.h>

#include "base/parallel.h"
#include "compile/compile.h"
#include "math/matrix.h"

enum {
    PIECES_PER_SEGMENT = 5, /* The budget: about 75 bytes each, with the tree. */
    SPARE_PIECES = 1000000, /* On top of that, shared equally by the shapes. */
    SHAPE_COST = 2,         /* In pieces: a shape's surface, and the space that it may need. */
    MOST_PIECES = 256,      /* Of one segment. */
    WRITE_TASKS = 64,
    LEAST_TASK_SEGMENTS = 1024,
};

/* How far a piece may stray from the curve, as shares of its width and of its length. */
#define STRAY_BY_WIDTH 0.05f
#define STRAY_BY_LENGTH 0.001f
#define WIDTHS_PER_PIECE 6.0f /* The box round a longer diagonal piece is mostly empty. */
#define TWIST_PER_PIECE 0.1f  /* In radians. */
#define LEAST_MITRE_COSINE 0.5f

static const Vec3 *segment_normals(const Scene *scene, const CurveRun *run, uint32_t segment) {
    return run->type == CURVE_RIBBON
               ? &scene->ribbon_normals.items[run->first_normal + 2 * (size_t)segment]
               : NULL;
}

static float angle_between(Vec3 a, Vec3 b) {
    return atan2f(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

typedef struct SegmentNeed {
    float pieces; /* From 1 to MOST_PIECES, and whole. */
    float root_size;
} SegmentNeed;

/* A chord over 1 / n of a curve strays by at most its second derivative over 8 n^2. */
static SegmentNeed segment_need(const Scene *scene, const CurveRun *run, uint32_t index) {
    const CurveSegment *segment = &scene->curve_segments.items[run->first + index];
    const Vec3 *p = segment->points;
    const Vec3 legs[3] = {vec3_sub(p[1], p[0]), vec3_sub(p[2], p[1]), vec3_sub(p[3], p[2])};
    const float length = vec3_length(legs[0]) + vec3_length(legs[1]) + vec3_length(legs[2]);
    const float width = max_float(segment->widths[0], segment->widths[1]);
    if (!(length > 0.0f && length < FLT_MAX && width > 0.0f)) {
        return (SegmentNeed){1.0f, 0.0f};
    }
    const float bend = 6.0f * max_float(vec3_length(vec3_sub(legs[1], legs[0])),
                                        vec3_length(vec3_sub(legs[2], legs[1])));
    const float stray = min_float(STRAY_BY_WIDTH * width, STRAY_BY_LENGTH * length);
    const Vec3 *normals = segment_normals(scene, run, index);
    const float for_twist = normals ? angle_between(normals[0], normals[1]) / TWIST_PER_PIECE : 0;
    const float for_boxes = length / (WIDTHS_PER_PIECE * width);
    const float pieces = max_float(sqrtf(bend / (8.0f * stray)), max_float(for_twist, for_boxes));
    return (SegmentNeed){clamp_float(ceilf(pieces), 1.0f, MOST_PIECES), sqrtf(length)};
}

static uint32_t segment_pieces(const Scene *scene, const CurveRun *run, uint32_t index,
                               float thrift) {
    const SegmentNeed need = segment_need(scene, run, index);
    return (uint32_t)min_float(1.0f + floorf(thrift * need.root_size), need.pieces);
}

static CurveCut cut_plan(const Scene *scene, const CurveRun *run, size_t spare) {
    double wanted = 0, root_sizes = 0;
    for (uint32_t i = 0; i < run->count; i++) {
        const SegmentNeed need = segment_need(scene, run, i);
        wanted += need.pieces;
        root_sizes += need.root_size;
    }
    const double budget = (double)PIECES_PER_SEGMENT * run->count + (double)spare - SHAPE_COST;
    if (wanted <= budget) {
        return (CurveCut){(uint32_t)wanted, INFINITY};
    }
    CurveCut cut = {0, (float)((budget - run->count) / root_sizes)};
    for (uint32_t i = 0; i < run->count; i++) {
        cut.piece_count += segment_pieces(scene, run, i, cut.thrift);
    }
    return cut;
}

CurveCut *curve_cuts_plan(const Scene *scene, Error *error) {
    CurveCut *cuts = memory_zeroed(scene->shapes.count, sizeof *cuts, error);
    size_t runs = 0;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        runs += shape_is_curves(&scene->shapes.items[i]);
    }
    for (size_t i = 0; cuts && runs > 0 && i < scene->shapes.count; i++) {
        cuts[i] = cut_plan(scene, &scene->shapes.items[i].curves, SPARE_PIECES / runs);
    }
    return cuts;
}

bool curves_need_space(const Affine *transform) {
    return !affine_keeps_angles(transform) || affine_determinant(transform) < 0.0f;
}

/* No vector grows by more than this. Gershgorin's bound, which is exact for a plain scaling. */
static float largest_stretch(const Affine *m) {
    const Vec3 across =
        vec3_abs(vec3(vec3_dot(m->y, m->z), vec3_dot(m->z, m->x), vec3_dot(m->x, m->y)));
    return sqrtf(vec3_largest(vec3(vec3_dot(m->x, m->x) + across.y + across.z,
                                   vec3_dot(m->y, m->y) + across.z + across.x,
                                   vec3_dot(m->z, m->z) + across.x + across.y)));
}

/* Hair stands for a whole fibre, so that rays must not find the wall of a tube from inside. */
static bool material_has_hair(const Scene *scene, uint32_t index) {
    const Material *material = &scene->materials.items[index];
    return material->kind == MATERIAL_HAIR ||
           (material->kind == MATERIAL_MIX &&
            (material_has_hair(scene, material->mix.materials[0]) ||
             material_has_hair(scene, material->mix.materials[1])));
}

typedef struct CurveWriter {
    const Scene *scene;
    const CurveRun *run;
    const CurveTarget *target;
    Affine transform;
    Affine turn; /* To the space that tangents and normals are stored in. */
    float stretch, thrift;
    uint32_t form;
    uint32_t task_segments, first_pieces[WRITE_TASKS];
} CurveWriter;

/* A point between two pieces. */
typedef struct CurveJoint {
    Vec3 position, tangent; /* Before the transform. The tangent is unit, or zero. */
    float radius;
} CurveJoint;

static Vec3 point_between(Vec3 a, Vec3 b, float t) {
    return vec3_madd(a, 1.0f - t, vec3_scale(b, t));
}

/* De Casteljau's steps give the ends exactly, so segments that share a point still do. */
static CurveJoint joint_at(const CurveSegment *segment, float u) {
    const Vec3 *p = segment->points;
    const Vec3 legs[3] = {vec3_sub(p[1], p[0]), vec3_sub(p[2], p[1]), vec3_sub(p[3], p[2])};
    const Vec3 middle = point_between(p[1], p[2], u);
    const Vec3 early = point_between(point_between(p[0], p[1], u), middle, u);
    const Vec3 late = point_between(middle, point_between(p[2], p[3], u), u);
    const Vec3 rate =
        point_between(point_between(legs[0], legs[1], u), point_between(legs[1], legs[2], u), u);
    return (CurveJoint){point_between(early, late, u), vec3_unit_or_zero(rate),
                        0.5f * lerp_float(segment->widths[0], segment->widths[1], u)};
}

static uint32_t direction_store(const CurveWriter *writer, Vec3 direction) {
    const Vec3 turned = vec3_unit_or_zero(affine_vector(&writer->turn, direction));
    return direction_pack(vec3_dot(turned, turned) > 0.0f ? turned : vec3(0.0f, 0.0f, 1.0f));
}

/* At a cusp, or where control points coincide, the tangent says nothing of the piece. */
static uint32_t mitre_store(const CurveWriter *writer, Vec3 tangent, Vec3 chord) {
    return direction_store(writer, vec3_dot(tangent, chord) > LEAST_MITRE_COSINE ? tangent : chord);
}

/* The normal turns at an even rate; between opposite ones, about the tangent. */
static uint32_t normal_store(const CurveWriter *writer, const Vec3 normals[2], Vec3 tangent,
                             float u) {
    const Vec3 axis = vec3_unit_or_zero(vec3_cross(normals[0], normals[1]));
    const Vec3 aside =
        vec3_unit_or_zero(vec3_cross(vec3_dot(axis, axis) > 0.0f ? axis : tangent, normals[0]));
    const float angle = u * angle_between(normals[0], normals[1]);
    return direction_store(writer,
                           vec3_madd(normals[0], cosf(angle), vec3_scale(aside, sinf(angle))));
}

static Primitive piece_primitive(const CurveWriter *writer, const CurveJoint ends[2],
                                 uint32_t tag) {
    const Vec3 a = affine_point(&writer->transform, ends[0].position);
    const Vec3 b = affine_point(&writer->transform, ends[1].position);
    const Vec3 sizes = vec3(ends[0].radius * writer->stretch, ends[1].radius * writer->stretch,
                            float_from_bits(writer->form));
    const float reach = vec3_length(a) + vec3_length(b) + sizes.x + sizes.y;
    return reach < 0x1p48f ? primitive_make(a, b, sizes, tag)
                           : primitive_for_bounds(bounds_empty(), tag);
}

/* Returns how many pieces it has written, from `first` on. */
static uint32_t segment_write(const CurveWriter *writer, uint32_t index, uint32_t first) {
    const CurveTarget *target = writer->target;
    const CurveSegment *segment = &writer->scene->curve_segments.items[writer->run->first + index];
    const Vec3 *normals = segment_normals(writer->scene, writer->run, index);
    const uint32_t steps = segment_pieces(writer->scene, writer->run, index, writer->thrift);
    CurveJoint ends[2] = {[1] = joint_at(segment, 0.0f)};
    for (uint32_t step = 0; step < steps; step++) {
        const float u[2] = {(float)step / (float)steps, (float)(step + 1) / (float)steps};
        ends[0] = ends[1];
        ends[1] = joint_at(segment, u[1]);
        const Vec3 chord = vec3_unit_or_zero(vec3_sub(ends[1].position, ends[0].position));
        const uint32_t at = first + step;
        target->pieces[at] = (CurvePiece){{mitre_store(writer, ends[0].tangent, chord),
                                           mitre_store(writer, ends[1].tangent, chord)},
                                          (uint16_t)step,
                                          (uint16_t)steps,
                                          target->surface};
        for (int end = 0; normals && end < 2; end++) {
            target->ribbons[at].normals[end] = normal_store(writer, normals, chord, u[end]);
        }
        target->primitives[at] = piece_primitive(writer, ends, target->first_tag + at);
    }
    return steps;
}

static void segments_write(void *context, size_t first, size_t end) {
    const CurveWriter *writer = context;
    uint32_t piece = writer->first_pieces[first / writer->task_segments];
    for (size_t i = first; i < end; i++) {
        piece += segment_write(writer, (uint32_t)i, piece);
    }
}

void curves_write(const Scene *scene, const Shape *shape, const Affine *transform, CurveCut cut,
                  const CurveTarget *target) {
    const CurveRun *run = &shape->curves;
    const bool is_fibre = run->type == CURVE_TUBE && material_has_hair(scene, shape->material);
    const float stretch = largest_stretch(transform);
    const Affine shrunk = {vec3_scale(transform->x, 1.0f / stretch),
                           vec3_scale(transform->y, 1.0f / stretch),
                           vec3_scale(transform->z, 1.0f / stretch), vec3(0.0f, 0.0f, 0.0f)};
    CurveWriter writer = {
        .scene = scene,
        .run = run,
        .target = target,
        .transform = *transform,
        .turn = target->space ? affine_identity() : shrunk,
        .stretch = stretch,
        .thrift = cut.thrift,
        .form = (is_fibre ? CURVE_FLAT : run->type) |
                (target->space ? (target->space_index + 1) << CURVE_SPACE_SHIFT : 0),
        .task_segments = MAX(run->count / WRITE_TASKS + 1, LEAST_TASK_SEGMENTS),
    };
    if (target->space) {
        Matrix to_own = matrix_identity();
        (void)matrix_invert(matrix_from_affine(&shrunk), &to_own);
        *target->space = (CurveSpace){matrix_to_affine(to_own), shrunk};
    }
    for (uint32_t i = 0, piece = 0; i < run->count; i++) {
        if (i % writer.task_segments == 0) {
            writer.first_pieces[i / writer.task_segments] = piece;
        }
        piece += segment_pieces(scene, run, i, cut.thrift);
    }
    parallel_ranges(run->count, writer.task_segments, segments_write, &writer);
}
