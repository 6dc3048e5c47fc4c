#include "import/text.h"

#include <math.h>

enum {
    MOST_PADDING = 4096,    /* Zero bytes that may follow the text. */
    END_OF_FILE_MARK = 0x1a /* Old DOS programs write one. */
};

static bool is_line_end(char letter) {
    return letter == '\n' || letter == '\r';
}

static bool is_blank(char letter) {
    return (unsigned char)letter <= ' ' && letter != '\0' && !is_line_end(letter);
}

static Word word_trim_end(Word word) {
    while (word.length > 0 && is_blank(word.text[word.length - 1])) {
        word.length--;
    }
    return word;
}

Word word_before_comment(Word name) {
    for (size_t i = 1; i < name.length; i++) {
        const bool is_numbered =
            i + 1 < name.length && name.text[i + 1] >= '0' && name.text[i + 1] <= '9';
        if (name.text[i] == '#' && is_blank(name.text[i - 1]) && !is_numbered) {
            return word_trim_end((Word){name.text, i});
        }
    }
    return name;
}

bool text_open(TextCursor *cursor, const char *path, Bytes file, Error *error) {
    const size_t length = strlen(file.data);
    *cursor = (TextCursor){text_skip_bom(file.data), file.data + length, {path, 0}, error};
    for (size_t i = length; i < file.size; i++) {
        if (file.data[i] != '\0' && file.data[i] != END_OF_FILE_MARK &&
            !is_line_end(file.data[i])) {
            return text_fail(cursor, "is UTF-16 or not text; save it as UTF-8");
        }
    }
    return file.size - length <= MOST_PADDING ||
           text_fail(cursor,
                     "is cut off: its last %zu bytes are zero, as an unfinished download's are",
                     file.size - length);
}

/* `at` is at a line end. */
static void line_end_skip(TextCursor *cursor, const char *at) {
    cursor->at = at + 1 + (at[0] == '\r' && at[1] == '\n');
    cursor->place.line += cursor->place.line < INT32_MAX;
}

bool text_has_more(TextCursor *cursor) {
    for (;;) {
        while (is_blank(*cursor->at)) {
            cursor->at++;
        }
        if (*cursor->at != '\\') {
            return (unsigned char)*cursor->at > ' ' && *cursor->at != '#';
        }
        const char *after = cursor->at + 1 + strspn(cursor->at + 1, " \t");
        if (!is_line_end(*after)) {
            return true;
        }
        line_end_skip(cursor, after);
    }
}

Word text_word(TextCursor *cursor) {
    if (!text_has_more(cursor)) {
        return (Word){cursor->at, 0};
    }
    const char *start = cursor->at;
    while ((unsigned char)*cursor->at > ' ') {
        cursor->at++;
    }
    return (Word){start, (size_t)(cursor->at - start)};
}

Word text_rest(TextCursor *cursor) {
    (void)text_has_more(cursor); /* A name may start with `#`. */
    const Word rest = {cursor->at, strcspn(cursor->at, "\r\n")};
    cursor->at += rest.length;
    return word_trim_end(rest);
}

bool text_next_statement(TextCursor *cursor, Word *keyword) {
    do {
        if (cursor->place.line == 0) {
            cursor->place.line = 1;
        } else {
            const char *at = cursor->at;
            at += is_line_end(*at) ? 0 : strcspn(at, "\r\n");
            if (at == cursor->end || at + 1 == cursor->end) {
                cursor->at = cursor->end;
                return false;
            }
            line_end_skip(cursor, at);
        }
        if (*cursor->at == '\xef') { /* Files get joined with `cat`. */
            cursor->at = text_skip_bom(cursor->at);
        }
        *keyword = text_word(cursor);
    } while (keyword->length == 0);
    return true;
}

/* As C libraries print them: nan, -inf, -nan(ind), 1.#QNAN0. */
static bool take_special(TextCursor *cursor, Decimal *number) {
    TextCursor ahead = *cursor;
    const Word word = text_word(&ahead);
    const size_t sign = word.length > 0 && (word.text[0] == '-' || word.text[0] == '+');
    const Word start = {word.text + sign, word.length - sign < 3 ? 0 : 3};
    const Word whole = {start.text, word.length - sign};
    if (!word_is(whole, "nan") && !word_is(whole, "nan(ind)") && !word_is(whole, "inf") &&
        !word_is(whole, "infinity") && !word_is(start, "1.#")) {
        return false;
    }
    *number = (Decimal){NAN, NAN};
    *cursor = ahead;
    return true;
}

/* The cursor is at a word. */
static bool take_number(TextCursor *cursor, Decimal *number) {
    const char *after = decimal_scan(cursor->at, cursor->end, number);
    if (!after || !text_word_ends(after) || (*after == '#' && after[-1] == '.')) {
        return take_special(cursor, number);
    }
    cursor->at = after;
    return true;
}

bool text_take_number(TextCursor *cursor, Decimal *number) {
    return text_has_more(cursor) && take_number(cursor, number);
}

bool text_numbers(TextCursor *cursor, int least, int most, Decimal *numbers, int *count) {
    for (*count = 0; text_has_more(cursor); ++*count) {
        if (*count == most) {
            return text_reject(cursor, "the end of the line");
        }
        if (!take_number(cursor, &numbers[*count])) {
            return text_reject(cursor, "a number");
        }
    }
    return *count >= least || text_reject(cursor, "a number");
}

bool text_reject(TextCursor *cursor, const char *expected) {
    const Word word = text_word(cursor);
    const bool is_last = cursor->at == cursor->end;
    if (word.length > 0) {
        return text_fail(cursor, "expected %s, but found \"%.*s\"%s", expected, WORD_SHOWN(word),
                         is_last ? "; is the file cut off?" : "");
    }
    return text_fail(
        cursor, is_last ? "the file is cut off: expected %s" : "expected %s, but the line ends",
        expected);
}
