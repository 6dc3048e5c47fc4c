/* How a GuidingField changes a vertex's draws and roulettes.
 *
 * The weights of multiple importance sampling stay those of an unguided vertex. So guiding only
 * changes how often each of the same terms is sampled, and what a ray hits need not know of it.
 *
 * A ray's importance is what it would add to its pixel, as a share of the picture's value there:
 * for an onward ray, if it found a radiance of 1. */
#pragma once

#include "kernel/guiding/field.h"
#include "kernel/path/path_floor.h"

/* The least chances of roulette. They bound the noise where a cell has missed some light. */
#define LEAST_SHADOW_CHANCE 0.125f
#define LEAST_ONWARD_CHANCE 0.15f

/* One of a vertex's draws, as it fell. */
typedef struct DrawNote {
    uint32_t bin;     /* Of a Quadtree. */
    float density;    /* Over its square; 0 if no quadtree could have had a part in it. */
    float importance; /* Of the ray, before roulette. */
    float chance;     /* With which it passed that; 0 if no ray was traced. */
} DrawNote;

/* What learning needs to know of a vertex. */
struct VertexNote {
    bool is_guidable;
    uint32_t cell; /* NO_INDEX if there is no field yet. */
    Receiver receiver;
    Rgb gathered; /* The path's radiance, before the vertex's shadow ray. */
    DrawNote draws[DRAW_COUNT];
    float matte_share; /* Of the density of its direction. */
};

/* The cell of a vertex. All zero, it changes nothing. */
typedef struct VertexGuide {
    GuidingCell cell;
    const Quadtree *quadtrees;
    Rgb importance; /* Of light that reaches the film. */
} VertexGuide;

INLINE bool context_is_guided(Features features, const PathContext *context) {
    return features & FEATURE_GUIDING && context->settings->guiding.cells;
}

INLINE bool context_is_learning(Features features, const PathContext *context) {
    return features & FEATURE_GUIDING && context->note;
}

INLINE Rgb path_importance(const TraceSettings *settings, const Path *path) {
    return field_importance(&settings->guiding, pixel_x(path->pixel), pixel_y(path->pixel));
}

INLINE float light_weighed(Rgb importance, Rgb light) {
    return rgb_mean(rgb_mul(importance, light));
}

INLINE VertexGuide vertex_guide_find(Features features, const PathContext *context,
                                     const Path *path, Receiver receiver, bool is_guidable) {
    const GuidingField *field = &context->settings->guiding;
    VertexGuide guide = {{{0.0f, 0.0f}, {0.0f, 0.0f}}, NULL, {0.0f, 0.0f, 0.0f}};
    uint32_t cell = NO_INDEX;
    if (is_guidable && context_is_guided(features, context)) {
        const OctreeKey key = octree_key(&field->octree, receiver.position, receiver.normal);
        cell = INDEX_IN(field->cells, FIELD_MOST_CELLS, octree_find(&field->octree, key).cell);
        guide.cell = LOAD(field->cells[cell]);
        guide.quadtrees = &field->quadtrees[(size_t)cell * DRAW_COUNT];
    }
    if (context_is_guided(features, context) || context_is_learning(features, context)) {
        guide.importance = path_importance(context->settings, path);
    }
    VertexNote *note = context->note;
    if (features & FEATURE_GUIDING && note) { /* Spelled out for the static analyser. */
        memset(note, 0, sizeof *note);
        note->is_guidable = is_guidable;
        note->cell = cell;
        note->receiver = receiver;
        note->gathered = path->radiance;
    }
    return guide;
}

INLINE void note_draw(Features features, const PathContext *context, GuidedDraw draw, uint32_t bin,
                      float density) {
    if (context_is_learning(features, context)) {
        context->note->draws[draw].bin = bin;
        context->note->draws[draw].density = density;
    }
}

/* Moves the numbers for `light_sample` to where they have found light, and returns their density.
 * That learns at once which lights are hidden, which parts of a large one, and which part of a map
 * a window shows. */
INLINE float guide_warp_light(Features features, const PathContext *context,
                              const VertexGuide *guide, Vec2 *u) {
    const float chance = guide->cell.chances[DRAW_LIGHT];
    float density = 1.0f;
    if (features & FEATURE_GUIDING && chance > 0.0f) {
        const Quadtree *tree = &guide->quadtrees[DRAW_LIGHT];
        if (sample_choose(&u->y, chance)) {
            *u = quadtree_sample(tree, *u);
        }
        density = lerp_float(1.0f, quadtree_density(tree, quadtree_bin(*u)), chance);
    }
    note_draw(features, context, DRAW_LIGHT, quadtree_bin(*u), density);
    return density;
}

