/* NanoVDB files: the values that come out of sound ones, and the refusal of damaged ones. */
#include "transport/world.h"
#include "volumes/nanovdb_sample.h"

#include "import/import.h"
#include "import/nanovdb.h"
#include "kernel/medium/voxel_grid.h"

#define PLUME                                                                                      \
    "\"string type\" \"nanovdb\" \"string filename\" \"" TESSERA_SOURCE_DIR                        \
    "/tests/pbrt/assets/plume.nvdb\" "

static float value_at(const Specimen *world, const VoxelGrid *grid, Vec3 p) {
    const Vec3 in_box = affine_point(&world->view->volumes[0].to_box, p);
    return voxel_blend(world->view, voxel_site(world->view, grid, in_box), 0);
}

/* What make_plume.cpp has put at an index, or between indices. */
static float plume_density(Vec3 index) {
    return (100 + index.x + 3 * index.y + 7 * index.z) / 64;
}

static Vec3 plume_point(Vec3 index) {
    return vec3(0.06f * index.x - 0.08f * index.y + 0.5f, 0.08f * index.x + 0.06f * index.y,
                0.1f * index.z - 1.0f);
}

static void a_file_from_the_library_keeps_its_values_and_transforms(void **state) {
    (void)state;
    Specimen world = specimen_compile(scene_printed("MakeNamedMedium \"m\" " PLUME));
    const Volume *volume = &world.view->volumes[0];
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        const Vec2 u = random_pair(&seed);
        const Vec3 index = vec3(19 * u.x - 9, 11 * u.y - 3, 15 * random_float(&seed) - 8);
        const Vec3 p = plume_point(index);
        assert_near(value_at(&world, &volume->density, p), plume_density(index), 1e-4);
        assert_near(value_at(&world, &volume->temperature, p), 3000, 0.01);
        /* Past the last voxel the density fades to 0 within one more. */
        const Vec3 last = vec3(10.0f, index.y, index.z), beyond = vec3(10.25f, index.y, index.z);
        assert_near(value_at(&world, &volume->density, plume_point(beyond)),
                    0.75f * plume_density(last), 2e-4);
    }
    specimen_free(&world);
}

static void tiles_and_the_background_have_their_values(void **state) {
    (void)state;
    const Bytes file = nanovdb_sample();
    scratch_write("sample.nvdb", file.data, file.size);
    free(file.data);
    Specimen world = specimen_compile(scene_printed(
        "MakeNamedMedium \"m\" \"string type\" \"nanovdb\" \"string filename\" \"sample.nvdb\""));
    static const struct {
        Vec3 p;
        float value;
    } points[] = {{{1, 2, 3}, 321},   {{6.5f, 0, 0.5f}, 56.5f}, {{7.5f, 1, 0}, 9.5f},
                  {{12, 4, 4}, 2},    {{20, 4, 4}, 0},          {{-4, 20, 4}, 3},
                  {{4, -4, 4}, 0.5f}, {{-0.5f, 0, 1}, 51.5f},   {{0, 7.5f, 7.5f}, 192.5f}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        assert_near(value_at(&world, &world.view->volumes[0].density, points[i].p), points[i].value,
                    1e-3);
    }
    specimen_free(&world);
}

static void media_that_name_one_file_share_its_voxels(void **state) {
    (void)state;
    Scene once = scene_printed("MakeNamedMedium \"a\" " PLUME);
    Scene twice = scene_printed("MakeNamedMedium \"a\" " PLUME
                                "Translate 9 0 0 MakeNamedMedium \"b\" " PLUME);
    assert_int_equal(twice.volumes.count, 2);
    assert_int_equal(twice.voxels.count, once.voxels.count);
    assert_vec3_near(affine_point(&twice.volumes.items[1].to_box, vec3(9.0f, 0.0f, 0.0f)),
                     twice.volumes.items[0].to_box.origin, 1e-5);
    scene_free(&once);
    scene_free(&twice);
}

static bool import_medium_file(Bytes file, const char *parameters, bool resumes_format_1,
                               Error *error) {
    scratch_write("damaged.nvdb", file.data, file.size);
    char *text = string_format(error,
                               "WorldBegin MakeNamedMedium \"m\" \"string type\" \"nanovdb\" "
                               "\"string filename\" \"damaged.nvdb\" %s",
                               parameters);
    Warnings warnings = {0};
    Scene scene = scene_empty();
    const ImportOptions options = {.warnings = &warnings, .resumes_format_1 = resumes_format_1};
    const bool ok = import_pbrt(scratch_write_text("damaged.pbrt", text), options, &scene, error);
    scene_free(&scene);
    warnings_free(&warnings);
    free(text);
    return ok;
}

