#include "cli/compare_folders.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/output_file.h"
#include "base/output_guard.h"
#include "base/path.h"
#include "cli/compare_report.h"

TesseraComparison *compare_pair(TesseraContext *context, const TesseraCompareDesc *desc,
                                Error *error) {
    TesseraComparison *comparison = tessera_compare(context, desc, error);
    if (!comparison && strcmp(error->field, "layer") == 0) {
        const Error cause = *error;
        error_format(error, cause.status, desc->layer ? "--layer: %s" : "%s; choose with --layer",
                     cause.message);
    }
    return comparison;
}

typedef struct FolderComparison {
    TesseraContext *context;
    const TesseraCompareDesc *folders;
    ARRAY(char *) names; /* Of the images under each folder, sorted, so most come twice. */
    size_t other_files;  /* Under the first. */
    size_t counts[STATUS_BAD_INPUT + 1];
    Status gravest;
    bool wants_json;
    json_t *pairs;
} FolderComparison;

static bool is_image_name(const char *name) {
    static const char *const suffixes[] = {".png", ".jpg", ".jpeg", ".exr",  ".pfm", ".npy",
                                           ".hdr", ".tif", ".tiff", ".webp", ".tga", ".bmp"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(suffixes); ++i) {
        found |= path_has_suffix(name, suffixes[i]);
    }
    return found;
}

static bool add_entry(FolderComparison *job, const char *folder, const FTSENT *entry,
                      Error *error) {
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        return error_at(error, ((Place){entry->fts_path, 0}), "%s", strerror(entry->fts_errno));
    }
    if (entry->fts_info != FTS_F && entry->fts_info != FTS_SLNONE) {
        return true;
    }
    if (!is_image_name(entry->fts_name)) {
        job->other_files += folder == job->folders->image_path;
        return true;
    }
    const char *below = entry->fts_path + strlen(folder);
    char *name = string_format(error, "%s", below + strspn(below, "/"));
    if (name && array_push(&job->names, name, error)) {
        return true;
    }
    free(name);
    return false;
}

/* Hidden files are left out: macOS saves a "._picture.png" beside each picture. */
static bool add_names(FolderComparison *job, const char *folder, Error *error) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    bool ok = true;
    for (FTSENT *entry = walk ? fts_read(walk) : NULL; ok && entry; entry = fts_read(walk)) {
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.') {
            (void)fts_set(walk, entry, FTS_SKIP);
        } else {
            ok = add_entry(job, folder, entry, error);
        }
    }
    if (ok && (!walk || errno != 0)) { /* The end of the walk sets it to 0. */
        ok = error_set(error, STATUS_SYSTEM, "%s: cannot be searched: %s", folder, strerror(errno));
    }
    if (walk) {
        (void)fts_close(walk);
    }
    return ok;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool list_names(FolderComparison *job, Error *error) {
    const TesseraCompareDesc *folders = job->folders;
    if (!add_names(job, folders->image_path, error) ||
        !add_names(job, folders->reference_path, error)) {
        return false;
    }
    if (job->names.count == 0) {
        return error_set(error, STATUS_BAD_INPUT, "neither %s nor %s holds an image",
                         folders->image_path, folders->reference_path);
    }
    char **names = job->names.items;
    qsort(names, job->names.count, sizeof *names, compare_names);
    bool has_exr = false;
    for (size_t i = 0; i < job->names.count; ++i) {
        has_exr |= path_has_suffix(names[i], ".exr");
    }
    return has_exr || !folders->layer ||
           error_set(error, STATUS_BAD_INPUT, "--layer: the folders hold no EXR file");
}

static size_t next_name(const FolderComparison *job, size_t i) {
    const bool is_in_both =
        i + 1 < job->names.count && strcmp(job->names.items[i], job->names.items[i + 1]) == 0;
    return i + 1 + is_in_both;
}

/* `pair` needs `pair_free` whatever the result. A layer is asked only of EXR files. */
static bool pair_make(const TesseraCompareDesc *folders, const char *name, TesseraCompareDesc *pair,
                      Error *error) {
    *pair = *folders;
    pair->layer = path_has_suffix(name, ".exr") ? folders->layer : NULL;
    pair->image_path = path_join(folders->image_path, name, error);
    pair->reference_path = path_join(folders->reference_path, name, error);
    pair->heat_map_path = folders->heat_map_path
                              ? string_format(error, "%s/%s.png", folders->heat_map_path, name)
                              : NULL;
    return pair->image_path && pair->reference_path &&
           (pair->heat_map_path || !folders->heat_map_path);
}

