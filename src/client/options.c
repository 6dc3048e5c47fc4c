#include "client/options.h"

#include <math.h>
#include <string.h>
#include <strings.h>

bool option_read_numbers(const Option *option, const char *text, const char *separators, bool whole,
                         double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        const double number = whole ? (double)strtoll(text, &end, 10) : strtod(text, &end);
        if (end == text || !isfinite(number) || number < option->minimum ||
            number > option->maximum) {
            return false;
        }
        end += strspn(end, " ");
        if (i + 1 == count ? *end != '\0' : *end == '\0' || !strchr(separators, *end)) {
            return false;
        }
        numbers[i] = number;
        text = end + 1;
    }
    return true;
}

static bool read_number(const Option *option, const char *text, bool whole, double *number,
                        Error *error) {
    if (option_read_numbers(option, text, "", whole, number, 1)) {
        return true;
    }
    const char *kind = whole ? "whole number" : "number";
    if (isinf(option->maximum)) {
        return error_set(error, STATUS_BAD_INPUT, "expected a %s of %.10g or more", kind,
                         option->minimum);
    }
    return error_set(error, STATUS_BAD_INPUT, "expected a %s from %.10g to %.10g", kind,
                     option->minimum, option->maximum);
}

bool option_flag(const Option *option, const char *text, void *field, Error *error) {
    (void)option, (void)text, (void)error;
    *(bool *)field = true;
    return true;
}

bool option_text(const Option *option, const char *text, void *field, Error *error) {
    if (text[0] == '\0') {
        return error_set(error, STATUS_BAD_INPUT, "expected %s", option->value);
    }
    *(const char **)field = text;
    return true;
}

bool option_int(const Option *option, const char *text, void *field, Error *error) {
    double number = 0;
    if (!read_number(option, text, true, &number, error)) {
        return false;
    }
    *(int *)field = (int)number;
    return true;
}

bool option_real(const Option *option, const char *text, void *field, Error *error) {
    return read_number(option, text, false, field, error);
}

bool option_optional_int(const Option *option, const char *text, void *field, Error *error) {
    OptionalNumber *number = field;
    number->given = read_number(option, text, true, &number->value, error);
    return number->given;
}

bool option_optional_real(const Option *option, const char *text, void *field, Error *error) {
    OptionalNumber *number = field;
    number->given = read_number(option, text, false, &number->value, error);
    return number->given;
}

/* The index among `choices` of the first `length` bytes of `text`, or -1. */
static int find_choice(const char *choices, const char *text, size_t length) {
    for (int index = 0; *choices != '\0'; index++) {
        const size_t choice_length = strcspn(choices, "|");
        if (choice_length == length && strncasecmp(text, choices, length) == 0) {
            return index;
        }
        choices += choice_length + (choices[choice_length] == '|');
    }
    return -1;
}

bool option_choice(const Option *option, const char *text, void *field, Error *error) {
    const int index = find_choice(option->value, text, strlen(text));
    if (index < 0) {
        return error_set(error, STATUS_BAD_INPUT, "expected one of %s", option->value);
    }
    memcpy(field, &index, sizeof index);
    return true;
}

bool option_read_set(const char *choices, const char *text, uint32_t *set, Error *error) {
    *set = 0;
    do {
        const size_t length = strcspn(text, ", ");
        const int index = find_choice(choices, text, length);
        if (index < 0) {
            return error_set(error, STATUS_BAD_INPUT, "expected a comma list from %s", choices);
        }
        *set |= UINT32_C(1) << index;
        text += length + strspn(text + length, ", ");
    } while (*text != '\0');
    return true;
}

bool option_second_choice(const Option *option, const char *text, void *field, Error *error) {
    int index = 0;
    if (!option_choice(option, text, &index, error)) {
        return false;
    }
    *(bool *)field = index == 1;
    return true;
}

const Option *option_find(const OptionTable *table, const char *name) {
    for (size_t i = 0; i < table->count; i++) {
        if (strcmp(table->options[i].name, name) == 0) {
            return &table->options[i];
        }
    }
    return NULL;
}

bool option_apply(const Option *option, const char *text, void *target, Error *error) {
    Error cause;
    if (option->parse(option, text, (char *)target + option->offset, &cause)) {
        return true;
    }
    return error_set(error, cause.status, "--%s '%s': %s", option->name, text ? text : "",
                     cause.message);
}
