#include "base/named_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 8,
    LONGEST_LISTED_NAME = 40,
    LONGEST_ENTRY = LONGEST_LISTED_NAME + 8,
};

static bool choice_refuse(const NamedList *list, const char *choice, Error *error) {
    char entries[MOST_LISTED * LONGEST_ENTRY] = "";
    for (size_t i = 0; i < list->count && i < MOST_LISTED; i++) {
        const char *name = list->name(list->context, i);
        (void)snprintf(entries + strlen(entries), LONGEST_ENTRY, "%s%zu \"%.*s\"", i ? ", " : "", i,
                       LONGEST_LISTED_NAME, name ? name : "");
    }
    return error_in_field(error, list->noun, "the scene has no %s \"%s\"; it has %s%s", list->noun,
                          choice, entries, list->count > MOST_LISTED ? " and more" : "");
}

bool named_list_find(const NamedList *list, const char *choice, size_t *index, Error *error) {
    if (list->count == 0) {
        return error_in_field(error, list->noun, "the scene has no %ss", list->noun);
    }
    for (*index = 0; *index < list->count; ++*index) {
        const char *name = list->name(list->context, *index);
        if (!choice || (name && strcmp(name, choice) == 0)) {
            return true;
        }
    }
    const bool is_number = *choice && choice[strspn(choice, "0123456789")] == '\0';
    *index = is_number ? strtoul(choice, NULL, 10) : list->count;
    return *index < list->count || choice_refuse(list, choice, error);
}
