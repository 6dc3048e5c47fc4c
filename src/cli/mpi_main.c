#include "cli/mpi_program.h"
#include "cli/processor.h"

int main(int argc, char **argv) {
    return processor_is_supported() ? mpi_program_run(argc, argv) : STATUS_SYSTEM;
}
