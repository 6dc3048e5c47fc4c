#include "import/pbrt/transforms.h"

static bool matrices_match(const Matrix *a, const Matrix *b) {
    bool match = true;
    for (int i = 0; i < 12; i++) {
        match &= a->m[i / 4][i % 4] == b->m[i / 4][i % 4];
    }
    return match;
}

bool transforms_match(const Transforms *a, const Transforms *b) {
    return matrices_match(&a->at[0], &b->at[0]) && matrices_match(&a->at[1], &b->at[1]);
}

bool transforms_move(const Transforms *transforms) {
    return !matrices_match(&transforms->at[0], &transforms->at[1]);
}

Matrix transform_current(PbrtReader *reader, Statement *statement) {
    if (transforms_move(&reader->state.transforms)) {
        statement_warning(statement, "%s cannot move: it stays where it starts",
                          statement->directive);
    }
    return reader->state.transforms.at[0];
}

Matrix transform_to_scene(const PbrtReader *reader, Matrix to_world) {
    for (int axis = 0; axis < 3; axis++) {
        to_world.m[axis][3] -= reader->scene->origin[axis];
    }
    return to_world;
}

Affine transform_round(Statement *statement, Matrix matrix) {
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 4; j++) {
            if (!(fabs(matrix.m[i][j]) <= FLT_MAX)) {
                statement_error(statement, "the transform of this %s is not finite",
                                statement->directive);
                return affine_identity();
            }
        }
    }
    return matrix_to_affine(matrix);
}

Affine transform_placement(PbrtReader *reader, Statement *statement) {
    return transform_round(statement, transform_current(reader, statement));
}

Matrix transform_invert(Statement *statement, Matrix matrix) {
    Matrix inverse = matrix_identity();
    if (!matrix_invert(matrix, &inverse)) {
        statement_error(statement, "the transform of this %s has no inverse: is a scale 0?",
                        statement->directive);
    }
    return inverse;
}

bool transform_keeps_volume(PbrtReader *reader, Statement *statement) {
    const Matrix *at = reader->state.transforms.at;
    Matrix inverse;
    const bool regular = matrix_invert(at[0], &inverse) ||
                         (!reader->resumes_format_1 && matrix_invert(at[1], &inverse));
    if (!regular) {
        statement_warning(statement, "%s is scaled by 0: it is left out", statement->directive);
    }
    return regular;
}

static void replace(PbrtReader *reader, Matrix matrix) {
    for (int i = 0; i < 2; i++) {
        if (reader->state.active[i]) {
            reader->state.transforms.at[i] = matrix;
        }
    }
}

static void append(PbrtReader *reader, Matrix matrix) {
    for (int i = 0; i < 2; i++) {
        if (reader->state.active[i]) {
            reader->state.transforms.at[i] =
                matrix_multiply(reader->state.transforms.at[i], matrix);
        }
    }
}

void read_identity(PbrtReader *reader, Statement *statement) {
    (void)statement;
    replace(reader, matrix_identity());
}

void read_translate(PbrtReader *reader, Statement *statement) {
    const double *v = statement->numbers;
    append(reader, matrix_translation(v[0], v[1], v[2]));
}

void read_scale(PbrtReader *reader, Statement *statement) {
    const double *v = statement->numbers;
    append(reader, matrix_scaling(v[0], v[1], v[2]));
}

void read_rotate(PbrtReader *reader, Statement *statement) {
    const double *v = statement->numbers;
    if (isnormal(v[1] * v[1] + v[2] * v[2] + v[3] * v[3])) {
        append(reader, matrix_rotation(v[0], v[1], v[2], v[3]));
    } else if (v[0] != 0) {
        statement_error(statement, "Rotate needs an angle and then an axis that is not zero");
    }
}

void read_look_at(PbrtReader *reader, Statement *statement) {
    const double *v = statement->numbers;
    Matrix to_world;
    if (matrix_look_at(v, v + 3, v + 6, &to_world)) {
        append(reader, transform_invert(statement, to_world));
    } else {
        statement_error(statement, "LookAt needs an eye that is apart from its target, and an up "
                                   "vector that is not along the line between them");
    }
}

/* The file lists columns. */
static Matrix listed_matrix(Statement *statement) {
    const double *v = statement->numbers;
    Matrix matrix = matrix_identity();
    if (fabs(v[3]) + fabs(v[7]) + fabs(v[11]) >= 1e-5 * fabs(v[15])) {
        statement_error(statement,
                        "%s lists columns, so its 4th, 8th and 12th numbers must be 0 "
                        "and its last 1",
                        statement->directive);
        return matrix;
    }
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 4; j++) {
            matrix.m[i][j] = v[4 * j + i] / v[15];
        }
    }
    return matrix;
}

void read_transform(PbrtReader *reader, Statement *statement) {
    replace(reader, listed_matrix(statement));
}

void read_concat_transform(PbrtReader *reader, Statement *statement) {
    append(reader, listed_matrix(statement));
}

void read_active_transform(PbrtReader *reader, Statement *statement) {
    (void)statement;
    const Token *token = &reader->tokenizer.token;
    bool *active = reader->state.active;
    active[0] = token_is(token, "All") || token_is(token, "StartTime");
    active[1] = token_is(token, "All") || token_is(token, "EndTime");
    if (!active[0] && !active[1]) {
        tokenizer_reject(&reader->tokenizer, "All, StartTime or EndTime");
    }
    tokenizer_advance(&reader->tokenizer);
}

void transforms_name(PbrtReader *reader, Statement *statement, const char *text,
                     Transforms transforms) {
    Name *name = names_use(&reader->coordinate_systems, text, statement->place, statement->report);
    if (name && name->defined) {
        reader->named_transforms.items[name->index] = transforms;
    } else if (name && statement_push(statement, &reader->named_transforms, transforms)) {
        name->index = (uint32_t)reader->named_transforms.count - 1;
        name->defined = true;
    }
}

void read_coordinate_system(PbrtReader *reader, Statement *statement) {
    transforms_name(reader, statement, statement->strings[0], reader->state.transforms);
}

void read_coord_sys_transform(PbrtReader *reader, Statement *statement) {
    const Name *name = names_use(&reader->coordinate_systems, statement->strings[0],
                                 statement->place, statement->report);
    if (name && name->defined) {
        reader->state.transforms = reader->named_transforms.items[name->index];
    } else {
        statement_warning(statement,
                          "the coordinate system \"%s\" is not defined: the transform stays",
                          statement->strings[0]);
    }
}
