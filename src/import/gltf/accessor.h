/* Accessors: typed, strided and perhaps sparse arrays within buffer views. */
#pragma once

#include "import/gltf/item.h"

typedef enum ComponentType {
    COMPONENT_INT8 = 5120,
    COMPONENT_UINT8 = 5121,
    COMPONENT_INT16 = 5122,
    COMPONENT_UINT16 = 5123,
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT = 5126,
} ComponentType;

typedef struct Elements {
    const uint8_t *data; /* NULL if all are zero. */
    size_t count, stride;
    ComponentType type;
} Elements;

/* Once it is open, all of it is known to lie within its buffers. */
typedef struct Accessor {
    Item item;
    Elements dense, sparse_indices, sparse_values;
    int width; /* Components in an element. */
    bool normalized;
} Accessor;

typedef struct ElementRange {
    size_t first, count;
} ElementRange;

/* Opens the accessor that a field of `owner` refers to. Fails unless its width is within these. */
bool accessor_open(Item owner, const char *key, int least_width, int most_width,
                   Accessor *accessor);

/* The same for an attribute in a primitive's Draco stream. Its count and type are the stream's,
 * which exporters let differ from those of the file's accessor. */
bool accessor_open_draco(Item primitive, const char *name, int least_width, int most_width,
                         Accessor *accessor);

/* Fails if its count is large and no data in the file vouches for it. */
bool accessor_check_backed(const Accessor *accessor);

/* Writes the elements of `range` `width` floats apart, which is at least the accessor's own.
 * `values` must start as zeros. */
void accessor_read(const Accessor *accessor, ElementRange range, int width, float *values);

/* All of a scalar accessor, for the caller to free. NULL on failure. */
uint32_t *accessor_read_indices(const Accessor *accessor);
