#include "models/stage.h"

#include "compile/compiled_scene.h"
#include "cpu/trace.h"

Stage stage;

int stage_clear(void **state) {
    (void)state;
    scene_free(&stage.scene);
    warnings_free(&stage.warnings);
    stage = (Stage){.scene = scene_empty()};
    return 0;
}

bool stage_try(const char *path) {
    stage_clear(NULL);
    return import_scene(path, (ImportOptions){.warnings = &stage.warnings}, &stage.scene,
                        &stage.error);
}

void stage_load(const char *path) {
    assert_succeeds(stage_try(path), &stage.error);
}

void assert_refused(const char *path, const char *cause) {
    if (stage_try(path)) {
        fail_msg("%s was read, not refused with \"%s\"", path, cause);
    }
    assert_contains(stage.error.message, cause);
    assert_contains(stage.error.message, path);
    assert_int_equal(stage.error.status, STATUS_BAD_INPUT);
}

void assert_warned(const char *part) {
    for (size_t i = 0; i < stage.warnings.list.count; i++) {
        if (strstr(stage.warnings.list.items[i].message, part)) {
            return;
        }
    }
    fail_msg("no warning holds \"%s\"", part);
}

void stage_apply(StagingOptions options) {
    assert_succeeds(scene_stage(&stage.scene, &options, &stage.staging, &stage.error),
                    &stage.error);
}

Rgb stage_radiance(StagingOptions options, uint32_t spp) {
    options.width = options.height = 1;
    options.fov = 0.01f;
    stage_apply(options);
    CompiledScene *compiled = scene_compile(&stage.scene, &stage.error);
    assert_succeeds(compiled != NULL, &stage.error);
    const TraceSettings settings =
        trace_settings_make(&stage.scene.settings, &stage.staging.camera);
    FilmLight light = {0};
    const Film film = {.light = &light, .area = {0, 0, 1, 1}};
    TraceCounts counts = {0};
    cpu_trace(compiled_scene_view(compiled), &settings, &film, (TraceWork){film.area, 0, spp},
              &counts);
    compiled_scene_free(compiled);
    float means[3];
    for (int i = 0; i < 3; i++) {
        const int64_t sum = light.scattered[0][i] + light.scattered[1][i] + light.direct[i];
        means[i] = (float)sum / (FILM_ONE * (float)spp);
    }
    return rgb(means[0], means[1], means[2]);
}

StagingOptions view_from(double x, double y, double z, float sky) {
    return (StagingOptions){.has_look_at = true,
                            .look_at = {x, y, z, x, y, z - 1, 0, 1, 0},
                            .has_sky = true,
                            .sky = sky};
}

const Shape *shape_at(size_t index) {
    assert_true(index < stage.scene.shapes.count);
    return &stage.scene.shapes.items[index];
}

const Mesh *mesh_of(size_t shape) {
    return &stage.scene.meshes.items[shape_at(shape)->mesh];
}

const Material *material_of(size_t shape) {
    return &stage.scene.materials.items[shape_at(shape)->material];
}

const ImageLookup *lookup_of(uint32_t texture) {
    assert_true(texture < stage.scene.textures.count);
    return &stage.scene.textures.items[texture].lookup;
}

const char *picture_write(const char *name, int width, int height, const uint8_t (*texels)[4]) {
    enum {
        HEADER = 18,
        MOST_TEXELS = 16
    };
    assert_true(width * height <= MOST_TEXELS);
    /* Uncompressed, 32 bits, top row first. */
    uint8_t file[HEADER + 4 * MOST_TEXELS] = {
        [2] = 2, [12] = (uint8_t)width, [14] = (uint8_t)height, [16] = 32, [17] = 0x28};
    const size_t count = (size_t)width * height;
    for (size_t i = 0; i < count; i++) {
        const uint8_t stored[4] = {texels[i][2], texels[i][1], texels[i][0], texels[i][3]};
        memcpy(file + HEADER + 4 * i, stored, sizeof stored);
    }
    return scratch_write(name, file, HEADER + 4 * count);
}
