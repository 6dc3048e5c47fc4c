/* A scene of materials alone, and a flat point facing +z to shade with them. */
#pragma once

#include "compile/material/material.h"
#include "kernel/material/material.h"
#include "support/support.h"

typedef struct Fixture {
    Scene scene;
    PreparedMaterials prepared;
    ShadingView view;
    SurfacePoint point;
} Fixture;

Fixture fixture_empty(void);
void fixture_free(Fixture *fixture);

/* Each returns an index. A material is put on a shape; an image's texels are copied. */
uint32_t fixture_add_material(Fixture *fixture, Material material);
uint32_t fixture_add_texture(Fixture *fixture, Texture texture);
uint32_t fixture_add_image(Fixture *fixture, TexelFormat format, int width, int height,
                           const void *texels);

/* Linear, repeating and mapped by uv. */
Texture texture_of_image(uint32_t image);

/* An input that has this value everywhere, but only the texture graph can tell. */
Input fixture_disguised(Fixture *fixture, Rgb value);

void fixture_prepare(Fixture *fixture);

/* Prepared, with one material. */
Fixture fixture_of(Material material);

/* The same, measured: `path` is a .bsdf file. */
Fixture fixture_of_measured(const char *path);

#define MEASURED_FIXTURES TESSERA_SOURCE_DIR "/tests/materials/fixtures/"

/* These use only the features that `materials_prepare` asked for. Evaluation is that of a
 * scattered ray, without the excess that a rough coat gives to sampled lights. */
Bsdf fixture_bsdf(const Fixture *fixture, uint32_t material, Vec3 wo, float u_mix);
BsdfValue fixture_eval(const Fixture *fixture, const Bsdf *bsdf, Vec3 wi);
BsdfSample fixture_sample(const Fixture *fixture, const Bsdf *bsdf, uint64_t *random);

/* The mean flux that is scattered, from stratified samples. */
Rgb fixture_albedo(const Fixture *fixture, uint32_t material, Vec3 wo);

Vec3 direction_from(float cosine, float azimuth);

#define assert_rgb_near(value, expected, tolerance)                                                \
    check_rgb_near((value), (expected), (tolerance), #value, __FILE__, __LINE__)
#define assert_vec3_near(value, expected, tolerance)                                               \
    check_vec3_near((value), (expected), (tolerance), #value, __FILE__, __LINE__)

void check_rgb_near(Rgb value, Rgb expected, double tolerance, const char *what, const char *file,
                    int line);
void check_vec3_near(Vec3 value, Vec3 expected, double tolerance, const char *what,
                     const char *file, int line);
