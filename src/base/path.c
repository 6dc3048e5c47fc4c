#include "base/path.h"

#include <string.h>
#include <strings.h>

#include "base/memory.h"

char *path_join(const char *folder, const char *name, Error *error) {
    return name[0] == '/' ? string_format(error, "%s", name)
                          : string_format(error, "%s/%s", folder, name);
}

char *path_beside(const char *file, const char *name, Error *error) {
    const int folder_length = name[0] == '/' ? 0 : (int)(path_name(file) - file);
    return string_format(error, "%.*s%s", folder_length, file, name);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_has_suffix(const char *path, const char *suffix) {
    const size_t length = strlen(path);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(path + length - suffix_length, suffix) == 0;
}

bool path_starts_with(const char *path, const char *start) {
    return strncmp(path, start, strlen(start)) == 0;
}
