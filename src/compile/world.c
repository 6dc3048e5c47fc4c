#include "base/clock.h"
#include "compile/compile.h"
#include "compile/features.h"
#include "compile/majorants.h"
#include "kernel/texture/texture_image.h"

struct World {
    ScenePart *shading, *geometry, *environment;
    SceneArrays arrays; /* Lent by the parts. */
    Features material_features;
    SceneSummary summary;
    bool is_movable;
    unsigned moving_groups; /* Those that each view builds, from `top`. */
    TopLevel top;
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
        if (texture->kind != TEXTURE_IMAGE) {
            continue;
        }
        const uint32_t index = texture->lookup.image, first = texture->lookup.first_level;
        images[index] = scene->images.items[index];
        for (int level = 0; first > 0 && level < image_level_count(&images[index]); level++) {
            images[first + level] = scene->images.items[first + level];
        }
    }
    return images;
}

/* Motions and the lens, which the camera reads too. */
static bool optics_copy(const Scene *scene, SceneArrays *arrays, Error *error) {
    SceneView *view = &arrays->view;
    SceneCounts *counts = &arrays->counts;
    const Lens *lens = scene->lens;
    counts->motions = scene->motions.count;
    counts->lenses = lens != NULL;
    counts->aperture = lens ? (size_t)lens->aperture_width * lens->aperture_height : 0;
    view->motions = items_copy(scene->motions.items, counts->motions, sizeof(Motion), error);
    view->lenses = items_copy(lens, counts->lenses, sizeof(Lens), error);
    view->aperture = items_copy(scene->aperture, counts->aperture, sizeof(float), error);
    return view->motions && view->lenses && view->aperture;
}

