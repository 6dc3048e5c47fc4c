#include "support/support.h"

#include <stdio.h>

#include "base/input_file.h"
#include "import/ply.h"

#define POSITIONS "property float x\nproperty float y\nproperty float z\n"
#define CORNERS "property list uchar int vertex_indices\nend_header\n"

typedef struct Type {
    const char *name;
    size_t size;
    bool real;
} Type;

static const Type types[] = {{"uchar", 1, false},  {"int", 4, false},   {"float", 4, true},
                             {"char", 1, false},   {"int16", 2, false}, {"ushort", 2, false},
                             {"uint32", 4, false}, {"int64", 8, false}, {"double", 8, true}};
static const Type *const byte = &types[0];
static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};

typedef struct Layout {
    int format;
    const Type *value, *count, *index;
    const char *line_end;
    bool extras; /* Properties and an element that are to be skipped. */
} Layout;

static void put(FILE *stream, const Layout *layout, const Type *type, int value) {
    if (layout->format == 0) {
        (void)fprintf(stream, "%d%s", value, layout->line_end);
        return;
    }
    uint64_t bits = type->real ? float_bits((float)value) : (uint64_t)value;
    if (type->real && type->size == sizeof(double)) {
        memcpy(&bits, &(double){value}, sizeof bits);
    }
    for (size_t i = 0; i < type->size; i++) {
        (void)fputc((int)(bits >> 8 * (layout->format == 1 ? i : type->size - 1 - i) & 0xff),
                    stream);
    }
}

static void put_header(FILE *stream, const Layout *layout) {
    static const char *const fields[] = {"x", "y", "z", "nx", "ny", "nz", "s", "t"};
    const char *end = layout->line_end;
    (void)fprintf(stream, "ply%sformat %s 1.0%scomment element face 9%selement vertex 4%s", end,
                  formats[layout->format], end, end, end);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        (void)fprintf(stream, "property %s %s%s", layout->value->name, fields[i], end);
    }
    if (layout->extras) {
        (void)fprintf(stream,
                      "property uchar red%selement edge 1%sproperty list uchar uchar ends%s", end,
                      end, end);
    }
    (void)fprintf(stream, "element face 2%sproperty list %s %s vertex_indices%s%s%send_header%s",
                  end, layout->count->name, layout->index->name, end,
                  layout->extras ? "property uchar flags" : "obj_info", end, end);
}

/* Field f of vertex v holds 10 + 8 v + f, so the data starts with the byte of a line feed. */
static Bytes encode(const Layout *layout) {
    Bytes bytes = {0};
    FILE *stream = open_memstream(&bytes.data, &bytes.size);
    assert_non_null(stream);
    put_header(stream, layout);
    for (int i = 0; i < 32; i++) {
        put(stream, layout, layout->value, 10 + i);
        if (layout->extras && i % 8 == 7) {
            put(stream, layout, byte, 255);
        }
    }
    for (int i = 0; layout->extras && i < 3; i++) {
        put(stream, layout, byte, 2);
    }
    for (int face = 0; face < 2; face++) {
        put(stream, layout, layout->count, 3);
        for (int i = 0; i < 3; i++) {
            put(stream, layout, layout->index, face + i);
        }
        if (layout->extras) {
            put(stream, layout, byte, 3);
        }
    }
    assert_int_equal(fclose(stream), 0);
    return bytes;
}

static void check_layout(const Layout *layout) {
    const Bytes bytes = encode(layout);
    Mesh mesh;
    PatchLayout patches;
    Error error;
    assert_succeeds(ply_decode("a.ply", bytes.data, bytes.size, NULL, &mesh, &patches, &error),
                    &error);
    assert_int_equal(mesh.triangle_count, 2);
    assert_memory_equal(mesh.indices, ((uint32_t[]){0, 1, 2, 1, 2, 3}), 6 * sizeof(uint32_t));
    for (int v = 0; v < 4; v++) {
        const float first = 10.0f + 8.0f * (float)v;
        assert_true(mesh.positions[v].x == first && mesh.positions[v].z == first + 2);
        assert_true(mesh.normals[v].y == first + 4 && mesh.uvs[v].y == first + 7);
    }
    mesh_free(&mesh);
    free(bytes.data);
}

static void every_layout_gives_the_same_mesh(void **state) {
    (void)state;
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    const size_t count = COUNT_OF(types);
    for (size_t i = 0; i < count * count * 2 * 3 * 3 * 2; i++) {
        const size_t rest = i / (count * count);
        check_layout(&(Layout){.value = &types[i % count],
                               .index = &types[i / count % count],
                               .count = &types[rest % 2],
                               .format = (int)(rest / 2 % 3),
                               .line_end = line_ends[rest / 6 % 3],
                               .extras = rest / 18 == 1});
    }
}

