/* The meshes that the importer makes from curved surfaces. */
#include "imported.h"

#include <stdio.h>

#define OCTAHEDRON                                                                                 \
    "\"point3 P\" [1 0 0 -1 0 0 0 1 0 0 -1 0 0 0 1 0 0 -1] "                                       \
    "\"integer indices\" [0 2 4 2 1 4 1 3 4 3 0 4 2 0 5 1 2 5 3 1 5 0 3 5]"

static Scene subdivided(const char *cage, int levels) {
    char text[512];
    (void)snprintf(text, sizeof text, "WorldBegin Shape \"loopsubdiv\" \"integer levels\" %d %s",
                   levels, cage);
    return imported_text(text);
}

/* The limit weight of each of four neighbours is 1 / (4 + 4), and theirs sum to zero. */
static void a_corner_reaches_the_same_limit_from_any_level(void **state) {
    (void)state;
    for (int levels = 0; levels < 5; levels++) {
        Scene scene = subdivided(OCTAHEDRON, levels);
        const Mesh *mesh = scene.meshes.items;
        assert_int_equal(mesh->triangle_count, 8 << 2 * levels);
        assert_int_equal(mesh->vertex_count, 2 + mesh->triangle_count / 2); /* Euler's formula. */
        assert_near(mesh->positions[0].x, 0.5, 1e-6);
        assert_near(mesh->normals[0].x, -1, 1e-6);
        scene_free(&scene);
    }
}

static void limit_normals_oppose_the_winding_everywhere(void **state) {
    (void)state;
    static const char *const cages[] = {
        OCTAHEDRON,
        "\"point3 P\" [0 0 0.3 2 0 0 2 1 0 1 2 0 0 2 0 -2 1 0 -2 0 0 9 9 9] " /* An open fan. */
        "\"integer indices\" [0 1 2 0 2 3 0 3 4 0 4 5 0 5 6]"};
    for (size_t cage = 0; cage < COUNT_OF(cages); cage++) {
        Scene scene = subdivided(cages[cage], 4);
        const Mesh *mesh = scene.meshes.items;
        for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
            const uint32_t *face = &mesh->indices[i - i % 3];
            const Vec3 a = mesh->positions[face[0]];
            const Vec3 winding = vec3_cross(vec3_sub(mesh->positions[face[1]], a),
                                            vec3_sub(mesh->positions[face[2]], a));
            assert_true(vec3_dot(vec3_normalize(winding), mesh->normals[mesh->indices[i]]) <
                        -0.95f);
        }
        scene_free(&scene);
    }
}

/* A level moves the corner to x = 1/8. It keeps 3/5 of that, and takes 1/5 of each midpoint. */
static void a_boundary_follows_its_own_curve(void **state) {
    (void)state;
    Scene scene = subdivided("\"point3 P\" [0 0 0 1 0 0 0 1 0] \"integer indices\" [0 1 2]", 1);
    assert_near(scene.meshes.items->positions[0].x, 0.6 / 8 + 0.2 * 0.5, 1e-6);
    scene_free(&scene);
}

static void a_tangled_cage_gives_finite_vertices(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 100; trial++) {
        char cage[256] = "\"point3 P\" [0 0 0 1 0 0 0 1 0 0 0 1 1 1 1] \"integer indices\" [";
        size_t length = strlen(cage);
        for (int i = 0; i < 24; i++, length += 2) {
            (void)snprintf(cage + length, 4, "%d ]", (int)(5 * random_float(&seed)));
        }
        Scene scene = subdivided(cage, 2);
        const Mesh *mesh = scene.meshes.items;
        for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
            assert_in_range(mesh->indices[i], 0, mesh->vertex_count - 1);
            assert_true(isfinite(
                vec3_dot(mesh->positions[mesh->indices[i]], mesh->normals[mesh->indices[i]])));
        }
        scene_free(&scene);
    }
}

static void a_parallelogram_stays_two_triangles(void **state) {
    (void)state;
    Scene scene =
        imported_text("WorldBegin Shape \"bilinearmesh\" \"point3 P\" [0 0 0 2 0 1 1 1 0 3 1 1]");
    assert_int_equal(scene.meshes.items->triangle_count, 2);
    scene_free(&scene);
}

static void triangles_keep_close_to_a_saddle(void **state) {
    (void)state;
    Scene scene =
        imported_text("WorldBegin Shape \"bilinearmesh\" \"point3 P\" [0 0 0 1 0 0 0 1 0 1 1 1]");
    const Mesh *mesh = scene.meshes.items;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        const Vec3 other = mesh->positions[mesh->indices[i % 3 == 2 ? i - 2 : i + 1]];
        const Vec3 middle = vec3_scale(vec3_add(mesh->positions[mesh->indices[i]], other), 0.5f);
        assert_near(middle.z, middle.x * middle.y, 2e-4 * sqrt(3));
    }
    scene_free(&scene);
}

static void a_patch_of_the_largest_floats_stays_finite(void **state) {
    (void)state;
    Scene scene = imported_text("WorldBegin Shape \"bilinearmesh\" \"point3 P\" "
                                "[3.4e38 3.4e38 0 -3.4e38 3.4e38 0 -3.4e38 0 0 3.4e38 0 1] "
                                "\"point2 uv\" [0 0 1 0 0 1 9 9]");
    const Mesh *mesh = scene.meshes.items;
    assert_true(mesh->triangle_count > 2);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        assert_true(isfinite(mesh->positions[i].x) && isfinite(mesh->positions[i].y));
        assert_true(isfinite(vec3_length(mesh->normals[i])));
    }
    scene_free(&scene);
}

/* In a closed surface, each edge is run back along by one with exactly the same ends. */
static void curved_patches_meet_without_cracks(void **state) {
    (void)state;
    Scene scene =
        imported_text("WorldBegin Shape \"bilinearmesh\" "
                      "\"point3 P\" [0 0 0 1 0 0 0 1 0 1 1 0 0 0 1 1 0 1 0 1 1 1.01 1.03 1.07] "
                      "\"integer indices\" [0 2 1 3 4 5 6 7 0 1 4 5 2 6 3 7 0 4 2 6 1 3 5 7]");
    const Mesh *mesh = scene.meshes.items;
    uint64_t balance = 0;
    assert_true(mesh->triangle_count > 12);
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
        uint64_t ends[2];
        for (int end = 0; end < 2; end++) {
            const Vec3 p = mesh->positions[mesh->indices[i - i % 3 + (i + end) % 3]];
            ends[end] =
                (float_bits(p.x) * 1000003ULL + float_bits(p.y)) * 1000003U + float_bits(p.z);
        }
        balance += ends[0] * ends[1] * (ends[0] - ends[1]);
    }
    assert_int_equal(balance, 0);
    scene_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_corner_reaches_the_same_limit_from_any_level),
        cmocka_unit_test(limit_normals_oppose_the_winding_everywhere),
        cmocka_unit_test(a_boundary_follows_its_own_curve),
        cmocka_unit_test(a_tangled_cage_gives_finite_vertices),
        cmocka_unit_test(a_parallelogram_stays_two_triangles),
        cmocka_unit_test(triangles_keep_close_to_a_saddle),
        cmocka_unit_test(a_patch_of_the_largest_floats_stays_finite),
        cmocka_unit_test(curved_patches_meet_without_cracks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
