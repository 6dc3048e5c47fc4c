/* Imports scene text through a scratch file. */
#pragma once

#include "support/support.h"

#include "import/import.h"

/* Under --strict. The caller frees the scene. */
Scene imported_file(const char *path);
Scene imported_text(const char *text);

/* The import must fail as bad input. */
Error refusal_of(const char *path);
