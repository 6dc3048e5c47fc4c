/* Each bad file is refused as bad input, with its cause and its place. */
#include "models/document.h"

typedef struct Fault {
    const char *path, *json, *cause;
} Fault;

static void assert_each_refused(const Fault *faults, size_t count) {
    for (size_t i = 0; i < count; i++) {
        document_start(NULL);
        document_add_texture();
        document_add(PRIMITIVE "indices", U8, "SCALAR", 3, (uint8_t[]){0, 1, 2, 3});
        document_set(PBR "baseColorTexture/index", "0");
        document_set("cameras/0", "{'type': 'perspective', 'perspective': {'yfov': 1}}");
        document_set("nodes/1", "{'camera': 0}");
        document_load();
        document_set(faults[i].path, faults[i].json);
        assert_refused(document_save(), faults[i].cause);
    }
}

static void a_file_that_needs_more_than_is_supported_is_refused_by_name(void **state) {
    (void)state;
    static const Fault FAULTS[] = {
        {"asset", "null", "is not glTF"},
        {"asset/version", "'1.0'", "is glTF 1.0"},
        {"asset/minVersion", "'2.1'", "is glTF 2.1"},
        {"extensionsRequired", "['KHR_texture_basisu']", "requires KHR_texture_basisu, and KTX2"},
        {"extensionsRequired", "['KHR_texture_basisu']", "gltf-transform/cli ktxdecompress"},
        {"images/0/uri", "'skin.KTX2'", "images[0]: is KTX2"},
        {"images/0/mimeType", "'image/ktx2'", "ktxdecompress"},
        {"extensionsRequired", "['ACME_magic']", "requires ACME_magic"},
    };
    assert_each_refused(FAULTS, COUNT_OF(FAULTS));
    assert_refused(scratch_write_text("chair.usdz", "PK"),
                   "is USD, which is not supported; download");
}

static void missing_or_damaged_data_is_named(void **state) {
    (void)state;
    static const Fault FAULTS[] = {
        {"buffers/0/uri", "'lost%20data.bin'", "lost data.bin: No such file"},
        {"images/0/uri", "'lost.png'", "lost.png: No such file"},
        {"images/0/uri", "'data:image/png;base64,AAAA'", "images[0]"},
        {"images/0/uri", "null", "images[0]: \"bufferView\" is missing"},
        {"buffers/0/uri", "null", "buffers[0]: has no \"uri\""},
        {"buffers/0/uri", "'data:text/plain,abc'", "must be in base 64"},
        {"buffers/0/uri", "'data:;base64,AA*A'", "not valid base 64"},
        {"buffers/0/uri", "'scheme://model.bin'", "is not fetched"},
        {"buffers/0/byteLength", "65", "model.bin is cut off: it has 64 of its 65 bytes"},
    };
    assert_each_refused(FAULTS, COUNT_OF(FAULTS));
}

static void nothing_is_read_out_of_range(void **state) {
    (void)state;
    static const Fault FAULTS[] = {
        {"bufferViews/0/byteOffset", "29", "bufferViews[0]: is out of range"},
        {"accessors/0/byteOffset", "1", "accessors[0]: is out of range: it ends at byte 37"},
        {"accessors/0/count", "9007199254740992", "accessors[0]: is out of range"},
        {"accessors/0/count", "-1", "\"count\" must be a whole number"},
        {"accessors/0", "{'count': 4e9, 'type': 'VEC3', 'componentType': 5126}", "no buffer view"},
        {"accessors/1/count", "2", "has 2 elements of TEXCOORD_0, for 3 vertices"},
        {"accessors/2/byteOffset", "1", "index 3 is out of range"},
        {"bufferViews/0/byteStride", "8", "\"byteStride\" must be from 12"},
        {"accessors/1/sparse",
         "{'count': 1, 'values': {'bufferView': 0}, 'indices': {'bufferView': 2, 'byteOffset': 3, "
         "'componentType': 5121}}",
         "sparse index 3 is out of range"},
        {"accessors/1/sparse", "{'count': 1}", "\"bufferView\" is missing"},
        {ATTRIBUTE "POSITION", "3", "refers to accessors[3], but the file has 3"},
        {PRIMITIVE "material", "1", "refers to materials[1]"},
        {"textures/0/source", "1", "refers to images[1]"},
        {"nodes/0/children", "[2]", "refers to nodes[2]"},
        {"nodes/0/skin", "0", "refers to skins[0]"},
        {"nodes/0/extensions/KHR_lights_punctual/light", "0", "refers to lights[0]"},
        {"scene", "0", "refers to scenes[0]"},
    };
    assert_each_refused(FAULTS, COUNT_OF(FAULTS));
}

