#include "import/pbrt/measurements.h"

#include "base/path.h"
#include "import/pbrt/bsdf_file.h"

#define STAND_IN "using \"diffuse\""

static bool measurement_load(PbrtReader *reader, const char *path, Error *error) {
    Scene *scene = reader->scene;
    Bytes bytes = {0};
    if (!array_reserve(&scene->measurements, scene->measurements.count + 1, error) ||
        !input_log_read(reader->files.inputs, path, &bytes, error)) {
        return false;
    }
    size_t floats_left = LIMIT_MEASURED_FLOATS - reader->measured_floats;
    const bool ok = bsdf_file_decode(bytes.data, bytes.size, &floats_left,
                                     &scene->measurements.items[scene->measurements.count], error);
    free(bytes.data);
    reader->measured_floats = LIMIT_MEASURED_FLOATS - floats_left;
    scene->measurements.count += ok;
    return ok || error_wrap(error, ((Place){path, 0}));
}

/* A bad file is no error, since version 0.1 drew such a scene without reading it. */
static void measurement_define(PbrtReader *reader, Statement *statement, Name *file) {
    Report *report = statement->report;
    file->defined = true;
    if (measurement_load(reader, file->text, &report->cause)) {
        file->index = (uint32_t)reader->scene->measurements.count - 1;
    } else if (report->cause.status == STATUS_BAD_INPUT) {
        const Error cause = report->cause;
        statement_warning(statement, "%s: " STAND_IN, cause.message);
    } else {
        report_cause(report, statement->place);
    }
}

uint32_t measurement_read(PbrtReader *reader, Statement *statement) {
    Report *report = statement->report;
    const char *name = statement_string(statement, "filename", "");
    if (name[0] == '\0') {
        statement_warning(statement, "a measured material needs a \"string filename\": " STAND_IN);
        return NO_INDEX;
    }
    char *path = path_beside(reader->files.scene_path, name, &report->cause);
    Name *file = report_check(report, statement->place,
                              path && input_log_allows(reader->files.inputs, path, &report->cause))
                     ? names_use(&reader->measurement_paths, path, statement->place, report)
                     : NULL;
    free(path);
    if (file && !file->defined) {
        measurement_define(reader, statement, file);
    }
    return file ? file->index : NO_INDEX;
}
