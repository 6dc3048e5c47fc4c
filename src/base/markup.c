#include "base/markup.h"

#include <stdbool.h>
#include <string.h>

#include "base/utf8.h"

static const char COMMON_STYLE[] =
    ":root { color-scheme: light dark; --ink: #1b1f24; --paper: #fff; --panel: #f4f5f7;\n"
    "  --line: #d3d8de; --muted: #59636e; --accent: #0b62c4; --good: #17753a; --bad: #c4202b; }\n"
    "@media (prefers-color-scheme: dark) {\n"
    "  :root { --ink: #e4e8ec; --paper: #14171b; --panel: #1e2329; --line: #39414a;\n"
    "    --muted: #9aa5b1; --accent: #66adff; --good: #55c878; --bad: #ff7f7f; } }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);\n"
    "  max-width: 72rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }\n"
    "h1 { font-size: 1.6rem; } h2 { font-size: 1.15rem; } a { color: var(--accent); }\n"
    "table { border-collapse: collapse; }\n"
    "th, td { padding: .25rem .75rem; border-bottom: 1px solid var(--line); text-align: left; }\n"
    "code { background: var(--panel); padding: .1rem .3rem; border-radius: 3px; }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums; }\n"
    ".muted { color: var(--muted); } .good { color: var(--good); } .bad { color: var(--bad); }\n";

static bool xml_forbids(const char *character) {
    return ((unsigned char)*character < ' ' && !strchr("\t\n\r", *character)) ||
           strncmp(character, "\xef\xbf\xbe", 3) == 0 || strncmp(character, "\xef\xbf\xbf", 3) == 0;
}

/* NULL for a character that stands for itself. */
static const char *escape_of(const char *character) {
    switch (*character) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    case '\n':
        return "&#10;"; /* In an attribute it would be read as a space. */
    default:
        return xml_forbids(character) ? UTF8_REPLACEMENT : NULL;
    }
}

void markup_text(FILE *stream, const char *text) {
    while (*text) {
        const size_t length = utf8_length(text);
        const char *escape = length ? escape_of(text) : UTF8_REPLACEMENT;
        (void)fwrite(escape ? escape : text, 1, escape ? strlen(escape) : length, stream);
        text += length ? length : 1;
    }
}

void markup_csv_field(FILE *stream, const char *text) {
    (void)fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", stream);
    for (; *text; ++text) {
        if (*text == '"') {
            (void)fputc('"', stream);
        }
        (void)fputc(*text, stream);
    }
    (void)fputc('"', stream);
}

void markup_page_begin(FILE *stream, const char *title, const char *style) {
    (void)fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
                stream);
    markup_text(stream, title);
    (void)fprintf(stream, "</title>\n<style>\n%s%s</style>\n</head>\n<body>\n<h1>", COMMON_STYLE,
                  style);
    markup_text(stream, title);
    (void)fputs("</h1>\n", stream);
}

void markup_page_end(FILE *stream) {
    (void)fputs("</body>\n</html>\n", stream);
}
