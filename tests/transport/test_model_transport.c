/* What transport does for models alone, and that no mask of features changes a bit. It runs on the
 * CPU, or given `cuda` on a GPU, where a wider mask chooses another variant of the kernel. */
#include <stdio.h>

#include "api/view.h"
#include "device/frames.h"

enum {
    SIDE = 24
};

/* Every mesh is a square of side 2 in the plane y = 0. The last has normals that lean outwards
 * along x, as those of an octagonal column do. */
#define SQUARE(material)                                                                           \
    "{'primitives':[{'attributes':{'POSITION':0},'indices':2,'material':" #material "}]},"
#define MATT "'extensions':{'KHR_materials_specular':{'specularFactor':0}}"
#define GLASS "'extensions':{'KHR_materials_transmission':{'transmissionFactor':1}}"
#define GEM                                                                                        \
    "'extensions':{'KHR_materials_transmission':{'transmissionFactor':1},"                         \
    "'KHR_materials_volume':{'thicknessFactor':1},'KHR_materials_dispersion':{'dispersion':1}}"
#define PBR(fields) "{'pbrMetallicRoughness':{'metallicFactor':0" fields "},"

static const char parts[] =
    "'asset':{'version':'2.0'},'scene':0,"
    "'buffers':[{'byteLength':108,'uri':'data:application/octet-stream;base64,"
    "AACAvwAAAAAAAIC/AACAvwAAAAAAAIA/AACAPwAAAAAAAIA/AACAPwAAAAAAAIC/Fe/Dvl6D"
    "bD8AAAAAFe/Dvl6DbD8AAAAAFe/DPl6DbD8AAAAAFe/DPl6DbD8AAAAAAAABAAIAAAACAAMA"
    "'}],'bufferViews':[{'buffer':0,'byteLength':108}],'accessors':["
    "{'bufferView':0,'componentType':5126,'count':4,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':48,'componentType':5126,'count':4,'type':'VEC3'},"
    "{'bufferView':0,'byteOffset':96,'componentType':5123,'count':6,'type':'SCALAR'}],"
    "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional','intensity':3.14159265}]}"
    "},"
    "'materials':[" PBR(",'baseColorFactor':[0.5,0.5,0.5,1]") MATT "}," PBR(",'roughnessFactor':0")
        GLASS "}," PBR(",'baseColorFactor':[0.5,0.5,0.5,0.5]") MATT
    ",'alphaMode':'BLEND'}," PBR(",'baseColorFactor':[0,0,0,1]") MATT
    ",'emissiveFactor':[1,1,1]}," PBR(",'roughnessFactor':0") GEM
    "}],"
    "'meshes':[" SQUARE(0) SQUARE(1) SQUARE(2) SQUARE(3) SQUARE(
        4) "{'primitives':[{'attributes':{'POSITION':0,'NORMAL':1},'indices':2,'material':0}]}]";

#define GREY "0"
#define PANE "1"
#define VEIL "2"
#define GLOW "3"
#define PRISM "4"
#define ROUND "5"
#define NODE(mesh, height) "{'mesh':" mesh ",'translation':[0," #height ",0]},"
#define WIDE(mesh, height) "{'mesh':" mesh ",'translation':[0," #height ",0],'scale':[50,1,50]},"
#define SUN(rotation)                                                                              \
    "{'extensions':{'KHR_lights_punctual':{'light':0}},'rotation':[" rotation "]},"
#define OVERHEAD "-0.70710678,0,0,0.70710678"

/* Seen from straight above. */
typedef struct Shot {
    const char *nodes; /* Each ends in a comma. */
    float sky;
    double eye_x, half_width;
    TesseraFloor floor;
} Shot;

static TesseraContext *context;

