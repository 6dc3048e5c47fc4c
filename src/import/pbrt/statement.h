/* One directive with its arguments, and typed look-up of its parameters. A look-up reports a bad
 * value and returns the fallback, so its result is always safe to use. */
#pragma once

#include "import/pbrt/parameter.h"
#include "math/vec.h"

typedef enum Target {
    TARGET_NONE,
    TARGET_SHAPE,
    TARGET_LIGHT,
    TARGET_MATERIAL,
    TARGET_MEDIUM,
    TARGET_TEXTURE,
} Target;

/* A default that an Attribute directive has set. */
typedef struct Attribute {
    Target target;
    Parameter parameter;
} Attribute;

typedef ARRAY(Attribute) Attributes;

enum {
    STATEMENT_MAX_STRINGS = 3,
    STATEMENT_MAX_NUMBERS = 16,
    STATEMENT_MAX_LOOKUPS = 64,
};

typedef struct Statement {
    const char *directive;
    const char *kind; /* Such as "sphere", for messages and for `statement_reject_kind`. */
    Place place;
    char strings[STATEMENT_MAX_STRINGS][LIMIT_STRING_BYTES + 1];
    double numbers[STATEMENT_MAX_NUMBERS];
    ARRAY(Parameter) parameters;
    Target target;
    const Attributes *attributes;
    const char *looked_up[STATEMENT_MAX_LOOKUPS]; /* To suggest for a misspelt name. */
    int lookup_count;
    SceneFiles *files;
    Report *report;
} Statement;

#define statement_error(statement, ...)                                                            \
    report_error((statement)->report, (statement)->place, __VA_ARGS__)
#define statement_warning(statement, ...)                                                          \
    report_warning((statement)->report, (statement)->place, __VA_ARGS__)
#define statement_push(statement, array, item)                                                     \
    report_push((statement)->report, (statement)->place, array, item)

/* The last parameter of that name and one of `types`, or NULL. `name` must outlast the statement.
 */
const Parameter *statement_find(Statement *statement, const char *name, unsigned types);

/* NULL unless there is such a parameter with exactly `count` numbers. */
const double *statement_numbers(Statement *statement, const char *name, unsigned types,
                                size_t count);

/* The four numbers of a rectangle. As in pbrt, any other count gets a warning, and gives NULL. */
const double *statement_window(Statement *statement, const char *name, unsigned types);

/* These are false, with an error, unless the parameter holds just so many values. */
bool statement_expect_numbers(Statement *statement, const Parameter *parameter, size_t count);
bool statement_expect_strings(Statement *statement, const Parameter *parameter, size_t count);

float statement_float(Statement *statement, const char *name, float fallback);
float statement_float_within(Statement *statement, const char *name, float fallback, float low,
                             float high);
float statement_positive(Statement *statement, const char *name, float fallback);
int statement_integer(Statement *statement, const char *name, int fallback, int low, int high);
bool statement_bool(Statement *statement, const char *name, bool fallback);
Vec3 statement_vec3(Statement *statement, const char *name, Vec3 fallback);
const char *statement_string(Statement *statement, const char *name, const char *fallback);

/* The position of a string parameter among `choices`, of which the first is its default. */
#define statement_choice(statement, name, choices)                                                 \
    statement_choice_among(statement, name, choices, COUNT_OF(choices), false)
/* The same where pbrt takes the default for a string that it does not know. It warns. */
#define statement_choice_or_default(statement, name, choices)                                      \
    statement_choice_among(statement, name, choices, COUNT_OF(choices), true)
size_t statement_choice_among(Statement *statement, const char *name, const char *const *choices,
                              size_t count, bool goes_on);

/* Takes parameters that are valid and cannot change the image. */
#define statement_accept(statement, names) statement_accept_names(statement, names, COUNT_OF(names))
void statement_accept_names(Statement *statement, const char *const *names, size_t count);

/* Warns that this kind is not supported, and what is done instead. Its parameters then need no
 * warnings of their own. */
void statement_stand_in(Statement *statement, const char *instead);

/* Sets `kind` from the parameter "type", which must be there. */
bool statement_read_type(Statement *statement);
void statement_reject_kind(Statement *statement);

/* Warns of the parameters that nothing has looked up. */
void statement_check_unused(Statement *statement);
