/* Decimal numbers, of which a text mesh holds tens of millions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "math/vec.h"

/* True if all `length` characters are one number, as `strtod` reads it in the C locale. They need
 * no NUL. */
bool decimal_parse(const char *text, size_t length, double *value);

typedef struct Decimal {
    double value; /* To 15 places after the point. */
    /* The whole part, the fraction and the power of ten, each rounded before they are combined. It
     * may miss the nearest float by a step. Checkpoints hold a model's default camera, which
     * follows from these bits, so they must not change between releases. */
    float rounded;
} Decimal;

/* Reads a number of a model file, whose point may be a comma, and returns where it stops. NULL if
 * no number with digits starts at `at`. */
const char *decimal_scan(const char *at, const char *end, Decimal *number);

static inline Vec3 decimals_rounded(const Decimal point[3]) {
    return vec3(point[0].rounded, point[1].rounded, point[2].rounded);
}

/* What rounding took. A scene that is far from its origin needs it back. */
static inline Vec3 decimals_remainder(const Decimal point[3]) {
    return vec3((float)(point[0].value - point[0].rounded),
                (float)(point[1].value - point[1].rounded),
                (float)(point[2].value - point[2].rounded));
}
