/* A round's paths. They cover the full frame whatever the crop, and add nothing to the film. */
#pragma once

#include "kernel/guiding/lesson.h"
#include "kernel/path/path_trace.h"

/* With these limits no sum of a round wraps. */
#define LESSON_MOST_LIGHT 0x1p12f /* In the film's unit. */
#define LESSON_MOST_ROOT 0x1p9f

/* One path is not to decide a cell's roulette. */
#define ROULETTE_MOST_CONTRIBUTION 32.0f

/* A cell's light is a root mean square, and this share of it stands in for the mean. */
#define CELL_LIGHT_SHARE 0.5f

/* Light here is weighed by its importance, so that 1 doubles a pixel. */
typedef struct LessonVertex {
    OctreeKey key;
    DrawNote draws[DRAW_COUNT];
    float matte_share;
    float own;      /* What its shadow ray gave. */
    float next;     /* What its onward ray gave, up to the shadow ray of the next such vertex. */
    float expected; /* What the last field expects of its onward ray; below 0 if unknown. */
    uint32_t rays_before;
} LessonVertex;

/* One thread's way through its share of a round's paths. */
typedef struct LessonWalker {
    uint32_t number; /* Of the path. An even one and the next make a pair. */
    uint32_t pair_stride;
    bool is_between_paths;
    Path path;
    SubsurfaceWalk walk;
    uint32_t vertex_count, rays;
    Rgb light,
        first_light; /* This path's and the pair's first, less what the camera sees itself. */
    bool first_has_scattered;
    int64_t totals[TOTAL_COUNT]; /* For the caller to add to the tally. */
} LessonWalker;

INLINE LessonWalker lesson_walker_make(uint32_t first_pair, uint32_t pair_stride) {
    LessonWalker walker;
    memset(&walker, 0, sizeof walker);
    walker.number = 2 * first_pair;
    walker.pair_stride = pair_stride;
    walker.is_between_paths = true;
    return walker;
}

/* Roberts's R2 sequence, so that the first pairs of any number cover the frame evenly. */
INLINE uint32_t lesson_pixel(const Lesson *lesson, uint32_t seed, uint32_t pair) {
    const uint32_t x = seed + pair * 0xc13fa9a9U, y = hash_mix(seed) + pair * 0x91e10da5U;
    return pixel_pack((int)((uint64_t)x * (uint32_t)lesson->width >> 32),
                      (int)((uint64_t)y * (uint32_t)lesson->height >> 32));
}

INLINE LessonVertex lesson_vertex_make(const Lesson *lesson, const VertexNote *note, float own,
                                       uint32_t rays) {
    const DrawNote onward = note->draws[DRAW_DIRECTION];
    const float light = note->cell == NO_INDEX ? -1.0f : lesson->onward_light[note->cell];
    const LessonVertex vertex = {
        .key = octree_key(&lesson->octree, note->receiver.position, note->receiver.normal),
        .draws = {onward, note->draws[DRAW_LIGHT]},
        .matte_share = note->matte_share,
        .own = own,
        .next = 0.0f,
        .expected = light < 0.0f ? light : CELL_LIGHT_SHARE * light * onward.importance,
        .rays_before = rays,
    };
    return vertex;
}

/* Takes from the path what its last segment has gathered. */
INLINE void walker_take_light(const PathContext *context, const Lesson *lesson,
                              LessonWalker *walker, LessonVertex *vertices, bool had_scattered) {
    const VertexNote *note = context->note;
    const Rgb importance = path_importance(context->settings, &walker->path);
    const Rgb all = walker->path.radiance, hit = note->is_guidable ? note->gathered : all;
    const Rgb own = rgb_sub(all, hit);
    const bool is_kept = note->is_guidable && walker->vertex_count < LESSON_VERTICES;
    if (walker->vertex_count > 0) {
        vertices[walker->vertex_count - 1].next += light_weighed(importance, is_kept ? hit : all);
    }
    if (is_kept) {
        vertices[walker->vertex_count++] =
            lesson_vertex_make(lesson, note, light_weighed(importance, own), walker->rays);
    }
    walker->light = rgb_add(walker->light, had_scattered ? all : own);
    walker->path.radiance = rgb_grey(0.0f);
}

INLINE void bins_add_draw(BinSums *bins, DrawNote draw, float contribution) {
    const float root = contribution * sqrtf(draw.density);
    if (root > 0.0f) {
        BinSums *bin = &bins[INDEX_IN(bins, QUADTREE_BINS, draw.bin)];
        shared_add(&bin->sums.roots, lesson_fixed_point(root, LESSON_MOST_ROOT));
        shared_add(&bin->sums.squares, lesson_fixed_point(square(root), square(LESSON_MOST_ROOT)));
    }
}

/* Both moments are of rays that passed the roulette, and so leave its own noise out. */
INLINE void ray_sums_add(RaySums *sums, DrawNote draw, float contribution, uint32_t cost) {
    if (draw.chance > 0.0f && draw.importance > 0.0f) {
        const float importance = draw.importance / draw.chance, most = ROULETTE_MOST_CONTRIBUTION;
        const float scale = min_float(most / max_float(importance, contribution), 1.0f);
        shared_add(&sums->cost_and_count, (int64_t)(cost < UINT8_MAX ? cost : UINT8_MAX) << 32 | 1);
        shared_add(&sums->importance_squared,
                   lesson_fixed_point(square(importance * scale), square(most)));
        if (contribution > 0.0f) {
            shared_add(&sums->contribution_squared,
                       lesson_fixed_point(square(contribution * scale), square(most)));
        }
    }
}

