/* What each field of a glTF material becomes. */
#include "models/document.h"

static void assert_input(Input input, float factor, Channel channel, Encoding encoding) {
    assert_near(input.value.r, factor, 1e-6);
    assert_int_equal(lookup_of(input.texture)->channel, channel);
    assert_int_equal(lookup_of(input.texture)->encoding, encoding);
}

static void no_material_is_rough_white_metal_seen_from_the_front(void **state) {
    (void)state;
    document_set(PRIMITIVE "material", "null");
    document_load();
    assert_int_equal(material_of(0)->kind, MATERIAL_PRINCIPLED);
    assert_rgb(material_of(0)->colour.value, 1, 1, 1, 0);
    assert_near(material_of(0)->principled.metallic.value.r, 1, 0);
    assert_near(material_of(0)->principled.roughness.value.r, 1, 0);
    assert_true(shape_at(0)->single_sided);
}

static void core_textures_read_their_channels_of_one_decoded_image(void **state) {
    (void)state;
    document_add_texture();
    document_set(
        "materials/0",
        "{'pbrMetallicRoughness': {'baseColorFactor': [0.1, 1, 1, 0.2], 'baseColorTexture': "
        "{'index': 0},"
        " 'metallicFactor': 0.3, 'roughnessFactor': 0.4, 'metallicRoughnessTexture': {'index': 0}},"
        " 'normalTexture': {'index': 0, 'scale': 2}, 'alphaMode': 'BLEND',"
        " 'emissiveFactor': [0.5, 0, 0], 'emissiveTexture': {'index': 0}}");
    document_set(KHR "emissive_strength/emissiveStrength", "6");
    document_load();
    const Material *material = material_of(0);
    assert_input(material->colour, 0.1f, CHANNEL_RGB, ENCODING_SRGB);
    assert_input(shape_at(0)->alpha, 0.2f, CHANNEL_ALPHA, ENCODING_LINEAR);
    assert_input(material->principled.metallic, 0.3f, CHANNEL_BLUE, ENCODING_LINEAR);
    assert_input(material->principled.roughness, 0.4f, CHANNEL_GREEN, ENCODING_LINEAR);
    assert_input(shape_at(0)->emission.radiance, 3, CHANNEL_RGB, ENCODING_SRGB);
    assert_int_equal(lookup_of(material->normal_map)->encoding, ENCODING_LINEAR);
    assert_near(material->normal_scale, 2, 0);
    assert_int_equal(stage.scene.images.count, 1);
}

static void extension_textures_read_their_channels(void **state) {
    (void)state;
    document_add_texture();
    document_set(KHR "specular",
                 "{'specularFactor': 0.1, 'specularTexture': {'index': 0},"
                 " 'specularColorFactor': [2, 1, 1], 'specularColorTexture': {'index': 0}}");
    document_set(KHR "clearcoat",
                 "{'clearcoatFactor': 0.2, 'clearcoatTexture': {'index': 0},"
                 " 'clearcoatRoughnessFactor': 0.3, 'clearcoatRoughnessTexture': {'index': 0},"
                 " 'clearcoatNormalTexture': {'index': 0, 'scale': 3}}");
    document_set(KHR "sheen",
                 "{'sheenColorFactor': [0.4, 0, 0], 'sheenColorTexture': {'index': 0},"
                 " 'sheenRoughnessFactor': 0.5, 'sheenRoughnessTexture': {'index': 0}}");
    document_set(KHR "transmission",
                 "{'transmissionFactor': 0.6, 'transmissionTexture': {'index': 0}}");
    document_set(KHR "ior/ior", "1.33");
    document_load();
    const PrincipledInputs *inputs = &material_of(0)->principled;
    assert_input(inputs->specular, 0.1f, CHANNEL_ALPHA, ENCODING_LINEAR);
    assert_input(inputs->specular_colour, 2, CHANNEL_RGB, ENCODING_SRGB);
    assert_input(inputs->clearcoat, 0.2f, CHANNEL_RED, ENCODING_LINEAR);
    assert_input(inputs->clearcoat_roughness, 0.3f, CHANNEL_GREEN, ENCODING_LINEAR);
    assert_input(inputs->sheen_colour, 0.4f, CHANNEL_RGB, ENCODING_SRGB);
    assert_input(inputs->sheen_roughness, 0.5f, CHANNEL_ALPHA, ENCODING_LINEAR);
    assert_input(inputs->transmission, 0.6f, CHANNEL_RED, ENCODING_LINEAR);
    assert_int_equal(lookup_of(inputs->clearcoat_normal_map)->encoding, ENCODING_LINEAR);
    assert_near(inputs->clearcoat_normal_scale, 3, 0);
    assert_near(inputs->ior, 1.33, 1e-6);
    assert_false(inputs->solid);
}

