#include "batch/report.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output_file.h"
#include "base/path.h"
#include "batch/contact_sheet.h"
#include "batch/scene_folder.h"

enum {
    REPORT_FORMAT = 1,
    SECONDS_DIGITS = 7,
};

typedef struct ReportFile {
    char *path;
    FILE *stream;
    bool is_locked; /* Some cluster file systems have no locks. */
} ReportFile;

/* The name as a relative URL, if JSON cannot hold its bytes. Else JSON's null. */
static json_t *url_of_odd_name(const char *name) {
    json_t *plain = json_string(name);
    if (plain) {
        json_decref(plain);
        return json_null();
    }
    char *url = malloc(strlen("%xx") * strlen(name) + 1), *end = url;
    for (; url && *name; name++) {
        end += *name == '/' ? sprintf(end, "/") : sprintf(end, "%%%02X", (unsigned char)*name);
    }
    json_t *text = url ? json_string(url) : NULL;
    free(url);
    return text;
}

json_t *report_line_make(const char *name, const char *source, const char *failure) {
    json_t *line = json_pack("{s:i, s:o, s:o, s:s, s:o, s:[]}", "format", REPORT_FORMAT, "model",
                             json_text(name), "source", json_text(source), "status",
                             failure ? "failed" : "done", "error",
                             failure ? json_text(failure) : json_null(), "warnings");
    json_t *url = url_of_odd_name(name);
    if (!json_is_null(url)) {
        json_put(&line, "url", url);
    }
    return line;
}

char *report_line_finish(json_t *line, double seconds, Error *error) {
    json_put(&line, "seconds", json_real(round(seconds * 1e3) / 1e3));
    char *text = json_dumps(line, JSON_REAL_PRECISION(SECONDS_DIGITS));
    json_decref(line);
    if (!text) {
        error_format(error, STATUS_SYSTEM, "out of memory");
    }
    return text;
}

static bool cannot_write(const ReportFile *file, Error *error) {
    return error_set(error, STATUS_SYSTEM, "%s: cannot be written: %s", file->path,
                     strerror(errno));
}

static bool is_at_its_path(const ReportFile *file) {
    struct stat opened, named;
    return fstat(fileno(file->stream), &opened) == 0 && stat(file->path, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

/* Another shard may replace the file while this one waits for the lock. */
static bool report_open(ReportFile *file, const char *out, Error *error) {
    *file = (ReportFile){.path = path_join(out, REPORT_NAME, error)};
    while (file->path) {
        file->stream = fopen(file->path, "a+e");
        if (!file->stream) {
            return cannot_write(file, error);
        }
        struct flock whole = {.l_type = F_WRLCK};
        file->is_locked = TEMP_FAILURE_RETRY(fcntl(fileno(file->stream), F_SETLKW, &whole)) == 0;
        if (!file->is_locked || is_at_its_path(file)) {
            return true;
        }
        (void)fclose(file->stream);
    }
    return false;
}

static bool report_close(ReportFile *file, bool is_fine, Error *error) {
    if (file->stream) {
        const bool has_failed = ferror(file->stream);
        if ((fclose(file->stream) != 0 || has_failed) && is_fine) {
            is_fine = cannot_write(file, error);
        }
    }
    free(file->path);
    return is_fine;
}

bool report_create(const char *out, Error *error) {
    char *sheet = path_join(out, CONTACT_SHEET_NAME, error);
    ReportFile file = {0};
    const bool is_made = sheet && output_file_probe(sheet, error) && report_open(&file, out, error);
    free(sheet);
    return report_close(&file, is_made, error);
}

/* A full disk may have left half a line, which must not spoil this one. */
static void append_line(FILE *stream, const char *line) {
    const bool is_torn = fseek(stream, -1, SEEK_END) == 0 && fgetc(stream) != '\n';
    (void)fseek(stream, 0, SEEK_END);
    fprintf(stream, "%s%s\n", is_torn ? "\n" : "", line);
}

bool report_append(const char *out, const char *line, Error *error) {
    ReportFile file;
    const bool is_open = report_open(&file, out, error);
    if (is_open) {
        append_line(file.stream, line);
    }
    return report_close(&file, is_open, error);
}

static const char *key_of(json_t *line) {
    json_t *url = json_object_get(line, "url");
    return json_string_value(url ? url : json_object_get(line, "model"));
}

/* Each scene's latest line, by its key. Lines stay text, which takes a tenth of the memory. */
static json_t *read_latest_lines(FILE *stream, size_t *line_count) {
    json_t *latest = json_object();
    char *text = NULL;
    size_t capacity = 0;
    rewind(stream);
    for (; latest && getline(&text, &capacity, stream) > 0; ++*line_count) {
        text[strcspn(text, "\r\n")] = '\0';
        json_t *line = json_loads(text, 0, NULL);
        if (key_of(line)) {
            json_put(&latest, key_of(line), json_string_nocheck(text));
        }
        json_decref(line);
    }
    free(text);
    return latest;
}

static bool says_done(json_t *latest, const ListedScene *scene) {
    json_t *url = url_of_odd_name(scene->name);
    const char *key = json_is_string(url) ? json_string_value(url) : scene->name;
    const char *text = json_string_value(json_object_get(latest, key));
    json_decref(url);
    return text && strstr(text, "\"status\": \"done\"");
}

static bool recover_line(const ReportFile *file, json_t **latest, const char *out,
                         const ListedScene *scene, Error *error) {
    char *folder = path_join(out, scene->name, error);
    json_t *line = folder ? scene_folder_report_line(folder) : NULL;
    bool is_fine = folder != NULL;
    free(folder);
    if (key_of(line)) {
        char *text = report_line_finish(json_incref(line), 0, error);
        is_fine = text != NULL;
        if (text) {
            append_line(file->stream, text);
            json_put(latest, key_of(line), json_string_nocheck(text));
        }
        free(text);
    }
    json_decref(line);
    return is_fine;
}

static bool rewrite(const ReportFile *file, json_t *latest, Error *error) {
    OutputFile output;
    if (!output_file_open(&output, file->path, error)) {
        return false;
    }
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach(latest, key, text) {
        fprintf(output.stream, "%s\n", json_string_value(text));
    }
    return output_file_commit(&output, error);
}

bool report_settle(const char *out, const ListedScene *const *finished, size_t finished_count,
                   Error *error) {
    ReportFile file;
    size_t line_count = 0;
    bool is_fine = report_open(&file, out, error);
    json_t *latest = is_fine ? read_latest_lines(file.stream, &line_count) : NULL;
    for (size_t i = 0; is_fine && latest && i < finished_count; i++) {
        if (!says_done(latest, finished[i])) {
            is_fine = recover_line(&file, &latest, out, finished[i], error);
            line_count++;
        }
    }
    char *sheet = is_fine ? path_join(out, CONTACT_SHEET_NAME, error) : NULL;
    if (sheet && file.is_locked) {
        output_file_remove_leftovers(sheet);
        output_file_remove_leftovers(file.path);
    }
    /* The lock ends with the old file, so that is replaced last. */
    is_fine = sheet && (latest || error_set(error, STATUS_SYSTEM, "out of memory")) &&
              contact_sheet_write(sheet, latest, error) &&
              (!file.is_locked || ferror(file.stream) || line_count == json_object_size(latest) ||
               rewrite(&file, latest, error));
    free(sheet);
    json_decref(latest);
    return report_close(&file, is_fine, error);
}
