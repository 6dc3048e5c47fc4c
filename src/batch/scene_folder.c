#include "batch/scene_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/input_file.h"
#include "base/path.h"

enum {
    NOTE_FORMAT = 1,
    HEAD_BYTES = 16 << 10,
};

/* A digest as text. */
typedef struct Stamp {
    char text[sizeof "0123456789abcdef"];
} Stamp;

static Stamp stamp_of(uint64_t digest) {
    Stamp stamp;
    (void)snprintf(stamp.text, sizeof stamp.text, "%016" PRIx64, digest);
    return stamp;
}

/* Of its size and its head, since a rerun cannot read a whole dataset. Empty if unreadable. */
static Stamp stamp_of_scene(const char *path) {
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!stream) {
        return (Stamp){""};
    }
    char head[HEAD_BYTES];
    const size_t size = fread(head, 1, sizeof head, stream);
    const bool is_read = !ferror(stream);
    (void)fclose(stream);
    return is_read ? stamp_of(digest_add(digest_add(0, &status.st_size, sizeof status.st_size),
                                         head, size))
                   : (Stamp){""};
}

/* One word for the options and the scene, so that a rerun need not parse each mark. */
static Stamp stamp_of_work(const char *recipe_text, Stamp scene) {
    const uint64_t options = digest_add(0, recipe_text, strlen(recipe_text));
    return stamp_of(digest_add(options, scene.text, strlen(scene.text)));
}

static bool read_mark(const char *folder, Bytes *mark) {
    Error unused;
    char *path = path_join(folder, SCENE_MARK_NAME, &unused);
    const bool is_read = path && input_file_read(path, mark, &unused);
    free(path);
    return is_read;
}

static bool is_source_of(json_t *note, const char *source) {
    json_t *text = json_text(source);
    const bool is_same =
        json_equal(text, json_object_get(json_object_get(note, "report"), "source"));
    json_decref(text);
    return is_same;
}

static FolderState judge_note(json_t *note, const char *folder, const char *source,
                              const Recipe *recipe, Error *why) {
    json_t *options = json_object_get(note, "options");
    const char *option = json_is_object(options) ? recipe_difference(recipe, options) : NULL;
    if (!json_is_object(options)) {
        error_format(why, STATUS_BAD_INPUT, "%s/" SCENE_MARK_NAME ": was not written by batch",
                     folder);
        return FOLDER_OF_OTHER_WORK;
    }
    if (option) {
        error_format(why, STATUS_BAD_INPUT, "%s: was rendered with other options (--%s differs)",
                     folder, option);
        return FOLDER_OF_OTHER_WORK;
    }
    const Stamp scene = stamp_of_scene(source);
    const char *stored = json_string_value(json_object_get(note, "scene"));
    if (scene.text[0] == '\0' || (stored && strcmp(scene.text, stored) == 0)) {
        return FOLDER_FINISHED;
    }
    error_format(why, STATUS_BAD_INPUT, "%s: holds the pictures of another file than %s", folder,
                 source);
    return is_source_of(note, source) ? FOLDER_UNFINISHED : FOLDER_OF_OTHER_WORK;
}

FolderState scene_folder_inspect(const char *folder, const char *source, const Recipe *recipe,
                                 Error *why) {
    Bytes mark;
    if (!read_mark(folder, &mark)) {
        return FOLDER_UNFINISHED;
    }
    /* A power cut, or a copy that was stopped, may have cut it short. */
    FolderState state = FOLDER_UNFINISHED;
    if (path_has_suffix(mark.data, "\n}\n") &&
        strstr(mark.data, stamp_of_work(recipe->text, stamp_of_scene(source)).text)) {
        state = FOLDER_FINISHED;
    } else {
        json_t *root = json_loadb(mark.data, mark.size, 0, NULL);
        state = root ? judge_note(json_object_get(root, "tessera"), folder, source, recipe, why)
                     : state;
        json_decref(root);
    }
    free(mark.data);
    return state;
}

static bool cannot_prepare(const char *folder, int cause, Error *error) {
    const bool is_bad_name = cause == ENAMETOOLONG || cause == ENOTDIR || cause == EEXIST ||
                             cause == EISDIR || cause == EINVAL || cause == EILSEQ;
    return error_set(error, is_bad_name ? STATUS_BAD_INPUT : STATUS_SYSTEM,
                     "%s: cannot be written: %s", folder, strerror(cause));
}

static bool make_folders(const char *folder, Error *error) {
    char *path = string_format(error, "%s/", folder);
    int cause = 0;
    for (char *slash = path; slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        cause = mkdir(path, 0777) == 0 ? 0 : errno;
        *slash = '/';
    }
    const bool is_made =
        path && (cause == 0 || cause == EEXIST || cannot_prepare(folder, cause, error));
    free(path);
    return is_made;
}

static bool matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* The frames of other options may outnumber ours, and would pass for ours. */
static void remove_leftovers(DIR *folder, bool frames_too) {
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (matches("*.+([0-9]).part", entry->d_name) ||
            (frames_too &&
             matches("[0-9][0-9]+([0-9])?(_depth|_normal|_albedo|_object|_material|_samples|_error)"
                     ".@(png|jpg|exr|pfm|npy)",
                     entry->d_name))) {
            (void)unlinkat(dirfd(folder), entry->d_name, 0);
        }
    }
}

bool scene_folder_prepare(const char *folder, bool may_overwrite, Error *error) {
    if (strlen(folder) + NAME_MAX >= PATH_MAX) {
        return cannot_prepare(folder, ENAMETOOLONG, error);
    }
    if (!make_folders(folder, error)) {
        return false;
    }
    DIR *entries = opendir(folder);
    if (!entries) {
        return cannot_prepare(folder, errno, error);
    }
    const int cause = unlinkat(dirfd(entries), SCENE_MARK_NAME, 0) == 0 ? 0 : errno;
    remove_leftovers(entries, cause == 0 || may_overwrite);
    (void)closedir(entries);
    return cause == 0 || cause == ENOENT || cannot_prepare(folder, cause, error);
}

char *scene_folder_note(const char *source, const char *recipe_text, json_t *line, Error *error) {
    const Stamp scene = stamp_of_scene(source);
    json_t *note = json_pack("{s:i, s:s, s:s, s:o, s:O}", "format", NOTE_FORMAT, "stamp",
                             stamp_of_work(recipe_text, scene).text, "scene", scene.text, "options",
                             json_loads(recipe_text, 0, NULL), "report", line);
    char *text = json_dumps(note, JSON_COMPACT);
    json_decref(note);
    if (!text) {
        error_format(error, STATUS_SYSTEM, "out of memory");
    }
    return text;
}

json_t *scene_folder_report_line(const char *folder) {
    Bytes mark;
    if (!read_mark(folder, &mark)) {
        return NULL;
    }
    json_t *root = json_loadb(mark.data, mark.size, 0, NULL);
    json_t *line = json_incref(json_object_get(json_object_get(root, "tessera"), "report"));
    json_decref(root);
    free(mark.data);
    return line;
}
