/* Random walks under a coat, for layers with no closed form: over a metal, or through haze.
 *
 * The base and the haze are white here. Light is tallied by how often it met each, so that one
 * table serves every colour. Guo et al. 2018, Position-Free Monte Carlo Simulation for Arbitrary
 * Layered BSDFs. */
#include "compile/material/quadrature.h"
#include "compile/material/tables.h"
#include "kernel/bsdf/buried_lobes.h"

enum {
    MOST_STEPS = 128,
    LEAST_LOBE_SAMPLES = 144,
};

#define LEAST_WEIGHT 1e-4f
#define LEAST_ALBEDO 1e-12f
#define DIM_BASE 0.6f /* The series is fitted at this reflectance and at 1. */

typedef struct Walk {
    int index;
    uint32_t dimension;
    Vec3 w; /* The way it travels. */
    float height, weight;
    float haze_weights[COAT_HAZE_LEVELS];
    int bounces;
    bool diffused; /* It has met haze, or the base is matte. */
} Walk;

/* Light that left through the coat. The two `later` sums start at the second bounce. */
typedef struct BounceSums {
    float haze, once, later_white, later_dim;
} BounceSums;

typedef struct WalkSums {
    BounceSums metal; /* Of light that was never diffused. */
    BounceSums matte[COAT_HAZE_LEVELS];
} WalkSums;

/* Stratified at first, then hashed (Wellons's lowbias32). */
static float walk_uniform(Walk *walk) {
    const uint32_t dimension = walk->dimension++;
    if (dimension < KRONECKER_DIMENSIONS) {
        return kronecker(walk->index, dimension);
    }
    uint32_t bits = (uint32_t)walk->index << 12 | dimension;
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return (float)((bits ^ bits >> 16) >> 8) * 0x1p-24f;
}

static Vec2 walk_pair(Walk *walk) {
    const float x = walk_uniform(walk);
    return vec2(x, walk_uniform(walk));
}

static Vec2 walk_facet_pair(Walk *walk, Vec2 alpha) {
    return ggx_is_rough(alpha) ? walk_pair(walk) : vec2(0.0f, 0.0f);
}

static float haze_of_level(int level) {
    return 1.0f - square(1.0f - (float)level / (COAT_HAZE_LEVELS - 1));
}

static void sums_add(BounceSums *sums, int bounces, float share, float dimming) {
    sums->haze += bounces == 0 ? share : 0.0f;
    sums->once += bounces == 1 ? share : 0.0f;
    sums->later_white += bounces > 1 ? share : 0.0f;
    sums->later_dim += bounces > 1 ? share * dimming : 0.0f;
}

static void walk_tally(const Walk *walk, float weight, WalkSums *sums) {
    const float dimming = powf(DIM_BASE, (float)(walk->bounces - 2));
    if (!walk->diffused) {
        sums_add(&sums->metal, walk->bounces, weight, dimming);
        return;
    }
    for (int level = 0; level < COAT_HAZE_LEVELS; level++) {
        sums_add(&sums->matte[level], walk->bounces, weight * walk->haze_weights[level], dimming);
    }
}

static void walk_meet_coat(Walk *walk, const Coat *coat, WalkSums *sums) {
    const Vec3 wo = vec3(-walk->w.x, -walk->w.y, walk->w.z);
    const float eta = 1.0f / coat->eta;
    const FacetPaths paths =
        dielectric_paths(coat->alpha, eta, wo, walk_facet_pair(walk, coat->alpha));
    walk_tally(walk, walk->weight * paths.refracted_share, sums);
    walk->weight *= paths.reflected_share;
    walk->w = vec3(paths.reflected.x, paths.reflected.y, -paths.reflected.z);
}

static void walk_meet_base(Walk *walk, const Coat *coat) {
    walk->bounces++;
    if (!(coat->parts & PART_BURIED_METAL)) {
        walk->w = warp_cosine_hemisphere(walk_pair(walk));
        return;
    }
    const FacetPaths paths = facet_paths(coat->metal_alpha, 1.0f, vec3_negate(walk->w),
                                         walk_facet_pair(walk, coat->metal_alpha));
    walk->weight *= paths.reflected_share;
    walk->w = paths.reflected;
}

/* Henyey-Greenstein, by the form of its inverse that needs no case for g = 0. */
static void walk_scatter(Walk *walk, float g) {
    const Vec3 even = warp_sphere(walk_pair(walk));
    const float x = even.z, spread = fmaf(g, x, 1.0f);
    const float cosine =
        (x + g) / spread + 0.5f * g * (1.0f - g * g) * (1.0f - x * x) / square(spread);
    const float widening = complement_root(cosine) / max_float(complement_root(x), 1e-6f);
    walk->w =
        frame_to_world(frame_around(walk->w), vec3(even.x * widening, even.y * widening, cosine));
    walk->diffused = true;
    for (int level = 0; level < COAT_HAZE_LEVELS; level++) {
        walk->haze_weights[level] *= haze_of_level(level);
    }
}

