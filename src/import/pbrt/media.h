/* Participating media. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_make_named_medium, read_medium_interface;
