/* What every test needs: cmocka, assertions on floats and errors, seeded numbers, scratch files. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

enum {
    TEST_SKIPPED = 77 /* The exit status that CTest reports as a skip. */
};

/* Fails on NaN too. */
#define assert_near(value, expected, tolerance)                                                    \
    check_near((value), (expected), (tolerance), #value, __FILE__, __LINE__)
#define assert_succeeds(call, error) check_succeeds((call), (error), __FILE__, __LINE__)
#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)

void check_near(double value, double expected, double tolerance, const char *expression,
                const char *file, int line);
void check_succeeds(bool succeeded, const Error *error, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* Uniform in [0, 1). Any value of `state` is a good seed. */
float random_float(uint64_t *state);

/* A path in a folder that is removed when the test program exits, and valid until then. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const void *bytes, size_t size);
const char *scratch_write_text(const char *name, const char *text);
