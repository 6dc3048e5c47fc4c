#include "kernel/filter/steps.h"

#include "base/memory.h"

enum {
    INTERPOLATION_REACH = BLUR_BLOCK / 2,
    BLOCKS_MARGIN = INTERPOLATION_REACH + BLUR_RADIUS * BLUR_BLOCK,
    TEXEL_PLANES = 5,
};

/* How many planes of slabs each level has. */
static const int level_slots[WINDOW_LEVELS] = {WINDOW_SLOTS, 4, 6, 6};

/* A layer's input and output are runs of a level's planes. */
typedef struct SlotRun {
    int first, count;
} SlotRun;

typedef struct StepRecipe {
    DenoiseStepKind kind;
    int level;
    SlotRun from, to;
    InputSource source;
    bool is_linear;
    int gather;
} StepRecipe;

/* clang-format off */
static const StepRecipe recipes[] = {
    {.kind = STEP_LOAD},
    {.kind = STEP_DESCRIBE},
    /* The U-Net. A level ends each way with its result in its later planes. */
    {STEP_LAYER, 0, .from = {SLOT_STATE, 1}, .to = {1, 1}},
    {STEP_LAYER, 0, .from = {1, 1}, .to = {2, 1}},
    {STEP_LAYER, 1, .from = {2, 1}, .to = {0, 2}, .source = SOURCE_POOLED},
    {STEP_LAYER, 1, .from = {0, 2}, .to = {2, 2}},
    {STEP_LAYER, 2, .from = {2, 2}, .to = {0, 3}, .source = SOURCE_POOLED},
    {STEP_LAYER, 2, .from = {0, 3}, .to = {3, 3}},
    {STEP_LAYER, 3, .from = {3, 3}, .to = {0, 3}, .source = SOURCE_POOLED},
    {STEP_LAYER, 3, .from = {0, 3}, .to = {3, 3}},
    {STEP_LAYER, 2, .from = {3, 3}, .to = {0, 3}, .source = SOURCE_MERGED},
    {STEP_LAYER, 2, .from = {0, 3}, .to = {3, 2}},
    {STEP_LAYER, 1, .from = {2, 2}, .to = {0, 2}, .source = SOURCE_MERGED},
    {STEP_LAYER, 1, .from = {0, 2}, .to = {2, 1}},
    {STEP_LAYER, 0, .from = {2, 1}, .to = {1, 1}, .source = SOURCE_MERGED},
    {STEP_LAYER, 0, .from = {1, 1}, .to = {SLOT_STATE, 1}},
    {STEP_LAYER, 0, .from = {SLOT_STATE, 1}, .to = {SLOT_CHOICES, 1}, .is_linear = true},
    {STEP_GATHER, .gather = 0},
    {STEP_GATHER, .gather = 1},
    {STEP_GATHER, .gather = 2},
    /* The reviewer, which reads the state and the review. */
    {.kind = STEP_REVIEW},
    {STEP_LAYER, 0, .from = {SLOT_STATE, 2}, .to = {2, 1}},
    {STEP_LAYER, 0, .from = {2, 1}, .to = {SLOT_STATE, 1}},
    {STEP_LAYER, 0, .from = {SLOT_STATE, 1}, .to = {SLOT_CHOICES, 2}, .is_linear = true},
    {.kind = STEP_REMIX},
    {STEP_GATHER, .gather = 0},
    {STEP_GATHER, .gather = 1},
    {STEP_GATHER, .gather = 2},
    {.kind = STEP_OFFER},
    {.kind = STEP_BLUR},
    {.kind = STEP_FINISH},
};
/* clang-format on */
static_assert(COUNT_OF(recipes) == DENOISE_STEPS, "steps.h counts them");

/* How far beyond its own area a step reads, in pixels of the frame. */
static int recipe_reach(const StepRecipe *recipe) {
    const int pitch = 1 << recipe->level;
    switch (recipe->kind) {
    case STEP_DESCRIBE:
        return 1;
    case STEP_LAYER:
        return pitch + (recipe->source == SOURCE_POOLED ? pitch / 2 : 0);
    case STEP_GATHER:
        return 1 << recipe->gather;
    case STEP_REVIEW:
        return REVIEW_STRIDE;
    case STEP_OFFER:
        return BLUR_BLOCK - 1;
    case STEP_BLUR:
        return BLUR_RADIUS * BLUR_BLOCK;
    case STEP_FINISH:
        return INTERPOLATION_REACH;
    default:
        return 0;
    }
}

/* The pixels of a level that `area` touches. They are fixed in the full frame. */
static Rect level_area(Rect area, int level) {
    const int left = area.x >> level, top = area.y >> level;
    return (Rect){left, top, howmany(area.x + area.width, 1 << level) - left,
                  howmany(area.y + area.height, 1 << level) - top};
}

/* The most that a square of this side can touch. */
static Rect largest_level_area(int side, int level) {
    const int worst_start = (1 << level) - 1;
    return level_area((Rect){worst_start, worst_start, side, side}, level);
}

