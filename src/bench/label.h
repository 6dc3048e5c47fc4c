/* Short text that is passed by value: a cell, a time, a configuration's flags. */
#pragma once

#include "base/error.h"

typedef struct Label {
    char text[160];
} Label;

/* Cut short if it does not fit. */
Label label_format(const char *format, ...) PRINTF_LIKE(1);
bool label_equal(Label a, Label b);

/* In ms or s, to three figures or so. */
Label label_seconds(double seconds);