static void any_two_uv_sets_serve_and_a_third_warns(void **state) {
    (void)state;
    document_add_texture();
    document_add(ATTRIBUTE "TEXCOORD_2", F32, "VEC2", 3, (float[6]){0.5f, 0.25f});
    document_set(PBR "baseColorTexture", "{'index': 0}");
    document_set("materials/0/normalTexture", "{'index': 0, 'texCoord': 2}");
    document_load();
    assert_near(mesh_of(0)->uvs[0].y, 0.75, 0);
    assert_near(mesh_of(0)->second_uvs[1].x, 1, 0);
    assert_int_equal(stage.scene.textures.items[material_of(0)->colour.texture].mapping,
                     MAPPING_SECOND_UV);
    document_set(PBR "metallicRoughnessTexture", "{'index': 0, 'texCoord': 1}");
    document_load();
    assert_warned("UV sets");
}

static void an_opaque_image_needs_no_alpha_test(void **state) {
    (void)state;
    document_add_texture();
    picture_write("texels.tga", 1, 1, (const uint8_t[][4]){{9, 9, 9, 255}});
    document_set(PBR "baseColorTexture/index", "0");
    document_set("materials/0/alphaMode", "'BLEND'");
    document_load();
    assert_int_equal(shape_at(0)->alpha.texture, NO_INDEX);
}

static void an_image_that_nothing_shows_is_not_read(void **state) {
    (void)state;
    document_set("images", "[{'uri': 'absent.png'}]");
    document_set("textures", "[{'source': 0}]");
    document_set("materials/0/emissiveTexture/index", "0");
    document_set("materials/1/normalTexture/index", "0");
    document_load();
    assert_int_equal(stage.scene.images.count, 0);
}

static void an_optional_unknown_extension_warns_by_name(void **state) {
    (void)state;
    document_set("extensionsUsed", "['ACME_materials_fur', 'KHR_materials_sheen']");
    document_set("extensionsRequired", "['KHR_mesh_quantization']");
    document_load();
    assert_int_equal(stage.warnings.list.count, 1);
    assert_warned("ACME_materials_fur");
}

static void rare_lobes_read_their_channels(void **state) {
    (void)state;
    document_add_texture();
    document_set(KHR "anisotropy", "{'anisotropyStrength': 0.1, 'anisotropyRotation': 1.5707963,"
                                   " 'anisotropyTexture': {'index': 0}}");
    document_set(
        KHR "iridescence",
        "{'iridescenceFactor': 0.2, 'iridescenceTexture': {'index': 0}, 'iridescenceIor': 2,"
        " 'iridescenceThicknessMaximum': 900, 'iridescenceThicknessTexture': {'index': 0}}");
    document_set(KHR "diffuse_transmission",
                 "{'diffuseTransmissionFactor': 0.3, 'diffuseTransmissionTexture': {'index': 0},"
                 " 'diffuseTransmissionColorFactor': [0.4, 0, 0],"
                 " 'diffuseTransmissionColorTexture': {'index': 0}}");
    document_set(KHR "volume/thicknessFactor", "1");
    document_set(KHR "dispersion/dispersion", "0.5");
    document_load();
    const RareLobeInputs *rare = &material_of(0)->rare;
    assert_input(rare->anisotropy, 0.1f, CHANNEL_RGB, ENCODING_LINEAR);
    assert_near(rare->anisotropy_turn.y, 1, 1e-6);
    assert_input(rare->iridescence, 0.2f, CHANNEL_RED, ENCODING_LINEAR);
    assert_input(rare->film_thickness, 1, CHANNEL_GREEN, ENCODING_LINEAR);
    assert_vec3(vec3(rare->thinnest_film, rare->thickest_film, material_of(0)->principled.film_ior),
                100, 900, 2);
    assert_input(rare->diffuse_transmission, 0.3f, CHANNEL_ALPHA, ENCODING_LINEAR);
    assert_input(rare->diffuse_transmission_colour, 0.4f, CHANNEL_RGB, ENCODING_SRGB);
    assert_near(material_of(0)->principled.dispersion, 0.5, 0);
}

