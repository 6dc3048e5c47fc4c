/* One number for all the files that the process reads between two calls, on any thread. It ignores
 * their order, repeats and folders, and the name of the first, so a scene may be moved or renamed.
 * Checkpoints store it: it must not change between releases. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

void input_digest_begin(void);
uint64_t input_digest_end(void);

/* For code that reads a file. Outside those two calls it does nothing. */
bool input_digest_note(const char *path, const void *bytes, size_t size, Error *error);
