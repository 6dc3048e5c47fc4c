#include "import/pbrt/curves.h"

#include "import/pbrt/materials.h"
#include "import/pbrt/transforms.h"
#include "scene/scene_limits.h"

/* The weights of a segment's control points in each of the four of a cubic Bezier curve. */
typedef struct CurveBasis {
    const char *name;
    int degree, stride;
    double sixths[4][4];
} CurveBasis;

static const CurveBasis bases[] = {
    {"bezier", 3, 3, {{6, 0, 0, 0}, {0, 6, 0, 0}, {0, 0, 6, 0}, {0, 0, 0, 6}}},
    {"bezier", 2, 2, {{6, 0, 0}, {2, 4, 0}, {0, 4, 2}, {0, 0, 6}}},
    {"bspline", 3, 1, {{1, 4, 1, 0}, {0, 4, 2, 0}, {0, 2, 4, 0}, {0, 1, 4, 1}}},
    {"bspline", 2, 1, {{3, 3, 0}, {1, 5, 0}, {0, 5, 1}, {0, 3, 3}}},
};

/* One statement. */
typedef struct Strand {
    const CurveBasis *basis;
    CurveType type;
    const double *points, *normals;
    size_t segment_count;
    float widths[2];
} Strand;

/* As pbrt does, a strand with a fault is reported and left out. Evaluates to false. */
#define strand_refuse(statement, format, ...)                                                      \
    (statement_warning(statement, format ": the curve is left out", __VA_ARGS__) && false)

static CurveType read_type(Statement *statement) {
    const char *type = statement_string(statement, "type", "flat");
    if (strcmp(type, "flat") == 0) {
        return CURVE_FLAT;
    }
    if (strcmp(type, "ribbon") == 0) {
        return CURVE_RIBBON;
    }
    if (strcmp(type, "cylinder") != 0) {
        statement_warning(statement, "the curve type \"%s\" is unknown: using \"cylinder\"", type);
    }
    return CURVE_TUBE;
}

static bool read_points(Statement *statement, Strand *strand) {
    const Parameter *points = statement_find(statement, "P", TYPE_POINT3);
    const char *name = statement_string(statement, "basis", "bezier");
    const int degree = statement_integer(statement, "degree", 3, INT32_MIN, INT32_MAX);
    for (const CurveBasis *basis = bases; basis < bases + COUNT_OF(bases); basis++) {
        if (basis->degree == degree && strcmp(basis->name, name) == 0) {
            strand->basis = basis;
        }
    }
    if (!strand->basis) {
        return strand_refuse(statement,
                             "the basis is \"%s\" of degree %d, but must be bezier or bspline, of "
                             "degree 2 or 3",
                             name, degree);
    }
    const size_t numbers = points ? points->numbers.count : 0;
    const size_t least = 3 * ((size_t)degree + 1), stride = 3 * (size_t)strand->basis->stride;
    if (!points || numbers < least || (numbers - least) % stride != 0) {
        return strand_refuse(statement,
                             "\"point3 P\" needs %d points, and %d for each further segment",
                             degree + 1, strand->basis->stride);
    }
    strand->points = points->numbers.items;
    strand->segment_count = 1 + (numbers - least) / stride;
    return true;
}

static bool read_strand(Statement *statement, Strand *strand) {
    const float width = statement_float(statement, "width", 1.0f);
    /* pbrt squares a width, so its sign does not count. */
    strand->widths[0] = fabsf(statement_float(statement, "width0", width));
    strand->widths[1] = fabsf(statement_float(statement, "width1", width));
    strand->type = read_type(statement);
    statement_find(statement, "splitdepth", TYPE_INTEGER); /* It only changes pbrt's speed. */
    const Parameter *normals =
        strand->type == CURVE_RIBBON ? statement_find(statement, "N", TYPE_POINT3) : NULL;
    if (!read_points(statement, strand)) {
        return false;
    }
    if (strand->type != CURVE_RIBBON) {
        return true;
    }
    if (!normals || normals->numbers.count != 3 * (strand->segment_count + 1)) {
        return strand_refuse(statement, "a ribbon needs \"%s\", with one more than it has segments",
                             "normal N");
    }
    strand->normals = normals->numbers.items;
    return true;
}

