/* The shapes of a metal's two lobes under a coat, refracted in and out. The first is for light that
 * meets the metal once. The second is wider, for light that the coat has sent back down to it.
 * The constants are fitted to brute-force walks, for alphas up to 0.8 and views up to 86 degrees.
 *
 * Weidlich and Wilkie 2007, Arbitrarily Layered Micro-Facet Surfaces.
 * Belcour 2018, Efficient Rendering of Layered Materials, for the blur that a rough coat adds. */
#pragma once

#include "kernel/bsdf/coat.h"

#define SEEN_FACET_LIFT 0.7f /* Turns the stretched view into a typical facet that it sees. */
#define COAT_BLUR 0.6f       /* 0.5 for Gaussian slopes. */
#define COAT_BLUR_FADE 2.2f  /* Refraction turns light only so far: the blur has no long tail. */
#define BLUR_OVERLAP 0.6f    /* Widths of GGX add up to more than variances do. */
#define TRAPPED_COAT_BLUR 0.55f
#define TRAPPED_METAL_BLUR 1.2f
#define TRAPPED_LEAST_SHARE 0.1f
#define PROPOSAL_LIFT 2.3f
#define PROPOSAL_WIDTH 0.8f

/* All that the shapes depend on. */
typedef struct BuriedLobes {
    Vec2 coat_alpha, metal_alpha;
    float eta;
} BuriedLobes;

/* A direction outside, as the metal sees it. */
typedef struct BuriedDirection {
    Vec3 inner; /* Refracted by a typical one of the facets that it sees. */
    float turn; /* How far `inner` turns, for each tilt of that facet. */
} BuriedDirection;

/* The lobes are sampled as reflections outside the coat, where none of them is lost to it. */
typedef struct BuriedProposal {
    Vec3 view;
    Vec2 first_alpha, trapped_alpha;
} BuriedProposal;

/* For each lobe, f |cos| before its gain and colour, and the density of its proposal. */
typedef struct BuriedValue {
    float first, trapped;
    float first_pdf, trapped_pdf;
    float cosine; /* At the metal's facets. */
} BuriedValue;

/* Near the horizon the facets in view lean towards it, and send light in more steeply. */
INLINE BuriedDirection buried_direction(BuriedLobes lobes, Vec3 w) {
    Vec3 lean = vec3_normalize(ggx_stretch(lobes.coat_alpha, w));
    lean.z += SEEN_FACET_LIFT;
    const Vec3 facet = vec3_normalize(ggx_stretch(lobes.coat_alpha, lean));
    const float cosine = vec3_dot(w, facet);
    const float refracted = max_float(refracted_cosine(cosine, lobes.eta), 1e-4f);
    BuriedDirection buried;
    buried.turn = max_float(1.0f - cosine / (lobes.eta * refracted), -1.0f);
    buried.inner = vec3_negate(refract_through(w, facet, lobes.eta));
    buried.inner.z = max_float(buried.inner.z, 1e-4f);
    return buried;
}

INLINE float blurred_alpha(float alpha, float blur) {
    return sqrtf(fmaf(alpha, fmaf(BLUR_OVERLAP, blur, alpha), square(blur)));
}

/* Each crossing of a rough coat turns light as a tilt of the metal's facets would. `miss` is the
 * squared distance, along the surface, from the mirror direction. */
INLINE Vec2 buried_first_alpha(BuriedLobes lobes, float turn_in, float turn_out, float miss) {
    const float blur = COAT_BLUR * sqrtf(fmaf(turn_in, turn_in, square(turn_out))) /
                       fmaf(COAT_BLUR_FADE, miss, 1.0f);
    return vec2(blurred_alpha(lobes.metal_alpha.x, blur * lobes.coat_alpha.x),
                blurred_alpha(lobes.metal_alpha.y, blur * lobes.coat_alpha.y));
}

INLINE float trapped_alpha_of(float coat, float metal) {
    return min_float(fmaf(TRAPPED_COAT_BLUR, coat, TRAPPED_METAL_BLUR * metal), 1.0f);
}

