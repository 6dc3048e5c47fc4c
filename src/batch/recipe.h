/* The options that show in a scene's files, by which a later run knows its own work. The device,
 * the schedule and the reports are not among them. */
#pragma once

#include "base/json.h"
#include "client/job_options.h"

typedef struct Recipe {
    /* Those that count, up to a NULL. Their offsets count from the start of a JobOptions. */
    const OptionTable *const *tables;
    json_t
        *options; /* Each one's name and text. A file stands as its digest, so it may be moved. */
    char *text;   /* The same, from `recipe_seal` on. */
} Recipe;

/* Takes the options in the order that they were typed, and ignores those that do not count. */
bool recipe_add(Recipe *recipe, const Option *option, const char *text, Error *error);
bool recipe_seal(Recipe *recipe, Error *error);
void recipe_free(Recipe *recipe);

/* The name of an option that means something else in `stored`, however it is spelt; or NULL. */
const char *recipe_difference(const Recipe *recipe, json_t *stored);
