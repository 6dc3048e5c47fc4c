#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
    CACHE_LINE = 64,
    HUGE_PAGE = 2 << 20,
};

static void *out_of_memory(size_t count, size_t size, Error *error) {
    error_format(error, STATUS_SYSTEM, "out of memory: could not take %.1f MiB",
                 (double)count * (double)size / (1 << 20));
    error->out_of_memory = true;
    return NULL;
}

void *memory_zeroed(size_t count, size_t size, Error *error) {
    void *memory = calloc(count ? count : 1, size);
    return memory ? memory : out_of_memory(count, size, error);
}

void *memory_aligned(size_t count, size_t size, Error *error) {
    size_t bytes = 0;
    void *memory = NULL;
    if (__builtin_mul_overflow(count ? count : 1, size, &bytes) ||
        posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, bytes) != 0) {
        return out_of_memory(count, size, error);
    }
    if (bytes >= HUGE_PAGE) {
        /* Page faults cost more than filling the table. Only a hint, so refusal is harmless. */
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return memory;
}

void *memory_map(size_t size, const char *purpose, Error *error) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        error_format(error, STATUS_SYSTEM, "out of memory: %s needs %.1f MiB", purpose,
                     (double)size / (1 << 20));
        error->out_of_memory = true;
        return NULL;
    }
    (void)madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

char *string_format(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        error_format(error, STATUS_SYSTEM, "out of memory");
        return NULL;
    }
    return text;
}

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size, Error *error) {
    const size_t count = wanted > 2 * *capacity ? wanted : 2 * *capacity;
    void *grown = reallocarray(items, count, item_size);
    if (!grown) {
        out_of_memory(count, item_size, error);
        return items;
    }
    *capacity = count;
    return grown;
}
