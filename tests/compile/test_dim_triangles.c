/* A panel whose emissive map is mostly black, against the same with a light for every triangle. */
#include "transport/world.h"

#include "kernel/texture/texture.h"
#include "math/matrix.h"

enum {
    SIDE = 600, /* Of the map, so that a cell is several texels and the last is cut short. */
    TRIANGLES = 1024,
};

/* Black, but for a bright patch, one bright texel, and a wide band that is barely lit. */
static TextureImage map_make(uint8_t band) {
    uint8_t *texels = calloc((size_t)SIDE * SIDE, 1);
    assert_non_null(texels);
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const bool is_lit =
                (x >= 100 && x < 220 && y >= 330 && y < 450) || (x == 310 && y == 521);
            texels[y * SIDE + x] = is_lit ? 255 : x > 400 ? band : 0;
        }
    }
    return (TextureImage){texels, SIDE, SIDE, TEXEL_GREY8};
}

/* It faces down, over a floor. Behind a scale node, its map is not looked into. */
static Scene panel_make(TextureImage map, Wrap wrap, float shift, bool hides_map) {
    Scene scene = scene_printed(
        "Shape \"disk\" \"float radius\" 9 ObjectBegin \"panel\" AreaLightSource \"diffuse\" "
        "Shape \"loopsubdiv\" \"integer levels\" 5 \"integer indices\" [0 1 2] "
        "\"point3 P\" [-2 -2 1  6 -2 1  -2 6 1] ObjectEnd ObjectInstance \"panel\"");
    Mesh *mesh = &scene.meshes.items[0];
    free(mesh->uvs);
    mesh->uvs = calloc(mesh->vertex_count, sizeof(Vec2));
    assert_non_null(mesh->uvs);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        mesh->uvs[i] = vec2(0.5f * mesh->positions[i].x, 0.5f * mesh->positions[i].y);
    }
    const uint32_t first = (uint32_t)scene.textures.count;
    const Texture image = {.kind = TEXTURE_IMAGE,
                           .to_texture = matrix_to_affine(matrix_translation(shift, shift, 0)),
                           .lookup = {.wrap_s = wrap, .wrap_t = wrap, .scale = 1.0f}};
    const Texture scale = {
        .kind = TEXTURE_SCALE, .a = input_texture(first), .b = input_float(1.0f)};
    Error error;
    assert_succeeds(array_push(&scene.images, map, &error) &&
                        array_push(&scene.textures, image, &error) &&
                        array_push(&scene.textures, scale, &error),
                    &error);
    scene.shapes.items[1].emission.radiance.texture = first + hides_map;
    return scene;
}

static float floor_radiance(const Specimen *panel) {
    return specimen_radiance(
               panel, ray_make(vec3(0.6f, 0.6f, 0.5f), vec3(0.0f, 0.0f, -1.0f), RAY_FAR), 1 << 15)
        .g;
}

static void assert_bright_points_have_lights(const Specimen *panel) {
    const SceneView *view = panel->view;
    const Mesh *mesh = &panel->scene.meshes.items[0];
    const Input map = panel->scene.shapes.items[1].emission.radiance;
    int bright = 0;
    for (size_t i = 0; i < 3 * (size_t)TRIANGLES; i++) {
        const SurfacePoint corner = {.uv = mesh->uvs[mesh->indices[i]]};
        if (input_float_at(FEATURES_ALL, &view->shading, map, &corner) > 0.1f) {
            assert_int_equal(view->lights.near[view->lights.indices[i / 3]].kind, LIGHT_TRIANGLE);
            bright++;
        }
    }
    assert_true(bright > 0);
}

static void few_triangles_are_lights_and_the_floor_is_as_bright(void **state) {
    (void)state;
    const struct {
        Wrap wrap;
        float shift;
    } cases[] = {{WRAP_CLAMP, 0}, {WRAP_REPEAT, -3}, {WRAP_MIRROR, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Specimen all =
            specimen_compile(panel_make(map_make(0), cases[i].wrap, cases[i].shift, true));
        Specimen few =
            specimen_compile(panel_make(map_make(0), cases[i].wrap, cases[i].shift, false));
        assert_int_equal(all.placed->summary.lights, TRIANGLES);
        assert_in_range(few.placed->summary.lights, 2, TRIANGLES / 3);
        assert_bright_points_have_lights(&few);
        assert_near(floor_radiance(&few) / floor_radiance(&all), 1, 0.03);
        specimen_free(&all);
        specimen_free(&few);
    }
}

/* The map's light is all off the panel, so that every triangle is dim. */
static void dim_triangles_still_shine_on_their_own_side(void **state) {
    (void)state;
    Specimen panels[2];
    for (int hides_map = 0; hides_map < 2; hides_map++) {
        const TextureImage map = map_make(1);
        memset((void *)map.texels, 255, (size_t)SIDE * SIDE / 4);
        Scene scene = panel_make(map, WRAP_CLAMP, 0, hides_map);
        scene.textures.items[scene.textures.count - 2].to_texture =
            (Affine){.origin = {0.9f, 0.2f, 0.0f}};
        panels[hides_map] = specimen_compile(scene);
    }
    assert_true(panels[0].view->lights.near_probability == 0.0f);
    assert_near(floor_radiance(&panels[0]) / floor_radiance(&panels[1]), 1, 0.02);
    const Ray from_below = ray_make(vec3(0.6f, 0.6f, 0.5f), vec3(0.0f, 0.0f, 1.0f), RAY_FAR);
    const Ray from_above = ray_make(vec3(0.6f, 0.6f, 2.0f), vec3(0.0f, 0.0f, -1.0f), RAY_FAR);
    panels[0].scene.settings.max_depth = 0;
    assert_near(specimen_radiance(&panels[0], from_below, 4).g, 1 / 255.0, 1e-5);
    assert_near(specimen_radiance(&panels[0], from_above, 4).g, 0, 0);
    specimen_free(&panels[0]);
    specimen_free(&panels[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_triangles_are_lights_and_the_floor_is_as_bright),
        cmocka_unit_test(dim_triangles_still_shine_on_their_own_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
