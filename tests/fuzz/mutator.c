/* Changing bytes at random mostly makes syntax errors. So half of the time, this puts a value from
 * the edge of some range in place of a number, which keeps a text file well formed. */
#include <ctype.h>

#include "fuzz.h"
#include "support/support.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);

static const char *const EDGE_VALUES[] = {
    "0",    "1",     "-1",         "2",          "3",           "7",          "90",
    "180",  "255",   "65536",      "2147483647", "-2147483648", "4294967295", "9223372036854775807",
    "-0.0", "0.5",   "0.99999994", "1e-7",       "1e-20",       "1e-44",      "1e10",
    "1e19", "-1e19", "3e38",       "-3e38",      "1e300",
};

static size_t random_below(size_t limit, uint64_t *state) {
    return (size_t)((double)random_float(state) * (double)limit);
}

static bool is_in_number(uint8_t byte) {
    return isdigit(byte) || byte == '.' || byte == '-' || byte == 'e';
}

static bool starts_number(const uint8_t *bytes, size_t at) {
    const bool after_gap = at == 0 || (bytes[at - 1] != '\0' && strchr(" \n[,:", bytes[at - 1]));
    return after_gap && (isdigit(bytes[at]) || bytes[at] == '-');
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
    uint64_t state = seed;
    size_t begin = random_below(size, &state);
    while (begin < size && !starts_number(bytes, begin)) {
        begin++;
    }
    size_t end = begin;
    while (end < size && is_in_number(bytes[end])) {
        end++;
    }
    const char *value = EDGE_VALUES[random_below(COUNT_OF(EDGE_VALUES), &state)];
    const size_t length = strlen(value);
    const size_t new_size = size - (end - begin) + length;
    if (begin == end || new_size > max_size || random_below(2, &state)) {
        return LLVMFuzzerMutate(bytes, size, max_size);
    }
    memmove(bytes + begin + length, bytes + end, size - end);
    for (size_t i = 0; i < length; i++) {
        bytes[begin + i] = (uint8_t)value[i];
    }
    return new_size;
}
