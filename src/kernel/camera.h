/* Camera rays. The pixel filter is importance-sampled, so that a sample lands in one pixel. */
#pragma once

#include "kernel/lens.h"
#include "kernel/ray.h"
#include "kernel/sampling/sampler.h"
#include "kernel/sampling/sphere_map.h"
#include "kernel/sampling/warp.h"

/* Returns the offset from the pixel's centre, and flips `negative` in a negative lobe. */
INLINE float pixel_filter_sample(const PixelFilterAxis *filter, float u, bool *negative) {
    const float signed_position = fmaf(u, 2.0f * PIXEL_FILTER_BINS, -1.0f * PIXEL_FILTER_BINS);
    const float position = fabsf(signed_position);
    const int bin = clamp_int((int)position, 0, PIXEL_FILTER_BINS - 1);
    *negative ^= (bool)(filter->negative[bin / 32] >> bin % 32 & 1);
    const float distance =
        lerp_float(filter->edges[bin], filter->edges[bin + 1], position - (float)bin);
    return copysignf(distance, signed_position);
}

/* pbrt's spherical cameras have y as their pole. */
OUTLINE Vec3 camera_spherical_direction(Projection projection, Vec2 screen) {
    if (projection == PROJECTION_EQUAL_AREA) {
        const Vec3 d = equal_area_direction(equal_area_wrap(screen));
        return vec3(d.x, d.z, d.y);
    }
    const float theta = PI * screen.y;
    const float phi = 2.0f * PI * screen.x;
    return vec3(sinf(theta) * cosf(phi), cosf(theta), sinf(theta) * sinf(phi));
}

/* In the camera's own space, where the direction need not be unit. */
INLINE Ray camera_project(const Camera *camera, Vec2 screen, const Sampler *sampler) {
    Vec3 origin = vec3(0.0f, 0.0f, 0.0f);
    Vec3 direction = vec3(screen.x, screen.y, 1.0f);
    if (camera->projection == PROJECTION_ORTHOGRAPHIC) {
        origin = vec3(screen.x, screen.y, 0.0f);
        direction = vec3(0.0f, 0.0f, 1.0f);
    } else if (camera->projection != PROJECTION_PERSPECTIVE) {
        direction = camera_spherical_direction(camera->projection, screen);
    }
    if (sampler && camera->lens_radius > 0.0f) {
        const Vec2 disk = warp_disk(sampler_stratified(sampler, DIMENSION_LENS));
        const Vec3 shift = vec3_scale(vec3(disk.x, disk.y, 0.0f), camera->lens_radius);
        origin = vec3_add(origin, shift);
        direction = vec3_madd(direction, camera->focal_distance, vec3_negate(shift));
    }
    return ray_make(origin, direction, RAY_FAR);
}

/* `raster` is in pixels from the top left corner of the frame. Without a sampler, the ray passes
 * through the middle of the lens at mid-shutter. */
INLINE CameraRay camera_ray(Features features, const SceneView *scene,
                            const TraceSettings *settings, Vec2 raster, const Sampler *sampler) {
    const Camera *camera = &settings->camera;
    const Vec2 screen = vec2(fmaf(raster.x, camera->screen_step.x, camera->screen_corner.x),
                             fmaf(raster.y, camera->screen_step.y, camera->screen_corner.y));
    CameraRay first = {camera_project(camera, screen, sampler), 1.0f};
    if (features & FEATURE_LENSES && camera->has_lens) {
        first = sampler
                    ? lens_sample_ray(scene, screen, sampler_stratified(sampler, DIMENSION_LENS),
                                      float_bits(sampler_plain(sampler, DIMENSION_PIXEL).x))
                    : lens_chief_ray(scene, screen);
    }
    Affine to_world = camera->to_world;
    if (features & FEATURE_MOTION && camera->motion != 0 && sampler) {
        to_world = motion_at(&AT(scene->motions, camera->motion - 1),
                             sample_time(settings, sampler->pixel, sampler->sample));
    }
    first.ray.origin = affine_point(&to_world, first.ray.origin);
    first.ray.direction = vec3_normalize(affine_vector(&to_world, first.ray.direction));
    return first;
}
