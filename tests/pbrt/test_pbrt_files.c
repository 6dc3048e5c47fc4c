/* Scenes as files: how they are saved, what they load, and how large they may be. */
#include "imported.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

#include "import/pbrt/pbrt_limits.h"
#include "scene/scene_limits.h"

#define ASSETS TESSERA_SOURCE_DIR "/tests/pbrt/assets/"

static void lines_count_the_same_with_any_line_end(void **state) {
    (void)state;
    static const char *const texts[] = {
        "# A comment\nWorldBegin\n\nOops", "\xef\xbb\xbf# A comment\r\nWorldBegin\r\n\r\nOops\r\n",
        "# A comment\rWorldBegin\r\rOops", "\t# A comment\n\xef\xbb\xbfWorldBegin \f\n\nOops"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const Error error = refusal_of(scratch_write_text("Café 1.PBRT", texts[i]));
        assert_contains(error.message, "Café 1.PBRT:4: expected a directive, but found 'Oops'");
    }
}

static void shapes_instances_and_materials_are_named(void **state) {
    (void)state;
    Scene scene =
        imported_text("WorldBegin MakeNamedMaterial \"oak\" \"string type\" \"diffuse\"\n"
                      "Material \"conductor\" Shape \"sphere\"\n"
                      "ObjectBegin \"tree\" Shape \"disk\" ObjectEnd\nObjectInstance \"tree\"");
    char *const *labels = scene.label_names.items;
    assert_string_equal(labels[scene.shapes.items[0].label - 1], "sphere, scene.pbrt:2");
    assert_string_equal(labels[scene.shapes.items[1].label - 1], "tree");
    assert_string_equal(labels[scene.instances.items[0].label - 1], "tree, scene.pbrt:4");
    assert_string_equal(scene.material_names.items[0], "oak");
    assert_string_equal(scene.material_names.items[1], "conductor, scene.pbrt:2");
    scene_free(&scene);
}

/* Each would take gigabytes. */
static void cages_are_all_counted_before_any_is_subdivided(void **state) {
    (void)state;
#define CAGE "Shape \"loopsubdiv\" \"integer levels\" 13 \"point3 P\" [0 0 0 1 0 0 0 1 0]\n"
    struct rusage before, after;
    assert_int_equal(getrusage(RUSAGE_SELF, &before), 0);
    const Error error = refusal_of(scratch_write_text("cages.pbrt", "WorldBegin\n" CAGE CAGE));
    assert_contains(error.message, "cages.pbrt:3: 134217728 triangles pass the limit");
    assert_int_equal(getrusage(RUSAGE_SELF, &after), 0);
    assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, 100000);
}

static void utf16_is_named_as_the_cause(void **state) {
    (void)state;
    const Error error = refusal_of(scratch_write("wide.pbrt", "\xff\xfeW\0o\0", 6));
    assert_contains(error.message, "UTF-16");
}

static void a_gzip_scene_is_read_whole_or_refused(void **state) {
    (void)state;
    const char *path = scratch_path("scene.pbrt.gz");
    gzFile file = gzopen(path, "wb");
    assert_true(gzputs(file, "WorldBegin Shape \"sphere\" \"float radius\" 3") > 0);
    assert_int_equal(gzclose(file), Z_OK);
    Scene scene = imported_file(path);
    assert_true(scene.shapes.count == 1 && scene.shapes.items->quadric.radius == 3.0f);
    scene_free(&scene);
    assert_int_equal(truncate(path, 40), 0);
    const Error error = refusal_of(path);
    assert_contains(error.message, "scene.pbrt.gz");
}

static void a_file_is_loaded_once_and_keeps_its_eight_bits(void **state) {
    (void)state;
    Scene scene = imported_text(
        "WorldBegin\n"
        "Texture \"a\" \"spectrum\" \"imagemap\" \"string filename\" \"" ASSETS "quarters.png\"\n"
        "Texture \"b\" \"float\" \"imagemap\" \"string filename\" \"" ASSETS "./quarters.png\"\n"
        "Texture \"unused\" \"float\" \"imagemap\" \"string filename\" \"" ASSETS "ramp.pfm\"\n"
        "Material \"coateddiffuse\" \"texture reflectance\" \"a\" \"texture roughness\" \"b\"\n"
        "  \"string normalmap\" \"" ASSETS "../assets/quarters.png\"\n"
        "Shape \"plymesh\" \"string filename\" \"" ASSETS "quad.ply\"\n"
        "Shape \"plymesh\" \"string filename\" \"" ASSETS "/quad.ply\"\n");
    assert_true(scene.images.count == 1 && scene.images.items->format == TEXEL_RGBA8);
    assert_true(scene.shapes.count == 2 && scene.meshes.count == 1);
    scene_free(&scene);
}

