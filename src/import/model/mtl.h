/* The material libraries of an OBJ file. Each name has one of the model's materials, whose number
 * is the name's, whether `usemtl` or `newmtl` gives it first. */
#pragma once

#include "import/model/model.h"

/* What a library says of a material beyond its keys. */
typedef struct MtlEntry {
    Place first_use; /* Its file is NULL if there is none. */
    bool is_defined, has_dissolve, has_transparency;
    float dissolve, transparency; /* `d` and `Tr`. */
} MtlEntry;

/* Empty when zeroed. */
typedef struct MtlLibraries {
    ARRAY(MtlEntry) entries;
    NameTable names;    /* Of the libraries that were asked for. */
    size_t file_count;  /* Of those that were read. */
    bool is_incomplete; /* One was missing or unreadable. */
    bool has_definition;
    uint32_t last_defined;
} MtlLibraries;

/* Reads the libraries that an `mtllib` statement lists. */
bool mtl_libraries_read(Model *model, MtlLibraries *libraries, Word names, Place place);

/* The material that a `usemtl` statement names. */
bool mtl_material_use(Model *model, MtlLibraries *libraries, Word name, Place place,
                      uint32_t *material);

/* Once the meshes are in the model, settles what depends on all its materials. */
bool mtl_materials_settle(Model *model, MtlLibraries *libraries);
void mtl_libraries_free(MtlLibraries *libraries);
