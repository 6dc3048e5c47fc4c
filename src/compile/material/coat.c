/* What a coat does to light on its way to the base and back, with no walk: one facet each way. */
#include "compile/material/quadrature.h"
#include "compile/material/tables.h"

enum {
    ENTRY_SAMPLES = 89, /* Fibonacci numbers, which suit the lattice. */
    RETURN_SAMPLES = 2584,
    MOST_BOUNCES = 64, /* Later ones carry under 0.1% for an index up to 2. */
};

typedef struct CoatEntry {
    float passed, reflected, lit;
} CoatEntry;

/* pbrt joins a light to the base in two ways, by sampling the coat and by sampling the base. The
 * second's MIS weight takes the coat's density over outer directions, so the two sum to over 1. */
static float pbrt_weight_sum(const Coat *coat, Vec3 outer, Vec3 inner) {
    if (!ggx_is_rough(coat->alpha) || (coat->parts & PART_BURIED_METAL)) {
        return 1.0f;
    }
    const float base = square(inner.z * INV_PI) + FLT_MIN;
    const float inward = ggx_eval(coat->alpha, GGX_UNBOUNDED, outer, inner, coat->eta).pdf;
    const float outward = ggx_eval(coat->alpha, GGX_UNBOUNDED, vec3_negate(inner),
                                   vec3_negate(outer), 1.0f / coat->eta)
                              .pdf;
    return 1.0f - base / (base + square(inward)) + base / (base + square(outward));
}

static CoatEntry coat_entry(const Coat *coat, float thickness, float cosine) {
    const int count = ggx_is_rough(coat->alpha) ? ENTRY_SAMPLES : 1;
    CoatEntry sum = {0};
    for (int i = 0; i < count; i++) {
        float weight;
        const Vec2 u = tail_lattice(i, count, &weight);
        const Vec3 wo = direction_at(cosine, coat->alpha, kronecker(i, 1));
        const FacetPaths paths = dielectric_paths(coat->alpha, coat->eta, wo, u);
        const float passed =
            weight * paths.refracted_share * layer_transmittance(thickness, paths.refracted);
        sum.reflected += weight * paths.reflected_share;
        sum.passed += passed;
        sum.lit += passed > 0.0f ? passed * pbrt_weight_sum(coat, wo, paths.refracted) : 0.0f;
    }
    return sum;
}

static float coat_returned(const Coat *coat, float thickness) {
    float sum = 0.0f;
    for (int i = 0; i < RETURN_SAMPLES; i++) {
        const float cosine = sqrtf(stratum_centre(i, RETURN_SAMPLES));
        const Vec3 w = direction_at(cosine, coat->alpha, kronecker(i, 2));
        const FacetPaths paths = dielectric_paths(coat->alpha, 1.0f / coat->eta, w,
                                                  vec2(kronecker(i, 0), kronecker(i, 1)));
        sum += paths.reflected_share * layer_transmittance(thickness, w) *
               layer_transmittance(thickness, paths.reflected);
    }
    return sum / RETURN_SAMPLES;
}

/* By reciprocity, the cosine-weighted mean of what passes inward, over eta squared. */
static float coat_escaped(const CoatTable *table, float eta) {
    float sum = 0.0f;
    for (int i = 0; i < COAT_SEGMENTS; i++) {
        const CoatLine line = table->segments[i].passed;
        sum += line.start * ((float)i + 0.5f) + line.rise * (0.5f * (float)i + 1.0f / 3.0f);
    }
    return max_float(2.0f * sum / square(COAT_SEGMENTS * eta), 1e-12f);
}

static CoatLine line_between(float start, float end) {
    return (CoatLine){start, end - start};
}

void coat_table_fill(CoatTable *table, const Coat *coat) {
    /* In haze, what leaves a straight path is not all lost, and the walk accounts for it. */
    const float thickness = coat->parts & PART_HAZE ? 0.0f : coat->thickness;
    CoatEntry start = coat_entry(coat, thickness, 0.0f);
    for (int i = 0; i < COAT_SEGMENTS; i++) {
        const CoatEntry end = coat_entry(coat, thickness, (float)(i + 1) / COAT_SEGMENTS);
        table->segments[i] = (CoatSegment){line_between(start.passed, end.passed),
                                           line_between(start.reflected, end.reflected)};
        table->lit[i] = line_between(start.lit, end.lit);
        start = end;
    }
    const uint32_t bounces = coat->max_depth / 2; /* A bounce takes a step down and a step up. */
    table->header = (CoatHeader){.returned = coat_returned(coat, thickness),
                                 .escaped = coat_escaped(table, coat->eta),
                                 .bounces = bounces < MOST_BOUNCES ? bounces : MOST_BOUNCES};
}
