/* Bump maps, normal maps and the frames that they use. */
#include "fixture.h"
#include "samples.h"

static const Vec3 up = {0, 0, 1};

static Vec3 normal_seen(const Fixture *fixture, uint32_t material, Vec3 wo) {
    const Bsdf bsdf = fixture_bsdf(fixture, material, wo, 0.0f);
    return bsdf_normal(&bsdf);
}

/* A height that rises by 0.4 along u and by 0.8 along v, in the middle of the image. */
static uint32_t add_slope(Fixture *fixture, Wrap wrap) {
    static const uint8_t heights[] = {102, 153, 0, 51};
    Texture texture = texture_of_image(fixture_add_image(fixture, TEXEL_GREY8, 2, 2, heights));
    texture.lookup.wrap_s = wrap;
    Material material = white(MATERIAL_DIFFUSE);
    material.bump = input_texture(fixture_add_texture(fixture, texture));
    fixture->point.uv = vec2(0.5f, 0.5f);
    return fixture_add_material(fixture, material);
}

/* The map tilts the normal to (2, 3, 6) / 7 in the tangent frame. */
static uint32_t add_tilt(Fixture *fixture, Material material, Affine to_texture) {
    static const float texel[] = {0.5f + 1 / 7.0f, 0.5f + 1.5f / 7, 0.5f + 3 / 7.0f, 1.0f};
    Texture texture = texture_of_image(fixture_add_image(fixture, TEXEL_RGBA_FLOAT, 1, 1, texel));
    texture.to_texture = to_texture;
    material.normal_map = fixture_add_texture(fixture, texture);
    return fixture_add_material(fixture, material);
}

static Vec3 unit(float x, float y, float z) {
    return vec3_normalize(vec3(x, y, z));
}

static void a_bump_tilts_the_normal_by_its_slope_in_the_world(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    const uint32_t direct = add_slope(&fixture, WRAP_REPEAT),
                   graph = add_slope(&fixture, WRAP_CLAMP);
    fixture_prepare(&fixture);
    assert_int_equal(fixture.prepared.materials[direct].prepared.parts,
                     PART_MATTE | PART_BUMP_IMAGE);
    fixture.point.dpdv = vec3(0, -4, 0);
    assert_vec3_near(normal_seen(&fixture, direct, up), unit(-0.4f, 0.2f, 1), 1e-5);
    assert_vec3_near(normal_seen(&fixture, graph, up), unit(-0.4f, 0.2f, 1), 1e-3);
    assert_vec3_near(normal_seen(&fixture, direct, vec3_negate(up)), unit(0.4f, -0.2f, -1), 1e-5);
    fixture_free(&fixture);
}

static void only_gltf_normal_maps_follow_mirrored_uvs(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    const uint32_t pbrt = add_tilt(&fixture, white(MATERIAL_DIFFUSE), affine_identity());
    const uint32_t gltf = add_tilt(&fixture, gltf_opaque(0.0f, 0.5f), affine_identity());
    fixture_prepare(&fixture);
    assert_vec3_near(normal_seen(&fixture, gltf, up), unit(2, 3, 6), 1e-5);
    fixture.point.dpdu = vec3(-3, 0, 0);
    assert_vec3_near(normal_seen(&fixture, pbrt, up), unit(-2, -3, 6), 1e-5);
    assert_vec3_near(normal_seen(&fixture, gltf, up), unit(-2, 3, 6), 1e-5);
    fixture_free(&fixture);
}

static void a_turned_normal_map_turns_its_normals(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    const Affine s_along_v = {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}, {0, 0, 0}};
    add_tilt(&fixture, gltf_opaque(0.0f, 0.5f), s_along_v);
    fixture_prepare(&fixture);
    assert_vec3_near(normal_seen(&fixture, 0, up), unit(-3, 2, 6), 1e-5);
    fixture_free(&fixture);
}

