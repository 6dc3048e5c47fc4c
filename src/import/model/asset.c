/* Models name their files by paths on the author's machine, with backslashes and in any case. */
#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/path.h"
#include "import/model/model.h"

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Gives the last part of `path` the case of an entry in its folder, if one matches. */
static void last_part_respell(char *path) {
    char *part = path + (path_name(path) - path);
    const char first = *part;
    *part = '\0';
    DIR *folder = opendir(part == path ? "." : path);
    *part = first;
    if (!folder) {
        return;
    }
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (strcasecmp(entry->d_name, part) == 0) {
            memcpy(part, entry->d_name, strlen(part));
            break;
        }
    }
    (void)closedir(folder); /* It was only read. */
}

/* Respells each part that does not exist as it is written. */
static void path_respell(char *path) {
    struct stat status;
    for (char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        const char ending = *end;
        *end = '\0';
        if (stat(path, &status) != 0) {
            last_part_respell(path);
        }
        *end = ending;
    }
}

/* Leaves `*path` NULL if there is no such file. */
static bool candidate_try(const char *model_path, const char *folder, const char *name, char **path,
                          Error *error) {
    char *relative = string_format(error, "%s%s", folder, name);
    char *candidate = relative ? path_beside(model_path, relative, error) : NULL;
    free(relative);
    if (!candidate) {
        return false;
    }
    path_respell(candidate);
    if (is_file(candidate)) {
        *path = candidate;
    } else {
        free(candidate);
    }
    return true;
}

/* A copy with no spaces or quotes round it, and with slashes. */
static char *name_clean(const char *name, Error *error) {
    static const char PADDING[] = " \t\"";
    name += strspn(name, PADDING);
    size_t length = strlen(name);
    while (length > 0 && strchr(PADDING, name[length - 1])) {
        length--;
    }
    char *clean = string_format(error, "%.*s", (int)length, name);
    for (size_t i = 0; clean && i < length; i++) {
        if (clean[i] == '\\') {
            clean[i] = '/';
        }
    }
    return clean;
}

bool asset_find(const char *model_path, const char *name, char **path, Error *error) {
    static const char *const FOLDERS[] = {"", "textures/", "../textures/"};
    *path = NULL;
    char *written = name_clean(name, error);
    if (!written) {
        return false;
    }
    bool ok = candidate_try(model_path, "", written, path, error);
    for (size_t i = 0; ok && !*path && i < COUNT_OF(FOLDERS); i++) {
        ok = candidate_try(model_path, FOLDERS[i], path_name(written), path, error);
    }
    free(written);
    return ok;
}
