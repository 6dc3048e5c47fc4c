#include "base/name_table.h"

#include <string.h>

enum {
    FIRST_SLOT_COUNT = 64
};

/* FNV-1a, folded so that the low bits see every byte. The table's address is the seed, so that a
 * file cannot be made of names that collide. */
static size_t hash_name(const NameTable *table, const char *name, size_t length) {
    uint64_t hash = 0xcbf29ce484222325U ^ (uintptr_t)table->slots;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)name[i]) * 0x100000001b3U;
    }
    return hash ^ hash >> 32;
}

static uint32_t *find_slot(const NameTable *table, const char *name, size_t length) {
    for (size_t at = hash_name(table, name, length);; at++) {
        uint32_t *slot = &table->slots[at & (table->slot_count - 1)];
        const char *held = *slot > 0 ? table->names.items[*slot - 1] : NULL;
        if (!held || (strncmp(held, name, length) == 0 && held[length] == '\0')) {
            return slot;
        }
    }
}

static bool grow(NameTable *table, Error *error) {
    const size_t count = table->slot_count > 0 ? 2 * table->slot_count : FIRST_SLOT_COUNT;
    uint32_t *slots = memory_zeroed(count, sizeof *slots, error);
    if (!slots) {
        return false;
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (uint32_t i = 0; i < table->names.count; i++) {
        *find_slot(table, table->names.items[i], strlen(table->names.items[i])) = i + 1;
    }
    return true;
}

bool name_table_add(NameTable *table, const char *name, size_t length, uint32_t *number,
                    Error *error) {
    if (2 * table->names.count >= table->slot_count && !grow(table, error)) {
        return false;
    }
    uint32_t *slot = find_slot(table, name, length);
    if (*slot == 0) {
        char *copy = memory_zeroed(length + 1, 1, error);
        if (!copy || !array_push(&table->names, memcpy(copy, name, length), error)) {
            free(copy);
            return false;
        }
        *slot = (uint32_t)table->names.count;
    }
    *number = *slot - 1;
    return true;
}

bool name_table_find(const NameTable *table, const char *name, size_t length, uint32_t *number) {
    const uint32_t held = table->slot_count > 0 ? *find_slot(table, name, length) : 0;
    if (held > 0) {
        *number = held - 1;
    }
    return held > 0;
}

void name_table_free(NameTable *table) {
    for (size_t i = 0; i < table->names.count; i++) {
        free(table->names.items[i]);
    }
    array_free(&table->names);
    free(table->slots);
    *table = (NameTable){0};
}
