#include "device/learner.h"

#include "base/clock.h"
#include "device/frame_state.h"
#include "kernel/sampling/hash.h"

/* A frame traces about this many samples unguided, so that learning is a small part of its time. */
#define UNGUIDED_SAMPLES 12e6f

/* The mean relative variance of a sample from which guiding pays. Scenes that need a wider kernel
 * for it must gain more. */
#define LEAST_HARDNESS 0.8f
#define LEAST_HARDNESS_IF_WIDE 1.6f

#define VERTICES_PER_CELL 5000.0f

enum {
    FIRST_GUIDED_SPP = 8,
    PATHS_PER_BLOCK = 256,
    MOST_BLOCKS = 1 << 14,
};

typedef struct LearningRound {
    uint32_t due; /* In multiples of the first guided spp. */
    uint32_t pairs;
} LearningRound;

static const LearningRound ROUNDS[] = {
    {0, SURVEY_PAIRS}, {1, 1 << 15}, {1, 1 << 17}, {2, 1 << 19}, {16, 1 << 21}, {128, 1 << 22},
};

static double job_pixels(const FrameJob *job) {
    return (double)job->width * job->height;
}

/* A power of two, so that the usual counts end just before a round and not just after. */
static uint32_t first_guided_spp(const FrameJob *job) {
    uint32_t spp = FIRST_GUIDED_SPP;
    while (job->guiding == TESSERA_GUIDING_AUTO && spp * job_pixels(job) < UNGUIDED_SAMPLES) {
        spp *= 2;
    }
    return spp;
}

static uint32_t round_spp(const FrameJob *job, uint32_t round) {
    const bool exists = round < COUNT_OF(ROUNDS) && learner_may_run(job);
    return exists ? (uint32_t)MIN((uint64_t)ROUNDS[round].due * first_guided_spp(job), UINT32_MAX)
                  : UINT32_MAX;
}

/* A small frame that is told to learn traces no more paths in a round than it holds by then. */
static uint32_t round_pairs(const FrameJob *job, uint32_t round) {
    const double held = round_spp(job, round) * job_pixels(job);
    return (uint32_t)fmax(SURVEY_PAIRS, fmin(ROUNDS[round].pairs, held / 2));
}

static BlockGrid blocks_for(const FrameJob *job, uint32_t pairs) {
    const double count = fmin(2.0 * pairs / PATHS_PER_BLOCK, MOST_BLOCKS);
    const int columns = clamp_int((int)sqrt(count * job->width / job->height), 1, (int)count);
    const int rows = (int)count / columns;
    return (BlockGrid){
        columns, rows, {(float)columns / (float)job->width, (float)rows / (float)job->height}};
}

/* Off centre, so that no wall through the middle of a scene lies between two cells. */
static CellOctree octree_round(Bounds bounds) {
    const float side = 1.0137f * vec3_largest(bounds_size(bounds));
    const float scale = (float)(1 << OCTREE_LEVELS) / side;
    const float margin = 0.0031f * side;
    return isnormal(scale)
               ? (CellOctree){NULL, vec3_sub(bounds.low, vec3(margin, margin, margin)), scale}
               : (CellOctree){.scale = 1};
}

static void *carve(char *start, size_t *used, size_t count, size_t size) {
    void *part = start ? start + *used : NULL;
    *used += roundup(count * size, 256);
    return part;
}

/* These return the bytes that they take from `start`, which may be NULL. */

static size_t lay_out_survey(Lesson *lesson, char *start) {
    size_t used = 0;
    lesson->points = carve(start, &used, SURVEY_POINTS, sizeof *lesson->points);
    lesson->tally = carve(start, &used, 1, sizeof *lesson->tally);
    lesson->block_sums = carve(start, &used, MOST_BLOCKS, sizeof *lesson->block_sums);
    lesson->importance = carve(start, &used, MOST_BLOCKS, sizeof *lesson->importance);
    return used;
}

