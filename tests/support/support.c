#include "support/support.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/output_file.h"
#include "base/path.h"

void check_near(double value, double expected, double tolerance, const char *expression,
                const char *file, int line) {
    if (!(fabs(value - expected) <= tolerance)) {
        print_error("%s is %.9g, not %.9g within %g\n", expression, value, expected, tolerance);
        _fail(file, line);
    }
}

void check_succeeds(bool succeeded, const Error *error, const char *file, int line) {
    if (!succeeded) {
        print_error("%s\n", error->message);
        _fail(file, line);
    }
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("\"%s\" is not in \"%s\"\n", part, text);
        _fail(file, line);
    }
}

/* SplitMix64. */
float random_float(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (float)(bits >> 40) * 0x1p-24f;
}

static char scratch_folder[] = "/tmp/tessera-test-XXXXXX";
static ARRAY(char *) scratch_paths;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void scratch_remove(void) {
    if (nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0) {
        perror(scratch_folder);
    }
    for (size_t i = 0; i < scratch_paths.count; i++) {
        free(scratch_paths.items[i]);
    }
    array_free(&scratch_paths);
}

const char *scratch_path(const char *name) {
    if (scratch_paths.count == 0) {
        assert_non_null(mkdtemp(scratch_folder));
        assert_int_equal(atexit(scratch_remove), 0);
    }
    Error error;
    char *path = path_join(scratch_folder, name, &error);
    assert_succeeds(path && array_push(&scratch_paths, path, &error), &error);
    return path;
}

const char *scratch_write(const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(name);
    Error error;
    assert_succeeds(output_file_save(path, bytes, size, &error), &error);
    return path;
}

const char *scratch_write_text(const char *name, const char *text) {
    return scratch_write(name, text, strlen(text));
}
