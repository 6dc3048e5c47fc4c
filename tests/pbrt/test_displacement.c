/* The meshes that displacement makes, and the files that it reads. */
#include "imported.h"

#include <stdio.h>

/* A cube from -1 to 1 whose faces share no vertex, so that every edge is a seam and is hard. */
static void write_cube(void) {
    FILE *file = fopen(scratch_path("cube.ply"), "w");
    assert_non_null(file);
    (void)fputs("ply\nformat ascii 1.0\nelement vertex 24\nproperty float x\nproperty float y\n"
                "property float z\nproperty float u\nproperty float v\nelement face 6\n"
                "property list uchar int vertex_indices\nend_header\n",
                file);
    for (int i = 0; i < 24; i++) {
        const int axis = i / 8, side = i / 4 % 2 * 2 - 1, u = (i + 1) / 2 % 2, v = i / 2 % 2;
        int p[3];
        p[axis] = side;
        p[(axis + 1) % 3] = side * (2 * u - 1);
        p[(axis + 2) % 3] = 2 * v - 1;
        (void)fprintf(file, "%d %d %d %d %d\n", p[0], p[1], p[2], u, v);
    }
    for (int i = 0; i < 24; i += 4) {
        (void)fprintf(file, "4 %d %d %d %d\n", i, i + 1, i + 2, i + 3);
    }
    assert_int_equal(fclose(file), 0);
}

static const char *cube_scene(const char *before, const char *texture, const char *edge_length) {
    char text[1024];
    (void)snprintf(text, sizeof text,
                   "%s Texture \"f\" \"float\" %s Shape \"plymesh\" \"string filename\" "
                   "\"cube.ply\" \"texture displacement\" \"f\" \"float edgelength\" %s",
                   before, texture, edge_length);
    write_cube();
    return scratch_write_text("cube.pbrt", text);
}

typedef struct Side {
    Vec3 from, to;
} Side;

static Side side_of(const Mesh *mesh, size_t corner) {
    const size_t next = corner % 3 == 2 ? corner - 2 : corner + 1;
    return (Side){mesh->positions[mesh->indices[corner]], mesh->positions[mesh->indices[next]]};
}

static bool same_place(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static void a_closed_mesh_stays_closed_along_its_seams(void **state) {
    (void)state;
    Scene scene = imported_file(cube_scene("WorldBegin Rotate 20 1 2 3 Scale 1 2.3 0.6",
                                           "\"bilerp\" \"float v10\" 0.3", "0.45"));
    const Mesh *mesh = &scene.meshes.items[0];
    const size_t count = 3 * (size_t)mesh->triangle_count;
    assert_true(count > 1500);
    for (size_t i = 0; i < count; i++) {
        const Side side = side_of(mesh, i);
        int opposites = 0;
        for (size_t k = 0; k < count; k++) {
            const Side other = side_of(mesh, k);
            opposites += same_place(side.from, other.to) && same_place(side.to, other.from);
        }
        assert_int_equal(opposites, 1);
    }
    scene_free(&scene);
}

/* A face's two triangles have a longest edge of 2.83. Two cuts halve that, and make four of one. */
static void edges_are_halved_until_they_are_short_in_the_world(void **state) {
    (void)state;
    static const struct {
        const char *before, *edge_length;
        uint32_t triangles;
    } cases[] = {
        {"WorldBegin", "3", 12},
        {"WorldBegin", "2.5", 24},
        {"WorldBegin", "0.36", 12 * 64},
        {"WorldBegin Scale 8 8 8", "3", 12 * 64},
        {"Option \"float displacementedgescale\" 0.25 WorldBegin", "3", 12 * 16},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Scene scene =
            imported_file(cube_scene(cases[i].before, "\"constant\"", cases[i].edge_length));
        assert_int_equal(scene.meshes.items[0].triangle_count, cases[i].triangles);
        scene_free(&scene);
    }
}

/* The height of the top face's middle, whose own z is 1, under a texture that is the world's z. */
static float top_height(const char *before) {
    Scene scene = imported_file(cube_scene(
        before, "\"bilerp\" \"string mapping\" \"planar\" \"vector3 v2\" [0 0 1]", "2.5"));
    assert_int_equal(scene.textures.count, 0); /* So they do not choose the kernel. */
    const Mesh *mesh = &scene.meshes.items[0];
    float height = 0.0f;
    for (const Vec3 *p = mesh->positions; p < mesh->positions + mesh->vertex_count; p++) {
        height = p->x == 0.0f && p->y == 0.0f ? max_float(p->z - 1.0f, height) : height;
    }
    scene_free(&scene);
    return height;
}

static void a_solid_texture_is_offset_by_the_camera_as_in_pbrt(void **state) {
    (void)state;
    assert_near(top_height("Translate 0 0 -3 Camera \"perspective\" WorldBegin"), 4, 1e-6);
    assert_near(top_height("Option \"string rendercoordsys\" \"world\" Translate 0 0 -3 "
                           "Camera \"perspective\" WorldBegin"),
                1, 1e-6);
}

static void a_checkpoint_of_version_0_1_reads_no_new_file(void **state) {
    (void)state;
    const char *path = TESSERA_SOURCE_DIR "/tests/pbrt/assets/patterns.pbrt";
    for (int is_old = 0; is_old < 2; is_old++) {
        Error error;
        Warnings warnings = {0};
        Scene scene = scene_empty();
        InputLog *log = input_log_create(path, false, NULL, &error);
        const ImportOptions options = {log, &warnings, .resumes_format_1 = is_old};
        assert_succeeds(log && import_scene(path, options, &scene, &error), &error);
        assert_int_equal(input_log_holds(log, TESSERA_SOURCE_DIR "/tests/pbrt/assets/quarters.png"),
                         !is_old);
        assert_int_equal(scene.meshes.items[0].triangle_count == 2, is_old);
        assert_int_equal(scene.sources.items[0].has_portal, !is_old);
        assert_int_equal(warnings.list.count > 0, is_old);
        input_log_destroy(log);
        warnings_free(&warnings);
        scene_free(&scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_mesh_stays_closed_along_its_seams),
        cmocka_unit_test(edges_are_halved_until_they_are_short_in_the_world),
        cmocka_unit_test(a_solid_texture_is_offset_by_the_camera_as_in_pbrt),
        cmocka_unit_test(a_checkpoint_of_version_0_1_reads_no_new_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
