#include "batch/supervisor.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "batch/report.h"
#include "client/stop_signal.h"

#define CHECK_SECONDS 0.05
#define LONGEST_TICK 1.0
#define STOP_GRACE_SECONDS 3.0
#define DEFAULT_MEMORY_SHARE 0.75
#define GIBIBYTE 0x1p30

enum {
    MOST_BLAMELESS_LOSSES = 3
};

/* Why a worker was lost. */
typedef struct Loss {
    char cause[160]; /* Follows the scene's name. Empty while all is well. */
    const SceneOrder *culprit;
    bool is_final; /* A scene that was alone is not tried again, which would take as long. */
} Loss;

static bool start_worker(Supervisor *supervisor, Error *error) {
    memset(&supervisor->worker, 0, sizeof supervisor->worker);
    supervisor->worker.last_heard = supervisor->clock;
    supervisor->worker.stop_deadline = INFINITY;
    if (!worker_process_start(&supervisor->process, supervisor->options->words, error)) {
        return false;
    }
    (void)packet_send(supervisor->process.socket, &supervisor->setup); /* Its end shows later. */
    return true;
}

bool supervisor_open(Supervisor *supervisor, const BatchOptions *options, const Recipe *recipe,
                     const BatchPeers *peers, Error *error) {
    *supervisor = (Supervisor){
        .options = options,
        .setup = {PACKET_SETUP, .share = peers->share, .is_leader = peers->rank == 0},
        .last_reading = clock_seconds(),
    };
    packet_add_text(&supervisor->setup, recipe->text);
    return start_worker(supervisor, error);
}

void supervisor_close(Supervisor *supervisor) {
    (void)worker_process_end(&supervisor->process, SIGKILL);
    for (size_t i = 0; i < supervisor->assignments.count; i++) {
        free(supervisor->assignments.items[i].order);
    }
    array_free(&supervisor->assignments);
}

static Assignment *find_assignment(const Supervisor *supervisor, size_t scene) {
    for (size_t i = 0; i < supervisor->assignments.count; i++) {
        if (supervisor->assignments.items[i].order->number == scene) {
            return &supervisor->assignments.items[i];
        }
    }
    return NULL;
}

static bool settle(Supervisor *supervisor, Assignment *assignment, const Packet *result,
                   Error *error) {
    const Assignment *end = supervisor->assignments.items + supervisor->assignments.count--;
    free(assignment->order);
    memmove(assignment, assignment + 1, (size_t)(end - assignment - 1) * sizeof *assignment);
    supervisor->blameless_losses = 0;
    return supervisor->supply->report(supervisor->supply->user, result, error);
}

/* The first that is queued, if any. A suspect goes only to a worker that has no other scene, and
 * `must_wait` until then and while it is there. */
static Assignment *next_queued(const Supervisor *supervisor, bool *must_wait) {
    Assignment *next = NULL;
    bool any_is_out = false, suspect_is_out = false;
    for (size_t i = 0; i < supervisor->assignments.count; i++) {
        Assignment *assignment = &supervisor->assignments.items[i];
        if (assignment->state != ASSIGNMENT_QUEUED) {
            any_is_out = true;
            suspect_is_out |= assignment->is_suspect;
        } else if (!next) {
            next = assignment;
        }
    }
    *must_wait = suspect_is_out || (next && next->is_suspect && any_is_out);
    return next;
}

static bool answer_want(Supervisor *supervisor, Error *error) {
    bool must_wait = false;
    Assignment *queued = next_queued(supervisor, &must_wait);
    if (!supervisor->worker.wants_scene || (must_wait && !stop_signal_received())) {
        return true;
    }
    Packet answer = {.kind = PACKET_NO_MORE};
    if (queued && !stop_signal_received()) {
        queued->state = ASSIGNMENT_SENT;
        packet_set_order(&answer, queued->order);
    } else if (!stop_signal_received()) {
        supervisor->supply->take(supervisor->supply->user, &answer);
    }
    if (!queued && answer.kind == PACKET_SCENE) {
        const Assignment taken = {packet_copy_order(&answer, error), .state = ASSIGNMENT_SENT};
        if (!taken.order || !array_push(&supervisor->assignments, taken, error)) {
            free(taken.order);
            return false;
        }
    }
    supervisor->worker.wants_scene = false;
    (void)packet_send(supervisor->process.socket, &answer);
    return true;
}

