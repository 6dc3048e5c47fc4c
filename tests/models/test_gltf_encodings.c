/* Draco, meshopt, WebP, and JSON that is valid but unusual. */
#include <meshoptimizer.h>

#include "base/input_file.h"
#include "import/gltf/meshopt_khr.h"
#include "models/document.h"

#define DRACO PRIMITIVE "extensions/KHR_draco_mesh_compression"
#define MESHOPT "extensions/EXT_meshopt_compression"

/* From `draco_encoder -qp 16 -qt 16`: 3x3 vertices of z = x y over the unit square, with UVs equal
 * to x and y. The primitive's accessors go on saying that there are three. */
static void saddle_add(size_t dropped_bytes) {
    Bytes stream;
    Error error;
    assert_succeeds(
        input_file_read(TESSERA_SOURCE_DIR "/tests/models/fixtures/saddle.drc", &stream, &error),
        &error);
    document_add_texture();
    document_set(PBR "baseColorTexture/index", "0");
    assert_int_equal(document_add_view(stream.data, stream.size - dropped_bytes), 2);
    free(stream.data);
    document_set("extensionsRequired", "['KHR_draco_mesh_compression']");
    document_set(DRACO, "{'bufferView': 2, 'attributes': {'POSITION': 0, 'TEXCOORD_0': 1}}");
}

static void a_draco_stream_gives_its_own_vertices_and_triangles(void **state) {
    (void)state;
    saddle_add(0);
    document_load();
    const Mesh *mesh = mesh_of(0);
    assert_int_equal(mesh->vertex_count, 9);
    assert_int_equal(mesh->triangle_count, 8);
    float area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        const Vec3 a = mesh->positions[corners[0]];
        area += 0.5f * vec3_cross(vec3_sub(mesh->positions[corners[1]], a),
                                  vec3_sub(mesh->positions[corners[2]], a))
                           .z;
    }
    assert_near(area, 1, 1e-4);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const Vec3 position = mesh->positions[i];
        assert_near(position.z, position.x * position.y, 1e-4);
        assert_near(mesh->uvs[i].x, position.x, 1e-4);
        assert_near(mesh->uvs[i].y, 1 - position.y, 1e-4);
    }
}

static void a_lining_that_comes_through_a_draco_face_is_put_behind_it(void **state) {
    (void)state;
    saddle_add(0);
    document_set(DRACO "/attributes/NORMAL", "2");
    document_set(ATTRIBUTE "NORMAL", "0");
    document_set("meshes/0/primitives/1/material", "0");
    document_add("meshes/0/primitives/1/attributes/POSITION", F32, "VEC3", 3,
                 (float[]){0, 0, 2e-4f, 0, 0.5f, 2e-4f, 0.5f, 0, 2e-4f});
    document_add("meshes/0/primitives/1/attributes/NORMAL", F32, "VEC3", 3,
                 (float[]){0, 0, -1, 0, 0, -1, 0, 0, -1});
    document_load();
    for (size_t i = 0; i < mesh_of(0)->vertex_count; i++) {
        const Vec3 p = mesh_of(0)->positions[i];
        const bool is_lined = p.x + p.y < 0.75f;
        assert_near(p.z - p.x * p.y, is_lined ? 1.0 / 4096 : 0, 3e-5);
    }
    assert_near(mesh_of(1)->positions[2].z, 2e-4 - 1.0 / 4096, 1e-6);
}

static void a_draco_stream_that_does_not_fit_is_refused(void **state) {
    (void)state;
    saddle_add(0);
    document_set(DRACO "/attributes/POSITION", "7");
    assert_refused(document_save(), "its Draco data has no POSITION");
    document_set(DRACO "/attributes/POSITION", "1");
    assert_refused(document_save(), "does not suit");
    document_set(DRACO "/attributes", "{'POSITION': 0}");
    assert_refused(document_save(), "3 elements of TEXCOORD_0, for 9 vertices");
    document_start(NULL);
    saddle_add(100);
    assert_refused(document_save(), "bufferViews[2]: its Draco data is damaged");
}

static void draco_counts_are_checked_in_every_version(void **state) {
    (void)state;
    /* Version, mesh, method, flags, any traversal, and counts of which the last is too large. */
    static const char BOASTS[][32] = {
        "DRACO\2\2\1\1\0\0\0\3\xff\xff\xff\x1f",       "DRACO\2\2\1\0\0\0\1\xff\xff\xff\x1f",
        "DRACO\2\1\1\1\0\0\0\0\3\xff\xff\xff\x1f",     "DRACO\2\1\1\0\0\0\1\0\0\0\0\0\0\4",
        "DRACO\1\3\1\1\0\0\0\0\0\0\0\3\0\0\0\0\0\0\4",
    };
    for (size_t i = 0; i < COUNT_OF(BOASTS); i++) {
        document_start(NULL);
        saddle_add(0);
        assert_int_equal(document_add_view(BOASTS[i], sizeof BOASTS[i]), 3);
        document_set(DRACO "/bufferView", "3");
        assert_refused(document_save(), "counts more than it can hold");
    }
}