static Error refusal(const void *bytes, size_t size) {
    void *exact = malloc(size + (size == 0)); /* So that a sanitizer sees any read past its end. */
    assert_non_null(exact);
    Mesh mesh;
    PatchLayout patches;
    Error error;
    assert_false(
        ply_decode("a.ply", memcpy(exact, bytes, size), size, NULL, &mesh, &patches, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, "a.ply:");
    assert_null(mesh.positions);
    free(exact);
    return error;
}

static void a_file_cut_off_anywhere_is_refused(void **state) {
    (void)state;
    for (int format = 0; format < 3; format++) {
        const Bytes bytes = encode(&(Layout){format, &types[2], byte, &types[1], "\n", false});
        for (size_t size = 0; size < bytes.size - (format == 0); size++) {
            refusal(bytes.data, size);
        }
        free(bytes.data);
    }
}

static void a_binary_index_out_of_range_is_refused(void **state) {
    (void)state;
    const Bytes bytes = encode(&(Layout){1, &types[2], byte, &types[1], "\n", false});
    memset(bytes.data + bytes.size - 4, 0xff, 4);
    const Error error = refusal(bytes.data, bytes.size);
    assert_contains(error.message, "vertex index -1");
    free(bytes.data);
}

static void bad_files_are_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"solid cube", "not a PLY file"},
        {"ply\nformat binary 1.0\n", "unknown format"},
        {"ply\nelement vertex 1\nproperty half x\n", "unknown property type \"half\""},
        {"ply\nproperty\u00a0float x\nend_header\n", "a plain space"},
        {"ply\nelement vertex -1\n", "element count -1"},
        {"ply\nelement vertex 200000000\n" POSITIONS "element face 1\n" CORNERS "0 0 0",
         "too short"},
        {"ply\nelement vertex 1\n" POSITIONS "end_header\n0 0 0", "it has no face"},
        {"ply\nelement vertex 1\n" POSITIONS "element face 1\n" CORNERS "0 nan 0 3 0 0 0",
         "not finite"},
        {"ply\nelement vertex 1\n" POSITIONS "element face 1\n" CORNERS "0 0,5 0 3 0 0 0",
         "\"0,5\""},
        {"ply\nelement vertex 1\n" POSITIONS "element face 1\n" CORNERS "0 0 0 5000 0",
         "corner count"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Error error = refusal(files[i][0], strlen(files[i][0]));
        assert_contains(error.message, files[i][1]);
    }
}

/* A star-shaped outline with random spikes, with its face before its vertices. Returns its area. */
static double put_star(FILE *stream, int count, uint64_t *seed) {
    (void)fprintf(stream,
                  "ply\nelement face 1\nproperty list uchar int vertex_index\n"
                  "element vertex %d\n" POSITIONS "end_header\n%d",
                  count, count);
    double radii[64];
    for (int i = 0; i < count; i++) {
        (void)fprintf(stream, " %d", i);
        radii[i] = 0.1 + random_float(seed);
    }
    const double step = 2 * M_PI / count;
    double area = 0;
    for (int i = 0; i < count; i++) {
        (void)fprintf(stream, "\n7 %.9f %.9f", radii[i] * cos(i * step), radii[i] * sin(i * step));
        area += radii[i] * radii[(i + 1) % count] * sin(step) / 2;
    }
    return area;
}

static void triangles_cover_a_concave_polygon_once(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        Bytes bytes = {0};
        FILE *stream = open_memstream(&bytes.data, &bytes.size);
        assert_non_null(stream);
        const double expected = put_star(stream, 5 + trial % 50, &seed);
        assert_int_equal(fclose(stream), 0);
        Mesh mesh;
        PatchLayout patches;
        Error error;
        assert_succeeds(ply_decode("a.ply", bytes.data, bytes.size, NULL, &mesh, &patches, &error),
                        &error);
        double area = 0;
        for (size_t i = 0; i < 3 * (size_t)mesh.triangle_count; i += 3) {
            const Vec3 a = mesh.positions[mesh.indices[i]];
            const Vec3 normal = vec3_cross(vec3_sub(mesh.positions[mesh.indices[i + 1]], a),
                                           vec3_sub(mesh.positions[mesh.indices[i + 2]], a));
            assert_true(normal.x > -1e-6f);
            area += normal.x / 2;
        }
        assert_near(area, expected, 1e-5);
        mesh_free(&mesh);
        free(bytes.data);
    }
}

static void a_triangle_beside_a_curved_quad_stays_flat(void **state) {
    (void)state;
    static const char text[] = "ply\nelement vertex 5\n" POSITIONS "element face 3\n" CORNERS
                               "0 0 0  1 0 0  1 1 1  0 1 0  0 -1 0  4 0 1 2 3  2 0 1  3 0 4 1";
    Mesh mesh;
    PatchLayout patches;
    Error error;
    assert_succeeds(ply_decode("a.ply", text, strlen(text), NULL, &mesh, &patches, &error), &error);
    assert_true(patches.count == 1 && patches.triangles_each > 2);
    assert_int_equal(mesh.triangle_count, 1 + patches.triangles_each);
    for (int i = 0; i < 3; i++) {
        const uint32_t vertex = mesh.indices[i];
        assert_near(mesh.normals[vertex].z, 1, 1e-6);
        assert_true(mesh.uvs[vertex].x == (i > 0) && mesh.uvs[vertex].y == (i > 1));
    }
    mesh_free(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_gives_the_same_mesh),
        cmocka_unit_test(a_file_cut_off_anywhere_is_refused),
        cmocka_unit_test(a_binary_index_out_of_range_is_refused),
        cmocka_unit_test(bad_files_are_refused_with_the_cause),
        cmocka_unit_test(triangles_cover_a_concave_polygon_once),
        cmocka_unit_test(a_triangle_beside_a_curved_quad_stays_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
