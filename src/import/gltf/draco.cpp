#include "import/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "scene/scene_limits.h"

struct DracoMesh {
    std::unique_ptr<draco::Mesh> decoded;
    std::vector<std::vector<uint8_t>> attributes; /* In the order of `decoded`'s. */
};

namespace {

/* Draco keeps each distinct value once, and a map to it from the vertices. */
bool attribute_expand(const draco::PointAttribute &attribute, size_t vertex_count,
                      std::vector<uint8_t> &elements) {
    const auto stride = static_cast<size_t>(attribute.byte_stride());
    if (!attribute.buffer() || stride == 0 ||
        (!attribute.is_mapping_identity() && attribute.indices_map_size() < vertex_count)) {
        return false;
    }
    const size_t value_count = attribute.buffer()->data_size() / stride;
    elements.resize(vertex_count * stride);
    for (uint32_t i = 0; i < vertex_count; i++) {
        const size_t value = attribute.mapped_index(draco::PointIndex(i)).value();
        if (value >= value_count) {
            return false;
        }
        std::memcpy(&elements[i * stride], attribute.buffer()->data() + value * stride, stride);
    }
    return true;
}

constexpr uint64_t MOST_ELEMENTS_PER_BYTE = 4096; /* A flat 1024x1024 grid packs to 2,500. */

/* Draco takes memory for the counts that open a stream, of vertices and of faces, before it knows
 * whether any data is behind them. Other faults are left for it to name. */
bool counts_are_credible(draco::DecoderBuffer buffer) {
    const auto size = static_cast<uint64_t>(buffer.remaining_size());
    draco::DracoHeader header{};
    draco::GeometryMetadata metadata;
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        (header.flags & METADATA_FLAG_MASK &&
         !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))) {
        return true;
    }
    /* Older streams have counts of a fixed width, and Edgebreaker's have one more. */
    const int version = DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor);
    const bool is_old = version < DRACO_BITSTREAM_VERSION(2, 2);
    const bool is_edgebreaker = header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING;
    const bool is_fixed = is_edgebreaker ? header.version_major < 2 : is_old;
    buffer.Advance(is_edgebreaker ? 1 : 0);
    const uint64_t most = std::min<uint64_t>(size * MOST_ELEMENTS_PER_BYTE, LIMIT_TRIANGLES);
    for (int i = 0; i < (is_edgebreaker && is_old ? 3 : 2); i++) {
        uint32_t count = 0;
        if ((is_fixed ? buffer.Decode(&count) : draco::DecodeVarint(&count, &buffer)) &&
            count > most) {
            return false;
        }
    }
    return true;
}

bool mesh_decode(const void *bytes, size_t size, DracoMesh &mesh, Error *error) {
    draco::DecoderBuffer buffer;
    buffer.Init(static_cast<const char *>(bytes), size);
    if (!counts_are_credible(buffer)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "its Draco data counts more than it can hold, or than the limit of %d",
                         LIMIT_TRIANGLES);
    }
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!result.ok()) {
        return error_set(error, STATUS_BAD_INPUT, "its Draco data is damaged: %s",
                         result.status().error_msg());
    }
    mesh.decoded = std::move(result).value();
    for (int i = 0; i < mesh.decoded->num_attributes(); i++) {
        if (!attribute_expand(*mesh.decoded->attribute(i), mesh.decoded->num_points(),
                              mesh.attributes.emplace_back())) {
            return error_set(error, STATUS_BAD_INPUT, "its Draco data lacks some vertices");
        }
    }
    return true;
}

int component_type(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8:
        return 5120;
    case draco::DT_UINT8:
        return 5121;
    case draco::DT_INT16:
        return 5122;
    case draco::DT_UINT16:
        return 5123;
    case draco::DT_INT32: /* Some encoders give it to joints. */
    case draco::DT_UINT32:
        return 5125;
    case draco::DT_FLOAT32:
        return 5126;
    default:
        return 0;
    }
}

} // namespace

DracoMesh *draco_decode(const void *bytes, size_t size, Error *error) {
    try {
        auto mesh = std::make_unique<DracoMesh>();
        return mesh_decode(bytes, size, *mesh, error) ? mesh.release() : nullptr;
    } catch (const std::exception &) { /* Only allocation throws. */
        error_format(error, STATUS_BAD_INPUT, "its Draco data needs more memory than there is");
        return nullptr;
    }
}

void draco_free(DracoMesh *mesh) {
    delete mesh;
}

size_t draco_vertex_count(const DracoMesh *mesh) {
    return mesh->decoded->num_points();
}

size_t draco_triangle_count(const DracoMesh *mesh) {
    return mesh->decoded->num_faces();
}

void draco_read_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (uint32_t i = 0; i < mesh->decoded->num_faces(); i++) {
        for (const draco::PointIndex &corner : mesh->decoded->face(draco::FaceIndex(i))) {
            *indices++ = corner.value();
        }
    }
}

bool draco_find_attribute(const DracoMesh *mesh, uint64_t id, DracoAttribute *attribute) {
    for (size_t i = 0; i < mesh->attributes.size(); i++) {
        const draco::PointAttribute &found = *mesh->decoded->attribute(static_cast<int>(i));
        if (found.unique_id() == id) {
            *attribute = {mesh->attributes[i].data(), static_cast<size_t>(found.byte_stride()),
                          found.num_components(), component_type(found.data_type()),
                          found.normalized()};
            return true;
        }
    }
    return false;
}
