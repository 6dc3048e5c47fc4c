/* Reads argv against a command's tables, with getopt_long. */
#include "cli/command.h"

#include <getopt.h>
#include <string.h>

enum {
    MAX_OPTIONS = 96,
    FIRST_LONG_CODE = 256 /* getopt_long's code for an option is its index above this. */
};

static const Option common[] = {
    {"quiet", NULL, "Print only errors and warnings.", option_flag, offsetof(CommandLine, quiet),
     .letter = 'q'},
    {"help", NULL, "Print this help.", option_flag, offsetof(CommandLine, help), .letter = 'h'},
    {"version", NULL, "Name the version and the back ends built in.", option_flag,
     .offset = offsetof(CommandLine, version)},
};
const OptionTable common_options = OPTION_TABLE("General", common);

/* A command's tables, in the form that getopt_long takes. The common options come first. */
typedef struct Grammar {
    struct option long_options[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 2];
    Setting settings[MAX_OPTIONS];
    int count;
} Grammar;

static void grammar_add(Grammar *grammar, OptionGroup group) {
    for (size_t i = 0; i < group.table->count && grammar->count < MAX_OPTIONS; i++) {
        const Option *option = &group.table->options[i];
        grammar->settings[grammar->count] = (Setting){option, group.offset, NULL};
        grammar->long_options[grammar->count] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG_CODE + grammar->count};
        grammar->count++;
        if (option->letter) {
            char *end = strchr(grammar->letters, '\0');
            end[0] = option->letter;
            end[1] = option->value ? ':' : '\0';
        }
    }
}

/* -1 if the code is no option's. */
static int grammar_index(const Grammar *grammar, int code) {
    for (int i = 0; code != 0 && i < grammar->count; i++) {
        if (code == FIRST_LONG_CODE + i || code == grammar->settings[i].option->letter) {
            return i;
        }
    }
    return -1;
}

static bool refuse_unknown(const Command *command, const char *word, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "unknown option '%s'; see 'tessera %s --help'", word,
                     command->name);
}

/* Explains why getopt_long has just failed, at `word`. */
static bool refuse_option(const Command *command, const Grammar *grammar, const char *word,
                          Error *error) {
    const int index = grammar_index(grammar, optopt);
    if (index < 0) {
        const char letter[] = {'-', (char)optopt, '\0'};
        return refuse_unknown(command, optopt ? letter : word, error);
    }
    const Option *option = grammar->settings[index].option;
    return error_set(error, STATUS_BAD_INPUT, "--%s takes %s", option->name,
                     option->value ? option->value : "no value");
}

/* getopt_long takes any unique prefix, which a later release's new option could make ambiguous. */
static bool is_abbreviated(const char *word, const Option *option) {
    return strcspn(word, "=") != strlen("--") + strlen(option->name);
}

static bool read_options(const Command *command, const Grammar *grammar, int argc, char **argv,
                         CommandLine *line, Error *error) {
    optind = 0;
    int code = 0;
    while ((code = getopt_long(argc, argv, grammar->letters, grammar->long_options, NULL)) != -1) {
        const int index = grammar_index(grammar, code);
        if (index < 0) {
            return refuse_option(command, grammar, argv[optind - 1], error);
        }
        Setting setting = grammar->settings[index];
        setting.text = optarg;
        const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
        if (code >= FIRST_LONG_CODE && is_abbreviated(word, setting.option)) {
            return refuse_unknown(command, word, error);
        }
        const bool is_common = (size_t)index < common_options.count;
        if (is_common ? !option_apply(setting.option, optarg, line, error)
                      : !array_push(&line->settings, setting, error)) {
            return false;
        }
    }
    return true;
}

static bool check_operands(const Command *command, const CommandLine *line, Error *error) {
    if (line->operand_count > command->max_operands) {
        return error_set(error, STATUS_BAD_INPUT, "unexpected argument '%s'; usage: tessera %s %s",
                         line->operands[command->max_operands], command->name, command->operands);
    }
    if (line->operand_count < command->min_operands) {
        return error_set(error, STATUS_BAD_INPUT, "%s needs %s; for example: %s", command->name,
                         command->operands, command->example);
    }
    return true;
}

bool command_line_read(const Command *command, int argc, char **argv, CommandLine *line,
                       Error *error) {
    *line = (CommandLine){.words = argv};
    Grammar grammar = {.letters = ":"};
    grammar_add(&grammar, (OptionGroup){&common_options, 0});
    for (size_t i = 0; i < command->group_count; i++) {
        grammar_add(&grammar, command->groups[i]);
    }
    if (!read_options(command, &grammar, argc, argv, line, error)) {
        return false;
    }
    line->operands = argv + optind;
    line->operand_count = argc - optind;
    return line->help || line->version || check_operands(command, line, error);
}

void command_line_free(CommandLine *line) {
    array_free(&line->settings);
}

bool command_line_apply(const CommandLine *line, void *options, Error *error) {
    for (size_t i = 0; i < line->settings.count; i++) {
        const Setting *setting = &line->settings.items[i];
        if (!option_apply(setting->option, setting->text, (char *)options + setting->group_offset,
                          error)) {
            return false;
        }
    }
    return true;
}
