/* Confinement, digests, and what stands in place of a file. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "models/document.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

static void folder_make(const char *name) {
    assert_int_equal(mkdir(scratch_path(name), 0700), 0);
}

static void link_make(const char *target, const char *name) {
    assert_int_equal(symlink(target, scratch_path(name)), 0);
}

static int folders_make(void **state) {
    (void)state;
    folder_make("in");
    folder_make("in/sub");
    folder_make("inner");
    scratch_write_text("in/sub/part.txt", "300 1 800 1");
    scratch_write_text("inner/secret.txt", "300 1 800 1");
    link_make("sub/part.txt", "in/near");
    link_make(scratch_path("in/sub"), "in/absolute");
    link_make("../inner/secret.txt", "in/out");
    link_make("../inner/absent.txt", "in/dangling");
    link_make("../inner", "in/door");
    link_make("loop", "in/loop");
    link_make("in", "alias");
    return 0;
}

static void paths_stay_within_the_folder(void **state) {
    (void)state;
    static const char *const WITHIN[] = {
        "alias/sub/part.txt",      "alias/./sub//../sub/part.txt", "alias/near",
        "alias/absolute/part.txt", "alias/../in/sub/part.txt",     "in/near"};
    /* The answer is the same whether or not something is there. */
    static const char *const OUTSIDE[] = {"alias/../inner/secret.txt",
                                          "alias/../inner/absent.txt",
                                          "inner/secret.txt",
                                          "alias/out",
                                          "alias/dangling",
                                          "alias/door/secret.txt",
                                          "alias/../inner/../in/sub/part.txt",
                                          "alias/../absent/../in/sub/part.txt",
                                          "alias/absolute/../../inner/secret.txt",
                                          "alias/.."};
    Error error;
    Bytes bytes;
    InputLog *log =
        input_log_create(scratch_path("alias/scene.obj"), false, scratch_path("alias"), &error);
    assert_succeeds(log != NULL, &error);
    for (size_t i = 0; i < COUNT_OF(WITHIN); i++) {
        assert_succeeds(input_log_read(log, scratch_path(WITHIN[i]), &bytes, &error), &error);
        free(bytes.data);
    }
    for (size_t i = 0; i < COUNT_OF(OUTSIDE); i++) {
        assert_false(input_log_read(log, scratch_path(OUTSIDE[i]), &bytes, &error));
        assert_string_equal(error.field, "confine_to");
    }
    assert_false(input_log_read(log, scratch_path("alias/absent"), &bytes, &error));
    assert_contains(error.message, "No such file");
    assert_false(input_log_allows(log, scratch_path("alias/loop"), &error));
    assert_contains(error.message, "symbolic links");
    assert_true(input_log_holds(log, scratch_path("in/sub/part.txt")));
    assert_false(input_log_holds(log, scratch_path("inner/secret.txt")));
    input_log_destroy(log);
}

static bool confined_try(const char *name, const char *text) {
    const char *path = scratch_write_text(name, text);
    stage_clear(NULL);
    InputLog *log = input_log_create(path, false, scratch_path("in"), &stage.error);
    assert_succeeds(log != NULL, &stage.error);
    const bool ok = import_scene(path, (ImportOptions){.inputs = log, .warnings = &stage.warnings},
                                 &stage.scene, &stage.error);
    input_log_destroy(log);
    return ok;
}

static void every_importer_is_confined(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"in/a.pbrt", "WorldBegin Include \"out\""},
        {"in/a.pbrt", "WorldBegin Import \"../inner/secret.txt\""},
        {"in/a.pbrt", "WorldBegin Shape \"plymesh\" \"string filename\" \"out\""},
        {"in/a.pbrt", "WorldBegin LightSource \"infinite\" \"string filename\" \"dangling\""},
        {"in/a.pbrt", "WorldBegin LightSource \"point\" \"spectrum I\" \"door/secret.txt\""},
        {"in/a.obj", "mtllib ../inner/secret.txt\n" TRIANGLE},
        {"in/a.obj", "mtllib leaves.mtl\nusemtl a\n" TRIANGLE},
        {"in/a.ply", "ply\nformat ascii 1.0\ncomment TextureFile out\nelement vertex 1\nproperty "
                     "float x\nproperty float y\n"
                     "property float z\nelement face 1\nproperty list uchar int "
                     "vertex_indices\nend_header\n0 0 0\n3 0 0 0\n"},
    };
    scratch_write_text("in/leaves.mtl", "newmtl a\nmap_Kd ..\\inner\\secret.txt\n");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_false(confined_try(CASES[i][0], CASES[i][1]));
        assert_string_equal(stage.error.field, "confine_to");
    }
    /* A path on the author's machine still finds the copy beside the model. */
    scratch_write_text("in/near.mtl", "newmtl a\nKd 1 0 0\n");
    assert_succeeds(confined_try("in/a.obj", "mtllib /home/author/NEAR.mtl\nusemtl a\n" TRIANGLE),
                    &stage.error);
    assert_rgb(material_of(0)->colour.value, 1, 0, 0, 0);
}

static bool confined_gltf_try(const char *image_uri) {
    document_set("images/0/uri", image_uri);
    Bytes text;
    assert_succeeds(input_file_read(document_save(), &text, &stage.error), &stage.error);
    assert_int_equal(rename(scratch_path("model.bin"), scratch_path("in/model.bin")), 0);
    const bool ok = confined_try("in/a.gltf", text.data);
    free(text.data);
    return ok;
}

