#include "import/pbrt/statement.h"

#include <ctype.h>
#include <stdio.h>

#include "import/pbrt/names.h"

static bool matches(Parameter *parameter, const char *name, unsigned types) {
    if (strcmp(parameter->name, name) != 0) {
        return false;
    }
    parameter->wanted_types |= types;
    parameter->used |= (parameter->type & types) != 0;
    return parameter->type & types;
}

const Parameter *statement_find(Statement *statement, const char *name, unsigned types) {
    if (statement->lookup_count < STATEMENT_MAX_LOOKUPS) {
        statement->looked_up[statement->lookup_count++] = name;
    }
    const Parameter *found = NULL;
    for (size_t i = 0; i < statement->parameters.count; i++) {
        Parameter *parameter = &statement->parameters.items[i];
        found = matches(parameter, name, types) ? parameter : found;
    }
    for (size_t i = statement->attributes->count; !found && i-- > 0;) {
        Attribute *attribute = &statement->attributes->items[i];
        if (attribute->target == statement->target && matches(&attribute->parameter, name, types)) {
            found = &attribute->parameter;
        }
    }
    return found;
}

static bool expect_count(Statement *statement, const Parameter *parameter, size_t count,
                         size_t wanted) {
    return count == wanted ||
           report_error(statement->report, parameter->place, "\"%s\" needs %zu value%s, not %zu%s",
                        parameter->name, wanted, wanted == 1 ? "" : "s", count,
                        parameter->type == TYPE_BLACKBODY && count == 2 ? "; " UPGRADE_HINT : "");
}

bool statement_expect_numbers(Statement *statement, const Parameter *parameter, size_t count) {
    return expect_count(statement, parameter, parameter->numbers.count, count);
}

bool statement_expect_strings(Statement *statement, const Parameter *parameter, size_t count) {
    return expect_count(statement, parameter, parameter->strings.count, count);
}

const double *statement_numbers(Statement *statement, const char *name, unsigned types,
                                size_t count) {
    const Parameter *parameter = statement_find(statement, name, types);
    return parameter && statement_expect_numbers(statement, parameter, count)
               ? parameter->numbers.items
               : NULL;
}

const double *statement_window(Statement *statement, const char *name, unsigned types) {
    const Parameter *parameter = statement_find(statement, name, types);
    if (parameter && parameter->numbers.count != 4) {
        report_warning(statement->report, parameter->place,
                       "\"%s\" needs 4 values, not %zu: it is ignored", name,
                       parameter->numbers.count);
        return NULL;
    }
    return parameter ? parameter->numbers.items : NULL;
}

/* The parameter's one number, if it has one and that lies from `low` to `high`. */
static const double *number_within(Statement *statement, const char *name, unsigned types,
                                   double low, double high) {
    const Parameter *parameter = statement_find(statement, name, types);
    if (!parameter || !statement_expect_numbers(statement, parameter, 1)) {
        return NULL;
    }
    const double *value = parameter->numbers.items;
    if (*value < low) {
        report_error(statement->report, parameter->place, "\"%s\" is %.9g, but must be %s %.9g",
                     name, *value, low == FLT_MIN ? "above" : "at least", low == FLT_MIN ? 0 : low);
    } else if (*value > high) {
        report_error(statement->report, parameter->place, "\"%s\" is %.9g, past the limit of %.9g",
                     name, *value, high);
    }
    return *value >= low && *value <= high ? value : NULL;
}

float statement_float_within(Statement *statement, const char *name, float fallback, float low,
                             float high) {
    const double *value = number_within(statement, name, TYPES_NUMBER, low, high);
    return value ? (float)*value : fallback;
}

float statement_float(Statement *statement, const char *name, float fallback) {
    return statement_float_within(statement, name, fallback, -FLT_MAX, FLT_MAX);
}

float statement_positive(Statement *statement, const char *name, float fallback) {
    return statement_float_within(statement, name, fallback, FLT_MIN, FLT_MAX);
}

int statement_integer(Statement *statement, const char *name, int fallback, int low, int high) {
    const double *value = number_within(statement, name, TYPE_INTEGER, low, high);
    return value ? (int)*value : fallback;
}

bool statement_bool(Statement *statement, const char *name, bool fallback) {
    const double *value = statement_numbers(statement, name, TYPE_BOOL, 1);
    return value ? *value != 0 : fallback;
}

Vec3 statement_vec3(Statement *statement, const char *name, Vec3 fallback) {
    const double *v = statement_numbers(statement, name, TYPE_POINT3, 3);
    return v ? vec3((float)v[0], (float)v[1], (float)v[2]) : fallback;
}

