/* Ward, "Real Pixels" (1991). As in other renderers, EXPOSURE and PRIMARIES lines are ignored. */
#include <stdint.h>
#include <string.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "image/decoders.h"
#include "image/primaries.h"
#include "math/compat.h"

enum {
    LINE_SIZE = 64, /* Enough of a header line to tell what it says. */
    RUN_BIT = 128,  /* In a packet's first byte. */
    EXPONENT_BIAS = 128 + 8,
    LINES_PER_TASK = 16,
};

typedef struct HdrCursor {
    const uint8_t *next, *end;
} HdrCursor;

typedef struct HdrHeader {
    bool is_xyz;
    long long line_length, line_count;
    PixelOrder order;
} HdrHeader;

static bool cut_short(Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "the HDR image is cut short");
}

static bool damaged(Error *error) {
    return error_set(error, STATUS_BAD_INPUT,
                     "the HDR image is damaged: a run does not fit its line");
}

/* Leaves out white space, and so the CR of a CRLF. */
static bool read_text_line(HdrCursor *cursor, char line[LINE_SIZE], Error *error) {
    size_t length = 0;
    while (cursor->next < cursor->end) {
        const char letter = (char)*cursor->next++;
        if (letter == '\n') {
            line[length] = '\0';
            return true;
        }
        if (!strchr(" \t\r", letter) && length + 1 < LINE_SIZE) {
            line[length++] = letter;
        }
    }
    return cut_short(error);
}

/* Such as "-Y512". Returns the axis, or 0. The file's y points up. */
static char parse_axis(char **text, long long *count, PixelOrder *order) {
    const char sign = (*text)[0];
    if ((sign != '+' && sign != '-') || ((*text)[1] != 'X' && (*text)[1] != 'Y')) {
        return 0;
    }
    const char axis = (*text)[1];
    order->from_right |= axis == 'X' && sign == '-';
    order->from_bottom |= axis == 'Y' && sign == '+';
    *count = strtoll(*text + 2, text, 10);
    return axis;
}

static bool read_header(HdrCursor *cursor, HdrHeader *header, Error *error) {
    char line[LINE_SIZE];
    do {
        if (!read_text_line(cursor, line, error)) {
            return false;
        }
        if (strcasecmp(line, "FORMAT=32-bit_rle_xyze") == 0) {
            header->is_xyz = true;
        } else if (strncmp(line, "FORMAT=", 7) == 0 &&
                   strcasecmp(line + 7, "32-bit_rle_rgbe") != 0) {
            return error_set(error, STATUS_BAD_INPUT,
                             "this Radiance file holds neither RGBE nor XYZE");
        }
    } while (line[0]);
    if (!read_text_line(cursor, line, error)) {
        return false;
    }
    char *text = line;
    const char outer = parse_axis(&text, &header->line_count, &header->order);
    const char inner = parse_axis(&text, &header->line_length, &header->order);
    header->order.by_columns = outer == 'X';
    if (!outer || !inner || outer == inner || *text) {
        return error_set(error, STATUS_BAD_INPUT, "the HDR header is damaged: it gives no size");
    }
    return image_check_size(header->line_length, header->line_count, error);
}

/* One of a line's four bytes, in packets that are either runs or plain values. */
static bool read_plane(HdrCursor *cursor, size_t length, uint8_t *plane, Error *error) {
    for (size_t x = 0; x < length;) {
        if (cursor->next == cursor->end) {
            return cut_short(error);
        }
        const bool is_run = *cursor->next > RUN_BIT;
        const size_t count = *cursor->next++ - (is_run ? RUN_BIT : 0);
        const size_t stored = is_run ? 1 : count;
        if (count > length - x) {
            return damaged(error);
        }
        if (stored > (size_t)(cursor->end - cursor->next)) {
            return cut_short(error);
        }
        for (size_t i = 0; plane && i < count; ++i) {
            plane[4 * (x + i)] = cursor->next[is_run ? 0 : i];
        }
        cursor->next += stored;
        x += count;
    }
    return true;
}

