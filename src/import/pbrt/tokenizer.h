/* Splits a pbrt scene into tokens. Include is textual, so it is followed here. */
#pragma once

#include <sys/types.h>

#include "base/input_log.h"
#include "import/pbrt/pbrt_limits.h"
#include "import/pbrt/report.h"

typedef enum TokenKind {
    TOKEN_END, /* Of the scene or of an imported file; also all that follows an error. */
    TOKEN_WORD,
    TOKEN_STRING,
    TOKEN_OPEN,
    TOKEN_CLOSE,
} TokenKind;

/* `text` lasts until the next token. A string has lost its quotes and escapes, and ends in NUL. */
typedef struct Token {
    TokenKind kind;
    const char *text;
    size_t length;
    Place place; /* Lasts as long as the tokenizer. */
} Token;

typedef struct OpenFile {
    Bytes bytes;
    char *at;
    Place place;
    dev_t device;
    ino_t inode;
    bool included;  /* Its end leads straight on into the file that named it. */
    bool is_repeat; /* The scene has read it before. */
} OpenFile;

/* What the tokenizers of one scene share. */
typedef struct SceneFiles {
    const char *scene_path;
    InputLog *inputs;
    NameTable identities; /* Of the text files read so far. */
    size_t repeated_bytes, repeated_directives;
} SceneFiles;

typedef struct Tokenizer {
    Token token;
    Report *report;
    SceneFiles *scene_files;
    OpenFile files[LIMIT_INCLUDE_DEPTH];
    int depth;
    ARRAY(char *) paths;
} Tokenizer;

/* Moves to the first token of `name`, which is relative to the scene's folder. That file ends in
 * TOKEN_END, after which `tokenizer_leave` goes on with the one before. */
bool tokenizer_enter(Tokenizer *tokenizer, const char *name, Place place);
void tokenizer_leave(Tokenizer *tokenizer);

void tokenizer_advance(Tokenizer *tokenizer);

/* Counts the current token as a directive, against the limit on repeats. */
bool tokenizer_count_directive(Tokenizer *tokenizer);

/* Advances only past a token of that kind, and says whether it did. */
bool tokenizer_skip(Tokenizer *tokenizer, TokenKind kind);
void tokenizer_free(Tokenizer *tokenizer);

/* Reports that the current token is not the `expected` one. */
void tokenizer_reject(Tokenizer *tokenizer, const char *expected);

bool token_is(const Token *token, const char *word);

/* True if the token is a number within the range of a float. */
bool token_number(const Token *token, double *value);
