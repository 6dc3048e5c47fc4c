/* One round of learning: its paths, what they add up, and the steps that make a field of that.
 *
 * Sums are integers, and no result depends on the order in which cells are numbered, so a field is
 * a pure function of scene and options. */
#pragma once

#include "kernel/guiding/field.h"
#include "kernel/trace_work.h"

#define LESSON_ONE 0x1p20f /* The integer that stands for 1. */

enum {
    LESSON_MOST_DEPTH = 14,
    LESSON_VERTICES = 8,    /* The first of a path, which are learned from. */
    SURVEY_PAIRS = 1 << 14, /* The first of a round. They say where the next one needs cells. */
    SURVEY_POINTS = 2 * SURVEY_PAIRS * LESSON_VERTICES,
};

/* What a subtree of a Quadtree is made from. */
typedef struct SubtreeTotals {
    float weight; /* The sum of the roots of its bins' squares. */
    float roots, squares;
    float peakedness; /* The mean square of its density. */
} SubtreeTotals;

/* Over the draws that fell in a bin: contribution squared times density, and the root of that. The
 * totals of a subtree later take the place of its first bin. */
typedef union BinSums {
    struct {
        alignas(16) int64_t roots;
        int64_t squares;
    } sums;
    SubtreeTotals totals;
} BinSums;

/* Over the rays of one kind that left a cell. */
typedef struct RaySums {
    int64_t cost_and_count; /* In its upper and lower half. Cost is in rays. */
    int64_t importance_squared, contribution_squared;
} RaySums;

/* Over the paths of a block that scattered, in the film's unit. */
typedef struct BlockSums {
    int64_t light[3];
    int64_t differences; /* The squares of those within pairs, which share a pixel. */
    int64_t paths;
} BlockSums;

typedef enum LessonTotal {
    TOTAL_RAYS,
    TOTAL_SCATTERED_PATHS,
    TOTAL_LIGHT,
    TOTAL_VARIANCE, /* Relative to the picture. Like the rays, it is a sum over paths. */
    TOTAL_COUNT,
} LessonTotal;

typedef struct LessonTally {
    int64_t totals[TOTAL_COUNT];
    int64_t hardness; /* The blocks' relative variances, each within a limit. */
    uint32_t cell_count;
    uint32_t wanted[OCTREE_LEVELS]; /* How many cells each level would add. */
} LessonTally;

typedef struct Lesson {
    uint32_t number; /* Round 0 only surveys the scene and the picture. */
    uint32_t pairs;
    int width, height;
    float exposure;
    uint32_t split_visits; /* An octant with so many of the survey's points becomes a cell. */
    uint32_t cell_capacity;
    CellOctree octree; /* Of the field that is being learned. */
    BlockGrid blocks;
    /* A path's stages take these, but under the round's settings never write to them. */
    Film no_film;
    TraceCounts *counts;

    uint16_t *children; /* That octree's. */
    uint32_t *visits;   /* For each of those. */
    OctreeKey *points;
    LessonTally *tally;
    BinSums *bins;     /* For each quadtree. */
    RaySums *ray_sums; /* Likewise one. */
    BlockSums *block_sums;

    /* These hold the last round's field, until the paths that it guides have been traced. */
    GuidingCell *cells;
    Quadtree *quadtrees;
    BlockImportance *importance;
    float *onward_light; /* For each cell, `rays_light` of its onward rays. */
} Lesson;

/* Each works on `count` items in any order, after the step before it has ended. */
typedef enum LessonStepKind {
    STEP_RESET,
    STEP_VISIT_OCTANTS,
    STEP_SPLIT_OCTANTS,
    STEP_CLEAR_BINS,
    STEP_TRACE_PAIRS,
    STEP_BUILD_NODES,
    STEP_BUILD_CELLS,
    STEP_BUILD_BLOCKS,
} LessonStepKind;

typedef struct LessonStep {
    LessonStepKind kind;
    uint32_t level, count;
} LessonStep;

enum {
    LESSON_MOST_STEPS = 2 * OCTREE_LEVELS + QUADTREE_LEVELS + STEP_BUILD_BLOCKS
};

typedef struct LessonPlan {
    Lesson lesson;
    LessonStep steps[LESSON_MOST_STEPS];
    int step_count;
} LessonPlan;

/* What is not a number counts as 0. */
INLINE int64_t lesson_fixed_point(float value, float most) {
    return llrintf((value > 0.0f ? min_float(value, most) : 0.0f) * LESSON_ONE);
}

INLINE float lesson_sum_value(int64_t sum) {
    return (float)sum * (1.0f / LESSON_ONE);
}
