#include "models/stage.h"

#include "cpu/trace.h"

Stage stage;

int stage_clear(void **state) {
    (void)state;
    shot_list_free(&stage.list);
    subject_free(&stage.subject);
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

void stage_apply(StageSetup setup) {
    Error *error = &stage.error;
    ShotRequest request = {.sequence = &(TesseraSequenceDesc){0}, .view = &setup.view};
    if (setup.has_look_at) {
        setup.view.look_at = setup.look_at;
    }
    if (setup.map.texels) {
        setup.view.environment = (void *)&setup.map; /* Staging only asks whether there is one. */
        assert_succeeds(
            environment_map_kind(setup.map.width, setup.map.height, &request.map_kind, error),
            error);
    }
    shot_list_free(&stage.list);
    subject_free(&stage.subject);
    assert_succeeds(shot_request_check(request.sequence, request.view, error) &&
                        subject_make(&stage.scene, &setup.world, request.sequence, false,
                                     &stage.subject, error) &&
                        shot_list_make(&stage.subject, &request, &stage.list, error),
                    error);
    stage.shot = shot_list_at(&stage.list, 0, 0);
}

static PlacedWorld stage_place(TextureImage map) {
    Error *error = &stage.error;
    const Lighting *lighting = &stage.list.lighting;
    const Scene *scene = subject_scene(&stage.subject);
    if (lighting->kind == LIGHTING_STUDIO) {
        assert_succeeds(studio_paint(lighting->studio_view_height, &map, error), error);
    }
    LightSource sources[16];
    assert_true(scene->sources.count < COUNT_OF(sources));
    const PlacementOptions options = {
        .sources = sources,
        .source_count = lighting_sources(lighting, &stage.subject, scene, sources),
        .environment =
            map.texels ? environment_compile(map, lighting->replacement.kind, 1.0f, error) : NULL};
    World *world = subject_compile(&stage.subject, scene, &stage.list.upright, NULL, error);
    PlacedWorld placed = {0};
    assert_succeeds(world && world_place(world, &options, &placed, error), error);
    world_free(world);
    scene_part_release(options.environment);
    return placed;
}

Rgb stage_radiance(StageSetup setup, uint32_t spp) {
    setup.view.width = setup.view.height = 1;
    setup.view.fov = 0.01f;
    stage_apply(setup);
    PlacedWorld placed = stage_place(setup.map);
    const TraceSettings settings = trace_settings_make(&stage.shot.settings, &stage.shot.camera);
    FilmLight light = {0};
    const Film film = {.light = &light, .area = {0, 0, 1, 1}};
    TraceCounts counts = {0};
    cpu_trace(&placed.host, &settings, &film, (TraceWork){film.area, 0, spp}, &counts);
    placed_world_release(&placed);
    float means[3];
    for (int i = 0; i < 3; i++) {
        const int64_t sum = light.scattered[0][i] + light.scattered[1][i] + light.direct[i];
        means[i] = (float)sum / (FILM_ONE * (float)spp);
    }
    return rgb(means[0], means[1], means[2]);
}

StageSetup view_from(double x, double y, double z, float sky) {
    return (StageSetup){.has_look_at = true,
                        .look_at = {x, y, z, x, y, z - 1, 0, 1, 0},
                        .view = {.has_sky = true, .sky = sky}};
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
