/* The tables that stand in for pbrt's random walk under a coat. The host fills them.
 *
 * A table is a CoatHeader and COAT_SEGMENTS segments by cosine. Over a metal or a haze, the tallies
 * of a walk follow. A textured input has a table for each of COAT_STEPS values. */
#pragma once

#include "kernel/bsdf/bsdf_types.h"
#include "kernel/bsdf/table.h"

enum {
    COAT_SEGMENTS = 32,
    COAT_STEPS = 9,
    COAT_WALK_COSINES = 12,
    COAT_HAZE_LEVELS = 8,
};

typedef struct CoatHeader {
    alignas(16) float returned; /* The share of a matte base's light that comes back to it. */
    float escaped;              /* The share that leaves. */
    uint32_t bounces;           /* On the base, at most. */
} CoatHeader;

typedef struct CoatLine {
    alignas(8) float start;
    float rise;
} CoatLine;

/* The shares of light from outside that reach the base and that are reflected. */
typedef struct CoatSegment {
    alignas(16) CoatLine passed;
    CoatLine reflected;
} CoatSegment;

/* An albedo over a base of reflectance r: haze + r once + r^2 twice / (1 - r ratio). */
typedef struct CoatSeries {
    alignas(16) float haze;
    float once, twice, ratio;
} CoatSeries;

/* What a walk found for one cosine. What concerns a metal is over the share passed inward. */
typedef struct CoatTally {
    float first_albedo; /* Of light that meets a white metal once, and no haze. */
    float first_gain;   /* Gives its lobe that albedo. */
    float trapped_lobe; /* The albedo of the lobe of later bounces, before its colour. */
    CoatSeries trapped;
    CoatSeries series[COAT_HAZE_LEVELS]; /* Of the matte lobe, for each albedo of the haze. */
} CoatTally;

typedef struct CoatTable {
    CoatHeader header;
    CoatSegment segments[COAT_SEGMENTS];
    CoatLine lit[COAT_SEGMENTS]; /* See `coat_lit_share`. */
} CoatTable;

typedef struct WalkedCoatTable {
    CoatTable coat;
    CoatTally tallies[COAT_WALK_COSINES];
} WalkedCoatTable;

typedef struct CoatShares {
    float passed, reflected;
} CoatShares;

INLINE const CoatTable *coat_table(const ShadingView *view, const Bsdf *bsdf) {
    CHECK_SPAN(view->tables, bsdf->table, sizeof(CoatTable) / sizeof(float));
    return (const CoatTable *)(view->tables + bsdf->table);
}

INLINE float coat_line_at(CoatLine line, float blend) {
    return fmaf(blend, line.rise, line.start);
}

INLINE CoatShares coat_shares(const CoatTable *table, float cosine) {
    const TableStep step = table_step(cosine, COAT_SEGMENTS + 1);
    const CoatSegment segment = table->segments[step.index];
    const CoatShares shares = {coat_line_at(segment.passed, step.blend),
                               coat_line_at(segment.reflected, step.blend)};
    return shares;
}

/* The share passed, for a sampled light. Through a rough coat pbrt lets a few percent more of that
 * reach a diffuse base than of other light. This does the same, to give its picture. */
INLINE float coat_lit_share(const CoatTable *table, float cosine) {
    const TableStep step = table_step(cosine, COAT_SEGMENTS + 1);
    return coat_line_at(table->lit[step.index], step.blend);
}

/* base + base (base ratio) + base (base ratio)^2 + ..., a term for each bounce. */
INLINE Rgb coat_bounce_sum(Rgb base, float ratio, uint32_t bounces) {
    const Rgb step = rgb_scale(base, ratio);
    Rgb sum = rgb_grey(0.0f);
    for (uint32_t bounce = 0; bounce < bounces; bounce++) {
        sum = rgb(fmaf(sum.r, step.r, base.r), fmaf(sum.g, step.g, base.g),
                  fmaf(sum.b, step.b, base.b));
    }
    return sum;
}

