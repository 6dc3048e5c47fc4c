#include "regress/rendition.h"

#include <inttypes.h>
#include <string.h>

#include "client/messages.h"
#include "client/renderer.h"

/* Every later test shares a reference's noise, so it should be the smaller part of theirs. */
#define REFERENCE_RUNS_FACTOR 4
#define REFERENCE_SEED_BIT 0x80000000U

/* What is held while a case is rendered. Empty when zeroed. */
typedef struct Sitting {
    const Case *test;
    const Choices *recorded;
    bool is_reference;
    Renderer renderer;
    LoadedSequence staged;
    TesseraView *view;
} Sitting;

/* Puts each recorded choice in place of the one that was just made. Says whether any differs. */
static bool repeat_choices(Sitting *sitting, Choices *fresh) {
    const TesseraViewInfo *info = tessera_view_info(sitting->view);
    const Choices *recorded = sitting->recorded;
    TesseraViewDesc *view = &sitting->renderer.options.view;
    bool differs = false;
    if (info->chose_look_at && recorded->has_look_at) {
        view->look_at = recorded->look_at;
        for (size_t i = 0; i < COUNT_OF(info->look_at); ++i) {
            differs |= info->look_at[i] != recorded->look_at[i];
        }
    }
    if (info->chose_environment_scale && recorded->has_environment_scale) {
        view->environment_scale = (float)recorded->environment_scale;
        differs |= info->environment_scale != view->environment_scale;
    }
    fresh->has_look_at = info->chose_look_at && !recorded->has_look_at;
    memcpy(fresh->look_at, info->look_at, sizeof fresh->look_at);
    fresh->has_environment_scale =
        info->chose_environment_scale && !recorded->has_environment_scale;
    fresh->environment_scale = info->environment_scale;
    return differs;
}

/* The view is first made as the case says, since only that shows what is still left open: a model
 * may have gained a camera or a light. */
static bool make_view(Sitting *sitting, Choices *fresh, Error *error) {
    LoadedSequence *staged = &sitting->staged;
    sitting->view = tessera_sequence_view(staged->sequence, 0, 0, error);
    if (sitting->view && repeat_choices(sitting, fresh)) {
        tessera_view_release(sitting->view);
        tessera_sequence_release(staged->sequence);
        staged->sequence =
            tessera_sequence_create(staged->scene, &sitting->renderer.options.sequence, error);
        sitting->view =
            staged->sequence ? tessera_sequence_view(staged->sequence, 0, 0, error) : NULL;
    }
    return sitting->view != NULL;
}

/* Exposure shows only in a reference of integers. */
static void note_display(const Sitting *sitting, const TesseraFrameInfo *info,
                         Rendition *rendition) {
    const TesseraFrameDesc *desc = &sitting->test->options.frame;
    const bool is_recorded = info->chose_exposure && sitting->recorded->has_exposure;
    rendition->display = (Display){
        .exposure = is_recorded ? (float)sitting->recorded->exposure : info->exposure,
        .tone_map = info->tone_map == TESSERA_TONE_MAP_NEUTRAL ? TONE_MAP_NEUTRAL
                    : info->tone_map == TESSERA_TONE_MAP_ACES  ? TONE_MAP_ACES
                                                               : TONE_MAP_CLAMP,
        .has_background = desc->has_background,
    };
    memcpy(rendition->display.background, desc->background, sizeof desc->background);
    rendition->choices.has_exposure = info->chose_exposure && !is_recorded &&
                                      image_format_of(sitting->test->reference) == IMAGE_FORMAT_PNG;
    rendition->choices.exposure = info->exposure;
}

static bool add_run(const Sitting *sitting, const TesseraFrameDesc *desc, Rendition *rendition,
                    Error *error) {
    TesseraFrame *frame = tessera_frame_submit(sitting->view, desc, error);
    TesseraPixels pixels;
    bool ok = frame && tessera_frame_pixels(frame, TESSERA_LAYER_COLOR, &pixels, error);
    if (ok) {
        const TesseraFrameInfo *info = tessera_frame_info(frame);
        note_display(sitting, info, rendition);
        rendition->crop = (ImageCrop){info->crop[0], info->crop[1], info->width, info->height};
        rendition->discarded_samples = MAX(rendition->discarded_samples, info->discarded_samples);
        rendition->moments.spp = info->spp;
        ok = moments_add(&rendition->moments,
                         &(Image){pixels.width, pixels.height, pixels.channels, pixels.values},
                         error);
    }
    tessera_frame_release(frame);
    return ok;
}

static bool add_runs(const Sitting *sitting, Rendition *rendition, Error *error) {
    TesseraFrameDesc desc = sitting->renderer.options.frame;
    if (sitting->test->kind != CASE_STATISTICAL) {
        return add_run(sitting, &desc, rendition, error);
    }
    const uint32_t first_seed = desc.seed * (CASE_MAX_RUNS * REFERENCE_RUNS_FACTOR);
    const int runs = sitting->test->runs * (sitting->is_reference ? REFERENCE_RUNS_FACTOR : 1);
    bool ok = true;
    for (int run = 0; ok && run < runs; ++run) {
        const uint32_t seed = first_seed + (uint32_t)run;
        desc.seed = sitting->is_reference ? seed | REFERENCE_SEED_BIT : seed & ~REFERENCE_SEED_BIT;
        ok = add_run(sitting, &desc, rendition, error);
    }
    return ok;
}

static bool render(Sitting *sitting, Rendition *rendition, Error *error) {
    Renderer *renderer = &sitting->renderer;
    if (!renderer_open(renderer, &sitting->test->options, error) ||
        !renderer_load(renderer, sitting->test->scene, NULL, &sitting->staged, error)) {
        return false;
    }
    const TesseraDeviceInfo *device = renderer_device(renderer, error);
    if (!device) {
        return false;
    }
    rendition->device = *device;
    return (make_view(sitting, &rendition->choices, error) &&
            add_runs(sitting, rendition, error)) ||
           error_explain(error, &renderer->options);
}

bool rendition_render(const Case *test, const Choices *recorded, Rendition *rendition,
                      Error *error) {
    static const Choices none;
    *rendition = (Rendition){0};
    Sitting sitting = {test, recorded ? recorded : &none, .is_reference = !recorded};
    const bool ok = render(&sitting, rendition, error);
    tessera_view_release(sitting.view);
    loaded_sequence_release(&sitting.staged);
    renderer_close(&sitting.renderer);
    return ok;
}

bool rendition_check(const Case *test, const Rendition *rendition, Error *error) {
    if (rendition->discarded_samples > (uint64_t)test->max_discarded) {
        return error_set(error, STATUS_DIFFERENT,
                         "the film discarded %" PRIu64 " samples as NaN, infinite or too bright, "
                         "and \"max-discarded\" is %d",
                         rendition->discarded_samples, test->max_discarded);
    }
    return gate_check_finite(difference_find_not_finite(&rendition->moments.mean), "render", error);
}

void rendition_free(Rendition *rendition) {
    moments_free(&rendition->moments);
}
