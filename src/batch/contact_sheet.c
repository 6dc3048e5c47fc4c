#include "batch/contact_sheet.h"

#include <string.h>

#include "base/markup.h"
#include "base/memory.h"
#include "base/output_file.h"

static const char STYLE[] =
    "body { max-width: 100rem; }\n"
    "nav { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center; padding: .5rem 0;\n"
    "  position: sticky; top: 0; background: var(--paper); }\n"
    "nav > * { font: inherit; } #search { flex: 1; min-width: 12rem; } #page { width: 5em; }\n"
    ".grid { display: grid; gap: .75rem;\n"
    "  grid-template-columns: repeat(auto-fill, minmax(160px, 1fr)); }\n"
    "figure { margin: 0; font-size: .8rem; overflow-wrap: anywhere; }\n"
    "figure > a { display: block; } figcaption b { display: block; font-weight: 600; }\n"
    "figcaption span { display: block; max-height: 4.5em; overflow: auto; }\n"
    "img { display: block; width: 100%; aspect-ratio: 1; object-fit: contain; border-radius: 4px;\n"
    "  background: repeating-conic-gradient(#8882 0 25%, #8884 0 50%) 0 0 / 16px 16px; }\n"
    ".failure { grid-column: 1 / -1; background: var(--panel); padding: .4rem .75rem;\n"
    "  border-left: 3px solid var(--bad); font-size: .9rem; }\n"
    "dialog { width: 90vw; color: inherit; background: var(--paper); border: 1px solid "
    "var(--line); }\n"
    "dialog h2 { margin-top: 0; overflow-wrap: anywhere; } dialog form { float: right; }\n";

static const char BODY[] =
    "<nav><input id=\"search\" type=\"search\" placeholder=\"Search names and messages\"\n"
    " aria-label=\"Search\"><select id=\"kind\" aria-label=\"Show\"><option value=\"\">All\n"
    "<option value=\"failed\">Failed<option value=\"blank\">Blank\n"
    "<option value=\"warned\">With warnings<option value=\"done\">Done</select>\n"
    "<button id=\"back\">Previous</button><input id=\"page\" type=\"number\" min=\"1\" "
    "value=\"1\"\n"
    " aria-label=\"Page\"><span id=\"pages\"></span><button id=\"next\">Next</button></nav>\n"
    "<div id=\"sheet\" class=\"grid\"></div>\n"
    "<dialog id=\"viewer\"><form method=\"dialog\"><button>Close</button></form><h2></h2>\n"
    "<div class=\"grid\"></div></dialog>\n"
    "<noscript>This page needs JavaScript. report.jsonl lists the same scenes.</noscript>\n";

/* Names and messages reach the page only as textContent. */
static const char SCRIPT[] =
    "<script>\n"
    "const PAGE = 120, MOST_FRAMES = 1000, $ = id => document.getElementById(id);\n"
    "const scenes = JSON.parse($('scenes').textContent).map(\n"
    "  ([kind, name, message, frames, picture, url]) =>\n"
    "    ({kind, name, message, frames, picture, url}));\n"
    "let shown = scenes;\n"
    "function make(tag, properties, ...children) {\n"
    "  const node = Object.assign(document.createElement(tag), properties);\n"
    "  node.append(...children);\n"
    "  return node;\n"
    "}\n"
    "function picture(scene, frame) {\n"
    "  const folder = scene.url ?? scene.name.split('/').map(encodeURIComponent).join('/');\n"
    "  const href = './' + folder + '/' +\n"
    "    scene.picture.replace(/^\\d+/, String(frame).padStart(3, '0'));\n"
    "  return make('a', {href}, /\\.(png|jpg)$/.test(href)\n"
    "    ? make('img', {loading: 'lazy', decoding: 'async', alt: '', src: href})\n"
    "    : href.split('/').pop());\n"
    "}\n"
    "function view(scene) {\n"
    "  $('viewer').querySelector('h2').textContent = scene.name;\n"
    "  $('viewer').querySelector('.grid').replaceChildren(...Array.from(\n"
    "    {length: Math.min(scene.frames, MOST_FRAMES)}, (_, frame) => picture(scene, frame)));\n"
    "  $('viewer').showModal();\n"
    "}\n"
    "function card(scene) {\n"
    "  const caption = make('figcaption', {}, make('b', {}, scene.name));\n"
    "  if (scene.kind == 'blank') caption.append(make('span', {className: 'bad'}, 'Blank'));\n"
    "  caption.append(make('span', {className: scene.picture ? 'muted' : 'bad'}, scene.message));\n"
    "  if (!scene.picture) return make('figure', {className: 'failure'}, caption);\n"
    "  const link = picture(scene, 0);\n"
    "  if (scene.frames > 1) link.onclick = event => { event.preventDefault(); view(scene); };\n"
    "  return make('figure', {}, link, caption);\n"
    "}\n"
    "function turnTo(wanted) {\n"
    "  const pages = Math.max(Math.ceil(shown.length / PAGE), 1);\n"
    "  const page = $('page').value = Math.min(Math.max(Math.floor(wanted) || 1, 1), pages);\n"
    "  $('pages').textContent = `of ${pages} (${shown.length} scenes)`;\n"
    "  $('back').disabled = page == 1;\n"
    "  $('next').disabled = page == pages;\n"
    "  $('sheet').replaceChildren(...shown.slice((page - 1) * PAGE, page * PAGE).map(card));\n"
    "  scrollTo(0, 0);\n"
    "}\n"
    "$('search').oninput = $('kind').onchange = () => {\n"
    "  const words = $('search').value.toLowerCase(), kind = $('kind').value;\n"
    "  shown = scenes.filter(scene =>\n"
    "    (kind == 'warned' ? scene.picture && scene.message : !kind || scene.kind == kind) &&\n"
    "    (scene.name + '\\n' + scene.message).toLowerCase().includes(words));\n"
    "  turnTo(1);\n"
    "};\n"
    "$('back').onclick = () => turnTo(+$('page').value - 1);\n"
    "$('next').onclick = () => turnTo(+$('page').value + 1);\n"
    "$('page').onchange = () => turnTo(+$('page').value);\n"
    "turnTo(1);\n"
    "</script>\n";

