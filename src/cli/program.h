/* An executable: a list of commands, with --help and --version. */
#pragma once

#include "cli/command.h"

typedef struct Program {
    const char *name;
    const char *summary;
    const Command *const *commands;
    size_t command_count;
} Program;

/* Runs the command that `argv` names, prints any error, and returns the exit status. */
int program_run(const Program *program, int argc, char **argv);

void help_print_program(const Program *program, FILE *stream);
void help_print_command(const Program *program, const Command *command, FILE *stream);
