#include "imported.h"

Scene imported_file(const char *path) {
    Scene scene = scene_empty();
    Warnings warnings = {.strict = true};
    Error error;
    assert_succeeds(import_scene(path, (ImportOptions){.warnings = &warnings}, &scene, &error),
                    &error);
    return scene;
}

Scene imported_text(const char *text) {
    return imported_file(scratch_write_text("scene.pbrt", text));
}

Error refusal_of(const char *path) {
    Scene scene = scene_empty();
    Warnings warnings = {.strict = true};
    Error error;
    assert_false(import_scene(path, (ImportOptions){.warnings = &warnings}, &scene, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    scene_free(&scene);
    return error;
}
