/* Scenes from arrays: what each field means, by formula, and that bad ones change nothing. */
#include <math.h>
#include <string.h>

#include "host.h"

/* A square that faces +z, and just fills the frame of `shoot`. */
static const float CORNERS[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3};
static const float UVS[] = {0, 1, 1, 1, 1, 0, 0, 0};
static const TesseraMeshDesc SQUARE = {sizeof SQUARE, 4, 2, CORNERS, INDICES, .uvs = UVS};

enum {
    NEAR = SIDE / 4,
    MIDDLE = SIDE / 2,
    FAR = SIDE - NEAR,
};

typedef struct Fixture {
    TesseraContext *context;
    TesseraScene *scene;
    TesseraFrame *frame;
    TesseraError error;
} Fixture;

static int begin(void **state) {
    Fixture *fixture = *state = test_calloc(1, sizeof *fixture);
    fixture->context = host_context(NULL);
    fixture->scene = tessera_scene_create(fixture->context, NULL);
    return fixture->scene == NULL;
}

static int end(void **state) {
    Fixture *fixture = *state;
    tessera_frame_release(fixture->frame);
    tessera_scene_release(fixture->scene);
    tessera_context_release(fixture->context);
    test_free(fixture);
    return 0;
}

/* Each adds what its designated initialisers describe. */
#define add(kind, Desc, ...)                                                                       \
    tessera_scene_add_##kind(fixture->scene, &(Desc){.size = sizeof(Desc), __VA_ARGS__},           \
                             &fixture->error)
#define add_image(...) add(image, TesseraImageDesc, __VA_ARGS__)
#define add_material(...) add(material, TesseraMaterialDesc, __VA_ARGS__)
#define add_mesh(...) add(mesh, TesseraMeshDesc, __VA_ARGS__)
#define add_instance(...) add(instance, TesseraInstanceDesc, __VA_ARGS__)
#define add_light(...) add(light, TesseraLightDesc, __VA_ARGS__)

static TesseraId add_square(Fixture *fixture, TesseraId material, const float *transform) {
    TesseraMeshDesc desc = SQUARE;
    desc.material = material;
    const TesseraId mesh = tessera_scene_add_mesh(fixture->scene, &desc, &fixture->error);
    const TesseraId instance = mesh ? add_instance(.mesh = mesh, .transform = transform) : 0;
    assert_made(instance, &fixture->error);
    return instance;
}

/* From (0, 0, 1), under a uniform sky. */
static void shoot(Fixture *fixture, float sky, const float *transforms) {
    const TesseraViewDesc view_desc = {
        .size = sizeof view_desc,
        .width = SIDE,
        .height = SIDE,
        .look_at = (double[]){0, 0, 1, 0, 0, 0, 0, 1, 0},
        .fov = 90,
        .has_sky = true,
        .sky = sky,
        .transforms = transforms,
        .transform_count = transforms ? tessera_scene_info(fixture->scene)->instances : 0};
    const TesseraFrameDesc desc = {.size = sizeof desc,
                                   .spp = 128,
                                   .no_denoise = true,
                                   .layers = TESSERA_LAYER_BIT(TESSERA_LAYER_OBJECT) |
                                             TESSERA_LAYER_BIT(TESSERA_LAYER_MATERIAL) |
                                             TESSERA_LAYER_BIT(TESSERA_LAYER_NORMAL) |
                                             TESSERA_LAYER_BIT(TESSERA_LAYER_DEPTH)};
    TesseraView *view = host_view(fixture->scene, &view_desc, &fixture->error);
    tessera_frame_release(fixture->frame);
    fixture->frame = view ? tessera_frame_submit(view, &desc, &fixture->error) : NULL;
    tessera_view_release(view);
    assert_made(fixture->frame, &fixture->error);
}

static const float *pixel(Fixture *fixture, TesseraLayer layer, int x, int y) {
    TesseraPixels pixels;
    assert_made(tessera_frame_pixels(fixture->frame, layer, &pixels, &fixture->error),
                &fixture->error);
    return pixels.values + (size_t)(y * pixels.width + x) * pixels.channels;
}

static void assert_colour(Fixture *fixture, int x, int y, float r, float g, float b) {
    const float *colour = pixel(fixture, TESSERA_LAYER_COLOR, x, y);
    const float tolerance = 0.002f + 0.04f * fmaxf(r, fmaxf(g, b));
    assert_float_equal(colour[0], r, tolerance);
    assert_float_equal(colour[1], g, tolerance);
    assert_float_equal(colour[2], b, tolerance);
}

