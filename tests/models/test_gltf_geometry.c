/* Containers, URIs, accessors, topologies, morphs and skins. */
#include "models/document.h"

static void assert_indices(const uint32_t *expected, uint32_t triangles) {
    assert_int_equal(mesh_of(0)->triangle_count, triangles);
    assert_memory_equal(mesh_of(0)->indices, expected, triangles * sizeof(uint32_t[3]));
}

static void a_model_gets_its_own_settings(void **state) {
    (void)state;
    document_load();
    assert_true(stage.scene.is_model);
    assert_int_equal(stage.scene.settings.spp, 64);
    assert_int_equal(stage.scene.settings.max_depth, 12);
    assert_int_equal(stage.warnings.list.count, 0);
    assert_indices((uint32_t[]){0, 1, 2}, 1);
}

static void a_glb_holds_its_buffer_and_images(void **state) {
    (void)state;
    static const uint8_t TGA[] = {0, 0, 2, 0, 0, 0,  0, 0,  0,  0, 0,
                                  0, 1, 0, 1, 0, 24, 0, 30, 20, 10};
    assert_int_equal(document_add_view(TGA, sizeof TGA), 1);
    document_set("images", "[{'bufferView': 1}]");
    document_set("textures", "[{'source': 0}]");
    document_set(PBR "baseColorTexture/index", "0");
    uint8_t bytes[2048];
    stage_load(scratch_write("MODEL.GLB", bytes, document_pack(bytes, sizeof bytes)));
    assert_vec3(mesh_of(0)->positions[2], 0, 1, 0);
    assert_memory_equal(stage.scene.images.items[0].texels, "\x0a\x14\x1e\xff", 4);
}

static void data_uris_are_base_64(void **state) {
    (void)state;
    /* The nine bytes 0, 0, 0, 251, 255, 0, 0, 7, 62 and one more. */
    document_set(
        "buffers/0",
        "{'byteLength': 10, 'uri': 'data:application/gltf-buffer;base64,AAAA+/8AAAc+AQ=='}");
    document_set("bufferViews/0/byteLength", "9");
    document_set("accessors/0/componentType", "5121");
    document_load();
    assert_vec3(mesh_of(0)->positions[1], 251, 255, 0);
    assert_vec3(mesh_of(0)->positions[2], 0, 7, 62);
}

static void file_names_may_be_escaped_or_plain(void **state) {
    (void)state;
    const float positions[] = {0, 0, 0, 5, 0, 0, 0, 1, 0};
    scratch_write("caf\xc3\xa9 100%.bin", positions, sizeof positions);
    static const char *const URIS[] = {"'caf%C3%a9%20100%25.bin'", "'caf\xc3\xa9 100%.bin'",
                                       "'.\\\\caf\xc3\xa9 100%.bin'"};
    for (size_t i = 0; i < COUNT_OF(URIS); i++) {
        document_set("buffers/0/uri", URIS[i]);
        document_load();
        assert_vec3(mesh_of(0)->positions[1], 5, 0, 0);
    }
    scratch_write("a%20b.bin", positions, sizeof positions);
    document_set("buffers/0/uri", "'a%20b.bin'");
    document_load();
    assert_vec3(mesh_of(0)->positions[1], 5, 0, 0);
    scratch_write("a b.bin", (float[9]){[3] = 7, [7] = 1}, sizeof positions);
    document_load();
    assert_vec3(mesh_of(0)->positions[1], 7, 0, 0);
}

static void a_buffer_that_starts_as_gzip_does_is_plain_data(void **state) {
    (void)state;
    const uint8_t positions[] = {0x1f, 0x8b, 8, 1, 0, 0, 0, 1, 0};
    scratch_write("odd.bin", positions, sizeof positions);
    document_set("buffers/0", "{'byteLength': 9, 'uri': 'odd.bin'}");
    document_set("bufferViews/0/byteLength", "9");
    document_set("accessors/0/componentType", "5121");
    document_load();
    assert_vec3(mesh_of(0)->positions[0], 31, 139, 8);
}