static void specular_glossiness_overrules_its_fallback(void **state) {
    (void)state;
    document_add_texture();
    document_set(PBR "baseColorFactor", "[1, 0, 1, 1]");
    document_set(KHR "pbrSpecularGlossiness",
                 "{'diffuseFactor': [0, 0.5, 0, 1], 'specularFactor': [0.2, 0, 0]}");
    document_load();
    assert_rgb(stage_radiance(view_from(0.2, 0.2, 1, 1), 256), 0.2, 0.5 * 0.8, 0, 0.01);
    document_set(KHR "pbrSpecularGlossiness",
                 "{'glossinessFactor': 0.7, 'specularGlossinessTexture': {'index': 0}}");
    document_load();
    const Input roughness = material_of(0)->principled.roughness;
    assert_input(roughness, 1, CHANNEL_ALPHA, ENCODING_LINEAR);
    assert_true(lookup_of(roughness.texture)->invert);
    assert_near(lookup_of(roughness.texture)->scale, 0.7, 1e-6);
    assert_input(material_of(0)->principled.specular_colour, 1, CHANNEL_RGB, ENCODING_SRGB);
}

static bool variant_try(const char *variant) {
    stage_clear(NULL);
    stage.scene = scene_empty();
    const ImportOptions options = {.warnings = &stage.warnings, .variant = variant};
    return import_scene(document_save(), options, &stage.scene, &stage.error);
}

static void a_variant_replaces_the_materials_that_it_maps(void **state) {
    (void)state;
    document_set("materials", "[{'name': 'plain'}, {'name': 'red'}]");
    document_set("extensions/KHR_materials_variants/variants",
                 "[{'name': 'Day'}, {'name': 'Dusk'}]");
    document_set(PRIMITIVE "extensions/KHR_materials_variants/mappings",
                 "[{'material': 1, 'variants': [1]}]");
    static const char *const CHOICES[][2] = {
        {NULL, "plain"}, {"Day", "plain"}, {"Dusk", "red"}, {"1", "red"}};
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
        assert_true(variant_try(CHOICES[i][0]));
        assert_string_equal(stage.scene.material_names.items[shape_at(0)->material], CHOICES[i][1]);
    }
    assert_string_equal(stage.scene.variant_names.items[1], "Dusk");
    assert_false(variant_try("Night"));
    assert_string_equal(stage.error.field, "variant");
    assert_contains(stage.error.message, "0 \"Day\", 1 \"Dusk\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        document_test(rare_lobes_read_their_channels),
        document_test(specular_glossiness_overrules_its_fallback),
        document_test(a_variant_replaces_the_materials_that_it_maps),
        document_test(no_material_is_rough_white_metal_seen_from_the_front),
        document_test(core_textures_read_their_channels_of_one_decoded_image),
        document_test(extension_textures_read_their_channels),
        document_test(any_two_uv_sets_serve_and_a_third_warns),
        document_test(an_opaque_image_needs_no_alpha_test),
        document_test(an_image_that_nothing_shows_is_not_read),
        document_test(an_optional_unknown_extension_warns_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
