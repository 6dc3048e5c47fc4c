/* MPI's default handler ends the job on any error, so no call here has a result to check. */
#include "cli/mpi_program.h"

#include <math.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include "batch/worker.h"
#include "cli/batch_command.h"
#include "cli/commands.h"
#include "cli/render_command.h"

enum {
    LEADER = 0,
    /* Most errors strike every rank. The others wait this long for the leader to report it. */
    LEADER_GRACE_SECONDS = 2,
    PACKET_TAG = 1,
};

static struct {
    bool has_started;
    int rank, ranks, threading;
    bool others_have_finished; /* So a failure need not abort them. */
} job;

/* As late as may be: MPI starts threads, and may start CUDA. */
static void start_mpi(void) {
    if (!job.has_started) {
        MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &job.threading);
        MPI_Comm_rank(MPI_COMM_WORLD, &job.rank);
        MPI_Comm_size(MPI_COMM_WORLD, &job.ranks);
        job.has_started = true;
    }
}

/* Each core that the job may use is split evenly among the ranks that may use it. */
static MachineShare share_machine(void) {
    MPI_Comm machine;
    MachineShare share = {0};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &share.place);
    cpu_set_t allowed;
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    int users[CPU_SETSIZE];
    for (int core = 0; core < CPU_SETSIZE; core++) {
        users[core] = is_known && CPU_ISSET(core, &allowed);
    }
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    MPI_Comm_free(&machine);
    double cores = 0;
    for (int core = 0; is_known && core < CPU_SETSIZE; core++) {
        cores += CPU_ISSET(core, &allowed) ? 1.0 / users[core] : 0;
    }
    share.cores = is_known ? (int)fmax(floor(cores + 1e-6), 1) : 0;
    return share;
}

static void sum(void *user, int64_t *values, int count) {
    (void)user;
    MPI_Reduce(job.rank == LEADER ? MPI_IN_PLACE : values, values, count, MPI_INT64_T, MPI_SUM,
               LEADER, MPI_COMM_WORLD);
}

static void broadcast(void *user, void *bytes, int count) {
    (void)user;
    MPI_Bcast(bytes, count, MPI_BYTE, LEADER, MPI_COMM_WORLD);
}

static bool run_render(const CommandLine *line, Error *error) {
    static TesseraCluster cluster = {sizeof cluster, .sum = sum, .broadcast = broadcast};
    JobOptions options;
    if (!render_command_read_options(line, &options, error)) {
        return false;
    }
    renderer_ask_for_queues(&options);
    start_mpi();
    if (job.threading < MPI_THREAD_SERIALIZED) {
        return error_set(error, STATUS_SYSTEM, "this MPI library lacks MPI_THREAD_SERIALIZED");
    }
    cluster.rank = job.rank;
    cluster.ranks = job.ranks;
    options.frame.cluster = job.ranks > 1 ? &cluster : NULL;
    renderer_share_machine(&options, share_machine());
    return render_command_run(line->operands[0], options, error);
}

static void send_packet(int rank, const Packet *packet) {
    MPI_Send(packet, (int)packet_size(packet), MPI_BYTE, rank, PACKET_TAG, MPI_COMM_WORLD);
}

static bool receive_packet(int *rank, Packet *packet) {
    int has_come = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, PACKET_TAG, MPI_COMM_WORLD, &has_come, &status);
    if (has_come) {
        *rank = status.MPI_SOURCE;
        MPI_Recv(packet, sizeof *packet, MPI_BYTE, *rank, PACKET_TAG, MPI_COMM_WORLD, &status);
    }
    return has_come;
}

static bool run_batch(const CommandLine *line, Error *error) {
    start_mpi();
    const BatchPeers peers = {job.rank, job.ranks, share_machine(), send_packet, receive_packet};
    return batch_command_run(line, &peers, &job.others_have_finished, error);
}

static void abort_job(Error *error) {
    if (job.rank != LEADER) {
        sleep(LEADER_GRACE_SECONDS);
        const Error cause = *error;
        error_format(error, cause.status, "%s (on rank %d)", cause.message, job.rank);
    }
    MPI_Abort(MPI_COMM_WORLD, program_report_failure(error));
}

int mpi_program_run(int argc, char **argv) {
    Error error = {0};
    if (batch_is_worker()) { /* A rank's child, and no rank itself. */
        const bool succeeded = program_execute(&tessera_program, argc, argv, &error);
        return succeeded ? program_success_status() : program_report_failure(&error);
    }
    Command render = render_command, batch = batch_command;
    render.example =
        "mpirun -n 4 --bind-to none tessera-mpi render scenes/cornell-box.pbrt --spp 4096";
    render.run = run_render;
    batch.example = "mpirun -n 4 --bind-to none tessera-mpi batch models --out views";
    batch.run = run_batch;
    const Program program = {
        .name = "tessera-mpi",
        .summary = "tessera's render and batch, across the GPUs and machines that mpirun gives it.",
        .commands = (const Command *const[]){&render, &batch},
        .command_count = 2,
    };
    const bool succeeded = program_execute(&program, argc, argv, &error);
    start_mpi();
    if (!succeeded && !job.others_have_finished) {
        abort_job(&error);
    }
    const int status = succeeded ? program_success_status() : program_report_failure(&error);
    MPI_Barrier(MPI_COMM_WORLD); /* A signalled rank's status must not cut the leader short. */
    MPI_Finalize();
    return status;
}
