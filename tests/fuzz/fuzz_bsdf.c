#include "compile/material/material.h"
#include "fuzz.h"
#include "import/pbrt/bsdf_file.h"
#include "kernel/material/material.h"
#include "support/support.h"

enum {
    SHADINGS = 64
};

static bool is_light(Rgb c) {
    return c.r >= 0.0f && c.g >= 0.0f && c.b >= 0.0f && isfinite(rgb_largest(c));
}

static Vec2 random_pair(uint64_t *random) {
    const float x = random_float(random);
    return vec2(x, random_float(random));
}

static void shade(const Scene *scene, const PreparedMaterials *prepared) {
    const ShadingView view = {.materials = prepared->materials,
                              .textures = scene->textures.items,
                              .images = scene->images.items,
                              .tables = prepared->tables};
    const SurfacePoint point = {
        .geometric_normal = {0, 0, 1}, .shading_normal = {0, 0, 1}, .dpdu = {1, 0, 0}};
    uint64_t random = 1;
    for (int i = 0; i < SHADINGS; i++) {
        const Vec3 wo = warp_sphere(random_pair(&random));
        const Bsdf bsdf = material_bsdf(prepared->features, &view, 0, &point, wo, 0.0f);
        const BsdfSample sample = bsdf_sample(FEATURES_ALL, &view, &bsdf, random_pair(&random), 0);
        const BsdfValue value = bsdf_eval(FEATURES_ALL, &view, &bsdf, sample.wi);
        fuzz_require(fabsf(vec3_length(sample.wi) - 1.0f) < 0.01f);
        fuzz_require(is_light(value.value) && is_light(rgb_grey(value.pdf)));
        fuzz_require(is_light(bsdf_albedo(&bsdf)));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Measurement measurement;
    size_t floats_left = LIMIT_MEASURED_FLOATS;
    Error error = {0};
    if (!fuzz_verdict(bsdf_file_decode(bytes, size, &floats_left, &measurement, &error), &error)) {
        return 0;
    }
    Scene scene = scene_empty();
    Material material = material_default(MATERIAL_MEASURED);
    material.measurement = 0;
    Shape shape = shape_default();
    shape.material = 0;
    PreparedMaterials prepared;
    fuzz_require(array_push(&scene.measurements, measurement, &error) &&
                 array_push(&scene.materials, material, &error) &&
                 array_push(&scene.shapes, shape, &error) &&
                 materials_prepare(&scene, &prepared, &error));
    shade(&scene, &prepared);
    prepared_materials_free(&prepared);
    scene_free(&scene);
    return 0;
}
