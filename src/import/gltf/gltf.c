/* Imports glTF 2.0 and GLB. Only what the default scene shows is read. */
#include "import/gltf/data.h"
#include "import/gltf/geometry.h"
#include "import/gltf/surface.h"
#include "import/import.h"

static bool tables_allocate(GltfReader *reader) {
    const Item root = item_root(reader);
    reader->buffers = reader_allocate(reader, item_length(root, "buffers"), sizeof(Bytes));
    reader->views = reader_allocate(reader, item_length(root, "bufferViews"), sizeof(UnpackedView));
    reader->nodes = reader_allocate(reader, item_length(root, "nodes"), sizeof(GltfNode));
    reader->surfaces =
        reader_allocate(reader, item_length(root, "materials") + 1, sizeof(GltfSurface));
    reader->image_numbers = reader_allocate(reader, item_length(root, "images"), sizeof(uint32_t));
    reader->skins = reader_allocate(reader, item_length(root, "skins"), sizeof(GltfSkin));
    reader->scene->rig = reader_allocate(reader, 1, sizeof(Rig));
    return !reader->failed;
}

static bool scene_settle(GltfReader *reader) {
    if (!scene_settle_rig(reader->scene, reader->error)) {
        return error_wrap(reader->error, ((Place){reader->path, 0}));
    }
    return reader->scene->shapes.count > 0 ||
           item_warn(item_root(reader), "the scene has no triangles to draw");
}

static void reader_free(GltfReader *reader) {
    for (size_t i = 0; reader->buffers && i < item_length(item_root(reader), "buffers"); i++) {
        free(reader->buffers[i].data);
    }
    for (size_t i = 0; reader->views && i < item_length(item_root(reader), "bufferViews"); i++) {
        free(reader->views[i].meshopt.data);
        draco_free(reader->views[i].draco);
    }
    for (size_t i = 0; i < reader->images.count; i++) {
        free(reader->images.items[i].name);
        free(reader->images.items[i].memory);
    }
    array_free(&reader->images);
    asset_finder_free(&reader->finder);
    free(reader->image_numbers);
    free(reader->surfaces);
    free(reader->skins);
    free(reader->nodes);
    free(reader->views);
    free(reader->buffers);
    json_decref(reader->root);
    free(reader->file.data);
}

bool import_gltf(const char *path, ImportOptions options, Scene *scene, Error *error) {
    model_begin(scene);
    GltfReader reader = {.path = path,
                         .scene = scene,
                         .inputs = options.inputs,
                         .warnings = options.warnings,
                         .error = error,
                         .finder = {.model_path = path, .inputs = options.inputs},
                         .prefers_fallbacks = options.resumes_format_1};
    const bool ok =
        container_read(&reader) && extensions_check(&reader) && tables_allocate(&reader) &&
        variants_read(&reader, options.variant) && hierarchy_read(&reader) &&
        (options.resumes_format_1 || animations_read(&reader)) && cameras_place(&reader) &&
        lights_place(&reader) && meshes_place(&reader) && images_decode(&reader) &&
        (options.keeps_origin || nodes_recentre(&reader)) && scene_settle(&reader);
    reader_free(&reader);
    return ok;
}
