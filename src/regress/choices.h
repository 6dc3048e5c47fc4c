/* What tessera chose for a reference because its case left it open. Left to choose again, it would
 * frame a model that had grown, and expose one that had dimmed, so that the picture stayed the
 * same. The choices lie in a JSON file beside the reference, whatever that one's format. */
#pragma once

#include "base/error.h"

/* Nothing was chosen when zeroed. */
typedef struct Choices {
    bool has_exposure, has_look_at, has_environment_scale;
    double exposure, look_at[9], environment_scale;
} Choices;

static inline bool choices_exist(const Choices *choices) {
    return choices->has_exposure || choices->has_look_at || choices->has_environment_scale;
}

/* For the caller to free. */
char *choices_path(const char *reference, Error *error);

/* A missing file holds none. */
bool choices_read(const char *path, Choices *choices, Error *error);
bool choices_write(const char *path, const Choices *choices, Error *error);
