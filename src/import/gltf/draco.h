/* Google's Draco decoder, behind a C interface. Safe on several threads. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DracoMesh DracoMesh;

DracoMesh *draco_decode(const void *bytes, size_t size, Error *error);

/* Accepts NULL. */
void draco_free(DracoMesh *mesh);

size_t draco_vertex_count(const DracoMesh *mesh);
size_t draco_triangle_count(const DracoMesh *mesh);

/* Three for each triangle. They are as the stream has them, and may be out of range. */
void draco_read_indices(const DracoMesh *mesh, uint32_t *indices);

/* One element for each vertex, packed. It lasts as long as its mesh. */
typedef struct DracoAttribute {
    const uint8_t *data;
    size_t stride;
    int width;
    int component_type; /* As glTF numbers them, or 0 for a type that it lacks. */
    bool normalized;
} DracoAttribute;

/* False if the stream has none with that id. */
bool draco_find_attribute(const DracoMesh *mesh, uint64_t id, DracoAttribute *attribute);

#ifdef __cplusplus
}
#endif
