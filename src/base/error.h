/* Errors as values. A function that can fail takes an `Error *` last and returns false or NULL,
 * having filled it in. Only `main` prints an error or exits. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PRINTF_LIKE(position) __attribute__((format(printf, (position), (position) + 1)))

/* The values are the process's exit status. */
typedef enum Status {
    STATUS_OK = 0,
    STATUS_DIFFERENT = 1, /* Images differ, or a test or baseline failed. */
    STATUS_BAD_INPUT = 2,
    STATUS_SYSTEM = 3, /* The device, memory or disk failed. */
} Status;

typedef struct Error {
    Status status;
    char message[1024];
    /* The field of a public descriptor that is at fault or would help, such as "look_at"; or "".
     * Each client names it in its own way, so no message below the commands holds a flag. */
    char field[32];
} Error;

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