static void constants_fold_into_the_input_that_uses_them(void **state) {
    (void)state;
    Scene scene = imported_text(
        "WorldBegin\n"
        "Texture \"half\" \"float\" \"mix\" \"float tex2\" 2 \"float amount\" 0.25\n"
        "Texture \"board\" \"spectrum\" \"checkerboard\"\n"
        "Texture \"dim\" \"spectrum\" \"scale\" \"texture tex\" \"board\" \"texture scale\" "
        "\"half\"\n"
        "Material \"coateddiffuse\" \"texture reflectance\" \"dim\" \"texture g\" \"half\"\n");
    const Material *material = scene.materials.items;
    assert_int_equal(scene.textures.count, 1);
    assert_true(material->colour.texture == 0 && material->colour.value.b == 0.5f);
    assert_true(material->dielectric.g.texture == NO_INDEX &&
                material->dielectric.g.value.r == 0.5f);
    scene_free(&scene);
}

/* Writes `head`, then `count` lines of the parts with i + 1 and i between them, then `tail`. */
static const char *write_chain(const char *head, const char *const parts[3], int count,
                               const char *tail) {
    const char *path = scratch_path("chain.pbrt");
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    (void)fprintf(file, "WorldBegin %s\n", head);
    for (int i = 0; i < count; i++) {
        (void)fprintf(file, "%s%d%s%d%s\n", parts[0], i + 1, parts[1], i, parts[2]);
    }
    (void)fputs(tail, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void many_names_keep_apart(void **state) {
    (void)state;
    const char *const parts[] = {"ObjectInstance \"", "\" ObjectBegin \"", "\" ObjectEnd"};
    Scene scene = imported_file(write_chain("ObjectBegin \"5000\" ObjectEnd", parts, 5000, ""));
    assert_int_equal(scene.object_count, 5001);
    for (uint32_t i = 1; i < 4999; i++) {
        assert_int_equal(scene.instances.items[i].object, i + 2);
    }
    scene_free(&scene);
}

static void the_first_of_many_bad_files_is_reported(void **state) {
    (void)state;
    for (int i = 1; i <= 20; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "%d.ply", i);
        scratch_write(name, "Larger files are loaded first.", i);
    }
    const char *const parts[] = {"Shape \"plymesh\" \"string filename\" \"", ".ply\" # ", ""};
    const Error error = refusal_of(write_chain("", parts, 20, ""));
    assert_contains(error.message, "chain.pbrt:2: ");
}

static void check_limit(const char *head, const char *const parts[3], int limit, const char *tail) {
    Scene scene = imported_file(write_chain(head, parts, limit, tail));
    scene_free(&scene);
    const Error error = refusal_of(write_chain(head, parts, limit + 1, tail));
    assert_contains(error.message, "limit of");
}

static void nesting_works_up_to_its_limit(void **state) {
    (void)state;
    const char *const mixes[] = {
        "MakeNamedMaterial \"", "\" \"string type\" \"mix\" \"string materials\" [\"0\" \"", "\"]"};
    check_limit("MakeNamedMaterial \"0\" \"string type\" \"diffuse\"", mixes, LIMIT_MIX_NESTING,
                "");
    const char *const boards[] = {"Texture \"", "\" \"float\" \"checkerboard\" \"texture tex1\" \"",
                                  "\""};
    const char *head = "Texture \"0\" \"float\" \"constant\"";
    Scene scene = imported_file(write_chain(head, boards, TEXTURE_MAX_NESTING + 1,
                                            "Shape \"disk\" \"texture alpha\" \"16\""));
    assert_int_equal(scene.textures.count, TEXTURE_MAX_NESTING);
    scene_free(&scene);
    const Error error =
        refusal_of(write_chain(head, boards, 17, "Shape \"disk\" \"texture alpha\" \"17\""));
    assert_contains(error.message, "textures nest past the limit");
}

static void endless_blocks_and_lists_are_refused(void **state) {
    (void)state;
    const char *const blocks[] = {"AttributeBegin # ", " ", ""};
    const Error deep = refusal_of(write_chain("", blocks, LIMIT_BLOCK_DEPTH + 1, ""));
    assert_contains(deep.message, "blocks nest past the limit");
    const char *const parameters[] = {"\"float p", "\" ", ""};
    check_limit("Attribute \"shape\"", parameters, LIMIT_PARAMETERS, "");
}

static void portals_stop_at_their_limit(void **state) {
    (void)state;
    const char *const skies[] = {
        "LightSource \"infinite\" \"point3 portal\" [0 0 1 0 1 1 1 1 1 1 0 1] # ", " ", ""};
    check_limit("", skies, LIMIT_PORTALS, "");
}

/* Each shape of the object moves in its own way, and so counts once more for each instance. */
static const char *write_swarm(int shapes, int instances) {
    const char *const parts[] = {"Translate ", " ", " 0 Shape \"disk\""};
    const char *path =
        write_chain("ObjectBegin \"swarm\" ActiveTransform EndTime", parts, shapes, "ObjectEnd\n");
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    for (int i = 0; i < instances; i++) {
        (void)fputs("ObjectInstance \"swarm\"\n", file);
    }
    assert_int_equal(fclose(file), 0);
    return path;
}

/* These would take gigabytes. */
static void too_many_moving_things_are_refused_before_memory_is_taken(void **state) {
    (void)state;
    Scene scene = imported_file(write_swarm(5, 3));
    assert_int_equal(scene.motions.count, 5 + 5 * 3);
    scene_free(&scene);
    struct rusage before;
    struct rusage after;
    assert_int_equal(getrusage(RUSAGE_SELF, &before), 0);
    const Error error = refusal_of(write_swarm(2000, LIMIT_MOTIONS / 2000));
    assert_contains(error.message, "limit of 10000000 moving things");
    assert_int_equal(getrusage(RUSAGE_SELF, &after), 0);
    assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, 50 * 1024);
}

