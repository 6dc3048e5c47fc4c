#include "import/pbrt/assets.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/path.h"
#include "import/import.h"
#include "import/pbrt/meshes.h"
#include "import/ply.h"

/* One path for a file, however the scene spells it. A link keeps its own name, since the suffix
 * tells the format. */
static char *locate(Statement *statement, const Parameter *parameter) {
    Report *report = statement->report;
    char *path = path_beside(statement->scene_path, parameter->strings.items[0], &report->cause);
    if (!report_check(report, parameter->place,
                      path && input_log_allows(statement->inputs, path, &report->cause))) {
        free(path);
        return NULL;
    }
    char *real = realpath(path, NULL);
    if (!real) {
        report_error(report, parameter->place, "%s: %s", path, strerror(errno));
    } else if (strcmp(path_name(real), path_name(path)) != 0) {
        free(real);
        return path;
    }
    free(path);
    return real;
}

Name *asset_name(Names *paths, Statement *statement, const char *name) {
    const Parameter *parameter = statement_find(statement, name, TYPE_STRING);
    if (!parameter) {
        statement_error(statement, "%s \"%s\" needs a \"string %s\"", statement->directive,
                        statement->kind, name);
        return NULL;
    }
    char *path =
        statement_expect_strings(statement, parameter, 1) ? locate(statement, parameter) : NULL;
    Name *entry = path ? names_use(paths, path, parameter->place, statement->report) : NULL;
    free(path);
    return entry;
}

uint32_t image_request(Reader *reader, Name *path, bool linear) {
    if (path && path->index == NO_INDEX) {
        const ImageRequest request = {.path = path->text, .place = path->place, .linear = linear};
        if (report_push(&reader->report, path->place, &reader->image_requests, request) &&
            report_push(&reader->report, path->place, &reader->scene->images, (TextureImage){0})) {
            path->index = (uint32_t)reader->scene->images.count - 1;
        }
    }
    return path ? path->index : NO_INDEX;
}

static bool load_image(InputLog *inputs, ImageRequest *request, TextureImage *image, Error *error) {
    TextureFile file = {0};
    if (!import_texture(inputs, request->path, &file, error)) {
        return error_wrap(error, request->place);
    }
    request->is_linear = file.is_linear;
    request->has_alpha = file.has_alpha;
    const bool ok = !request->linear || texture_file_linearize(&file, error);
    *image = file.image;
    return ok || error_wrap(error, request->place);
}

/* Assets are numbered with the meshes first. */
static bool load_asset(Reader *reader, size_t asset, Error *error) {
    if (asset >= reader->mesh_paths.list.count) {
        const size_t image = asset - reader->mesh_paths.list.count;
        return load_image(reader->statement.inputs, &reader->image_requests.items[image],
                          &reader->scene->images.items[image], error);
    }
    const Name *path = &reader->mesh_paths.list.items[asset];
    return ply_read(reader->statement.inputs, path->text, &reader->scene->meshes.items[path->index],
                    &reader->mesh_patches.items[path->index], error) ||
           error_wrap(error, path->place);
}

typedef struct Job {
    size_t asset;
    off_t cost;
} Job;

static Job job_make(const Reader *reader, size_t asset) {
    const off_t decoding_cost = 8; /* Of a byte of an image, against one of a mesh. */
    const size_t mesh_count = reader->mesh_paths.list.count;
    const char *path = asset < mesh_count ? reader->mesh_paths.list.items[asset].text
                                          : reader->image_requests.items[asset - mesh_count].path;
    struct stat status;
    const off_t size = stat(path, &status) == 0 ? status.st_size : 0;
    return (Job){asset, asset < mesh_count ? size : decoding_cost * size};
}

static int costliest_first(const void *left, const void *right) {
    const Job *a = left;
    const Job *b = right;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

static void run_jobs(Reader *reader, const Job *jobs, size_t count) {
    size_t first_failure = count;
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        Error error;
        if (!load_asset(reader, jobs[i].asset, &error)) {
#pragma omp critical(pbrt_asset_failure)
            if (jobs[i].asset < first_failure) {
                first_failure = jobs[i].asset;
                reader->report.cause = error;
            }
        }
    }
    report_check(&reader->report, (Place){0}, first_failure == count);
}

void assets_load(Reader *reader) {
    const size_t count = reader->mesh_paths.list.count + reader->image_requests.count;
    Job *jobs = report_allocate(&reader->report, (Place){0}, count, sizeof *jobs);
    if (!jobs) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        jobs[i] = job_make(reader, i);
    }
    qsort(jobs, count, sizeof *jobs, costliest_first);
    run_jobs(reader, jobs, count);
    free(jobs);
    for (size_t i = 0; i < reader->mesh_paths.list.count; i++) {
        const Name *path = &reader->mesh_paths.list.items[i];
        triangles_count(reader, path->place,
                        reader->scene->meshes.items[path->index].triangle_count);
    }
}