/* Each input's place in [0, 1] along its axis. The host holds the inverses. */
INLINE float coat_place_of_alpha(Vec2 alpha) {
    return sqrtf(sqrtf(0.5f * fmaf(alpha.x, alpha.x, square(alpha.y))));
}

INLINE float coat_place_of_thickness(float thickness) {
    return safe_sqrt(1.0f - expf(-thickness));
}

INLINE float coat_place_of_haze(float albedo) {
    return 1.0f - safe_sqrt(1.0f - albedo);
}

/* Picks one of the two nearest tables at random, which interpolates them on average. */
INLINE uint32_t coat_axis_offset(float place, uint32_t stride, float *u) {
    const TableStep step = table_step(place, COAT_STEPS);
    return stride ? (uint32_t)(step.index + sample_choose(u, step.blend)) * stride : 0;
}

INLINE uint32_t coat_table_offset(const ShadingSite *site, const Bsdf *bsdf, Vec2 metal_alpha) {
    if (!(bsdf->parts & PART_VARYING)) {
        return 0;
    }
    const DielectricInputs *inputs = &site->material->dielectric;
    const CoatStrides strides = site->material->prepared.strides;
    const float thickness = coat_place_of_thickness(site_float(site, inputs->thickness));
    float u = site->u;
    uint32_t offset = coat_axis_offset(coat_place_of_alpha(bsdf->alpha), strides.roughness, &u);
    offset += coat_axis_offset(coat_place_of_alpha(metal_alpha), strides.metal_roughness, &u);
    offset += coat_axis_offset(thickness, strides.thickness, &u);
    return offset + coat_axis_offset(fmaf(site_float(site, inputs->g), 0.5f, 0.5f), strides.g, &u);
}

INLINE float coat_series_sum(CoatSeries series, float reflectance) {
    const float later = series.twice / fmaf(-reflectance, series.ratio, 1.0f);
    return fmaf(reflectance, fmaf(reflectance, later, series.once), series.haze);
}

INLINE Rgb coat_series_sums(CoatSeries series, Rgb reflectance) {
    return rgb(coat_series_sum(series, reflectance.r), coat_series_sum(series, reflectance.g),
               coat_series_sum(series, reflectance.b));
}

INLINE float coat_tally_albedo(const CoatTally *tally, float haze, float reflectance) {
    const TableStep level = table_step(coat_place_of_haze(haze), COAT_HAZE_LEVELS);
    return lerp_float(coat_series_sum(tally->series[level.index], reflectance),
                      coat_series_sum(tally->series[level.index + 1], reflectance), level.blend);
}

/* The albedo of the matte lobe, from the walk's tallies. */
OUTLINE Rgb coat_walked_albedo(const CoatTable *table, float cosine, Rgb haze, Rgb base) {
    const TableStep step = table_step(cosine, COAT_WALK_COSINES);
    Rgb albedo = rgb_grey(0.0f);
    for (int side = 0; side < 2; side++) {
        const CoatTally *tally = &((const WalkedCoatTable *)table)->tallies[step.index + side];
        const Rgb value =
            rgb(coat_tally_albedo(tally, haze.r, base.r), coat_tally_albedo(tally, haze.g, base.g),
                coat_tally_albedo(tally, haze.b, base.b));
        albedo = rgb_madd(value, side ? step.blend : 1.0f - step.blend, albedo);
    }
    return albedo;
}

/* Gives the matte lobe this albedo. Its value is later multiplied by the share passed along wi. */
INLINE void coat_set_matte(Bsdf *bsdf, CoatHeader header, Rgb albedo) {
    bsdf->matte.front = rgb_scale(albedo, 1.0f / (header.escaped * square(bsdf->eta)));
}

INLINE Rgb coat_haze_at(const ShadingSite *site) {
    return rgb_saturate(site_rgb(site, site->material->dielectric.albedo));
}
