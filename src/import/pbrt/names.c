#include "import/pbrt/names.h"

#include "math/compat.h"

enum {
    FIRST_SLOT_COUNT = 64
};

/* FNV-1a, folded so that the low bits see every byte. */
static size_t hash_text(const char *text) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    }
    return hash ^ hash >> 32;
}

static uint32_t *find_slot(const Names *names, const char *text) {
    for (size_t at = hash_text(text);; at++) {
        uint32_t *slot = &names->slots[at & (names->slot_count - 1)];
        if (*slot == 0 || strcmp(names->list.items[*slot - 1].text, text) == 0) {
            return slot;
        }
    }
}

static bool grow(Names *names, Place place, Report *report) {
    const size_t count = names->slot_count > 0 ? 2 * names->slot_count : FIRST_SLOT_COUNT;
    uint32_t *slots = report_allocate(report, place, count, sizeof *slots);
    if (!slots) {
        return false;
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    for (uint32_t i = 0; i < names->list.count; i++) {
        *find_slot(names, names->list.items[i].text) = i + 1;
    }
    return true;
}

Name *names_use(Names *names, const char *text, Place place, Report *report) {
    if (2 * names->list.count >= names->slot_count && !grow(names, place, report)) {
        return NULL;
    }
    uint32_t *slot = find_slot(names, text);
    if (*slot == 0) {
        const Name name = {report_copy(report, place, text), NO_INDEX, false, place};
        if (!name.text || !report_push(report, place, &names->list, name)) {
            free(name.text);
            return NULL;
        }
        *slot = (uint32_t)names->list.count;
    }
    return &names->list.items[*slot - 1];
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
    for (size_t i = 0; i < names->list.count; i++) {
        free(names->list.items[i].text);
    }
    array_free(&names->list);
    free(names->slots);
    *names = (Names){0};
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
