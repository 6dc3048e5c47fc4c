/* Texture nodes against values worked out from their definitions. */
#include "fixture.h"

/* The top row, then the bottom one. */
static const float ramp[] = {1, 2, 3, 4, 5, 6, 7, 8};

static int set_up(void **state) {
    static Fixture fixture;
    fixture = fixture_empty();
    *state = &fixture;
    return 0;
}

static int tear_down(void **state) {
    fixture_free(*state);
    return 0;
}

static Rgb rgb_at(Fixture *fixture, Texture texture, float u, float v) {
    const Input input = input_texture(fixture_add_texture(fixture, texture));
    fixture_prepare(fixture);
    fixture->point.uv = vec2(u, v);
    return input_rgb_at(FEATURES_ALL, &fixture->view, input, &fixture->point);
}

static float float_at(Fixture *fixture, Texture texture, float u, float v) {
    return rgb_at(fixture, texture, u, v).r;
}

static Texture ramp_texture(Fixture *fixture, Wrap wrap) {
    Texture texture = texture_of_image(fixture_add_image(fixture, TEXEL_GREY_FLOAT, 4, 2, ramp));
    texture.lookup.wrap_s = texture.lookup.wrap_t = wrap;
    return texture;
}

static void texels_are_centred_and_v_runs_up(void **state) {
    Texture texture = ramp_texture(*state, WRAP_REPEAT);
    assert_near(float_at(*state, texture, 0.125f, 0.75f), 1.0, 1e-6);
    assert_near(float_at(*state, texture, 0.875f, 0.25f), 8.0, 1e-6);
    assert_near(float_at(*state, texture, 0.4375f, 0.5f), 4.25, 1e-6);
    texture.lookup.nearest = true;
    assert_near(float_at(*state, texture, 0.49f, 0.49f), 6.0, 0.0);
}

static void each_wrap_mode_continues_the_image_in_its_own_way(void **state) {
    static const struct {
        Wrap wrap;
        float on_edge, past_left, past_top;
    } cases[] = {
        {WRAP_REPEAT, 2.5f, 3.0f, 5.0f},     {WRAP_CLAMP, 1.0f, 1.0f, 1.0f},
        {WRAP_MIRROR, 1.0f, 2.0f, 1.0f},     {WRAP_BLACK, 0.5f, 0.0f, 0.0f},
        {WRAP_OCTAHEDRAL, 3.0f, 6.0f, 4.0f},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Texture texture = ramp_texture(*state, cases[i].wrap);
        assert_near(float_at(*state, texture, 0.0f, 0.75f), cases[i].on_edge, 1e-5);
        assert_near(float_at(*state, texture, -0.375f, 0.75f), cases[i].past_left, 1e-5);
        assert_near(float_at(*state, texture, 0.125f, 1.25f), cases[i].past_top, 1e-5);
    }
}

static void any_coordinate_stays_inside_the_image(void **state) {
    static const float coordinates[] = {-1e-10f, 1.0f, 3e38f, -3e38f, INFINITY, NAN};
    for (int i = 0; i < 2 * (WRAP_OCTAHEDRAL + 1); i++) {
        Texture texture = ramp_texture(*state, i / 2);
        texture.lookup.nearest = i % 2;
        for (size_t j = 0; j < COUNT_OF(coordinates); j++) {
            assert_near(float_at(*state, texture, coordinates[j], coordinates[j]), 4.0, 4.0);
        }
    }
}

