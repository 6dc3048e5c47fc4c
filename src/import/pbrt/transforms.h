/* The current transform, and the directives that change it. */
#pragma once

#include "import/pbrt/reader.h"

/* The current transform at the start of the shutter, with a warning if it moves. */
Matrix transform_current(Reader *reader, Statement *statement);

/* `matrix` in single precision, with an error if it does not fit. */
Affine transform_round(Statement *statement, Matrix matrix);

/* The current transform, rounded. */
Affine transform_placement(Reader *reader, Statement *statement);

/* `matrix` inverted, or the identity and an error. */
Matrix transform_invert(Statement *statement, Matrix matrix);

/* False, with a warning that the statement is left out, if the current transform is singular. */
bool transform_keeps_volume(Reader *reader, Statement *statement);

void transforms_name(Reader *reader, Statement *statement, const char *text, Transforms transforms);

DirectiveAction read_identity, read_translate, read_scale, read_rotate, read_look_at;
DirectiveAction read_transform, read_concat_transform, read_active_transform;
DirectiveAction read_coordinate_system, read_coord_sys_transform;
