#include "import/ply_format.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "import/decimal.h"

#define MALFORMED(error, ...) error_set(error, STATUS_BAD_INPUT, __VA_ARGS__)
#define SHOWN(word) (int)((word).length < 40 ? (word).length : 40), (word).text

static const struct {
    const char *name, *sized_name;
    size_t size;
} types[] = {
    [PLY_INT8] = {"char", "int8", 1},        [PLY_UINT8] = {"uchar", "uint8", 1},
    [PLY_INT16] = {"short", "int16", 2},     [PLY_UINT16] = {"ushort", "uint16", 2},
    [PLY_INT32] = {"int", "int32", 4},       [PLY_UINT32] = {"uint", "uint32", 4},
    [PLY_INT64] = {"long", "int64", 8},      [PLY_UINT64] = {"ulong", "uint64", 8},
    [PLY_FLOAT32] = {"float", "float32", 4}, [PLY_FLOAT64] = {"double", "float64", 8},
};

bool ply_word_is(PlyWord word, const char *text) {
    return word.length == strlen(text) && strncasecmp(word.text, text, word.length) == 0;
}

size_t ply_type_size(PlyType type) {
    return types[type].size;
}

static PlyWord next_word(PlyCursor *cursor) {
    while (cursor->at < cursor->end && (unsigned char)*cursor->at <= ' ') {
        cursor->at++;
    }
    const char *start = cursor->at;
    while (cursor->at < cursor->end && (unsigned char)*cursor->at > ' ') {
        cursor->at++;
    }
    return (PlyWord){start, (size_t)(cursor->at - start)};
}

/* Binary data may start with a line feed, so one counts after a return only if `crlf` is set. */
static PlyCursor next_line(PlyCursor *cursor, bool crlf) {
    PlyCursor line = {cursor->at, cursor->at, PLY_TEXT};
    while (line.end < cursor->end && *line.end != '\n' && *line.end != '\r') {
        line.end++;
    }
    const bool pair = crlf && cursor->end - line.end >= 2 && memcmp(line.end, "\r\n", 2) == 0;
    cursor->at = line.end + (line.end < cursor->end) + pair;
    return line;
}

static bool parse_type(PlyWord word, PlyType *type, Error *error) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (ply_word_is(word, types[i].name) || ply_word_is(word, types[i].sized_name)) {
            *type = (PlyType)i;
            return true;
        }
    }
    return MALFORMED(error, "unknown property type \"%.*s\"", SHOWN(word));
}

static bool parse_format(PlyCursor *line, PlyEncoding *encoding, Error *error) {
    const PlyWord word = next_word(line);
    const bool little = ply_word_is(word, "binary_little_endian");
    if (little || ply_word_is(word, "binary_big_endian")) {
        *encoding =
            little == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? PLY_NATIVE : PLY_SWAPPED;
        return true;
    }
    *encoding = PLY_TEXT;
    return ply_word_is(word, "ascii") || MALFORMED(error, "unknown format \"%.*s\"", SHOWN(word));
}

static bool parse_element(PlyCursor *line, PlyHeader *header, Error *error) {
    if (header->element_count == PLY_MAX_ELEMENTS) {
        return MALFORMED(error, "has more than the limit of %d elements", PLY_MAX_ELEMENTS);
    }
    PlyElement *element = &header->elements[header->element_count++];
    element->name = next_word(line);
    element->property_count = 0;
    uint32_t count = 0;
    const bool ok = ply_index_read(line, PLY_UINT32, "element count", UINT32_MAX, &count, error);
    element->count = count;
    return ok;
}

static bool parse_property(PlyCursor *line, PlyHeader *header, Error *error) {
    if (header->element_count == 0) {
        return MALFORMED(error, "has a property before any element");
    }
    PlyElement *element = &header->elements[header->element_count - 1];
    if (element->property_count == PLY_MAX_PROPERTIES) {
        return MALFORMED(error, "has more than the limit of %d properties", PLY_MAX_PROPERTIES);
    }
    PlyProperty *property = &element->properties[element->property_count++];
    const PlyWord first = next_word(line);
    *property = (PlyProperty){.is_list = ply_word_is(first, "list")};
    const bool ok = property->is_list ? parse_type(next_word(line), &property->count_type, error) &&
                                            parse_type(next_word(line), &property->type, error)
                                      : parse_type(first, &property->type, error);
    property->name = next_word(line);
    return ok;
}

/* To skip a line that was meant as a property would shift every value after it. */
static bool check_remark(PlyWord keyword, Error *error) {
    return keyword.length == 0 || ply_word_is(keyword, "comment") ||
           ply_word_is(keyword, "obj_info") ||
           MALFORMED(error,
                     "a header line starts with \"%.*s\", not with a keyword and a plain space",
                     SHOWN(keyword));
}

