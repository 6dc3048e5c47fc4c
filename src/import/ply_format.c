#include "import/ply_format.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

#define MALFORMED(error, ...) error_set(error, STATUS_BAD_INPUT, __VA_ARGS__)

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

size_t ply_type_size(PlyType type) {
    return types[type].size;
}

static void skip_blanks(PlyCursor *cursor, bool within_line) {
    while (cursor->at < cursor->end && (unsigned char)*cursor->at <= ' ' &&
           !(within_line && (*cursor->at == '\n' || *cursor->at == '\r'))) {
        cursor->at++;
    }
}

static Word next_word(PlyCursor *cursor) {
    skip_blanks(cursor, cursor->is_model);
    const char *start = cursor->at;
    while (cursor->at < cursor->end && (unsigned char)*cursor->at > ' ') {
        cursor->at++;
    }
    return (Word){start, (size_t)(cursor->at - start)};
}

/* Binary data may start with a line feed, so one counts after a return only if `crlf` is set. */
static PlyCursor next_line(PlyCursor *cursor, bool crlf) {
    PlyCursor line = {.at = cursor->at, .end = cursor->at};
    while (line.end < cursor->end && *line.end != '\n' && *line.end != '\r') {
        line.end++;
    }
    const bool pair = crlf && cursor->end - line.end >= 2 && memcmp(line.end, "\r\n", 2) == 0;
    cursor->at = line.end + (line.end < cursor->end) + pair;
    return line;
}

static bool parse_type(Word word, PlyType *type, Error *error) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (word_is(word, types[i].name) || word_is(word, types[i].sized_name)) {
            *type = (PlyType)i;
            return true;
        }
    }
    return MALFORMED(error, "unknown property type \"%.*s\"", WORD_SHOWN(word));
}

static bool parse_format(PlyCursor *line, PlyEncoding *encoding, Error *error) {
    const Word word = next_word(line);
    const bool little = word_is(word, "binary_little_endian");
    if (little || word_is(word, "binary_big_endian")) {
        *encoding =
            little == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? PLY_NATIVE : PLY_SWAPPED;
        return true;
    }
    *encoding = PLY_TEXT;
    return word_is(word, "ascii") || MALFORMED(error, "unknown format \"%.*s\"", WORD_SHOWN(word));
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
    const Word first = next_word(line);
    *property = (PlyProperty){.is_list = word_is(first, "list")};
    const bool ok = property->is_list ? parse_type(next_word(line), &property->count_type, error) &&
                                            parse_type(next_word(line), &property->type, error)
                                      : parse_type(first, &property->type, error);
    property->name = next_word(line);
    return ok;
}

/* To skip a line that was meant as a property would shift every value after it. */
static bool parse_remark(Word keyword, PlyCursor *line, PlyHeader *header, Error *error) {
    if (word_is(keyword, "comment") && word_is(next_word(line), "texturefile")) {
        if (header->texture_count == PLY_MAX_TEXTURES) {
            return MALFORMED(error, "has more than the limit of %d textures", PLY_MAX_TEXTURES);
        }
        skip_blanks(line, true);
        const size_t length = (size_t)(line->end - line->at);
        header->textures[header->texture_count++] = (Word){line->at, strnlen(line->at, length)};
    }
    return keyword.length == 0 || word_is(keyword, "comment") || word_is(keyword, "obj_info") ||
           word_is(keyword, "created") /* By Blender 2.4. */ ||
           MALFORMED(error,
                     "a header line starts with \"%.*s\", not with a keyword and a plain space",
                     WORD_SHOWN(keyword));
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
                             WORD_SHOWN(element->name), element->count);
        }
    }
    return true;
}

bool ply_header_read(PlyCursor *cursor, PlyHeader *header, Error *error) {
    PlyCursor line = next_line(cursor, true);
    const bool lone_returns = cursor->at > line.end && cursor->at[-1] == '\r';
    const Word magic = next_word(&line);
    if (!word_is(magic, "ply") && !word_is(magic, "\xef\xbb\xbfply")) {
        return MALFORMED(error, "is not a PLY file");
    }
    header->element_count = header->texture_count = 0;
    PlyEncoding encoding = PLY_TEXT;
    bool ok = true;
    while (ok && cursor->at < cursor->end) {
        line = next_line(cursor, !lone_returns);
        const Word keyword = next_word(&line);
        if (word_is(keyword, "format")) {
            ok = parse_format(&line, &encoding, error);
        } else if (word_is(keyword, "element")) {
            ok = parse_element(&line, header, error);
        } else if (word_is(keyword, "property")) {
            ok = parse_property(&line, header, error);
        } else if (word_is(keyword, "end_header")) {
            cursor->encoding = encoding;
            return check_size(cursor, header, error);
        } else if (cursor->at < cursor->end) {
            ok = parse_remark(keyword, &line, header, error);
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

static bool text_value_read(PlyCursor *cursor, PlyType type, Decimal *number, Error *error) {
    const Word word = next_word(cursor);
    if (word.length == 0) {
        return MALFORMED(error, cursor->at < cursor->end
                                    ? "the line has fewer values than the header says"
                                    : "is cut off");
    }
    const bool is_scanned =
        cursor->is_model && decimal_scan(word.text, cursor->at, number) == cursor->at;
    if (!is_scanned && !decimal_parse(word.text, word.length, &number->value)) {
        return MALFORMED(error, "\"%.*s\" is not a number%s", WORD_SHOWN(word),
                         cursor->at < cursor->end ? "" : "; is the file cut off?");
    }
    if (!is_scanned || type != PLY_FLOAT32) {
        number->rounded = (float)number->value;
    }
    return true;
}

bool ply_value_read(PlyCursor *cursor, PlyType type, Decimal *number, Error *error) {
    if (cursor->encoding == PLY_TEXT) {
        return text_value_read(cursor, type, number, error);
    }
    if ((size_t)(cursor->end - cursor->at) < types[type].size) {
        return MALFORMED(error, "is cut off");
    }
    number->value = binary_value(cursor->at, type, cursor->encoding == PLY_SWAPPED);
    number->rounded = (float)number->value;
    cursor->at += types[type].size;
    return true;
}

bool ply_index_read(PlyCursor *cursor, PlyType type, const char *what, uint32_t limit,
                    uint32_t *index, Error *error) {
    Decimal number = {0};
    if (!ply_value_read(cursor, type, &number, error)) {
        return false;
    }
    const double value = number.value;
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
    for (Decimal number; ok && count > 0; count--) {
        ok = ply_value_read(cursor, property->type, &number, error);
    }
    return ok;
}

void ply_record_begin(PlyCursor *cursor) {
    if (cursor->encoding == PLY_TEXT) {
        skip_blanks(cursor, false);
    }
}

bool ply_record_end(PlyCursor *cursor) {
    bool has_spare = false;
    while (cursor->encoding == PLY_TEXT && cursor->is_model && next_word(cursor).length > 0) {
        has_spare = true;
    }
    return has_spare;
}

int ply_cursor_line(const PlyCursor *cursor) {
    int line = cursor->encoding == PLY_TEXT;
    const char *last = cursor->at;
    while (last > cursor->start && (unsigned char)last[-1] <= ' ') {
        last--;
    }
    for (const char *at = cursor->start; line > 0 && line < INT32_MAX && at + 1 < last; at++) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    return line;
}