static void an_image_lies_top_row_first_and_its_bytes_are_srgb(void **state) {
    Fixture *fixture = *state;
    uint8_t quarters[8][8][3];
    for (int i = 0; i < 64; i++) {
        memcpy(quarters[i / 8][i % 8], (uint8_t[]){i / 8 < 4 ? 255 : 0, i % 8 < 4 ? 0 : 128, 0}, 3);
    }
    const TesseraId image = add_image(8, 8, 3, TESSERA_PIXELS_UINT8, quarters);
    add_square(fixture, add_material(.emission = {2, 2, 2}, .emission_image = image), NULL);
    memset(quarters, 0, sizeof quarters);
    shoot(fixture, 0, NULL);
    assert_colour(fixture, NEAR, NEAR, 2, 0, 0);
    assert_colour(fixture, FAR, NEAR, 2, 2 * 0.2159f, 0);
    assert_colour(fixture, NEAR, FAR, 0, 0, 0);
}

static void float_images_are_linear_and_a_factor_left_out_is_white(void **state) {
    Fixture *fixture = *state;
    const TesseraId image = add_image(1, 1, 1, TESSERA_PIXELS_FLOAT, (float[]){0.5f});
    add_square(fixture, add_material(.emission_image = image), NULL);
    shoot(fixture, 0, NULL);
    assert_colour(fixture, MIDDLE, MIDDLE, 0.5f, 0.5f, 0.5f);
}

static void alpha_and_transparency_let_rays_pass(void **state) {
    Fixture *fixture = *state;
    const TesseraId image = add_image(1, 1, 4, TESSERA_PIXELS_FLOAT, (float[]){0, 0, 0, 0.5f});
    add_square(fixture, add_material(.base_color_image = image, .ior = 1, .transparency = 0.5f),
               NULL);
    shoot(fixture, 1, NULL);
    double sum = 0;
    for (int i = 0; i < 64; i++) {
        sum += *pixel(fixture, TESSERA_LAYER_COLOR, 8 + i % 8, 8 + i / 8);
    }
    assert_float_equal(sum / 64, 0.75f, 0.02f);
}

static void a_mirror_takes_its_colour_and_its_vertices(void **state) {
    Fixture *fixture = *state;
    const float colours[] = {1, 0.5f, 1, 1, 0.5f, 1, 1, 0.5f, 1, 1, 0.5f, 1};
    const TesseraId metal = add_material(.base_color = {0.8f, 0.8f, 0.2f}, .metallic = 1);
    const TesseraId painted =
        add_mesh(4, 2, CORNERS, INDICES, .colors = colours, .material = metal);
    assert_true(
        add_instance(.mesh = painted, .transform = (float[]){1, 0, 0, -1, 0, 1, 0, 0, 0, 0, 1, 0}));
    add_square(fixture, metal, (float[]){1, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0});
    shoot(fixture, 1, NULL);
    assert_colour(fixture, NEAR, MIDDLE, 0.8f, 0.4f, 0.2f);
    assert_colour(fixture, FAR, MIDDLE, 0.8f, 0.8f, 0.2f);
}

static void given_normals_shade_the_mesh(void **state) {
    Fixture *fixture = *state;
    const float normals[] = {3, 0, 4, 3, 0, 4, 3, 0, 4, 3, 0, 4};
    assert_true(add_instance(.mesh = add_mesh(4, 2, CORNERS, INDICES, normals)));
    shoot(fixture, 1, NULL);
    const float *normal = pixel(fixture, TESSERA_LAYER_NORMAL, MIDDLE, MIDDLE);
    assert_float_equal(normal[0], 0.6f, 0.01f);
    assert_float_equal(normal[1], -0.8f, 0.01f); /* The layer's world has z up. */
}

/* The default material reflects half, so its radiance is the irradiance over 2 pi. */
static void lights_have_their_units(void **state) {
    Fixture *fixture = *state;
    const float turn = 2 * (float)M_PI;
    add_square(fixture, 0, NULL);
    assert_true(add_light(TESSERA_LIGHT_DISTANT, {turn, 0, 0}, .direction = {0, -4, -3}));
    assert_true(add_light(TESSERA_LIGHT_POINT, {0, 100 * turn, 0}, {0, 0, 10}));
    assert_true(add_light(TESSERA_LIGHT_SPOT, {0, 0, 100 * turn}, {0, 0, 10}, {0, 0, -2}, 2, 2.5f));
    shoot(fixture, 0, NULL);
    assert_colour(fixture, MIDDLE, MIDDLE, 0.6f, 1, 1);
    assert_colour(fixture, 3, 3, 0.6f, 0.985f, 0);
}

