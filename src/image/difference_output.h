/* A difference's figures, for people and for scripts. */
#pragma once

#include "base/json.h"
#include "image/difference.h"

/* A line for each figure. The sizes must match. */
void difference_print(const Difference *difference, FILE *stream);

/* Adds the sizes to an object as `json_put` does, and the figures if the sizes match. */
void difference_put_json(json_t **object, const Difference *difference);