static bool handle_packet(Supervisor *supervisor, const Packet *packet, Error *error) {
    Assignment *assignment = find_assignment(supervisor, packet->scene);
    supervisor->worker.last_heard = supervisor->clock;
    if (packet->kind == PACKET_DEVICE_UP) {
        supervisor->worker.has_device = true;
    } else if (packet->kind == PACKET_WANT) {
        supervisor->worker.wants_scene = true;
    } else if (packet->kind == PACKET_LOADING && assignment) {
        assignment->state = ASSIGNMENT_LOADING;
        assignment->load_start = supervisor->clock;
    } else if (packet->kind == PACKET_LOADED && assignment) {
        assignment->state = ASSIGNMENT_LOADED;
    } else if (packet->kind == PACKET_RESULT && assignment) {
        supervisor->worker.totals = packet->totals;
        return settle(supervisor, assignment, packet, error);
    } else if (packet->kind == PACKET_FATAL) {
        return error_set(error, packet->status, "%s", packet->text);
    } else if (packet->kind == PACKET_FINISHED) {
        supervisor->worker.totals = packet->totals;
        supervisor->worker.has_finished = true;
        if (packet->signal != 0 && !stop_signal_received()) {
            (void)raise(packet->signal); /* SIGXCPU, for one, goes to the worker alone. */
        }
    }
    return true;
}

static double memory_limit(const BatchOptions *options) {
    return options->memory_limit_gib > 0 ? options->memory_limit_gib * GIBIBYTE
                                         : DEFAULT_MEMORY_SHARE * (double)sysconf(_SC_PHYS_PAGES) *
                                               (double)sysconf(_SC_PAGESIZE);
}

static Loss check_limits(const Supervisor *supervisor) {
    const double timeout = supervisor->options->timeout, memory = memory_limit(supervisor->options);
    Loss loss = {.is_final = true};
    for (size_t i = 0; i < supervisor->assignments.count && !loss.culprit; i++) {
        const Assignment *assignment = &supervisor->assignments.items[i];
        if (assignment->state == ASSIGNMENT_LOADING &&
            supervisor->clock > assignment->load_start + timeout) {
            loss.culprit = assignment->order;
        }
    }
    /* No scene is to blame for a slow start: a driver may take minutes to compile the kernels. */
    const double silence =
        supervisor->worker.has_device ? supervisor->clock - supervisor->worker.last_heard : 0;
    if (loss.culprit || silence > timeout + supervisor->options->job.frame.time_limit) {
        (void)snprintf(loss.cause, sizeof loss.cause, "%s in %g s; --timeout allows more",
                       loss.culprit ? "did not load" : "gave no frame", timeout);
    } else if ((double)worker_process_resident_bytes(&supervisor->process) > memory) {
        loss.is_final = false; /* Earlier scenes may have left some of it. */
        (void)snprintf(loss.cause, sizeof loss.cause,
                       "took more than %.3g GiB of memory; --memory-limit allows more",
                       memory / GIBIBYTE);
    }
    return loss;
}

static void advance_clock(Supervisor *supervisor) {
    const double reading = clock_seconds();
    supervisor->clock += fmin(reading - supervisor->last_reading, LONGEST_TICK);
    supervisor->last_reading = reading;
}

/* Whether the worker is to be left running. */
static bool keep_watch(Supervisor *supervisor, Loss *loss) {
    if (stop_signal_received() && isinf(supervisor->worker.stop_deadline)) {
        (void)kill(supervisor->process.id, SIGTERM);
        supervisor->worker.stop_deadline = supervisor->clock + STOP_GRACE_SECONDS;
    }
    if (supervisor->clock < supervisor->worker.next_check) {
        return true;
    }
    supervisor->worker.next_check = supervisor->clock + CHECK_SECONDS;
    *loss = check_limits(supervisor);
    return loss->cause[0] == '\0' && supervisor->clock < supervisor->worker.stop_deadline;
}

