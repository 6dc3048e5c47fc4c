#include "base/input_log.h"

#include <pthread.h>
#include <string.h>

#include "base/digest.h"
#include "base/path.h"
#include "base/same_file.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static InputLog *current;

void input_log_record(InputLog *log) {
    current = log;
}

/* Names count, so that two files cannot swap their contents unnoticed. */
static uint64_t with_name(uint64_t content, const char *path) {
    const bool is_first =
        current->records.count == 0 || content == current->records.items[0].digest;
    return is_first ? content : digest_add(content, path_name(path), strlen(path_name(path)));
}

bool input_log_note(const char *path, const void *bytes, size_t size, Error *error) {
    if (!current) {
        return true;
    }
    const uint64_t content = current->wants_digest ? digest_add(0, bytes, size) : 0;
    pthread_mutex_lock(&lock);
    const InputRecord record = {string_format(error, "%s", path), with_name(content, path)};
    const bool noted = record.path && array_push(&current->records, record, error);
    pthread_mutex_unlock(&lock);
    if (!noted) {
        free(record.path);
    }
    return noted;
}

bool input_log_holds(const InputLog *log, const char *path) {
    for (size_t i = 0; i < log->records.count; i++) {
        if (same_file(path, log->records.items[i].path)) {
            return true;
        }
    }
    return false;
}

static int compare_digests(const void *a, const void *b) {
    const uint64_t left = ((const InputRecord *)a)->digest,
                   right = ((const InputRecord *)b)->digest;
    return (left > right) - (left < right);
}

uint64_t input_log_digest(InputLog *log) {
    InputRecord *records = log->records.items;
    if (records) {
        qsort(records, log->records.count, sizeof *records, compare_digests);
    }
    uint64_t all = 0;
    for (size_t i = 0; records && i < log->records.count; i++) {
        if (i == 0 || records[i].digest != records[i - 1].digest) {
            all = digest_add(all, &records[i].digest, sizeof records[i].digest);
        }
    }
    return all;
}

void input_log_free(InputLog *log) {
    for (size_t i = 0; i < log->records.count; i++) {
        free(log->records.items[i].path);
    }
    array_free(&log->records);
}
