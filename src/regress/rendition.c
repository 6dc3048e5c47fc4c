#include "regress/rendition.h"

#include <inttypes.h>
#include <omp.h>

#include "render/render.h"

/* Every later test shares a reference's noise, so it should be the smaller part of theirs. */
#define REFERENCE_RUNS_FACTOR 4
#define REFERENCE_SEED_BIT 0x80000000U

static uint32_t seed_of_run(uint32_t case_seed, int run, Purpose purpose) {
    const uint32_t seed = case_seed * (CASE_MAX_RUNS * REFERENCE_RUNS_FACTOR) + (uint32_t)run;
    return purpose == PURPOSE_REFERENCE ? seed | REFERENCE_SEED_BIT : seed & ~REFERENCE_SEED_BIT;
}

static bool add_run(Render *render, Rendition *rendition, Error *error) {
    if (!render_frame(render, error)) {
        return false;
    }
    if (render->discarded_samples > rendition->discarded_samples) {
        rendition->discarded_samples = render->discarded_samples;
    }
    rendition->moments.spp = render->spp;
    return moments_add(&rendition->moments, &render->frame->colour, error);
}

static bool add_runs(Render *render, const Case *test, Purpose purpose, Rendition *rendition,
                     Error *error) {
    if (test->kind != CASE_STATISTICAL) {
        return add_run(render, rendition, error);
    }
    const uint32_t case_seed = render->job.trace.seed;
    const int runs = test->runs * (purpose == PURPOSE_REFERENCE ? REFERENCE_RUNS_FACTOR : 1);
    bool ok = true;
    for (int run = 0; ok && run < runs; ++run) {
        render->job.trace.seed = seed_of_run(case_seed, run, purpose);
        ok = add_run(render, rendition, error);
    }
    return ok;
}

bool rendition_render(const Case *test, Purpose purpose, Rendition *rendition, Error *error) {
    *rendition = (Rendition){0};
    const int threads = omp_get_max_threads();
    Render render;
    const bool ok = render_open(&render, test->scene, &test->options, error) &&
                    add_runs(&render, test, purpose, rendition, error);
    rendition->display = render.display;
    rendition->device = render.device;
    render_close(&render);
    omp_set_num_threads(threads); /* One case's "threads" must not outlast it. */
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
