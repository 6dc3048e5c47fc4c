#include <stdlib.h>

#include "cli/commands.h"
#include "cli/processor.h"

int main(int argc, char **argv) {
    if (!processor_is_supported()) {
        return STATUS_SYSTEM;
    }
    Error error = {0};
    const bool succeeded = program_execute(&tessera_program, argc, argv, &error);
    const int status = succeeded ? program_success_status() : program_report_failure(&error);
#ifdef TESSERA_SKIP_EXIT_HANDLERS
    _Exit(
        status); /* Output is flushed, and CUDA's handlers would only free what the system will. */
#else
    return status;
#endif
}