/* Rounds take two octrees in turn, since one guides the paths that fill the other's cells. */
static size_t lay_out_field(Lesson *lesson, char *start) {
    const size_t cells = FIELD_MOST_CELLS, trees = cells * DRAW_COUNT;
    size_t used = 0;
    uint16_t *first = carve(start, &used, cells * OCTANTS, sizeof *first);
    uint16_t *second = carve(start, &used, cells * OCTANTS, sizeof *second);
    lesson->octree.children = lesson->children = lesson->number % 2 ? second : first;
    lesson->visits = carve(start, &used, cells * OCTANTS, sizeof *lesson->visits);
    lesson->bins = carve(start, &used, trees * QUADTREE_BINS, sizeof *lesson->bins);
    lesson->ray_sums = carve(start, &used, trees, sizeof *lesson->ray_sums);
    lesson->cells = carve(start, &used, cells, sizeof *lesson->cells);
    lesson->quadtrees = carve(start, &used, trees, sizeof *lesson->quadtrees);
    lesson->onward_light = carve(start, &used, cells, sizeof *lesson->onward_light);
    return used;
}

static bool take_memory(Device *device, Buffer *buffer, size_t (*lay_out)(Lesson *, char *),
                        Lesson *lesson, Error *error) {
    return (buffer->bytes || device_take(device, MEMORY_DEVICE, lay_out(lesson, NULL),
                                         "path guiding", buffer, error)) &&
           lay_out(lesson, buffer->bytes) > 0;
}

static Lesson lesson_make(const FrameState *frame, uint32_t round) {
    const FrameJob *job = &frame->job;
    const uint32_t pairs = round_pairs(job, round);
    /* Paths have about three vertices, and an octree's cells are about twice as full as they must
     * be. */
    const double fewest_visits = 3.0 * SURVEY_PAIRS / FIELD_MOST_CELLS * 2;
    const double visits = fmax((double)VERTICES_PER_CELL * SURVEY_PAIRS / pairs, fewest_visits);
    const double cells = 2.0 * SURVEY_POINTS / visits + OCTREE_ROOTS * OCTREE_LEVELS;
    return (Lesson){
        .number = round,
        .pairs = pairs,
        .width = job->width,
        .height = job->height,
        .exposure = frame->settings.exposure,
        .split_visits = (uint32_t)visits,
        .cell_capacity = round == 0 ? 0 : (uint32_t)fmin(cells, FIELD_MOST_CELLS),
        .octree = octree_round(job->scene_bounds),
        .blocks = blocks_for(job, pairs),
        .counts = &frame->device_tally->counts,
    };
}

static void plan_add(LessonPlan *plan, LessonStepKind kind, uint32_t level, uint32_t count) {
    plan->steps[plan->step_count++] = (LessonStep){kind, level, count};
}

static void plan_steps(LessonPlan *plan) {
    const Lesson *lesson = &plan->lesson;
    const uint32_t cells = lesson->cell_capacity;
    const uint32_t blocks = (uint32_t)(lesson->blocks.columns * lesson->blocks.rows);
    plan_add(plan, STEP_RESET, 0, MAX(cells * OCTANTS, blocks));
    if (lesson->number > 0) {
        for (uint32_t level = 0; level + 1 < OCTREE_LEVELS; level++) {
            plan_add(plan, STEP_VISIT_OCTANTS, level, SURVEY_POINTS);
            plan_add(plan, STEP_SPLIT_OCTANTS, level, cells * OCTANTS);
        }
        plan_add(plan, STEP_CLEAR_BINS, 0, cells * DRAW_COUNT * QUADTREE_BINS);
    }
    plan_add(plan, STEP_TRACE_PAIRS, 0, lesson->pairs);
    if (lesson->number > 0) {
        for (uint32_t level = QUADTREE_LEVELS; level-- > 0;) {
            plan_add(plan, STEP_BUILD_NODES, level, cells * DRAW_COUNT << 2 * level);
        }
        plan_add(plan, STEP_BUILD_CELLS, 0, cells);
    }
    plan_add(plan, STEP_BUILD_BLOCKS, 0, blocks);
}

