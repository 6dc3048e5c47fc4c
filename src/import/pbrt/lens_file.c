#include "import/pbrt/lens_file.h"

#include <stdlib.h>

#include "import/text.h"

#define LEAST_LENGTH 1e-6 /* In millimetres. */
#define MOST_LENGTH 1e6
#define MOST_INDEX 10

enum {
    ROW_NUMBERS = 4
};

static bool row_add(TextCursor *cursor, const double numbers[ROW_NUMBERS], LensDesign *design) {
    const LensRow row = {numbers[0], numbers[1], numbers[2] == 0 ? 1 : numbers[2], numbers[3]};
    if (design->row_count == LIMIT_LENS_SURFACES) {
        return text_fail(cursor, "the lens passes the limit of %d surfaces", LIMIT_LENS_SURFACES);
    }
    if (!(row.radius == 0 || fabs(row.radius) >= LEAST_LENGTH)) {
        return text_fail(cursor, "the radius is %g, but must be 0 or at least %g in size",
                         row.radius, LEAST_LENGTH);
    }
    if (!(row.thickness >= 0 && row.thickness <= MOST_LENGTH)) {
        return text_fail(cursor, "the distance to the next surface is %g, but must be from 0 to %g",
                         row.thickness, MOST_LENGTH);
    }
    if (!(row.index >= 1 && row.index <= MOST_INDEX)) {
        return text_fail(cursor, "the index is %g, but must be from 1 to %d, or 0 for air",
                         row.index, MOST_INDEX);
    }
    if (!(row.diameter >= LEAST_LENGTH && row.diameter <= MOST_LENGTH)) {
        return text_fail(cursor, "the diameter is %g, but must be from %g to %g", row.diameter,
                         LEAST_LENGTH, MOST_LENGTH);
    }
    design->rows[design->row_count++] = row;
    return true;
}

static bool lens_rows_read(TextCursor *cursor, LensDesign *design) {
    double numbers[ROW_NUMBERS];
    int count = 0;
    for (Word first; text_next_statement(cursor, &first);) {
        cursor->at = first.text;
        while (text_has_more(cursor)) {
            const TextCursor before = *cursor;
            Decimal number;
            if (!text_take_number(cursor, &number) || !isfinite(number.value)) {
                *cursor = before;
                return text_reject(cursor, "a radius, a distance, an index or a diameter");
            }
            numbers[count] = number.value;
            count = (count + 1) % ROW_NUMBERS;
            if (count == 0 && !row_add(cursor, numbers, design)) {
                return false;
            }
        }
    }
    if (count > 0 || design->row_count == 0) {
        return text_fail(cursor,
                         "each surface needs a radius, a distance, an index and a diameter, but "
                         "the file has %u numbers",
                         design->row_count * ROW_NUMBERS + count);
    }
    return design->rows[design->row_count - 1].index == 1 ||
           text_fail(cursor, "the last surface has glass behind it; is the file cut off?");
}

/* The first flat surface that bends no ray, and is thus no face of a glass. */
static uint32_t stop_row(const LensDesign *design) {
    for (uint32_t i = 0; i < design->row_count; i++) {
        const LensRow *row = &design->rows[i];
        if (row->radius == 0 && row->index == (i > 0 ? row[-1].index : 1)) {
            return i;
        }
    }
    return NO_INDEX;
}

bool lens_file_read(InputLog *inputs, const char *path, LensDesign *design, Error *error) {
    Bytes bytes = {0};
    TextCursor cursor;
    design->row_count = 0;
    const bool ok = input_log_read(inputs, path, &bytes, error) &&
                    text_open(&cursor, path, bytes, error) && lens_rows_read(&cursor, design);
    free(bytes.data);
    design->stop = stop_row(design);
    return ok;
}
