/* One parameter of a directive, such as `"float fov" [45]`. */
#pragma once

#include "import/pbrt/spectrum.h"
#include "import/pbrt/tokenizer.h"

/* Bits, so that a look-up can accept several. */
typedef enum ParameterType {
    TYPE_FLOAT = 1 << 0,
    TYPE_INTEGER = 1 << 1,
    TYPE_BOOL = 1 << 2,
    TYPE_STRING = 1 << 3,
    TYPE_POINT2 = 1 << 4,
    TYPE_POINT3 = 1 << 5, /* Vectors and normals too. */
    TYPE_RGB = 1 << 6,
    TYPE_BLACKBODY = 1 << 7,
    TYPE_SPECTRUM = 1 << 8,
    TYPE_TEXTURE = 1 << 9,
    TYPES_NUMBER = TYPE_FLOAT | TYPE_INTEGER,
    TYPES_COLOUR = TYPE_RGB | TYPE_BLACKBODY | TYPE_SPECTRUM,
} ParameterType;

/* Holds either finite numbers (0 or 1 for a bool) or strings. */
typedef struct Parameter {
    char *name;
    ParameterType type;
    ColourSpace colour_space;
    Place place;
    ARRAY(double) numbers;
    ARRAY(char *) strings;
    bool used;
    unsigned wanted_types; /* If a look-up has passed it over for its type, what that wanted. */
} Parameter;

/* Reads from the current token, a string, on. `parameter` needs freeing even after a failure. */
void parameter_parse(Tokenizer *tokenizer, Parameter *parameter);
void parameter_free(Parameter *parameter);

/* The name of the first of `types`. */
const char *parameter_type_name(unsigned types);