/* Crosses the layer, and says whether it reached the other side. */
static bool walk_cross(Walk *walk, const Coat *coat) {
    if (!(coat->parts & PART_HAZE)) {
        walk->weight *= layer_transmittance(coat->thickness, walk->w);
        return true;
    }
    const float height = walk->height - logf(1.0f - walk_uniform(walk)) * walk->w.z;
    walk->height = clamp_float(height, 0.0f, coat->thickness);
    return height <= 0.0f || height >= coat->thickness;
}

static Walk walk_enter(const Coat *coat, float cosine, int index) {
    Walk walk = {
        .index = index, .height = coat->thickness, .diffused = !(coat->parts & PART_BURIED_METAL)};
    for (int level = 0; level < COAT_HAZE_LEVELS; level++) {
        walk.haze_weights[level] = 1.0f;
    }
    const Vec2 either = coat->alpha.x != coat->alpha.y ? coat->alpha : coat->metal_alpha;
    const Vec3 wo = direction_at(cosine, either, either.x != either.y ? walk_uniform(&walk) : 0.0f);
    const FacetPaths paths =
        dielectric_paths(coat->alpha, coat->eta, wo, walk_facet_pair(&walk, coat->alpha));
    walk.w = paths.refracted;
    walk.weight = paths.refracted_share;
    return walk;
}

static void walk_run(const Coat *coat, float cosine, int index, WalkSums *sums) {
    Walk walk = walk_enter(coat, cosine, index);
    const float least = LEAST_WEIGHT * walk.weight;
    for (uint32_t step = 0; step < coat->max_depth && step < MOST_STEPS && walk.weight > least;
         step++) {
        if (!walk_cross(&walk, coat)) {
            walk_scatter(&walk, coat->g);
        } else if (walk.w.z > 0.0f) {
            walk_meet_coat(&walk, coat, sums);
        } else {
            walk_meet_base(&walk, coat);
        }
    }
}

static CoatSeries series_fit(BounceSums sums, float scale) {
    const float white = sums.later_white, dim = sums.later_dim;
    const float ratio =
        white > 0.0f ? min_float((white - dim) / (white - DIM_BASE * dim), 0.999f) : 0.0f;
    return (CoatSeries){sums.haze * scale, sums.once * scale, white * (1.0f - ratio) * scale,
                        ratio};
}

/* The albedos of the lobes that transport evaluates, before their gains. */
static BuriedValue metal_lobe_albedos(const CoatTable *table, const Coat *coat, float cosine,
                                      int count) {
    const BuriedLobes lobes = {coat->alpha, coat->metal_alpha, coat->eta};
    BuriedValue sum = {0};
    if (!ggx_is_rough(coat->alpha) && !ggx_is_rough(coat->metal_alpha)) {
        sum.first = coat_shares(table, cosine).passed;
        sum.trapped = trapped_share(coat_shares(table, cosine));
        return sum;
    }
    const Vec2 either = coat->alpha.x != coat->alpha.y ? coat->alpha : coat->metal_alpha;
    for (int i = 0; i < count; i++) {
        const Vec3 wo = direction_at(cosine, either, kronecker(i, 1));
        const Vec2 u = vec2(stratum_centre(i / 2, count / 2), kronecker(i / 2, 0));
        const Vec3 wi = buried_lobe_sample(lobes, wo, i % 2, u);
        if (wi.z > 0.0f) {
            const BuriedValue value = buried_lobes_eval(table, lobes, wo, wi);
            const float draws =
                0.5f * (float)count * (value.first_pdf + value.trapped_pdf) + FLT_MIN;
            sum.first += value.first / draws;
            sum.trapped += value.trapped / draws;
        }
    }
    return sum;
}

static void tally_fill_metal(CoatTally *tally, BounceSums sums, float scale, BuriedValue lobes) {
    tally->first_albedo = sums.once * scale;
    tally->first_gain = tally->first_albedo / max_float(lobes.first, LEAST_ALBEDO);
    tally->trapped_lobe = max_float(lobes.trapped, LEAST_ALBEDO);
    sums.once = 0.0f;
    tally->trapped = series_fit(sums, scale);
}

void coat_tally_fill(WalkedCoatTable *table, const Coat *coat, int cosine_index, int walks) {
    /* At the horizon itself nothing enters a smooth coat, and the ratios below would be 0 / 0. */
    const float cosine =
        max_float((float)cosine_index / (COAT_WALK_COSINES - 1), 1.0f / COAT_SEGMENTS);
    WalkSums sums = {0};
    for (int i = 0; i < walks; i++) {
        walk_run(coat, cosine, i, &sums);
    }
    CoatTally *tally = &table->tallies[cosine_index];
    const float scale = 1.0f / (float)walks;
    for (int level = 0; level < COAT_HAZE_LEVELS; level++) {
        tally->series[level] = series_fit(sums.matte[level], scale);
    }
    if (coat->parts & PART_BURIED_METAL) {
        const int samples = 2 * clamp_int(walks / 8, LEAST_LOBE_SAMPLES, walks);
        const float passed = max_float(coat_shares(&table->coat, cosine).passed, LEAST_ALBEDO);
        tally_fill_metal(tally, sums.metal, scale / passed,
                         metal_lobe_albedos(&table->coat, coat, cosine, samples));
    }
}
