/* Decides whether a difference is acceptable. */
#pragma once

#include "image/difference.h"

typedef struct Gate {
    double max_flip, max_region, max_alpha;
    bool exact;
} Gate;

extern const Gate gate_defaults;

/* Fails with STATUS_DIFFERENT and the gravest cause. */
bool gate_check(const Gate *gate, const Difference *difference, Error *error);

/* The parts of that check which every kind of test shares. `subject` names the image. */
bool gate_check_size(Size size, Size reference_size, Error *error);
bool gate_check_finite(Tally not_finite, const char *subject, Error *error);
