/* Geometry, files and refusals of OBJ, PLY and STL. */
#include <stdio.h>
#include <sys/stat.h>

#include "models/stage.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
#define FACET                                                                                      \
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 4 0 0\nvertex 0 1 "                      \
    "0\nendloop\nendfacet\n"
#define PLY_SQUARE(header, faces)                                                                  \
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float " \
    "z\n" header "end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n" faces
#define PLY_HEADER(vertices, extra)                                                                \
    "ply\nformat ascii 1.0\nelement vertex " vertices "\nproperty float x\nproperty float y\n"     \
    "property float z\n" extra                                                                     \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"

static float area_facing_z(const Mesh *mesh) {
    float area = 0.0f;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->indices + 3 * i;
        const Vec3 origin = mesh->positions[corners[0]];
        const float z = vec3_cross(vec3_sub(mesh->positions[corners[1]], origin),
                                   vec3_sub(mesh->positions[corners[2]], origin))
                            .z;
        area += 0.5f * max_float(z, 0.0f);
    }
    return area;
}

static void a_concave_face_keeps_its_outline(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "l.obj", "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf -6 -5 -4 -3 -2 -1\n"));
    assert_near(area_facing_z(mesh_of(0)), 3, 1e-6);
    assert_true(stage.scene.is_model);
    assert_int_equal(stage.warnings.list.count, 0);
}

static void files_from_windows_find_their_library_and_textures(void **state) {
    (void)state;
    assert_int_equal(mkdir(scratch_path("Textures"), 0700), 0);
    picture_write("Textures/Old Oak.tga", 1, 1, (const uint8_t[][4]){{10, 20, 30, 255}});
    static const char *const NAMES[] = {"textures\\OLD OAK.TGA", "C:\\Users\\me\\Old Oak.tga",
                                        "\".\\Textures\\Old Oak.tga\""};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        char library[128];
        assert_true(snprintf(library, sizeof library, "\xef\xbb\xbfnewmtl oak\r\nmap_Kd %s\r\n",
                             NAMES[i]) > 0);
        scratch_write_text("my caf\xc3\xa9.mtl", library);
        stage_load(scratch_write_text(
            "TABLE.OBJ", "\xef\xbb\xbfmtllib My Caf\xc3\xa9.MTL \t\r\nusemtl oak\r\n" TRIANGLE));
        assert_int_equal(stage.warnings.list.count, 0);
        assert_int_equal(stage.scene.images.count, 1);
        assert_memory_equal(stage.scene.images.items[0].texels, "\x0a\x14\x1e", 3);
    }
}

static void a_missing_library_or_texture_is_named(void **state) {
    (void)state;
    stage_load(scratch_write_text("bare.obj", "mtllib lost.mtl\nusemtl a\n" TRIANGLE));
    assert_warned("\"lost.mtl\" is missing");
    scratch_write_text("found.mtl", "newmtl a\nKd 1 0 0\nmap_Kd lost.png\n");
    stage_load(scratch_write_text("bare.obj", "mtllib found.mtl\nusemtl a\n" TRIANGLE));
    assert_warned("lost.png");
    assert_int_equal(material_of(0)->colour.texture, NO_INDEX);
}

static void stl_stands_on_z_and_its_normals_are_not_trusted(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "part.stl", "solid a\nfacet normal 1 0 0\nouter loop\nvertex 0 0 0\nvertex 4 0 0\n"
                    "vertex 0 1 0\nendloop\nendfacet\nendsolid a\nsolid empty\nendsolid empty\n"));
    assert_true(stage.scene.z_up);
    assert_null(mesh_of(0)->normals);
    assert_near(area_facing_z(mesh_of(0)), 2, 0);
    stage_apply((StageSetup){0});
    assert_near(stage.shot.look_at[8], 1, 0);
}

static void ply_vertex_colours_are_decoded_from_srgb(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "scan.ply", PLY_HEADER("3", "property uchar red\nproperty uchar green\nproperty uchar "
                                    "blue\n") "0 0 0 255 128 0\n1 0 0 255 128 0\n0 1 0 255 128 "
                                              "0\n3 0 1 2\n"));
    assert_true(material_of(0)->vertex_colours);
    assert_rgb(material_of(0)->colour.value, 1, 1, 1, 0);
    assert_rgb(mesh_of(0)->colours[0].colour, 1, 0.21586, 0, 1e-4);
}

static void ply_faces_carry_colours_uvs_and_textures(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "painted.ply",
        PLY_SQUARE("element face 2\nproperty list uchar int vertex_indices\nproperty uchar "
                   "RED\nproperty uchar green\nproperty uchar blue\n",
                   "3 0 1 2 255 0 0\n3 0 2 3 0 128 0\n")));
    assert_rgb(mesh_of(0)->colours[mesh_of(0)->indices[0]].colour, 1, 0, 0, 0);
    assert_rgb(mesh_of(0)->colours[mesh_of(0)->indices[3]].colour, 0, 0.21586, 0, 1e-4);

    picture_write("one.tga", 1, 1, (const uint8_t[][4]){{1, 1, 1, 255}});
    picture_write("scan two.tga", 1, 1, (const uint8_t[][4]){{2, 2, 2, 255}});
    stage_load(scratch_write_text(
        "scan.ply",
        PLY_SQUARE("comment TextureFile one.tga\ncomment TextureFile scan two.tga\nelement face "
                   "2\nproperty list uchar int vertex_indices\nproperty list uchar float "
                   "texcoord\nproperty int texnumber\n",
                   "3 0 1 2 6 0.25 0 1 0 1 1 1\n3 0 2 3 6 0.75 0 1 1 0 1 0\n")));
    for (size_t i = 0; i < 2; i++) {
        const uint32_t image = lookup_of(material_of(i)->colour.texture)->image;
        assert_int_equal(*(const uint8_t *)stage.scene.images.items[image].texels, i + 1);
        assert_near(mesh_of(i)->uvs[mesh_of(i)->indices[0]].x, i == 0 ? 0.75 : 0.25, 0);
    }
}

