/* Reads text that has a statement on each line, as OBJ, MTL and STL do. It takes any line ends,
 * indentation, comments from `#` on, and lines that a backslash continues. */
#pragma once

#include <string.h>

#include "base/input_file.h"
#include "import/decimal.h"

/* Points into a file. */
typedef struct Word {
    const char *text;
    size_t length;
} Word;

/* The arguments of "%.*s", for a message. */
#define WORD_SHOWN(word) (int)((word).length < 80 ? (word).length : 80), (word).text

static inline char ascii_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* In any letter case. `keyword` is in lower case. */
static inline bool word_is(Word word, const char *keyword) {
    size_t i = 0;
    while (i < word.length && keyword[i] && ascii_lower(word.text[i]) == keyword[i]) {
        i++;
    }
    return i == word.length && keyword[i] == '\0';
}

static inline Word word_of(const char *text) {
    return (Word){text, strlen(text)};
}

/* Without a comment after it. Names such as "Material #25" are common, so a `#` starts one only
 * after a blank and before no digit. */
Word word_before_comment(Word name);

typedef struct TextCursor {
    const char *at, *end; /* `*end` can be read, and is no part of a word. */
    Place place;
    Error *error;
} TextCursor;

#define text_fail(cursor, ...) error_at((cursor)->error, (cursor)->place, __VA_ARGS__)

/* Refuses what is not text. */
bool text_open(TextCursor *cursor, const char *path, Bytes file, Error *error);

/* Leaves the rest of the line, and takes the first word of the next statement. False at the end. */
bool text_next_statement(TextCursor *cursor, Word *keyword);

/* Skips blanks, and says whether the statement goes on. */
bool text_has_more(TextCursor *cursor);

/* Empty at the end of the statement. */
Word text_word(TextCursor *cursor);

/* The rest of the line, with any comment but with no blanks round it. */
Word text_rest(TextCursor *cursor);

/* Whether a word can end before `at`. */
static inline bool text_word_ends(const char *at) {
    return (unsigned char)*at <= ' ' || *at == '#' || *at == '\\';
}

/* Takes the next word only if it is a number, which may be infinite or NaN. */
bool text_take_number(TextCursor *cursor, Decimal *number);

/* Reads the rest of the statement, which must be from `least` to `most` numbers. */
bool text_numbers(TextCursor *cursor, int least, int most, Decimal *numbers, int *count);

/* Fails because the next word is not what was `expected`. */
bool text_reject(TextCursor *cursor, const char *expected);
