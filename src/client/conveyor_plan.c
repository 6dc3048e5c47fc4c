#include "client/conveyor_plan.h"

#include <sys/param.h>

enum {
    /* Scenes are loaded this many frames ahead, which covers a load at a GPU's pace. */
    FRAMES_LOADED_AHEAD = 128,
    /* So that one slow load does not hold up the scenes behind it. */
    LEAST_SCENES_AHEAD = 2,
};

/* What the scenes take up, and the oldest that is ready for each task. */
typedef struct PlanSurvey {
    int active, ahead, frames;
    size_t scene_bytes, frame_bytes;
    bool one_runs_alone;
    PlannedScene *to_load, *to_render, *to_close;
} PlanSurvey;

static bool has_frames_to_start(const ConveyorPlan *plan, const PlannedScene *scene) {
    return !plan->has_ended && !scene->has_failed &&
           scene->frames_started < scene->conveyed.frame_count;
}

static void survey_active(const ConveyorPlan *plan, PlannedScene *scene, PlanSurvey *survey) {
    const size_t frames = scene->frames_started - scene->frames_ended;
    survey->active++;
    survey->ahead += scene->frames_started == 0;
    survey->frames += (int)frames;
    survey->scene_bytes += scene->bytes;
    survey->frame_bytes += frames * scene->frame_bytes;
    survey->one_runs_alone |= scene->runs_alone;
    if (scene->phase != SCENE_RENDERING) {
        return;
    }
    if (!has_frames_to_start(plan, scene)) {
        survey->to_close = frames == 0 ? scene : survey->to_close;
    } else if (!survey->to_render || scene->frames_started > 0) {
        survey->to_render = scene; /* One that has begun is finished before any other. */
    }
}

static PlanSurvey survey_of(const ConveyorPlan *plan) {
    PlanSurvey survey = {0};
    for (PlannedScene *scene = plan->scenes; scene; scene = scene->next) {
        if (scene->phase != SCENE_WAITING) {
            survey_active(plan, scene, &survey);
        } else if (plan->has_ended) {
            survey.to_close = scene;
        } else if (!survey.to_load) {
            survey.to_load = scene;
        }
    }
    return survey;
}

static bool has_room_for_frame(const ConveyorPlan *plan, const PlanSurvey *survey) {
    return survey->frames == 0 ||
           (!survey->one_runs_alone && survey->frames < plan->limits.frames &&
            survey->frame_bytes + survey->to_render->frame_bytes <= plan->limits.frame_bytes);
}

static bool has_room_for_scene(const ConveyorPlan *plan, const PlanSurvey *survey) {
    const int wanted = (int)howmany(FRAMES_LOADED_AHEAD, MAX(plan->usual_frame_count, 1));
    const PlannedScene *scene = survey->to_load;
    return survey->active == 0 ||
           (!survey->one_runs_alone && !(scene && scene->runs_alone) &&
            survey->ahead < MAX(MIN(wanted, plan->limits.loaders), LEAST_SCENES_AHEAD) &&
            survey->scene_bytes + (scene ? scene->bytes : 0) <= plan->limits.scene_bytes);
}

ConveyorTask conveyor_plan_peek(const ConveyorPlan *plan) {
    const PlanSurvey survey = survey_of(plan);
    if (survey.to_render && has_room_for_frame(plan, &survey)) {
        return (ConveyorTask){TASK_FRAME, survey.to_render};
    }
    if (survey.to_close) {
        return (ConveyorTask){TASK_CLOSE, survey.to_close};
    }
    if (plan->has_ended || !has_room_for_scene(plan, &survey)) {
        return (ConveyorTask){TASK_NONE, NULL};
    }
    if (survey.to_load) {
        return (ConveyorTask){TASK_LOAD, survey.to_load};
    }
    return (ConveyorTask){plan->is_asking || plan->has_no_more ? TASK_NONE : TASK_ASK, NULL};
}

static void note_company(ConveyorPlan *plan, PlannedScene *newcomer) {
    for (PlannedScene *scene = plan->scenes; scene; scene = scene->next) {
        if (scene != newcomer && scene->phase != SCENE_WAITING) {
            scene->had_company = newcomer->had_company = true;
        }
    }
}

void conveyor_plan_start(ConveyorPlan *plan, ConveyorTask task) {
    switch (task.kind) {
    case TASK_ASK:
        plan->is_asking = true;
        break;
    case TASK_LOAD:
        task.scene->phase = SCENE_LOADING;
        note_company(plan, task.scene);
        break;
    case TASK_FRAME:
        task.scene->had_company |= task.scene->frames_started > task.scene->frames_ended;
        task.scene->frames_started++;
        break;
    case TASK_CLOSE:
        task.scene->phase = SCENE_CLOSING;
        break;
    case TASK_NONE:
        break;
    }
}

void conveyor_plan_add(ConveyorPlan *plan, PlannedScene *scene) {
    PlannedScene **end = &plan->scenes;
    while (*end) {
        end = &(*end)->next;
    }
    *end = scene;
}

void conveyor_plan_remove(ConveyorPlan *plan, const PlannedScene *scene) {
    PlannedScene **link = &plan->scenes;
    while (*link != scene) {
        link = &(*link)->next;
    }
    *link = scene->next;
}

bool conveyor_plan_is_finished(const ConveyorPlan *plan) {
    return !plan->scenes && !plan->is_asking && (plan->has_no_more || plan->has_ended);
}
