/* Radiance along one ray through a glTF file, against values worked from the specification. */
#include "models/document.h"

#define GREY_128 0.2158605 /* Decoded from sRGB. */

static Rgb seen_at(double x, double y, float sky) {
    document_load();
    return stage_radiance(view_from(x, y, 3, sky), 32768);
}

#define assert_seen(x, y, sky, red, green, blue)                                                   \
    do {                                                                                           \
        const Rgb seen = seen_at(x, y, sky);                                                       \
        assert_rgb(seen, red, green, blue, 0.01);                                                  \
    } while (0)

/* Enlarged, with UVs that still equal x and y. */
static void unlit_texture_show(void) {
    document_add_texture();
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 3, (float[]){0, 0, 0, 4, 0, 0, 0, 4, 0});
    document_add(ATTRIBUTE "TEXCOORD_0", F32, "VEC2", 3, (float[]){0, 0, 4, 0, 0, 4});
    document_set(PBR "baseColorTexture/index", "0");
    document_set(KHR "unlit", "{}");
}

static void lambertian_make(void) {
    document_set(PBR "baseColorFactor", "[0.5, 0.5, 0.5, 1]");
    document_set(PBR "metallicFactor", "0");
    document_set(KHR "specular/specularFactor", "0");
}

static void uv_zero_is_the_top_left_of_the_image(void **state) {
    (void)state;
    unlit_texture_show();
    assert_seen(0.25, 0.25, 7, 1, 0, 0);
    assert_seen(0.25, 0.75, 7, 0, 0, 1);
    assert_seen(0.75, 0.75, 7, GREY_128, GREY_128, GREY_128);
}

static void samplers_repeat_clamp_and_mirror(void **state) {
    (void)state;
    unlit_texture_show();
    assert_seen(1.25, 1.25, 0, 1, 0, 0);
    document_set("samplers/0/wrapT", "33071");
    assert_seen(1.25, 1.75, 0, 0, 0, 1);
    assert_seen(1.25, 1.25, 0, 0, 0, 1);
    document_set("samplers/0/wrapS", "33648");
    assert_seen(1.25, 0.25, 0, 0, 1, 0);
    assert_seen(1.75, 0.25, 0, 1, 0, 0);
}

static void texture_transforms_scale_then_turn_then_offset(void **state) {
    (void)state;
    unlit_texture_show();
    document_set("samplers/0", "{'magFilter': 9728, 'wrapS': 33071, 'wrapT': 33071}");
    document_set(PBR "baseColorTexture/extensions/KHR_texture_transform",
                 "{'offset': [0, 1], 'rotation': 1.5707963, 'scale': [0.5, 2]}");
    /* (u, v) goes to (2v, 1 - u/2). */
    assert_seen(0.8, 0.1, 0, 0, 0, 1);
    assert_seen(1.2, 0.1, 0, 1, 0, 0);
    assert_seen(1.2, 0.4, 0, 0, 1, 0);
}

static void vertex_colours_multiply_colour_and_blended_alpha(void **state) {
    (void)state;
    document_set(KHR "unlit", "{}");
    document_set(PBR "baseColorFactor", "[0.5, 1, 1, 0.5]");
    document_add(ATTRIBUTE "COLOR_0", U8, "VEC4", 3,
                 (uint8_t[]){255, 51, 0, 102, 255, 51, 0, 102, 255, 51, 0, 102});
    document_set("accessors/1/normalized", "true");
    assert_seen(0.2, 0.2, 1, 0.5, 0.2, 0);
    document_set("materials/0/alphaMode", "'BLEND'");
    assert_seen(0.2, 0.2, 0, 0.1, 0.04, 0);
    document_add(ATTRIBUTE "COLOR_0", F32, "VEC3", 3, (float[]){1, 1, 0, 1, 1, 0, 1, 1, 0});
    assert_seen(0.2, 0.2, 0, 0.25, 0.5, 0);
}

static void a_mask_is_all_or_nothing_at_its_cutoff(void **state) {
    (void)state;
    unlit_texture_show();
    document_set("materials/0/alphaMode", "'MASK'");
    document_set(PBR "baseColorFactor", "[1, 1, 1, 0.6]");
    assert_seen(0.25, 0.25, 2, 1, 0, 0);
    assert_seen(0.75, 0.75, 2, 2, 2, 2);
    document_set("materials/0/alphaCutoff", "0.7");
    assert_seen(0.25, 0.25, 2, 2, 2, 2);
    document_set("materials/0/alphaCutoff", "0");
    assert_seen(0.75, 0.75, 2, GREY_128, GREY_128, GREY_128);
}

