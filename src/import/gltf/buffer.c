/* Buffers, each loaded when a view first needs it. */
#include <inttypes.h>

#include "import/gltf/data.h"

static bool buffer_load(Item buffer, const char *uri, Bytes *bytes) {
    if (uri_is_data(uri)) {
        return uri_decode_data(buffer, uri, bytes);
    }
    char *path = uri_path(buffer, uri);
    Error cause;
    if (path && !input_log_read(buffer.reader->inputs, path, bytes, &cause)) {
        item_report(buffer, "%s", cause.message);
        buffer.reader->error->status = cause.status;
        error_name_field(buffer.reader->error, cause.field);
    }
    free(path);
    return !buffer.reader->failed;
}

static bool buffer_read(Item buffer, ByteSpan *bytes) {
    GltfReader *reader = buffer.reader;
    const char *uri = item_text(buffer, "uri", NULL);
    const uint64_t length = item_whole(buffer, "byteLength", 0);
    if (!item_require(buffer, "byteLength") || reader->failed) {
        return false;
    }
    if (uri) {
        Bytes *loaded = &reader->buffers[buffer.index];
        if (!loaded->data && !buffer_load(buffer, uri, loaded)) {
            return false;
        }
        *bytes = (ByteSpan){(const uint8_t *)loaded->data, loaded->size};
    } else if (buffer.index == 0 && reader->binary_chunk.data) {
        *bytes = reader->binary_chunk;
    } else {
        return item_fail(buffer, "has no \"uri\", and is not the binary chunk of a GLB");
    }
    if (bytes->size < length) {
        return item_fail(buffer, "%s is cut off: it has %zu of its %" PRIu64 " bytes",
                         uri && !uri_is_data(uri) ? uri : "its data", bytes->size, length);
    }
    bytes->size = length;
    return true;
}

bool buffer_range_read(Item view, ByteSpan *bytes) {
    const uint64_t offset = item_whole(view, "byteOffset", 0);
    const uint64_t length = item_whole(view, "byteLength", 0);
    ByteSpan whole;
    if (!item_require(view, "buffer") || !item_require(view, "byteLength") ||
        !buffer_read(item_follow(view, "buffer", "buffers"), &whole)) {
        return false;
    }
    if (offset + length > whole.size) {
        return item_fail(view, "is out of range: it ends at byte %" PRIu64 " of a buffer of %zu",
                         offset + length, whole.size);
    }
    *bytes = (ByteSpan){whole.data + offset, length};
    return true;
}
