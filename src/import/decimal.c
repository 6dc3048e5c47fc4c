/* Clinger 1990, How to Read Floating Point Numbers Accurately: when the digits and the power of ten
 * are both exact doubles, one division rounds correctly. */
#include "import/decimal.h"

#include <locale.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 15,
    LONGEST_NUMBER = 400, /* Room for the largest double, printed in full. */
};

static bool parse_any(const char *text, size_t length, double *value) {
    char copy[LONGEST_NUMBER + 1];
    if (length == 0 || length > LONGEST_NUMBER) {
        return false;
    }
    memcpy(copy, text, length);
    copy[length] = '\0';
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* Built in, so it costs nothing. */
    if (!plain) {
        return false;
    }
    char *end = NULL;
    *value = strtod_l(copy, &end, plain);
    freelocale(plain);
    return end == copy + length;
}

static const char *read_digits(const char *at, const char *end, uint64_t *digits) {
    for (; at < end && *at >= '0' && *at <= '9'; at++) {
        *digits = 10 * *digits + (uint64_t)(*at - '0');
    }
    return at;
}

bool decimal_parse(const char *text, size_t length, double *value) {
    static const double powers[EXACT_DIGITS + 1] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *end = text + length;
    const bool negative = length > 0 && *text == '-';
    uint64_t digits = 0;
    const char *point = read_digits(text + negative, end, &digits);
    const char *fraction = point + (point < end && *point == '.');
    const char *last = read_digits(fraction, end, &digits);
    const ptrdiff_t count = (point - text - negative) + (last - fraction);
    if (last != end || count == 0 || count > EXACT_DIGITS) {
        return parse_any(text, length, value);
    }
    const double size = (double)digits / powers[last - fraction];
    *value = negative ? -size : size;
    return true;
}
