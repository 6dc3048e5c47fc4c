/* Every importer adds up its textures from their headers, and refuses before it decodes any. */
#include <stdio.h>

#include "models/document.h"

enum {
    MOST_IMAGES = 8, /* Of 4 GiB. */
    TEXT_SIZE = 4096,
};

#define REFUSAL "its textures pass the limit of 32 GiB"

/* It has no pixels, so a scene that is within the limit gets as far as saying that. */
static void image_write(int number) {
    char name[32];
    (void)snprintf(name, sizeof name, "%d.hdr", number);
    scratch_write_text(name, "#?RADIANCE\n\n-Y 16384 +X 16384\n");
}

#define text_add(text, ...)                                                                        \
    (void)snprintf(strchr(text, '\0'), TEXT_SIZE - strlen(text), __VA_ARGS__)

static void pbrt_textures_are_limited(void **state) {
    (void)state;
    char text[TEXT_SIZE] = "WorldBegin\n";
    for (int i = 0; i <= MOST_IMAGES; i++) {
        image_write(i);
        text_add(text,
                 "Texture \"t%d\" \"spectrum\" \"imagemap\" \"string filename\" \"%d.hdr\"\n"
                 "Material \"diffuse\" \"texture reflectance\" \"t%d\" Shape \"sphere\"\n",
                 i, i, i);
        assert_refused(scratch_write_text("a.pbrt", text), i < MOST_IMAGES ? "cut short" : REFUSAL);
    }
}

static void obj_textures_are_limited(void **state) {
    (void)state;
    char library[TEXT_SIZE] = "";
    char text[TEXT_SIZE] = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n";
    for (int i = 0; i <= MOST_IMAGES; i++) {
        image_write(i);
        text_add(library, "newmtl m%d\nmap_Kd %d.hdr\n", i, i);
        text_add(text, "usemtl m%d\nf 1/1 2/1 3/1\n", i);
        scratch_write_text("a.mtl", library);
        assert_int_equal(stage_try(scratch_write_text("a.obj", text)), i < MOST_IMAGES);
    }
    assert_refused(scratch_path("a.obj"), REFUSAL);
}

static void gltf_images_count_each_time_that_they_name_a_file(void **state) {
    (void)state;
    static const char *const USES[] = {PBR "baseColorTexture",
                                       PBR "metallicRoughnessTexture",
                                       "materials/0/normalTexture",
                                       KHR "clearcoat/clearcoatTexture",
                                       KHR "clearcoat/clearcoatRoughnessTexture",
                                       KHR "clearcoat/clearcoatNormalTexture",
                                       KHR "specular/specularTexture",
                                       KHR "specular/specularColorTexture",
                                       "materials/0/emissiveTexture"};
    document_add_texture();
    document_set(KHR "clearcoat/clearcoatFactor", "1");
    document_set(KHR "clearcoat/clearcoatRoughnessFactor", "1");
    document_set("materials/0/emissiveFactor", "[1, 1, 1]");
    image_write(0);
    for (int i = 0; i <= MOST_IMAGES; i++) {
        char path[128], number[16];
        (void)snprintf(number, sizeof number, "%d", i);
        (void)snprintf(path, sizeof path, "images/%d/uri", i);
        document_set(path, "'0.hdr'");
        (void)snprintf(path, sizeof path, "textures/%d/source", i);
        document_set(path, number);
        (void)snprintf(path, sizeof path, "%s/index", USES[i]);
        document_set(path, number);
        assert_refused(document_save(), i < MOST_IMAGES ? "cut short" : REFUSAL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(pbrt_textures_are_limited),
        stage_test(obj_textures_are_limited),
        document_test(gltf_images_count_each_time_that_they_name_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
