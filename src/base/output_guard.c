#include "base/output_guard.h"

#include <search.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/output_file.h"

/* A file is known by its real path. One that exists is also known by its device and inode, which
 * see through mounts and through file systems that ignore letter case. */
typedef struct GuardedFile {
    char *key;
    bool is_output;
    char path[]; /* As it was given. */
} GuardedFile;

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const GuardedFile *)a)->key, ((const GuardedFile *)b)->key);
}

static void guarded_file_free(void *file) {
    free(((GuardedFile *)file)->key);
    free(file);
}

static bool check_clash(const GuardedFile *file, const GuardedFile *earlier, Error *error) {
    if (!file->is_output && !earlier->is_output) {
        return true;
    }
    const Place output = {file->is_output ? file->path : earlier->path, 0};
    const char *other = file->is_output ? earlier->path : file->path;
    const bool alike = strcmp(output.file, other) == 0;
    if (file->is_output && earlier->is_output) {
        return error_at(error, output, "is named for two outputs%s%s", alike ? "" : ", once as ",
                        alike ? "" : other);
    }
    return error_at(error, output, "is an input%s%s, and would be lost; name another output",
                    alike ? "" : ", read as ", alike ? "" : other);
}

/* Takes over `key`, which is NULL if it could not be made. */
static bool add_key(OutputGuard *guard, char *key, const char *path, bool is_output, Error *error) {
    const size_t path_size = strlen(path) + 1;
    GuardedFile *file = key ? memory_zeroed(1, sizeof *file + path_size, error) : NULL;
    if (!file) {
        free(key);
        return false;
    }
    *file = (GuardedFile){key, is_output};
    memcpy(file->path, path, path_size);
    GuardedFile **found = tsearch(file, &guard->tree, compare_keys);
    if (found && *found == file) {
        return true;
    }
    const bool ok =
        found ? check_clash(file, *found, error) : error_set(error, STATUS_SYSTEM, "out of memory");
    guarded_file_free(file);
    return ok;
}

static bool add(OutputGuard *guard, const char *path, bool is_output, Error *error) {
    if (!path) {
        return true;
    }
    char *real = output_file_real_path(path, error);
    struct stat status;
    const bool exists = real && stat(real, &status) == 0;
    return add_key(guard, real, path, is_output, error) &&
           (!exists || add_key(guard,
                               string_format(error, "%ju:%ju", (uintmax_t)status.st_dev,
                                             (uintmax_t)status.st_ino),
                               path, is_output, error));
}

bool output_guard_add_input(OutputGuard *guard, const char *path, Error *error) {
    struct stat status;
    const bool is_missing = path && stat(path, &status) != 0; /* Its reader will say so. */
    return is_missing || add(guard, path, false, error);
}

bool output_guard_add_output(OutputGuard *guard, const char *path, Error *error) {
    return add(guard, path, true, error);
}

bool output_guard_add_scene(OutputGuard *guard, const TesseraSceneInfo *scene, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < scene->file_count; ++i) {
        ok = output_guard_add_input(guard, scene->files[i], error);
    }
    return ok;
}

void output_guard_free(OutputGuard *guard) {
    tdestroy(guard->tree, guarded_file_free);
    guard->tree = NULL;
}