static void encodings_apply_to_colour_and_not_to_alpha(void **state) {
    static const uint8_t bytes[] = {128, 5, 255, 51};
    static const float floats[] = {128 / 255.0f, 5 / 255.0f, 1.0f, 0.2f};
    const uint32_t images[] = {fixture_add_image(*state, TEXEL_RGBA8, 1, 1, bytes),
                               fixture_add_image(*state, TEXEL_RGBA_FLOAT, 1, 1, floats)};
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        Texture texture = texture_of_image(images[i]);
        assert_rgb_near(rgb_at(*state, texture, 0, 0), rgb(0.501961f, 0.019608f, 1), 1e-6);
        texture.lookup.encoding = ENCODING_GAMMA;
        texture.lookup.gamma = 2.0f;
        assert_rgb_near(rgb_at(*state, texture, 0, 0), rgb(0.251965f, 0.000384f, 1), 1e-6);
        texture.lookup.encoding = ENCODING_SRGB;
        assert_rgb_near(rgb_at(*state, texture, 0, 0), rgb(0.215861f, 0.001518f, 1), 1e-6);
        texture.lookup.channel = CHANNEL_ALPHA;
        assert_rgb_near(rgb_at(*state, texture, 0, 0), rgb_grey(0.2f), 1e-6);
    }
}

static void texels_are_decoded_before_they_are_blended(void **state) {
    static const uint8_t bytes[] = {0, 255};
    Texture texture = texture_of_image(fixture_add_image(*state, TEXEL_GREY8, 2, 1, bytes));
    texture.lookup.encoding = ENCODING_SRGB;
    assert_rgb_near(rgb_at(*state, texture, 0.5f, 0.5f), rgb_grey(0.5f), 1e-6);
}

static void a_channel_is_picked_then_scaled_then_inverted(void **state) {
    static const float texel[] = {0.1f, 0.2f, 0.9f, 0.3f};
    static const float expected[] = {[CHANNEL_RED] = 0.8f,
                                     [CHANNEL_GREEN] = 0.6f,
                                     [CHANNEL_BLUE] = 0.0f,
                                     [CHANNEL_ALPHA] = 0.4f,
                                     [CHANNEL_MEAN] = 0.2f};
    Texture texture = texture_of_image(fixture_add_image(*state, TEXEL_RGBA_FLOAT, 1, 1, texel));
    texture.lookup.scale = 2.0f;
    texture.lookup.invert = true;
    for (int channel = CHANNEL_RED; channel <= CHANNEL_MEAN; channel++) {
        texture.lookup.channel = channel;
        assert_rgb_near(rgb_at(*state, texture, 0, 0), rgb_grey(expected[channel]), 1e-6);
    }
}

static void each_mapping_gives_its_coordinates(void **state) {
    (void)state;
    static const Vec3 expected[] = {[MAPPING_UV] = {0.2f, -0.8f, 0},
                                    [MAPPING_SECOND_UV] = {0.6f, -0.6f, 0},
                                    [MAPPING_PLANAR] = {0, -2, 0},
                                    [MAPPING_SPHERICAL] = {0.25f, 0.75f, 0},
                                    [MAPPING_CYLINDRICAL] = {0.25f, 2.0f, 0}};
    const TexturePoint point = {
        .position = {0, -1, 2}, .uv = {0.1f, 0.2f}, .second_uv = {0.3f, 0.4f}};
    Texture texture = texture_of_image(0);
    texture.to_texture.x.x = 2.0f;
    texture.to_texture.origin.y = -1.0f;
    for (int mapping = MAPPING_UV; mapping <= MAPPING_CYLINDRICAL; mapping++) {
        texture.mapping = mapping;
        assert_vec3_near(texture_coordinates(&texture, &point), expected[mapping], 1e-6);
    }
}

static Texture node_of(TextureKind kind, Input a, Input b) {
    return (Texture){.kind = kind,
                     .to_texture = affine_identity(),
                     .a = a,
                     .b = b,
                     .amount = input_float(0.25f)};
}

static void checkerboards_alternate_across_zero(void **state) {
    Fixture *fixture = *state;
    Texture board = node_of(TEXTURE_CHECKERBOARD, input_float(1.0f), input_float(2.0f));
    fixture->point.position = vec3(0.5f, 0.5f, -0.5f);
    assert_near(float_at(fixture, board, 0.5f, 0.5f), 1.0, 0.0);
    assert_near(float_at(fixture, board, -0.5f, 0.5f), 2.0, 0.0);
    assert_near(float_at(fixture, board, -0.5f, 1.5f), 1.0, 0.0);
    board.kind = TEXTURE_CHECKERBOARD_3D;
    assert_near(float_at(fixture, board, 0.5f, 0.5f), 2.0, 0.0);
}

