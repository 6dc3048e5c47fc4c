/* The Shape directive. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_shape;
