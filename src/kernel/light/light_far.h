/* Lights with no place: distant lights, and environment maps sampled through a grid of CDFs. */
#pragma once

#include "kernel/light/light_sample.h"
#include "kernel/sampling/sphere_map.h"
#include "kernel/scene_view.h"
#include "kernel/texture/texture.h"

/* Wraps round in longitude, and stops at the poles so that one never leaks into the other. */
INLINE Rgb lat_long_lookup(const TextureImage *image, Vec2 p) {
    const float x = fmaf(saturate_float(p.x), image->width, -0.5f);
    const float y = fmaf(saturate_float(p.y), image->height, -0.5f);
    const int column = (int)floorf(x);
    const int row = (int)floorf(y);
    const int left = column < 0 ? image->width - 1 : column;
    const int right = column + 1 < image->width ? column + 1 : 0;
    const int top = row < 0 ? 0 : row;
    const int bottom = row + 1 < image->height ? row + 1 : row;
    const float across = x - (float)column;
    return rgb_lerp(
        rgb_lerp(image_texel(image, left, top), image_texel(image, right, top), across),
        rgb_lerp(image_texel(image, left, bottom), image_texel(image, right, bottom), across),
        y - (float)row);
}

INLINE Rgb environment_lookup(const LightView *lights, const FarLight *light, Vec2 p) {
    const TextureImage image = AT(lights->maps, light->map);
    const Rgb value = light->kind == FAR_LAT_LONG ? lat_long_lookup(&image, p)
                                                  : image_texel(&image, cell_at(p.x, image.width),
                                                                cell_at(p.y, image.height));
    return rgb_mul(light->strength, rgb(max_float(value.r, 0.0f), max_float(value.g, 0.0f),
                                        max_float(value.b, 0.0f)));
}

INLINE const float *environment_row_cdf(const LightView *lights, const FarLight *light, int row) {
    const uint32_t first =
        light->first_cdf + light->rows + 1 + (uint32_t)row * (light->columns + 1);
    CHECK_SPAN(lights->cdfs, first, light->columns + 1);
    return &lights->cdfs[first];
}

/* Per solid angle, for a cell and a direction in it, in the map's own space. In the world it
 * grows by the cube of the length that `to_world` gives the direction. */
INLINE float environment_pdf(const LightView *lights, const FarLight *light, int column, int row,
                             Vec3 direction) {
    const float *rows = &AT(lights->cdfs, light->first_cdf);
    const float *cells = environment_row_cdf(lights, light, row);
    const float share = (rows[row + 1] - rows[row]) * (cells[column + 1] - cells[column]);
    const float square_to_sphere = light->kind == FAR_LAT_LONG
                                       ? 2.0f * PI * PI * max_float(lat_long_sine(direction), 1e-6f)
                                       : 4.0f * PI;
    return share * (float)(light->rows * light->columns) / square_to_sphere;
}

/* Returns the cell whose span of `cdf` holds `u`, and moves `u` to its place in [0, 1). */
INLINE int cdf_invert(const float *cdf, uint32_t count, float *u) {
    uint32_t cell = 0;
    for (uint32_t left = count; left > 1; left -= left / 2) {
        cell += cdf[cell + left / 2] <= *u ? left / 2 : 0;
    }
    const float within = (*u - cdf[cell]) / (cdf[cell + 1] - cdf[cell]);
    *u = ((float)cell + clamp_float(within, 0x1p-10f, 1.0f - 0x1p-10f)) / (float)count;
    return (int)cell;
}

INLINE LightSample far_light_sample(const SceneView *scene, const FarLight *light, Vec2 u) {
    LightSample sample = light_sample_none();
    if (light->kind == FAR_DISTANT) {
        sample.direction = light->direction;
        sample.weight = light->strength;
        return sample;
    }
    const LightView *lights = &scene->lights;
    const int row = cdf_invert(&AT(lights->cdfs, light->first_cdf), light->rows, &u.y);
    const int column = cdf_invert(environment_row_cdf(lights, light, row), light->columns, &u.x);
    const Vec3 direction =
        light->kind == FAR_LAT_LONG ? lat_long_direction(u) : equal_area_direction(u);
    const Vec3 stretched = affine_vector(&light->to_world, direction);
    sample.direction = vec3_normalize(stretched);
    sample.pdf = environment_pdf(lights, light, column, row, direction) *
                 cube(vec3_dot(stretched, sample.direction));
    sample.weight = rgb_scale(environment_lookup(lights, light, u), 1.0f / sample.pdf);
    return sample;
}

typedef struct SkyValue {
    Rgb radiance;
    float pdf; /* With which its light is sampled that way. */
} SkyValue;

INLINE SkyValue environment_along(const LightView *lights, const FarLight *light, Vec3 direction) {
    const Vec3 stretched = affine_vector(&light->to_map, direction);
    const float shrink = inverse_sqrt(vec3_dot(stretched, stretched));
    const Vec3 own = vec3_scale(stretched, shrink);
    const Vec2 p = light->kind == FAR_LAT_LONG ? lat_long_point(own) : equal_area_point(own);
    const float pdf = environment_pdf(lights, light, cell_at(p.x, light->columns),
                                      cell_at(p.y, light->rows), own);
    const SkyValue value = {environment_lookup(lights, light, p), pdf * cube(shrink)};
    return value;
}

/* What a ray that leaves the scene sees of skies with no portals, weighted against light sampling.
 */
INLINE Rgb background_radiance(const SceneView *scene, Vec3 direction, float direction_pdf) {
    const LightView *lights = &scene->lights;
    Rgb radiance = lights->sky;
    for (uint32_t i = 0; i < lights->far_count; i++) {
        const FarLight *light = &AT(lights->far, i);
        if (light->kind < FAR_DISTANT) {
            const SkyValue sky = environment_along(lights, light, direction);
            radiance = rgb_madd(sky.radiance,
                                mis_weight(direction_pdf, light->probability * sky.pdf), radiance);
        }
    }
    return radiance;
}
