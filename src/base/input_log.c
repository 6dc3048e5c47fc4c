#include "base/input_log.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "base/digest.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/path_walk.h"
#include "base/same_file.h"

typedef struct InputRecord {
    char *path;      /* Its real folder, then its name as it was asked for. */
    bool is_outside; /* Of the main file's folder. */
    uint64_t content;
} InputRecord;

/* A real folder is absolute, has no link in it, and ends in a slash. */
struct InputLog {
    char *written_home; /* The main file's folder, as its path has it. */
    char *home, *limit; /* Real folders. `home` is NULL if there is no such folder. */
    bool wants_digest;
    pthread_mutex_t lock;
    ARRAY(InputRecord) records;
};

/* NULL on failure, with errno set. */
static char *real_folder(const char *folder) {
    char real[PATH_MAX];
    Error unused;
    return realpath(*folder ? folder : ".", real)
               ? string_format(&unused, "%s%s", real, real[1] ? "/" : "")
               : NULL;
}

InputLog *input_log_create(const char *main_path, bool wants_digest, const char *confine_to,
                           Error *error) {
    InputLog *log = memory_zeroed(1, sizeof *log, error);
    if (!log) {
        return NULL;
    }
    *log = (InputLog){.written_home = path_beside(main_path, "", error),
                      .wants_digest = wants_digest,
                      .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = log->written_home != NULL;
    if (ok && confine_to) {
        log->limit = real_folder(confine_to);
        ok = log->limit ||
             error_in_field(error, "confine_to", "%s: %s", confine_to, strerror(errno));
    }
    if (!ok) {
        input_log_destroy(log);
        return NULL;
    }
    log->home = real_folder(log->written_home);
    return log;
}

void input_log_destroy(InputLog *log) {
    if (!log) {
        return;
    }
    for (size_t i = 0; i < log->records.count; i++) {
        free(log->records.items[i].path);
    }
    array_free(&log->records);
    pthread_mutex_destroy(&log->lock);
    free(log->written_home);
    free(log->home);
    free(log->limit);
    free(log);
}

/* As `path_walk` returns. */
static int walk_within_limit(const InputLog *log, const char *path) {
    /* The user chose the way to the main file's folder, so it may go anywhere. */
    const bool is_from_home = log->home && path_starts_with(path, log->written_home) &&
                              (path[0] != '/' || log->written_home[0] == '/');
    if (is_from_home) {
        path += strlen(log->written_home);
        path += strspn(path, "/");
    }
    char end[PATH_MAX];
    return path_walk(is_from_home ? log->home : NULL, path, log->limit, end);
}

bool input_log_allows(const InputLog *log, const char *path, Error *error) {
    const int failure = log && log->limit ? walk_within_limit(log, path) : 0;
    if (failure == EXDEV) {
        return error_in_field(error, "confine_to",
                              "%s: leads outside %s, the folder to which reading is confined", path,
                              log->limit);
    }
    return !failure || error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(failure));
}

static bool record_add(InputLog *log, const char *path, Bytes bytes, Error *error) {
    char *written = path_beside(path, "", error);
    if (!written) {
        return false;
    }
    char *folder = real_folder(written);
    const InputRecord record = {
        .path = string_format(error, "%s%s", folder ? folder : written, path_name(path)),
        .is_outside = !folder || !log->home || !path_starts_with(folder, log->home),
        .content = log->wants_digest ? digest_add(0, bytes.data, bytes.size) : 0};
    free(folder);
    free(written);
    pthread_mutex_lock(&log->lock);
    const bool ok = record.path && array_push(&log->records, record, error);
    pthread_mutex_unlock(&log->lock);
    if (!ok) {
        free(record.path);
    }
    return ok;
}

bool input_log_read(InputLog *log, const char *path, Bytes *bytes, Error *error) {
    Bytes content;
    if (!input_log_allows(log, path, error) || !input_file_load(path, &content, error)) {
        return false;
    }
    /* A model may do without a file that fails the check, which still counts in its digest. */
    if ((log && !record_add(log, path, content, error)) ||
        !input_file_check(path, content, error)) {
        free(content.data);
        return false;
    }
    *bytes = content;
    return true;
}

size_t input_log_count(const InputLog *log) {
    return log->records.count;
}

const char *input_log_path(const InputLog *log, size_t index) {
    return log->records.items[index].path;
}

bool input_log_holds(const InputLog *log, const char *path) {
    for (size_t i = 0; log && i < log->records.count; i++) {
        if (same_file(path, log->records.items[i].path)) {
            return true;
        }
    }
    return false;
}

/* Names count, so that two files cannot swap their contents unnoticed. */
static uint64_t named_content(const InputRecord *record) {
    const char *name = path_name(record->path);
    return digest_add(record->content, name, strlen(name));
}

static int compare_digests(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static bool digest_as_format_1(const InputLog *const *logs, size_t count, uint64_t *digest,
                               Error *error) {
    ARRAY(uint64_t) files = {0};
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; ok && logs[i] && j < logs[i]->records.count; j++) {
            const InputRecord *record = &logs[i]->records.items[j];
            const bool is_main = files.count == 0 || record->content == files.items[0];
            const uint64_t file = is_main ? record->content : named_content(record);
            ok = array_push(&files, file, error);
        }
    }
    if (files.items) {
        qsort(files.items, files.count, sizeof *files.items, compare_digests);
    }
    for (size_t i = 0; files.items && i < files.count; i++) {
        if (i == 0 || files.items[i] != files.items[i - 1]) {
            *digest = digest_add(*digest, &files.items[i], sizeof files.items[i]);
        }
    }
    array_free(&files);
    return ok;
}

/* An order that moving the scene's folder does not change. */
static int compare_places(const void *a, const void *b) {
    const InputRecord *left = a, *right = b;
    const int by_name = strcmp(path_name(left->path), path_name(right->path));
    const int by_side = left->is_outside - right->is_outside;
    return by_name ? by_name : by_side ? by_side : strcmp(left->path, right->path);
}

/* Files of one name are told apart by their order. */
static bool digest_in_order(const InputLog *log, uint64_t *digest, Error *error) {
    const size_t count = log->records.count;
    InputRecord *sorted = memory_zeroed(count, sizeof *sorted, error);
    if (!sorted) {
        return false;
    }
    const InputRecord *first = log->records.items;
    qsort(memcpy(sorted, first, count * sizeof *sorted), count, sizeof *sorted, compare_places);
    *digest = digest_add(*digest, &first->content, sizeof first->content);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(sorted[i].path, first->path) != 0 &&
            (i == 0 || strcmp(sorted[i].path, sorted[i - 1].path) != 0)) {
            const uint64_t file = named_content(&sorted[i]);
            *digest = digest_add(*digest, &file, sizeof file);
        }
    }
    free(sorted);
    return true;
}

bool input_logs_digest(const InputLog *const *logs, size_t count, InputDigests *digests,
                       Error *error) {
    *digests = (InputDigests){0};
    bool ok = digest_as_format_1(logs, count, &digests->format_1, error);
    for (size_t i = 0; ok && i < count; i++) {
        ok = !logs[i] || logs[i]->records.count == 0 ||
             digest_in_order(logs[i], &digests->current, error);
    }
    return ok;
}
