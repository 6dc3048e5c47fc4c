#include "cli/program.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/parallel.h"
#include "base/thread.h"
#include "client/progress.h"
#include "client/stop_signal.h"

enum {
    SIGNAL_STATUS_BASE = 128 /* A shell reports a signal as this plus its number. */
};

static const Command *program_find(const Program *program, const char *name) {
    for (size_t i = 0; i < program->command_count; i++) {
        if (strcmp(program->commands[i]->name, name) == 0) {
            return program->commands[i];
        }
    }
    return NULL;
}

static void print_version(const Program *program) {
    printf("%s %s (back ends: %s)\n", program->name, tessera_version(), tessera_back_ends());
}

/* They last as long as the process. */
static bool start_workers(Error *error) {
    Workers *workers = workers_create(thread_core_count(), error);
    workers_enter(workers);
    return workers != NULL;
}

static bool run_command(const Program *program, const Command *command, int argc, char **argv,
                        Error *error) {
    CommandLine line;
    bool succeeded = command_line_read(command, argc, argv, &line, error);
    if (!succeeded) {
        error_locate(error, (Place){program->name, 0});
    } else if (line.help) {
        help_print_command(program, command, stdout);
    } else if (line.version) {
        print_version(program);
    } else {
        succeeded =
            (command->needs_no_workers || start_workers(error)) && command->run(&line, error);
    }
    command_line_free(&line);
    return succeeded;
}

static bool dispatch(const Program *program, int argc, char **argv, Error *error) {
    if (argc < 2) {
        help_print_program(program, stderr);
        return error_set(error, STATUS_BAD_INPUT, "%s", "");
    }
    if (argc > 2 && (strcmp(argv[1], "--quiet") == 0 || strcmp(argv[1], "-q") == 0)) {
        char *option = argv[1]; /* It belongs to the command that follows. */
        argv[1] = argv[2];
        argv[2] = option;
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0) {
        print_version(program);
        return true;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        const Command *topic = argc > 2 ? program_find(program, argv[2]) : NULL;
        if (topic) {
            help_print_command(program, topic, stdout);
        } else {
            help_print_program(program, stdout);
        }
        return true;
    }
    const Command *command = program_find(program, word);
    if (!command) {
        return error_set(error, STATUS_BAD_INPUT, "%s: unknown command '%s'; see '%s --help'",
                         program->name, word, program->name);
    }
    return run_command(program, command, argc - 1, argv + 1, error);
}

static bool flush_results(Error *error) {
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set(error, STATUS_SYSTEM, "standard output: cannot be written: %s",
                     strerror(errno));
}

bool program_execute(const Program *program, int argc, char **argv, Error *error) {
    /* A file-size limit then fails the write, as a full disk does, and leaves no debris. */
    (void)signal(SIGXFSZ, SIG_IGN);
    return dispatch(program, argc, argv, error) && flush_results(error);
}

int program_success_status(void) {
    const int stop = stop_signal_received();
    return stop ? SIGNAL_STATUS_BASE + stop : STATUS_OK;
}

int program_report_failure(const Error *error) {
    (void)fflush(stdout);
    if (error->message[0] != '\0') {
        fprintf(stderr, terminal_has_colour(STDERR_FILENO) ? "\033[31m%s\033[0m\n" : "%s\n",
                error->message);
    }
    return (int)error->status;
}
