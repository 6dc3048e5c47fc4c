/* Rays through a lens, after Kolb, Mitchell and Hanrahan 1995, A Realistic Camera Model for
 * Computer Graphics.
 *
 * A ray that a rim stops is drawn again, and every ray is weighted by the pupil's known area. So no
 * sample is lost, and vignetting adds no noise to the sky, to alpha or to the denoiser's guides. */
#pragma once

#include "kernel/ray.h"
#include "kernel/sampling/hash.h"
#include "kernel/sampling/warp.h"
#include "kernel/scene_view.h"

#define LENS_TOUCH 1e-3f /* Surfaces that overlap by less are taken to touch. */
#define GOLDEN_SHARE 0.618034f

enum {
    LENS_MOST_RETRIES = 32,
    APERTURE_CANDIDATES = 8, /* Rays among which one is chosen, under an aperture's picture. */
};

/* A ray as it leaves the front of the lens. */
typedef struct LensPassage {
    Vec3 origin, direction;
    Vec2 at_stop;
    float cosine; /* To the axis, at the film. */
    /* The largest square of its height as a share of a rim: over 1 if it would have been stopped,
     * and INFINITY if it misses a surface or is reflected. */
    float tightness;
} LensPassage;

/* From a point of the film through a point of the rear vertex's plane. */
INLINE LensPassage lens_trace(const Lens *lens, Vec2 film, Vec2 rear) {
    LensPassage ray;
    ray.origin = vec3(film.x, film.y, 0.0f);
    ray.direction = vec3_normalize(vec3(rear.x - film.x, rear.y - film.y, lens->surfaces[0].z));
    ray.at_stop = vec2(0.0f, 0.0f);
    ray.cosine = ray.direction.z;
    ray.tightness = 0.0f;
    for (uint32_t i = 0; i < lens->surface_count; i++) {
        /* The sphere is c |p|^2 = 2 z about its vertex, which serves a plane too. */
        const LensSurface surface = lens->surfaces[i];
        const float c = surface.curvature;
        const float to_plane = (surface.z - ray.origin.z) / ray.direction.z;
        const Vec3 flat = vec3(fmaf(ray.direction.x, to_plane, ray.origin.x),
                               fmaf(ray.direction.y, to_plane, ray.origin.y), 0.0f);
        const float sag = c * vec3_dot(flat, flat);
        const float slope = fmaf(-c, vec3_dot(flat, ray.direction), ray.direction.z);
        const float incident_squared = fmaf(-c, sag, square(slope));
        const float incident = safe_sqrt(incident_squared);
        const float beyond = sag / (slope + incident);
        const Vec3 p = vec3_madd(ray.direction, beyond, flat);
        const float ratio = surface.index_ratio;
        const float refracted_squared = fmaf(square(ratio), incident_squared - 1.0f, 1.0f);
        if (!(incident_squared > 0.0f && refracted_squared > 0.0f && c * p.z < 1.0f &&
              to_plane + beyond > -LENS_TOUCH)) {
            ray.tightness = INFINITY;
            break;
        }
        const Vec3 normal = vec3(-c * p.x, -c * p.y, fmaf(-c, p.z, 1.0f));
        ray.direction = vec3_madd(normal, fmaf(-ratio, incident, sqrtf(refracted_squared)),
                                  vec3_scale(ray.direction, ratio));
        ray.origin = vec3(p.x, p.y, p.z + surface.z);
        ray.at_stop = i == lens->stop ? vec2(p.x, p.y) : ray.at_stop;
        ray.tightness = max_float(fmaf(p.x, p.x, p.y * p.y) / square(surface.rim), ray.tightness);
    }
    return ray;
}

/* The exit pupil of one point of the film. */
typedef struct Pupil {
    Vec2 film, outwards; /* The second is unit. */
    float centre, area, chief, half_width, half_height;
} Pupil;

INLINE Pupil lens_pupil(const Lens *lens, Vec2 screen) {
    const Vec2 film = vec2(screen.x * lens->film_scale, screen.y * lens->film_scale);
    const float radius = sqrtf(fmaf(film.x, film.x, film.y * film.y));
    const float place = radius * lens->rings_per_length;
    const int index = (int)min_float(place, PUPIL_RINGS - 1);
    const float share = place - (float)index;
    const PupilRing ring = lens->rings[index];
    const Pupil pupil = {
        .film = film,
        .outwards = radius > 0.0f ? vec2(film.x / radius, film.y / radius) : vec2(1.0f, 0.0f),
        .centre = lerp_float(ring.centre.x, ring.centre.y, share),
        .area = lerp_float(ring.area.x, ring.area.y, min_float(share, 1.0f)),
        .chief = lerp_float(ring.chief.x, ring.chief.y, share),
        .half_width = ring.half_width,
        .half_height = ring.half_height,
    };
    return pupil;
}

