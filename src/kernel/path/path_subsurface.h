/* A path's random walk under a `subsurface` material. Each flight is an ordinary ray, which ends
 * where the walk would next scatter. The walk knows only surfaces of the material that it went
 * into, and the way in and the way out count as one scattering.
 *
 * Chiang et al. 2016, Practical and Controllable Subsurface Scattering for Production Path Tracing.
 * Wilkie et al. 2014, Hero Wavelength Spectral Sampling, for the weights of the three channels. */
#pragma once

#include "kernel/path/path_scatter.h"

/* A walk in a white medium has no end that can be waited for. So after the exact flights it sees a
 * medium that is ever coarser but diffuses alike: free paths double, and the absorption of a
 * collision grows fourfold. The last flight stands for billions. */
enum {
    WALK_EXACT_FLIGHTS = 128,
    WALK_FLIGHTS_PER_DOUBLING = 32,
    WALK_MOST_FLIGHTS = WALK_EXACT_FLIGHTS + 16 * WALK_FLIGHTS_PER_DOUBLING,
};

#define WALK_LEAST_MARGINS 64.0f  /* A shorter free path would be lost in rounding. */
#define WALK_LONGEST_PATH 0x1p28f /* Keeps every flight under RAY_FAR. */
#define WALK_ROULETTE_GAIN 2.0f
#define WALK_CURVATURE_GAIN 1.5f /* Fitted to pbrt's profile, summed over balls and slabs. */

/* Valid while a path has PATH_UNDER_SURFACE. It is apart from Path, which every scene pays for. */
typedef struct SubsurfaceWalk {
    alignas(16) Rgb extinction;
    uint32_t material; /* That of the surface, which may be a mix. */
    Rgb absorption;    /* The share that a collision takes. */
    uint32_t table;
    Rgb odds; /* For each channel, the chance that it is the one to have drawn the walk so far. */
    uint16_t flights;
    int16_t nesting; /* Fronts crossed, less backs. Shapes that overlap thus make one solid. */
    Vec3 entry;
    float hero_extinction; /* That of the channel which does draw it. */
} SubsurfaceWalk;

INLINE bool path_is_under_surface(Features features, const Path *path) {
    return features & FEATURE_SUBSURFACE && path->sample & PATH_UNDER_SURFACE;
}

/* Numbers of their own for a flight, or with WALK_MOST_FLIGHTS for the way out. */
INLINE Sampler walk_sampler(const PathContext *context, const Path *path, uint32_t flight) {
    Sampler sampler = path_sampler(context->settings, path);
    sampler.first_dimension = hash_combine(~sampler.first_dimension, flight) * DIMENSION_COUNT;
    return sampler;
}

/* How many times longer than its own the walk's free paths now are. */
INLINE float walk_coarseness(const SubsurfaceWalk *walk) {
    const int past = (int)walk->flights - WALK_EXACT_FLIGHTS;
    return past > 0 ? exp2f((float)past * (1.0f / WALK_FLIGHTS_PER_DOUBLING)) : 1.0f;
}

INLINE Ray walk_flight(const SubsurfaceWalk *walk, Vec3 origin, Vec3 direction, float u) {
    /* A ray of no length cannot be traced. */
    const float paths = max_float(-logf(1.0f - u), 0x1p-20f);
    return ray_make(origin, direction, paths * walk_coarseness(walk) / walk->hero_extinction);
}

INLINE float walk_extinction(float free_path, float margin) {
    const float least = max_float(WALK_LEAST_MARGINS * margin, 1.0f / WALK_LONGEST_PATH);
    return 1.0f / min_float(max_float(free_path, least), WALK_LONGEST_PATH);
}

/* Whether the path's new ray has gone through the surface of such a material. */
INLINE bool path_has_gone_under(Features features, const Path *path, const PathVertex *at) {
    return features & FEATURE_SUBSURFACE && at->bsdf.parts & PART_SUBSURFACE &&
           vec3_dot(path->ray.direction, bsdf_normal(&at->bsdf)) < 0.0f;
}

/* pbrt's profile does not depend on the way that light came, so the first flight is diffuse.
 * `arrival` is the direction of the ray that found the surface. */
INLINE void path_begin_walk(const PathContext *context, Path *path, const PathVertex *at,
                            Vec3 arrival, SubsurfaceWalk *stored) {
    const SubsurfaceMedium medium = at->bsdf.subsurface;
    /* The way out undoes the refraction. */
    const float widening = square(at->bsdf.eta);
    path->beta = rgb_scale(path->beta, widening);
    path->eta_scale /= widening;
    path->sample |= PATH_UNDER_SURFACE;

    SubsurfaceWalk walk;
    walk.extinction = rgb(walk_extinction(medium.free_path.r, at->margin),
                          walk_extinction(medium.free_path.g, at->margin),
                          walk_extinction(medium.free_path.b, at->margin));
    walk.material = at->surface->material;
    walk.absorption = rgb(subsurface_absorption(medium.reflectance.r),
                          subsurface_absorption(medium.reflectance.g),
                          subsurface_absorption(medium.reflectance.b));
    walk.table = at->bsdf.table;
    walk.odds = rgb_scale(path->beta, 1.0f / (path->beta.r + path->beta.g + path->beta.b));
    walk.flights = 0;
    walk.nesting = vec3_dot(at->normal, arrival) < 0.0f ? 1 : -1;
    walk.entry = at->position;
    const Sampler sampler = walk_sampler(context, path, 0);
    const Vec2 u = sampler_stratified(&sampler, DIMENSION_MEDIUM);
    walk.hero_extinction = u.y < walk.odds.r          ? walk.extinction.r
                           : u.y < 1.0f - walk.odds.b ? walk.extinction.g
                                                      : walk.extinction.b;
    *stored = walk;

    const Vec3 inward = vec3_face(at->normal, arrival);
    const Vec3 local = warp_cosine_hemisphere(sampler_stratified(&sampler, DIMENSION_DIRECTION));
    path->ray = walk_flight(&walk, vec3_madd(inward, at->margin, at->position),
                            frame_to_world(frame_around(inward), local), u.x);
}