const char *statement_string(Statement *statement, const char *name, const char *fallback) {
    const Parameter *parameter = statement_find(statement, name, TYPE_STRING);
    return parameter && statement_expect_strings(statement, parameter, 1)
               ? parameter->strings.items[0]
               : fallback;
}

size_t statement_choice_among(Statement *statement, const char *name, const char *const *choices,
                              size_t count, bool goes_on) {
    const char *value = statement_string(statement, name, choices[0]);
    const char *const *choice = table_find_row(choices, count, sizeof *choices, value);
    if (choice) {
        return (size_t)(choice - choices);
    }
    char list[256] = "";
    for (size_t i = 0; i < count; i++) {
        const size_t length = strlen(list);
        (void)snprintf(list + length, sizeof list - length, "%s%s", i ? ", " : "", choices[i]);
    }
    if (goes_on) {
        statement_warning(statement, "\"%s\" is \"%s\", and not one of %s: using \"%s\"", name,
                          value, list, choices[0]);
    } else {
        statement_error(statement, "\"%s\" is \"%s\", but must be one of: %s", name, value, list);
    }
    return 0;
}

void statement_accept_names(Statement *statement, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        statement_find(statement, names[i], ~0U);
    }
}

void statement_stand_in(Statement *statement, const char *instead) {
    statement_warning(statement, "%s \"%s\" is not supported: %s", statement->directive,
                      statement->kind, instead);
    for (size_t i = 0; i < statement->parameters.count; i++) {
        statement->parameters.items[i].used = true;
    }
}

bool statement_read_type(Statement *statement) {
    const char *type = statement_string(statement, "type", NULL);
    statement->kind = type ? type : statement->kind;
    return type || statement_error(statement, "%s needs a \"string type\"", statement->directive);
}

void statement_reject_kind(Statement *statement) {
    static const char *const from_v3[] = {
        "image",          "environment", "matte",          "plastic",
        "glass",          "metal",       "mirror",         "uber",
        "substrate",      "translucent", "disney",         "fourier",
        "kdsubsurface",   "cone",        "paraboloid",     "hyperboloid",
        "heightfield",    "nurbs",       "heterogeneous",  "area",
        "exinfinite",     "uv",          "random",         "02sequence",
        "lowdiscrepancy", "maxmindist",  "directlighting", "whitted"};
    statement_error(statement, "%s \"%s\" is unknown%s", statement->directive, statement->kind,
                    table_find(from_v3, statement->kind) ? "; " UPGRADE_HINT : "");
}

/* Whether at most `edits` letters must be added, dropped or changed, letter case aside. */
static bool is_near(const char *a, const char *b, int edits) {
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    return (!*a && !*b) || (edits > 0 && ((*a && is_near(a + 1, b, edits - 1)) ||
                                          (*b && is_near(a, b + 1, edits - 1)) ||
                                          (*a && *b && is_near(a + 1, b + 1, edits - 1))));
}

static void advise(const Statement *statement, const Parameter *parameter, char *text,
                   size_t size) {
    static const char *const from_v3[] = {
        "Kd", "Ks",     "Kr",     "Kt",        "bumpmap",           "mapname",
        "st", "xwidth", "ywidth", "trilinear", "maxsampleluminance"};
    if (parameter->wanted_types) {
        (void)snprintf(text, size, "; write \"%s %s\"",
                       parameter_type_name(parameter->wanted_types), parameter->name);
        return;
    }
    (void)snprintf(text, size, "%s", table_find(from_v3, parameter->name) ? "; " UPGRADE_HINT : "");
    const int most_edits = strlen(parameter->name) > 3 ? 2 : 1;
    for (int edits = 0; edits <= most_edits; edits++) {
        for (int i = 0; !text[0] && i < statement->lookup_count; i++) {
            if (is_near(parameter->name, statement->looked_up[i], edits)) {
                (void)snprintf(text, size, "; did you mean \"%s\"?", statement->looked_up[i]);
            }
        }
    }
}

void statement_check_unused(Statement *statement) {
    for (size_t i = 0; i < statement->parameters.count && !statement->report->failed; i++) {
        const Parameter *parameter = &statement->parameters.items[i];
        if (!parameter->used) {
            char advice[128];
            advise(statement, parameter, advice, sizeof advice);
            report_warning(statement->report, parameter->place, "%s \"%s\" ignores \"%s %s\"%s",
                           statement->directive, statement->kind,
                           parameter_type_name(parameter->type), parameter->name, advice);
        }
    }
}
