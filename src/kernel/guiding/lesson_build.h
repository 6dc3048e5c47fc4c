/* The steps of a round that trace nothing: those that lay out its cells, and those that turn its
 * sums into a field.
 *
 * The octree of quadtrees follows Mueller, Gross and Novak 2017, Practical Path Guiding. Densities
 * go with the root of the second moment, after Rath et al. 2020, Variance-Aware Path Guiding, and
 * roulette follows Rath et al. 2022, EARS: Efficiency-Aware Russian Roulette and Splitting. */
#pragma once

#include "kernel/guiding/lesson.h"

/* All of these were chosen by measuring error times time. */

/* In multiples of the unevenness that noise alone would give: a node's sums are not believed up to
 * the first, and half believed at the second more. */
#define NODE_NOISE 1.2f
#define NODE_DOUBT 1.5f

/* A quadtree is followed once it is more peaked than these, and fully at half as much again. The
 * first is about a cosine lobe's. The draws that are left find what it has missed. */
#define DIRECTION_LEAST_PEAKEDNESS 2.2f
#define LIGHT_LEAST_PEAKEDNESS 1.1f
#define DIRECTION_MOST_CHANCE 0.8f
#define LIGHT_MOST_CHANCE 0.85f

/* Rays are spared more than the theory says, since a sum of few squares is usually too low. */
#define ONWARD_WORTH_GAIN 1.6f
#define SHADOW_WORTH_GAIN 3.0f
#define ROULETTE_FEWEST_RAYS 64.0f

/* Of the picture's mean. Darker parts count as if they were this bright. */
#define DARK_SHARE 0.5f
#define BLOCK_MOST_HARDNESS 8.0f

INLINE void lesson_reset(const Lesson *lesson, uint32_t item) {
    if (item == 0) {
        memset(lesson->tally, 0, sizeof *lesson->tally);
        lesson->tally->cell_count = OCTREE_ROOTS;
    }
    if (item < lesson->cell_capacity * OCTANTS) {
        lesson->children[item] = 0;
        lesson->visits[item] = 0;
    }
    if (item < lesson->cell_capacity * DRAW_COUNT) {
        memset(&lesson->ray_sums[item], 0, sizeof *lesson->ray_sums);
    }
    if (item < (uint32_t)(lesson->blocks.columns * lesson->blocks.rows)) {
        memset(&lesson->block_sums[item], 0, sizeof *lesson->block_sums);
    }
}

INLINE void lesson_visit_octant(const Lesson *lesson, uint32_t level, uint32_t point) {
    if (level > 0 && lesson->tally->wanted[level - 1] == 0) {
        return;
    }
    const OctreeKey key = lesson->points[point];
    if (key.root == NO_INDEX) {
        return;
    }
    const OctreePlace place = octree_find(&lesson->octree, key);
    uint32_t *visits = &lesson->visits[place.cell * OCTANTS + place.octant];
    /* Counting stops at the threshold, or nearly all points would queue for a few counters. */
    if (place.level == level && shared_peek(visits) < lesson->split_visits &&
        shared_count(visits) + 1 == lesson->split_visits) {
        (void)shared_count(&lesson->tally->wanted[level]);
    }
}

/* A level that does not fit is left out whole, since which of its cells came first is chance. */
INLINE void lesson_split_octant(const Lesson *lesson, uint32_t level, uint32_t octant) {
    if (lesson->visits[octant] < lesson->split_visits || lesson->children[octant] != 0) {
        return;
    }
    uint32_t total = OCTREE_ROOTS;
    for (uint32_t i = 0; i <= level; i++) {
        total += lesson->tally->wanted[i];
    }
    if (total <= lesson->cell_capacity) {
        lesson->children[octant] = (uint16_t)shared_count(&lesson->tally->cell_count);
    }
}

