/* Lights with no place: distant lights, and environment maps sampled through a grid of CDFs. */
#pragma once

#include "kernel/light/light_sample.h"
#include "kernel/light/map_grid.h"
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

/* Per solid angle, for a direction in a cell with the chance `share`, in the map's own space. In
 * the world it grows by the cube of the length that `to_world` gives the direction. */
INLINE float environment_pdf(const FarLight *light, float share, Vec3 direction) {
    const float square_to_sphere = light->kind == FAR_LAT_LONG
                                       ? 2.0f * PI * PI * max_float(lat_long_sine(direction), 1e-6f)
                                       : 4.0f * PI;
    return share * (float)(light->rows * light->columns) / square_to_sphere;
}

/* Here and below, `normal` is a Receiver's. */
INLINE LightSample far_light_sample(const SceneView *scene, const FarLight *light, Vec3 normal,
                                    Vec2 u) {
    LightSample sample = light_sample_none();
    if (light->kind == FAR_DISTANT) {
        sample.direction = light->direction;
        sample.weight = light->strength;
        return sample;
    }
    const LightView *lights = &scene->lights;
    const float share = map_grid_sample(lights, light, normal, &u);
    const Vec3 direction =
        light->kind == FAR_LAT_LONG ? lat_long_direction(u) : equal_area_direction(u);
    const Vec3 stretched = affine_vector(&light->to_world, direction);
    sample.direction = vec3_normalize(stretched);
    sample.pdf =
        environment_pdf(light, share, direction) * cube(vec3_dot(stretched, sample.direction));
    sample.weight = rgb_scale(environment_lookup(lights, light, u), 1.0f / sample.pdf);
    return sample;
}

typedef struct SkyValue {
    Rgb radiance;
    float pdf; /* With which its light is sampled that way. */
} SkyValue;

INLINE SkyValue environment_along(const LightView *lights, const FarLight *light, Vec3 normal,
                                  Vec3 direction) {
    const Vec3 stretched = affine_vector(&light->to_map, direction);
    const float shrink = inverse_sqrt(vec3_dot(stretched, stretched));
    const Vec3 own = vec3_scale(stretched, shrink);
    const Vec2 p = light->kind == FAR_LAT_LONG ? lat_long_point(own) : equal_area_point(own);
    const float share =
        map_grid_share(lights, light, normal, (uint32_t)cell_at(p.x, light->columns),
                       (uint32_t)cell_at(p.y, light->rows));
    const float pdf = environment_pdf(light, share, own);
    const SkyValue value = {environment_lookup(lights, light, p), pdf * cube(shrink)};
    return value;
}

/* What a ray that leaves the scene sees of skies with no portals, weighted against light sampling.
 */
INLINE Rgb background_radiance(const SceneView *scene, Vec3 normal, Vec3 direction,
                               float direction_pdf) {
    const LightView *lights = &scene->lights;
    Rgb radiance = lights->sky;
    for (uint32_t i = 0; i < lights->far_count; i++) {
        const FarLight *light = &AT(lights->far, i);
        if (light->kind < FAR_DISTANT) {
            const SkyValue sky = environment_along(lights, light, normal, direction);
            radiance = rgb_madd(sky.radiance,
                                mis_weight(direction_pdf, light->probability * sky.pdf), radiance);
        }
    }
    return radiance;
}
