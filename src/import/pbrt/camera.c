/* The Camera directive. */
#include "import/pbrt/actions.h"
#include "import/pbrt/motions.h"
#include "import/pbrt/realistic.h"
#include "import/pbrt/transforms.h"

#define WIDEST_FOV 179.999f
#define REALISTIC_FOV 30.0f /* For want of its lens: about that of 50 mm on 35 mm film. */

static SceneCamera camera_default(void) {
    return (SceneCamera){.to_world = affine_identity(),
                         .projection = PROJECTION_PERSPECTIVE,
                         .fov = 90.0f,
                         .focal_distance = 1e6f,
                         .medium = NO_INDEX};
}

/* A later Camera takes the place of an earlier one. */
static void set_camera(PbrtReader *reader, Statement *statement, SceneCamera camera,
                       Transforms to_world) {
    reader->scene->cameras.count = 0;
    statement_push(statement, &reader->scene->cameras, camera);
    transforms_name(reader, statement, "camera", to_world);
}

void camera_add_default(PbrtReader *reader, Statement *statement) {
    set_camera(reader, statement, camera_default(),
               (Transforms){{matrix_identity(), matrix_identity()}});
}

static void read_window(Statement *statement, SceneCamera *camera) {
    const float aspect = statement_positive(statement, "frameaspectratio", 0.0f);
    const double *window = statement_window(statement, "screenwindow", TYPES_NUMBER);
    camera->has_window = window || aspect > 0.0f;
    for (int i = 0; camera->has_window && i < 4; i++) {
        const float side = i % 2 == 0 ? -1.0f : 1.0f;
        camera->window[i] =
            window ? (float)window[i] : side * max_float(i < 2 ? aspect : 1.0f / aspect, 1.0f);
    }
    if (window && (window[0] == window[1] || window[2] == window[3])) {
        statement_error(statement, "\"screenwindow\" is empty: give left, right, bottom and top");
    }
}

static void read_projection(PbrtReader *reader, Statement *statement, SceneCamera *camera) {
    static const char *const mappings[] = {"equalarea", "equirectangular"};
    if (strcmp(statement->kind, "perspective") == 0) {
        camera->fov = statement_float_within(statement, "fov", camera->fov, FLT_MIN, WIDEST_FOV);
    } else if (strcmp(statement->kind, "orthographic") == 0) {
        camera->projection = PROJECTION_ORTHOGRAPHIC;
    } else if (strcmp(statement->kind, "spherical") == 0) {
        camera->projection = statement_choice(statement, "mapping", mappings) == 0
                                 ? PROJECTION_EQUAL_AREA
                                 : PROJECTION_EQUIRECTANGULAR;
        camera->has_window = false;
        camera->lens_radius = 0.0f;
    } else if (strcmp(statement->kind, "realistic") == 0) {
        camera->fov = REALISTIC_FOV;
        if (realistic_read(reader, statement)) {
            camera->has_window = false;
            camera->lens_radius = 0.0f;
        }
    } else {
        statement_reject_kind(statement);
    }
}

void read_camera(PbrtReader *reader, Statement *statement) {
    const Matrix *to_camera = reader->state.transforms.at;
    const Transforms to_world = {
        {transform_invert(statement, to_camera[0]), transform_invert(statement, to_camera[1])}};
    realistic_drop(reader);
    SceneCamera camera = camera_default();
    camera.to_world = transform_round(statement, transform_to_scene(reader, to_world.at[0]));
    camera.medium = reader->state.outside;
    camera.lens_radius = max_float(statement_float(statement, "lensradius", 0.0f), 0.0f);
    camera.focal_distance =
        statement_float_within(statement, "focaldistance", camera.focal_distance,
                               camera.lens_radius > 0.0f ? FLT_MIN : 0, FLT_MAX);
    read_window(statement, &camera);
    read_projection(reader, statement, &camera);
    const float open = statement_float(statement, "shutteropen", 0.0f);
    const float close = statement_float(statement, "shutterclose", 1.0f);
    reader->times.open = min_float(open, close);
    reader->times.close = max_float(open, close);
    motions_set_camera(reader, statement, &to_world, &camera);
    set_camera(reader, statement, camera, to_world);
}
