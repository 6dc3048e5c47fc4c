/* Imports glTF 2.0 and GLB. Only what the default scene shows is read. */
#include "import/gltf/data.h"
#include "import/gltf/geometry.h"
#include "import/gltf/surface.h"
#include "import/import.h"

static bool tables_allocate(Reader *reader) {
    const Item root = item_root(reader);
    reader->buffers = reader_allocate(reader, item_length(root, "buffers"), sizeof(Bytes));
    reader->nodes = reader_allocate(reader, item_length(root, "nodes"), sizeof(Node));
    reader->surfaces = reader_allocate(reader, item_length(root, "materials") + 1, sizeof(Surface));
    reader->image_numbers = reader_allocate(reader, item_length(root, "images"), sizeof(uint32_t));
    return !reader->failed;
}

static bool omissions_warn(Reader *reader) {
    const Item root = item_root(reader);
    if (item_length(root, "animations") > 0) {
        (void)item_warn(root, MODEL_NO_ANIMATION);
    }
    if (reader->scene->shapes.count == 0) {
        (void)item_warn(root, "the scene has no triangles to draw");
    }
    return !reader->failed;
}

static void reader_free(Reader *reader) {
    for (size_t i = 0; reader->buffers && i < item_length(item_root(reader), "buffers"); i++) {
        free(reader->buffers[i].data);
    }
    for (size_t i = 0; i < reader->images.count; i++) {
        free(reader->images.items[i].name);
        free(reader->images.items[i].memory);
    }
    array_free(&reader->images);
    free(reader->image_numbers);
    free(reader->surfaces);
    free(reader->nodes);
    free(reader->buffers);
    json_decref(reader->root);
    free(reader->file.data);
}

bool import_gltf(const char *path, ImportOptions options, Scene *scene, Error *error) {
    model_begin(scene);
    Reader reader = {.path = path,
                     .scene = scene,
                     .inputs = options.inputs,
                     .warnings = options.warnings,
                     .error = error};
    const bool ok = container_read(&reader) && extensions_check(&reader) &&
                    tables_allocate(&reader) && hierarchy_read(&reader) && cameras_place(&reader) &&
                    lights_place(&reader) && meshes_place(&reader) && omissions_warn(&reader) &&
                    images_decode(&reader);
    reader_free(&reader);
    return ok;
}
