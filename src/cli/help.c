/* Prints --help from the tables of commands and options. */
#include "cli/program.h"

#include <string.h>

enum {
    HELP_COLUMNS = 80,
    HELP_INDENT = 28 /* Where an option's description starts. */
};

/* The cursor stands at column `indent`, where each further line starts too. */
static void print_wrapped(const char *text, int indent, FILE *stream) {
    int column = indent;
    while (*text != '\0') {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > HELP_COLUMNS) {
            column = fprintf(stream, "\n%*s", indent, "") - 1;
        }
        column += fprintf(stream, "%s%.*s", column > indent ? " " : "", length, text);
        text += length + strspn(text + length, " ");
    }
    fputc('\n', stream);
}

static void print_option(const Option *option, FILE *stream) {
    int column = option->letter ? fprintf(stream, "  -%c, --%s", option->letter, option->name)
                                : fprintf(stream, "  --%s", option->name);
    if (option->value) {
        column += fprintf(stream, " %s", option->value);
    }
    if (column + 2 > HELP_INDENT) {
        fputc('\n', stream);
        column = 0;
    }
    fprintf(stream, "%*s", HELP_INDENT - column, "");
    print_wrapped(option->help, HELP_INDENT, stream);
}

static void print_table(const OptionTable *table, FILE *stream) {
    fprintf(stream, "\n%s:\n", table->title);
    for (size_t i = 0; i < table->count; i++) {
        print_option(&table->options[i], stream);
    }
}

void help_print_command(const Program *program, const Command *command, FILE *stream) {
    fprintf(stream, "Usage: %s %s %s [options]\n\n", program->name, command->name,
            command->operands);
    print_wrapped(command->summary, 0, stream);
    if (command->details) {
        fputc('\n', stream);
        print_wrapped(command->details, 0, stream);
    }
    for (size_t i = 0; i < command->group_count; i++) {
        print_table(command->groups[i].table, stream);
    }
    print_table(&common_options, stream);
    fprintf(stream, "\nExample:\n  %s\n", command->example);
}

void help_print_program(const Program *program, FILE *stream) {
    fprintf(stream, "Usage: %s COMMAND [options]\n\n", program->name);
    print_wrapped(program->summary, 0, stream);
    fputs("\nCommands:\n", stream);
    for (size_t i = 0; i < program->command_count; i++) {
        const int indent = fprintf(stream, "  %-9s", program->commands[i]->name);
        print_wrapped(program->commands[i]->summary, indent, stream);
    }
    fprintf(stream,
            "\n'%s COMMAND --help' lists a command's options.\n"
            "'%s --version' names the version and the back ends built in.\n"
            "\nExample:\n  %s\n",
            program->name, program->name, program->commands[0]->example);
}
