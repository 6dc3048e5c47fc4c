#include <stdlib.h>

#include "cli/commands.h"
#include "cli/processor.h"

int main(int argc, char **argv) {
    if (!processor_is_supported()) {
        return STATUS_SYSTEM;
    }
    const int status = program_run(&tessera_program, argc, argv);
#ifdef TESSERA_SKIP_EXIT_HANDLERS
    _Exit(
        status); /* Output is flushed, and CUDA's handlers would only free what the system will. */
#else
    return status;
#endif
}
