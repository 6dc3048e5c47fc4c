#include "import/pbrt/names.h"

#include "math/compat.h"

Name *names_use(Names *names, const char *text, Place place, Report *report) {
    Error *cause = &report->cause;
    uint32_t number = 0;
    if (!report_check(report, place,
                      array_reserve(&names->list, names->list.count + 1, cause) &&
                          name_table_add(&names->table, text, strlen(text), &number, cause))) {
        return NULL;
    }
    if (number == names->list.count) {
        names->list.items[names->list.count++] =
            (Name){names->table.names.items[number], NO_INDEX, false, place};
    }
    return &names->list.items[number];
}

Name *names_define(Names *names, const char *what, const char *text, Place place, Report *report) {
    Name *name = names_use(names, text, place, report);
    if (name && name->defined) {
        report_error(report, place, "the %s \"%s\" is already defined, at %s:%d", what, text,
                     name->place.file, name->place.line);
        return NULL;
    }
    if (name) {
        name->defined = true;
        name->place = place;
    }
    return name;
}

void names_check_defined(const Names *names, const char *what, Report *report) {
    for (size_t i = 0; i < names->list.count && !report->failed; i++) {
        const Name *name = &names->list.items[i];
        if (!name->defined) {
            report_error(report, name->place, "the %s \"%s\" is not defined", what, name->text);
        }
    }
}

void names_free(Names *names) {
    array_free(&names->list);
    name_table_free(&names->table);
}

const void *table_find_row(const void *rows, size_t count, size_t size, const char *name) {
    for (size_t i = 0; i < count; i++) {
        const void *row = (const char *)rows + i * size;
        if (strcmp(*(const char *const *)row, name) == 0) {
            return row;
        }
    }
    return NULL;
}
