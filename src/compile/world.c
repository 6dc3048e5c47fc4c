#include "base/clock.h"
#include "compile/compile.h"
#include "compile/features.h"

struct World {
    ScenePart *shading, *geometry, *environment;
    SceneArrays arrays; /* Lent by the parts. */
    Features material_features;
    SceneSummary summary;
};

static void *items_copy(const void *items, size_t count, size_t size, Error *error) {
    void *copy = memory_aligned(count, size, error);
    return copy && count > 0 ? memcpy(copy, items, count * size) : copy;
}

/* An image that no texture looks up, such as an environment map, is left empty. */
static TextureImage *images_in_use(const Scene *scene, Error *error) {
    TextureImage *images = memory_zeroed(scene->images.count, sizeof *images, error);
    for (size_t i = 0; images && i < scene->textures.count; i++) {
        const Texture *texture = &scene->textures.items[i];
        if (texture->kind == TEXTURE_IMAGE) {
            images[texture->lookup.image] = scene->images.items[texture->lookup.image];
        }
    }
    return images;
}

static bool shading_compile(const Scene *scene, World *world, Error *error) {
    if (scene->media.count > NO_MEDIUM) {
        return error_set(error, STATUS_BAD_INPUT, "the scene has %zu media; the limit is %d",
                         scene->media.count, NO_MEDIUM);
    }
    PreparedMaterials prepared;
    if (!materials_prepare(scene, &prepared, error)) {
        return false;
    }
    const SceneArrays arrays = {
        .view.media = items_copy(scene->media.items, scene->media.count, sizeof(Medium), error),
        .view.shading = {.materials = prepared.materials,
                         .textures = items_copy(scene->textures.items, scene->textures.count,
                                                sizeof(Texture), error),
                         .images = images_in_use(scene, error),
                         .tables = prepared.tables},
        .counts.media = scene->media.count,
        .counts.shading = {.materials = scene->materials.count,
                           .textures = scene->textures.count,
                           .images = scene->images.count,
                           .tables = prepared.table_count},
    };
    if (!arrays.view.media || !arrays.view.shading.textures || !arrays.view.shading.images) {
        scene_arrays_free(&arrays, GROUP_SHADING);
        return false;
    }
    world->material_features = prepared.features;
    world->shading = scene_part_create(&arrays, GROUP_SHADING, error);
    return world->shading != NULL;
}

static bool appearance_compile(const Scene *scene, const World *sibling, World *world,
                               Error *error) {
    if (sibling) {
        world->shading = scene_part_retain(sibling->shading);
        world->environment = scene_part_retain(sibling->environment);
        world->material_features = sibling->material_features;
    } else if (shading_compile(scene, world, error)) {
        world->environment = environment_of_sources(scene->sources.items, scene->sources.count,
                                                    scene->images.items, error);
    }
    scene_part_lend(world->shading, &world->arrays);
    return world->environment != NULL;
}

static bool shapes_compile(const Scene *scene, const Layout *layout, World *world, Error *error) {
    SceneArrays *arrays = &world->arrays;
    Primitive *primitives = memory_aligned(layout->primitive_count, sizeof *primitives, error);
    bool ok = primitives && geometry_compile(scene, layout, primitives, arrays, error);
    const double start = clock_seconds();
    ok = ok && trees_compile(scene, layout, primitives, arrays, &world->summary.bounds, error);
    world->summary.bvh_seconds = clock_seconds() - start;
    free(primitives);
    if (!ok || !near_lights_compile(scene, layout, arrays, error)) {
        scene_arrays_free(arrays, GROUP_GEOMETRY | GROUP_TOP);
        return false;
    }
    world->geometry = scene_part_create(arrays, GROUP_GEOMETRY | GROUP_TOP, error);
    return world->geometry != NULL;
}

World *world_compile(const Scene *scene, const WorldOptions *options, Error *error) {
    World *world = memory_zeroed(1, sizeof *world, error);
    Layout layout = {0};
    const bool ok = world && layout_plan(scene, &layout, &world->arrays, error) &&
                    appearance_compile(scene, options->sibling, world, error) &&
                    shapes_compile(scene, &layout, world, error);
    layout_free(&layout);
    if (!ok) {
        world_free(world);
        return NULL;
    }
    world->arrays.view.features = world_features(&world->arrays, world->material_features);
    world->summary.triangles = layout.world_triangles;
    world->summary.instances = scene->instances.count;
    return world;
}

void world_free(World *world) {
    if (world) {
        scene_part_release(world->shading);
        scene_part_release(world->geometry);
        scene_part_release(world->environment);
        free(world);
    }
}

/* NULL if the view shows no map, so that none is copied to a device. */
static ScenePart *environment_shown(const World *world, const PlacementOptions *options) {
    for (size_t i = 0; i < options->source_count; i++) {
        if (source_has_map(&options->sources[i])) {
            return options->environment ? options->environment : world->environment;
        }
    }
    return NULL;
}

static void summarize(const SceneArrays *arrays, PlacedWorld *placed) {
    const SceneCounts *counts = &arrays->counts;
    SceneSummary *summary = &placed->summary;
    summary->stored_triangles = counts->triangles;
    summary->quadrics = counts->quadrics;
    summary->lights =
        counts->lights.near + counts->lights.far + !rgb_is_black(arrays->view.lights.sky);
    summary->bvh_nodes = counts->nodes;
    for (int i = 0; i < SCENE_PART_COUNT; i++) {
        summary->bytes += scene_part_bytes(placed->parts[i]);
    }
}

bool world_place(const World *world, const PlacementOptions *options, PlacedWorld *placed,
                 Error *error) {
    *placed = (PlacedWorld){0};
    SceneArrays arrays = world->arrays;
    if (!far_lights_compile(options, world->environment, &arrays, error)) {
        scene_arrays_free(&arrays, GROUP_PLACEMENT);
        return false;
    }
    ScenePart *placement = scene_part_create(&arrays, GROUP_PLACEMENT, error);
    if (!placement) {
        return false;
    }
    ScenePart *environment = environment_shown(world, options);
    scene_part_lend(environment, &arrays);
    arrays.view.features |= placement_features(&arrays);
    *placed = (PlacedWorld){
        .parts = {[SCENE_PART_SHADING] = scene_part_retain(world->shading),
                  [SCENE_PART_GEOMETRY] = scene_part_retain(world->geometry),
                  [SCENE_PART_ENVIRONMENT] = scene_part_retain(environment),
                  [SCENE_PART_PLACEMENT] = placement},
        .host = arrays.view,
        .summary = world->summary,
    };
    summarize(&arrays, placed);
    return true;
}

bool scene_place(const Scene *scene, PlacedWorld *placed, Error *error) {
    *placed = (PlacedWorld){0};
    const PlacementOptions own = {.sources = scene->sources.items,
                                  .source_count = scene->sources.count};
    World *world = world_compile(scene, &(WorldOptions){0}, error);
    const bool ok = world && world_place(world, &own, placed, error);
    world_free(world);
    return ok;
}

PlacedWorld placed_world_share(const PlacedWorld *placed) {
    for (int i = 0; i < SCENE_PART_COUNT; i++) {
        scene_part_retain(placed->parts[i]);
    }
    return *placed;
}

void placed_world_release(PlacedWorld *placed) {
    for (int i = 0; i < SCENE_PART_COUNT; i++) {
        scene_part_release(placed->parts[i]);
    }
    *placed = (PlacedWorld){0};
}