static void ids_number_the_layers_and_order_a_views_transforms(void **state) {
    Fixture *fixture = *state;
    const float left_then_right[] = {1, 0, 0, -1, 0, 1, 0, 0, 0, 0, 1, 0,
                                     1, 0, 0, 1,  0, 1, 0, 0, 0, 0, 1, -0.5f};
    assert_int_equal(add_square(fixture, 0, left_then_right + 12), 1);
    assert_int_equal(add_material(.name = "first"), 1);
    assert_int_equal(add_square(fixture, add_material(.name = "second"), left_then_right), 2);
    shoot(fixture, 1, NULL);
    assert_int_equal(*pixel(fixture, TESSERA_LAYER_OBJECT, NEAR, MIDDLE), 2);
    assert_int_equal(*pixel(fixture, TESSERA_LAYER_MATERIAL, NEAR, MIDDLE), 2);
    assert_int_equal(*pixel(fixture, TESSERA_LAYER_MATERIAL, FAR, MIDDLE), 3);
    assert_colour(fixture, NEAR, MIDDLE, 0.04f, 0.04f, 0.04f);
    shoot(fixture, 1, left_then_right);
    assert_int_equal(*pixel(fixture, TESSERA_LAYER_OBJECT, NEAR, MIDDLE), 1);
    assert_int_equal(*pixel(fixture, TESSERA_LAYER_OBJECT, FAR, MIDDLE), 2);
    assert_float_equal(*pixel(fixture, TESSERA_LAYER_DEPTH, FAR, MIDDLE), 1.5f, 1e-4f);
}

#define assert_refused(added, named)                                                               \
    do {                                                                                           \
        fixture->error = (TesseraError){0};                                                        \
        assert_false(added);                                                                       \
        assert_int_equal(fixture->error.status, TESSERA_BAD_INPUT);                                \
        assert_string_equal(fixture->error.field, named);                                          \
    } while (0)

static void add_bad_images_and_materials(Fixture *fixture) {
    assert_refused(add_image(0, 1, 1, .pixels = CORNERS), "width");
    assert_refused(add_image(1, -1, 1, .pixels = CORNERS), "width");
    assert_refused(add_image(32768, 32768, 1, .pixels = CORNERS), "width");
    assert_refused(add_image(1, 1, 2, .pixels = UVS), "channels");
    assert_refused(add_image(1, 1, 1, 7, UVS), "type");
    assert_refused(add_image(1, 1, 1, .pixels = NULL), "pixels");
    assert_refused(add_image(1, 1, 1, .pixels = (float[]){NAN}), "pixels");
    assert_refused(add_material(.base_color = {0, 2, 0}), "base_color");
    assert_refused(add_material(.metallic = -1), "metallic");
    assert_refused(add_material(.roughness = NAN), "roughness");
    assert_refused(add_material(.transmission = 2), "transmission");
    assert_refused(add_material(.ior = 0.5f), "ior");
    assert_refused(add_material(.emission = {INFINITY}), "emission");
    assert_refused(add_material(.transparency = 2), "transparency");
    assert_refused(add_material(.base_color_image = 1), "base_color_image");
    assert_refused(add_material(.metallic_roughness_image = 1), "metallic_roughness_image");
    assert_refused(add_material(.normal_image = 1), "normal_image");
    assert_refused(add_material(.emission_image = UINT32_MAX), "emission_image");
}

