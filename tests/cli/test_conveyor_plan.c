/* What a conveyor starts, and what its bounds hold back. */
#include "client/conveyor_plan.h"
#include "support/support.h"

enum {
    VIEWS = 48,
    SCENE_BYTES = 100,
    FRAME_BYTES = 10,
};

typedef struct Trial {
    ConveyorPlan plan;
    PlannedScene scenes[32];
    int asked;
} Trial;

static Trial *trial_start(ConveyorLimits limits, size_t frame_count) {
    static Trial trial;
    trial = (Trial){.plan = {limits, .usual_frame_count = frame_count}};
    return &trial;
}

static const ConveyorLimits ROOMY = {16, 16, 100 * (size_t)SCENE_BYTES, 100 * (size_t)FRAME_BYTES};

/* Starts all that the plan allows, and counts the tasks of one kind. Only asking ends by itself. */
static int start_all(Trial *trial, TaskKind counted) {
    int count = 0;
    for (ConveyorTask task; (task = conveyor_plan_peek(&trial->plan)).kind != TASK_NONE;) {
        conveyor_plan_start(&trial->plan, task);
        count += task.kind == counted;
        if (task.kind == TASK_ASK) {
            PlannedScene *scene = &trial->scenes[trial->asked++];
            *scene = (PlannedScene){.conveyed.frame_count = trial->plan.usual_frame_count,
                                    .bytes = SCENE_BYTES,
                                    .frame_bytes = FRAME_BYTES};
            conveyor_plan_add(&trial->plan, scene);
            trial->plan.is_asking = false;
        }
    }
    return count;
}

static void test_scenes_of_fewer_frames_are_loaded_further_ahead(void **state) {
    (void)state;
    assert_int_equal(start_all(trial_start(ROOMY, 150), TASK_LOAD), 2);
    assert_int_equal(start_all(trial_start(ROOMY, VIEWS), TASK_LOAD), 3);
    assert_int_equal(start_all(trial_start(ROOMY, 1), TASK_LOAD), ROOMY.loaders);
}

static void test_the_queue_stays_full_across_scenes(void **state) {
    (void)state;
    Trial *trial = trial_start(ROOMY, VIEWS);
    start_all(trial, TASK_LOAD);
    trial->scenes[1].phase = SCENE_RENDERING; /* It overtook the first. */
    assert_int_equal(start_all(trial, TASK_FRAME), ROOMY.frames);
    assert_int_equal(trial->asked, 4);
    trial->scenes[0].phase = SCENE_RENDERING;
    trial->scenes[1].frames_started = VIEWS - 8;
    trial->scenes[1].frames_ended = VIEWS - 8 - 6;
    assert_int_equal(start_all(trial, TASK_FRAME), 10);
    assert_int_equal(trial->scenes[1].frames_started, VIEWS);
    assert_int_equal(trial->scenes[0].frames_started, 2);
    trial->scenes[1].frames_ended = VIEWS;
    assert_int_equal(start_all(trial, TASK_CLOSE), 1);
}

static void test_bytes_bound_scenes_and_frames_but_never_to_none(void **state) {
    (void)state;
    for (int room = 0; room < 4; room++) {
        const ConveyorLimits tight = {16, 16, (size_t)room * SCENE_BYTES,
                                      (size_t)room * FRAME_BYTES};
        Trial *trial = trial_start(tight, VIEWS);
        assert_int_equal(start_all(trial, TASK_LOAD), room > 0 ? room : 1);
        trial->scenes[0].phase = SCENE_RENDERING;
        assert_int_equal(start_all(trial, TASK_FRAME), room > 0 ? room : 1);
    }
}

static void test_a_scene_that_starts_over_has_the_memory_to_itself(void **state) {
    (void)state;
    Trial *trial = trial_start(ROOMY, VIEWS);
    start_all(trial, TASK_LOAD);
    PlannedScene *crowded = &trial->scenes[1];
    assert_true(crowded->had_company);
    crowded->phase = SCENE_WAITING;
    crowded->runs_alone = true;
    crowded->had_company = false;
    conveyor_plan_remove(&trial->plan, &trial->scenes[0]);
    assert_int_equal(start_all(trial, TASK_LOAD), 0);
    conveyor_plan_remove(&trial->plan, &trial->scenes[2]);
    assert_int_equal(start_all(trial, TASK_LOAD), 1);
    crowded->phase = SCENE_RENDERING;
    assert_int_equal(start_all(trial, TASK_FRAME), 1);
    assert_false(crowded->had_company);
}

static void test_a_job_that_has_ended_only_closes_its_scenes(void **state) {
    (void)state;
    Trial *trial = trial_start(ROOMY, VIEWS);
    start_all(trial, TASK_LOAD);
    trial->plan.has_ended = true;
    trial->scenes[0].phase = SCENE_RENDERING;
    trial->scenes[1].phase = SCENE_WAITING;
    assert_int_equal(start_all(trial, TASK_CLOSE), 2);
    assert_int_equal(trial->scenes[0].frames_started, 0);
    for (int i = 0; i < trial->asked; i++) {
        assert_false(conveyor_plan_is_finished(&trial->plan));
        conveyor_plan_remove(&trial->plan, &trial->scenes[i]);
    }
    assert_true(conveyor_plan_is_finished(&trial->plan));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_scenes_of_fewer_frames_are_loaded_further_ahead),
        cmocka_unit_test(test_the_queue_stays_full_across_scenes),
        cmocka_unit_test(test_bytes_bound_scenes_and_frames_but_never_to_none),
        cmocka_unit_test(test_a_scene_that_starts_over_has_the_memory_to_itself),
        cmocka_unit_test(test_a_job_that_has_ended_only_closes_its_scenes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