INLINE void lesson_clear_bin(const Lesson *lesson, uint32_t bin) {
    if (bin / (DRAW_COUNT * QUADTREE_BINS) < lesson->tally->cell_count) {
        lesson->bins[bin].sums.roots = lesson->bins[bin].sums.squares = 0;
    }
}

INLINE SubtreeTotals bin_totals(BinSums bin) {
    const float squares = lesson_sum_value(bin.sums.squares);
    const SubtreeTotals totals = {sqrtf(squares), lesson_sum_value(bin.sums.roots), squares, 1.0f};
    return totals;
}

/* How far to follow the children's weights, and not to share evenly. Smooth light thus keeps its
 * stratification, and one bright path makes no peak. */
INLINE float subtree_trust(const SubtreeTotals *all, const SubtreeTotals children[4]) {
    float unevenness = 0.0f;
    UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        unevenness += square(children[i].weight / all->weight - 0.25f);
    }
    /* Kish's effective number. Even light would give 3/4 over it. */
    const float draws = square(all->roots) / all->squares;
    const float excess = max_float(fmaf(draws, unevenness / 0.75f, -NODE_NOISE), 0.0f);
    return excess / (excess + NODE_DOUBT);
}

INLINE void lesson_build_node(const Lesson *lesson, uint32_t level, uint32_t item) {
    const uint32_t tree = item >> 2 * level, place = item - (tree << 2 * level);
    if (tree / DRAW_COUNT >= lesson->tally->cell_count) {
        return;
    }
    const size_t stride = QUADTREE_BINS >> 2 * (level + 1);
    BinSums *first = &lesson->bins[(size_t)item * 4 * stride];
    SubtreeTotals children[4], all = {0.0f, 0.0f, 0.0f, 0.0f};
    UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        const BinSums bin = first[i * stride];
        children[i] = stride == 1 ? bin_totals(bin) : bin.totals;
        all.weight += children[i].weight;
        all.roots += children[i].roots;
        all.squares += children[i].squares;
    }
    const float trust = all.squares > 0.0f ? subtree_trust(&all, children) : 0.0f;
    float shares[4];
    UNROLL
    for (uint32_t i = 0; i < 4; i++) {
        shares[i] =
            trust > 0.0f ? lerp_float(0.25f, children[i].weight / all.weight, trust) : 0.25f;
        shares[i] = max_float(shares[i], FLT_EPSILON);
        all.peakedness += 4.0f * square(shares[i]) * children[i].peakedness;
    }
    lesson->quadtrees[tree].nodes[((1U << 2 * level) - 1) / 3 + place] = quadtree_node(shares);
    first->totals = all;
}

/* The root mean square of what a ray gives for each unit of its importance; below 0 if unknown. */
INLINE float rays_light(const RaySums *sums) {
    const float count = (float)(uint32_t)sums->cost_and_count;
    return count >= ROULETTE_FEWEST_RAYS && sums->importance_squared > 0
               ? sqrtf((float)sums->contribution_squared / (float)sums->importance_squared)
               : -1.0f;
}

/* A ray is worth tracing as far as it removes variance more cheaply than whole samples do. */
INLINE float rays_worth(const RaySums *sums, const LessonTally *tally, float gain) {
    const float light = rays_light(sums);
    if (light < 0.0f || tally->totals[TOTAL_VARIANCE] == 0) {
        return 0.0f;
    }
    const float cost = (float)(sums->cost_and_count >> 32) / (float)(uint32_t)sums->cost_and_count;
    const float price =
        (float)tally->totals[TOTAL_RAYS] / lesson_sum_value(tally->totals[TOTAL_VARIANCE]);
    return max_float(gain * light * sqrtf(price / max_float(cost, 1.0f)), FLT_MIN);
}

