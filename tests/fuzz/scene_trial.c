/* Takes a fuzzed scene file from import to a few traced paths. */
#include <stdio.h>

#include "base/path.h"
#include "fuzz.h"
#include "import/import.h"
#include "scene/animation.h"
#include "support/support.h"

enum {
    FRAME_SIDE = 4,
    MAX_DEPTH = 6,
};

static const char *scene_path;

bool read_confined(const char *path, Bytes *bytes, Error *error) {
    const size_t folder_length = (size_t)(path_name(scene_path) - scene_path);
    if (strncmp(path, scene_path, folder_length) != 0 || strstr(path, "..")) {
        return error_set(error, STATUS_BAD_INPUT, "%s: is outside the scene's folder", path);
    }
    return read_anywhere(path, bytes, error);
}

static void write_neighbours(void) {
    scratch_write_text("part.pbrt", "Shape \"sphere\"\n");
    scratch_write_text("part.ply", "ply\nformat ascii 1.0\nelement vertex 4\n"
                                   "property float x\nproperty float y\nproperty float z\n"
                                   "element face 2\nproperty list uchar int vertex_indices\n"
                                   "end_header\n0 0 1\n1 0 1\n1 1 2\n0 1 1\n3 0 1 2\n4 0 1 2 3\n");
    scratch_write_text("part.mtl", "newmtl a\nmap_Kd sky.pfm\nnewmtl b\nKe 1\nd 0.5\n");
    /* Each four letters are a float near 1. */
    scratch_write_text("sky.pfm", "Pf\n2 2\n-1\nAAA?BBB?AAA@AAA>");
}

static void try_rendering(void) {
    const TesseraContextDesc alone = {sizeof alone, .device = TESSERA_DEVICE_CPU, .threads = 1};
    const TesseraViewDesc small = {sizeof small, .width = FRAME_SIDE, .height = FRAME_SIDE};
    const TesseraFrameDesc brief = {sizeof brief, .spp = 1, .has_max_depth = true,
                                    .max_depth = MAX_DEPTH, .no_denoise = true};
    Error error = {0};
    TesseraContext *context = tessera_context_create(&alone, &error);
    fuzz_require(context != NULL);
    TesseraScene *scene = tessera_scene_load(context, scene_path, NULL, &error);
    TesseraWorld *world = scene ? tessera_world_create(scene, NULL, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, &small, &error) : NULL;
    TesseraFrame *frame = view ? tessera_frame_submit(view, &brief, &error) : NULL;
    if (fuzz_verdict(frame && tessera_frame_wait(frame, &error), &error)) {
        fuzz_require(tessera_frame_info(frame)->spp == 1);
    }
    tessera_frame_release(frame);
    tessera_view_release(view);
    tessera_world_release(world);
    tessera_scene_release(scene);
    tessera_context_release(context);
}

static void try_posing(const Scene *scene, size_t animation) {
    PosedScene posed;
    Error error = {0};
    const double seconds = 0.4 * scene->animations.items[animation].seconds;
    fuzz_verdict(scene_pose(scene, animation, seconds, &posed, &error), &error);
    for (size_t i = 0; i < posed.scene.meshes.count; i++) {
        fuzz_check_mesh(&posed.scene.meshes.items[i]);
    }
    posed_scene_free(&posed);
}

static bool try_importing(void) {
    Scene scene = scene_empty();
    Warnings warnings = {0};
    Error error = {0};
    const bool accepted = fuzz_verdict(
        import_scene(scene_path, (ImportOptions){.warnings = &warnings}, &scene, &error), &error);
    for (size_t i = 0; accepted && i < scene.meshes.count; i++) {
        fuzz_check_mesh(&scene.meshes.items[i]);
    }
    for (size_t i = 0; accepted && i < scene.animations.count; i++) {
        try_posing(&scene, i);
    }
    scene_free(&scene);
    warnings_free(&warnings);
    return accepted;
}

void fuzz_scene(const char *name, const uint8_t *bytes, size_t size) {
    if (!scene_path) {
        scene_path = scratch_path(name);
        write_neighbours();
    }
    FILE *file = fopen(scene_path, "wb");
    fuzz_require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    if (try_importing() && !getenv("FUZZ_IMPORT_ONLY")) {
        try_rendering();
    }
}
