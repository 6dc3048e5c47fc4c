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

enum {
    MAX_LINKS = 40, /* As in Linux. */
    /* How much of a file's name starts its temporary name, which must fit a folder entry too. */
    TEMPORARY_STEM_BYTES = NAME_MAX - (int)sizeof ".18446744073709551615.part",
};

static bool cannot_write(const char *path, int cause, Error *error) {
    return error_set(error, STATUS_SYSTEM, "%s: cannot be written: %s", path, strerror(cause));
}

typedef struct PathResolution {
    char done[PATH_MAX]; /* Absolute, and "" for the root. */
    char left[PATH_MAX];
    int links;
} PathResolution;

/* Moves one name from `left` to `done`, or puts a link's target in its place. Returns an errno. */
static int walk_step(PathResolution *walk) {
    const int length = (int)strcspn(walk->left, "/");
    const char *rest = walk->left + length + (walk->left[length] == '/');
    const bool is_dots = length <= 2 && strspn(walk->left, ".") == (size_t)length;
    char *end = strchr(walk->done, '\0');
    char target[PATH_MAX];
    ssize_t target_length = 0;
    if (!is_dots) {
        const int room = (int)(walk->done + PATH_MAX - end);
        if (snprintf(end, (size_t)room, "/%.*s", length, walk->left) >= room) {
            return ENAMETOOLONG;
        }
        target_length = readlink(walk->done, target, sizeof target);
    } else if (length == 2 && end > walk->done) {
        *strrchr(walk->done, '/') = '\0';
    }
    if (target_length <= 0) {
        memmove(walk->left, rest, strlen(rest) + 1);
        return 0;
    }
    if ((size_t)target_length + strlen(rest) + 2 > PATH_MAX) {
        return ENAMETOOLONG;
    }
    memmove(walk->left + target_length + 1, rest, strlen(rest) + 1);
    memcpy(walk->left, target, (size_t)target_length);
    walk->left[target_length] = '/';
    *(target[0] == '/' ? walk->done : end) = '\0';
    return ++walk->links > MAX_LINKS ? ELOOP : 0;
}

char *output_file_real_path(const char *path, Error *error) {
    PathResolution walk = {0};
    int failure = snprintf(walk.left, PATH_MAX, "%s", path) >= PATH_MAX ? ENAMETOOLONG : 0;
    if (path[0] != '/' && !getcwd(walk.done, PATH_MAX)) {
        failure = errno;
    }
    if (strcmp(walk.done, "/") == 0) {
        walk.done[0] = '\0';
    }
    while (!failure && walk.left[0]) {
        failure = walk_step(&walk);
    }
    if (failure) {
        (void)cannot_write(path, failure, error);
        return NULL;
    }
    return string_format(error, "%s", walk.done[0] ? walk.done : "/");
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
