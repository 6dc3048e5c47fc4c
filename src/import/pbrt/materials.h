/* Materials, named and unnamed. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_material, read_make_named_material, read_named_material;

/* The index of the material in force, or NO_INDEX after an error. */
uint32_t material_current(PbrtReader *reader, Statement *statement);

/* Refuses mixes that hold themselves or an interface, or that nest too deeply. */
void materials_check_mixes(PbrtReader *reader);
