#include "render/film_ledger.h"

#include <math.h>

#include "base/clock.h"
#include "base/output_file.h"
#include "film/host_film.h"
#include "render/fingerprint.h"

#define LEAST_SAVE_INTERVAL 10.0
#define MOST_TIME_SAVING 0.02

/* What the ranks must have in common. */
typedef struct Terms {
    Fingerprint fingerprint;
    DeviceKind device;
    bool has_guides;
    uint32_t spp;
    float depth_scale;
} Terms;

static void schedule_save(FilmLedger *ledger, const RenderOptions *options, double save_seconds) {
    const double interval = options->checkpoint_interval.given
                                ? options->checkpoint_interval.value
                                : fmax(LEAST_SAVE_INTERVAL, save_seconds / MOST_TIME_SAVING);
    ledger->next_save = options->checkpoint ? clock_seconds() + interval : INFINITY;
}

static bool follow_leader(Checkpoint *sum, const Render *render, Error *error) {
    const Terms own = {sum->fingerprint, render->device.kind, sum->film.guides != NULL, sum->spp,
                       sum->depth_scale};
    Terms leader = own;
    cluster_broadcast(render->cluster, &leader, sizeof leader);
    sum->spp = leader.spp;
    sum->depth_scale = leader.depth_scale;
    if (leader.fingerprint.files != own.fingerprint.files ||
        leader.fingerprint.options != own.fingerprint.options ||
        leader.has_guides != own.has_guides) {
        return error_at(error, ((Place){render->loaded.path, 0}),
                        "the scene's files or the options differ from those of rank 0");
    }
    return leader.device == own.device ||
           error_set(error, STATUS_SYSTEM,
                     "some ranks have a GPU and some do not; --device cuda says why, and "
                     "--device cpu needs none");
}

bool old_ledger_open(FilmLedger *ledger, Render *render, Error *error) {
    const char *path = render->options.checkpoint;
    *ledger = (FilmLedger){.next_save = INFINITY};
    if (!path && render->cluster->size == 1) {
        return true;
    }
    Checkpoint *sum = &ledger->sum;
    sum->fingerprint = fingerprint_of(render);
    sum->light_unit = 1;
    sum->depth_scale = render->job.trace.depth_scale;
    if (!host_film_create(frame_job_film_area(&render->job), frame_job_has_guides(&render->job),
                          &sum->film, error)) {
        return false;
    }
    if (path && render->cluster->rank == 0) {
        if (!checkpoint_read(path, sum, error)) {
            return false;
        }
        output_file_remove_leftovers(path);
    }
    if (!follow_leader(sum, render, error)) {
        return false;
    }
    render->job.trace.depth_scale = sum->depth_scale;
    render->resumed_spp = sum->spp;
    ledger->resumed_discards = sum->discarded_samples;
    schedule_save(ledger, &render->options, 0);
    return true;
}

bool old_ledger_update(FilmLedger *ledger, const Render *render, Error *error) {
    Checkpoint *sum = &ledger->sum;
    if (!sum->film.light || sum->spp == render->spp) {
        return true;
    }
    const double start = clock_seconds();
    if (!backend_read_film(render->backend, &sum->film, error)) {
        return false;
    }
    cluster_sum_film(render->cluster, &sum->film);
    sum->discarded_samples =
        ledger->resumed_discards + cluster_total(render->cluster, render->frame->discarded_samples);
    sum->spp = render->spp;
    if (render->options.checkpoint && render->cluster->rank == 0 &&
        !checkpoint_write(render->options.checkpoint, sum, error)) {
        return false;
    }
    schedule_save(ledger, &render->options, clock_seconds() - start);
    return true;
}

bool old_ledger_upload(const FilmLedger *ledger, const Render *render, Error *error) {
    return ledger->sum.spp == 0 || render->cluster->rank > 0 ||
           backend_write_film(render->backend, &ledger->sum.film, error);
}

void old_ledger_close(FilmLedger *ledger) {
    host_film_free(&ledger->sum.film);
}
