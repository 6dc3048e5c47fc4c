/* Builds one small glTF file at a time. It starts as a node with a mesh of one primitive: the
 * triangle (0,0,0), (1,0,0), (0,1,0) in accessor 0, with the empty material 0. */
#pragma once

#include "models/stage.h"

#define PRIMITIVE "meshes/0/primitives/0/"
#define ATTRIBUTE PRIMITIVE "attributes/"
#define PBR "materials/0/pbrMetallicRoughness/"
#define KHR "materials/0/extensions/KHR_materials_"

enum {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
};

int document_start(void **state);
int document_end(void **state);

/* Sets the value at a path such as "nodes/0/scale", making what leads to it. Single quotes in the
 * JSON stand for double ones. */
void document_set(const char *path, const char *json);

/* Each returns the index of what it adds. */
size_t document_add_view(const void *bytes, size_t size);

/* Makes a view's bytes its EXT_meshopt_compression data, which `fields` describes. */
void document_pack_view(size_t view, const char *fields);

/* Also stores the index at `path`. */
size_t document_add_accessor(const char *path, int component, const char *type, size_t count,
                             const void *bytes, size_t size);

#define document_add(path, component, type, count, ...)                                            \
    document_add_accessor(path, component, type, count, __VA_ARGS__, sizeof(__VA_ARGS__))

/* Gives the triangle UVs equal to its x and y, and adds texture 0 of 2x2 texels: red and green over
 * blue and a clear grey of 128. */
void document_add_texture(void);

/* As model.gltf with model.bin. */
const char *document_save(void);

/* Returns the size of the GLB. */
size_t document_pack(uint8_t *bytes, size_t capacity);

void document_load(void);

#define document_test(name) cmocka_unit_test_setup_teardown(name, document_start, document_end)
