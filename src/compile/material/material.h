/* Materials on the host: what the kernel needs worked out beforehand. */
#pragma once

#include "kernel/feature_mask.h"
#include "scene/scene.h"

typedef struct PreparedMaterials {
    Material *materials; /* One for each of the scene's, in the same order. */
    float *tables;
    size_t table_count;
    Features features; /* Of the materials that shapes use, and of their textures. */
} PreparedMaterials;

bool materials_prepare(const Scene *scene, PreparedMaterials *prepared, Error *error);
void prepared_materials_free(PreparedMaterials *prepared);

enum {
    MATERIAL_CLASS_MATTE,
    MATERIAL_CLASS_GLOSSY,
    MATERIAL_CLASS_OTHER,
    MATERIAL_CLASSES,
};

/* Materials of one class run much the same code, so paths are sorted by it. */
uint32_t material_class(const Material *material);
