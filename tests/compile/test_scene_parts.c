/* What each part of a placed world holds, what views share, and what a device is sent. */
#include "transport/world.h"

#include "kernel/geometry/traverse.h"

enum {
    MAP_WIDTH = 256,
    MAP_HEIGHT = 128,
    MAP_BYTES = 4 * sizeof(float) * MAP_WIDTH * MAP_HEIGHT,
};

static const char BALL[] = "Texture \"t\" \"spectrum\" \"checkerboard\"\n"
                           "Material \"diffuse\" \"texture reflectance\" \"t\" Shape \"sphere\"\n"
                           "Translate 0 3 0 AreaLightSource \"diffuse\" Shape \"disk\"\n";

static const Ray AT_THE_BALL = {.origin = {0.2f, 0.1f, -4.0f}, .direction = {0.0f, 0.0f, 1.0f}};

/* Dim, with a bright patch. */
static TextureImage map_make(float brightness) {
    float *texels = malloc(MAP_BYTES);
    assert_non_null(texels);
    for (int i = 0; i < 4 * MAP_WIDTH * MAP_HEIGHT; i++) {
        texels[i] = brightness * (i / 4 % MAP_WIDTH < 20 ? 8.0f : 0.25f);
    }
    return (TextureImage){texels, MAP_WIDTH, MAP_HEIGHT, TEXEL_RGBA_FLOAT};
}

static LightSource map_source(float strength) {
    return (LightSource){
        .kind = SOURCE_LAT_LONG, .strength = rgb_grey(strength), .to_world = affine_identity()};
}

static Scene ball_under_a_map(float brightness) {
    Scene scene = scene_printed("%s", BALL);
    Error error;
    assert_succeeds(array_push(&scene.images, map_make(brightness), &error) &&
                        array_push(&scene.sources, map_source(1.0f), &error),
                    &error);
    return scene;
}

static World *compiled(const Scene *scene, const World *sibling) {
    Error error;
    World *world = world_compile(scene, &(WorldOptions){.sibling = sibling}, &error);
    assert_succeeds(world != NULL, &error);
    return world;
}

static PlacedWorld placed_under(const World *world, LightSource source, ScenePart *environment) {
    const PlacementOptions options = {
        .sources = &source, .source_count = 1, .environment = environment};
    PlacedWorld placed;
    Error error;
    assert_succeeds(world_place(world, &options, &placed, &error), &error);
    return placed;
}

static float seen(const SceneView *view) {
    return specimen_radiance(&(Specimen){.scene = scene_empty(), .view = view}, AT_THE_BALL, 256).g;
}

typedef struct Copies {
    ARRAY(void *) blocks;
    size_t bytes;
} Copies;

static const void *copy_on_host(void *context, const void *bytes, size_t size, Error *error) {
    Copies *copies = context;
    assert_true(size > 0);
    void *block = memory_aligned(size, 1, error);
    assert_succeeds(block && array_push(&copies->blocks, block, error), error);
    copies->bytes += (size + 255) / 256 * 256;
    return memcpy(block, bytes, size);
}

static void a_copy_of_the_parts_needs_nothing_else(void **state) {
    (void)state;
    Specimen ball = specimen_compile(ball_under_a_map(1.0f));
    const float expected = seen(ball.view);
    SceneView view = *ball.view;
    Copies copies = {0};
    for (int i = SCENE_PART_COUNT; i-- > 0;) {
        SceneView copied = {0};
        Error error;
        assert_succeeds(
            scene_part_copy(ball.placed->parts[i], copy_on_host, &copies, &copied, &error), &error);
        scene_part_bind(ball.placed->parts[i], &copied, &view);
    }
    assert_int_equal(copies.bytes, ball.placed->summary.bytes);
#define ASSERT_MOVED(path, Type, name, group)                                                      \
    assert_true(!view.path name || view.path name != ball.view->path name);
    SCENE_ARRAYS(ASSERT_MOVED)
    specimen_free(&ball);
    assert_true(expected > 0.0f && seen(&view) == expected);
    for (size_t i = 0; i < copies.blocks.count; i++) {
        free(copies.blocks.items[i]);
    }
    array_free(&copies.blocks);
}