static void a_stale_gltf_path_finds_the_copy_beside_the_model(void **state) {
    (void)state;
    static const char *const STALE[] = {"'C:\\\\Users\\\\me\\\\Skin.TGA'", "'/home/me/skin.tga'",
                                        "'file:///C:/My%20Maps/skin.tga'", "'../inner/skin.tga'"};
    document_add_texture();
    document_set(PBR "baseColorTexture/index", "0");
    document_set("buffers/0/uri", "'/home/me/model.bin'");
    picture_write("in/skin.tga", 1, 1, (const uint8_t[][4]){{0}});
    picture_write("inner/skin.tga", 2, 1, (const uint8_t[][4]){{0}, {0}});
    for (size_t i = 0; i < COUNT_OF(STALE); i++) {
        assert_succeeds(confined_gltf_try(STALE[i]), &stage.error);
        assert_int_equal(stage.scene.images.items[0].width, 1);
        stage_load(scratch_path("in/a.gltf")); /* Unconfined, a path that is right wins. */
        assert_int_equal(stage.scene.images.items[0].width, strstr(STALE[i], "inner") ? 2 : 1);
    }
    assert_false(confined_gltf_try("'../texels.tga'"));
    assert_string_equal(stage.error.field, "confine_to");
}

static void a_fifo_or_a_device_is_never_opened(void **state) {
    (void)state;
    assert_int_equal(mkfifo(scratch_path("pipe.obj"), 0600), 0);
    assert_refused(scratch_path("pipe.obj"), "is not a file");
    assert_refused(scratch_write_text("a.pbrt", "Include \"pipe.obj\""), "is not a file");
    assert_refused(scratch_write_text("a.pbrt", "Include \"/dev/zero\""), "is not a file");
    stage_load(scratch_write_text("a.obj", "mtllib pipe.obj\n" TRIANGLE));
    assert_warned("is missing");
}

static void a_failed_download_is_named(void **state) {
    (void)state;
    static const char *const NAMES[] = {"x.pbrt", "x.pbrt.gz", "x.glb", "x.obj",
                                        "x.stl",  "x.ply",     "x.fbx"};
    static const char *const TEXTS[][2] = {
        {"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", "Git LFS pointer"},
        {"\n\n<!DOCTYPE html>\n<html lang=\"en\">", "web page"},
        {"\xef\xbb\xbf<?xml version=\"1.0\"?>\n<!-- a note --><HTML>", "web page"},
        {"404: Not Found", "web page"},
    };
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        for (size_t k = 0; k < COUNT_OF(NAMES); k++) {
            assert_refused(scratch_write_text(NAMES[k], TEXTS[i][0]), TEXTS[i][1]);
        }
        scratch_write_text("x.png", TEXTS[i][0]);
        scratch_write_text("x.mtl", "newmtl a\nmap_Kd x.png\n");
        stage_load(scratch_write_text("a.obj", "mtllib x.mtl\nusemtl a\n" TRIANGLE));
        assert_warned(TEXTS[i][1]);
    }
}

/* `names` ends in NULL. */
static InputDigests digests_of(const char *const *names) {
    Error error;
    InputLog *log = input_log_create(scratch_path(names[0]), true, NULL, &error);
    assert_succeeds(log != NULL, &error);
    for (Bytes bytes; *names; names++) {
        assert_succeeds(input_log_read(log, scratch_path(*names), &bytes, &error), &error);
        free(bytes.data);
    }
    InputDigests digests;
    assert_succeeds(input_logs_digest((const InputLog *[]){log, NULL}, 2, &digests, &error),
                    &error);
    input_log_destroy(log);
    return digests;
}

static void digests_survive_a_move_and_notice_a_swap(void **state) {
    (void)state;
    folder_make("old");
    folder_make("old/sub");
    scratch_write_text("old/scene", "main");
    scratch_write_text("old/wood", "oak");
    scratch_write_text("old/sub/wood", "ash");
    const uint64_t content = digest_add(0, "main", 4);
    assert_true(digests_of((const char *[]){"old/scene", NULL}).format_1 ==
                digest_add(0, &content, sizeof content));
    const InputDigests before =
        digests_of((const char *[]){"old/scene", "old/wood", "old/sub/wood", NULL});

    assert_int_equal(rename(scratch_path("old"), scratch_path("zoo")), 0);
    assert_int_equal(rename(scratch_path("zoo/scene"), scratch_path("zoo/xyz")), 0);
    static const char *const MOVED[] = {"zoo/xyz", "zoo/sub/wood", "zoo/wood", "zoo/sub/../wood",
                                        NULL};
    assert_true(digests_of(MOVED).format_1 == before.format_1);
    assert_true(digests_of(MOVED).current == before.current);

    scratch_write_text("zoo/wood", "ash");
    scratch_write_text("zoo/sub/wood", "oak");
    assert_true(digests_of(MOVED).format_1 == before.format_1);
    assert_true(digests_of(MOVED).current != before.current);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(paths_stay_within_the_folder),
        stage_test(every_importer_is_confined),
        document_test(a_stale_gltf_path_finds_the_copy_beside_the_model),
        stage_test(a_fifo_or_a_device_is_never_opened),
        stage_test(a_failed_download_is_named),
        stage_test(digests_survive_a_move_and_notice_a_swap),
    };
    return cmocka_run_group_tests(tests, folders_make, NULL);
}
