#include "regress/update.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/output_file.h"
#include "regress/reference.h"

/* A new file, which waits under another name beside the one that it will replace. */
typedef struct StagedFile {
    char *target; /* The real path, so that a link is written through. */
    char *path;
} StagedFile;

typedef struct StagedReference {
    const Case *owner;
    StagedFile image, choices;
    bool has_choices;
} StagedReference;

typedef ARRAY(StagedReference) StagedList;

/* The name is the same each time, so that the next update clears what an interrupted one left. */
static bool plan_file(const char *path, OutputGuard *guard, StagedFile *file, Error *error) {
    file->target = output_file_real_path(path, error);
    file->path =
        file->target ? string_format(error, "%s.new%s", file->target, strrchr(path, '.')) : NULL;
    return file->path && output_guard_add_output(guard, path, error) &&
           output_guard_add_output(guard, file->path, error);
}

static bool plan(const Suite *suite, const bool *selected, OutputGuard *guard, StagedList *list,
                 Error *error) {
    for (size_t i = 0; i < suite->cases.count; ++i) {
        const Case *owner = &suite->cases.items[i];
        if (!selected[i]) {
            continue;
        }
        if (!array_push(list, (StagedReference){.owner = owner}, error)) {
            return false;
        }
        StagedReference *staged = &list->items[list->count - 1];
        if (!plan_file(owner->reference, guard, &staged->image, error) ||
            !plan_file(owner->choices, guard, &staged->choices, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < list->count; ++i) {
        const Case *owner = list->items[i].owner;
        if (!image_file_probe(owner->reference, error) ||
            !output_file_probe(owner->choices, error)) {
            return false;
        }
    }
    return true;
}

static bool stage(StagedReference *staged, bool quiet, Error *error) {
    Rendition rendition;
    bool ok = rendition_render(staged->owner, NULL, &rendition, error) &&
              rendition_check(staged->owner, &rendition, error) &&
              reference_write(staged->image.path, &rendition, error);
    staged->has_choices = choices_exist(&rendition.choices);
    ok = ok &&
         (!staged->has_choices || choices_write(staged->choices.path, &rendition.choices, error));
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

/* With no new file, the old one goes. */
static bool replace(const StagedFile *file, bool has_new, const char *name, bool quiet,
                    Error *error) {
    if (has_new ? rename(file->path, file->target) != 0
                : unlink(file->target) != 0 && errno != ENOENT) {
        return error_set(error, STATUS_SYSTEM, "%s: cannot be replaced: %s", name, strerror(errno));
    }
    if (has_new && !quiet) {
        printf("updated   %s\n", name);
    }
    return true;
}

static bool replace_all(const StagedList *list, bool quiet, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; ++i) {
        const StagedReference *staged = &list->items[i];
        ok = replace(&staged->image, true, staged->owner->reference, quiet, error) &&
             replace(&staged->choices, staged->has_choices, staged->owner->choices, quiet, error);
    }
    return ok;
}

static void staged_file_free(StagedFile *file, bool removes) {
    if (removes) {
        (void)unlink(file->path); /* It may have been renamed, or never written. */
    }
    free(file->target);
    free(file->path);
}

bool update_references(const Suite *suite, const bool *selected, OutputGuard *guard, bool quiet,
                       Error *error) {
    StagedList list = {0};
    const bool is_planned = plan(suite, selected, guard, &list, error);
    const bool ok =
        is_planned && stage_all(suite, &list, quiet, error) && replace_all(&list, quiet, error);
    for (size_t i = 0; i < list.count; ++i) {
        staged_file_free(&list.items[i].image, is_planned);
        staged_file_free(&list.items[i].choices, is_planned);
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

char *update_command_for(const Suite *suite, const Case *test, TesseraDeviceKind device,
                         Error *error) {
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