static void a_lone_map_lights_as_the_scenes_own_would(void **state) {
    (void)state;
    Specimen own = specimen_compile(ball_under_a_map(2.0f));
    Scene scene = ball_under_a_map(0.1f);
    World *world = compiled(&scene, NULL);
    Error error;
    ScenePart *lone = environment_compile(map_make(2.0f), SOURCE_LAT_LONG, 1.0f, &error);
    assert_succeeds(lone != NULL, &error);
    PlacedWorld replaced = placed_under(world, map_source(1.0f), lone);
    PlacedWorld scaled = placed_under(world, map_source(20.0f), NULL);
    assert_ptr_equal(replaced.parts[SCENE_PART_ENVIRONMENT], lone);
    assert_ptr_equal(replaced.parts[SCENE_PART_GEOMETRY], scaled.parts[SCENE_PART_GEOMETRY]);
    scene_part_release(lone);
    world_free(world);

    assert_true(seen(&replaced.host) == seen(own.view));
    assert_near(seen(&scaled.host), seen(own.view), 1e-3);
    assert_int_equal(replaced.summary.bytes, own.placed->summary.bytes);
    placed_world_release(&replaced);
    placed_world_release(&scaled);
    scene_free(&scene);
    specimen_free(&own);
}

static void a_map_that_is_not_shown_is_in_no_part(void **state) {
    (void)state;
    Scene scene = ball_under_a_map(1.0f);
    World *world = compiled(&scene, NULL);
    PlacedWorld placed =
        placed_under(world, (LightSource){.kind = SOURCE_SKY, .strength = rgb_grey(1.0f)}, NULL);
    assert_null(placed.parts[SCENE_PART_ENVIRONMENT]);
    assert_true(placed.summary.bytes < MAP_BYTES / 4);
    placed_world_release(&placed);

    LightSource stranger = map_source(1.0f);
    stranger.image = 7;
    Error error;
    assert_false(world_place(world, &(PlacementOptions){.sources = &stranger, .source_count = 1},
                             &placed, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    world_free(world);
    scene_free(&scene);
}

static void count_release(void *count) {
    ++*(int *)count;
}

static void siblings_share_their_shading_until_the_last_goes(void **state) {
    (void)state;
    Scene scene = ball_under_a_map(1.0f);
    World *first = compiled(&scene, NULL);
    World *second = compiled(&scene, first);
    PlacedWorld a = placed_under(first, map_source(1.0f), NULL);
    PlacedWorld b = placed_under(second, map_source(1.0f), NULL);
    assert_ptr_equal(a.parts[SCENE_PART_SHADING], b.parts[SCENE_PART_SHADING]);
    assert_ptr_equal(a.parts[SCENE_PART_ENVIRONMENT], b.parts[SCENE_PART_ENVIRONMENT]);
    assert_int_equal(a.host.features, b.host.features);

    int releases = 0;
    PartResidence *residence = scene_part_residence(a.parts[SCENE_PART_SHADING]);
    residence->copy = &releases;
    residence->release = count_release;
    PlacedWorld shared = placed_world_share(&b);
    world_free(first);
    world_free(second);
    placed_world_release(&a);
    placed_world_release(&b);
    assert_int_equal(releases, 0);
    placed_world_release(&shared);
    assert_int_equal(releases, 1);
    scene_free(&scene);
}

static void a_shape_with_no_label_gets_one_of_its_own(void **state) {
    (void)state;
    Scene scene = scene_printed("Shape \"sphere\" Shape \"disk\" Shape \"cylinder\"");
    scene.shapes.items[0].label = scene.shapes.items[2].label = 0;
    scene.shapes.items[1].label = 9;
    Specimen three = specimen_compile(scene);
    assert_int_equal(three.view->surfaces[0].label, 10);
    assert_int_equal(three.view->surfaces[1].label, 9);
    assert_int_equal(three.view->surfaces[2].label, 12);
    specimen_free(&three);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_of_the_parts_needs_nothing_else),
        cmocka_unit_test(a_lone_map_lights_as_the_scenes_own_would),
        cmocka_unit_test(a_map_that_is_not_shown_is_in_no_part),
        cmocka_unit_test(siblings_share_their_shading_until_the_last_goes),
        cmocka_unit_test(a_shape_with_no_label_gets_one_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