static void assert_refused(Bytes file, const char *parameters, const char *reason) {
    Error error = {0};
    assert_false(import_medium_file(file, parameters, false, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_contains(error.message, "damaged.nvdb");
    assert_contains(error.message, reason);
}

static void each_kind_of_damage_is_named(void **state) {
    (void)state;
    const size_t upper_slots = SAMPLE_UPPER + NANO_LEVELS[0].slots;
    const size_t lower_slots = SAMPLE_LOWER + NANO_LEVELS[1].slots;
    const size_t box_end = SAMPLE_GRID + NANO_GRID_BOX + sizeof(double[3]);
    const struct {
        size_t place, size;
        const void *bytes;
        const char *reason;
    } damages[] = {
        {0, 4, "nano", "not a NanoVDB file"},
        {0, 4, " BDV", "OpenVDB"},
        {SEGMENT_VERSION, 4, &(uint32_t){29 << NANO_MAJOR_SHIFT}, "version 32"},
        {SEGMENT_CODEC, 1, "\1", "compressed data is damaged"},
        {SEGMENT_CODEC, 1, "\2", "Blosc"},
        {SAMPLE_ENTRY + ENTRY_NAME_BYTES, 4, &(uint32_t){UINT32_MAX}, "cut off"},
        {SAMPLE_ENTRY + ENTRY_BYTES, 1, "D", "no grid named \"density\""},
        {SAMPLE_GRID + NANO_GRID_CLASS, 1, "\1", "not a fog volume"},
        {SAMPLE_GRID + NANO_GRID_MATRIX, 8, &(double){0}, "transform"},
        {box_end, 8, &(double){1e6}, "the limit is 65536"},
        {box_end, 8, &(double){1e30}, "outside its indices"},
        {box_end, 24, (double[]){6e4, 6e4, 6e4}, "bricks"},
        {SAMPLE_GRID + NANO_TREE_ROOT, 8, &(int64_t){-1000}, "tree"},
        {SAMPLE_ROOT + ROOT_TILE_COUNT, 4, &(uint32_t){UINT32_MAX}, "tree"},
        {SAMPLE_ROOT + ROOT_BYTES + ROOT_TILE_CHILD, 8, &(int64_t){INT64_MAX}, "tree"},
        {upper_slots, 8, &(int64_t){-SAMPLE_BYTES}, "tree"},
        {lower_slots, 8, &(int64_t){NANO_LOWER_BYTES + 1}, "tree"},
        {SAMPLE_UPPER + NANO_LEVELS[0].child_mask, 1, "\377", "tree"},
        {SAMPLE_LEAF + NANO_LEAF_VALUES, 4, &(float){NAN}, "not finite"},
    };
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        const Bytes file = nanovdb_sample();
        memcpy(file.data + damages[i].place, damages[i].bytes, damages[i].size);
        assert_refused(file, "", damages[i].reason);
        free(file.data);
    }
}

static void short_files_and_other_types_are_refused(void **state) {
    (void)state;
    Error error;
    Bytes file = nanovdb_sample();
    for (size_t size = SAMPLE_BYTES - 1; size >= SEGMENT_BYTES; size /= 3) {
        assert_refused((Bytes){file.data, size}, "", "cut off");
    }
    NANO_WRITE(uint16_t, file.data + SEGMENT_CODEC, NANO_CODEC_ZIP);
    NANO_WRITE(uint64_t, file.data + SAMPLE_ENTRY + ENTRY_GRID_BYTES, (uint64_t)1 << 32);
    assert_refused(file, "", "past the limit");
    /* Version 0.1 never read the file, so its checkpoints go on without it. */
    assert_succeeds(import_medium_file(file, "", true, &error), &error);
    free(file.data);
    assert_succeeds(
        input_file_read(TESSERA_SOURCE_DIR "/tests/pbrt/assets/plume.nvdb", &file, &error), &error);
    assert_refused(file, "\"string gridname\" \"doubles\"", "32-bit floats");
    free(file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_from_the_library_keeps_its_values_and_transforms),
        cmocka_unit_test(tiles_and_the_background_have_their_values),
        cmocka_unit_test(media_that_name_one_file_share_its_voxels),
        cmocka_unit_test(each_kind_of_damage_is_named),
        cmocka_unit_test(short_files_and_other_types_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
