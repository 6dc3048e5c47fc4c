/* Prints tessera(1), from the tables that --help is printed from. */
#include "cli/commands.h"

static const char CLOSING_SECTIONS[] =
    ".SH EXIT STATUS\n"
    ".TP\n.B 0\nDone.\n"
    ".TP\n.B 1\nImages differ, or a regression test or a baseline failed.\n"
    ".TP\n.B 2\nBad usage or bad input. In a batch, some scene failed.\n"
    ".TP\n.B 3\nThe device, memory or disk failed.\n"
    ".TP\n.B 128 + N\nSignal N stopped a render or a batch.\n"
    ".SH FILES\n"
    "Under the installation's prefix, such as /usr:\n"
    ".TP\n.I share/tessera/scenes\nExample scenes.\n"
    ".TP\n.I share/doc/tessera\nThe full manual.\n"
    ".SH SEE ALSO\n"
    "To render on several GPUs or machines, run\n.B tessera\\-mpi render\nor\n.B tessera\\-mpi "
    "batch\n"
    "under\n.BR mpirun (1).\n";

/* Nothing in it is taken for an escape or a typographic mark. */
static void print_text(const char *text) {
    for (; *text != '\0'; text++) {
        const char plain[] = {*text, '\0'};
        fputs(*text == '\\'   ? "\\e"
              : *text == '-'  ? "\\-"
              : *text == '\'' ? "\\(aq"
                              : plain,
              stdout);
    }
}

/* Nor is its start taken for a request. */
static void print_line(const char *text) {
    fputs("\\&", stdout);
    print_text(text);
    putchar('\n');
}

static void print_options(const OptionTable *table) {
    for (const Option *option = table->options; option < table->options + table->count; option++) {
        fputs(".TP\n\\fB", stdout);
        if (option->letter) {
            printf("\\-%c, ", option->letter);
        }
        fputs("\\-\\-", stdout);
        print_text(option->name);
        if (option->value) {
            fputs(" \\fI", stdout);
            print_text(option->value);
        }
        puts("\\fR");
        print_line(option->help);
    }
}

static void print_command(const Command *command) {
    printf(".SH \"tessera %s\"\n", command->name);
    print_line(command->summary);
    if (command->details) {
        puts(".PP");
        print_line(command->details);
    }
    for (size_t i = 0; i < command->group_count; i++) {
        puts(".SS");
        print_line(command->groups[i].table->title);
        print_options(command->groups[i].table);
    }
    puts(".SS Example\n.EX");
    print_line(command->example);
    puts(".EE");
}

int main(void) {
    const Program *program = &tessera_program;
    puts(".TH TESSERA 1 \"\" \"tessera " TESSERA_VERSION "\"\n.nh\n.ad l");
    printf(".SH NAME\ntessera \\- %s\n.SH SYNOPSIS\n", program->summary);
    for (size_t i = 0; i < program->command_count; i++) {
        const Command *command = program->commands[i];
        printf("\\fBtessera %s\\fI %s \\fR[\\fIoptions\\fR]\n.br\n", command->name,
               command->operands);
    }
    puts(".B tessera \\-\\-version\n.SH OPTIONS\nEvery command takes these.");
    print_options(&common_options);
    for (size_t i = 0; i < program->command_count; i++) {
        print_command(program->commands[i]);
    }
    fputs(CLOSING_SECTIONS, stdout);
    return fflush(stdout) == 0 && !ferror(stdout) ? STATUS_OK : STATUS_SYSTEM;
}
