/* What the keys of an MTL material become. */
#include "models/stage.h"

static const Material *mtl_load(const char *keys) {
    picture_write("grey.tga", 1, 1, (const uint8_t[][4]){{128, 128, 128, 255}});
    picture_write("clear.tga", 1, 1, (const uint8_t[][4]){{255, 255, 255, 51}});
    picture_write("normals.tga", 1, 1, (const uint8_t[][4]){{128, 128, 255, 255}});
    char *library = string_format(&stage.error, "newmtl it\n%s\n", keys);
    assert_non_null(library);
    scratch_write_text("it.mtl", library);
    free(library);
    stage_load(scratch_write_text("it.obj", "mtllib it.mtl\nusemtl it\nv 0 0 0\nv 3 0 0\nv 0 4 0\n"
                                            "vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"));
    return material_of(0);
}

static Rgb mtl_radiance(const char *keys, float sky) {
    mtl_load(keys);
    return stage_radiance(view_from(1, 1, 1, sky), 32768);
}

static void no_specular_colour_is_lambertian(void **state) {
    (void)state;
    const Rgb seen = mtl_radiance("Kd 0.2 0.4 0.8\nKs 0 0 0\nKe 3 0 0", 1);
    assert_rgb(seen, 3.2, 0.4, 0.8, 0.01);
    assert_int_equal(material_of(0)->kind, MATERIAL_DIFFUSE);
}

static void a_map_is_srgb_and_tinted_only_by_a_given_colour(void **state) {
    (void)state;
    assert_near(mtl_radiance("map_Kd grey.tga", 1).r, 0.21586, 0.003);
    assert_near(mtl_radiance("Kd 0.5 0.5 0.5\nmap_Kd grey.tga", 1).r, 0.10793, 0.003);
    assert_near(mtl_radiance("Kd 0 0 0\nmap_Ke grey.tga", 0).r, 0.21586, 0.001);
}

static void the_phong_exponent_sets_roughness(void **state) {
    (void)state;
    const Material *material = mtl_load("Kd 1 0 0\nKs 0.25 0.25 0.25\nNs 30");
    assert_int_equal(material->kind, MATERIAL_PRINCIPLED);
    assert_near(material->principled.roughness.value.r, 0.5, 1e-6);
    assert_near(material->principled.specular.value.r, 0.5, 1e-6);
    assert_near(material->principled.metallic.value.r, 0, 0);
}

static void pbr_keys_carry_over(void **state) {
    (void)state;
    const PrincipledInputs *inputs =
        &mtl_load("Pr 0.1\nPm 0.2\nPs 0.3\nPc 0.4\nPcr 0.5\nNs 30")->principled;
    assert_near(inputs->roughness.value.r, 0.1, 1e-6);
    assert_near(inputs->metallic.value.r, 0.2, 1e-6);
    assert_rgb(inputs->sheen_colour.value, 0.3, 0.3, 0.3, 1e-6);
    assert_near(inputs->clearcoat.value.r, 0.4, 1e-6);
    assert_near(inputs->clearcoat_roughness.value.r, 0.5, 1e-6);
    inputs = &mtl_load("map_Pr grey.tga\nmap_Pm grey.tga")->principled;
    assert_int_equal(lookup_of(inputs->roughness.texture)->encoding, ENCODING_LINEAR);
    assert_int_equal(lookup_of(inputs->metallic.texture)->encoding, ENCODING_LINEAR);
    assert_int_equal(stage.scene.images.count, 1);
}

static void opacity_lets_the_rest_through(void **state) {
    (void)state;
    assert_near(mtl_radiance("Kd 0 0 0\nd 0.25", 1).r, 0.75, 0.01);
    assert_near(mtl_radiance("Kd 0 0 0\nTr 0.25", 1).r, 0.25, 0.01);
    assert_near(mtl_radiance("Kd 0 0 0\nmap_d clear.tga", 1).r, 0.8, 0.01);
    assert_near(mtl_radiance("Kd 0 0 0\nmap_d grey.tga", 1).r, 127.0 / 255, 0.01);
}

