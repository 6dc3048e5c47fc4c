/* An executable: a list of commands, with --help and --version. */
#pragma once

#include "cli/command.h"

typedef struct Program {
    const char *name;
    const char *summary;
    const Command *const *commands;
    size_t command_count;
} Program;

/* Runs the command that `argv` names. */
bool program_execute(const Program *program, int argc, char **argv, Error *error);

/* These return the exit status. That of a success is not 0 if a signal cut the work short. */
int program_success_status(void);
int program_report_failure(const Error *error);

void help_print_program(const Program *program, FILE *stream);
void help_print_command(const Program *program, const Command *command, FILE *stream);
