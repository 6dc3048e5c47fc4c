/* Buffer views as their readers see them, with any compression undone. */
#pragma once

#include "import/gltf/item.h"

/* Loads and unpacks on first use. The bytes last as long as the reader. */
bool buffer_view_read(Item view, ByteSpan *bytes);

/* A primitive's KHR_draco_mesh_compression object, which may be absent. */
Item draco_packing(Item primitive);

/* Draco is slow, so primitives are enlisted first, and then decoded together, in parallel. */
bool draco_enlist(Item primitive);
bool draco_decode_enlisted(GltfReader *reader);

/* NULL unless the primitive is packed, and was enlisted. */
const DracoMesh *draco_get(Item primitive);
