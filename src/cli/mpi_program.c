/* MPI's default handler ends the job on any error, so no call here has a result to check. */
#include "cli/mpi_program.h"

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/render_command.h"

enum {
    LEADER = 0,
    /* Most errors strike every rank. The others wait this long for the leader to report it. */
    LEADER_GRACE_SECONDS = 2,
};

static void sum(int64_t *values, int count, bool is_leader) {
    MPI_Reduce(is_leader ? MPI_IN_PLACE : values, values, count, MPI_INT64_T, MPI_SUM, LEADER,
               MPI_COMM_WORLD);
}

static void broadcast(void *bytes, int size) {
    MPI_Bcast(bytes, size, MPI_BYTE, LEADER, MPI_COMM_WORLD);
}

static Cluster cluster_of(MPI_Comm communicator) {
    Cluster cluster = {.sum = sum, .broadcast = broadcast};
    MPI_Comm_rank(communicator, &cluster.rank);
    MPI_Comm_size(communicator, &cluster.size);
    return cluster;
}

/* The ranks on one machine take its GPUs in turn, and equal shares of its cores. */
static void share_machine(RenderOptions *options) {
    MPI_Comm communicator;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &communicator);
    const Cluster machine = cluster_of(communicator);
    MPI_Comm_free(&communicator);

    if (options->device.kind != DEVICE_CPU && !options->device_is_numbered) {
        DeviceInfo devices[MAX_LISTED_DEVICES];
        const int gpus = backend_list_devices(devices, MAX_LISTED_DEVICES) - 1;
        options->device.index = gpus > 0 ? devices[machine.rank % gpus].index : 0;
    }
    const int share = (int)sysconf(_SC_NPROCESSORS_ONLN) / machine.size;
    if (options->schedule.threads == 0 && share < omp_get_max_threads()) {
        options->schedule.threads = share > 0 ? share : 1;
    }
}

static bool run(const CommandLine *line, Error *error) {
    static Cluster world;
    world = cluster_of(MPI_COMM_WORLD);
    RenderOptions options;
    if (!render_command_read_options(line, &options, error)) {
        return false;
    }
    share_machine(&options);
    return render_command_run(line->operands[0], options, &world, error);
}

static void abort_job(int rank, Error *error) {
    if (rank != LEADER) {
        sleep(LEADER_GRACE_SECONDS);
        const Error cause = *error;
        error_format(error, cause.status, "%s (on rank %d)", cause.message, rank);
    }
    MPI_Abort(MPI_COMM_WORLD, program_report_failure(error));
}

int mpi_program_run(int argc, char **argv) {
    Command command = render_command;
    command.example =
        "mpirun -n 4 --bind-to none tessera-mpi render scenes/cornell-box.pbrt --spp 4096";
    command.run = run;
    const Program program = {
        .name = "tessera-mpi",
        .summary = "tessera's render, across the GPUs and machines that mpirun gives it.",
        .commands = (const Command *const[]){&command},
        .command_count = 1,
    };
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    Error error = {0};
    if (!program_execute(&program, argc, argv, &error)) {
        abort_job(cluster_of(MPI_COMM_WORLD).rank, &error);
    }
    MPI_Barrier(MPI_COMM_WORLD); /* A signalled rank's status must not cut the leader short. */
    MPI_Finalize();
    return program_success_status();
}