/* Whole pixels. One of 1, 1, 1 repeats the last, and each that follows it counts 256 times more. */
static bool read_pixels(HdrCursor *cursor, size_t length, uint8_t *rgbe, Error *error) {
    int shift = 0;
    for (size_t x = 0; x < length; cursor->next += 4) {
        if (cursor->end - cursor->next < 4) {
            return cut_short(error);
        }
        const bool repeats = x > 0 && memcmp(cursor->next, "\1\1\1", 3) == 0;
        const size_t count = repeats ? (size_t)cursor->next[3] << shift : 1;
        if (count > length - x || shift > 16) {
            return damaged(error);
        }
        for (size_t i = x; rgbe && i < x + count; ++i) {
            memcpy(rgbe + 4 * i, repeats ? rgbe + 4 * (x - 1) : cursor->next, 4);
        }
        shift = repeats ? shift + 8 : 0;
        x += count;
    }
    return true;
}

/* Only passes over the line if `rgbe` is NULL. */
static bool read_line(HdrCursor *cursor, size_t length, uint8_t *rgbe, Error *error) {
    const uint8_t *lead = cursor->next;
    if (length < 8 || cursor->end - lead < 4 || lead[0] != 2 || lead[1] != 2 || lead[2] & RUN_BIT) {
        return read_pixels(cursor, length, rgbe, error);
    }
    cursor->next += 4;
    bool ok = (size_t)(lead[2] << 8 | lead[3]) == length || damaged(error);
    for (int i = 0; ok && i < 4; ++i) {
        ok = read_plane(cursor, length, rgbe ? rgbe + i : NULL, error);
    }
    return ok;
}

typedef struct HdrLines {
    HdrCursor *starts; /* Of each task's lines. */
    Image image;
    float scales[UINT8_MAX + 1];
} HdrLines;

static bool decode_lines(void *context, size_t task, Error *error) {
    const HdrLines *lines = context;
    const size_t length = (size_t)lines->image.width;
    uint8_t *rgbe = memory_zeroed(length, 4, error);
    bool ok = rgbe != NULL;
    const int top = (int)task * LINES_PER_TASK;
    for (int y = top; ok && y < top + LINES_PER_TASK && y < lines->image.height; ++y) {
        ok = read_line(&lines->starts[task], length, rgbe, error);
        float *rgba = image_pixel(&lines->image, 0, y);
        for (size_t i = 0; ok && i < 4 * length; i += 4) {
            const float scale = lines->scales[rgbe[i + 3]];
            rgba[i] = scale * (float)rgbe[i];
            rgba[i + 1] = scale * (float)rgbe[i + 1];
            rgba[i + 2] = scale * (float)rgbe[i + 2];
            rgba[i + 3] = 1.0f;
        }
    }
    free(rgbe);
    return ok;
}

bool hdr_measure(const void *bytes, size_t size, StoredImage *shape, Error *error) {
    HdrHeader header = {0};
    return read_header(&(HdrCursor){bytes, (const uint8_t *)bytes + size}, &header, error) &&
           stored_image_describe(header.line_length, header.line_count, 4, STORAGE_FLOAT, shape,
                                 error);
}

/* A first pass finds where lines start, and refuses a damaged file before memory is taken. */
bool hdr_decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    HdrCursor cursor = {bytes, (const uint8_t *)bytes + size};
    HdrHeader header = {0};
    if (!read_header(&cursor, &header, error)) {
        return false;
    }
    const size_t tasks = (size_t)(header.line_count + LINES_PER_TASK - 1) / LINES_PER_TASK;
    HdrLines lines = {.starts = memory_zeroed(tasks, sizeof *lines.starts, error)};
    bool ok = lines.starts != NULL;
    for (int y = 0; ok && y < header.line_count; ++y) {
        if (y % LINES_PER_TASK == 0) {
            lines.starts[y / LINES_PER_TASK] = cursor;
        }
        ok = read_line(&cursor, (size_t)header.line_length, NULL, error);
    }
    for (int exponent = 1; exponent <= UINT8_MAX; ++exponent) {
        lines.scales[exponent] = ldexpf(1.0f, exponent - EXPONENT_BIAS);
    }
    ok = ok &&
         stored_image_create(header.line_length, header.line_count, 4, STORAGE_FLOAT, image, error);
    lines.image = (Image){image->width, image->height, 4, image->values};
    ok = ok && parallel_try(tasks, decode_lines, &lines, error) &&
         (!header.is_xyz || primaries_convert(&cie_xyz_primaries, &lines.image, error)) &&
         stored_image_orient(image, header.order, error);
    free(lines.starts);
    return ok;
}