static void a_field_of_the_wrong_kind_is_named(void **state) {
    (void)state;
    static const Fault FAULTS[] = {
        {"nodes", "{}", "\"nodes\" must be an array"},
        {"nodes/0", "7", "must be an array of objects"},
        {"nodes/0/mesh", "0.5", "nodes[0]: \"mesh\" must be an index"},
        {"nodes/0/scale", "[1, 1]", "\"scale\" must be 3 numbers"},
        {"nodes/0/scale", "[1e30, 1, 1]", "nodes[0]: its transform is not finite"},
        {"nodes/1/scale", "[0, 0, 0]", "camera is scaled to nothing"},
        {"accessors/0/type", "'VEC2'", "does not suit POSITION"},
        {"accessors/0/componentType", "5124", "\"componentType\""},
        {"accessors/2/componentType", "5120", "must be unsigned"},
        {PRIMITIVE "mode", "7", "\"mode\""},
        {PBR "metallicFactor", "1e99", "materials[0]: \"metallicFactor\" must be a number"},
        {"materials/0/alphaMode", "'blend'", "\"alphaMode\""},
        {"materials/0/doubleSided", "1", "true or false"},
        {"samplers/0/wrapS", "1", "no wrap mode"},
        {"cameras/0/perspective/yfov", "45", "radians"},
        {"cameras/0/type", "'orthographic'", "\"xmag\""},
    };
    assert_each_refused(FAULTS, COUNT_OF(FAULTS));
}

static void nodes_must_form_trees(void **state) {
    (void)state;
    static const Fault FAULTS[] = {
        {"nodes/0/children", "[0]", "cycle"},
        {"nodes", "[{'children': [1]}, {'children': [0]}]", "cycle"},
        {"nodes", "[{'children': [1]}, {'children': [2]}, {'children': [1]}]", "cycle"},
    };
    assert_each_refused(FAULTS, COUNT_OF(FAULTS));
}

static void a_position_must_be_finite(void **state) {
    (void)state;
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 3, (float[9]){NAN});
    assert_refused(document_save(), "a position is not finite");
}

static void a_joint_must_be_in_its_skin(void **state) {
    (void)state;
    document_set("nodes/0/skin", "0");
    document_set("skins/0/joints", "[0]");
    document_add(ATTRIBUTE "JOINTS_0", U8, "VEC4", 3, (uint8_t[12]){1});
    document_add(ATTRIBUTE "WEIGHTS_0", F32, "VEC4", 3, (float[12]){1});
    assert_refused(document_save(), "joint 1 is out of range");
}

static void text_cut_anywhere_is_named_as_such(void **state) {
    (void)state;
    static const char TEXT[] = "{\"a\": [true, -1.5e3,\r\n{\"caf\xc3\xa9\": \"\\u00e9\"}]}";
    for (size_t length = 0; length < strlen(TEXT); length++) {
        char unfinished[sizeof TEXT] = "";
        memcpy(unfinished, TEXT, length);
        assert_refused(scratch_write("cut.gltf", TEXT, length), "cut off");
        assert_refused(scratch_write("cut.gltf", unfinished, sizeof unfinished), "cut off");
    }
    assert_refused(scratch_write_text("whole.gltf", "{\"a\": tru}\n"), "is not valid JSON");
    assert_null(strstr(stage.error.message, "cut off"));
}

static void a_glb_cut_anywhere_is_refused(void **state) {
    (void)state;
    uint8_t bytes[2048];
    const size_t size = document_pack(bytes, sizeof bytes);
    for (size_t length = 0; length < size; length++) {
        assert_refused(scratch_write("cut.glb", bytes, length), "cut off");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        document_test(a_file_that_needs_more_than_is_supported_is_refused_by_name),
        document_test(missing_or_damaged_data_is_named),
        document_test(nothing_is_read_out_of_range),
        document_test(a_field_of_the_wrong_kind_is_named),
        document_test(nodes_must_form_trees),
        document_test(a_position_must_be_finite),
        document_test(a_joint_must_be_in_its_skin),
        document_test(text_cut_anywhere_is_named_as_such),
        document_test(a_glb_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