/* In the order that the page shows them. */
typedef enum SheetKind {
    SHEET_FAILED,
    SHEET_BLANK,
    SHEET_DONE,
    SHEET_KIND_COUNT,
} SheetKind;

typedef struct SheetRow {
    SheetKind kind;
    const char *key;
    char *data; /* JSON, as the script reads it. */
} SheetRow;

/* The error, or the first warning. The report has the others. */
static json_t *message_of(json_t *line, SheetKind kind) {
    json_t *warnings = json_object_get(line, "warnings");
    const char *text = json_string_value(kind == SHEET_FAILED ? json_object_get(line, "error")
                                                              : json_array_get(warnings, 0));
    return text && kind != SHEET_FAILED && json_array_size(warnings) > 1
               ? json_sprintf("%s (and %zu more)", text, json_array_size(warnings) - 1)
               : json_string(text ? text : "");
}

static SheetRow row_of(const char *key, const char *text) {
    static const char *const kinds[SHEET_KIND_COUNT] = {"failed", "blank", "done"};
    json_t *line = json_loads(text, 0, NULL);
    const char *status = json_string_value(json_object_get(line, "status"));
    const SheetKind kind = !status || strcmp(status, "done") != 0         ? SHEET_FAILED
                           : json_is_true(json_object_get(line, "blank")) ? SHEET_BLANK
                                                                          : SHEET_DONE;
    json_t *data = json_pack("[s, O?, o, O?, O?, O*]", kinds[kind], json_object_get(line, "model"),
                             message_of(line, kind), json_object_get(line, "frames"),
                             json_object_get(line, "picture"), json_object_get(line, "url"));
    const SheetRow row = {kind, key, json_dumps(data, JSON_COMPACT)};
    json_decref(data);
    json_decref(line);
    return row;
}

static int compare_rows(const void *one, const void *other) {
    const SheetRow *a = one, *b = other;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strverscmp(a->key, b->key);
}

/* Within a script element, only "<" can end the text. */
static void print_in_script(FILE *stream, const char *json) {
    for (const char *bracket = strchr(json, '<'); bracket; bracket = strchr(json, '<')) {
        fprintf(stream, "%.*s\\u003c", (int)(bracket - json), json);
        json = bracket + 1;
    }
    fputs(json, stream);
}

static void print_page(FILE *stream, const SheetRow *rows, size_t count) {
    size_t counts[SHEET_KIND_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        counts[rows[i].kind]++;
    }
    markup_page_begin(stream, "Contact sheet", STYLE);
    fprintf(stream, "<p>%zu done, of which %zu blank. <span class=\"%s\">%zu failed.</span></p>\n",
            counts[SHEET_DONE] + counts[SHEET_BLANK], counts[SHEET_BLANK],
            counts[SHEET_FAILED] > 0 ? "bad" : "muted", counts[SHEET_FAILED]);
    fputs(BODY, stream);
    fputs("<script id=\"scenes\" type=\"application/json\">[\n", stream);
    for (size_t i = 0; i < count; i++) {
        print_in_script(stream, rows[i].data);
        fputs(i + 1 < count ? ",\n" : "\n", stream);
    }
    fputs("]</script>\n", stream);
    fputs(SCRIPT, stream);
    markup_page_end(stream);
}

bool contact_sheet_write(const char *path, json_t *lines, Error *error) {
    SheetRow *rows = memory_zeroed(json_object_size(lines), sizeof *rows, error);
    if (!rows) {
        return false;
    }
    size_t count = 0;
    bool is_fine = true;
    const char *key = NULL;
    json_t *text = NULL;
    json_object_foreach(lines, key, text) {
        rows[count] = row_of(key, json_string_value(text));
        is_fine &= rows[count++].data || error_set(error, STATUS_SYSTEM, "out of memory");
    }
    qsort(rows, count, sizeof *rows, compare_rows);
    OutputFile file;
    is_fine = is_fine && output_file_open(&file, path, error);
    if (is_fine) {
        print_page(file.stream, rows, count);
        is_fine = output_file_commit(&file, error);
    }
    for (size_t i = 0; i < count; i++) {
        free(rows[i].data);
    }
    free(rows);
    return is_fine;
}
