/* Materials, their textures and their images. */
#pragma once

#include "import/gltf/item.h"

/* KHR_materials_variants: gives the scene their names, and notes `choice` unless it is NULL. */
bool variants_read(GltfReader *reader, const char *choice);

/* The material of a primitive in the chosen variant. */
Item variant_material(Item primitive);

/* Reads `material`, or the default one if that is absent, on first use. NULL on failure. */
GltfSurface *surface_get(Item material);

/* The shape for a primitive with this surface. */
Shape surface_shape(GltfReader *reader, GltfSurface *surface, bool has_vertex_colours);

/* Adds the texture that a textureInfo object describes. NO_INDEX if that is absent. The mesh's v
 * runs upwards, against glTF's. */
uint32_t texture_add(Item info, Channel channel, Encoding encoding, UvSets *uv_sets);

/* The index that the image will have in the scene. */
uint32_t image_enlist(Item image);

/* Decodes the requested images into the scene, in parallel. */
bool images_decode(GltfReader *reader);
