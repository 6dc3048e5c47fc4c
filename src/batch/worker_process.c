#include "batch/worker_process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch/worker.h"

/* Returns an errno. */
static int spawn(pid_t *id, char *const *arguments, int socket) {
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause == 0) {
        cause = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
        cause =
            cause ? cause : posix_spawn(id, "/proc/self/exe", &actions, NULL, arguments, environ);
        (void)posix_spawn_file_actions_destroy(&actions);
    }
    return cause;
}

bool worker_process_start(WorkerProcess *process, char *const *words, Error *error) {
    size_t count = 0;
    while (words[count]) {
        count++;
    }
    char **arguments = memory_zeroed(count + 2, sizeof *arguments, error);
    if (!arguments) {
        return false;
    }
    arguments[0] = BATCH_WORKER_NAME;
    memcpy(arguments + 1, words, count * sizeof *words);
    (void)signal(SIGCHLD, SIG_DFL); /* Were it ignored, no status could be had. */
    int ends[2];
    int cause = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (cause == 0) {
        cause = spawn(&process->id, arguments, ends[1]);
        process->socket = ends[0];
        (void)close(ends[1]);
        if (cause != 0) {
            (void)close(ends[0]);
            *process = (WorkerProcess){0};
        }
    }
    free(arguments);
    return cause == 0 ||
           error_set(error, STATUS_SYSTEM, "could not start a worker: %s", strerror(cause));
}

bool worker_process_poll(const WorkerProcess *process, double seconds) {
    struct pollfd watched = {process->socket, POLLIN, 0};
    return poll(&watched, 1, (int)(seconds * 1e3)) > 0;
}

bool worker_process_has_ended(const WorkerProcess *process) {
    siginfo_t child = {0};
    return waitid(P_PID, (id_t)process->id, &child, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           child.si_pid != 0;
}

size_t worker_process_resident_bytes(const WorkerProcess *process) {
    char path[64], figures[128] = "";
    (void)snprintf(path, sizeof path, "/proc/%ld/statm", (long)process->id);
    FILE *stream = fopen(path, "re");
    const char *second =
        stream && fgets(figures, sizeof figures, stream) ? strchr(figures, ' ') : NULL;
    if (stream) {
        (void)fclose(stream);
    }
    return second ? strtoull(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : 0;
}

int worker_process_end(WorkerProcess *process, int signal) {
    int status = 0;
    if (process->id > 0) {
        (void)kill(process->id, signal);
        (void)TEMP_FAILURE_RETRY(waitpid(process->id, &status, 0));
        (void)close(process->socket);
        *process = (WorkerProcess){0};
    }
    return status;
}
