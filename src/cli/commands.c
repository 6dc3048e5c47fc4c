#include "cli/commands.h"

/* In the order that help lists them. */
static const Command *const commands[] = {
    &render_command,  &batch_command,   &info_command,
    &compare_command, &regress_command, &bench_command,
};

const Program tessera_program = {
    .name = "tessera",
    .summary = "A GPU path tracer for rendering many models from many views.",
    .commands = commands,
    .command_count = COUNT_OF(commands),
};