/* Directions learn from what the last field expects beyond the next vertex, which has far less
 * noise than what this one path found there. */
INLINE void lesson_add_vertices(const Lesson *lesson, const LessonWalker *walker,
                                const LessonVertex *vertices) {
    float found = 0.0f, expected = 0.0f;
    for (uint32_t i = walker->vertex_count; i-- > 0;) {
        const LessonVertex vertex = vertices[i];
        found += vertex.next;
        expected += vertex.next;
        const uint32_t cell = octree_find(&lesson->octree, vertex.key).cell;
        const size_t onward =
            INDEX_IN(lesson->cells, lesson->cell_capacity, cell) * (size_t)DRAW_COUNT;
        const size_t shadow = onward + DRAW_LIGHT;
        bins_add_draw(&lesson->bins[onward * QUADTREE_BINS], vertex.draws[DRAW_DIRECTION],
                      expected * vertex.matte_share);
        bins_add_draw(&lesson->bins[shadow * QUADTREE_BINS], vertex.draws[DRAW_LIGHT], vertex.own);
        ray_sums_add(&lesson->ray_sums[onward], vertex.draws[DRAW_DIRECTION], found,
                     walker->rays - vertex.rays_before);
        ray_sums_add(&lesson->ray_sums[shadow], vertex.draws[DRAW_LIGHT], vertex.own, 1);
        found += vertex.own;
        expected = vertex.own + (vertex.expected >= 0.0f ? vertex.expected : expected);
    }
}

INLINE void lesson_survey(const Lesson *lesson, const LessonWalker *walker,
                          const LessonVertex *vertices) {
    const OctreeKey none = {0, 0, 0, NO_INDEX};
    for (uint32_t i = 0; i < LESSON_VERTICES; i++) {
        lesson->points[i * 2 * SURVEY_PAIRS + walker->number] =
            i < walker->vertex_count ? vertices[i].key : none;
    }
}

INLINE void lesson_add_pair(const TraceSettings *settings, const Lesson *lesson,
                            LessonWalker *walker) {
    const uint32_t pixel = walker->path.pixel;
    const Rgb sum = rgb_scale(rgb_add(walker->light, walker->first_light), lesson->exposure);
    const Rgb difference = rgb_sub(walker->light, walker->first_light);
    const int scattered = walker->first_has_scattered + (walker->path.depth > 0);
    BlockSums *block =
        &lesson->block_sums[block_index(&lesson->blocks, pixel_x(pixel), pixel_y(pixel))];
    shared_add(&block->light[0], lesson_fixed_point(sum.r, LESSON_MOST_LIGHT));
    shared_add(&block->light[1], lesson_fixed_point(sum.g, LESSON_MOST_LIGHT));
    shared_add(&block->light[2], lesson_fixed_point(sum.b, LESSON_MOST_LIGHT));
    shared_add(&block->differences,
               lesson_fixed_point(square(rgb_mean(difference) * lesson->exposure),
                                  square(LESSON_MOST_LIGHT)));
    shared_add(&block->paths, scattered);
    const float error = light_weighed(path_importance(settings, &walker->path), difference);
    walker->totals[TOTAL_SCATTERED_PATHS] += scattered;
    walker->totals[TOTAL_LIGHT] += lesson_fixed_point(rgb_mean(sum), LESSON_MOST_LIGHT);
    walker->totals[TOTAL_VARIANCE] +=
        lesson_fixed_point(square(error), square(ROULETTE_MOST_CONTRIBUTION));
}

INLINE void walker_end_path(const TraceSettings *settings, const Lesson *lesson,
                            LessonWalker *walker, const LessonVertex *vertices) {
    if (lesson->number > 0) {
        lesson_add_vertices(lesson, walker, vertices);
    }
    if (walker->number < 2 * SURVEY_PAIRS) {
        lesson_survey(lesson, walker, vertices);
    }
    if (walker->number % 2) {
        lesson_add_pair(settings, lesson, walker);
    }
    walker->totals[TOTAL_RAYS] += walker->rays;
    walker->first_light = walker->light;
    walker->first_has_scattered = walker->path.depth > 0;
    walker->number += walker->number % 2 ? 2 * walker->pair_stride - 1 : 1;
    walker->is_between_paths = true;
}

/* STEP_TRACE_PAIRS, one segment at a time, so that on a GPU no lane waits for another's path to
 * end. The settings are the round's own, and the filters as `path_begin` takes them. `vertices` has
 * room for LESSON_VERTICES, and is kept with the walker. */
INLINE void lesson_walker_advance(Features features, const SceneView *scene,
                                  const TraceSettings *settings, const PixelFilterAxis *filter_x,
                                  const PixelFilterAxis *filter_y, const Lesson *lesson,
                                  LessonWalker *walker, LessonVertex *vertices) {
    VertexNote note;
    memset(&note, 0, sizeof note);
    const PathContext context = {scene, settings, &lesson->no_film, lesson->counts, &note};
    if (walker->is_between_paths) {
        walker->path = path_begin(features, &context, filter_x, filter_y,
                                  lesson_pixel(lesson, settings->seed, walker->number / 2),
                                  walker->number & PATH_SAMPLE_MASK);
        walker->vertex_count = walker->rays = 0;
        walker->light = rgb_grey(0.0f);
        walker->is_between_paths = false;
    }
    const bool had_scattered = walker->path.depth > 0;
    const bool goes_on =
        path_trace_segment(features, &context, &walker->path, &walker->walk, &walker->rays);
    walker_take_light(&context, lesson, walker, vertices, had_scattered);
    if (!goes_on) {
        walker_end_path(settings, lesson, walker, vertices);
    }
}
