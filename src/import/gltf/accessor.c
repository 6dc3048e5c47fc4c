#include "import/gltf/accessor.h"

#include <inttypes.h>

#include "import/gltf/compression.h"

enum {
    LARGEST_STRIDE = 252,
    LARGEST_UNBACKED_COUNT = 1 << 20,
};

static size_t component_size(uint64_t type) {
    switch (type) {
    case COMPONENT_INT8:
    case COMPONENT_UINT8:
        return 1;
    case COMPONENT_INT16:
    case COMPONENT_UINT16:
        return 2;
    case COMPONENT_UINT32:
    case COMPONENT_FLOAT:
        return 4;
    default:
        return 0;
    }
}

static bool component_is_unsigned(ComponentType type) {
    return type == COMPONENT_UINT8 || type == COMPONENT_UINT16 || type == COMPONENT_UINT32;
}

/* Unsigned, and little-endian as the host is. */
static uint32_t component_bits(const uint8_t *bytes, ComponentType type) {
    const size_t size = component_size(type);
    if (size == sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, bytes, sizeof bits);
        return bits;
    }
    return size == 1 ? bytes[0] : bytes[0] | (uint32_t)bytes[1] << 8;
}

static float component_value(const uint8_t *bytes, ComponentType type, bool normalized) {
    const uint32_t bits = component_bits(bytes, type);
    switch (type) {
    case COMPONENT_INT8:
        return normalized ? max_float((float)(int8_t)bits / INT8_MAX, -1) : (float)(int8_t)bits;
    case COMPONENT_INT16:
        return normalized ? max_float((float)(int16_t)bits / INT16_MAX, -1) : (float)(int16_t)bits;
    case COMPONENT_UINT8:
        return normalized ? (float)bits / UINT8_MAX : (float)bits;
    case COMPONENT_UINT16:
        return normalized ? (float)bits / UINT16_MAX : (float)bits;
    case COMPONENT_UINT32:
        return (float)bits;
    default:
        return float_from_bits(bits);
    }
}

/* 0 for the small matrices, which nothing in a picture uses. */
static int type_width(const char *type) {
    static const struct {
        const char *name;
        int width;
    } TYPES[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (strcmp(type, TYPES[i].name) == 0) {
            return TYPES[i].width;
        }
    }
    return 0;
}

/* `source` has a view and an offset, and `typed` the component type. */
static bool elements_open(Item source, Item typed, size_t count, int width, Elements *elements) {
    const uint64_t type = item_whole(typed, "componentType", 0);
    const size_t size = component_size(type) * (size_t)width;
    if (size == 0) {
        return item_fail(typed, "\"componentType\" is missing or unknown");
    }
    const Item view = item_follow(source, "bufferView", "bufferViews");
    const uint64_t given_stride = item_whole(view, "byteStride", 0);
    *elements = (Elements){NULL, count, given_stride ? given_stride : size, (ComponentType)type};
    if (elements->stride < size || elements->stride > LARGEST_STRIDE) {
        return item_fail(view, "\"byteStride\" must be from %zu to %d", size, LARGEST_STRIDE);
    }
    ByteSpan bytes;
    if (!view.json || count == 0 || !buffer_view_read(view, &bytes)) {
        return !source.reader->failed;
    }
    const uint64_t offset = item_whole(source, "byteOffset", 0);
    const uint64_t end = offset + (count - 1) * elements->stride + size; /* Under 2^62. */
    if (end > bytes.size) {
        return item_fail(source, "is out of range: it ends at byte %" PRIu64 " of a view of %zu",
                         end, bytes.size);
    }
    elements->data = bytes.data + offset;
    return !source.reader->failed;
}

static uint32_t elements_index(const Elements *elements, size_t i) {
    return component_bits(elements->data + i * elements->stride, elements->type);
}

static bool sparse_open(Accessor *accessor, Item sparse) {
    const size_t count = item_whole(sparse, "count", 0);
    const Item indices = item_child(sparse, "indices");
    const Item values = item_child(sparse, "values");
    if (!item_require(indices, "bufferView") || !item_require(values, "bufferView") ||
        !elements_open(indices, indices, count, 1, &accessor->sparse_indices) ||
        !elements_open(values, accessor->item, count, accessor->width, &accessor->sparse_values)) {
        return false;
    }
    for (size_t i = 0; accessor->sparse_indices.data && i < count; i++) {
        const uint32_t index = elements_index(&accessor->sparse_indices, i);
        if (index >= accessor->dense.count) {
            return item_fail(sparse, "sparse index %u is out of range: it has %zu elements", index,
                             accessor->dense.count);
        }
    }
    return true;
}

