#include "import/pbrt/tokenizer.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "import/decimal.h"

enum {
    SHOWN_LENGTH = 40
};

bool token_is(const Token *token, const char *word) {
    return token->kind == TOKEN_WORD && token->text[0] == word[0] &&
           strncmp(token->text, word, token->length) == 0 && word[token->length] == '\0';
}

bool token_number(const Token *token, double *value) {
    return token->kind == TOKEN_WORD && decimal_parse(token->text, token->length, value) &&
           fabs(*value) <= FLT_MAX;
}

void tokenizer_reject(Tokenizer *tokenizer, const char *expected) {
    const Token *token = &tokenizer->token;
    if (token->kind == TOKEN_END) {
        report_error(tokenizer->report, token->place, "the file is cut off: expected %s", expected);
        return;
    }
    const char *quote = token->kind == TOKEN_STRING ? "\"" : "'";
    report_error(tokenizer->report, token->place, "expected %s, but found %s%.*s%s", expected,
                 quote, token->length < SHOWN_LENGTH ? (int)token->length : SHOWN_LENGTH,
                 token->text, quote);
}

static bool check_nesting(Tokenizer *tokenizer, const char *path, OpenFile *file, Error *error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return true; /* Reading the file will say why. */
    }
    file->device = status.st_dev;
    file->inode = status.st_ino;
    for (int i = 0; i < tokenizer->depth; i++) {
        if (tokenizer->files[i].device == file->device &&
            tokenizer->files[i].inode == file->inode) {
            return error_set(error, STATUS_BAD_INPUT, "%s includes itself, in a loop", path);
        }
    }
    if (tokenizer->depth == LIMIT_INCLUDE_DEPTH) {
        return error_set(error, STATUS_BAD_INPUT, "includes pass the depth limit of %d files",
                         LIMIT_INCLUDE_DEPTH);
    }
    return tokenizer->paths.count <= LIMIT_INCLUDES ||
           error_set(error, STATUS_BAD_INPUT, "the scene passes the limit of %d includes",
                     LIMIT_INCLUDES);
}

static bool check_repeats(SceneFiles *files, OpenFile *file, Error *error) {
    char identity[40];
    const int length = snprintf(identity, sizeof identity, "%jx:%jx", (uintmax_t)file->device,
                                (uintmax_t)file->inode);
    const size_t known = files->identities.names.count;
    uint32_t number = 0;
    if (!name_table_add(&files->identities, identity, (size_t)length, &number, error)) {
        return false;
    }
    file->is_repeat = number < known;
    files->repeated_bytes += file->is_repeat ? file->bytes.size : 0;
    return files->repeated_bytes >> 20 < LIMIT_REPEATED_MEBIBYTES ||
           error_set(error, STATUS_BAD_INPUT,
                     "files that are read more than once pass the limit of %d MiB",
                     LIMIT_REPEATED_MEBIBYTES);
}

bool tokenizer_count_directive(Tokenizer *tokenizer) {
    SceneFiles *files = tokenizer->scene_files;
    files->repeated_directives += tokenizer->files[tokenizer->depth - 1].is_repeat;
    return files->repeated_directives <= LIMIT_REPEATED_DIRECTIVES ||
           report_error(tokenizer->report, tokenizer->token.place,
                        "files that are read more than once pass the limit of %d directives; use "
                        "ObjectInstance",
                        LIMIT_REPEATED_DIRECTIVES);
}

static bool check_text(const char *path, const Bytes *bytes, Error *error) {
    return !memchr(bytes->data, '\0', bytes->size) ||
           error_set(error, STATUS_BAD_INPUT,
                     "%s: is binary data or UTF-16 text: save the scene as UTF-8", path);
}

static bool open_file(Tokenizer *tokenizer, const char *name, Place place, bool included) {
    Report *report = tokenizer->report;
    char *path = path_beside(tokenizer->scene_files->scene_path, name, &report->cause);
    if (!report_check(report, place, path && array_push(&tokenizer->paths, path, &report->cause))) {
        free(path);
        return false;
    }
    OpenFile file = {.place = {path, 1}, .included = included};
    if (!report_check(
            report, place,
            input_log_allows(tokenizer->scene_files->inputs, path, &report->cause) &&
                check_nesting(tokenizer, path, &file, &report->cause) &&
                input_log_read(tokenizer->scene_files->inputs, path, &file.bytes, &report->cause) &&
                check_text(path, &file.bytes, &report->cause) &&
                check_repeats(tokenizer->scene_files, &file, &report->cause))) {
        free(file.bytes.data);
        return false;
    }
    file.at = file.bytes.data;
    tokenizer->files[tokenizer->depth++] = file;
    return true;
}