/* A gap as wide as the kernel keeps the convolution from wrapping round. */
int denoise_blur_side(int patch_side) {
    const int blocks = largest_level_area(patch_side + 2 * BLOCKS_MARGIN, BLUR_LEVEL).width;
    return 2 << bits_highest((uint32_t)blocks + BLUR_RADIUS);
}

static size_t blur_terms_count(int blur_side) {
    return (size_t)BLUR_PLANES * blur_side * blur_side;
}

size_t denoise_work_bytes(int patch_side) {
    const int side = patch_side + 2 * DENOISE_HALO;
    size_t bytes = blur_terms_count(denoise_blur_side(patch_side)) * sizeof(BlurTerms) +
                   TEXEL_PLANES * sizeof(RawTexel) * side * side;
    for (int level = 0; level < WINDOW_LEVELS; level++) {
        bytes += level_slots[level] * rect_pixels(largest_level_area(side, level)) * sizeof(Slab);
    }
    return bytes;
}

void denoise_blur_responses(int side, float *responses) {
    for (int kernel = 0; kernel < 2 * BLUR_HEADS; kernel++) {
        const double sigma = expf(half_widen(denoise_weights.log_sigmas[kernel / 2][kernel % 2]));
        for (int frequency = 0; frequency < side; frequency++) {
            double sum = 1, total = 1;
            for (int offset = 1; offset <= BLUR_RADIUS; offset++) {
                const double both_sides = 2 * exp(-0.5 * offset * offset / (sigma * sigma));
                sum += both_sides * cos(2 * M_PI * frequency * offset / side);
                total += both_sides;
            }
            *responses++ = (float)(sum / (total * side));
        }
    }
}

static Rect patch_with_margin(const DenoiseJob *job, int margin) {
    return rect_intersect(rect_grow(job->area, margin), job->film.area);
}

DenoiseWindow denoise_window(const DenoiseJob *job, const DenoiseWeights *weights, void *work,
                             int patch_side) {
    assert(job->area.width <= patch_side && job->area.height <= patch_side);
    DenoiseWindow window = {.job = *job,
                            .weights = weights,
                            .area = patch_with_margin(job, DENOISE_HALO),
                            .blocks = level_area(patch_with_margin(job, BLOCKS_MARGIN), BLUR_LEVEL),
                            .blur_side = denoise_blur_side(patch_side),
                            .blurs = work};
    const size_t pixels = rect_pixels(window.area);
    Slab *slabs = (Slab *)(window.blurs + blur_terms_count(window.blur_side));
    for (int level = 0; level < WINDOW_LEVELS; level++) {
        window.levels[level] = slabs;
        slabs += level_slots[level] * rect_pixels(level_area(window.area, level));
    }
    for (int slot = 0; slot < WINDOW_SLOTS; slot++) {
        window.slots[slot] = window.levels[0] + slot * pixels;
    }
    window.raws = (RawTexel *)slabs;
    window.albedos = (AlbedoTexel *)(window.raws + pixels);
    window.shapes = (ShapeTexel *)(window.albedos + pixels);
    window.estimates[0] = (EstimateTexel *)(window.shapes + pixels);
    window.estimates[1] = window.estimates[0] + pixels;
    return window;
}

static SlabPlanes planes_of(const DenoiseWindow *window, int level, SlotRun run) {
    const Rect area = level_area(window->area, level);
    return (SlabPlanes){window->levels[level] + run.first * rect_pixels(area), area};
}

static DenoiseLayer layer_after(const DenoiseLayer *last, const DenoiseWindow *window,
                                const StepRecipe *recipe) {
    const int from_level = recipe->level - (recipe->source == SOURCE_POOLED);
    return (DenoiseLayer){.source = recipe->source,
                          .from = planes_of(window, from_level, recipe->from),
                          .coarser = last->to,
                          .to = planes_of(window, recipe->level, recipe->to),
                          .inputs = recipe->from.count,
                          .outputs = recipe->to.count,
                          .first_block = last->first_block + last->inputs * last->outputs,
                          .first_bias = last->first_bias + last->outputs,
                          .least = recipe->is_linear ? -FLT_MAX : 0};
}

int denoise_list_steps(const DenoiseWindow *window, DenoiseStep steps[DENOISE_STEPS]) {
    DenoiseLayer layer = {0};
    for (int i = 0; i < DENOISE_STEPS; i++) {
        if (recipes[i].kind == STEP_LAYER) {
            layer = layer_after(&layer, window, &recipes[i]);
        }
        steps[i] = (DenoiseStep){recipes[i].kind, .gather = recipes[i].gather, .layer = layer};
    }
    int margin = 0;
    for (int i = DENOISE_STEPS - 1; i >= 0; i--) {
        steps[i].area = level_area(patch_with_margin(&window->job, margin), recipes[i].level);
        margin += recipe_reach(&recipes[i]);
    }
    return margin;
}
