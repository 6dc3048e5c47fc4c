/* The commands of `tessera`. Each is defined in a file of its own. */
#pragma once

#include "cli/program.h"

extern const Command render_command;
extern const Command batch_command;
extern const Command info_command;
extern const Command compare_command;
extern const Command regress_command;
extern const Command bench_command;

extern const Program tessera_program;