static bool check_size(const PlyCursor *cursor, const PlyHeader *header, Error *error) {
    size_t least = 0;
    for (int i = 0; i < header->element_count; i++) {
        const PlyElement *element = &header->elements[i];
        for (int j = 0; j < element->property_count; j++) {
            const PlyProperty *property = &element->properties[j];
            const PlyType first = property->is_list ? property->count_type : property->type;
            least += element->count * (cursor->encoding == PLY_TEXT ? 1 : types[first].size);
        }
        if (least > (size_t)(cursor->end - cursor->at)) {
            return MALFORMED(error, "is cut off: it is too short for \"element %.*s %zu\"",
                             SHOWN(element->name), element->count);
        }
    }
    return true;
}

bool ply_header_read(PlyCursor *cursor, PlyHeader *header, Error *error) {
    PlyCursor line = next_line(cursor, true);
    const bool lone_returns = cursor->at > line.end && cursor->at[-1] == '\r';
    const PlyWord magic = next_word(&line);
    if (!ply_word_is(magic, "ply") && !ply_word_is(magic, "\xef\xbb\xbfply")) {
        return MALFORMED(error, "is not a PLY file");
    }
    header->element_count = 0;
    bool ok = true;
    while (ok && cursor->at < cursor->end) {
        line = next_line(cursor, !lone_returns);
        const PlyWord keyword = next_word(&line);
        if (ply_word_is(keyword, "format")) {
            ok = parse_format(&line, &cursor->encoding, error);
        } else if (ply_word_is(keyword, "element")) {
            ok = parse_element(&line, header, error);
        } else if (ply_word_is(keyword, "property")) {
            ok = parse_property(&line, header, error);
        } else if (ply_word_is(keyword, "end_header")) {
            return check_size(cursor, header, error);
        } else if (cursor->at < cursor->end) {
            ok = check_remark(keyword, error);
        }
    }
    return ok && MALFORMED(error, "is cut off: its header has no end");
}

static double binary_value(const char *bytes, PlyType type, bool swapped) {
    union {
        char bytes[8];
        int8_t int8;
        uint8_t uint8;
        int16_t int16;
        uint16_t uint16;
        int32_t int32;
        uint32_t uint32;
        int64_t int64;
        uint64_t uint64;
        float float32;
        double float64;
    } as = {{0}};
    for (size_t i = 0, size = types[type].size; i < size; i++) {
        as.bytes[i] = bytes[swapped ? size - 1 - i : i];
    }
    switch (type) {
    case PLY_INT8:
        return as.int8;
    case PLY_UINT8:
        return as.uint8;
    case PLY_INT16:
        return as.int16;
    case PLY_UINT16:
        return as.uint16;
    case PLY_INT32:
        return as.int32;
    case PLY_UINT32:
        return as.uint32;
    case PLY_INT64:
        return (double)as.int64;
    case PLY_UINT64:
        return (double)as.uint64;
    case PLY_FLOAT32:
        return as.float32;
    default:
        return as.float64;
    }
}

bool ply_value_read(PlyCursor *cursor, PlyType type, double *value, Error *error) {
    if (cursor->encoding == PLY_TEXT) {
        const PlyWord word = next_word(cursor);
        if (word.length > 0) {
            return decimal_parse(word.text, word.length, value) ||
                   MALFORMED(error, "\"%.*s\" is not a number", SHOWN(word));
        }
    } else if ((size_t)(cursor->end - cursor->at) >= types[type].size) {
        *value = binary_value(cursor->at, type, cursor->encoding == PLY_SWAPPED);
        cursor->at += types[type].size;
        return true;
    }
    return MALFORMED(error, "is cut off");
}

bool ply_index_read(PlyCursor *cursor, PlyType type, const char *what, uint32_t limit,
                    uint32_t *index, Error *error) {
    double value = 0;
    if (!ply_value_read(cursor, type, &value, error)) {
        return false;
    }
    if (!(value >= 0 && value < limit && value == floor(value))) {
        return MALFORMED(error, "%s %.15g is not a whole number from 0 to %.0f", what, value,
                         limit - 1.0);
    }
    *index = (uint32_t)value;
    return true;
}

bool ply_property_skip(PlyCursor *cursor, const PlyProperty *property, Error *error) {
    uint32_t count = 1;
    bool ok = !property->is_list || ply_index_read(cursor, property->count_type, "list length",
                                                   UINT32_MAX, &count, error);
    for (double value = 0; ok && count > 0; count--) {
        ok = ply_value_read(cursor, property->type, &value, error);
    }
    return ok;
}