static void pair_free(TesseraCompareDesc *pair) {
    free((void *)pair->image_path);
    free((void *)pair->reference_path);
    free((void *)pair->heat_map_path);
}

static bool guard_outputs(const FolderComparison *job, const char *json, Error *error) {
    OutputGuard guard = {0};
    bool ok = output_guard_add_output(&guard, json, error);
    for (size_t i = 0; ok && (json || job->folders->heat_map_path) && i < job->names.count;
         i = next_name(job, i)) {
        TesseraCompareDesc pair;
        ok = pair_make(job->folders, job->names.items[i], &pair, error) &&
             output_guard_add_input(&guard, pair.image_path, error) &&
             output_guard_add_input(&guard, pair.reference_path, error) &&
             output_guard_add_output(&guard, pair.heat_map_path, error);
        pair_free(&pair);
    }
    output_guard_free(&guard);
    return ok && (!json || output_file_probe(json, error));
}

static bool check_exists(const char *path, Error *error) {
    return access(path, F_OK) == 0 || errno != ENOENT ||
           error_set(error, STATUS_DIFFERENT, "%s: is missing", path);
}

static void judge_pair(FolderComparison *job, const TesseraCompareDesc *pair) {
    Error cause = {0};
    TesseraComparison *comparison =
        check_exists(pair->image_path, &cause) && check_exists(pair->reference_path, &cause)
            ? compare_pair(job->context, pair, &cause)
            : NULL;
    const TesseraComparisonInfo *info = comparison ? tessera_comparison_info(comparison) : NULL;
    if (info && !info->passed) {
        error_format(&cause, STATUS_DIFFERENT, "%s: differs from %s: %s", pair->image_path,
                     pair->reference_path, info->cause);
    }
    if (cause.status != STATUS_OK) {
        fprintf(stderr, "%s\n", cause.message);
    }
    ++job->counts[MIN(cause.status, STATUS_BAD_INPUT)];
    job->gravest = MAX(job->gravest, cause.status);
    if (job->wants_json) {
        json_list_add(&job->pairs,
                      compare_report_json(pair, info, info ? info->cause : cause.message));
    }
    tessera_comparison_release(comparison);
}

static bool conclude(FolderComparison *job, const char *json, bool quiet, Error *error) {
    char summary[160];
    (void)snprintf(summary, sizeof summary, "%zu matched, %zu differed or missing, %zu in error",
                   job->counts[STATUS_OK], job->counts[STATUS_DIFFERENT],
                   job->counts[STATUS_BAD_INPUT]);
    if (json) {
        json_t *root =
            compare_report_json(job->folders, NULL, job->gravest == STATUS_OK ? NULL : summary);
        json_put(&root, "pairs", json_incref(job->pairs));
        if (!json_file_write(json, root, error)) {
            return false;
        }
    }
    if (!quiet) {
        printf("%s", summary);
        if (job->other_files > 0) {
            printf("; not compared: %zu that %s", job->other_files,
                   job->other_files == 1 ? "is not an image" : "are not images");
        }
        putchar('\n');
    }
    return job->gravest == STATUS_OK || error_set(error, job->gravest, "%s", "");
}

bool compare_folders(TesseraContext *context, const TesseraCompareDesc *folders, const char *json,
                     bool quiet, Error *error) {
    FolderComparison job = {context, folders, .wants_json = json, .pairs = json_array()};
    bool ok = list_names(&job, error) && guard_outputs(&job, json, error);
    for (size_t i = 0; ok && i < job.names.count; i = next_name(&job, i)) {
        TesseraCompareDesc pair;
        ok = pair_make(folders, job.names.items[i], &pair, error);
        if (ok) {
            judge_pair(&job, &pair);
        }
        pair_free(&pair);
    }
    ok = ok && conclude(&job, json, quiet, error);
    for (size_t i = 0; i < job.names.count; ++i) {
        free(job.names.items[i]);
    }
    array_free(&job.names);
    json_decref(job.pairs);
    return ok;
}
