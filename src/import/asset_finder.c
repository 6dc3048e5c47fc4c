#include "import/asset_finder.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/path.h"

enum {
    MOST_RESPELT_PARTS = 32,
    KEY_SIZE = NAME_MAX + 64,
};

/* Says nothing of what lies outside the folder to which reading is confined. */
static bool status_of(const AssetFinder *finder, const char *path, struct stat *status) {
    Error unused;
    return input_log_allows(finder->inputs, path, &unused) && stat(path, status) == 0;
}

/* Stands for a name, in any case, together with a file or folder. */
static Word key_make(const struct stat *status, const char *name, char key[KEY_SIZE]) {
    (void)snprintf(key, KEY_SIZE, "%jx:%jx/%.*s", (uintmax_t)status->st_dev,
                   (uintmax_t)status->st_ino, NAME_MAX, name);
    for (char *at = key; *at; at++) {
        *at = ascii_lower(*at);
    }
    return word_of(key);
}

/* Of entries that differ only in case, the same one is kept in whatever order they come. */
static bool entry_add(AssetFinder *finder, const struct stat *folder, const char *name,
                      Error *error) {
    char buffer[KEY_SIZE];
    const Word key = key_make(folder, name, buffer);
    uint32_t entry = 0;
    if (!name_table_add(&finder->folded_entries, key.text, key.length, &entry, error) ||
        (entry == finder->spellings.count && !array_push(&finder->spellings, NULL, error))) {
        return false;
    }
    char **spelling = &finder->spellings.items[entry];
    if (!*spelling || strcmp(name, *spelling) < 0) {
        free(*spelling);
        *spelling = string_format(error, "%s", name);
    }
    return *spelling != NULL;
}

static bool folder_list(AssetFinder *finder, const char *path, const struct stat *status,
                        Error *error) {
    char buffer[KEY_SIZE];
    const Word key = key_make(status, "", buffer);
    const size_t listed_count = finder->listed_folders.names.count;
    uint32_t number = 0;
    bool ok = name_table_add(&finder->listed_folders, key.text, key.length, &number, error);
    DIR *folder = ok && number == listed_count ? opendir(path) : NULL;
    if (folder) {
        for (const struct dirent *entry = readdir(folder); ok && entry; entry = readdir(folder)) {
            ok = entry_add(finder, status, entry->d_name, error);
        }
        (void)closedir(folder); /* It was only read. */
    }
    return ok;
}

/* Gives the last part of `path` the case of an entry in its folder, if one matches. */
static bool last_part_respell(AssetFinder *finder, char *path, Error *error) {
    char *part = path + (path_name(path) - path);
    const char first = *part;
    *part = '\0';
    const char *folder = part == path ? "." : path;
    struct stat status;
    const bool is_folder = status_of(finder, folder, &status) && S_ISDIR(status.st_mode);
    const bool ok = !is_folder || folder_list(finder, folder, &status, error);
    *part = first;
    if (ok && is_folder && strlen(part) <= NAME_MAX) {
        char buffer[KEY_SIZE];
        const Word key = key_make(&status, part, buffer);
        uint32_t entry = 0;
        if (name_table_find(&finder->folded_entries, key.text, key.length, &entry)) {
            memcpy(part, finder->spellings.items[entry], strlen(part));
        }
    }
    return ok;
}

/* Respells each part from `start` on that does not exist as it is written. */
static bool path_respell(AssetFinder *finder, char *path, char *start, Error *error) {
    struct stat status;
    bool ok = true;
    char *end = start;
    for (int parts = 0; ok && *end && parts < MOST_RESPELT_PARTS; parts++) {
        end = strchrnul(end + 1, '/');
        const char ending = *end;
        *end = '\0';
        ok = status_of(finder, path, &status) || last_part_respell(finder, path, error);
        *end = ending;
    }
    return ok;
}

/* Takes over `path`. */
static bool file_number(AssetFinder *finder, char *path, const struct stat *status, uint32_t *file,
                        Error *error) {
    char buffer[KEY_SIZE];
    const Word key = key_make(status, path_name(path), buffer);
    const bool ok = name_table_add(&finder->identities, key.text, key.length, file, error);
    const bool is_new = ok && *file == finder->paths.count;
    if (is_new && array_push(&finder->paths, path, error)) {
        return true;
    }
    free(path);
    return ok && !is_new;
}

/* Leaves `*file` alone if there is no such file. */
static bool candidate_try(AssetFinder *finder, const char *folder, const char *name, uint32_t *file,
                          Error *error) {
    char *relative = string_format(error, "%s%s", folder, name);
    char *path = relative ? path_beside(finder->model_path, relative, error) : NULL;
    struct stat status;
    const bool ok =
        path && (status_of(finder, path, &status) ||
                 path_respell(finder, path, path + strlen(path) - strlen(relative), error));
    free(relative);
    if (ok && status_of(finder, path, &status) && S_ISREG(status.st_mode)) {
        return file_number(finder, path, &status, file, error);
    }
    free(path);
    return ok;
}

/* A copy with no spaces or quotes round it, and with slashes. */
static char *name_clean(Word name, Error *error) {
    static const char PADDING[] = " \t\"";
    while (name.length > 0 && strchr(PADDING, name.text[0])) {
        name = (Word){name.text + 1, name.length - 1};
    }
    while (name.length > 0 && strchr(PADDING, name.text[name.length - 1])) {
        name.length--;
    }
    char *clean = string_format(error, "%.*s", (int)name.length, name.text);
    for (char *at = clean; at && *at; at++) {
        if (*at == '\\') {
            *at = '/';
        }
    }
    return clean;
}

static bool check_is_within(const AssetFinder *finder, const char *name, Error *error) {
    char *path = path_beside(finder->model_path, name, error);
    const bool ok = path && input_log_allows(finder->inputs, path, error);
    free(path);
    return ok;
}

bool asset_find(AssetFinder *finder, Word name, uint32_t *file, Error *error) {
    static const char *const FOLDERS[] = {"", "textures/", "../textures/"};
    *file = NO_INDEX;
    if (name.length >= PATH_MAX) {
        return true;
    }
    char *written = name_clean(name, error);
    bool ok = written && candidate_try(finder, "", written, file, error);
    for (size_t i = 0; ok && *file == NO_INDEX && i < COUNT_OF(FOLDERS); i++) {
        ok = candidate_try(finder, FOLDERS[i], path_name(written), file, error);
    }
    ok = ok && (*file != NO_INDEX || check_is_within(finder, written, error));
    free(written);
    return ok;
}

void asset_finder_free(AssetFinder *finder) {
    for (size_t i = 0; i < finder->spellings.count; i++) {
        free(finder->spellings.items[i]);
    }
    for (size_t i = 0; i < finder->paths.count; i++) {
        free(finder->paths.items[i]);
    }
    name_table_free(&finder->listed_folders);
    name_table_free(&finder->folded_entries);
    name_table_free(&finder->identities);
    array_free(&finder->spellings);
    array_free(&finder->paths);
}
