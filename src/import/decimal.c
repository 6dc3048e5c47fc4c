/* Clinger 1990, How to Read Floating Point Numbers Accurately: when the digits and the power of ten
 * are both exact doubles, one division rounds correctly. */
#include "import/decimal.h"

#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXACT_DIGITS = 15,
    WHOLE_DIGITS = 19, /* They fit in 64 bits. */
    EXPONENT_DIGITS = 4,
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

static bool is_digit_at(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

static const char *scan_fraction(const char *at, const char *end, Decimal *number) {
    static const double places[EXACT_DIGITS + 1] = {1,     1e-1,  1e-2,  1e-3, 1e-4,  1e-5,
                                                    1e-6,  1e-7,  1e-8,  1e-9, 1e-10, 1e-11,
                                                    1e-12, 1e-13, 1e-14, 1e-15};
    uint64_t digits = 0;
    const char *last = read_digits(at, end - at > EXACT_DIGITS ? at + EXACT_DIGITS : end, &digits);
    const double fraction = (double)(int64_t)digits * places[last - at];
    number->value += fraction;
    number->rounded += (float)fraction;
    return read_digits(last, end, &digits);
}

/* `at` is at the letter, and stays there unless an exponent follows. */
static const char *scan_exponent(const char *at, const char *end, Decimal *number) {
    const bool negative = at + 1 < end && at[1] == '-';
    const char *first = at + 1 + (negative || (at + 1 < end && at[1] == '+'));
    uint64_t digits = 0;
    const char *last = read_digits(first, end, &digits);
    if (last == first || last - first > EXPONENT_DIGITS) {
        return at;
    }
    const float exponent = negative ? -(float)digits : (float)digits;
    number->value *= pow(10, exponent);
    number->rounded *= powf(10, exponent);
    return last;
}

const char *decimal_scan(const char *at, const char *end, Decimal *number) {
    const bool negative = at < end && *at == '-';
    const char *first = at + (negative || (at < end && *at == '+'));
    uint64_t whole = 0;
    at = read_digits(first, end, &whole);
    *number = (Decimal){(double)whole, (float)whole};
    if (at - first > WHOLE_DIGITS) {
        if (!parse_any(first, (size_t)(at - first), &number->value)) {
            return NULL;
        }
        number->rounded = (float)number->value;
    }
    if (at < end && (*at == '.' || *at == ',') && is_digit_at(at + 1, end)) {
        at = scan_fraction(at + 1, end, number);
    } else if (at == first) {
        return NULL;
    } else {
        at += at < end && *at == '.';
    }
    if (at < end && (*at == 'e' || *at == 'E')) {
        at = scan_exponent(at, end, number);
    }
    if (negative) {
        *number = (Decimal){-number->value, -number->rounded};
    }
    return at;
}
