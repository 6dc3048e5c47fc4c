/* HTML, XML and CSV output in which a user's text stays text. The caller checks the stream for
 * write errors, as `output_file_commit` does. */
#pragma once

#include <stdio.h>

/* For HTML or XML, between tags or in a quoted attribute. Bytes that XML cannot hold, such as
 * control characters and broken UTF-8, become U+FFFD. */
void markup_text(FILE *stream, const char *text);

/* One quoted CSV field. Text that a spreadsheet would run as a formula gets an apostrophe first,
 * so print numbers directly. */
void markup_csv_field(FILE *stream, const char *text);

/* Opens a page that needs no other file, up to and including `title` as its heading. `style` is
 * CSS to follow the common rules. Those style headings, tables and code for light and dark screens,
 * and define the classes number, muted, good and bad, and the colours --ink, --paper, --panel,
 * --line, --muted, --accent, --good and --bad. */
void markup_page_begin(FILE *stream, const char *title, const char *style);
void markup_page_end(FILE *stream);