/* Weighs the end of a flight, which each channel would have come to with this `density`. */
INLINE void walk_weigh(SubsurfaceWalk *walk, Path *path, Rgb density) {
    const Rgb joint = rgb_mul(walk->odds, density);
    const float total = joint.r + joint.g + joint.b;
    const float inverse = total >= FLT_MIN ? 1.0f / total : 0.0f;
    walk->odds = rgb_scale(joint, inverse);
    path->beta = rgb_scale(rgb_mul(path->beta, density), inverse);
}

INLINE Rgb walk_transmittance(const SubsurfaceWalk *walk, float distance) {
    return rgb_exp(rgb_scale(walk->extinction, -distance / walk_coarseness(walk)));
}

INLINE float walk_albedo(float absorption, float coarseness) {
    const float scattering = 1.0f - absorption;
    return scattering / fmaf(absorption, square(coarseness), scattering);
}

/* Scatters at the end of the ray. The path's throughput is black if the walk dies there. */
INLINE void walk_collide(const PathContext *context, Path *path, SubsurfaceWalk *walk) {
    const float length = path->ray.t_max, coarseness = walk_coarseness(walk);
    walk_weigh(walk, path, rgb_mul(walk->extinction, walk_transmittance(walk, length)));
    path->beta = rgb_mul(path->beta, rgb(walk_albedo(walk->absorption.r, coarseness),
                                         walk_albedo(walk->absorption.g, coarseness),
                                         walk_albedo(walk->absorption.b, coarseness)));
    const Sampler sampler = walk_sampler(context, path, ++walk->flights);
    const Vec2 u = sampler_plain(&sampler, DIMENSION_MEDIUM);
    const float chance =
        min_float(WALK_ROULETTE_GAIN * rgb_largest(path->beta) * path->eta_scale, 1.0f);
    const bool survives = u.y < chance && walk->flights < WALK_MOST_FLIGHTS;
    path->beta = rgb_scale(path->beta, survives ? 1.0f / chance : 0.0f);
    path->ray = walk_flight(walk, ray_at(&path->ray, length),
                            warp_sphere(sampler_plain(&sampler, DIMENSION_DIRECTION)), u.x);
}

/* pbrt's profile knows only the distance between the two ends, as on a plane. A walk gets out
 * sooner where the shape curves away, and would be 16% brighter on a ball of skin. This undoes that
 * to first order. `depth` is that of the way in, under the tangent plane at the way out. */
INLINE float walk_flattening(float extinction, float absorption, float depth) {
    const float diffusion_lengths = fabsf(depth) * extinction * sqrtf(3.0f * absorption);
    const float weight = 1.0f / fmaf(WALK_CURVATURE_GAIN, diffusion_lengths, 1.0f);
    return depth > 0.0f ? weight : 2.0f - weight;
}

/* False if the walk goes on past what it has hit. */
INLINE bool walk_reach_surface(Features features, const SceneView *scene, Path *path, Hit hit,
                               float time, SubsurfaceWalk *walk, PathVertex *at) {
    const SurfaceHit reached = surface_at(features, scene, &path->ray, hit, time);
    const Surface *surface = &AT(scene->surfaces, reached.surface);
    const bool is_behind = surface_is_behind(&reached, path->ray.direction);
    if (surface->material == walk->material) {
        walk->nesting = (int16_t)(walk->nesting + (is_behind ? -1 : 1));
    }
    if (walk->nesting != 0) {
        path->ray.t_min = hit.t;
        return false;
    }
    walk_weigh(walk, path, walk_transmittance(walk, hit.t));
    const Vec3 normal = reached.point.shading_normal;
    const float depth = vec3_dot(vec3_face(reached.point.geometric_normal, path->ray.direction),
                                 vec3_sub(reached.point.position, walk->entry));
    const Rgb extinction = walk->extinction, absorption = walk->absorption;
    path->beta = rgb_mul(path->beta, rgb(walk_flattening(extinction.r, absorption.r, depth),
                                         walk_flattening(extinction.g, absorption.g, depth),
                                         walk_flattening(extinction.b, absorption.b, depth)));
    memset(at, 0, sizeof *at);
    at->surface = surface;
    at->position = reached.point.position;
    at->normal = reached.point.geometric_normal;
    at->margin = reached.margin;
    at->bulge = reached.bulge;
    at->bsdf = subsurface_exit_bsdf(subsurface_table(&scene->shading, walk->table),
                                    is_behind ? normal : vec3_negate(normal));
    return true;
}

/* Takes the walk to the end of its ray. True if it comes out there: `at` is then a vertex like any
 * other, seen from outside, and `sampler` has the numbers for it. */
INLINE bool path_continue_walk(Features features, const PathContext *context, Path *path, Hit hit,
                               SubsurfaceWalk *stored, Sampler *sampler, PathVertex *at) {
    SubsurfaceWalk walk = *stored;
    if (hit.primitive == NO_INDEX) {
        walk_collide(context, path, &walk);
    } else if (walk_reach_surface(features, context->scene, path, hit,
                                  path_time(features, context->settings, path), &walk, at)) {
        *sampler = walk_sampler(context, path, WALK_MOST_FLIGHTS);
        path->ray.direction = vec3_negate(bsdf_normal(&at->bsdf));
        path->sample &= ~(uint32_t)PATH_UNDER_SURFACE;
        path->depth--;
        return true;
    }
    *stored = walk;
    return false;
}
