/* Options as tables. One row names an option, documents it, and parses its text into a field of a
 * struct, so that the command line, its help and a suite's JSON cannot drift apart. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

typedef struct Option Option;

/* Stores `text` in `field`. A message says what was expected; the caller adds the option's name.
 * `text` is NULL for a flag, and must outlive `field`. */
typedef bool (*OptionParser)(const Option *option, const char *text, void *field, Error *error);

struct Option {
    const char *name;  /* Without its dashes. */
    const char *value; /* As help shows it: "N", "FILE", "DIR" or "on|off". NULL for a flag. */
    const char *help;  /* Whole sentences, on one line. */
    OptionParser parse;
    size_t offset;           /* Of the field. */
    double minimum, maximum; /* For numbers. */
    char letter;             /* The short form, or 0. */
};

typedef struct OptionTable {
    const char *title;
    const Option *options;
    size_t count;
} OptionTable;

#define OPTION_TABLE(title, options)                                                               \
    { title, options, COUNT_OF(options) }

/* A number with no default of its own. */
typedef struct OptionalNumber {
    bool given;
    double value;
} OptionalNumber;

/* The parsers, each with the type of its field. A choice is its index in `value`, cut at "|". */
bool option_flag(const Option *option, const char *text, void *field, Error *error);   /* bool */
bool option_text(const Option *option, const char *text, void *field, Error *error);   /* char * */
bool option_int(const Option *option, const char *text, void *field, Error *error);    /* int */
bool option_real(const Option *option, const char *text, void *field, Error *error);   /* double */
bool option_choice(const Option *option, const char *text, void *field, Error *error); /* enum */

/* Of two choices; the bool is set for the second. */
bool option_second_choice(const Option *option, const char *text, void *field, Error *error);

/* Both fill an OptionalNumber. */
bool option_optional_int(const Option *option, const char *text, void *field, Error *error);
bool option_optional_real(const Option *option, const char *text, void *field, Error *error);

/* For other parsers: exactly `count` finite numbers in the option's range, with one of the
 * characters of `separators` between them. */
bool option_read_numbers(const Option *option, const char *text, const char *separators, bool whole,
                         double *numbers, int count);

/* Also for other parsers: a comma list of `choices`, as a bit for the index of each. */
bool option_read_set(const char *choices, const char *text, uint32_t *set, Error *error);

/* NULL if `table` has no option of that name. */
const Option *option_find(const OptionTable *table, const char *name);

/* Parses `text` into the option's field of `target`. The error names the option. */
bool option_apply(const Option *option, const char *text, void *target, Error *error);
