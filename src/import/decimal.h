/* Decimal numbers, of which a text mesh holds tens of millions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* True if all `length` characters are one number, as `strtod` reads it in the C locale. They need
 * no NUL. */
bool decimal_parse(const char *text, size_t length, double *value);
