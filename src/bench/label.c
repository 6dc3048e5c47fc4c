#include "bench/label.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Label label_format(const char *format, ...) {
    Label label = {""};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

bool label_equal(Label a, Label b) {
    return strcmp(a.text, b.text) == 0;
}

Label label_seconds(double seconds) {
    const double milliseconds = seconds * 1e3;
    if (seconds >= 1) {
        return label_format("%.2f s", seconds);
    }
    return label_format("%.*f ms", (milliseconds < 100) + (milliseconds < 10), milliseconds);
}