static const char *model_write(const char *nodes) {
    char roots[64] = "0", text[8192];
    size_t count = 0;
    for (const char *end = nodes; (end = strstr(end, "]},")); end++) {
        const size_t used = strlen(roots);
        assert_true(snprintf(roots + used, sizeof roots - used, ",%zu", ++count) > 0);
    }
    assert_true(snprintf(text, sizeof text, "{%s,'nodes':[%s{}],'scenes':[{'nodes':[%s]}]}", parts,
                         nodes, roots) < (int)sizeof text);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    return scratch_write_text("model.gltf", text);
}

static TesseraView *shot_view(Shot shot) {
    const double look_at[] = {shot.eye_x, 100, 0, shot.eye_x, 0, 0, 0, 0, -1};
    const TesseraWorldDesc world_desc = {sizeof world_desc, .floor = shot.floor};
    const TesseraViewDesc desc = {sizeof desc,
                                  .width = SIDE,
                                  .height = SIDE,
                                  .look_at = look_at,
                                  .fov = (float)(atan(shot.half_width / 100) * 360 / M_PI),
                                  .has_sky = true,
                                  .sky = shot.sky};
    Error error;
    TesseraScene *scene = tessera_scene_load(context, model_write(shot.nodes), NULL, &error);
    TesseraWorld *world = scene ? tessera_world_create(scene, &world_desc, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, &desc, &error) : NULL;
    assert_succeeds(view != NULL, &error);
    tessera_world_release(world);
    tessera_scene_release(scene);
    return view;
}

typedef struct Spread {
    double least, mean, most;
} Spread;

static Spread spread_of(Shot shot, TesseraFrameDesc desc, int channel) {
    TesseraView *view = shot_view(shot);
    Image image = frames_render(view, desc);
    Spread spread = {INFINITY, 0, -INFINITY};
    for (int i = 0; i < SIDE * SIDE; i++) {
        const double value = image.values[i * image.channels + channel];
        spread = (Spread){fmin(spread.least, value), spread.mean + value / (SIDE * SIDE),
                          fmax(spread.most, value)};
    }
    image_free(&image);
    tessera_view_release(view);
    return spread;
}

static const TesseraFrameDesc raw = {.spp = 64, .no_denoise = true};
static const TesseraFrameDesc raw_alpha = {.spp = 64, .no_denoise = true, .transparent = true};

static double mean_light(const char *nodes, float sky) {
    return spread_of((Shot){.nodes = nodes, .sky = sky, .half_width = 0.5}, raw, 1).mean;
}

static void a_pane_lets_the_sun_through(void **state) {
    (void)state;
    /* In and out through 96%, with 8.57% of diffuse light sent back down. */
    assert_near(mean_light(WIDE(GREY, 0) WIDE(PANE, 0.5) SUN(OVERHEAD), 0),
                0.5 * 0.96 * 0.96 / (1 - 0.0857 * 0.5), 0.01);
}

static void light_that_rays_can_find_through_a_pane_counts_once(void **state) {
    (void)state;
    /* The lamp faces down and fills the sky, and the eye sees through its back. */
    const char *lamp = WIDE(GREY, 0)
        WIDE(PANE, 0.5) "{'mesh':" GLOW
                        ",'translation':[0,1,0],'rotation':[1,0,0,0],'scale':[50,1,50]},";
    const double under_sky = mean_light(WIDE(GREY, 0) WIDE(PANE, 0.5), 1) - 0.04;
    assert_near(under_sky, 0.96 * 0.5 * (1 - 0.0857) / (1 - 0.0857 * 0.5), 0.01);
    assert_near(mean_light(lamp, 0) - 0.04, under_sky, 0.01);
}

static void a_facet_does_not_shadow_itself(void **state) {
    (void)state;
    /* The sun is 5 degrees under the facet, and at x = 0.7 the normal leans 16.2 towards it. */
    const Shot shot = {NODE(ROUND, 0) SUN("0.03084356,0.70643377,-0.03084356,0.70643377"),
                       .eye_x = 0.7, .half_width = 0.02};
    assert_near(spread_of(shot, raw, 1).mean, 0.5 * sin((16.17 - 5) * M_PI / 180), 0.003);
}

