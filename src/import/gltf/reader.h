/* The state of one glTF import, by the Khronos glTF 2.0 specification.
 *
 * Failure is sticky: the first error is kept, `failed` is set, and reading a field goes on giving
 * its default. Code that reads many fields therefore checks once, before it relies on them. */
#pragma once

#include "base/json.h"
#include "import/asset_finder.h"
#include "import/gltf/draco.h"
#include "import/import.h"
#include "import/model_common.h"
#include "scene/rig.h"

typedef struct ByteSpan {
    const uint8_t *data;
    size_t size;
} ByteSpan;

/* The texture coordinate sets that a material reads: they become a mesh's first and second. */
typedef struct UvSets {
    uint64_t numbers[2];
    int count;
} UvSets;

/* A glTF material: a shape that lacks only geometry and a place. */
typedef struct GltfSurface {
    bool is_read;
    Shape shape;
    UvSets uv_sets;
    const char *name; /* Or NULL. */
    bool needs_tangents;
    bool is_blended;           /* Its alpha mode is not OPAQUE. */
    uint32_t painted_material; /* Its material with vertex colours, or NO_INDEX until needed. */
} GltfSurface;

/* An image that some material uses, before it is decoded. */
typedef struct EncodedImage {
    char *name; /* Its path, if `bytes` is empty. */
    ByteSpan bytes;
    void *memory; /* Behind `bytes`, unless that lies in a buffer. */
} EncodedImage;

typedef struct GltfNode {
    Matrix to_world; /* At rest. */
    uint32_t parent;
    uint32_t rig_node; /* The rig has parents before their children. */
    bool is_placed, is_in_scene, is_hidden, has_animated_weights;
} GltfNode;

static inline bool node_is_shown(const GltfNode *node) {
    return node->is_in_scene && !node->is_hidden;
}

/* A run of the rig's joints. */
typedef struct GltfSkin {
    bool is_read;
    size_t first_joint, joint_count;
} GltfSkin;

typedef struct UnpackedView {
    Bytes meshopt;
    ByteSpan draco_bytes; /* Empty unless a primitive that is shown has its stream here. */
    DracoMesh *draco;
} UnpackedView;

/* Tables are indexed as the file's arrays are, and filled in on first use. */
typedef struct GltfReader {
    const char *path;
    Scene *scene;
    InputLog *inputs;
    Warnings *warnings;
    Error *error;
    bool failed;
    bool prefers_fallbacks; /* To compressed data. */

    AssetFinder finder;
    Bytes file;
    json_t *root;
    ByteSpan binary_chunk;
    Bytes *buffers;
    UnpackedView *views;
    GltfNode *nodes;
    GltfSkin *skins;
    GltfSurface *surfaces;   /* The default material comes last. */
    uint32_t *image_numbers; /* One more than the index in `images`, or 0. */
    ARRAY(EncodedImage) images;
    uint64_t triangle_count, vertex_count, spent_bytes;
    bool has_variant;
    size_t variant;
} GltfReader;

/* Records the result of a call that was given `reader->error`. */
static inline bool reader_check(GltfReader *reader, bool succeeded) {
    reader->failed |= !succeeded;
    return !reader->failed;
}

/* NULL after any failure. */
static inline void *reader_allocate(GltfReader *reader, size_t count, size_t size) {
    void *memory = reader->failed ? NULL : memory_zeroed(count, size, reader->error);
    reader->failed |= !memory;
    return memory;
}

#define reader_push(reader, array, item)                                                           \
    (!(reader)->failed && reader_check(reader, array_push(array, item, (reader)->error)))
