#include "batch/batch.h"

#include <signal.h>
#include <time.h>

#include "base/clock.h"
#include "batch/ledger.h"
#include "batch/report.h"
#include "batch/supervisor.h"
#include "client/job_reports.h"
#include "client/stop_signal.h"

/* MPI cannot wait without spinning, so ranks look for packets this often. */
#define PEER_POLL_SECONDS 0.001
#define PROGRESS_SECONDS 0.1

enum {
    LEADER = 0
};

typedef struct BatchRun {
    const BatchPeers *peers;
    Supervisor supervisor;
    /* The leader's. */
    Ledger ledger;
    int peers_finished;
    JobTotals peer_totals;
} BatchRun;

static void pause_briefly(void) {
    (void)nanosleep(&(struct timespec){.tv_nsec = (long)(PEER_POLL_SECONDS * 1e9)}, NULL);
}

static void follower_take(void *user, Packet *answer) {
    const BatchPeers *peers = ((BatchRun *)user)->peers;
    int sender = 0;
    peers->send(LEADER, &(Packet){.kind = PACKET_WANT});
    while (!peers->receive(&sender, answer)) {
        pause_briefly();
    }
}

static bool follower_report(void *user, const Packet *result, Error *error) {
    (void)error;
    ((BatchRun *)user)->peers->send(LEADER, result);
    return true;
}

static bool follow(BatchRun *run, Error *error) {
    const SceneSupply supply = {run, follower_take, follower_report, NULL, PROGRESS_SECONDS};
    if (!supervisor_run(&run->supervisor, &supply, error)) {
        return false;
    }
    run->peers->send(LEADER, &(Packet){PACKET_FINISHED, .signal = stop_signal_received(),
                                       .totals = run->supervisor.totals});
    return true;
}

static void leader_take(void *user, Packet *answer) {
    ledger_take(&((BatchRun *)user)->ledger, answer);
}

static bool leader_report(void *user, const Packet *result, Error *error) {
    return ledger_record(&((BatchRun *)user)->ledger, result->text, error);
}

static bool leader_attend(void *user, Error *error) {
    BatchRun *run = user;
    Packet packet;
    int sender = 0;
    while (run->peers->ranks > 1 && run->peers->receive(&sender, &packet)) {
        if (packet.kind == PACKET_WANT) {
            ledger_take(&run->ledger, &packet);
            run->peers->send(sender, &packet);
        } else if (packet.kind == PACKET_FINISHED) {
            run->peers_finished++;
            job_totals_add(&run->peer_totals, &packet.totals);
            if (packet.signal != 0 && !stop_signal_received()) {
                (void)raise(packet.signal); /* A signal to one rank stops them all. */
            }
        } else if (!leader_report(run, &packet, error)) {
            return false;
        }
    }
    return ledger_attend(&run->ledger, error);
}

static bool lead(BatchRun *run, Error *error) {
    const SceneSupply supply = {run, leader_take, leader_report, leader_attend,
                                run->peers->ranks > 1 ? PEER_POLL_SECONDS : PROGRESS_SECONDS};
    bool is_fine = supervisor_run(&run->supervisor, &supply, error);
    while (is_fine && run->peers_finished + 1 < run->peers->ranks) {
        pause_briefly();
        is_fine = leader_attend(run, error);
    }
    progress_clear(&run->ledger.progress);
    Error second_error;
    return ledger_settle(&run->ledger, is_fine ? error : &second_error) && is_fine;
}

static void print_summary(const Ledger *ledger, const JobHeading *heading,
                          const JobTotals *totals) {
    const double seconds = clock_seconds() - heading->start;
    printf("%s/" CONTACT_SHEET_NAME ": %zu done", ledger->options->out, ledger->done);
    if (ledger->blank > 0 || ledger->warned > 0) {
        printf(" (%zu blank, %zu with warnings)", ledger->blank, ledger->warned);
    }
    printf(", %zu failed, %zu finished before", ledger->failed, ledger->finished_before.count);
    if (totals->frames > 0) {
        printf("; %zu frames on %s, %.1f a second", totals->frames, totals->device,
               (double)totals->frames / seconds);
    }
    printf("; total %.3f s\n", seconds);
}

static bool sum_up(const BatchRun *run, double start, Error *error) {
    const Ledger *ledger = &run->ledger;
    const BatchOptions *options = ledger->options;
    const JobHeading heading = {options->inputs[0], &options->job, run->peers->ranks, start};
    const size_t left = ledger->pending.count - ledger->returned;
    JobTotals totals = run->supervisor.totals;
    job_totals_add(&totals, &run->peer_totals);
    if (left > 0) {
        totals.stopped = TESSERA_STOPPED_BY_CALLER;
        fprintf(stderr, "warning: a signal left %zu scenes; the same command goes on\n", left);
    }
    if (options->job.stats) {
        json_t *stats = stats_json(&heading, &totals);
        json_put(&stats, "scenes",
                 json_pack("{s:I, s:I, s:I, s:I}", "done", (json_int_t)ledger->done, "failed",
                           (json_int_t)ledger->failed, "blank", (json_int_t)ledger->blank,
                           "skipped", (json_int_t)ledger->finished_before.count));
        if (!json_file_write(options->job.stats, stats, error)) {
            return false;
        }
    }
    if (!options->job.quiet) {
        print_summary(ledger, &heading, &totals);
    }
    return ledger->failed == 0 || left > 0 ||
           error_set(error, STATUS_BAD_INPUT, "%s/" REPORT_NAME ": %zu of %zu scenes failed",
                     options->out, ledger->failed,
                     ledger->failed + ledger->done + ledger->finished_before.count);
}

bool batch_run(const BatchOptions *options, const Recipe *recipe, const BatchPeers *peers,
               bool *has_run_through, Error *error) {
    const double start = clock_seconds();
    const bool is_leader = peers->rank == LEADER;
    BatchRun run = {.peers = peers};
    bool is_fine = supervisor_open(&run.supervisor, options, recipe, peers, error) &&
                   (!is_leader || ledger_open(&run.ledger, options, recipe, error));
    if (is_fine) {
        stop_signal_catch();
        is_fine = is_leader ? lead(&run, error) : follow(&run, error);
    }
    *has_run_through = is_fine;
    is_fine = is_fine && (!is_leader || sum_up(&run, start, error));
    supervisor_close(&run.supervisor);
    ledger_free(&run.ledger);
    return is_fine;
}
