/* What a scene remembers of the arrays that were added to it, to turn ids into its own indices. */
#pragma once

#include "scene/scene.h"

typedef struct AddedImage {
    uint32_t index;
    bool has_alpha;
} AddedImage;

/* Empty when zeroed. Item i of an array has the id i + 1. */
typedef struct Additions {
    ARRAY(AddedImage) images;
    ARRAY(Shape) materials;  /* Emission and alpha belong to shapes: each is one to copy. */
    ARRAY(uint32_t) objects; /* One for each mesh. */
    bool has_grey;           /* The scene's last material is that of the meshes that name none. */
    size_t counted_meshes;   /* Those of the scene that the totals cover. */
    uint64_t triangles, vertices;
} Additions;

static inline void additions_free(Additions *additions) {
    array_free(&additions->images);
    array_free(&additions->materials);
    array_free(&additions->objects);
}
