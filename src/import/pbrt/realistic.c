#include "import/pbrt/realistic.h"

#include <errno.h>
#include <unistd.h>

#include "base/path.h"
#include "import/pbrt/aperture.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/lens_file.h"

#define LEAST_DIAMETER 1e-3f /* Of the stop or the film, in millimetres. */
#define MOST_DIAGONAL 1e6f

struct LensDraft {
    LensDesign design;
    AperturePicture aperture;
    uint32_t aperture_image; /* NO_INDEX unless the picture is still to be taken from it. */
    Place place;
};

void realistic_drop(PbrtReader *reader) {
    if (reader->lens) {
        free(reader->lens->aperture.texels);
        free(reader->lens);
        reader->lens = NULL;
    }
}

/* Version 0.1 read no file for this camera, so a scene that lacks one must still load. */
static bool file_is_absent(Statement *statement, const char *name) {
    Error unused;
    char *path = path_beside(statement->files->scene_path, name, &unused);
    const bool is_absent = path && input_log_allows(statement->files->inputs, path, &unused) &&
                           access(path, F_OK) != 0 && errno == ENOENT;
    free(path);
    return is_absent;
}

static void design_read(Statement *statement, LensDesign *design) {
    Report *report = statement->report;
    Names paths = {0};
    const Name *path = asset_name(&paths, statement, "lensfile");
    if (path && !lens_file_read(statement->files->inputs, path->text, design, &report->cause)) {
        (void)error_wrap(&report->cause, statement->place);
        report_cause(report, (Place){0});
    }
    names_free(&paths);
    design->focus_distance = statement_positive(statement, "focusdistance", 10.0f) / LENS_UNIT;
}

static void stop_narrow(Statement *statement, LensDesign *design) {
    const bool is_given = statement_find(statement, "aperturediameter", TYPES_NUMBER) != NULL;
    const float diameter =
        statement_float_within(statement, "aperturediameter", 1.0f, LEAST_DIAMETER, FLT_MAX);
    if (design->stop == NO_INDEX) {
        if (is_given) {
            statement_warning(statement, "the lens has no stop: \"aperturediameter\" is ignored");
        }
        return;
    }
    LensRow *stop = &design->rows[design->stop];
    if (is_given && diameter > (float)stop->diameter) {
        statement_warning(statement, "\"aperturediameter\" is %g: using the lens's widest, %g",
                          diameter, stop->diameter);
    }
    stop->diameter = fmin(diameter, stop->diameter);
}

static void aperture_read(PbrtReader *reader, Statement *statement, LensDraft *draft) {
    Report *report = statement->report;
    const char *name = statement_string(statement, "aperture", "");
    draft->aperture_image = NO_INDEX;
    if (!*name || report->failed) {
        return;
    }
    if (draft->design.stop == NO_INDEX) {
        statement_warning(statement, "the lens has no stop: \"aperture\" is ignored");
    } else if (aperture_is_named(name)) {
        report_check(report, statement->place,
                     aperture_of_name(name, &draft->aperture, &report->cause));
    } else if (file_is_absent(statement, name)) {
        statement_warning(statement,
                          "the aperture \"%s\" is not gaussian, square, pentagon, star or a file: "
                          "using a round one",
                          name);
    } else {
        draft->aperture_image = image_request(
            reader, asset_name(&reader->linear_image_paths, statement, "aperture"), true);
    }
}

static bool lens_is_at_hand(const PbrtReader *reader, Statement *statement) {
    const char *name = statement_string(statement, "lensfile", "");
    if (keeps_old_picture(reader, statement, "the realistic camera")) {
        return false;
    }
    if (!*name || file_is_absent(statement, name)) {
        statement_warning(
            statement,
            "there is no lens file \"%s\": using a pinhole camera with a field of 30 degrees",
            name);
        return false;
    }
    return true;
}

bool realistic_read(PbrtReader *reader, Statement *statement) {
    static const char *const of_lens[] = {"aperturediameter", "focusdistance", "aperture"};
    if (!lens_is_at_hand(reader, statement)) {
        statement_accept(statement, of_lens);
        return false;
    }
    LensDraft *draft = report_allocate(statement->report, statement->place, 1, sizeof *draft);
    reader->lens = draft;
    if (draft) {
        draft->place = statement->place;
        draft->design.stop = NO_INDEX;
        design_read(statement, &draft->design);
        stop_narrow(statement, &draft->design);
        aperture_read(reader, statement, draft);
    }
    return !statement->report->failed;
}

/* The stop's rim becomes the disc round the picture, which is `reach` times as wide. */
static bool aperture_fit(Scene *scene, LensDraft *draft, double *reach, Error *error) {
    AperturePicture *picture = &draft->aperture;
    *reach = 1;
    if (draft->aperture_image != NO_INDEX &&
        !aperture_of_image(&scene->images.items[draft->aperture_image], picture, error)) {
        return false;
    }
    if (!picture->texels) {
        return true;
    }
    if (!aperture_normalize(picture, reach, error)) {
        return false;
    }
    LensRow *stop = &draft->design.rows[draft->design.stop];
    scene->lens->aperture_width = picture->width;
    scene->lens->aperture_height = picture->height;
    scene->lens->aperture_half_side = (float)(stop->diameter / 2);
    scene->aperture = picture->texels;
    picture->texels = NULL;
    stop->diameter *= *reach;
    return true;
}

void realistic_finish(PbrtReader *reader) {
    LensDraft *draft = reader->lens;
    if (!draft) {
        return;
    }
    Scene *scene = reader->scene;
    Report *report = &reader->report;
    LensFigures figures = {0};
    double reach = 1;
    draft->design.film_diagonal = reader->film_diagonal;
    if (!(reader->film_diagonal >= LEAST_DIAMETER && reader->film_diagonal <= MOST_DIAGONAL)) {
        report_error(report, draft->place,
                     "the film's \"diagonal\" is %g, but must be from %g to %g",
                     reader->film_diagonal, LEAST_DIAMETER, MOST_DIAGONAL);
        return;
    }
    scene->lens = memory_zeroed(1, sizeof *scene->lens, &report->cause);
    if (!report_check(report, draft->place,
                      scene->lens && aperture_fit(scene, draft, &reach, &report->cause) &&
                          lens_prepare(&draft->design, scene->lens, &figures, &report->cause))) {
        return;
    }
    SceneSettings *settings = &scene->settings;
    SceneCamera *camera = &scene->cameras.items[0];
    camera->lens_field = (float)(reader->film_diagonal / figures.focal_length);
    camera->pupil_distance = (float)(figures.pupil_distance * LENS_UNIT);
    camera->fov = lens_camera_fov(camera, settings->width, settings->height);
    const float transmission = (float)(figures.transmission / (reach * reach));
    settings->exposure *= transmission;
    settings->max_component /= transmission;
    if (!isnormal(settings->exposure)) {
        report_error(report, draft->place,
                     "the shutter time, \"iso\" and the lens give an exposure of %g",
                     settings->exposure);
    }
}
