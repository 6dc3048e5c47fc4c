/* tessera-mpi: `render` with the samples split among the ranks that mpirun starts, and `batch` with
 * the scenes. */
#pragma once

#include "base/error.h"

/* Returns the exit status. A rank that fails ends the whole job with its own. */
int mpi_program_run(int argc, char **argv);