static void meshopt_square_add(void) {
    static const float CORNERS[] = {0, 0, 0, 1.5f, 0, 0, 0, 3, 0, 1.5f, 3, 0};
    static const unsigned INDICES[] = {0, 1, 2, 2, 1, 3};
    uint32_t filtered[COUNT_OF(CORNERS)];
    uint8_t bytes[512];
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
    for (size_t i = 0; i < COUNT_OF(CORNERS); i++) { /* An exponent of -1, and a mantissa. */
        filtered[i] = 0xff000000 | (uint32_t)(2 * CORNERS[i]);
    }
    document_add_accessor(ATTRIBUTE "POSITION", F32, "VEC3", 4, bytes,
                          meshopt_encodeVertexBuffer(bytes, sizeof bytes, filtered, 4, 12));
    document_pack_view(
        1, "{'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL', 'count': 4, 'byteStride': 12}");
    document_add_accessor(PRIMITIVE "indices", U16, "SCALAR", 6, bytes,
                          meshopt_encodeIndexBuffer(bytes, sizeof bytes, INDICES, 6));
    document_pack_view(2, "{'mode': 'TRIANGLES', 'count': 6, 'byteStride': 2}");
    document_set("extensionsRequired", "['EXT_meshopt_compression']");
}

static void meshopt_views_are_decoded_and_unfiltered(void **state) {
    (void)state;
    meshopt_square_add();
    document_load();
    assert_int_equal(mesh_of(0)->triangle_count, 2);
    assert_vec3(mesh_of(0)->positions[3], 1.5, 3, 0);
    assert_int_equal(mesh_of(0)->indices[3] + mesh_of(0)->indices[4] + mesh_of(0)->indices[5], 6);
}

static void meshopt_fields_are_checked_before_the_library_sees_them(void **state) {
    (void)state;
    static const char *const FAULTS[][3] = {
        {"bufferViews/1/" MESHOPT "/byteStride", "0", "\"byteStride\""},
        {"bufferViews/1/" MESHOPT "/byteStride", "6", "\"mode\""},
        {"bufferViews/1/" MESHOPT "/filter", "'QUATERNION'", "\"filter\""},
        {"bufferViews/1/" MESHOPT "/count", "1e12", "too short"},
        {"bufferViews/1/" MESHOPT "/byteLength", "20", "damaged"},
        {"bufferViews/2/" MESHOPT "/count", "7", "\"mode\""},
        {"accessors/1/count", "5", "out of range"},
    };
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        document_start(NULL);
        meshopt_square_add();
        document_set(FAULTS[i][0], FAULTS[i][1]);
        assert_refused(document_save(), FAULTS[i][2]);
    }
}

enum {
    COUNTERS = 300,
    COUNTER_WORDS = 5,
};

/* From meshoptimizer's encoder, in version 1 at level 3. It has two blocks, and every way to code a
 * plane and a channel. */
static Bytes counters_read(void) {
    Bytes stream;
    Error error;
    assert_succeeds(input_file_read(TESSERA_SOURCE_DIR "/tests/models/fixtures/counters.meshopt",
                                    &stream, &error),
                    &error);
    return stream;
}

static void version_1_attributes_are_decoded_exactly_or_refused(void **state) {
    (void)state;
    const Bytes stream = counters_read();
    uint8_t *bytes = (uint8_t *)stream.data;
    uint32_t words[COUNTERS][COUNTER_WORDS];
    assert_true(attributes_1_decode((ByteSpan){bytes, stream.size}, COUNTERS, sizeof *words,
                                    (uint8_t *)words));
    for (uint32_t i = 0; i < COUNTERS; i++) {
        const uint32_t hash = i * 2654435761U;
        const uint32_t expected[] = {i >> 4 | i % 7 << 8 | (i * i >> 6 & 255) << 16 |
                                         (i % 40 == 0 ? 200U : 0) << 24,
                                     (250 + (hash >> 28)) | (1016 + (hash >> 24 & 15)) << 16,
                                     hash >> 24 << 12 | 0x40000000, hash, 7};
        assert_memory_equal(words[i], expected, sizeof expected);
    }
    for (size_t size = 0; size < stream.size; size++) {
        assert_false(attributes_1_decode((ByteSpan){bytes, size}, COUNTERS, sizeof *words,
                                         (uint8_t *)words));
    }
    bytes[stream.size - 1] = 3; /* No such mode. */
    assert_false(attributes_1_decode((ByteSpan){bytes, stream.size}, COUNTERS, sizeof *words,
                                     (uint8_t *)words));
    free(bytes);
}