static CurveSegment strand_segment(const Strand *strand, size_t index, const double pivot[3]) {
    const CurveBasis *basis = strand->basis;
    const double *points = strand->points + 3 * index * (size_t)basis->stride;
    CurveSegment segment;
    for (int i = 0; i < 4; i++) {
        float position[3];
        for (int axis = 0; axis < 3; axis++) {
            double sum = 0;
            for (int k = 0; k <= basis->degree; k++) {
                sum += basis->sixths[i][k] * points[3 * k + axis];
            }
            position[axis] = (float)(sum / 6 - pivot[axis]);
        }
        segment.points[i] = vec3(position[0], position[1], position[2]);
    }
    for (size_t end = 0; end < 2; end++) {
        const float share = (float)(index + end) / (float)strand->segment_count;
        segment.widths[end] =
            max_float(lerp_float(strand->widths[0], strand->widths[1], share), 0.0f);
    }
    return segment;
}

static void strand_add(Scene *scene, Statement *statement, const Strand *strand,
                       const double pivot[3], CurveRun *run) {
    if (scene->curve_segments.count + strand->segment_count > LIMIT_CURVE_SEGMENTS) {
        statement_error(statement, "the scene passes the limit of %d curve segments",
                        LIMIT_CURVE_SEGMENTS);
    }
    for (size_t i = 0; i < strand->segment_count && !statement->report->failed; i++) {
        statement_push(statement, &scene->curve_segments, strand_segment(strand, i, pivot));
        for (size_t end = 0; strand->normals && end < 2; end++) {
            const double *n = &strand->normals[3 * (i + end)];
            statement_push(statement, &scene->ribbon_normals,
                           vec3_unit_or_zero(vec3((float)n[0], (float)n[1], (float)n[2])));
        }
        run->count++;
    }
}

/* The last shape, if the strand differs from it in nothing but its points and widths. */
static Shape *shape_to_join(PbrtReader *reader, Statement *statement, CurveType type, Input alpha) {
    const GraphicsState *state = &reader->state;
    const size_t count = reader->scene->shapes.count;
    Shape *last = count > 0 ? &reader->scene->shapes.items[count - 1] : NULL;
    const bool joins = last && shape_is_curves(last) && last->curves.type == type &&
                       last->object == state->object && last->reversed == state->reversed &&
                       last->inside == state->inside && last->outside == state->outside &&
                       last->alpha.texture == alpha.texture &&
                       last->alpha.value.r == alpha.value.r &&
                       last->material == material_current(reader, statement) &&
                       transforms_match(&reader->curve_transforms, &state->transforms);
    return joins ? last : NULL;
}

bool read_curve(PbrtReader *reader, Statement *statement, Shape *shape) {
    Scene *scene = reader->scene;
    Strand strand = {0};
    if (!read_strand(statement, &strand)) {
        return false;
    }
    if (!rgb_is_black(reader->state.area_light.emission.radiance.value)) {
        statement_warning(statement,
                          "a curve cannot be an area light, here or in pbrt: it is dark");
    }
    Shape *joined = shape_to_join(reader, statement, strand.type, shape->alpha);
    if (!joined) {
        CurvePivot pivot = {0};
        if (reader->is_far) {
            memcpy(pivot.at, strand.points, sizeof pivot.at);
        }
        if (!transform_keeps_volume(reader, statement) ||
            !statement_push(statement, &reader->curve_pivots, pivot)) {
            return false;
        }
        reader->curve_transforms = reader->state.transforms;
        shape->curves = (CurveRun){.type = strand.type,
                                   .first = (uint32_t)scene->curve_segments.count,
                                   .first_normal = (uint32_t)scene->ribbon_normals.count};
    }
    strand_add(scene, statement, &strand,
               reader->curve_pivots.items[reader->curve_pivots.count - 1].at,
               &(joined ? joined : shape)->curves);
    return !joined;
}
