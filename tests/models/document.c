#include "models/document.h"

#include <ctype.h>
#include <jansson.h>

static json_t *root;
static uint8_t data[2048];
static size_t data_size;

static json_t *parse(const char *text) {
    char *quoted = strdup(text);
    assert_non_null(quoted);
    for (char *quote = strchr(quoted, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    json_error_t error;
    json_t *value = json_loads(quoted, JSON_DECODE_ANY, &error);
    free(quoted);
    if (!value) {
        fail_msg("%s: %s", text, error.text);
    }
    return value;
}

static void put(json_t *parent, const char *path, json_t *value) {
    const size_t length = strcspn(path, "/");
    const size_t index = strtoul(path, NULL, 10);
    json_t *child = json_is_array(parent) ? json_array_get(parent, index)
                                          : json_object_getn(parent, path, length);
    if (path[length] == '/') {
        const char *rest = path + length + 1;
        child = child ? json_incref(child) : isdigit(*rest) ? json_array() : json_object();
        put(child, rest, value);
    } else {
        child = value;
    }
    assert_int_equal(0, json_is_object(parent) ? json_object_setn_new(parent, path, length, child)
                        : index < json_array_size(parent) ? json_array_set_new(parent, index, child)
                                                          : json_array_append_new(parent, child));
}

void document_set(const char *path, const char *json) {
    put(root, path, parse(json));
}

static size_t append(const char *collection, json_t *element) {
    json_t *array = json_object_get(root, collection);
    assert_int_equal(json_array_append_new(array, element), 0);
    return json_array_size(array) - 1;
}

size_t document_add_view(const void *bytes, size_t size) {
    const size_t offset = data_size;
    data_size += (size + 3) / 4 * 4;
    assert_true(data_size <= sizeof data);
    memcpy(data + offset, bytes, size);
    put(root, "buffers/0/byteLength", json_integer((json_int_t)data_size));
    return append("bufferViews", json_pack("{si si si}", "buffer", 0, "byteOffset", (int)offset,
                                           "byteLength", (int)size));
}

void document_pack_view(size_t view, const char *fields) {
    json_t *views = json_object_get(root, "bufferViews");
    json_t *packing = parse(fields);
    assert_int_equal(json_object_update(packing, json_array_get(views, view)), 0);
    json_t *packed = json_pack("{s{so}}", "extensions", "EXT_meshopt_compression", packing);
    assert_int_equal(json_array_set_new(views, view, packed), 0);
}

size_t document_add_accessor(const char *path, int component, const char *type, size_t count,
                             const void *bytes, size_t size) {
    const size_t index = append(
        "accessors", json_pack("{si si ss si}", "bufferView", (int)document_add_view(bytes, size),
                               "componentType", component, "type", type, "count", (int)count));
    put(root, path, json_integer((json_int_t)index));
    return index;
}

void document_add_texture(void) {
    static const uint8_t TEXELS[][4] = {
        {255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {128, 128, 128, 0}};
    picture_write("texels.tga", 2, 2, TEXELS);
    document_set("images", "[{'uri': 'texels.tga'}]");
    document_set("samplers", "[{'magFilter': 9728}]");
    document_set("textures", "[{'source': 0, 'sampler': 0}]");
    document_add(ATTRIBUTE "TEXCOORD_0", F32, "VEC2", 3, (float[]){0, 0, 1, 0, 0, 1});
}

int document_start(void **state) {
    (void)state;
    json_decref(root);
    root = parse("{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'materials': [{}],"
                 " 'meshes': [{'primitives': [{'material': 0}]}], 'accessors': [],"
                 " 'bufferViews': [], 'buffers': [{'uri': 'model.bin'}]}");
    data_size = 0;
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 3, (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0});
    return 0;
}

int document_end(void **state) {
    json_decref(root);
    root = NULL;
    return stage_clear(state);
}

const char *document_save(void) {
    scratch_write("model.bin", data, data_size);
    const char *path = scratch_path("model.gltf");
    assert_int_equal(json_dump_file(root, path, 0), 0);
    return path;
}

static uint8_t *chunk_put(uint8_t *at, const char type[4], const void *bytes, uint32_t size) {
    return mempcpy(mempcpy(mempcpy(at, &size, sizeof size), type, 4), bytes, size);
}

size_t document_pack(uint8_t *bytes, size_t capacity) {
    document_set("buffers/0/uri", "null");
    char text[2048];
    memset(text, ' ', sizeof text);
    const size_t text_size = (json_dumpb(root, text, sizeof text, JSON_COMPACT) + 3) / 4 * 4;
    const uint32_t header[] = {0x46546c67, 2, (uint32_t)(28 + text_size + data_size)};
    assert_true(text_size <= sizeof text && header[2] <= capacity);
    uint8_t *at =
        chunk_put(mempcpy(bytes, header, sizeof header), "JSON", text, (uint32_t)text_size);
    chunk_put(at, "BIN", data, (uint32_t)data_size);
    return header[2];
}

void document_load(void) {
    stage_load(document_save());
}
