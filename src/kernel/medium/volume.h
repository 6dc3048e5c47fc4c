/* What a volume absorbs, scatters and emits at a point of its box. */
#pragma once

#include "kernel/medium/cloud.h"
#include "kernel/medium/voxel_grid.h"

typedef struct Coefficients {
    Rgb sigma_a, sigma_s;
} Coefficients;

INLINE Coefficients volume_coefficients(const SceneView *scene, const Medium *medium,
                                        const Volume *volume, Vec3 in_box) {
    Rgb absorbing, scattering;
    if (medium->kind == MEDIUM_CLOUD) {
        const Vec3 p = affine_point(&volume->from_box, in_box);
        absorbing = scattering = rgb_grey(cloud_density(&volume->cloud, p));
    } else {
        const VoxelSite site = voxel_site(scene, &volume->density, in_box);
        if (medium->kind == MEDIUM_COLOUR_GRID) {
            absorbing = voxel_blend_colour(scene, site, 0);
            scattering = voxel_blend_colour(scene, site, 3);
        } else {
            absorbing = scattering = rgb_grey(max_float(voxel_blend(scene, site, 0), 0.0f));
        }
    }
    const Coefficients local = {rgb_mul(medium->sigma_a, absorbing),
                                rgb_mul(medium->sigma_s, scattering)};
    return local;
}

/* Its spectrum peaks at 1. */
INLINE Rgb blackbody_colour(const SceneView *scene, float kelvin) {
    if (!(kelvin > BLACKBODY_COLDEST)) {
        return rgb_grey(0.0f);
    }
    float fraction;
    const float steps = BLACKBODY_STEPS_PER_OCTAVE * log2f(kelvin * (1.0f / BLACKBODY_COLDEST));
    const uint32_t step = voxel_along(steps, BLACKBODY_COLOURS - 1, &fraction);
    return rgb_lerp(AT(scene->blackbody, step), AT(scene->blackbody, step + 1), fraction);
}

/* The radiance that absorption there is multiplied by. */
INLINE Rgb volume_emission(const SceneView *scene, const Volume *volume, Vec3 in_box) {
    Rgb radiance = volume->emission;
    if (volume->glow.channels > 0) {
        const VoxelSite site = voxel_site(scene, &volume->glow, in_box);
        radiance = volume->glow.channels == 1
                       ? rgb_scale(radiance, max_float(voxel_blend(scene, site, 0), 0.0f))
                       : rgb_mul(radiance, voxel_blend_colour(scene, site, 0));
    }
    if (volume->temperature.channels > 0) {
        const float value = voxel_blend(scene, voxel_site(scene, &volume->temperature, in_box), 0);
        const float kelvin = (value - volume->temperature_offset) * volume->temperature_scale;
        radiance = rgb_mul(radiance, blackbody_colour(scene, kelvin));
    }
    return radiance;
}