static void blended_layers_cover_a_pixel_without_noise(void **state) {
    (void)state;
    const Shot layers = {NODE(VEIL, 0) NODE(VEIL, 0.1) NODE(VEIL, 0.2), .sky = 1,
                         .half_width = 0.5};
    const Spread alpha = spread_of(layers, raw_alpha, 3);
    assert_near(alpha.least, 0.875, 1e-6);
    assert_near(alpha.most, 0.875, 1e-6);
    /* A decal in the very plane of a wall leaves no hole in it, whichever is met first. */
    const char *const decals[] = {NODE(VEIL, 0) NODE(GREY, 0), NODE(GREY, 0) NODE(VEIL, 0)};
    for (size_t i = 0; i < COUNT_OF(decals); i++) {
        assert_near(spread_of((Shot){decals[i], .half_width = 0.5}, raw_alpha, 3).least, 1, 0);
    }
}

static void glass_shows_the_background_if_asked(void **state) {
    (void)state;
    const Shot pane = {NODE(PANE, 0), .sky = 1, .half_width = 0.5};
    assert_near(spread_of(pane, raw_alpha, 3).least, 1, 0);
    const TesseraFrameDesc through = {.spp = 64, .transparent = true, .see_through = true};
    const Spread alpha = spread_of(pane, through, 3);
    assert_near(alpha.mean, 0.04, 0.003);
    assert_true(alpha.most - alpha.least < 1.0 / 32); /* One sample of each half. */
}

static void dispersive_glass_shows_the_background_too(void **state) {
    (void)state;
    const Shot prism = {NODE(PRISM, 0), .sky = 1, .half_width = 0.5};
    const TesseraFrameDesc through = {.spp = 64, .transparent = true, .see_through = true};
    assert_near(spread_of(prism, through, 3).mean, 0.04, 0.005);
}

static void the_floor_shows_its_shadow_and_nothing_else(void **state) {
    (void)state;
    Shot shot = {NODE(GREY, 0) NODE(GREY, 1), .sky = 1, .eye_x = 1.15, .half_width = 0.05,
                 .floor = TESSERA_FLOOR_SHADOW};
    const Spread noisy = spread_of(shot, raw_alpha, 3);
    const Spread clean = spread_of(shot, (TesseraFrameDesc){.spp = 64}, 3);
    assert_in_range(100 * noisy.mean, 5, 40);
    assert_near(clean.mean, noisy.mean, 0.015);
    assert_true(clean.most - clean.least < 0.5 * (noisy.most - noisy.least));
    assert_near(spread_of(shot, raw_alpha, 1).most, 0, 0);
    shot.eye_x = 3;
    assert_near(spread_of(shot, (TesseraFrameDesc){.spp = 4}, 3).most, 0, 0);
}

static void the_suns_shadow_is_whole_however_long(void **state) {
    (void)state;
    /* It shines along +x from 10 degrees up. */
    const Shot shot = {NODE(GREY, 0) NODE(VEIL, 1)
                           SUN("-0.06162842,-0.70441603,-0.06162842,0.70441603"),
                       .eye_x = 5.67, .half_width = 0.5, .floor = TESSERA_FLOOR_SHADOW};
    assert_near(spread_of(shot, raw_alpha, 3).mean, 0.5, 0.03);
}

/* Each further bit by itself, and then all of them. */
static void check_wider_masks(TesseraView *view, TesseraFrameDesc desc) {
    Features *features = &view->view.placed.host.features;
    const Features exact = *features;
    desc.spp = 2;
    desc.no_denoise = true;
    Image expected = frames_render(view, desc);
    for (uint64_t bit = 1; bit <= FEATURES_ALL + 1U; bit *= 2) {
        *features = bit > FEATURES_ALL ? FEATURES_ALL : exact | (Features)bit;
        Image image = frames_render(view, desc);
        assert_memory_equal(image.values, expected.values,
                            sizeof(float) * SIDE * SIDE * image.channels);
        image_free(&image);
    }
    image_free(&expected);
    tessera_view_release(view);
}