static void illum_makes_glass_and_mirrors(void **state) {
    (void)state;
    const Material *material = mtl_load("illum 7\nNi 2.5\nTf 0.2 0.1 0.1\nNs 200");
    assert_true(material->principled.solid);
    assert_near(material->principled.ior, 2.5, 0);
    assert_near(material->principled.roughness.value.r, 0, 0);
    assert_rgb(material->colour.value, 1, 0.5, 0.5, 1e-6);
    material = mtl_load("illum 4\nd 0.2\nKd 0 0.2 0.4");
    assert_rgb(material->colour.value, 0, 0.5, 1, 1e-6);
    assert_near(material->principled.transmission.value.r, 1, 0);
    assert_false(material->principled.solid);
    assert_near(shape_at(0)->alpha.value.r, 1, 0);
    assert_int_equal(mtl_load("illum 4\nKd 0.5 0.5 0.5\nTf 1 1 1")->kind, MATERIAL_DIFFUSE);
    assert_near(mtl_radiance("illum 5\nKd 0 0 0\nKs 0.9 0.9 0.9", 1).r, 0.9, 0.01);
}

static void a_bump_map_is_normals_or_height_by_its_colour(void **state) {
    (void)state;
    assert_int_not_equal(mtl_load("map_Bump normals.tga")->normal_map, NO_INDEX);
    const Material *material = mtl_load("map_Bump -bm 2 grey.tga");
    assert_int_equal(material->normal_map, NO_INDEX);
    assert_near(material->bump.value.r, 2 * 0.002 * 5, 1e-6);
}

static void map_options_stand_before_or_after_the_name(void **state) {
    (void)state;
    const Material *material = mtl_load("MAP_KD -s 2 3 1 -o 0.5 -blendu off -clamp on -mm 0 0.5 "
                                        "grey.tga # a note\nbump grey.tga -bm 2 -imfchan g");
    const Texture *texture = &stage.scene.textures.items[material->colour.texture];
    assert_vec3(affine_point(&texture->to_texture, vec3(1, 1, 0)), 2.5, 3, 0);
    assert_int_equal(texture->lookup.wrap_t, WRAP_CLAMP);
    assert_near(texture->lookup.scale, 0.5, 0);
    assert_near(material->bump.value.r, 2 * 0.002 * 5, 1e-6);
    assert_int_equal(lookup_of(material->bump.texture)->channel, CHANNEL_GREEN);
    picture_write("-Map #3.tga", 1, 1, (const uint8_t[][4]){{0, 0, 0, 255}});
    assert_int_not_equal(mtl_load("map_Kd -Map #3.tga")->colour.texture, NO_INDEX);
}

static void an_opaque_colour_map_is_no_mask(void **state) {
    (void)state;
    mtl_load("map_Kd grey.tga\nmap_d ./GREY.tga");
    assert_int_equal(shape_at(0)->alpha.texture, NO_INDEX);
    mtl_load("map_Kd clear.tga\nmap_d clear.tga");
    assert_int_equal(lookup_of(shape_at(0)->alpha.texture)->channel, CHANNEL_ALPHA);
}

static void texels_that_are_not_finite_warn(void **state) {
    (void)state;
    scratch_write_text("nan.pfm", "Pf\n1 1\n-1\n\xff\xff\xff\x7f");
    mtl_load("map_Kd nan.pfm");
    assert_warned("nan.pfm has texels that are not finite (1)");
    stage_load(scratch_write_text(
        "a.pbrt", "WorldBegin LightSource \"infinite\" \"string filename\" \"nan.pfm\""));
    assert_warned("nan.pfm has texels that are not finite (1)");
}

static void a_map_that_is_ignored_warns(void **state) {
    (void)state;
    mtl_load("disp grey.tga");
    assert_warned("displacement");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(no_specular_colour_is_lambertian),
        stage_test(a_map_is_srgb_and_tinted_only_by_a_given_colour),
        stage_test(the_phong_exponent_sets_roughness),
        stage_test(pbr_keys_carry_over),
        stage_test(opacity_lets_the_rest_through),
        stage_test(illum_makes_glass_and_mirrors),
        stage_test(a_bump_map_is_normals_or_height_by_its_colour),
        stage_test(map_options_stand_before_or_after_the_name),
        stage_test(an_opaque_colour_map_is_no_mask),
        stage_test(texels_that_are_not_finite_warn),
        stage_test(a_map_that_is_ignored_warns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
