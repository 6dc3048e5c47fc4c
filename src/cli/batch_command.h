/* `batch`, which tessera and tessera-mpi share. */
#pragma once

#include "batch/batch.h"
#include "cli/command.h"

/* `has_run_through` is set if every rank has finished, even though scenes failed. */
bool batch_command_run(const CommandLine *line, const BatchPeers *peers, bool *has_run_through,
                       Error *error);
