/* The container of a .bsdf file: named arrays, little-endian, with the last axis fastest. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    TENSOR_MOST_FIELDS = 64,
    TENSOR_MOST_AXES = 8,
};

/* The two of the format's eleven types that are read here, by their numbers in it. */
typedef enum TensorType {
    TENSOR_BYTES = 1,
    TENSOR_FLOATS = 10,
} TensorType;

/* It points into the file, which is known to hold all of it. */
typedef struct Tensor {
    const uint8_t *name, *data;
    size_t name_length, axis_count;
    uint8_t type;
    size_t shape[TENSOR_MOST_AXES];
    size_t count; /* The product of the shape. */
} Tensor;

typedef struct TensorFile {
    Tensor fields[TENSOR_MOST_FIELDS];
    size_t field_count;
} TensorFile;

bool tensor_file_parse(const void *bytes, size_t size, TensorFile *file, Error *error);

/* NULL if there is none. */
const Tensor *tensor_file_find(const TensorFile *file, const char *name);

/* NULL, with an error, unless there is such a field, of that type and with so many axes. */
const Tensor *tensor_file_require(const TensorFile *file, const char *name, TensorType type,
                                  size_t axis_count, Error *error);

float tensor_float(const Tensor *tensor, size_t index);
