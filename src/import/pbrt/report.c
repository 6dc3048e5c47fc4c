#include "import/pbrt/report.h"

#include <string.h>

void report_cause(Report *report, Place place) {
    if (report->failed) {
        return;
    }
    report->failed = true;
    *report->error = report->cause;
    if (place.file) {
        error_locate(report->error, place);
    }
}

void *report_allocate(Report *report, Place place, size_t count, size_t size) {
    void *memory = memory_zeroed(count, size, &report->cause);
    report_check(report, place, memory != NULL);
    return memory;
}

char *report_copy(Report *report, Place place, const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = report_allocate(report, place, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}
