/* For `main` alone, which is compiled for any processor so that it can refuse an old one. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Says why on stderr if the rest of the program would stop at an illegal instruction. */
static inline bool processor_is_supported(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
        fputs("tessera: this processor is too old: x86-64-v3 (AVX2, FMA and BMI2) is needed\n",
              stderr);
        return false;
    }
#endif
    return true;
}
