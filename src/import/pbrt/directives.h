/* The grammar of a pbrt scene: which directives there are, and what each takes. */
#pragma once

#include "import/pbrt/reader.h"

/* Carries out directives until the current file ends or one fails. */
void directives_read(PbrtReader *reader);