static void strides_and_offsets_pick_interleaved_values(void **state) {
    (void)state;
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 3,
                 (float[]){9, 1, 2, 3, 9, 4, 5, 6, 9, 7, 8, 0});
    document_set("bufferViews/1/byteStride", "16");
    document_set("accessors/1/byteOffset", "4.0");
    document_load();
    assert_vec3(mesh_of(0)->positions[0], 1, 2, 3);
    assert_vec3(mesh_of(0)->positions[2], 7, 8, 0);
}

static void quantised_values_are_normalised_only_on_request(void **state) {
    (void)state;
    const struct {
        int component;
        const void *values;
        size_t size;
        float plain, normalised;
    } cases[] = {
        {I8, (int8_t[9]){-128}, 9, -128, -1},
        {I8, (int8_t[9]){64}, 9, 64, 64.0f / 127},
        {U8, (uint8_t[9]){204}, 9, 204, 0.8f},
        {I16, (int16_t[9]){-16384}, 18, -16384, -16384.0f / 32767},
        {U16, (uint16_t[9]){52428}, 18, 52428, 0.8f},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        document_start(NULL);
        document_add_accessor(ATTRIBUTE "POSITION", cases[i].component, "VEC3", 3, cases[i].values,
                              cases[i].size);
        document_load();
        assert_near(mesh_of(0)->positions[0].x, cases[i].plain, 0);
        document_set("accessors/1/normalized", "true");
        document_load();
        assert_near(mesh_of(0)->positions[0].x, cases[i].normalised, 1e-7);
    }
}

static void sparse_values_replace_dense_ones_or_zeros(void **state) {
    (void)state;
    document_add_view((uint16_t[]){2}, 2);
    document_add_view((float[]){4, 5, 6}, 12);
    document_set("accessors/0/sparse", "{'count': 1, 'values': {'bufferView': 2},"
                                       " 'indices': {'bufferView': 1, 'componentType': 5123}}");
    document_load();
    assert_vec3(mesh_of(0)->positions[1], 1, 0, 0);
    assert_vec3(mesh_of(0)->positions[2], 4, 5, 6);
    document_set("accessors/0/bufferView", "null");
    document_load();
    assert_vec3(mesh_of(0)->positions[1], 0, 0, 0);
    assert_vec3(mesh_of(0)->positions[2], 4, 5, 6);
}

static void strips_and_fans_keep_their_winding(void **state) {
    (void)state;
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 5, (float[15]){0});
    document_set(PRIMITIVE "mode", "5");
    document_load();
    assert_indices((uint32_t[]){0, 1, 2, 1, 3, 2, 2, 3, 4}, 3);
    document_set(PRIMITIVE "mode", "6");
    document_add(PRIMITIVE "indices", U8, "SCALAR", 4, (uint8_t[]){4, 2, 1, 0});
    document_load();
    assert_indices((uint32_t[]){2, 1, 4, 1, 0, 4}, 2);
}

static void a_primitive_keeps_only_its_span_of_a_vertex_pool(void **state) {
    (void)state;
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 6, (float[18]){[6] = 2, [9] = 3, [12] = 4});
    document_add(PRIMITIVE "indices", U32, "SCALAR", 3, (uint32_t[]){4, 2, 3});
    document_load();
    assert_int_equal(mesh_of(0)->vertex_count, 3);
    assert_indices((uint32_t[]){2, 0, 1}, 1);
    assert_vec3(mesh_of(0)->positions[2], 4, 0, 0);
}

static void lines_are_left_out_with_a_warning(void **state) {
    (void)state;
    document_set(PRIMITIVE "mode", "1");
    document_load();
    assert_int_equal(stage.scene.shapes.count, 0);
    assert_warned("points and lines");
}