static void a_back_shows_only_if_double_sided(void **state) {
    (void)state;
    document_set("materials/0/emissiveFactor", "[1, 0, 0]");
    document_set(PBR "baseColorFactor", "[0, 0, 0, 1]");
    document_set("nodes/0/rotation", "[0, 1, 0, 0]");
    assert_seen(-0.2, 0.2, 0.25f, 0.25, 0.25, 0.25);
    document_set("materials/0/doubleSided", "true");
    assert_seen(-0.2, 0.2, 0.25f, 1, 0, 0);
}

static void a_mirrored_node_keeps_its_front(void **state) {
    (void)state;
    document_set("materials/0/emissiveFactor", "[1, 0, 0]");
    document_set("nodes/0/scale", "[-1, 1, 1]");
    assert_seen(-0.2, 0.2, 0, 1, 0, 0);
    document_set("nodes/1", "{'mesh': 0, 'translation': [5, 0, 0]}");
    assert_seen(-0.2, 0.2, 0, 1, 0, 0);
}

static void one_candela_is_one_unit(void **state) {
    (void)state;
    lambertian_make();
    document_set("extensions/KHR_lights_punctual/lights/0", "{'type': 'point', 'intensity': 16}");
    document_set("nodes/1/translation", "[0.2, 0.2, 2]");
    document_set("nodes/1/extensions/KHR_lights_punctual/light", "0");
    const double radiance = 0.5 / M_PI * 16 / 4;
    assert_seen(0.2, 0.2, 0, radiance, radiance, radiance);
}

static void green_in_a_normal_map_leans_towards_the_top_of_the_image(void **state) {
    (void)state;
    lambertian_make();
    document_add_texture();
    picture_write("texels.tga", 1, 1,
                  (const uint8_t[][4]){{128, 204, 230, 255}}); /* (0, 0.6, 0.8) */
    document_set("materials/0/normalTexture/index", "0");
    document_add(ATTRIBUTE "NORMAL", F32, "VEC3", 3, (float[]){0, 0, 1, 0, 0, 1, 0, 0, 1});
    document_set("extensions/KHR_lights_punctual/lights/0",
                 "{'type': 'directional', 'intensity': 6.2831853}");
    document_set("nodes/1/rotation", "[0.31622777, 0, 0, 0.9486833]"); /* From (0, -0.6, 0.8). */
    document_set("nodes/1/extensions/KHR_lights_punctual/light", "0");
    /* The image's top is at -y here, so the normal meets the light, with or without tangents. */
    assert_seen(0.2, 0.2, 0, 1, 1, 1);
    document_add(ATTRIBUTE "TANGENT", F32, "VEC4", 3,
                 (float[]){1, 0, 0, -1, 1, 0, 0, -1, 1, 0, 0, -1});
    assert_seen(0.2, 0.2, 0, 1, 1, 1);
    document_set("nodes/0/scale", "[-1, 1, 1]");
    assert_seen(-0.2, 0.2, 0, 1, 1, 1);
}

static void a_volume_absorbs_over_the_distance_in_the_world(void **state) {
    (void)state;
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 6,
                 (float[]){0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0});
    document_set("nodes/0/scale", "[1, 1, 2]");
    document_set("materials/0/pbrMetallicRoughness", "{'metallicFactor': 0, 'roughnessFactor': 0}");
    document_set(KHR "transmission/transmissionFactor", "1");
    document_set(KHR "ior/ior", "1");
    document_set(
        KHR "volume",
        "{'thicknessFactor': 0.1, 'attenuationDistance': 1, 'attenuationColor': [1, 0.5, 0]}");
    assert_seen(0.2, 0.2, 1, 1, 0.25, 0);
    document_set(KHR "volume/thicknessFactor", "0");
    assert_seen(0.2, 0.2, 1, 1, 1, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        document_test(uv_zero_is_the_top_left_of_the_image),
        document_test(samplers_repeat_clamp_and_mirror),
        document_test(texture_transforms_scale_then_turn_then_offset),
        document_test(vertex_colours_multiply_colour_and_blended_alpha),
        document_test(a_mask_is_all_or_nothing_at_its_cutoff),
        document_test(a_back_shows_only_if_double_sided),
        document_test(a_mirrored_node_keeps_its_front),
        document_test(one_candela_is_one_unit),
        document_test(green_in_a_normal_map_leans_towards_the_top_of_the_image),
        document_test(a_volume_absorbs_over_the_distance_in_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
