#include "regress/update.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "image/image_file.h"
#include "regress/reference.h"

/* A new reference, which waits beside the old one under another name. */
typedef struct Staged {
    const Case *owner;
    char *path;
} Staged;

typedef ARRAY(Staged) StagedList;

static bool is_wanted(const Suite *suite, const bool *selected, size_t owner) {
    for (size_t i = owner; i < suite->cases.count; ++i) {
        if (selected[i] && suite->cases.items[i].owner == owner) {
            return true;
        }
    }
    return false;
}

/* The name is the same each time, so that the next update clears what an interrupted one left. */
static bool plan(const Suite *suite, const bool *selected, StagedList *list, Error *error) {
    for (size_t i = 0; i < suite->cases.count; ++i) {
        const Case *owner = &suite->cases.items[i];
        if (owner->owner != i || !is_wanted(suite, selected, i)) {
            continue;
        }
        if (!image_file_probe(owner->reference, error) ||
            !array_reserve(list, list->count + 1, error)) {
            return false;
        }
        char *path =
            string_format(error, "%s.new%s", owner->reference, strrchr(owner->reference, '.'));
        if (!path) {
            return false;
        }
        (void)remove(path);
        list->items[list->count++] = (Staged){owner, path};
    }
    return true;
}

static bool stage(const Staged *staged, bool quiet, Error *error) {
    if (access(staged->path, F_OK) == 0) {
        return error_set(error, STATUS_BAD_INPUT,
                         "an earlier case names %s by another path; spell both the same way",
                         staged->owner->reference);
    }
    Rendition rendition;
    const bool ok = rendition_render(staged->owner, PURPOSE_REFERENCE, &rendition, error) &&
                    rendition_check(staged->owner, &rendition, error) &&
                    reference_write(staged->path, &rendition, error);
    if (ok && !quiet) {
        printf("rendered  %s, on %s\n", staged->owner->name, rendition.device.name);
        (void)fflush(stdout);
    }
    rendition_free(&rendition);
    return ok;
}

/* Goes on after a failure, so that one run shows every case that is in the way. */
static bool stage_all(const Suite *suite, const StagedList *list, bool quiet, Error *error) {
    Status gravest = STATUS_OK;
    for (size_t i = 0; i < list->count; ++i) {
        if (!stage(&list->items[i], quiet, error)) {
            fprintf(stderr, "%s: %s: %s\n", suite->path, list->items[i].owner->name,
                    error->message);
            gravest = error->status > gravest ? error->status : gravest;
        }
    }
    return gravest == STATUS_OK ||
           error_set(error, gravest, "%s: no reference was changed", suite->path);
}

static bool replace_all(const StagedList *list, bool quiet, Error *error) {
    for (size_t i = 0; i < list->count; ++i) {
        const char *reference = list->items[i].owner->reference;
        if (rename(list->items[i].path, reference) != 0) {
            return error_set(error, STATUS_SYSTEM, "%s: cannot be replaced: %s", reference,
                             strerror(errno));
        }
        if (!quiet) {
            printf("updated   %s\n", reference);
        }
    }
    return true;
}

bool update_references(const Suite *suite, const bool *selected, bool quiet, Error *error) {
    StagedList list = {0};
    const bool ok = plan(suite, selected, &list, error) && stage_all(suite, &list, quiet, error) &&
                    replace_all(&list, quiet, error);
    for (size_t i = 0; i < list.count; ++i) {
        if (!ok) {
            (void)remove(list.items[i].path); /* It may never have been written. */
        }
        free(list.items[i].path);
    }
    array_free(&list);
    return ok;
}

static void put_shell_word(FILE *stream, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    const char *quote = word[strspn(word, plain)] == '\0' ? "" : "'";
    (void)fputs(quote, stream);
    for (; *word; ++word) {
        (void)(*word == '\'' ? fputs("'\\''", stream) : fputc(*word, stream));
    }
    (void)fputs(quote, stream);
}

char *update_command_for(const Suite *suite, const Case *test, DeviceKind device, Error *error) {
    char *command = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&command, &size);
    if (stream) {
        (void)fputs("tessera regress ", stream);
        put_shell_word(stream, suite->path);
        (void)fputs(" --update --case ", stream);
        put_shell_word(stream, test->name);
        if (test->kind == CASE_EXACT) {
            (void)fprintf(stream, " --device %s", rendition_device_name(device));
        }
    }
    if (!stream || fclose(stream) != 0 || !command) {
        free(command);
        error_format(error, STATUS_SYSTEM, "out of memory");
        return NULL;
    }
    return command;
}