INLINE Vec2 buried_trapped_alpha(BuriedLobes lobes) {
    return vec2(trapped_alpha_of(lobes.coat_alpha.x, lobes.metal_alpha.x),
                trapped_alpha_of(lobes.coat_alpha.y, lobes.metal_alpha.y));
}

/* Several bounces sum to a lobe with shorter tails than GGX. A narrow one has an albedo of 1. */
INLINE float trapped_lobe_eval(Vec2 alpha, Vec3 in, Vec3 out) {
    const Vec3 half = vec3_normalize(vec3_add(in, out));
    const float spread = square(half.x / alpha.x) + square(half.y / alpha.y);
    const float falloff = cube(1.0f / fmaf(spread, 1.0f / 3.0f, 1.0f));
    return falloff * out.z / (6.0f * PI * alpha.x * alpha.y * square(in.z));
}

/* Trapped light leaves mostly where light from outside is most reflected: near the horizon. */
INLINE float trapped_share(CoatShares shares) {
    return shares.passed * (shares.reflected + TRAPPED_LEAST_SHARE);
}

INLINE Vec2 magnified_alpha(Vec2 alpha, float magnification) {
    return vec2(clamp_float(alpha.x * magnification, GGX_LEAST_ALPHA, 1.0f),
                clamp_float(alpha.y * magnification, GGX_LEAST_ALPHA, 1.0f));
}

/* The horizon cuts off the lobe of a low view, so what is left is proposed from a higher one. */
INLINE BuriedProposal buried_proposal(BuriedLobes lobes, Vec3 wo, BuriedDirection in) {
    const Vec2 alpha = buried_first_alpha(lobes, in.turn, in.turn, 0.0f);
    const float lift = PROPOSAL_LIFT * min_float(alpha.x, alpha.y) * (1.0f - wo.z);
    BuriedProposal proposal;
    proposal.view = vec3_normalize(vec3(wo.x, wo.y, sqrtf(fmaf(wo.z, wo.z, lift))));
    const float magnification = PROPOSAL_WIDTH * lobes.eta * in.inner.z / proposal.view.z;
    proposal.first_alpha = magnified_alpha(alpha, magnification);
    proposal.trapped_alpha = magnified_alpha(buried_trapped_alpha(lobes), magnification);
    return proposal;
}

/* `wi` is above the surface. */
OUTLINE BuriedValue buried_lobes_eval(const CoatTable *table, BuriedLobes lobes, Vec3 wo, Vec3 wi) {
    const BuriedDirection in = buried_direction(lobes, wo), out = buried_direction(lobes, wi);
    const float miss = square(in.inner.x + out.inner.x) + square(in.inner.y + out.inner.y);
    const GgxValue first = ggx_eval(buried_first_alpha(lobes, in.turn, out.turn, miss),
                                    GGX_UNBOUNDED, in.inner, out.inner, 1.0f);
    const float trapped = trapped_lobe_eval(buried_trapped_alpha(lobes), in.inner, out.inner);
    const CoatShares shares = coat_shares(table, wi.z);
    const float jacobian = wi.z / (square(lobes.eta) * out.inner.z);
    const BuriedProposal proposal = buried_proposal(lobes, wo, in);
    const BuriedValue value = {
        first.value * shares.passed * jacobian, trapped * trapped_share(shares) * jacobian,
        ggx_eval_reflection(proposal.first_alpha, proposal.view, wi).pdf,
        ggx_eval_reflection(proposal.trapped_alpha, proposal.view, wi).pdf, first.cosine};
    return value;
}

/* The result may lie below the horizon. */
OUTLINE Vec3 buried_lobe_sample(BuriedLobes lobes, Vec3 wo, bool trapped, Vec2 u) {
    const BuriedProposal proposal = buried_proposal(lobes, wo, buried_direction(lobes, wo));
    return ggx_sample_reflection(trapped ? proposal.trapped_alpha : proposal.first_alpha,
                                 proposal.view, u);
}
