#include "regress/outcome.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "regress/reference.h"
#include "regress/update.h"
#include "regress/views.h"

/* What one case holds while it is judged. Empty when zeroed. */
typedef struct CaseEvidence {
    Reference reference;
    Rendition rendition;
    Difference difference;
    Bias bias;
} CaseEvidence;

static Size size_of(const Image *image) {
    return (Size){image->width, image->height};
}

static bool judge_moments(CaseEvidence *evidence, Outcome *outcome, Error *error) {
    const Moments *test = &evidence->rendition.moments;
    const Moments *reference = &evidence->reference.moments;
    if (!gate_check_size(size_of(&test->mean), size_of(&reference->mean), error)) {
        return false;
    }
    if (test->mean.channels != reference->mean.channels) {
        return error_set(error, STATUS_DIFFERENT, "only the %s has alpha",
                         test->mean.channels == 4 ? "render" : "reference");
    }
    Bias *bias = &evidence->bias;
    if (!bias_measure(test, reference, &outcome->test->bias, bias, error)) {
        return false;
    }
    outcome->region = bias->worst.region;
    (void)snprintf(outcome->figures, sizeof outcome->figures,
                   "worst region at %.2f of its margin, frame mean tested to %.2f%%", bias->score,
                   100.0 * bias->uncertainty);
    return bias_check(bias, &outcome->test->bias, error);
}

/* A reference of integers is compared with the PNG that the render would be saved as. */
static bool measure_difference(CaseEvidence *evidence, Error *error) {
    const Image *render = &evidence->rendition.moments.mean;
    const StoredImage *reference = &evidence->reference.image;
    StoredImage stored = stored_image_of(render);
    uint8_t *codes = NULL;
    if (reference->storage != STORAGE_FLOAT) {
        codes = display_encode(render, evidence->rendition.display, error);
        stored.storage = STORAGE_8_BITS;
        stored.values = codes;
    }
    const bool ok = stored.values && difference_measure(&stored, reference, TESSERA_RANGE_AUTO,
                                                        &evidence->difference, error);
    free(codes);
    return ok;
}

static bool explain_inexact(const CaseEvidence *evidence, Error *error) {
    const TesseraDeviceKind made_on = evidence->reference.made_on;
    if (made_on == evidence->rendition.device.kind) {
        return false;
    }
    const Error cause = *error;
    return error_set(error, cause.status,
                     "%s; an exact reference holds on one kind of device only%s", cause.message,
                     made_on == TESSERA_DEVICE_CPU    ? ", and this one was made with --device cpu"
                     : made_on == TESSERA_DEVICE_CUDA ? ", and this one was made with --device cuda"
                                                      : "");
}

static bool judge_image(CaseEvidence *evidence, Outcome *outcome, Error *error) {
    const Difference *difference = &evidence->difference;
    const Gate *gate = &outcome->test->gate;
    if (!measure_difference(evidence, error) ||
        !gate_check_size(difference->size, difference->reference_size, error)) {
        return false;
    }
    if (difference->unequal.count == 0) {
        (void)snprintf(outcome->figures, sizeof outcome->figures, "equal bits");
    } else {
        outcome->region = difference->region;
        (void)snprintf(outcome->figures, sizeof outcome->figures,
                       "mean FLIP %.4f, worst region %.4f, PSNR %.1f dB", difference->mean_flip,
                       difference->region_flip, difference->psnr);
    }
    return gate_check(gate, difference, error) || (gate->exact && explain_inexact(evidence, error));
}

static bool refuse_missing_reference(const Suite *suite, const Case *test, TesseraDeviceKind device,
                                     Error *error) {
    char *command = update_command_for(suite, test, device, error);
    if (command) {
        error_format(error, STATUS_DIFFERENT, "the reference %s is missing; make it with: %s",
                     test->reference, command);
    }
    free(command);
    return false;
}

static void warn_of_fresh_choices(const Suite *suite, const Case *test, const Choices *fresh) {
    if (choices_exist(fresh)) {
        fprintf(stderr,
                "%s: %s: warning: the reference does not record its automatic %s, which can hide a "
                "change in the model's size or brightness; make it again with --update\n",
                suite->path, test->name,
                !fresh->has_look_at   ? "exposure"
                : fresh->has_exposure ? "framing and exposure"
                                      : "framing");
    }
}

/* The case is rendered even if its reference is missing, so that the report shows what an update
 * would store. */
static bool judge(const Suite *suite, CaseEvidence *evidence, Outcome *outcome, Error *error) {
    const Case *test = outcome->test;
    const bool is_missing = access(test->reference, F_OK) != 0 && errno == ENOENT;
    Choices recorded = {0};
    if ((!is_missing &&
         (!reference_read(test->reference, test->kind, &evidence->reference, error) ||
          !choices_read(test->choices, &recorded, error))) ||
        !rendition_render(test, &recorded, &evidence->rendition, error)) {
        return false;
    }
    if (is_missing) {
        return refuse_missing_reference(suite, test, evidence->rendition.device.kind, error);
    }
    warn_of_fresh_choices(suite, test, &evidence->rendition.choices);
    return rendition_check(test, &evidence->rendition, error) &&
           (test->kind == CASE_STATISTICAL ? judge_moments : judge_image)(evidence, outcome, error);
}

static bool save_views(const CaseEvidence *evidence, const char *folder, Outcome *outcome,
                       Error *error) {
    const bool statistical = outcome->test->kind == CASE_STATISTICAL;
    const StoredImage views[VIEW_COUNT] = {
        [VIEW_NEW] = stored_image_of(&evidence->rendition.moments.mean),
        [VIEW_REFERENCE] = statistical ? stored_image_of(&evidence->reference.moments.mean)
                                       : evidence->reference.image,
        [VIEW_DIFFERENCE] =
            stored_image_of(statistical ? &evidence->bias.map : &evidence->difference.map),
    };
    for (ReportView view = 0; view < VIEW_COUNT; ++view) {
        if (views[view].values && !view_save(folder, outcome->number, view, &views[view],
                                             evidence->rendition.display, error)) {
            return false;
        }
        outcome->has_view[view] = views[view].values != NULL;
    }
    return true;
}

Outcome outcome_of_case(const Suite *suite, size_t index, const char *report_folder) {
    const double start = clock_seconds();
    Outcome outcome = {.test = &suite->cases.items[index], .number = index + 1};
    CaseEvidence evidence = {0};
    Error error = {0};
    if (!judge(suite, &evidence, &outcome, &error)) {
        outcome.cause = error;
    }
    if (report_folder && outcome_verdict(&outcome) != VERDICT_ERROR &&
        !save_views(&evidence, report_folder, &outcome, &error)) {
        outcome.cause = error;
    }
    outcome.device = evidence.rendition.device;
    outcome.size = size_of(&evidence.rendition.moments.mean);
    outcome.seconds = clock_seconds() - start;
    reference_free(&evidence.reference);
    rendition_free(&evidence.rendition);
    difference_free(&evidence.difference);
    bias_free(&evidence.bias);
    return outcome;
}
