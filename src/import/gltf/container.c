/* A .gltf file is JSON. A GLB is a header, a chunk of JSON, and perhaps a chunk of data. */
#include "import/gltf/data.h"

enum {
    GLB_HEADER_SIZE = 12,
    GLB_CHUNK_HEADER_SIZE = 8,
    GLB_VERSION = 2,
};

static uint32_t word_at(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static bool glb_split(GltfReader *reader, ByteSpan file, ByteSpan *text) {
    const Item root = item_root(reader);
    if (file.size < GLB_HEADER_SIZE) {
        return item_fail(root, "is cut off inside its header");
    }
    if (word_at(file.data + 4) != GLB_VERSION) {
        return item_fail(root, "is GLB version %u; only glTF 2 is read", word_at(file.data + 4));
    }
    const size_t length = word_at(file.data + 8);
    if (length > file.size) {
        return item_fail(root, "is cut off: it has %zu of its %zu bytes", file.size, length);
    }
    *text = (ByteSpan){0};
    for (size_t at = GLB_HEADER_SIZE; at + GLB_CHUNK_HEADER_SIZE <= length;) {
        const uint8_t *type = file.data + at + 4;
        const ByteSpan chunk = {file.data + at + GLB_CHUNK_HEADER_SIZE, word_at(file.data + at)};
        at += GLB_CHUNK_HEADER_SIZE + chunk.size;
        if (at > length) {
            return item_fail(root, "is cut off: a chunk ends at byte %zu of %zu", at, length);
        }
        if (!text->data && memcmp(type, "JSON", 4) == 0) {
            *text = chunk;
        } else if (!reader->binary_chunk.data && memcmp(type, "BIN", 4) == 0) {
            reader->binary_chunk = chunk;
        }
    }
    /* Some exporters pad the text with zeros in place of spaces. */
    while (text->size > 0 && text->data[text->size - 1] == '\0') {
        text->size--;
    }
    return text->data || item_fail(root, "has no JSON chunk");
}

static bool version_check(GltfReader *reader) {
    const Item asset = item_child(item_root(reader), "asset");
    const char *version = item_text(asset, "version", NULL);
    if (!version) {
        return item_fail(asset, "is not glTF: it has no \"asset\" with a \"version\"");
    }
    const char *least = item_text(asset, "minVersion", "2.0");
    const bool is_second = strtol(version, NULL, 10) == 2;
    if (!is_second || strcmp(least, "2.0") != 0) {
        return item_fail(asset, "is glTF %s; only glTF 2.0 is read", is_second ? least : version);
    }
    return !reader->failed;
}

bool container_read(GltfReader *reader) {
    if (!reader_check(reader,
                      input_log_read(reader->inputs, reader->path, &reader->file, reader->error))) {
        return false;
    }
    const ByteSpan file = {(const uint8_t *)reader->file.data, reader->file.size};
    ByteSpan text = file;
    if (strncmp(reader->file.data, "glTF", 4) == 0 && !glb_split(reader, file, &text)) {
        return false;
    }
    reader->root =
        json_file_parse_foreign(reader->path, (const char *)text.data, text.size, reader->error);
    return reader_check(reader, reader->root != NULL) && version_check(reader);
}