static void includes_stop_at_their_depth_limit(void **state) {
    (void)state;
    for (int i = 0; i <= LIMIT_INCLUDE_DEPTH; i++) {
        char name[32];
        char text[32];
        (void)snprintf(name, sizeof name, "%d.pbrt", i);
        (void)snprintf(text, sizeof text, "Include \"%d.pbrt\"", i + 1);
        scratch_write_text(name, i < LIMIT_INCLUDE_DEPTH ? text : "WorldBegin");
    }
    Scene scene = imported_file(scratch_path("1.pbrt"));
    scene_free(&scene);
    const Error error = refusal_of(scratch_path("0.pbrt"));
    assert_contains(error.message, "depth limit");
}

/* This cage would take 20 GiB, and this mesh 3 GiB. */
static void too_many_triangles_are_refused_before_memory_is_taken(void **state) {
    (void)state;
    struct rusage before;
    struct rusage after;
    assert_int_equal(getrusage(RUSAGE_SELF, &before), 0);
    const Error cage = refusal_of(scratch_write_text(
        "cage.pbrt", "WorldBegin Shape \"loopsubdiv\" \"integer levels\" 13 \"point3 P\" "
                     "[0 0 0 1 0 0 0 1 0 0 0 1] \"integer indices\" [0 2 1 0 1 3 1 2 3 2 0 3]"));
    assert_contains(cage.message, "268435456 triangles pass the limit");
    scratch_write_text("liar.ply",
                       "ply\nelement vertex 250000000\nproperty float x\nend_header\n0");
    const Error mesh = refusal_of(scratch_write_text(
        "liar.pbrt", "WorldBegin Shape \"plymesh\" \"string filename\" \"liar.ply\""));
    assert_contains(mesh.message, "too short");
    assert_int_equal(getrusage(RUSAGE_SELF, &after), 0);
    assert_in_range(after.ru_maxrss - before.ru_maxrss, 0, 50 * 1024);
}

static void the_bundled_scenes_need_no_stand_in(void **state) {
    (void)state;
    static const char *const paths[] = {
        TESSERA_SOURCE_DIR "/scenes/cornell-box.pbrt", TESSERA_SOURCE_DIR "/scenes/materials.pbrt",
        TESSERA_SOURCE_DIR "/scenes/many-lights.pbrt", TESSERA_SOURCE_DIR "/scenes/showpiece.pbrt",
        TESSERA_SOURCE_DIR "/scenes/fur.pbrt",         TESSERA_SOURCE_DIR "/scenes/wax.pbrt"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Scene scene = imported_file(paths[i]);
        assert_true(scene.shapes.count > 0);
        scene_free(&scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_count_the_same_with_any_line_end),
        cmocka_unit_test(shapes_instances_and_materials_are_named),
        cmocka_unit_test(cages_are_all_counted_before_any_is_subdivided),
        cmocka_unit_test(utf16_is_named_as_the_cause),
        cmocka_unit_test(a_gzip_scene_is_read_whole_or_refused),
        cmocka_unit_test(a_file_is_loaded_once_and_keeps_its_eight_bits),
        cmocka_unit_test(constants_fold_into_the_input_that_uses_them),
        cmocka_unit_test(many_names_keep_apart),
        cmocka_unit_test(the_first_of_many_bad_files_is_reported),
        cmocka_unit_test(nesting_works_up_to_its_limit),
        cmocka_unit_test(endless_blocks_and_lists_are_refused),
        cmocka_unit_test(portals_stop_at_their_limit),
        cmocka_unit_test(too_many_moving_things_are_refused_before_memory_is_taken),
        cmocka_unit_test(includes_stop_at_their_depth_limit),
        cmocka_unit_test(too_many_triangles_are_refused_before_memory_is_taken),
        cmocka_unit_test(the_bundled_scenes_need_no_stand_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