INLINE LensPassage pupil_trace(const Lens *lens, const Pupil *pupil, float along, float across) {
    const Vec2 out = pupil->outwards;
    return lens_trace(
        lens, pupil->film,
        vec2(fmaf(along, out.x, -across * out.y), fmaf(along, out.y, across * out.x)));
}

INLINE float aperture_texel(const SceneView *scene, const Lens *lens, int x, int y) {
    return (uint32_t)x < lens->aperture_width && (uint32_t)y < lens->aperture_height
               ? AT(scene->aperture, (uint32_t)y * lens->aperture_width + (uint32_t)x)
               : 0.0f;
}

/* Bilinear, with the top row towards +y. */
INLINE float aperture_weight(const SceneView *scene, const Lens *lens, Vec2 at_stop) {
    if (lens->aperture_width == 0) {
        return 1.0f;
    }
    const float scale = 0.5f / lens->aperture_half_side;
    const float x = fmaf(fmaf(at_stop.x, scale, 0.5f), (float)lens->aperture_width, -0.5f);
    const float y = fmaf(fmaf(at_stop.y, -scale, 0.5f), (float)lens->aperture_height, -0.5f);
    const int left = (int)floorf(x), top = (int)floorf(y);
    const float upper = lerp_float(aperture_texel(scene, lens, left, top),
                                   aperture_texel(scene, lens, left + 1, top), x - floorf(x));
    const float lower = lerp_float(aperture_texel(scene, lens, left, top + 1),
                                   aperture_texel(scene, lens, left + 1, top + 1), x - floorf(x));
    return lerp_float(upper, lower, y - floorf(y));
}

typedef struct CameraRay {
    Ray ray;
    float weight;
} CameraRay;

/* For a point of the film that sees nothing: too short to meet anything. */
INLINE CameraRay lens_dark_ray(void) {
    const CameraRay dark = {
        ray_make(vec3(0.0f, 0.0f, 0.0f), vec3(0.0f, 0.0f, 1.0f), 1.0f / RAY_FAR), 0.0f};
    return dark;
}

/* In the camera's space. */
INLINE Ray passage_ray(const LensPassage *passage) {
    return ray_make(vec3_scale(passage->origin, LENS_UNIT), passage->direction, RAY_FAR);
}

OUTLINE CameraRay lens_chief_ray(const SceneView *scene, Vec2 screen) {
    const Lens *lens = &AT(scene->lenses, 0);
    const Pupil pupil = lens_pupil(lens, screen);
    const LensPassage passage = pupil_trace(lens, &pupil, pupil.chief, 0.0f);
    const CameraRay chief = {passage_ray(&passage), 1.0f};
    return pupil.area > 0.0f && passage.tightness <= FLT_MAX ? chief : lens_dark_ray();
}

/* `u` places the ray in the pupil, and `seed` gives the numbers for any further tries. */
OUTLINE CameraRay lens_sample_ray(const SceneView *scene, Vec2 screen, Vec2 u, uint32_t seed) {
    const Lens *lens = &AT(scene->lenses, 0);
    const Pupil pupil = lens_pupil(lens, screen);
    const int count = lens->aperture_width > 0 ? APERTURE_CANDIDATES : 1;
    CameraRay chosen = lens_dark_ray();
    Vec2 point = vec2(u.x / (float)count, u.y);
    for (int found = 0, retries = 0;
         found < count && retries < LENS_MOST_RETRIES && pupil.area > 0.0f;) {
        const Vec2 disk = warp_disk(point);
        const LensPassage passage = pupil_trace(
            lens, &pupil, fmaf(disk.x, pupil.half_width, pupil.centre), disk.y * pupil.half_height);
        seed = hash_combine(seed, 1);
        if (passage.tightness > 1.0f) {
            retries++;
            point = vec2(unit_float(seed), unit_float(hash_mix(seed)));
            continue;
        }
        /* Each candidate takes the place of those before in proportion to its weight. */
        const float weight =
            square(square(passage.cosine)) * aperture_weight(scene, lens, passage.at_stop);
        chosen.weight += weight;
        if (unit_float(seed) * chosen.weight <= weight) {
            chosen.ray = passage_ray(&passage);
        }
        found++;
        const float turned = fmaf((float)found, GOLDEN_SHARE, u.y);
        point = vec2((u.x + (float)found) / (float)count, turned - floorf(turned));
    }
    chosen.weight *= pupil.area * lens->gain / (float)count;
    return chosen;
}