/* Returns when the worker has ended, or must be ended. */
static bool serve_worker(Supervisor *supervisor, Loss *loss, Error *error) {
    const SceneSupply *supply = supervisor->supply;
    Packet packet;
    while (!supervisor->worker.has_finished) {
        const bool has_ended = worker_process_has_ended(&supervisor->process);
        const bool has_packet = worker_process_poll(
            &supervisor->process, has_ended ? 0 : fmin(supply->attend_seconds, CHECK_SECONDS));
        advance_clock(supervisor);
        if (has_packet ? !packet_receive(supervisor->process.socket, &packet) : has_ended) {
            return true;
        }
        if ((has_packet && !handle_packet(supervisor, &packet, error)) ||
            !answer_want(supervisor, error) ||
            (supply->attend && !supply->attend(supply->user, error))) {
            return false;
        }
        if (!supervisor->worker.has_finished && !keep_watch(supervisor, loss)) {
            return true;
        }
    }
    return true;
}

static void describe_end(int status, Loss *loss) {
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
        (void)snprintf(loss->cause, sizeof loss->cause,
                       "was killed, as happens when memory runs out");
    } else if (WIFSIGNALED(status)) {
        (void)snprintf(loss->cause, sizeof loss->cause, "crashed the renderer (%s)",
                       strsignal(WTERMSIG(status)));
    } else {
        (void)snprintf(loss->cause, sizeof loss->cause, "ended the renderer with status %d",
                       WEXITSTATUS(status));
    }
}

static bool fail_assignment(Supervisor *supervisor, Assignment *assignment, const Loss *loss,
                            Error *error) {
    const SceneOrder *order = assignment->order;
    Error failure;
    error_format(&failure, STATUS_BAD_INPUT, "%s: %s", order->source, loss->cause);
    char *line = report_line_finish(report_line_make(order->name, order->source, failure.message),
                                    supervisor->clock - assignment->load_start, error);
    if (!line) {
        return false;
    }
    Packet result = {PACKET_RESULT, .scene = order->number};
    packet_add_text(&result, line);
    free(line);
    return settle(supervisor, assignment, &result, error);
}

/* Fails the scene that is surely at fault, if one is, and queues the others again. */
static bool lay_blame(Supervisor *supervisor, const Loss *loss, Error *error) {
    Assignment *culprit = NULL, *latest = NULL;
    size_t involved = 0;
    bool was_suspect = false;
    for (size_t i = 0; i < supervisor->assignments.count; i++) {
        Assignment *assignment = &supervisor->assignments.items[i];
        if (assignment->state >= ASSIGNMENT_LOADING) {
            involved++;
            latest = assignment;
            was_suspect = assignment->is_suspect;
            assignment->is_suspect |= !loss->culprit;
        }
        culprit = loss->culprit && assignment->order == loss->culprit ? assignment : culprit;
        assignment->state = ASSIGNMENT_QUEUED;
    }
    if (involved == 1 && (was_suspect || loss->is_final)) {
        culprit = latest;
    }
    if (involved == 0 && ++supervisor->blameless_losses == MOST_BLAMELESS_LOSSES) {
        return error_set(error, STATUS_SYSTEM, "with no scene loaded, the worker %s", loss->cause);
    }
    return !culprit || fail_assignment(supervisor, culprit, loss, error);
}

bool supervisor_run(Supervisor *supervisor, const SceneSupply *supply, Error *error) {
    supervisor->supply = supply;
    for (;;) {
        Loss loss = {.culprit = NULL};
        if (!serve_worker(supervisor, &loss, error)) {
            return false;
        }
        const bool has_finished = supervisor->worker.has_finished;
        const int status = worker_process_end(&supervisor->process, has_finished ? 0 : SIGKILL);
        job_totals_add(&supervisor->totals, &supervisor->worker.totals);
        if (stop_signal_received() || (has_finished && status == 0)) {
            return true;
        }
        if (loss.cause[0] == '\0') {
            describe_end(status, &loss);
        }
        if (has_finished) {
            return error_set(error, STATUS_SYSTEM, "after its last scene, the worker %s",
                             loss.cause);
        }
        if (!lay_blame(supervisor, &loss, error) || !start_worker(supervisor, error)) {
            return false;
        }
    }
}