static void add_bad_geometry_and_lights(Fixture *fixture) {
    const float holed[12] = {[7] = NAN};
    assert_refused(tessera_scene_add_mesh(fixture->scene, NULL, &fixture->error), "vertex_count");
    assert_refused(add_mesh(SIZE_MAX, 2, CORNERS, INDICES, NULL), "vertex_count");
    assert_refused(add_mesh(4, SIZE_MAX / 3 + 2, CORNERS, INDICES, NULL), "triangle_count");
    assert_refused(add_mesh(4, 100000000 - 1, CORNERS, INDICES, NULL), "triangle_count");
    assert_refused(add_mesh(4, 2, .indices = INDICES), "positions");
    assert_refused(add_mesh(4, 2, .positions = CORNERS), "indices");
    assert_refused(add_mesh(3, 2, CORNERS, .indices = INDICES), "indices");
    assert_refused(add_mesh(4, 2, holed, .indices = INDICES), "positions");
    assert_refused(add_mesh(4, 2, CORNERS, INDICES, .normals = holed), "normals");
    assert_refused(add_mesh(4, 2, CORNERS, INDICES, .uvs = holed), "uvs");
    assert_refused(add_mesh(4, 2, CORNERS, INDICES, .colors = CORNERS), "colors");
    assert_refused(add_mesh(4, 2, CORNERS, INDICES, .material = 1), "material");
    assert_refused(add_instance(.mesh = 0), "mesh");
    assert_refused(add_instance(.mesh = 2), "mesh");
    assert_refused(add_instance(.mesh = 1, .transform = holed), "transform");
    assert_refused(add_instance(.mesh = 1, .transform = (float[12]){1}), "transform");
    assert_refused(add_light(.kind = 3), "kind");
    assert_refused(add_light(.strength = {-1}), "strength");
    assert_refused(add_light(.position = {NAN}), "position");
    assert_refused(add_light(.kind = TESSERA_LIGHT_DISTANT), "direction");
    assert_refused(add_light(TESSERA_LIGHT_SPOT, .direction = {1}, 30, 20), "inner_angle");
    assert_refused(add_light(TESSERA_LIGHT_SPOT, .direction = {1}, 0, 91), "outer_angle");
}

static void bad_arrays_name_their_field_and_leave_the_scene_as_it_was(void **state) {
    Fixture *fixture = *state;
    add_square(fixture, 0, NULL);
    const uint64_t untouched = host_render(fixture->scene, 0, &fixture->error);
    assert_made(untouched, &fixture->error);
    assert_refused(add_material(.name = "late"), "");

    tessera_scene_release(fixture->scene);
    fixture->scene = tessera_scene_create(fixture->context, NULL);
    add_square(fixture, 0, NULL);
    add_bad_images_and_materials(fixture);
    add_bad_geometry_and_lights(fixture);
    const TesseraSceneInfo *info = tessera_scene_info(fixture->scene);
    assert_true(info->meshes == 1 && info->instances == 1 && info->materials == 1);
    assert_int_equal(info->images + info->textures, 0);
    assert_int_equal(host_render(fixture->scene, 0, &fixture->error), untouched);
}

static void a_loaded_scene_takes_additions_unless_it_is_for_checkpoints(void **state) {
    Fixture *fixture = *state;
    host_write("empty.obj", "v 5 5 0\nv 6 5 0\nv 5 6 0\nf 1 2 3\n");
    tessera_scene_release(fixture->scene);
    const TesseraLoadDesc desc = {.size = sizeof desc, .for_checkpoints = true};
    fixture->scene = tessera_scene_load(fixture->context, "empty.obj", &desc, NULL);
    assert_refused(add_light(.strength = {1}), "for_checkpoints");
    tessera_scene_release(fixture->scene);
    fixture->scene = tessera_scene_load(fixture->context, "empty.obj", NULL, NULL);
    add_square(fixture, add_material(.emission = {1, 2, 3}), NULL);
    shoot(fixture, 0, NULL);
    assert_colour(fixture, MIDDLE, MIDDLE, 1, 2, 3);
}

int main(int argc, char **argv) {
    if (!host_begin(argc, argv)) {
        return HOST_SKIPPED;
    }
#define TEST(name) cmocka_unit_test_setup_teardown(name, begin, end)
    const struct CMUnitTest tests[] = {
        TEST(an_image_lies_top_row_first_and_its_bytes_are_srgb),
        TEST(float_images_are_linear_and_a_factor_left_out_is_white),
        TEST(alpha_and_transparency_let_rays_pass),
        TEST(a_mirror_takes_its_colour_and_its_vertices),
        TEST(given_normals_shade_the_mesh),
        TEST(lights_have_their_units),
        TEST(ids_number_the_layers_and_order_a_views_transforms),
        TEST(bad_arrays_name_their_field_and_leave_the_scene_as_it_was),
        TEST(a_loaded_scene_takes_additions_unless_it_is_for_checkpoints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
