#include "base/input_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/path.h"

enum {
    LARGEST_READ = 1 << 24,
    LIKELY_INFLATION = 8 /* A file that inflates further is read twice. */
};

static bool cannot_read(const char *path, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
}

/* Room for `size` bytes and a NUL, in place of what `bytes` held. */
static bool make_room(Bytes *bytes, size_t size, const char *path, Error *error) {
    free(bytes->data);
    *bytes = (Bytes){memory_zeroed(size + 1, 1, error), size};
    return bytes->data || error_wrap(error, ((Place){path, 0}));
}

static bool read_plain(const char *path, size_t size, Bytes *bytes, Error *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return cannot_read(path, error);
    }
    bool ok = make_room(bytes, size, path, error);
    if (ok) {
        bytes->size = fread(bytes->data, 1, size, file);
        ok = !ferror(file) || cannot_read(path, error);
    }
    (void)fclose(file);
    return ok;
}

/* Inflates the whole file to learn its size. What does not fit in `room` overwrites the start. */
static bool inflate_into(gzFile file, Bytes room, size_t limit, size_t *size, const char *path,
                         Error *error) {
    for (*size = 0; !gzeof(file);) {
        const size_t at = *size % room.size;
        const int count = gzread(file, room.data + at, (unsigned)MIN(room.size - at, LARGEST_READ));
        int failure = Z_OK;
        const char *reason = gzerror(file, &failure); /* Starts with the path. */
        if (failure != Z_OK) {
            return error_set(error, STATUS_BAD_INPUT, "%s", reason);
        }
        *size += (size_t)count;
        if (*size > limit) {
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: inflates past the limit of %zu MiB for a file of its size; if it "
                             "is sound, gunzip it first",
                             path, limit >> 20);
        }
    }
    return true;
}

static bool read_gzip(const char *path, size_t packed_size, Bytes *bytes, Error *error) {
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        return cannot_read(path, error);
    }
    const size_t limit = MIN(INPUT_FILE_MAX_BYTES,
                             INPUT_FILE_FREE_INFLATION + INPUT_FILE_MAX_INFLATION * packed_size);
    size_t size = 0;
    bool ok = make_room(bytes, MIN(LIKELY_INFLATION * packed_size + BUFSIZ, limit), path, error) &&
              inflate_into(file, *bytes, limit, &size, path, error);
    if (ok && size > bytes->size) {
        ok = (gzrewind(file) == 0 || cannot_read(path, error)) &&
             make_room(bytes, size, path, error) &&
             inflate_into(file, *bytes, bytes->size, &size, path, error);
    }
    bytes->size = size;
    (void)gzclose_r(file); /* It could only repeat an error that reading has reported. */
    return ok;
}

bool input_file_load(const char *path, Bytes *bytes, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return cannot_read(path, error);
    }
    if (!S_ISREG(status.st_mode)) {
        return error_set(error, STATUS_BAD_INPUT, "%s: is not a file", path);
    }
    const size_t size = (size_t)status.st_size;
    if (size > INPUT_FILE_MAX_BYTES) {
        return error_set(error, STATUS_BAD_INPUT, "%s: holds more than the limit of %zu GiB", path,
                         INPUT_FILE_MAX_BYTES >> 30);
    }
    Bytes content = {0};
    const bool ok = size > 0 && path_has_suffix(path, ".gz")
                        ? read_gzip(path, size, &content, error)
                        : read_plain(path, size, &content, error);
    if (!ok) {
        free(content.data);
        return false;
    }
    *bytes = content;
    return true;
}

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* Past white space, and any XML declaration and comments. */
static const char *first_element(const char *text) {
    for (;;) {
        text += strspn(text, " \t\r\n");
        const char *ending = starts_with(text, "<?xml")  ? "?>"
                             : starts_with(text, "<!--") ? "-->"
                                                         : NULL;
        const char *end = ending ? strstr(text, ending) : NULL;
        if (!end) {
            return text;
        }
        text = end + strlen(ending);
    }
}

bool input_file_check(const char *path, Bytes bytes, Error *error) {
    static const char *const PAGES[] = {"<!doctype html", "<html",   "<head>",        "<body",
                                        "<script",        "<error>", "404: not found"};
    const char *text = text_skip_bom(bytes.data);
    if (starts_with(text, "version https://git-lfs.") ||
        starts_with(text, "version https://hawser.")) {
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: is a Git LFS pointer, not the file itself; run `git lfs pull`", path);
    }
    text = first_element(text);
    for (size_t i = 0; i < COUNT_OF(PAGES); i++) {
        if (starts_with(text, PAGES[i])) {
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: is a web page, not the file itself; download the raw file", path);
        }
    }
    return true;
}

bool input_file_read(const char *path, Bytes *bytes, Error *error) {
    Bytes content;
    if (!input_file_load(path, &content, error)) {
        return false;
    }
    if (!input_file_check(path, content, error)) {
        free(content.data);
        return false;
    }
    *bytes = content;
    return true;
}

const char *text_skip_bom(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}
