/* Prints every option of every command as "command --name VALUE", for the bash completion. */
#include "cli/commands.h"

static void print_options(const Command *command, const OptionTable *table) {
    for (const Option *option = table->options; option < table->options + table->count; option++) {
        const char *value = option->value ? option->value : "";
        printf("%s --%s %s\n", command->name, option->name, value);
        if (option->letter) {
            printf("%s -%c %s\n", command->name, option->letter, value);
        }
    }
}

int main(void) {
    for (size_t i = 0; i < tessera_program.command_count; i++) {
        const Command *command = tessera_program.commands[i];
        for (size_t group = 0; group < command->group_count; group++) {
            print_options(command, command->groups[group].table);
        }
        print_options(command, &common_options);
    }
    return fflush(stdout) == 0 && !ferror(stdout) ? STATUS_OK : STATUS_SYSTEM;
}