static void ply_strips_keep_one_winding(void **state) {
    (void)state;
    stage_load(scratch_write_text(
        "strips.ply", PLY_SQUARE("element tristrips 1\nproperty list int int vertex_indices\n",
                                 "8 0 1 3 2 -1 0 1 2\n")));
    assert_near(area_facing_z(mesh_of(0)), 1.5, 0);
}

static void stl_text_takes_any_case_and_names_its_solids(void **state) {
    (void)state;
    stage_load(scratch_write_text("two.stl",
                                  "solid left arm\r\n" FACET
                                  "endsolid\nSOLID\nFACET NORMAL nan nan nan OUTER LOOP VERTEX 0 0 "
                                  "0 VERTEX 1 0 0\nVERTEX 0 1 0 ENDLOOP ENDFACET\nEND SOLID"));
    assert_string_equal(stage.scene.label_names.items[shape_at(0)->label - 1], "left arm");
    assert_near(area_facing_z(mesh_of(1)), 0.5, 0);
}

/* One facet, in a file of `size` bytes. */
static const char *stl_write(const char *header, uint8_t count, uint16_t attribute, size_t size) {
    uint8_t file[256] = {[80] = count};
    memcpy(file, header, strlen(header) + 1);
    memcpy(file + 96, (float[]){0, 0, 0, 4, 0, 0, 0, 1, 0}, 9 * sizeof(float));
    memcpy(file + 132, &attribute, sizeof attribute);
    return scratch_write("binary.stl", file, size);
}

static void binary_stl_may_be_padded_or_painted(void **state) {
    (void)state;
    stage_load(stl_write("solid but binary", 1, 0, 256));
    assert_int_equal(mesh_of(0)->triangle_count, 1);
    assert_int_equal(stage.warnings.list.count, 0);
    assert_null(mesh_of(0)->colours);
    stage_load(stl_write("", 0, 0x801f, 134));
    assert_near(area_facing_z(mesh_of(0)), 2, 0);
    assert_rgb(mesh_of(0)->colours[2].colour, 0, 0, 1, 1e-6);
    stage_load(stl_write("COLOR=aaaa", 1, 0x001f, 134));
    assert_rgb(mesh_of(0)->colours[2].colour, 1, 0, 0, 1e-6);
    assert_refused(stl_write("solid", 2, 0, 150), "is cut off, or is not STL: it has 1 of its 2");
}

static void bad_models_are_refused(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"bad.ply", PLY_HEADER("3", "") "0 0 0\n1 0 0\n0 1 0\n3 0 1 7\n",
         "bad.ply:13: vertex index 7"},
        {"bad.ply", PLY_HEADER("3", "") "0.0 0.0 0.0\n1.0 0.0 0.0\n0.0 1.0 0.0\n3 0", "cut off"},
        {"bad.ply", PLY_HEADER("2000000000", ""), "cut off"},
        {"bad.stl", "solid a\nfacet normal 0 0 1\nouter loop\n", "cut off"},
        {"bad.ply", PLY_HEADER("3", "") "0 0 0\n1.0 0.0\n0 1 0\n3 0 1 2\n",
         "bad.ply:11: the line has fewer values"},
        {"bad.stl", "solid a\n" FACET "endsolid\nsolid b\n" FACET, "cut off"},
        {"bad.stl", "solid a\nfacet\nouter loop\nvertex 0 x 0\n", "bad.stl:4: expected a number"},
        {"bad.stl", "solid a\nfacet\nouter loop\nvertex 0 0 0\nendloop\n",
         "bad.stl:5: a facet has 1 vertices"},
        {"bad.stl", "", "is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_refused(scratch_write_text(CASES[i][0], CASES[i][1]), CASES[i][2]);
    }
    assert_refused(scratch_path("absent.stl"), "No such file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        stage_test(a_concave_face_keeps_its_outline),
        stage_test(files_from_windows_find_their_library_and_textures),
        stage_test(a_missing_library_or_texture_is_named),
        stage_test(stl_stands_on_z_and_its_normals_are_not_trusted),
        stage_test(ply_vertex_colours_are_decoded_from_srgb),
        stage_test(ply_faces_carry_colours_uvs_and_textures),
        stage_test(ply_strips_keep_one_winding),
        stage_test(stl_text_takes_any_case_and_names_its_solids),
        stage_test(binary_stl_may_be_padded_or_painted),
        stage_test(bad_models_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
