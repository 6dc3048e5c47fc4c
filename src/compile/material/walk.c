/* Random walks under a coat, for layers with no closed form: over a metal, or through haze.
 *
 * The base and the haze are white here. Light is tallied by how often it met each, so that one
 * table serves every colour. Guo et al. 2018, Position-Free Monte Carlo Simulation for Arbitrary
 * Layered BSDFs. */
#include "compile/material/quadrature.h"
#include "compile/material/tables.h"
#include "kernel/bsdf/coated_conductor.h"

enum {
    MOST_STEPS = 128,
    ECHO_HALVINGS = 20,
    LEAST_LOBE_SAMPLES = 377,
};

#define LEAST_WEIGHT 1e-4f
#define DIM_BASE 0.6f /* The series is fitted at this reflectance and at 1. */
#define MOST_ECHO 4.0f

typedef struct Walk {
    int index;
    uint32_t dimension;
    Vec3 w; /* The way it travels. */
    float height, weight;
    float haze_weights[COAT_HAZE_LEVELS];
    int bounces;
    bool diffused; /* It no longer belongs to the metal's lobe. */
} Walk;

/* Light that left through the coat. The two `later` sums start at the second bounce. */
typedef struct MatteSums {
    float haze, once, later_white, later_dim;
} MatteSums;

typedef struct WalkSums {
    float metal_first, metal_all;
    MatteSums matte[COAT_HAZE_LEVELS];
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

static void walk_tally(const Walk *walk, float weight, WalkSums *sums) {
    if (!walk->diffused) {
        sums->metal_first += walk->bounces == 1 ? weight : 0.0f;
        sums->metal_all += weight;
        return;
    }
    const float dimming = powf(DIM_BASE, (float)(walk->bounces - 2));
    for (int level = 0; level < COAT_HAZE_LEVELS; level++) {
        MatteSums *matte = &sums->matte[level];
        const float share = weight * walk->haze_weights[level];
        matte->haze += walk->bounces == 0 ? share : 0.0f;
        matte->once += walk->bounces == 1 ? share : 0.0f;
        matte->later_white += walk->bounces > 1 ? share : 0.0f;
        matte->later_dim += walk->bounces > 1 ? share * dimming : 0.0f;
    }
}

static void walk_meet_coat(Walk *walk, const Coat *coat, WalkSums *sums) {
    const Vec3 wo = vec3(-walk->w.x, -walk->w.y, walk->w.z);
    const float eta = 1.0f / coat->eta;
    const FacetPaths paths =
        dielectric_paths(coat->alpha, eta, wo, walk_facet_pair(walk, coat->alpha));
    walk_tally(walk, walk->weight * paths.refracted_share, sums);
    walk->diffused |= refracted_cosine(paths.cosine, eta) == 0.0f;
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

static CoatSeries series_fit(MatteSums sums, float scale) {
    const float white = sums.later_white, dim = sums.later_dim;
    const float ratio =
        white > 0.0f ? min_float((white - dim) / (white - DIM_BASE * dim), 0.999f) : 0.0f;
    return (CoatSeries){sums.haze * scale, sums.once * scale, white * (1.0f - ratio) * scale,
                        ratio};
}

/* The albedo of one bounce of the lobe that transport evaluates, before its gain. */
static float metal_lobe_albedo(const CoatTable *table, const Coat *coat, float cosine, int count) {
    float sum = 0.0f;
    for (int i = 0; i < count; i++) {
        const Vec3 wo = direction_at(cosine, vec2(0.0f, 1.0f), kronecker(i, 1));
        const Vec2 alpha = buried_metal_alpha(coat->metal_alpha, coat->alpha, wo, coat->eta);
        float weight;
        const FacetPaths paths = facet_paths(alpha, 1.0f, coat_inner_direction(wo, coat->eta),
                                             tail_lattice(i, count, &weight));
        const float outside = refracted_cosine(paths.reflected.z, 1.0f / coat->eta);
        sum += outside > 0.0f ? weight * paths.reflected_share * coat_shares(table, outside).passed
                              : 0.0f;
    }
    return sum * coat_shares(table, cosine).passed;
}

/* The factor on `reflected` that makes the bounces sum to `wanted` times the first. */
static float echo_fit(const CoatTable *table, float reflected, float wanted) {
    float low = 0.0f, high = MOST_ECHO;
    for (int i = 0; i < ECHO_HALVINGS; i++) {
        const float echo = 0.5f * (low + high);
        const Rgb sum = coat_bounce_sum(rgb_grey(1.0f), saturate_float(echo * reflected),
                                        table->header.bounces);
        *(sum.r < wanted ? &low : &high) = echo;
    }
    return low;
}

void coat_tally_fill(WalkedCoatTable *table, const Coat *coat, int cosine_index, int walks) {
    /* At the horizon itself nothing enters a smooth coat, and the ratios below would be 0 / 0. */
    const float cosine = max_float((float)cosine_index / (COAT_WALK_COSINES - 1), 0.02f);
    WalkSums sums = {0};
    for (int i = 0; i < walks; i++) {
        walk_run(coat, cosine, i, &sums);
    }
    CoatTally *tally = &table->tallies[cosine_index];
    const float scale = 1.0f / (float)walks;
    for (int level = 0; level < COAT_HAZE_LEVELS; level++) {
        tally->series[level] = series_fit(sums.matte[level], scale);
    }
    const int samples = clamp_int(walks / 4, LEAST_LOBE_SAMPLES, walks);
    const float lobe =
        sums.metal_first > 0.0f ? metal_lobe_albedo(&table->coat, coat, cosine, samples) : 0.0f;
    if (lobe > 0.0f) {
        tally->metal_gain = sums.metal_first * scale / lobe;
        tally->metal_albedo = sums.metal_all * scale;
        tally->metal_echo = echo_fit(&table->coat, coat_shares(&table->coat, cosine).reflected,
                                     sums.metal_all / sums.metal_first);
    }
}
