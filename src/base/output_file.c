#include "base/output_file.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"
#include "base/path_walk.h"

enum {
    /* How much of a file's name starts its temporary name, which must fit a folder entry too. */
    TEMPORARY_STEM_BYTES = NAME_MAX - (int)sizeof ".18446744073709551615.part",
};

static bool cannot_write(const char *path, int cause, Error *error) {
    return error_set(error, STATUS_SYSTEM, "%s: cannot be written: %s", path, strerror(cause));
}

char *output_file_real_path(const char *path, Error *error) {
    char end[PATH_MAX];
    const int failure = path_walk(NULL, path, "/", end);
    if (failure) {
        (void)cannot_write(path, failure, error);
        return NULL;
    }
    return string_format(error, "%.*s", end[1] ? (int)strlen(end) - 1 : 1, end);
}

/* A failure here shows, with its cause, when the file itself is opened. */
static void make_parent_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0777);
        *slash = '/';
    }
}

/* Renaming asks only for the folder's permission, so the file's own is checked here. */
static bool check_replaceable(const OutputFile *file, const struct stat *earlier, Error *error) {
    if (!S_ISREG(earlier->st_mode)) {
        return error_set(error, STATUS_SYSTEM, "%s: cannot be written: it is not a file",
                         file->path);
    }
    if (!(earlier->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH))) {
        return error_set(error, STATUS_SYSTEM, "%s: cannot be written: it is read-only",
                         file->path);
    }
    return eaccess(file->real_path, W_OK) == 0 || cannot_write(file->path, errno, error);
}

/* The name is random, since process ids repeat among machines and containers. */
static bool open_temporary(OutputFile *file, Error *error) {
    uint64_t number = 0;
    if (getrandom(&number, sizeof number, 0) < 0) {
        return cannot_write(file->path, errno, error);
    }
    const char *real = file->real_path;
    file->temporary_path =
        string_format(error, "%.*s.%" PRIu64 ".part",
                      (int)(path_name(real) - real) + TEMPORARY_STEM_BYTES, real, number);
    if (!file->temporary_path) {
        return false;
    }
    file->stream = fopen(file->temporary_path, "wbxe");
    if (!file->stream && errno == ENOENT) {
        make_parent_folders(file->temporary_path);
        file->stream = fopen(file->temporary_path, "wbxe");
    }
    return file->stream || cannot_write(file->path, errno, error);
}

static void free_paths(OutputFile *file) {
    free(file->real_path);
    free(file->temporary_path);
}

bool output_file_open(OutputFile *file, const char *path, Error *error) {
    /* The system may refuse to follow a link, such as a stranger's in a shared folder. */
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (!exists && (errno != ENOENT || !path_name(path)[0])) {
        return cannot_write(path, errno, error);
    }
    *file = (OutputFile){.path = path, .real_path = output_file_real_path(path, error)};
    if (!file->real_path) {
        return false;
    }
    exists = exists || stat(file->real_path, &earlier) == 0;
    if ((exists && !check_replaceable(file, &earlier, error)) || !open_temporary(file, error)) {
        free_paths(file);
        return false;
    }
    if (exists) { /* Some file systems have no permissions to keep. */
        (void)fchmod(fileno(file->stream), earlier.st_mode & ACCESSPERMS);
    }
    return true;
}

bool output_file_commit(OutputFile *file, Error *error) {
    const bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    const bool closed = fclose(file->stream) == 0;
    file->stream = NULL;
    if (!written || !closed || rename(file->temporary_path, file->real_path) != 0) {
        const int cause = errno;
        output_file_discard(file);
        return cannot_write(file->path, cause, error);
    }
    free_paths(file);
    return true;
}

bool output_file_commit_durably(OutputFile *file, Error *error) {
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0) {
        const int cause = errno;
        output_file_discard(file);
        return cannot_write(file->path, cause, error);
    }
    return output_file_commit(file, error);
}

static bool is_temporary_name(const char *candidate, const char *name) {
    const size_t length = strnlen(name, TEMPORARY_STEM_BYTES);
    if (strncmp(candidate, name, length) != 0 || candidate[length] != '.') {
        return false;
    }
    const char *number = candidate + length + 1;
    const size_t digits = strspn(number, "0123456789");
    return digits > 0 && strcmp(number + digits, ".part") == 0;
}

void output_file_remove_leftovers(const char *path) {
    Error ignored;
    char *real = output_file_real_path(path, &ignored);
    char *folder_path = real ? path_beside(real, ".", &ignored) : NULL;
    DIR *folder = folder_path ? opendir(folder_path) : NULL;
    if (folder) {
        for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
            if (is_temporary_name(entry->d_name, path_name(real))) {
                (void)unlinkat(dirfd(folder), entry->d_name, 0);
            }
        }
        (void)closedir(folder);
    }
    free(folder_path);
    free(real);
}

void output_file_discard(OutputFile *file) {
    if (file->stream) {
        (void)fclose(file->stream);
    }
    (void)remove(file->temporary_path);
    free_paths(file);
}

bool output_file_save(const char *path, const void *bytes, size_t size, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    (void)fwrite(bytes, 1, size, file.stream);
    return output_file_commit(&file, error);
}

bool output_file_probe(const char *path, Error *error) {
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    output_file_discard(&file);
    return true;
}
