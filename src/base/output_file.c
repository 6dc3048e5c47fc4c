#include "base/output_file.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/path.h"

static bool cannot_write(const char *path, int cause, Error *error) {
    return error_set(error, STATUS_SYSTEM, "%s: cannot be written: %s", path, strerror(cause));
}

/* A failure here shows, with its cause, when the file itself is opened. */
static void make_parent_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0777);
        *slash = '/';
    }
}

bool output_file_open(OutputFile *file, const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        return error_set(error, STATUS_SYSTEM, "%s: cannot be written: it is not a file", path);
    }
    char *temporary_path = string_format(error, "%s.%ld.part", path, (long)getpid());
    if (!temporary_path) {
        return false;
    }
    make_parent_folders(temporary_path);
    FILE *stream = fopen(temporary_path, "wb");
    if (!stream) {
        const int cause = errno;
        free(temporary_path);
        return cannot_write(path, cause, error);
    }
    *file = (OutputFile){stream, path, temporary_path};
    return true;
}

bool output_file_commit(OutputFile *file, Error *error) {
    const bool written = fflush(file->stream) == 0 && !ferror(file->stream);
    const bool closed = fclose(file->stream) == 0;
    file->stream = NULL;
    if (!written || !closed || rename(file->temporary_path, file->path) != 0) {
        const int cause = errno;
        output_file_discard(file);
        return cannot_write(file->path, cause, error);
    }
    free(file->temporary_path);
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
    const size_t length = strlen(name);
    if (strncmp(candidate, name, length) != 0 || candidate[length] != '.') {
        return false;
    }
    const char *process = candidate + length + 1;
    const size_t digits = strspn(process, "0123456789");
    return digits > 0 && strcmp(process + digits, ".part") == 0;
}

void output_file_remove_leftovers(const char *path) {
    Error ignored;
    char *folder_path = path_beside(path, ".", &ignored);
    DIR *folder = folder_path ? opendir(folder_path) : NULL;
    free(folder_path);
    if (!folder) {
        return;
    }
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (is_temporary_name(entry->d_name, path_name(path))) {
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
        }
    }
    (void)closedir(folder);
}

void output_file_discard(OutputFile *file) {
    if (file->stream) {
        (void)fclose(file->stream);
    }
    (void)remove(file->temporary_path);
    free(file->temporary_path);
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