INLINE void lesson_build_cell(const Lesson *lesson, uint32_t index) {
    if (index >= lesson->tally->cell_count) {
        return;
    }
    const size_t first_tree = (size_t)index * DRAW_COUNT;
    for (uint32_t draw = 0; draw < DRAW_COUNT; draw++) {
        const bool is_light = draw == DRAW_LIGHT;
        const float peakedness =
            lesson->bins[(first_tree + draw) * QUADTREE_BINS].totals.peakedness;
        const float least = is_light ? LIGHT_LEAST_PEAKEDNESS : DIRECTION_LEAST_PEAKEDNESS;
        lesson->cells[index].chances[draw] =
            (is_light ? LIGHT_MOST_CHANCE : DIRECTION_MOST_CHANCE) *
            saturate_float(2.0f * (peakedness / least - 1.0f));
        lesson->cells[index].worths[draw] =
            rays_worth(&lesson->ray_sums[first_tree + draw], lesson->tally,
                       is_light ? SHADOW_WORTH_GAIN : ONWARD_WORTH_GAIN);
    }
    lesson->onward_light[index] = rays_light(&lesson->ray_sums[first_tree + DRAW_DIRECTION]);
}

/* Of the nine blocks round it, since one has too few paths. */
INLINE Rgb block_mean_light(const Lesson *lesson, int column, int row) {
    Rgb light = rgb_grey(0.0f);
    float paths = 0.0f;
    for (int i = 0; i < 9; i++) {
        const int x = clamp_int(column + i % 3 - 1, 0, lesson->blocks.columns - 1);
        const int y = clamp_int(row + i / 3 - 1, 0, lesson->blocks.rows - 1);
        const BlockSums *sums = &lesson->block_sums[y * lesson->blocks.columns + x];
        light =
            rgb_add(light, rgb(lesson_sum_value(sums->light[0]), lesson_sum_value(sums->light[1]),
                               lesson_sum_value(sums->light[2])));
        paths += (float)sums->paths;
    }
    return rgb_scale(light, 1.0f / max_float(paths, 1.0f));
}

INLINE void lesson_build_block(const Lesson *lesson, uint32_t index) {
    const int columns = lesson->blocks.columns;
    const Rgb light = block_mean_light(lesson, (int)index % columns, (int)index / columns);
    const int64_t *totals = lesson->tally->totals;
    const float paths = max_float((float)totals[TOTAL_SCATTERED_PATHS], 1.0f);
    const float mean =
        totals[TOTAL_LIGHT] > 0 ? lesson_sum_value(totals[TOTAL_LIGHT]) / paths : 1.0f;
    const float dark = square(DARK_SHARE * mean);
    const Rgb weights =
        rgb(inverse_sqrt(square(light.r) + dark), inverse_sqrt(square(light.g) + dark),
            inverse_sqrt(square(light.b) + dark));
    lesson->importance[index].weights = rgb_scale(weights, lesson->exposure);

    const BlockSums *own = &lesson->block_sums[index];
    const float variance = lesson_sum_value(own->differences) / max_float((float)own->paths, 1.0f);
    shared_add(
        &lesson->tally->hardness,
        lesson_fixed_point(variance / (square(rgb_mean(light)) + dark), BLOCK_MOST_HARDNESS));
}

/* Any step but STEP_TRACE_PAIRS. */
INLINE void lesson_step(const Lesson *lesson, LessonStep step, uint32_t item) {
    switch (step.kind) {
    case STEP_RESET:
        lesson_reset(lesson, item);
        break;
    case STEP_VISIT_OCTANTS:
        lesson_visit_octant(lesson, step.level, item);
        break;
    case STEP_SPLIT_OCTANTS:
        lesson_split_octant(lesson, step.level, item);
        break;
    case STEP_CLEAR_BINS:
        lesson_clear_bin(lesson, item);
        break;
    case STEP_BUILD_NODES:
        lesson_build_node(lesson, step.level, item);
        break;
    case STEP_BUILD_CELLS:
        lesson_build_cell(lesson, item);
        break;
    default:
        lesson_build_block(lesson, item);
    }
}
