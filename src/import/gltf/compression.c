/* KHR_draco_mesh_compression packs a primitive, and KHR_ or EXT_meshopt_compression a buffer view.
 */
#include "import/gltf/compression.h"

#include <meshoptimizer.h>

#include "base/parallel.h"
#include "import/gltf/data.h"
#include "import/gltf/meshopt_khr.h"

enum {
    MESHOPT_BEST_RATIO = 4096, /* No stream of any mode comes near it. */
};

/* The library asserts what `fits` checks. */
typedef struct MeshoptMode {
    const char *name;
    int (*decode)(void *elements, size_t count, size_t stride, const uint8_t *bytes, size_t size);
    bool fits;
} MeshoptMode;

typedef struct MeshoptFilter {
    const char *name;
    void (*undo)(void *elements, size_t count, size_t stride);
    bool fits;
} MeshoptFilter;

static int attributes_decode(void *elements, size_t count, size_t stride, const uint8_t *bytes,
                             size_t size) {
    return size > 0 && bytes[0] == MESHOPT_ATTRIBUTES_1
               ? !attributes_1_decode((ByteSpan){bytes, size}, count, stride, elements)
               : meshopt_decodeVertexBuffer(elements, count, stride, bytes, size);
}

static bool meshopt_decode(Item packing, ByteSpan packed, size_t count, size_t stride,
                           void *elements) {
    const bool is_index = stride == 2 || stride == 4;
    const MeshoptMode modes[] = {
        {"ATTRIBUTES", attributes_decode, stride % 4 == 0},
        {"TRIANGLES", meshopt_decodeIndexBuffer, is_index && count % 3 == 0},
        {"INDICES", meshopt_decodeIndexSequence, is_index},
    };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (strcmp(item_text(packing, "mode", ""), modes[i].name) == 0 && modes[i].fits) {
            return modes[i].decode(elements, count, stride, packed.data, packed.size) == 0 ||
                   item_fail(packing, "its meshopt data is damaged, or of a version after 1");
        }
    }
    return item_fail(packing, "its meshopt \"mode\" is unknown, or does not suit its elements");
}

static bool meshopt_unfilter(Item packing, size_t count, size_t stride, void *elements) {
    const MeshoptFilter filters[] = {
        {"OCTAHEDRAL", meshopt_decodeFilterOct, stride == 4 || stride == 8},
        {"QUATERNION", meshopt_decodeFilterQuat, stride == 8},
        {"EXPONENTIAL", meshopt_decodeFilterExp, stride % 4 == 0},
        {"COLOR", colour_filter_undo, stride == 4 || stride == 8},
    };
    const char *name = item_text(packing, "filter", "NONE");
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        if (strcmp(name, filters[i].name) == 0 && filters[i].fits) {
            filters[i].undo(elements, count, stride);
            return true;
        }
    }
    return strcmp(name, "NONE") == 0 ||
           item_fail(packing, "its meshopt \"filter\" is unknown, or does not suit its elements");
}

static bool meshopt_unpack(Item packing, Bytes *unpacked) {
    const uint64_t count = item_whole(packing, "count", 0);
    const uint64_t stride = item_whole(packing, "byteStride", 0);
    ByteSpan packed;
    if (!buffer_range_read(packing, &packed)) {
        return false;
    }
    if (stride == 0 || stride > MESHOPT_LARGEST_STRIDE) {
        return item_fail(packing, "its meshopt \"byteStride\" must be from 1 to %d",
                         MESHOPT_LARGEST_STRIDE);
    }
    if (count * stride / MESHOPT_BEST_RATIO > packed.size) {
        return item_fail(packing, "its meshopt data is too short for its \"count\"");
    }
    char *elements =
        item_spend(packing, count * stride) ? reader_allocate(packing.reader, count, stride) : NULL;
    if (!elements || !meshopt_decode(packing, packed, count, stride, elements) ||
        !meshopt_unfilter(packing, count, stride, elements)) {
        free(elements);
        return false;
    }
    *unpacked = (Bytes){elements, count * stride};
    return true;
}

bool buffer_view_read(Item view, ByteSpan *bytes) {
    const Item ratified = item_compression(view, "KHR_meshopt_compression");
    const Item packing =
        ratified.json ? ratified : item_compression(view, "EXT_meshopt_compression");
    if (!packing.json) {
        return buffer_range_read(view, bytes);
    }
    Bytes *unpacked = &view.reader->views[view.index].meshopt;
    if (!unpacked->data && !meshopt_unpack(packing, unpacked)) {
        return false;
    }
    *bytes = (ByteSpan){(const uint8_t *)unpacked->data, unpacked->size};
    return true;
}

Item draco_packing(Item primitive) {
    return item_compression(primitive, "KHR_draco_mesh_compression");
}

bool draco_enlist(Item primitive) {
    GltfReader *reader = primitive.reader;
    const Item packing = draco_packing(primitive);
    if (!packing.json || !item_require(packing, "bufferView")) {
        return !reader->failed;
    }
    const Item view = item_follow(packing, "bufferView", "bufferViews");
    return view.json && buffer_view_read(view, &reader->views[view.index].draco_bytes);
}

static bool view_decode(void *context, size_t index, Error *error) {
    GltfReader *reader = context;
    UnpackedView *view = &reader->views[index];
    if (!view->draco_bytes.data) {
        return true;
    }
    Error cause;
    view->draco = draco_decode(view->draco_bytes.data, view->draco_bytes.size, &cause);
    return view->draco || error_set(error, cause.status, "%s: bufferViews[%zu]: %s", reader->path,
                                    index, cause.message);
}

bool draco_decode_enlisted(GltfReader *reader) {
    const size_t count = item_length(item_root(reader), "bufferViews");
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        any |= reader->views[i].draco_bytes.data != NULL;
    }
    return !reader->failed &&
           (!any || reader_check(reader, parallel_try(count, view_decode, reader, reader->error)));
}

const DracoMesh *draco_get(Item primitive) {
    const Item view = item_follow(draco_packing(primitive), "bufferView", "bufferViews");
    return view.json ? primitive.reader->views[view.index].draco : NULL;
}
