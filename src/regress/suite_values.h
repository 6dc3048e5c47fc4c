/* Checks on a suite's JSON values, and their way into the option tables. Messages have no place:
 * the caller adds it. */
#pragma once

#include "regress/suite.h"

/* Takes over `text`, and frees it with the suite. NULL, as from a failed allocation, stays NULL. */
const char *suite_keep(Suite *suite, char *text, Error *error);

/* `known` ends with NULL. A NULL `object` passes. */
bool suite_check_keys(json_t *object, const char *const *known, Error *error);

/* The member must be absent or an object. */
bool suite_get_object(json_t *parent, const char *key, json_t **object, Error *error);

/* The member must be a string that is not empty. */
bool suite_get_text(json_t *parent, const char *key, const char **text, Error *error);

/* Parses a string or number, or true or false for a flag, as the command line would. Null leaves
 * the default. A relative FILE is taken from the suite's folder. */
bool suite_apply(Suite *suite, const Option *option, json_t *value, void *target, Error *error);
