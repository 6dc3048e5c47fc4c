#include "fixture.h"

#include "base/input_file.h"
#include "import/pbrt/bsdf_file.h"

enum {
    ALBEDO_SAMPLES = 10946 /* A Fibonacci lattice. */
};

Fixture fixture_empty(void) {
    return (Fixture){.scene = scene_empty(),
                     .point = {.geometric_normal = {0, 0, 1},
                               .shading_normal = {0, 0, 1},
                               .dpdu = {1, 0, 0},
                               .dpdv = {0, 1, 0},
                               .colour = {1, 1, 1}}};
}

void fixture_free(Fixture *fixture) {
    prepared_materials_free(&fixture->prepared);
    scene_free(&fixture->scene);
}

uint32_t fixture_add_material(Fixture *fixture, Material material) {
    Error error;
    Shape shape = shape_default();
    shape.material = (uint32_t)fixture->scene.materials.count;
    assert_succeeds(array_push(&fixture->scene.materials, material, &error), &error);
    assert_succeeds(array_push(&fixture->scene.shapes, shape, &error), &error);
    return shape.material;
}

uint32_t fixture_add_texture(Fixture *fixture, Texture texture) {
    Error error;
    assert_succeeds(array_push(&fixture->scene.textures, texture, &error), &error);
    return (uint32_t)fixture->scene.textures.count - 1;
}

uint32_t fixture_add_image(Fixture *fixture, TexelFormat format, int width, int height,
                           const void *texels) {
    static const size_t texel_bytes[] = {
        [TEXEL_GREY8] = 1, [TEXEL_RGBA8] = 4, [TEXEL_GREY_FLOAT] = 4, [TEXEL_RGBA_FLOAT] = 16};
    const size_t bytes = texel_bytes[format] * width * height;
    Error error;
    assert_succeeds(array_reserve(&fixture->scene.images, fixture->scene.images.count + 1, &error),
                    &error);
    void *copy = memory_aligned(bytes, 1, &error);
    assert_non_null(copy);
    fixture->scene.images.items[fixture->scene.images.count] =
        (TextureImage){memcpy(copy, texels, bytes), (uint16_t)width, (uint16_t)height, format};
    return (uint32_t)fixture->scene.images.count++;
}

Texture texture_of_image(uint32_t image) {
    return (Texture){.kind = TEXTURE_IMAGE,
                     .to_texture = affine_identity(),
                     .lookup = {.image = image, .scale = 1.0f}};
}

Input fixture_disguised(Fixture *fixture, Rgb value) {
    const Texture board = {.kind = TEXTURE_CHECKERBOARD,
                           .to_texture = affine_identity(),
                           .a = input_rgb(value),
                           .b = input_rgb(value)};
    return input_texture(fixture_add_texture(fixture, board));
}

void fixture_prepare(Fixture *fixture) {
    Error error;
    prepared_materials_free(&fixture->prepared);
    assert_succeeds(materials_prepare(&fixture->scene, &fixture->prepared, &error), &error);
    fixture->view = (ShadingView){.materials = fixture->prepared.materials,
                                  .textures = fixture->scene.textures.items,
                                  .images = fixture->scene.images.items,
                                  .tables = fixture->prepared.tables};
}

Fixture fixture_of(Material material) {
    Fixture fixture = fixture_empty();
    fixture_add_material(&fixture, material);
    fixture_prepare(&fixture);
    return fixture;
}

Fixture fixture_of_measured(const char *path) {
    Fixture fixture = fixture_empty();
    Error error;
    Bytes bytes;
    Measurement measurement;
    size_t floats_left = LIMIT_MEASURED_FLOATS;
    assert_succeeds(input_file_read(path, &bytes, &error), &error);
    assert_succeeds(bsdf_file_decode(bytes.data, bytes.size, &floats_left, &measurement, &error),
                    &error);
    free(bytes.data);
    assert_succeeds(array_push(&fixture.scene.measurements, measurement, &error), &error);
    Material material = material_default(MATERIAL_MEASURED);
    material.measurement = 0;
    fixture_add_material(&fixture, material);
    fixture_prepare(&fixture);
    return fixture;
}

Bsdf fixture_bsdf(const Fixture *fixture, uint32_t material, Vec3 wo, float u_mix) {
    return material_bsdf(fixture->prepared.features, &fixture->view, material, &fixture->point, wo,
                         u_mix);
}

BsdfValue fixture_eval(const Fixture *fixture, const Bsdf *bsdf, Vec3 wi) {
    return bsdf_eval_local(&fixture->view, bsdf, frame_to_local(bsdf->frame, wi), false);
}

static BsdfSample sample_at(const Fixture *fixture, const Bsdf *bsdf, Vec2 u, float u_extra) {
    return bsdf_sample(fixture->prepared.features, &fixture->view, bsdf, u, u_extra);
}

BsdfSample fixture_sample(const Fixture *fixture, const Bsdf *bsdf, uint64_t *random) {
    const float x = random_float(random), y = random_float(random);
    return sample_at(fixture, bsdf, vec2(x, y), random_float(random));
}

static float multiple_of(double step, int index) {
    return min_float((float)fmod(step * index, 1.0), ONE_BELOW);
}

Rgb fixture_albedo(const Fixture *fixture, uint32_t material, Vec3 wo) {
    Rgb sum = rgb_grey(0.0f);
    for (int i = 0; i < ALBEDO_SAMPLES; i++) {
        const Bsdf bsdf = fixture_bsdf(fixture, material, wo, multiple_of(sqrt(3.0), i));
        const Vec2 u = vec2(((float)i + 0.5f) / ALBEDO_SAMPLES, multiple_of(0.5 + sqrt(1.25), i));
        const BsdfSample sample = sample_at(fixture, &bsdf, u, multiple_of(sqrt(2.0), i));
        sum = rgb_madd(sample.weight, square(sample.eta), sum);
    }
    return rgb_scale(sum, 1.0f / ALBEDO_SAMPLES);
}

Vec3 direction_from(float cosine, float azimuth) {
    const float sine = complement_root(cosine);
    return vec3(sine * cosf(azimuth), sine * sinf(azimuth), cosine);
}

void check_rgb_near(Rgb value, Rgb expected, double tolerance, const char *what, const char *file,
                    int line) {
    check_near(value.r, expected.r, tolerance, what, file, line);
    check_near(value.g, expected.g, tolerance, what, file, line);
    check_near(value.b, expected.b, tolerance, what, file, line);
}

void check_vec3_near(Vec3 value, Vec3 expected, double tolerance, const char *what,
                     const char *file, int line) {
    check_rgb_near(rgb(value.x, value.y, value.z), rgb(expected.x, expected.y, expected.z),
                   tolerance, what, file, line);
}