static void a_wider_mask_changes_no_bit(void **state) {
    (void)state;
    const char *const bundled[] = {"cornell-box.pbrt", "many-lights.pbrt", "materials.pbrt"};
    for (size_t i = 0; i < COUNT_OF(bundled); i++) {
        check_wider_masks(frames_view(context, frames_bundled(bundled[i]), SIDE, SIDE), raw);
    }
    const char *textured = TESSERA_SOURCE_DIR "/tests/fuzz/inputs/gltf/seed-texture.glb";
    check_wider_masks(frames_view(context, textured, SIDE, SIDE), raw);
    const char *patterns = TESSERA_SOURCE_DIR "/tests/pbrt/assets/patterns.pbrt";
    check_wider_masks(frames_view(context, patterns, SIDE, SIDE), raw);
    Shot shot = {NODE(ROUND, 0) NODE(PANE, 0.5) NODE(VEIL, 1) NODE(GLOW, -1) SUN(OVERHEAD),
                 .sky = 1, .half_width = 2};
    check_wider_masks(shot_view(shot), raw);
    shot.floor = TESSERA_FLOOR_SHADOW;
    check_wider_masks(shot_view(shot),
                      (TesseraFrameDesc){.transparent = true, .see_through = true});
}

/* How far from straight the edges of a strip across the picture are, as a display would show it. */
static double raggedness(const Image *image) {
    double heights[SIDE] = {0}, sum = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        heights[i % SIDE] += fmin(image->values[i * 3 + 1], 1);
    }
    for (int x = 1; x < SIDE - 1; x++) {
        sum += pow(heights[x - 1] - 2 * heights[x] + heights[x + 1], 2);
    }
    return sqrt(sum);
}

static void a_bright_lamp_has_a_smoother_edge_after_the_filter(void **state) {
    (void)state;
    const char *path = scratch_write_text(
        "lamp.pbrt",
        "LookAt 0 0 5 0 0 0 0.3 1 0 Camera \"perspective\" \"float fov\" 20 WorldBegin "
        "LightSource \"distant\" Translate 0 0 -1 Shape \"disk\" \"float radius\" 9 "
        "Translate 0 0 1 AreaLightSource \"diffuse\" \"rgb L\" [40 40 40] "
        "Shape \"trianglemesh\" \"point3 P\" [-9 -0.2 0 9 -0.2 0 0 0.2 0]");
    TesseraView *view = frames_view(context, path, SIDE, SIDE);
    Image noisy = frames_render(view, (TesseraFrameDesc){.spp = 16, .no_denoise = true});
    Image clean = frames_render(view, (TesseraFrameDesc){.spp = 16});
    assert_true(raggedness(&clean) < 0.8 * raggedness(&noisy));
    image_free(&noisy);
    image_free(&clean);
    tessera_view_release(view);
}

int main(int argc, char **argv) {
    const TesseraDeviceKind device = frames_device(argc, argv);
    if (device == TESSERA_DEVICE_CUDA && frames_lack_gpu()) {
        return TEST_SKIPPED;
    }
    context = frames_context(device);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pane_lets_the_sun_through),
        cmocka_unit_test(light_that_rays_can_find_through_a_pane_counts_once),
        cmocka_unit_test(a_facet_does_not_shadow_itself),
        cmocka_unit_test(blended_layers_cover_a_pixel_without_noise),
        cmocka_unit_test(glass_shows_the_background_if_asked),
        cmocka_unit_test(dispersive_glass_shows_the_background_too),
        cmocka_unit_test(the_floor_shows_its_shadow_and_nothing_else),
        cmocka_unit_test(the_suns_shadow_is_whole_however_long),
        cmocka_unit_test(a_wider_mask_changes_no_bit),
        cmocka_unit_test(a_bright_lamp_has_a_smoother_edge_after_the_filter),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    tessera_context_release(context);
    return failures;
}
