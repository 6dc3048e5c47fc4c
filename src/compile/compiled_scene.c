#include "base/clock.h"
#include "compile/compile.h"

enum {
    COPY_ALIGNMENT = 256
};

static size_t image_bytes(const TextureImage *image) {
    static const size_t texel_bytes[] = {
        [TEXEL_GREY8] = 1, [TEXEL_RGBA8] = 4, [TEXEL_GREY_FLOAT] = 4, [TEXEL_RGBA_FLOAT] = 16};
    return (size_t)image->width * image->height * texel_bytes[image->format];
}

typedef struct Copier {
    CopyArray copy;
    void *context;
    Error *error;
    bool failed;
} Copier;

static const void *copy_array(Copier *copier, const void *items, size_t count, size_t item_size) {
    if (copier->failed || count == 0) {
        return NULL;
    }
    const void *copy = copier->copy(copier->context, items, count * item_size, copier->error);
    copier->failed = !copy;
    return copy;
}

static const TextureImage *copy_images(Copier *copier, const TextureImage *images, size_t count) {
    TextureImage *moved = memory_zeroed(count, sizeof *moved, copier->error);
    if (!moved) {
        copier->failed = true;
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        moved[i] = images[i];
        moved[i].texels = copy_array(copier, images[i].texels, image_bytes(&images[i]), 1);
    }
    const TextureImage *copy = copy_array(copier, moved, count, sizeof *moved);
    free(moved);
    return copy;
}

bool compiled_scene_copy(const CompiledScene *compiled, CopyArray copy, void *context,
                         SceneView *view, Error *error) {
    Copier copier = {copy, context, error, false};
    *view = compiled->view;
#define MOVE(array, count)                                                                         \
    (view->array = copy_array(&copier, view->array, count, sizeof *view->array))
    MOVE(nodes, view->node_count);
    MOVE(primitives, compiled->counts.primitives);
    MOVE(triangles, compiled->counts.triangles);
    MOVE(vertices, compiled->counts.vertices);
    MOVE(extras, compiled->counts.extras);
    MOVE(quadrics, compiled->counts.quadrics);
    MOVE(instances, compiled->counts.instances);
    MOVE(surfaces, compiled->counts.surfaces);
    MOVE(media, compiled->counts.media);
    MOVE(lights.near, compiled->counts.near_lights);
    MOVE(lights.nodes, compiled->counts.light_nodes);
    MOVE(lights.far, view->lights.far_count);
    MOVE(lights.sums, compiled->counts.sums);
    MOVE(shading.materials, compiled->counts.materials);
    MOVE(shading.textures, compiled->counts.textures);
    MOVE(shading.tables, compiled->materials.table_count);
#undef MOVE
    view->shading.images = copy_images(&copier, view->shading.images, compiled->counts.images);
    return !copier.failed;
}

static const void *count_bytes(void *total, const void *bytes, size_t size, Error *error) {
    (void)bytes, (void)error;
    *(size_t *)total += (size + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
    return total;
}

static bool summarize(CompiledScene *compiled, Error *error) {
    SceneSummary *summary = &compiled->summary;
    summary->stored_triangles = compiled->counts.triangles;
    summary->quadrics = compiled->counts.quadrics;
    summary->lights = compiled->counts.near_lights + compiled->view.lights.far_count +
                      !rgb_is_black(compiled->view.lights.sky);
    summary->bvh_nodes = compiled->view.node_count;
    SceneView unused;
    return compiled_scene_copy(compiled, count_bytes, &summary->bytes, &unused, error);
}

static bool media_compile(const Scene *scene, CompiledScene *compiled, Error *error) {
    if (scene->media.count > NO_MEDIUM) {
        return error_set(error, STATUS_BAD_INPUT, "the scene has %zu media; the limit is %d",
                         scene->media.count, NO_MEDIUM);
    }
    compiled->view.media = scene->media.items;
    compiled->counts.media = scene->media.count;
    for (size_t i = 0; i < scene->media.count; i++) {
        const bool scatters = !rgb_is_black(scene->media.items[i].sigma_s);
        compiled->view.features |= FEATURE_ABSORPTION | (scatters ? FEATURE_SCATTERING : 0);
    }
    return true;
}

static bool shading_compile(const Scene *scene, CompiledScene *compiled, Error *error) {
    if (!materials_prepare(scene, &compiled->materials, error)) {
        return false;
    }
    compiled->view.features |= compiled->materials.features;
    compiled->view.shading = (ShadingView){
        .materials = compiled->materials.materials,
        .textures = scene->textures.items,
        .images = scene->images.items,
        .tables = compiled->materials.tables,
    };
    compiled->counts.materials = scene->materials.count;
    compiled->counts.textures = scene->textures.count;
    compiled->counts.images = scene->images.count;
    return true;
}

static bool shapes_compile(const Scene *scene, const Layout *layout, CompiledScene *compiled,
                           Error *error) {
    Primitive *primitives = memory_aligned(layout->primitive_count, sizeof *primitives, error);
    bool ok = primitives && geometry_compile(scene, layout, primitives, compiled, error);
    const double start = clock_seconds();
    ok = ok && trees_compile(scene, layout, primitives, compiled, error);
    compiled->summary.bvh_seconds = clock_seconds() - start;
    compiled->summary.instances = scene->instances.count;
    free(primitives);
    return ok;
}

CompiledScene *scene_compile(const Scene *scene, Error *error) {
    CompiledScene *compiled = memory_zeroed(1, sizeof *compiled, error);
    Layout layout = {0};
    const bool ok = compiled && media_compile(scene, compiled, error) &&
                    layout_plan(scene, &layout, compiled, error) &&
                    shading_compile(scene, compiled, error) &&
                    shapes_compile(scene, &layout, compiled, error) &&
                    near_lights_compile(scene, &layout, compiled, error) &&
                    far_lights_compile(scene, compiled, error) && summarize(compiled, error);
    layout_free(&layout);
    if (!ok) {
        compiled_scene_free(compiled);
        return NULL;
    }
    return compiled;
}

void compiled_scene_free(CompiledScene *compiled) {
    if (!compiled) {
        return;
    }
    const SceneView *view = &compiled->view;
    const void *const owned[] = {
        view->nodes,       view->primitives,   view->triangles,  view->vertices,
        view->extras,      view->quadrics,     view->instances,  view->surfaces,
        view->lights.near, view->lights.nodes, view->lights.far, view->lights.sums,
    };
    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        free((void *)owned[i]);
    }
    prepared_materials_free(&compiled->materials);
    free(compiled);
}

const SceneView *compiled_scene_view(const CompiledScene *compiled) {
    return &compiled->view;
}

SceneSummary compiled_scene_summary(const CompiledScene *compiled) {
    return compiled->summary;
}
