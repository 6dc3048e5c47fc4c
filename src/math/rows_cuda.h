/* Moves records 16 bytes at a time, where nvcc would go field by field. Loads of rows that go
 * unused are dropped. */
#pragma once

typedef enum RowRoute {
    ROWS_PLAIN,
    ROWS_READ_ONLY,
    ROWS_PAST_L1, /* For what is read once, so that the cache is left to the BVH. */
} RowRoute;

template <RowRoute route = ROWS_PLAIN, typename Record>
INLINE Record rows_load(const Record *from) {
    static_assert(alignof(Record) % sizeof(uint4) == 0);
    uint4 rows[sizeof(Record) / sizeof(uint4)];
    UNROLL
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        const uint4 *row = (const uint4 *)from + i;
        rows[i] = route == ROWS_READ_ONLY ? __ldg(row) : route == ROWS_PAST_L1 ? __ldcg(row) : *row;
    }
    Record record;
    memcpy(&record, rows, sizeof record);
    return record;
}

template <RowRoute route = ROWS_PLAIN, typename Record>
INLINE void rows_store(Record *to, Record record) {
    static_assert(alignof(Record) % sizeof(uint4) == 0);
    uint4 rows[sizeof(Record) / sizeof(uint4)];
    memcpy(rows, &record, sizeof record);
    UNROLL
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        if (route == ROWS_PAST_L1) {
            __stcg((uint4 *)to + i, rows[i]);
        } else {
            ((uint4 *)to)[i] = rows[i];
        }
    }
}