static TraceSettings lesson_settings(const FrameState *frame, uint32_t round) {
    TraceSettings settings = frame->settings;
    settings.seed = hash_combine(~settings.seed, round);
    settings.sampler = SAMPLER_SOBOL;
    settings.max_depth = MIN(settings.max_depth, LESSON_MOST_DEPTH);
    settings.max_component = FLT_MAX; /* Under a limit, no light goes straight to the film. */
    settings.transparent = settings.see_through = false;
    return settings;
}

/* The survey's paths know nothing of the picture yet. */
static bool begin_field(FrameState *frame, const Lesson *lesson, Error *error) {
    const BlockImportance even = {rgb_grey(lesson->exposure)};
    frame->settings.guiding =
        (GuidingField){.importance = lesson->importance, .blocks = {.columns = 1, .rows = 1}};
    return frame->device->operations->copy(frame->device, lesson->importance, &even, sizeof even,
                                           error);
}

static bool judge_survey(FrameState *frame, const Lesson *lesson, Error *error) {
    LessonTally tally;
    if (!frame->device->operations->copy(frame->device, &tally, lesson->tally, sizeof tally,
                                         error)) {
        return false;
    }
    const float hardness =
        lesson_sum_value(tally.hardness) / (float)(lesson->blocks.columns * lesson->blocks.rows);
    const bool is_wide = frame->scene.features & ~(Features)FEATURES_COMMON;
    frame->learner.has_declined = frame->job.guiding == TESSERA_GUIDING_AUTO &&
                                  hardness < (is_wide ? LEAST_HARDNESS_IF_WIDE : LEAST_HARDNESS);
    return true;
}

static bool run_round(FrameState *frame, Error *error) {
    Learner *learner = &frame->learner;
    Device *device = frame->device;
    LessonPlan plan = {.lesson = lesson_make(frame, learner->rounds_done++)};
    Lesson *lesson = &plan.lesson;
    const bool is_survey = lesson->number == 0;
    if (!take_memory(device, &learner->survey_memory, lay_out_survey, lesson, error) ||
        !(is_survey ? begin_field(frame, lesson, error)
                    : take_memory(device, &learner->field_memory, lay_out_field, lesson, error))) {
        return false;
    }
    plan_steps(&plan);
    const TraceSettings settings = lesson_settings(frame, lesson->number);
    frame->scene.features |= is_survey ? 0 : FEATURE_GUIDING;
    frame->settings.guiding = (GuidingField){lesson->cells, lesson->quadtrees, lesson->octree,
                                             lesson->importance, lesson->blocks};
    return device->operations->run_lesson(frame, &plan, &settings, error) &&
           (!is_survey || judge_survey(frame, lesson, error));
}

bool learner_may_run(const FrameJob *job) {
    return job->guiding != TESSERA_GUIDING_OFF && job->spp > first_guided_spp(job);
}

bool learner_is_due(const FrameState *frame, uint32_t spp) {
    const Learner *learner = &frame->learner;
    return !learner->has_declined && round_spp(&frame->job, learner->rounds_done) <= spp;
}

bool learner_run_round(FrameState *frame, Error *error) {
    const double start = clock_seconds();
    const bool learned = run_round(frame, error);
    frame->learner.seconds += clock_seconds() - start;
    return learned;
}

double learner_round_seconds(const FrameState *frame) {
    const Learner *learner = &frame->learner;
    double pairs_done = 0;
    for (uint32_t round = 0; round < learner->rounds_done; round++) {
        pairs_done += round_pairs(&frame->job, round);
    }
    return learner->seconds * round_pairs(&frame->job, learner->rounds_done) / fmax(pairs_done, 1);
}

uint32_t learner_next_spp(const FrameState *frame, uint32_t spp) {
    uint32_t round = 0;
    while (round_spp(&frame->job, round) <= spp) {
        round++;
    }
    return frame->learner.has_declined ? UINT32_MAX : round_spp(&frame->job, round);
}

size_t learner_bytes(const Learner *learner) {
    return learner->survey_memory.capacity + learner->field_memory.capacity;
}

void learner_give_back(Learner *learner, Device *device) {
    device_give_back(device, &learner->survey_memory);
    device_give_back(device, &learner->field_memory);
}
