#include "cli/commands.h"
#include "cli/processor.h"

int main(int argc, char **argv) {
    return processor_is_supported() ? program_run(&tessera_program, argc, argv) : STATUS_SYSTEM;
}
