#include "import/pbrt/assets.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/parallel.h"
#include "base/path.h"
#include "import/import.h"
#include "import/ply.h"
#include "import/texture_source.h"
#include "scene/scene_limits.h"

/* One path for a file, however the scene spells it. A link keeps its own name, since the suffix
 * tells the format. */
static char *locate(Statement *statement, const Parameter *parameter) {
    Report *report = statement->report;
    char *path =
        path_beside(statement->files->scene_path, parameter->strings.items[0], &report->cause);
    if (!report_check(report, parameter->place,
                      path && input_log_allows(statement->files->inputs, path, &report->cause))) {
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

uint32_t image_request(PbrtReader *reader, Name *path, bool linear) {
    if (path && path->index == NO_INDEX) {
        const ImageRequest request = {.path = path->text, .place = path->place, .linear = linear};
        if (report_push(&reader->report, path->place, &reader->image_requests, request) &&
            report_push(&reader->report, path->place, &reader->scene->images, (TextureImage){0})) {
            path->index = (uint32_t)reader->scene->images.count - 1;
        }
    }
    return path ? path->index : NO_INDEX;
}

/* Assets are numbered with the meshes first. */
typedef struct AssetJob {
    size_t asset;
    off_t cost;
} AssetJob;

typedef struct AssetLoad {
    PbrtReader *reader;
    AssetJob *jobs;
    TextureSource *textures;
    atomic_size_t triangle_count;
    pthread_mutex_t lock; /* For the failure. */
    size_t first_failure;
} AssetLoad;

bool mesh_file_load(PbrtReader *reader, const char *path, uint32_t mesh, bool with_patches,
                    Error *error) {
    MeshDraft *draft = &reader->mesh_drafts.items[mesh];
    Bytes bytes = {0};
    const bool ok =
        input_log_read(reader->files.inputs, path, &bytes, error) &&
        ply_decode(path, bytes.data, bytes.size, reader->is_far ? draft->pivot : NULL,
                   &reader->scene->meshes.items[mesh], with_patches ? &draft->layout : NULL, error);
    free(bytes.data);
    return ok;
}

static bool load_mesh(AssetLoad *load, const Name *path, Error *error) {
    PbrtReader *reader = load->reader;
    const Mesh *mesh = &reader->scene->meshes.items[path->index];
    if (!mesh_file_load(reader, path->text, path->index, true, error)) {
        return error_wrap(error, path->place);
    }
    return atomic_fetch_add(&load->triangle_count, mesh->triangle_count) + mesh->triangle_count <=
               LIMIT_TRIANGLES ||
           error_at(error, ((Place){reader->files.scene_path, 0}),
                    "with its PLY files, its triangles pass the limit of %d", LIMIT_TRIANGLES);
}

static bool images_measure(AssetLoad *load) {
    PbrtReader *reader = load->reader;
    Report *report = &reader->report;
    const size_t count = reader->image_requests.count;
    load->textures = report_allocate(report, (Place){0}, count, sizeof *load->textures);
    for (size_t i = 0; load->textures && i < count; i++) {
        const ImageRequest *request = &reader->image_requests.items[i];
        load->textures[i] =
            (TextureSource){.name = request->path, .is_linearized = request->linear};
    }
    return load->textures &&
           report_check(report, (Place){reader->files.scene_path, 0},
                        texture_sources_measure(reader->files.inputs, load->textures, count,
                                                &report->cause));
}

static bool load_image(AssetLoad *load, size_t index, Error *error) {
    PbrtReader *reader = load->reader;
    ImageRequest *request = &reader->image_requests.items[index];
    TextureFile file = {0};
    if (!texture_source_decode(reader->files.inputs, &load->textures[index], &file, error)) {
        return error_wrap(error, request->place);
    }
    request->is_linear = file.is_linear;
    request->has_alpha = file.has_alpha;
    request->non_finite_count = file.non_finite_count;
    const bool ok = !request->linear || texture_file_linearize(&file, error);
    reader->scene->images.items[index] = file.image;
    return ok || error_wrap(error, request->place);
}

static void job_run(void *context, size_t index) {
    AssetLoad *load = context;
    PbrtReader *reader = load->reader;
    const size_t asset = load->jobs[index].asset, mesh_count = reader->mesh_paths.list.count;
    Error error;
    if (atomic_load(&load->triangle_count) > LIMIT_TRIANGLES ||
        (asset < mesh_count ? load_mesh(load, &reader->mesh_paths.list.items[asset], &error)
                            : load_image(load, asset - mesh_count, &error))) {
        return;
    }
    pthread_mutex_lock(&load->lock);
    if (asset < load->first_failure) {
        load->first_failure = asset;
        reader->report.cause = error;
    }
    pthread_mutex_unlock(&load->lock);
}

static AssetJob job_make(const PbrtReader *reader, size_t asset) {
    const off_t decoding_cost = 8; /* Of a byte of an image, against one of a mesh. */
    const size_t mesh_count = reader->mesh_paths.list.count;
    const char *path = asset < mesh_count ? reader->mesh_paths.list.items[asset].text
                                          : reader->image_requests.items[asset - mesh_count].path;
    struct stat status;
    const off_t size = stat(path, &status) == 0 ? status.st_size : 0;
    return (AssetJob){asset, asset < mesh_count ? size : decoding_cost * size};
}

static int costliest_first(const void *left, const void *right) {
    const AssetJob *a = left;
    const AssetJob *b = right;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

void assets_load(PbrtReader *reader) {
    Report *report = &reader->report;
    const size_t count = reader->mesh_paths.list.count + reader->image_requests.count;
    AssetLoad load = {.reader = reader,
                      .jobs = report_allocate(report, (Place){0}, count, sizeof *load.jobs),
                      .triangle_count = reader->triangle_count,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .first_failure = count};
    if (!load.jobs || !images_measure(&load)) {
        free(load.textures);
        free(load.jobs);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        load.jobs[i] = job_make(reader, i);
    }
    qsort(load.jobs, count, sizeof *load.jobs, costliest_first);
    parallel_for(count, job_run, &load);
    report_check(report, (Place){0}, load.first_failure == count);
    texture_sources_drop(load.textures, reader->image_requests.count);
    free(load.textures);
    free(load.jobs);
    reader->triangle_count = atomic_load(&load.triangle_count);
    for (size_t i = 0; i < reader->image_requests.count && !report->failed; i++) {
        const ImageRequest *request = &reader->image_requests.items[i];
        report_check(report, (Place){0},
                     import_texture_warn(report->warnings, request->place, request->path,
                                         request->non_finite_count, &report->cause));
    }
}
