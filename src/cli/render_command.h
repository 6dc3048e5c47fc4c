/* `render`, which tessera and tessera-mpi share. */
#pragma once

#include "cli/command.h"
#include "client/job_options.h"

/* The options that `line` gives, over the defaults. */
bool render_command_read_options(const CommandLine *line, JobOptions *options, Error *error);

/* In a cluster, rank 0 alone writes and prints. The process must end soon after: it leaves its
 * memory and the device to the system. */
bool render_command_run(const char *scene_path, JobOptions options, Error *error);
