/* The directives that nest, and the state that they save. */
#pragma once

#include "import/pbrt/reader.h"

GraphicsState graphics_state_default(void);

bool block_open(PbrtReader *reader, BlockKind kind, Place place);

/* Restores the state, or reports that the innermost block, which must exist, is of another kind. */
void block_close(PbrtReader *reader, BlockKind kind);
void blocks_check_closed(PbrtReader *reader);

/* Keeps the first `count`. */
void attributes_drop(PbrtReader *reader, size_t count);

DirectiveAction read_world_begin, read_attribute_begin, read_attribute_end, read_attribute;
DirectiveAction read_object_begin, read_object_end, read_object_instance;
DirectiveAction read_reverse_orientation, read_colour_space;
