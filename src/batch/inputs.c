#include "batch/inputs.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/input_file.h"
#include "base/output_file.h"
#include "base/path.h"
#include "base/same_file.h"

typedef struct Search {
    SceneList *list;
    const char *out;
    const char *folder; /* The input. */
} Search;

static void listed_scene_free(ListedScene *scene) {
    free(scene->source);
    free(scene->name);
    free(scene->problem);
}

/* `cause` is an errno, or 0. */
static bool add_scene(SceneList *list, const char *source, const char *name, const char *folder,
                      int cause, Error *error) {
    ListedScene scene = {
        string_format(error, "%s", source), string_format(error, "%s", name), folder,
        cause ? string_format(error, "%s: cannot be searched: %s", source, strerror(cause)) : NULL};
    if (scene.source && scene.name && (!cause || scene.problem) &&
        array_push(&list->scenes, scene, error)) {
        return true;
    }
    listed_scene_free(&scene);
    return false;
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool search_folder(const Search *search, const char *path, Error *error);

static const char *name_below(const Search *search, const char *path) {
    const char *name = path + strlen(search->folder);
    return *name == '\0' ? path_name(path) : name + strspn(name, "/");
}

/* A link to a folder may lead round in a circle, or out of the input. */
static bool search_entry(const Search *search, const char *path, int type, Error *error) {
    struct stat status;
    if (type == DT_UNKNOWN && lstat(path, &status) == 0) {
        type = (int)IFTODT(status.st_mode);
    }
    if (type == DT_DIR) {
        return same_file(path, search->out) || search_folder(search, path, error);
    }
    if (type == DT_LNK && is_folder(path)) {
        fprintf(stderr, "%s: warning: a link to a folder is not searched; name it as an input\n",
                path);
        return true;
    }
    return !tessera_is_scene_name(path) ||
           add_scene(search->list, path, name_below(search, path), search->folder, 0, error);
}

/* Hidden files are left out: macOS saves a "._model.glb" beside each model. */
static int is_shown(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool search_folder(const Search *search, const char *path, Error *error) {
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, is_shown, NULL);
    if (count < 0) {
        return add_scene(search->list, path, name_below(search, path), search->folder, errno,
                         error);
    }
    bool is_searched = true;
    for (int i = 0; i < count; i++) {
        char *inner = is_searched ? path_join(path, entries[i]->d_name, error) : NULL;
        is_searched = inner && search_entry(search, inner, entries[i]->d_type, error);
        free(inner);
        free(entries[i]);
    }
    free(entries);
    return is_searched;
}

/* Whatever is not a folder is taken for a scene, whose reader says what is wrong with it. A missing
 * one with no scene's suffix was meant for a folder. */
static bool add_path(SceneList *list, const char *given, const char *out, Error *error) {
    int length = (int)strlen(given);
    while (length > 1 && given[length - 1] == '/') {
        length--;
    }
    char *path = string_format(error, "%.*s", length, given);
    if (path && !is_folder(path)) {
        const int cause = tessera_is_scene_name(path) || access(path, F_OK) == 0 ? 0 : errno;
        const bool is_added = add_scene(list, path, path_name(path), "", cause, error);
        free(path);
        return is_added;
    }
    if (!path || !array_push(&list->folders, path, error)) {
        free(path);
        return false;
    }
    if (same_file(path, out)) {
        return error_at(error, ((Place){path, 0}),
                        "is both an input and --out; each scene's folder has the scene's own name");
    }
    return search_folder(&(Search){list, out, path}, path, error);
}

/* Without the spaces around it, or the quotes of a spreadsheet or of "Copy as path". */
static char *trim(char *line) {
    line += strspn(line, " \t");
    char *end = strchr(line, '\0');
    while (end > line && (end[-1] == ' ' || end[-1] == '\t')) {
        *--end = '\0';
    }
    if (end - line >= 2 && (*line == '"' || *line == '\'') && end[-1] == *line) {
        end[-1] = '\0';
        line++;
    }
    return line;
}

/* A path starts from the current folder, or else from the list's, and may be written as on Windows.
 */
static bool add_line(SceneList *list, const char *list_path, char *line, const char *out,
                     Error *error) {
    if (access(line, F_OK) == 0) {
        return add_path(list, line, out, error);
    }
    for (char *slash = strchr(line, '\\'); slash; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    char *beside = path_beside(list_path, line, error);
    const bool is_beside = beside && access(line, F_OK) != 0 && access(beside, F_OK) == 0;
    const bool is_comment = line[0] == '#' && !is_beside;
    const bool is_added =
        beside && (is_comment || add_path(list, is_beside ? beside : line, out, error));
    free(beside);
    return is_added;
}

/* It may be a pipe, which `input_file_read` would refuse. */
static char *read_list(const char *path, Error *error) {
    FILE *stream = fopen(path, "re");
    char *text = NULL;
    size_t capacity = 0;
    const ssize_t size = stream ? getdelim(&text, &capacity, '\0', stream) : -1;
    bool is_read = true;
    if (!stream || (size < 0 && !feof(stream))) {
        is_read = error_at(error, ((Place){path, 0}), "cannot be read: %s", strerror(errno));
    } else if (size < 0) {
        is_read = error_at(error, ((Place){path, 0}), "is empty");
    } else if (text[size - 1] == '\0') {
        is_read = error_at(error, ((Place){path, 0}),
                           "is UTF-16, or not text; save it as UTF-8, with one path a line");
    }
    if (stream) {
        (void)fclose(stream);
    }
    if (!is_read) {
        free(text);
        return NULL;
    }
    return text;
}

static bool add_list(SceneList *list, char *path, const char *out, Error *error) {
    char *text = read_list(path, error), *rest = NULL;
    bool is_added = text && array_push(&list->list_files, path, error);
    char *line = is_added ? strtok_r(text + (text_skip_bom(text) - text), "\r\n", &rest) : NULL;
    for (; is_added && line; line = strtok_r(NULL, "\r\n", &rest)) {
        line = trim(line);
        is_added = *line == '\0' || add_line(list, path, line, out, error);
    }
    free(text);
    return is_added;
}

static int compare_scenes(const void *one, const void *other) {
    const ListedScene *a = one, *b = other;
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->source, b->source);
}

static void sort_by_name(ListedScene *scenes, size_t count) {
    if (count > 0) {
        qsort(scenes, count, sizeof *scenes, compare_scenes);
    }
}

/* The last name stays, since a link's target may have none that means anything. */
static bool name_by_whole_path(ListedScene *scene, Error *error) {
    char *folder = path_beside(scene->source, ".", error);
    char *real = folder ? output_file_real_path(folder, error) : NULL;
    char *name = folder ? path_join(real ? real : folder, path_name(scene->source), error) : NULL;
    free(folder);
    free(real);
    if (name) {
        free(scene->name);
        scene->name = name;
    }
    return name != NULL;
}

/* Scenes that would share a name take their paths below the folder that they have in common. One
 * file that is listed twice keeps its name. */
static bool tell_apart(ListedScene *scenes, size_t count, Error *error) {
    const size_t own_length = strlen(scenes->name);
    for (size_t i = 0; i < count; i++) {
        if (!name_by_whole_path(&scenes[i], error)) {
            return false;
        }
    }
    sort_by_name(scenes, count);
    const char *first = scenes[0].name, *last = scenes[count - 1].name;
    size_t common = 0;
    for (size_t i = 0; first[i] && first[i] == last[i] && i + own_length < strlen(first); i++) {
        common = first[i] == '/' ? i + 1 : common;
    }
    for (size_t i = 0; i < count; i++) {
        memmove(scenes[i].name, scenes[i].name + common, strlen(scenes[i].name + common) + 1);
    }
    return true;
}

static bool is_one_file(const ListedScene *a, const ListedScene *b) {
    return strcmp(a->source, b->source) == 0 || same_file(a->source, b->source);
}

/* Of scenes with one name, repeats are dropped, and any other but the first has a problem. */
static bool settle_names(SceneList *list, Error *error) {
    ListedScene *scenes = list->scenes.items;
    bool is_settled = true;
    size_t kept = 0;
    for (size_t i = 0; i < list->scenes.count; i++) {
        const bool is_taken = kept > 0 && strcmp(scenes[kept - 1].name, scenes[i].name) == 0;
        if (is_taken && is_one_file(&scenes[kept - 1], &scenes[i])) {
            listed_scene_free(&scenes[i]);
            continue;
        }
        if (is_taken && !scenes[i].problem) {
            scenes[i].problem = string_format(error, "%s: its folder would be that of %s",
                                              scenes[i].source, scenes[kept - 1].source);
            is_settled &= scenes[i].problem != NULL;
        }
        scenes[kept++] = scenes[i];
    }
    list->scenes.count = kept;
    return is_settled;
}

bool scene_list_read(char *const *inputs, int count, const char *out, SceneList *list,
                     Error *error) {
    for (int i = 0; i < count; i++) {
        if (!(inputs[i][0] == '@' ? add_list(list, inputs[i] + 1, out, error)
                                  : add_path(list, inputs[i], out, error))) {
            return false;
        }
    }
    ListedScene *scenes = list->scenes.items;
    sort_by_name(scenes, list->scenes.count);
    for (size_t first = 0, end = 1; first < list->scenes.count; first = end++) {
        while (end < list->scenes.count && strcmp(scenes[first].name, scenes[end].name) == 0) {
            end++;
        }
        if (end - first > 1 && !tell_apart(scenes + first, end - first, error)) {
            return false;
        }
    }
    sort_by_name(scenes, list->scenes.count);
    return settle_names(list, error);
}

void scene_list_free(SceneList *list) {
    for (size_t i = 0; i < list->scenes.count; i++) {
        listed_scene_free(&list->scenes.items[i]);
    }
    for (size_t i = 0; i < list->folders.count; i++) {
        free(list->folders.items[i]);
    }
    array_free(&list->scenes);
    array_free(&list->folders);
    array_free(&list->list_files);
}
