/* Errors as values. A function that can fail takes an `Error *` last and returns false or NULL,
 * having filled it in. Only `main` prints an error or exits. */
#pragma once

#include "tessera/tessera.h"

#ifdef __cplusplus
extern "C" {
#endif

#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))

/* Short names for the public ones. A status is also the process's exit status. Each client names
 * an error's field in its own way, so no message below the commands holds a flag. */
typedef TesseraStatus Status;
typedef TesseraError Error;
#define STATUS_OK TESSERA_OK
#define STATUS_DIFFERENT TESSERA_DIFFERENT /* Also for a test or a baseline that failed. */
#define STATUS_BAD_INPUT TESSERA_BAD_INPUT
#define STATUS_SYSTEM TESSERA_SYSTEM
#define STATUS_CANCELLED TESSERA_CANCELLED

/* A place in a user's file. Line 0 stands for the file as a whole. */
typedef struct Place {
    const char *file;
    int line;
} Place;

void error_format(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3);

/* Puts "file:line: " before the message that `error` already holds. */
void error_locate(Error *error, Place place);

/* Sets the field of an error that has its message. */
void error_name_field(Error *error, const char *field);

static inline bool error_failed(void) {
    return false;
}

/* These evaluate to false, so that a caller can `return error_set(...)`. They are macros so that
 * static analysis sees as much. */
#define error_set(error, status, ...) (error_format(error, status, __VA_ARGS__), error_failed())
#define error_wrap(error, place) (error_locate(error, place), error_failed())
#define error_in_field(error, field, ...)                                                          \
    (error_format(error, STATUS_BAD_INPUT, __VA_ARGS__), error_name_field(error, field),           \
     error_failed())
#define error_at(error, place, ...)                                                                \
    (error_format(error, STATUS_BAD_INPUT, __VA_ARGS__), error_wrap(error, place))

#ifdef __cplusplus
}
#endif
