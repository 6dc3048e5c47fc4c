/* Builds weights.bin in, as `denoise_weights`. The build gives its path. */
#include "kernel/filter/steps.h"

/* A file that does not fit the networks must not build. */
#define WEIGHTS_BYTES 1292386
#define QUOTED(text) #text
#define DIGITS_OF(number) QUOTED(number)
static_assert(offsetof(DenoiseWeights, log_floors) + sizeof denoise_weights.log_floors ==
                  WEIGHTS_BYTES,
              "the networks have changed");

/* clang-format off */
__asm__(".pushsection .rodata\n"
        ".global denoise_weights\n"
        ".hidden denoise_weights\n"
        ".balign 64\n"
        "denoise_weights: .incbin \"" WEIGHTS_FILE "\"\n"
        ".if . - denoise_weights - " DIGITS_OF(WEIGHTS_BYTES) "\n"
        ".error \"weights.bin is of other networks\"\n"
        ".endif\n"
        ".balign 64\n"
        ".popsection");
