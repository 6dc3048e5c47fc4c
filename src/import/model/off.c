/* Checks an OFF file before Assimp reads it. Assimp would draw what there is of a cut-off one,
 * clamp a bad index, and take a comment for a vertex or a face, all in silence. */
#include "import/model/model.h"

enum {
    ASSIMP_MOST_CORNERS = 9
};

typedef struct OffCounts {
    double vertices, faces;
} OffCounts;

static bool next_line(TextCursor *text) {
    Word first;
    const bool has_line = text_next_statement(text, &first);
    text->at = has_line ? first.text : text->at;
    return has_line;
}

/* They follow the keyword on its line, even with no space between, or on the next. */
static bool counts_read(TextCursor *text, OffCounts *counts) {
    Decimal numbers[3];
    if (!text_has_more(text)) {
        (void)next_line(text); /* The lack of a number is reported next. */
    }
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!text_take_number(text, &numbers[i])) {
            return text_reject(text, "the counts of vertices, faces and edges");
        }
    }
    *counts = (OffCounts){numbers[0].value, numbers[1].value};
    return true;
}

static bool face_check(Model *model, TextCursor *text, double vertex_count) {
    Decimal corners, index;
    if (!text_take_number(text, &corners)) {
        return text_reject(text, "a face");
    }
    for (size_t i = 0; (double)i < corners.value; i++) {
        if (!text_take_number(text, &index)) {
            return text_reject(text, "the rest of a face");
        }
        if (!(index.value >= 0 && index.value < vertex_count)) {
            return text_fail(text, "the index %.15g is out of range: there are %.15g vertices",
                             index.value, vertex_count);
        }
    }
    return corners.value <= ASSIMP_MOST_CORNERS ||
           model_warn_at(model, text->place, "Assimp leaves out faces of more than %d corners",
                         ASSIMP_MOST_CORNERS);
}

static bool lines_check(Model *model, TextCursor *text, OffCounts counts) {
    for (size_t line = 0; (double)line < counts.vertices + counts.faces; line++) {
        if (!next_line(text)) {
            return text_fail(text, "the file is cut off: it counts %.15g vertices and %.15g faces",
                             counts.vertices, counts.faces);
        }
        if ((double)line >= counts.vertices && !face_check(model, text, counts.vertices)) {
            return false;
        }
    }
    return true;
}

/* Assimp does pass over lines with nothing at all on them. */
static void idle_lines_clear(char *text) {
    while (*text) {
        const size_t length = strcspn(text, "\r\n");
        if (strchr("#\r\n", text[strspn(text, " \t")])) {
            memset(text, '\n', length);
        }
        text += length + strspn(text + length, "\r\n");
    }
}

bool off_prepare(Model *model) {
    TextCursor text;
    if (!text_open(&text, model->path, model->file, model->error)) {
        return false;
    }
    Word first = {text.at, 0};
    (void)text_next_statement(&text, &first);
    const char *keyword = memmem(first.text, first.length, "OFF", strlen("OFF"));
    if (!keyword || (keyword > first.text && keyword[-1] == 'n')) {
        return true; /* Other headers, such as one that gives a dimension, are left to Assimp. */
    }
    text.at = keyword + strlen("OFF");
    OffCounts counts = {0};
    if (!counts_read(&text, &counts) || !lines_check(model, &text, counts)) {
        return false;
    }
    idle_lines_clear(model->file.data);
    return true;
}