static bool volumes_compile(const Scene *scene, SceneArrays *arrays, Error *error) {
    SceneView *view = &arrays->view;
    SceneCounts *counts = &arrays->counts;
    counts->volumes = scene->volumes.count;
    counts->bricks = scene->bricks.count;
    counts->voxels = scene->voxels.count;
    counts->blackbody = scene->blackbody.count;
    Volume *volumes = items_copy(scene->volumes.items, counts->volumes, sizeof *volumes, error);
    view->volumes = volumes;
    view->bricks = items_copy(scene->bricks.items, counts->bricks, sizeof *view->bricks, error);
    view->voxels = items_copy(scene->voxels.items, counts->voxels, sizeof *view->voxels, error);
    view->blackbody = items_copy(scene->blackbody.items, counts->blackbody, sizeof(Rgb), error);
    return volumes && view->bricks && view->voxels && view->blackbody &&
           majorants_build(scene, volumes, arrays, error);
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
    SceneArrays arrays = {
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
    if (!arrays.view.media || !arrays.view.shading.textures || !arrays.view.shading.images ||
        !volumes_compile(scene, &arrays, error) || !optics_copy(scene, &arrays, error)) {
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

static void top_level_free(TopLevel *top) {
    free(top->instances);
    free(top->trees);
    free(top->lights.lights);
    free(top->lights.extents);
    *top = (TopLevel){0};
}

static uint64_t top_level_light_count(const TopLevel *top) {
    uint64_t count = top->lights.count;
    for (size_t i = 0; i < top->instance_count; i++) {
        count += top->trees[top->instances[i].tree].light_count;
    }
    return count;
}

/* `primitives` ends with those of the world's own shapes, and room for the instances. */
static bool fixed_top_compile(const SceneLayout *layout, Primitive *primitives, World *world,
                              Error *error) {
    TopLevel *top = &world->top;
    if (layout->is_movable) {
        world->moving_groups = GROUP_TOP_TREE | (top->emitting_count > 0 ? GROUP_TOP_LIGHTS : 0);
    } else {
        const TreePlan *own = &layout->trees.items[layout->trees.count - 1];
        const double start = clock_seconds();
        if (!top_tree_compile(top, NULL, primitives + own->first_primitive, own->primitive_count,
                              &world->arrays, &world->summary.bounds, error)) {
            return false;
        }
        world->summary.bvh_seconds += clock_seconds() - start;
    }
    return world->moving_groups & GROUP_TOP_LIGHTS ||
           top_lights_compile(top, &top->lights, &world->arrays, error);
}

static bool shapes_compile(const Scene *scene, SceneLayout *layout, World *world, Error *error) {
    SceneArrays *arrays = &world->arrays;
    TopLevel *top = &world->top;
    top->instances = layout->instances.items;
    top->instance_count = layout->instances.count;
    layout->instances.items = NULL;
    Primitive *primitives =
        memory_aligned(layout->primitive_count + top->instance_count, sizeof *primitives, error);
    bool ok = primitives && dim_triangles_find(layout, arrays, error) &&
              geometry_compile(scene, layout, primitives, arrays, error);
    const double start = clock_seconds();
    ok = ok && object_trees_compile(layout, primitives, top, arrays, error);
    world->summary.bvh_seconds = clock_seconds() - start;
    ok = ok && near_lights_compile(scene, layout, top, arrays, error) &&
         fixed_top_compile(layout, primitives, world, error);
    free(primitives);
    const unsigned groups =
        (GROUP_GEOMETRY | GROUP_TOP_TREE | GROUP_TOP_LIGHTS) & ~world->moving_groups;
    if (!ok) {
        scene_arrays_free(arrays, groups);
        return false;
    }
    arrays->view.features =
        world->material_features | scene_features(arrays, groups | GROUP_SHADING);
    world->geometry = scene_part_create(arrays, groups, error);
    return world->geometry != NULL;
}

World *world_compile(const Scene *scene, const WorldOptions *options, Error *error) {
    World *world = memory_zeroed(1, sizeof *world, error);
    SceneLayout layout = {0};
    const bool ok = world &&
                    layout_plan(scene, options->movable, &layout, &world->arrays.counts, error) &&
                    appearance_compile(scene, options->sibling, world, error) &&
                    shapes_compile(scene, &layout, world, error);
    layout_free(&layout);
    if (!ok) {
        world_free(world);
        return NULL;
    }
    world->is_movable = options->movable;
    world->summary.triangles = layout.world_triangles;
    world->summary.instances = scene->instances.count;
    world->summary.lights = top_level_light_count(&world->top);
    if (!world->moving_groups) {
        top_level_free(&world->top);
    }
    return world;
}

void world_free(World *world) {
    if (world) {
        scene_part_release(world->shading);
        scene_part_release(world->geometry);
        scene_part_release(world->environment);
        top_level_free(&world->top);
        free(world);
    }
}

static bool moved_lights_compile(const TopLevel *top, SceneArrays *arrays, Error *error) {
    const LightList *still = &top->lights;
    LightList list;
    bool ok = light_list_reserve(&list, still->count + top->emitting_count, error);
    if (ok) {
        memcpy(list.lights, still->lights, still->count * sizeof *list.lights);
        memcpy(list.extents, still->extents, still->count * sizeof *list.extents);
        list.count = still->count;
        ok = top_lights_compile(top, &list, arrays, error);
    }
    free(list.lights);
    free(list.extents);
    return ok;
}

static bool moved_top_compile(const World *world, const Affine *transforms, SceneArrays *arrays,
                              SceneSummary *summary, Error *error) {
    if (transforms && !world->is_movable) {
        return error_set(error, STATUS_BAD_INPUT, "only the instances of a movable world can move");
    }
    if (!world->moving_groups) {
        return true;
    }
    const TopLevel *top = &world->top;
    const double start = clock_seconds();
    Primitive *primitives = memory_aligned(top->instance_count, sizeof *primitives, error);
    const bool ok = primitives && top_tree_compile(top, transforms, primitives, 0, arrays,
                                                   &summary->bounds, error);
    free(primitives);
    summary->bvh_seconds += clock_seconds() - start;
    return ok &&
           (!(world->moving_groups & GROUP_TOP_LIGHTS) || moved_lights_compile(top, arrays, error));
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
    summary->lights += counts->lights.far + !rgb_is_black(arrays->view.lights.sky);
    summary->bvh_nodes = counts->nodes + counts->object_nodes;
    for (int i = 0; i < SCENE_PART_COUNT; i++) {
        summary->bytes += scene_part_bytes(placed->parts[i]);
    }
}

bool world_place(const World *world, const PlacementOptions *options, PlacedWorld *placed,
                 Error *error) {
    *placed = (PlacedWorld){0};
    SceneArrays arrays = world->arrays;
    SceneSummary summary = world->summary;
    const unsigned groups = GROUP_PLACEMENT | world->moving_groups;
    if (!moved_top_compile(world, options->transforms, &arrays, &summary, error) ||
        !far_lights_compile(options, world->environment, &arrays, error)) {
        scene_arrays_free(&arrays, groups);
        return false;
    }
    ScenePart *placement = scene_part_create(&arrays, groups, error);
    if (!placement) {
        return false;
    }
    ScenePart *environment = environment_shown(world, options);
    scene_part_lend(environment, &arrays);
    arrays.view.features |= scene_features(&arrays, groups);
    scene_arrays_set_lengths(&arrays);
    *placed = (PlacedWorld){
        .parts = {[SCENE_PART_SHADING] = scene_part_retain(world->shading),
                  [SCENE_PART_GEOMETRY] = scene_part_retain(world->geometry),
                  [SCENE_PART_ENVIRONMENT] = scene_part_retain(environment),
                  [SCENE_PART_PLACEMENT] = placement},
        .host = arrays.view,
        .summary = summary,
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