static void nodes_combine_the_values_of_other_nodes(void **state) {
    Fixture *fixture = *state;
    const Input two = fixture_disguised(fixture, rgb_grey(2.0f));
    const Input colour = fixture_disguised(fixture, rgb(4.0f, 6.0f, 10.0f));
    assert_rgb_near(rgb_at(fixture, node_of(TEXTURE_SCALE, two, colour), 0, 0), rgb(8, 12, 20),
                    0.0);
    Texture facing = node_of(TEXTURE_DIRECTION_MIX, two, colour);
    facing.direction = vec3(0.6f, 0.0f, -0.8f);
    assert_rgb_near(rgb_at(fixture, facing, 0, 0), rgb(2.4f, 2.8f, 3.6f), 1e-6);
    Texture mix = node_of(TEXTURE_MIX, two, colour);
    mix.amount = input_scaled(two, rgb_grey(0.125f));
    assert_rgb_near(rgb_at(fixture, mix, 0, 0), rgb(2.5f, 3.0f, 4.0f), 0.0);
}

static void the_deepest_graph_is_evaluated(void **state) {
    Texture node = node_of(TEXTURE_MIX, input_float(1.0f), input_float(0.0f));
    for (int depth = 1; depth < TEXTURE_MAX_NESTING; depth++) {
        node.a = input_texture(fixture_add_texture(*state, node));
    }
    assert_near(float_at(*state, node, 0, 0), pow(0.75, TEXTURE_MAX_NESTING), 1e-7);
}

static void the_short_way_to_a_colour_agrees_with_the_graph(void **state) {
    Fixture *fixture = *state;
    uint64_t random = 1;
    uint8_t bytes[5 * 3 * 4];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(256.0f * random_float(&random));
    }
    Material materials[2];
    for (int i = 0; i < 2; i++) {
        Texture texture = texture_of_image(
            fixture_add_image(fixture, i ? TEXEL_RGBA8 : TEXEL_GREY8, 5, 3, bytes));
        texture.lookup.encoding = i ? ENCODING_SRGB : ENCODING_LINEAR;
        texture.lookup.scale = 0.8f;
        texture.to_texture = (Affine){{2, 0.5f, 0}, {-1, 3, 0}, {0, 0, 1}, {0.1f, -0.7f, 0}};
        materials[i] = material_default(MATERIAL_DIFFUSE);
        materials[i].colour = input_texture(fixture_add_texture(fixture, texture));
        fixture_add_material(fixture, materials[i]);
    }
    fixture_prepare(fixture);
    assert_int_equal(fixture->prepared.features, FEATURE_IMAGES);
    for (uint32_t i = 0; i < 500; i++) {
        fixture->point.uv.x = random_float(&random) - 0.5f;
        fixture->point.uv.y = random_float(&random) - 0.5f;
        const Bsdf bsdf = fixture_bsdf(fixture, i % 2, vec3(0, 0, 1), 0.0f);
        const Rgb expected =
            input_rgb_at(FEATURES_ALL, &fixture->view, materials[i % 2].colour, &fixture->point);
        assert_rgb_near(bsdf_albedo(&bsdf), expected, 1e-5);
    }
}

#define texture_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        texture_test(texels_are_centred_and_v_runs_up),
        texture_test(each_wrap_mode_continues_the_image_in_its_own_way),
        texture_test(any_coordinate_stays_inside_the_image),
        texture_test(encodings_apply_to_colour_and_not_to_alpha),
        texture_test(texels_are_decoded_before_they_are_blended),
        texture_test(a_channel_is_picked_then_scaled_then_inverted),
        texture_test(each_mapping_gives_its_coordinates),
        texture_test(checkerboards_alternate_across_zero),
        texture_test(nodes_combine_the_values_of_other_nodes),
        texture_test(the_deepest_graph_is_evaluated),
        texture_test(the_short_way_to_a_colour_agrees_with_the_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