static void mesh_tangents_and_the_normal_scale_apply(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    Material material = gltf_opaque(0.0f, 0.5f);
    material.normal_scale = 2.0f;
    add_tilt(&fixture, material, affine_identity());
    fixture_prepare(&fixture);
    fixture.point.tangent = vec3(0, 1, 0.2f);
    fixture.point.tangent_sign = -1.0f;
    assert_vec3_near(normal_seen(&fixture, 0, up), unit(6, 4, 6), 1e-5);
    fixture_free(&fixture);
}

static void a_gltf_normal_that_faces_away_is_bent_and_not_flipped(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    add_tilt(&fixture, gltf_opaque(0.0f, 0.5f), affine_identity());
    fixture_prepare(&fixture);
    const Vec3 wo = unit(0, -1, 0.1f), normal = normal_seen(&fixture, 0, wo);
    assert_true(vec3_dot(normal, wo) > 0.0f && normal.z > 0.8f);
    fixture_free(&fixture);
}

static void a_clearcoat_has_its_own_normal(void **state) {
    (void)state;
    Fixture fixture = fixture_empty();
    Material material = with_clearcoat(gltf_opaque(0.0f, 0.5f), 0.0f);
    const uint32_t flat = add_tilt(&fixture, material, affine_identity());
    material.principled.clearcoat_normal_map = fixture.scene.materials.items[flat].normal_map;
    const uint32_t tilted = fixture_add_material(&fixture, material);
    fixture_prepare(&fixture);
    const Vec3 mirrored[] = {up, unit(24, 36, 23)};
    for (uint32_t i = flat; i <= tilted; i++) {
        const Bsdf bsdf = fixture_bsdf(&fixture, i, up, 0.0f);
        const BsdfSample sample = bsdf_sample(FEATURES_ALL, &fixture.view, &bsdf, vec2(0, 0), 0.0f);
        assert_vec3_near(sample.wi, mirrored[i], 1e-5);
    }
    fixture_free(&fixture);
}

static void check_orthonormal(Frame frame) {
    assert_near(vec3_dot(vec3_cross(frame.x, frame.y), frame.z), 1.0, 1e-4);
    assert_vec3_near(vec3(vec3_length(frame.x), vec3_length(frame.y), vec3_length(frame.z)),
                     vec3(1, 1, 1), 1e-4);
}

static void degenerate_derivatives_still_give_a_frame(void **state) {
    (void)state;
    const Vec3 normal = unit(1, 2, 3);
    const Vec3 derivatives[] = {{0, 0, 0},     normal,      {1e-30f, 0, 0},
                                {0, 1e30f, 0}, {NAN, 0, 0}, {INFINITY, 0, 0}};
    Fixture fixture = fixture_empty();
    add_slope(&fixture, WRAP_REPEAT);
    add_tilt(&fixture, rough_conductor(0.1f, 0.4f), affine_identity());
    add_tilt(&fixture, gltf_opaque(0.0f, 0.5f), affine_identity());
    fixture_add_material(&fixture, rough_conductor(0.1f, 0.4f));
    fixture_prepare(&fixture);
    fixture.point.shading_normal = normal;
    for (size_t i = 0; i < COUNT_OF(derivatives); i++) {
        fixture.point.dpdu = fixture.point.dpdv = derivatives[i];
        for (uint32_t material = 0; material < fixture.scene.materials.count; material++) {
            check_orthonormal(fixture_bsdf(&fixture, material, up, 0.0f).frame);
        }
    }
    fixture_free(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bump_tilts_the_normal_by_its_slope_in_the_world),
        cmocka_unit_test(only_gltf_normal_maps_follow_mirrored_uvs),
        cmocka_unit_test(a_turned_normal_map_turns_its_normals),
        cmocka_unit_test(mesh_tangents_and_the_normal_scale_apply),
        cmocka_unit_test(a_gltf_normal_that_faces_away_is_bent_and_not_flipped),
        cmocka_unit_test(a_clearcoat_has_its_own_normal),
        cmocka_unit_test(degenerate_derivatives_still_give_a_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