static void close_file(Tokenizer *tokenizer) {
    free(tokenizer->files[--tokenizer->depth].bytes.data);
}

/* A byte order mark counts as space anywhere, since scenes get joined with `cat`. */
static void skip_space(OpenFile *file) {
    for (char *at = file->at;;) {
        if (*at == '#') {
            at += strcspn(at, "\r\n");
        } else if (*at != '\0' && (unsigned char)*at <= ' ') {
            file->place.line += *at == '\n' || (*at == '\r' && at[1] != '\n');
            at++;
        } else if ((unsigned char)*at > '~' && text_skip_bom(at) != at) {
            at += text_skip_bom(at) - at;
        } else {
            file->at = at;
            return;
        }
    }
}

/* The character that a backslash and `letter` stand for, or NUL. */
static char unescape(char letter) {
    static const char letters[] = "bfnrt\\'\"";
    static const char meanings[] = "\b\f\n\r\t\\'\"";
    return meanings[strchrnul(letters, letter) - letters];
}

/* Rewrites the string in place. */
static bool scan_string(OpenFile *file, Token *token, Report *report) {
    char *start = ++file->at;
    char *to = start;
    for (; *file->at != '"'; file->at++, to++) {
        if (*file->at == '\0' || *file->at == '\n' || *file->at == '\r') {
            return report_error(report, file->place,
                                "a string is cut off: it has no closing quote");
        }
        if (*file->at != '\\') {
            *to = *file->at;
        } else if ((*to = unescape(*++file->at)) == '\0') {
            return report_error(report, file->place,
                                "unknown escape in a string: write / between folders, or \\\\");
        }
    }
    file->at++;
    *to = '\0';
    *token = (Token){TOKEN_STRING, start, (size_t)(to - start), file->place};
    return token->length <= LIMIT_STRING_BYTES ||
           report_error(report, file->place, "a string passes the limit of %d bytes",
                        LIMIT_STRING_BYTES);
}

static bool continues_word(char letter) {
    return (unsigned char)letter > ' ' && letter != '"' && letter != '#' && letter != '[' &&
           letter != ']';
}

static void scan(OpenFile *file, Token *token, Report *report) {
    skip_space(file);
    char *at = file->at;
    *token = (Token){TOKEN_END, at, 0, file->place};
    if (*at == '"') {
        scan_string(file, token, report);
    } else if (*at == '[' || *at == ']') {
        *token = (Token){*at == '[' ? TOKEN_OPEN : TOKEN_CLOSE, file->at++, 1, file->place};
    } else if (*at != '\0') {
        while (continues_word(*at)) {
            at++;
        }
        token->kind = TOKEN_WORD;
        token->length = (size_t)(at - file->at);
        file->at = at;
    }
}

void tokenizer_advance(Tokenizer *tokenizer) {
    Token *token = &tokenizer->token;
    while (!tokenizer->report->failed) {
        OpenFile *file = &tokenizer->files[tokenizer->depth - 1];
        scan(file, token, tokenizer->report);
        if (token->kind == TOKEN_END && file->included) {
            close_file(tokenizer);
        } else if (token_is(token, "Include")) {
            scan(file, token, tokenizer->report);
            if (token->kind == TOKEN_STRING) {
                open_file(tokenizer, token->text, token->place, true);
            } else {
                tokenizer_reject(tokenizer, "a file name in quotes");
            }
        } else if (!tokenizer->report->failed) {
            return;
        }
    }
    token->kind = TOKEN_END;
}

bool tokenizer_skip(Tokenizer *tokenizer, TokenKind kind) {
    const bool found = tokenizer->token.kind == kind;
    if (found) {
        tokenizer_advance(tokenizer);
    }
    return found;
}

bool tokenizer_enter(Tokenizer *tokenizer, const char *name, Place place) {
    const bool opened = open_file(tokenizer, name, place, false);
    tokenizer_advance(tokenizer);
    return opened;
}

void tokenizer_leave(Tokenizer *tokenizer) {
    close_file(tokenizer);
    tokenizer_advance(tokenizer);
}

void tokenizer_free(Tokenizer *tokenizer) {
    while (tokenizer->depth > 0) {
        close_file(tokenizer);
    }
    for (size_t i = 0; i < tokenizer->paths.count; i++) {
        free(tokenizer->paths.items[i]);
    }
    array_free(&tokenizer->paths);
}