static void the_ratified_meshopt_extension_has_version_1_and_colours(void **state) {
    (void)state;
    /* Only luma changes, by 0, 10 and -20. The tail has the first colour, in 8 bits, and its mode.
     */
    uint8_t stream[29] = {MESHOPT_ATTRIBUTES_1, 0xab, 0, 20, 39, [24] = 100, 30,
                          (uint8_t)-20,         255,  0};
    document_add(ATTRIBUTE "COLOR_0", U8, "VEC4", 3, stream);
    document_set("accessors/1/normalized", "true");
    document_set("bufferViews/1",
                 "{'extensions': {'KHR_meshopt_compression': {'buffer': 0, 'byteOffset': 36,"
                 " 'byteLength': 29, 'mode': 'ATTRIBUTES', 'filter': 'COLOR', 'count': 3, "
                 "'byteStride': 4}}}");
    document_set("extensionsRequired", "['KHR_meshopt_compression']");
    document_set(KHR "unlit", "{}");
    document_load();
    assert_rgb(stage_radiance(view_from(0.5, 0.1, 1, 0), 1), 154 / 255.0, 84 / 255.0, 94 / 255.0,
               2e-3);
    document_set("bufferViews/1/extensions/KHR_meshopt_compression/byteOffset", "35");
    assert_refused(document_save(), "of a version after 1");
}

static void the_colour_filter_finds_its_depth_from_alpha(void **state) {
    (void)state;
    uint8_t four_bits[] = {8, 2, (uint8_t)-3, 8 | 5, 15, 100, 100, 0};
    colour_filter_undo(four_bits, 2, 4);
    assert_memory_equal(four_bits, ((uint8_t[]){13 * 17, 5 * 17, 9 * 17, 11 * 17, 255, 255, 0, 0}),
                        8);
    uint16_t sixteen_bits[] = {40000, (uint16_t)-300, 20000, 0x8000 | 500};
    colour_filter_undo(sixteen_bits, 1, 8);
    assert_memory_equal(sixteen_bits, ((uint16_t[]){19700, 60000, 20300, 1000}), 8);
}

static void a_webp_image_is_taken_before_its_fallback(void **state) {
    (void)state;
    document_add_texture();
    document_set("images/1/uri",
                 "'data:image/webp;base64,UklGRhwAAABXRUJQVlA4TBAAAAAvAAAAAAcQ/e9//wMR0f8A'");
    document_set("textures/0/extensions/EXT_texture_webp/source", "1");
    document_set("extensionsRequired", "['EXT_texture_webp']");
    document_set(PBR "baseColorTexture/index", "0");
    document_set(KHR "unlit", "{}");
    document_load();
    assert_rgb(stage_radiance(view_from(0.2, 0.2, 1, 0), 1), 1, 0, 1, 1e-5);
}

/* The document, with `members` put before its closing brace. */
static const char *saved_with(const char *members) {
    Bytes text;
    Error error;
    assert_succeeds(input_file_read(document_save(), &text, &error), &error);
    char *longer = string_format(&error, "%.*s, %s}", (int)text.size - 1, text.data, members);
    assert_non_null(longer);
    const char *path = scratch_write_text("model.gltf", longer);
    free(longer);
    free(text.data);
    return path;
}

static void valid_json_is_never_refused(void **state) {
    (void)state;
    static const char *const MEMBERS[] = {
        "\"extras\": [18446744073709551616, -1e999, 2E+400, 1e-999]",
        "\"extras\": {\"a\\u0000b\": \"\\u0000\", \"\\\\u0000\": \"\\\"\\udc00\\ud800\"}",
        "\"extras\": 1, \"extras\": 2",
    };
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++) {
        stage_load(saved_with(MEMBERS[i]));
        assert_int_equal(stage.scene.shapes.count, 1);
    }
    char deep[8000] = "\"extras\":";
    char *brackets = deep + strlen(deep);
    memset(brackets, '[', 3000);
    memset(brackets + 3000, ']', 3000);
    stage_load(saved_with(deep));
    assert_refused(saved_with("\"extras\": [1e999,]"), "is not valid JSON");
}

static void the_last_of_two_keys_counts_and_names_are_mended(void **state) {
    (void)state;
    stage_load(
        saved_with("\"nodes\": [{\"mesh\": 0, \"name\": \"\\ud83d\\ude00 \\ud83d caf\xe9\"}]"));
    assert_string_equal(stage.scene.label_names.items[0], "\xf0\x9f\x98\x80 \xef\xbf\xbd caf?");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        document_test(a_draco_stream_gives_its_own_vertices_and_triangles),
        document_test(a_lining_that_comes_through_a_draco_face_is_put_behind_it),
        document_test(a_draco_stream_that_does_not_fit_is_refused),
        document_test(draco_counts_are_checked_in_every_version),
        document_test(meshopt_views_are_decoded_and_unfiltered),
        document_test(meshopt_fields_are_checked_before_the_library_sees_them),
        document_test(version_1_attributes_are_decoded_exactly_or_refused),
        document_test(the_ratified_meshopt_extension_has_version_1_and_colours),
        document_test(the_colour_filter_finds_its_depth_from_alpha),
        document_test(a_webp_image_is_taken_before_its_fallback),
        document_test(valid_json_is_never_refused),
        document_test(the_last_of_two_keys_counts_and_names_are_mended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