bool accessor_open(Item owner, const char *key, int least_width, int most_width,
                   Accessor *accessor) {
    const Item item = item_follow(owner, key, "accessors");
    const char *type = item_text(item, "type", "");
    *accessor = (Accessor){
        .item = item, .width = type_width(type), .normalized = item_flag(item, "normalized")};
    if (!item_require(owner, key) || !item_require(item, "count")) {
        return false;
    }
    if (accessor->width < least_width || accessor->width > most_width) {
        return item_fail(item, "the type \"%s\" does not suit %s", type, key);
    }
    const Item sparse = item_child(item, "sparse");
    return elements_open(item, item, item_whole(item, "count", 0), accessor->width,
                         &accessor->dense) &&
           (!sparse.json || sparse_open(accessor, sparse));
}

bool accessor_open_draco(Item primitive, const char *name, int least_width, int most_width,
                         Accessor *accessor) {
    const DracoMesh *mesh = draco_get(primitive);
    const uint64_t id = item_whole(item_child(draco_packing(primitive), "attributes"), name, 0);
    DracoAttribute packed;
    if (!draco_find_attribute(mesh, id, &packed)) {
        return item_fail(primitive, "its Draco data has no %s", name);
    }
    const size_t size = component_size(packed.component_type) * (size_t)packed.width;
    if (packed.width < least_width || packed.width > most_width || size != packed.stride) {
        return item_fail(primitive, "the type of %s in its Draco data does not suit it", name);
    }
    const Item item = item_follow(item_child(primitive, "attributes"), name, "accessors");
    *accessor = (Accessor){.item = item,
                           .dense = {packed.data, draco_vertex_count(mesh), size,
                                     (ComponentType)packed.component_type},
                           .width = packed.width,
                           .normalized = packed.normalized || item_flag(item, "normalized")};
    return !primitive.reader->failed;
}

bool accessor_check_backed(const Accessor *accessor) {
    return accessor->dense.data || accessor->dense.count <= LARGEST_UNBACKED_COUNT ||
           item_fail(accessor->item,
                     "has %zu elements and no buffer view; the limit for that is %d",
                     accessor->dense.count, LARGEST_UNBACKED_COUNT);
}

static void element_read(const Accessor *accessor, const Elements *elements, size_t index,
                         float *values) {
    const uint8_t *bytes = elements->data + index * elements->stride;
    const size_t size = component_size(elements->type);
    for (int i = 0; i < accessor->width; i++) {
        values[i] = component_value(bytes + i * size, elements->type, accessor->normalized);
    }
}

static void dense_read(const Accessor *accessor, ElementRange range, int width, float *values) {
    const Elements *dense = &accessor->dense;
    if (dense->type == COMPONENT_FLOAT && accessor->width == width &&
        dense->stride == width * sizeof *values) {
        memcpy(values, dense->data + range.first * dense->stride, range.count * dense->stride);
        return;
    }
    for (size_t i = 0; i < range.count; i++) {
        element_read(accessor, dense, range.first + i, values + i * width);
    }
}

void accessor_read(const Accessor *accessor, ElementRange range, int width, float *values) {
    if (accessor->dense.data) {
        dense_read(accessor, range, width, values);
    }
    for (size_t i = 0; i < accessor->sparse_indices.count; i++) {
        const size_t index = elements_index(&accessor->sparse_indices, i);
        if (index >= range.first && index - range.first < range.count) {
            element_read(accessor, &accessor->sparse_values, i,
                         values + (index - range.first) * width);
        }
    }
}

uint32_t *accessor_read_indices(const Accessor *accessor) {
    if (!component_is_unsigned(accessor->dense.type)) {
        item_report(accessor->item, "indices must be unsigned integers");
    }
    uint32_t *indices =
        reader_allocate(accessor->item.reader, accessor->dense.count, sizeof *indices);
    for (size_t i = 0; indices && accessor->dense.data && i < accessor->dense.count; i++) {
        indices[i] = elements_index(&accessor->dense, i);
    }
    for (size_t i = 0; indices && i < accessor->sparse_indices.count; i++) {
        indices[elements_index(&accessor->sparse_indices, i)] =
            elements_index(&accessor->sparse_values, i);
    }
    return indices;
}
