/* A subcommand, described by data from which parsing, help and the man page all follow. */
#pragma once

#include <stdio.h>

#include "client/options.h"

/* A table whose offsets count from `offset` bytes into the command's struct of options. */
typedef struct OptionGroup {
    const OptionTable *table;
    size_t offset;
} OptionGroup;

typedef struct CommandLine CommandLine;

typedef struct Command {
    const char *name;
    const char *operands; /* As help shows them, such as "IMAGE REFERENCE". */
    int min_operands, max_operands;
    const char *summary; /* One line. */
    const char *details; /* A paragraph on one line, or NULL. */
    const char *example; /* A whole command line. */
    const OptionGroup *groups;
    size_t group_count;
    bool needs_no_workers; /* It runs no loop of base/parallel.h outside the library. */
    /* Fails with STATUS_DIFFERENT too. An empty message is not printed. */
    bool (*run)(const CommandLine *line, Error *error);
} Command;

/* One option as it was typed. */
typedef struct Setting {
    const Option *option;
    size_t group_offset;
    const char *text;
} Setting;

struct CommandLine {
    char *const *words; /* From the command's name to a NULL. */
    char *const *operands;
    int operand_count;
    ARRAY(Setting) settings;
    bool quiet, help, version;
};

/* --quiet, --help and --version, which every command takes. */
extern const OptionTable common_options;

/* `argv[0]` is the command's name. `line` needs `command_line_free` whatever the result. */
bool command_line_read(const Command *command, int argc, char **argv, CommandLine *line,
                       Error *error);
void command_line_free(CommandLine *line);

/* Parses each option that was typed, in order, over the defaults in the command's `options`. */
bool command_line_apply(const CommandLine *line, void *options, Error *error);
