#include "pipeline/film_ledger.h"

#include "base/clock.h"
#include "base/output_file.h"

#define LEAST_SAVE_INTERVAL 10.0
#define MOST_TIME_SAVING 0.02

enum {
    SUM_CHUNK = 1 << 20 /* Bounds the buffers that the ranks' transport takes. */
};

static void ranks_sum(const TesseraCluster *cluster, int64_t *values, size_t count) {
    for (size_t done = 0; cluster->ranks > 1 && done < count; done += SUM_CHUNK) {
        cluster->sum(cluster->user, values + done, (int)MIN(count - done, SUM_CHUNK));
    }
}

uint64_t ranks_total(const TesseraCluster *cluster, uint64_t value) {
    ranks_sum(cluster, (int64_t *)&value, 1);
    return value;
}

void ranks_broadcast(const TesseraCluster *cluster, void *bytes, size_t size) {
    if (cluster->ranks > 1) {
        cluster->broadcast(cluster->user, bytes, (int)size);
    }
}

/* What the ranks must have in common. */
typedef struct RankTerms {
    Fingerprint fingerprint;
    TesseraDeviceKind device;
    FilmPlanes planes;
    uint32_t spp;
    float light_unit, depth_scale;
} RankTerms;

static void schedule_save(FilmLedger *ledger, const FrameTask *task, double save_seconds) {
    const double interval = task->checkpoint_interval >= 0
                                ? task->checkpoint_interval
                                : fmax(LEAST_SAVE_INTERVAL, save_seconds / MOST_TIME_SAVING);
    ledger->next_save = task->checkpoint ? clock_seconds() + interval : INFINITY;
}

static bool follow_leader(Checkpoint *sum, const FrameTask *task, Error *error) {
    const RankTerms own = {sum->fingerprint,        task->state.device->info.kind,
                           film_planes(&sum->film), sum->spp,
                           sum->light_unit,         sum->depth_scale};
    RankTerms leader = own;
    ranks_broadcast(&task->cluster, &leader, sizeof leader);
    sum->spp = leader.spp;
    sum->light_unit = leader.light_unit;
    sum->depth_scale = leader.depth_scale;
    if (leader.fingerprint.files != own.fingerprint.files ||
        leader.fingerprint.options != own.fingerprint.options || leader.planes != own.planes) {
        return error_set(error, STATUS_BAD_INPUT,
                         "the scene's files or the options differ from those of rank 0");
    }
    if (leader.device != own.device) {
        error_format(error, STATUS_SYSTEM, "some ranks have a GPU and some do not");
        error_name_field(error, "device");
    }
    return leader.device == own.device;
}

bool film_ledger_open(FilmLedger *ledger, FrameTask *task, SamplePlan plan, Error *error) {
    *ledger = (FilmLedger){.next_save = INFINITY};
    if (!task->checkpoint && task->cluster.ranks == 1) {
        return true;
    }
    FrameJob *job = &task->job;
    Checkpoint *sum = &ledger->sum;
    *sum = (Checkpoint){.fingerprint = task->fingerprint,
                        .light_unit = job->light_unit,
                        .depth_scale = job->trace.depth_scale,
                        .plan = plan};
    if (!host_film_create(frame_job_film_area(job), frame_job_planes(job), &sum->film, error)) {
        return false;
    }
    if (task->checkpoint && task->cluster.rank == 0) {
        if (!checkpoint_lock(task->checkpoint, &ledger->lock, error) ||
            !checkpoint_read(task->checkpoint, sum, error)) {
            return false;
        }
        output_file_remove_leftovers(task->checkpoint);
    }
    if (!follow_leader(sum, task, error)) {
        return false;
    }
    if (plan.round) {
        ranks_broadcast(&task->cluster, plan.round, sample_plan_bytes(&plan));
    }
    job->light_unit = sum->light_unit;
    job->trace.depth_scale = sum->depth_scale;
    task->info.spp = task->info.resumed_spp = sum->spp;
    ledger->resumed_discards = sum->discarded_samples;
    schedule_save(ledger, task, 0);
    return true;
}

bool film_ledger_update(FilmLedger *ledger, FrameTask *task, Error *error) {
    Checkpoint *sum = &ledger->sum;
    if (!sum->film.light || sum->spp == task->info.spp) {
        return true;
    }
    const double start = clock_seconds();
    if (!frame_state_read_film(&task->state, &sum->film, error)) {
        return false;
    }
    ranks_sum(&task->cluster, (int64_t *)sum->film.light, film_bytes(&sum->film) / sizeof(int64_t));
    sum->discarded_samples =
        ledger->resumed_discards +
        ranks_total(&task->cluster, task->state.tally.counts.discarded_samples);
    sum->spp = task->info.spp;
    if (task->checkpoint && task->cluster.rank == 0) {
        const bool saved = checkpoint_write(task->checkpoint, sum, &task->checkpoint_failure);
        task->info.checkpoint_failure = saved ? NULL : &task->checkpoint_failure;
    }
    schedule_save(ledger, task, clock_seconds() - start);
    return true;
}

bool film_ledger_upload(const FilmLedger *ledger, FrameTask *task, Error *error) {
    const Film *film = &ledger->sum.film;
    if (ledger->sum.spp == 0) {
        return true;
    }
    if (task->cluster.rank > 0) {
        memset(film->light, 0, film_bytes(film));
    }
    return frame_state_write_film(&task->state, film, error);
}

void film_ledger_close(FilmLedger *ledger) {
    checkpoint_unlock(&ledger->lock);
    host_film_free(&ledger->sum.film);
}
