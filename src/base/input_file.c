#include "base/input_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/input_digest.h"
#include "base/memory.h"

enum {
    LARGEST_READ = 1 << 30
};

static bool too_large(const char *path, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "%s: holds more than the limit of %zu GiB", path,
                     INPUT_FILE_MAX_BYTES >> 30);
}

static bool read_all(gzFile file, const char *path, size_t size_hint, Bytes *bytes, Error *error) {
    ARRAY(char) buffer = {0};
    bool ok = array_reserve(&buffer, size_hint + 2, error);
    while (ok && !gzeof(file)) {
        const size_t room = buffer.capacity - buffer.count - 1;
        const int count = gzread(file, buffer.items + buffer.count,
                                 room < LARGEST_READ ? (unsigned)room : LARGEST_READ);
        int failure = Z_OK;
        const char *reason = gzerror(file, &failure); /* Starts with the path. */
        buffer.count += count > 0 ? (size_t)count : 0;
        if (failure != Z_OK) {
            ok = error_set(error, STATUS_BAD_INPUT, "%s", reason);
        } else if (buffer.count > INPUT_FILE_MAX_BYTES) {
            ok = too_large(path, error);
        } else {
            ok = array_reserve(&buffer, buffer.count + 2, error);
        }
    }
    if (!ok) {
        array_free(&buffer);
        return false;
    }
    buffer.items[buffer.count] = '\0';
    *bytes = (Bytes){buffer.items, buffer.count};
    return true;
}

bool input_file_read(const char *path, Bytes *bytes, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
    }
    if (!S_ISREG(status.st_mode)) {
        return error_set(error, STATUS_BAD_INPUT, "%s: is not a file", path);
    }
    if ((size_t)status.st_size > INPUT_FILE_MAX_BYTES) {
        return too_large(path, error);
    }
    gzFile file = gzopen(path, "rb");
    if (!file) {
        return error_set(error, STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
    }
    const bool ok = read_all(file, path, (size_t)status.st_size, bytes, error);
    (void)gzclose_r(file); /* It could only repeat an error that reading has reported. */
    if (ok && !input_digest_note(path, bytes->data, bytes->size, error)) {
        free(bytes->data);
        *bytes = (Bytes){0};
        return false;
    }
    return ok;
}

const char *text_skip_bom(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}
