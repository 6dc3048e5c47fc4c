/* The current transform, and the directives that change it. */
#pragma once

#include "import/pbrt/reader.h"

bool transforms_match(const Transforms *a, const Transforms *b);
bool transforms_move(const Transforms *transforms);

/* For what cannot move: the current transform at its start, with a warning if its end differs. */
Matrix transform_current(PbrtReader *reader, Statement *statement);

/* A map to the file's world, as one to the scene's. They differ in a far scene. */
Matrix transform_to_scene(const PbrtReader *reader, Matrix to_world);

/* `matrix` in single precision, with an error if it does not fit. */
Affine transform_round(Statement *statement, Matrix matrix);

/* The current transform, rounded. */
Affine transform_placement(PbrtReader *reader, Statement *statement);

/* `matrix` inverted, or the identity and an error. */
Matrix transform_invert(Statement *statement, Matrix matrix);

/* False, with a warning that the statement is left out, if both transforms are singular. */
bool transform_keeps_volume(PbrtReader *reader, Statement *statement);

void transforms_name(PbrtReader *reader, Statement *statement, const char *text,
                     Transforms transforms);

DirectiveAction read_identity, read_translate, read_scale, read_rotate, read_look_at;
DirectiveAction read_transform, read_concat_transform, read_active_transform;
DirectiveAction read_coordinate_system, read_coord_sys_transform;