/* That `bsdf_sample_lobe` takes the matte lobe, which it does for the highest numbers. */
INLINE float bsdf_matte_chance(const Bsdf *bsdf) {
    return (bsdf->parts & PART_MATTE ? 1.0f : 0.0f) *
           (bsdf->parts & PARTS_SECOND ? 1.0f - bsdf->second_chance : 1.0f) *
           (bsdf->parts & PARTS_FACETS ? 1.0f - bsdf->facet_chance : 1.0f);
}

/* True if the guide takes this sample from the matte lobe. Either way `u` is left fit for use. */
INLINE bool guide_takes_sample(float matte_chance, float guide_chance, float *u) {
    const float start = 1.0f - matte_chance;
    if (!(guide_chance > 0.0f) || *u < start) {
        return false;
    }
    *u = (*u - start) / matte_chance;
    const bool takes = sample_choose(u, guide_chance);
    *u = takes ? *u : min_float(fmaf(*u, matte_chance, start), ONE_BELOW);
    return takes;
}

/* A sample as an unguided vertex would weigh it, and the factor that makes up for guiding. */
typedef struct GuidedSample {
    BsdfSample sample;
    float factor;
} GuidedSample;

/* Only the matte lobe gives up samples: a cell's directions know nothing of the view, on which a
 * reflection depends. */
INLINE GuidedSample guide_sample_bsdf(Features features, const PathContext *context,
                                      const VertexGuide *guide, const Bsdf *bsdf, Vec2 u,
                                      float u_extra) {
    const ShadingView *view = &context->scene->shading;
    const float matte_chance = bsdf_matte_chance(bsdf);
    const float chance = matte_chance > 0.0f ? guide->cell.chances[DRAW_DIRECTION] : 0.0f;
    LobeSample lobe;
    if (features & FEATURE_GUIDING && guide_takes_sample(matte_chance, chance, &u.x)) {
        const Vec2 point = quadtree_sample(&guide->quadtrees[DRAW_DIRECTION], u);
        lobe = lobe_direction(frame_to_local(bsdf->frame, equal_area_direction(point)), true);
    } else {
        lobe = bsdf_sample_lobe(view, bsdf, u, u_extra);
    }
    GuidedSample guided = {bsdf_settle(view, bsdf, lobe), 1.0f};
    const float own_pdf = guided.sample.pdf;
    const bool is_noted = context_is_learning(features, context) && matte_chance > 0.0f;
    if (features & FEATURE_GUIDING && own_pdf > 0.0f && (chance > 0.0f || is_noted)) {
        const uint32_t bin = quadtree_bin(equal_area_point(guided.sample.wi));
        const float matte_pdf = matte_chance * diffuse_eval(bsdf, lobe.sample.wi).pdf;
        const float density =
            chance > 0.0f ? quadtree_density(&guide->quadtrees[DRAW_DIRECTION], bin) : 0.0f;
        const float pdf = fmaf(chance, matte_chance * density * (INV_PI / 4) - matte_pdf, own_pdf);
        guided.factor = own_pdf / pdf;
        note_draw(features, context, DRAW_DIRECTION, bin, 4.0f * PI * pdf);
        if (is_noted) {
            context->note->matte_share = matte_pdf / own_pdf;
        }
    }
    return guided;
}

/* The roulette of a ray that carries `light`. Returns its weight, which is 0 if it lost.
 * `usual` is the chance where the cell knows too little. */
INLINE float guide_roulette(Features features, const PathContext *context, const VertexGuide *guide,
                            GuidedDraw draw, Rgb light, float usual, float u) {
    const float importance = light_weighed(guide->importance, light);
    const float worth = guide->cell.worths[draw];
    const float least = draw == DRAW_LIGHT ? LEAST_SHADOW_CHANCE : LEAST_ONWARD_CHANCE;
    const float chance = features & FEATURE_GUIDING && worth > 0.0f
                             ? clamp_float(importance * worth, least, 1.0f)
                             : usual;
    const bool passes = u < chance;
    if (context_is_learning(features, context)) {
        context->note->draws[draw].importance = importance;
        context->note->draws[draw].chance = passes ? chance : 0.0f;
    }
    return passes ? 1.0f / chance : 0.0f;
}
