/* The Shape directive. */
#include "base/path.h"
#include "import/pbrt/actions.h"
#include "import/pbrt/curves.h"
#include "import/pbrt/labels.h"
#include "import/pbrt/materials.h"
#include "import/pbrt/meshes.h"
#include "import/pbrt/motions.h"
#include "import/pbrt/textures.h"
#include "import/pbrt/transforms.h"

static void read_heights(Statement *statement, float reach, QuadricForm *form) {
    const float low = statement_float(statement, "zmin", -reach);
    const float high = statement_float(statement, "zmax", reach);
    form->z_min = min_float(low, high);
    form->z_max = max_float(low, high);
}

/* False if no surface is left, which pbrt takes without a word. */
static bool read_quadric(Statement *statement, QuadricKind kind, QuadricForm *form) {
    const float degrees = statement_float(statement, "phimax", 360.0f);
    *form = (QuadricForm){.kind = kind,
                          .radius = statement_float_within(statement, "radius", 1.0f, 0, FLT_MAX),
                          .phi_max = degrees >= 360.0f ? 2.0f * PI : degrees * (PI / 180.0f)};
    if (kind == QUADRIC_DISK) {
        form->z_min = form->z_max = statement_float(statement, "height", 0.0f);
        form->inner_radius = statement_float_within(statement, "innerradius", 0.0f, 0, FLT_MAX);
    } else if (kind == QUADRIC_CYLINDER) {
        read_heights(statement, 1.0f, form);
    } else {
        read_heights(statement, form->radius, form);
        form->z_min = max_float(form->z_min, -form->radius);
        form->z_max = min_float(form->z_max, form->radius);
    }
    return form->phi_max > 0.0f && form->radius > form->inner_radius &&
           (kind == QUADRIC_DISK || form->z_max > form->z_min);
}

typedef struct ShapeName {
    const char *name;
    MeshMaker *make_mesh;
    QuadricKind quadric; /* If it makes no mesh. */
} ShapeName;

static bool read_geometry(PbrtReader *reader, Statement *statement, Shape *shape) {
    static const ShapeName shapes[] = {
        {"plymesh", .make_mesh = make_ply_mesh},
        {"trianglemesh", .make_mesh = make_triangle_mesh},
        {"bilinearmesh", .make_mesh = make_bilinear_mesh},
        {"loopsubdiv", .make_mesh = make_loop_mesh},
        {"sphere", .quadric = QUADRIC_SPHERE},
        {"disk", .quadric = QUADRIC_DISK},
        {"cylinder", .quadric = QUADRIC_CYLINDER},
    };
    const ShapeName *row = table_find(shapes, statement->kind);
    if (row && row->make_mesh) {
        shape->mesh = row->make_mesh(reader, statement);
        return shape->mesh != NO_INDEX;
    }
    if (row) {
        return read_quadric(statement, row->quadric, &shape->quadric) &&
               transform_keeps_volume(reader, statement);
    }
    if (strcmp(statement->kind, "curve") != 0) {
        statement_reject_kind(statement);
    } else if (reader->resumes_format_1) {
        statement_stand_in(statement,
                           "it is left out, as by version 0.1, which began the checkpoint");
    } else {
        return read_curve(reader, statement, shape);
    }
    return false;
}

static uint32_t shape_label(PbrtReader *reader, Statement *statement) {
    if (reader->state.object != NO_INDEX) {
        return label_shared(reader, statement->place, reader->state.object_name);
    }
    const bool is_file = strcmp(statement->kind, "plymesh") == 0;
    return label_own(reader, statement->place,
                     is_file ? path_name(statement_string(statement, "filename", ""))
                             : statement->kind);
}

void read_shape(PbrtReader *reader, Statement *statement) {
    const GraphicsState *state = &reader->state;
    Shape shape = shape_default();
    shape.transform = transform_round(statement, state->transforms.at[0]);
    shape.alpha = input_read(reader, statement, "alpha", TEXTURE_TYPE_FLOAT, shape.alpha);
    if (!read_geometry(reader, statement, &shape)) {
        return;
    }
    shape.object = state->object;
    shape.material = material_current(reader, statement);
    shape.emission = shape_is_curves(&shape) ? shape.emission : state->area_light.emission;
    shape.inside = state->inside;
    shape.outside = state->outside;
    shape.reversed = state->reversed;
    shape.label = shape_label(reader, statement);
    if (reader->is_far) {
        statement_push(statement, &reader->exact_shapes, state->transforms.at[0]);
    }
    const PoweredShape powered = {(uint32_t)reader->scene->shapes.count,
                                  state->area_light.power_image, statement->place};
    if (statement_push(statement, &reader->scene->shapes, shape) && shape.emission.power > 0.0f) {
        statement_push(statement, &reader->powered_shapes, powered);
    }
    motions_note_shape(reader, statement);
}