static void normals_and_tangents_become_unit_or_zero(void **state) {
    (void)state;
    document_add_texture();
    document_set("materials/0/normalTexture/index", "0");
    document_add(ATTRIBUTE "NORMAL", F32, "VEC3", 3, (float[9]){0, 3, 4, NAN});
    document_add(ATTRIBUTE "TANGENT", F32, "VEC4", 3, (float[12]){2, 0, 0, -1, NAN, 0, 0, 1});
    document_load();
    assert_vec3(mesh_of(0)->normals[0], 0, 0.6, 0.8);
    assert_vec3(mesh_of(0)->normals[1], 0, 0, 0);
    assert_vec3(mesh_of(0)->tangents[0].direction, 1, 0, 0);
    assert_near(mesh_of(0)->tangents[0].sign, -1, 0);
    assert_vec3(mesh_of(0)->tangents[1].direction, 0, 0, 0);
}

static void a_node_overrides_the_default_morph_weights(void **state) {
    (void)state;
    document_add(PRIMITIVE "targets/0/POSITION", F32, "VEC3", 3, (float[9]){0, 0, 4});
    document_add(PRIMITIVE "targets/1/POSITION", F32, "VEC3", 3, (float[9]){2, 0, 0});
    document_set("meshes/0/weights", "[0.5, 0.25]");
    document_set("nodes/1", "{'mesh': 0, 'weights': [0, 1]}");
    document_load();
    assert_vec3(mesh_of(0)->positions[0], 0.5, 0, 2);
    assert_vec3(mesh_of(1)->positions[0], 2, 0, 0);
}

static void joints_alone_place_a_skinned_mesh(void **state) {
    (void)state;
    document_set("nodes",
                 "[{'mesh': 0, 'skin': 0, 'translation': [100, 0, 0]}, {'translation': [0, 0, 4]},"
                 " {'rotation': [0, 0.70710678, 0, 0.70710678]}]");
    document_set("skins/0/joints", "[1, 2]");
    document_add("skins/0/inverseBindMatrices", F32, "MAT4", 2,
                 (float[32]){[0] = 1,
                             [5] = 1,
                             [10] = 1,
                             [14] = -1,
                             [15] = 1,
                             [16] = 1,
                             [21] = 1,
                             [26] = 1,
                             [31] = 1});
    document_add(ATTRIBUTE "NORMAL", F32, "VEC3", 3, (float[]){0, 0, 1, 0, 0, 1, 0, 0, 1});
    document_add(ATTRIBUTE "JOINTS_0", U8, "VEC4", 3, (uint8_t[12]){[4] = 1, [9] = 1});
    document_add(ATTRIBUTE "WEIGHTS_0", F32, "VEC4", 3,
                 (float[]){1, 0, 0, 0, 1, 0, 0, 0, 0.5f, 0.5f, 0, 0});
    document_load();
    assert_vec3(shape_at(0)->transform.origin, 0, 0, 0);
    assert_vec3(mesh_of(0)->positions[0], 0, 0, 3);
    assert_vec3(mesh_of(0)->positions[1], 0, 0, -1);
    assert_vec3(mesh_of(0)->normals[1], 1, 0, 0);
    assert_vec3(mesh_of(0)->positions[2], 0, 1, 1.5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        document_test(a_model_gets_its_own_settings),
        document_test(a_glb_holds_its_buffer_and_images),
        document_test(data_uris_are_base_64),
        document_test(file_names_may_be_escaped_or_plain),
        document_test(a_buffer_that_starts_as_gzip_does_is_plain_data),
        document_test(strides_and_offsets_pick_interleaved_values),
        document_test(quantised_values_are_normalised_only_on_request),
        document_test(sparse_values_replace_dense_ones_or_zeros),
        document_test(strips_and_fans_keep_their_winding),
        document_test(a_primitive_keeps_only_its_span_of_a_vertex_pool),
        document_test(lines_are_left_out_with_a_warning),
        document_test(normals_and_tangents_become_unit_or_zero),
        document_test(a_node_overrides_the_default_morph_weights),
        document_test(joints_alone_place_a_skinned_mesh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
