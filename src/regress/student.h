/* Two-sided critical values of the normal distribution and Student's. */
#pragma once

#include <math.h>

/* The size that a standard normal value exceeds with the given probability. */
static inline double normal_critical_value(double probability) {
    double low = 0.0;
    double high = 40.0; /* Where erfc underflows. */
    while (high - low > 1e-9) {
        const double middle = 0.5 * (low + high);
        *(erfc(middle * M_SQRT1_2) > probability ? &low : &high) = middle;
    }
    return high;
}

/* The t that is as rare as the normal value `z`. Wallace, "Bounds on Normal Approximations to
 * Student's and the Chi-Square Distributions" (1959). */
static inline double student_critical_value(double z, double freedom) {
    const double corrected = z * (8.0 * freedom + 3.0) / (8.0 * freedom + 1.0);
    return sqrt(freedom * expm1(corrected * corrected / freedom));
}
