/* The bytes of a glTF file: its container, its URIs and its buffers. */
#pragma once

#include "import/gltf/item.h"

/* A remedy, to be formatted with a command of glTF Transform. */
#define CONVERT_WITH "convert the file with `npx @gltf-transform/cli %s IN OUT.glb`"

/* Reads the file, as JSON or as GLB whatever its suffix, into `root` and `binary_chunk`. */
bool container_read(GltfReader *reader);

/* Fails on an extension that is required and unknown, and warns of one that is only used. */
bool extensions_check(GltfReader *reader);

bool uri_is_data(const char *uri);

/* The caller frees `bytes->data`. */
bool uri_decode_data(Item owner, const char *uri, Bytes *bytes);

/* The file that a URI names, or else the copy of it that came with the model. For the caller to
 * free; NULL on failure. */
char *uri_path(Item owner, const char *uri);

/* The run of a buffer that a view, or its packing, names. Loads the buffer on first use. */
bool buffer_range_read(Item view, ByteSpan *bytes);
