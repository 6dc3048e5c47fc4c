/* Reads the polygons of Wavefront OBJ, as exporters really write them. */
#include "import/model/obj.h"

#include "import/model/mtl.h"
#include "import/model_common.h"
#include "scene/scene_limits.h"

/* The largest index into one list. Faces may come before what they index, so the end checks it. */
typedef struct ObjReach {
    uint32_t count;
    Place place;
} ObjReach;

/* A position that is not finite. Scanners write them for holes, where no face uses them. */
typedef struct ObjHole {
    uint32_t index;
    Place place;
} ObjHole;

typedef struct ObjReader {
    Model *model;
    TextCursor text;
    ObjContents contents;
    MtlLibraries libraries;
    ObjRun names; /* Of the next face. Its material is NO_INDEX before any `usemtl`. */
    bool names_changed;
    ObjReach positions, uvs, normals;
    ARRAY(ObjHole) holes;
    size_t triangle_count;
} ObjReader;

#define obj_warn(reader, ...) model_warn_at((reader)->model, (reader)->text.place, __VA_ARGS__)

static bool has_room(ObjReader *reader, size_t count) {
    return count < LIMIT_VERTICES ||
           text_fail(&reader->text, "passes the limit of %d vertices", LIMIT_VERTICES);
}

static bool colour_add(ObjContents *contents, const Decimal numbers[3], Error *error) {
    if (!array_reserve(&contents->colours, contents->positions.count + 1, error)) {
        return false;
    }
    while (contents->colours.count < contents->positions.count) {
        contents->colours.items[contents->colours.count++] = rgb_grey(NAN);
    }
    contents->colours.items[contents->colours.count++] =
        rgb(numbers[0].rounded, numbers[1].rounded, numbers[2].rounded);
    return true;
}

/* x y z, then a weight, or a colour with or without alpha. */
static bool position_read(ObjReader *reader) {
    ObjContents *contents = &reader->contents;
    Error *error = reader->model->error;
    Decimal numbers[7];
    int count = 0;
    if (!text_numbers(&reader->text, 3, 7, numbers, &count) ||
        !has_room(reader, contents->positions.count)) {
        return false;
    }
    if (count == 5) {
        return text_reject(&reader->text, "the third number of a colour");
    }
    for (int axis = 0; axis < 3; axis++) {
        if (count == 4) {
            numbers[axis].value /= numbers[3].value;
            numbers[axis].rounded /= numbers[3].rounded;
        }
        if (!(fabsf(numbers[axis].rounded) <= MODEL_LARGEST_COORDINATE &&
              isfinite(numbers[axis].value))) {
            const ObjHole hole = {(uint32_t)contents->positions.count, reader->text.place};
            return array_push(&reader->holes, hole, error) &&
                   array_push(&contents->positions, vec3(NAN, NAN, NAN), error) &&
                   array_push(&contents->remainders, vec3(0, 0, 0), error);
        }
    }
    return (count < 6 || colour_add(contents, &numbers[3], error)) &&
           array_push(&contents->positions, decimals_rounded(numbers), error) &&
           array_push(&contents->remainders, decimals_remainder(numbers), error);
}

static bool uv_read(ObjReader *reader) {
    Decimal numbers[3] = {0};
    int count = 0;
    return text_numbers(&reader->text, 1, 3, numbers, &count) &&
           has_room(reader, reader->contents.uvs.count) &&
           array_push(&reader->contents.uvs, vec2(numbers[0].rounded, numbers[1].rounded),
                      reader->model->error);
}

static bool normal_read(ObjReader *reader) {
    Decimal numbers[4];
    int count = 0;
    return text_numbers(&reader->text, 3, 4, numbers, &count) &&
           has_room(reader, reader->contents.normals.count) &&
           array_push(&reader->contents.normals, decimals_rounded(numbers), reader->model->error);
}

/* 0 if there are no digits. A number past every limit stays past it. */
static inline const char *integer_scan(const char *at, int64_t *value) {
    const bool negative = *at == '-';
    const char *first = at + (negative || *at == '+');
    const char *last = first;
    int64_t size = 0;
    for (; *last >= '0' && *last <= '9'; last++) {
        size = size < INT32_MAX ? 10 * size + (*last - '0') : size;
    }
    *value = negative ? -size : size;
    return last > first ? last : at;
}

/* Counts from 1, or back from the end. Exporters write 0 and -1 for what a corner lacks. */
static inline uint32_t index_resolve(int64_t written, size_t count, ObjReach *reach, Place place) {
    const int64_t number = written < 0 ? (int64_t)count + written + 1 : written;
    if (number <= 0) {
        return NO_INDEX;
    }
    const uint32_t index = (uint32_t)(number < INT32_MAX ? number : INT32_MAX) - 1;
    if (index >= reach->count) {
        *reach = (ObjReach){index + 1, place};
    }
    return index;
}

/* v, v/vt, v//vn or v/vt/vn. `parts` is how far along that list it gets. */
static inline bool corner_read(ObjReader *reader, ObjCorner *corner, int *parts) {
    const ObjContents *contents = &reader->contents;
    TextCursor *text = &reader->text;
    int64_t written[3] = {0};
    const char *at = integer_scan(text->at, &written[0]);
    const bool has_position = at > text->at;
    for (*parts = 1; *parts < 3 && *at == '/'; ++*parts) {
        at = integer_scan(at + 1, &written[*parts]);
    }
    if (!has_position || !text_word_ends(at) || (at == text->end && at[-1] == '/')) {
        return text_reject(text, "a corner such as 1, 1/2, 1//3 or 1/2/3");
    }
    text->at = at;
    *corner = (ObjCorner){
        index_resolve(written[0], contents->positions.count, &reader->positions, text->place),
        index_resolve(written[1], contents->uvs.count, &reader->uvs, text->place),
        index_resolve(written[2], contents->normals.count, &reader->normals, text->place)};
    return corner->position != NO_INDEX ||
           text_fail(
               text,
               "the index %lld is out of range: there are %zu vertices so far, counted from 1",
               (long long)written[0], contents->positions.count);
}

/* Faces before any `usemtl` take the last material that was defined: scans often have only one. */
static bool run_begin(ObjReader *reader) {
    ObjContents *contents = &reader->contents;
    ObjRun run = reader->names;
    run.first_face = contents->face_sizes.count;
    run.first_corner = contents->corners.count;
    reader->names_changed = false;
    if (run.material == NO_INDEX && reader->libraries.has_definition) {
        run.material = reader->libraries.last_defined;
    }
    return (run.material != NO_INDEX ||
            mtl_material_use(reader->model, &reader->libraries, word_of(""), reader->text.place,
                             &run.material)) &&
           array_push(&contents->runs, run, reader->model->error);
}

static bool face_read(ObjReader *reader) {
    ObjContents *contents = &reader->contents;
    TextCursor *text = &reader->text;
    const size_t first = contents->corners.count;
    uint32_t size = 0;
    int parts = 0, first_parts = 0;
    for (; text_has_more(text); size++) {
        if (size == POLYGON_MAX_CORNERS) {
            return text_fail(text, "a face passes the limit of %d corners", POLYGON_MAX_CORNERS);
        }
        if (!array_reserve(&contents->corners, first + size + 1, text->error) ||
            !corner_read(reader, &contents->corners.items[first + size], &parts)) {
            return false;
        }
        first_parts = size == 0 ? parts : first_parts;
    }
    if (text->at == text->end && (size < 3 || parts < first_parts)) {
        return text_reject(text, "the rest of a face");
    }
    if (size < 3) {
        return obj_warn(reader, MODEL_NO_LINES);
    }
    reader->triangle_count += size - 2;
    if (reader->triangle_count > LIMIT_TRIANGLES) {
        return text_fail(text, "passes the limit of %d triangles", LIMIT_TRIANGLES);
    }
    const bool ok = (!reader->names_changed || run_begin(reader)) &&
                    array_push(&contents->face_sizes, (uint16_t)size, text->error);
    contents->corners.count += size;
    return ok;
}

static bool name_set(ObjReader *reader, Word name, uint32_t *number) {
    return name_table_add(&reader->contents.names, name.text, name.length, number,
                          reader->model->error);
}

static bool is_among(Word keyword, const char *const *keywords, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (word_is(keyword, keywords[i])) {
            return true;
        }
    }
    return false;
}

static bool other_read(ObjReader *reader, Word keyword) {
    /* Smoothing groups, and hints for other renderers. */
    static const char *const HINTS[] = {"s",        "mg",       "lod",        "bevel",
                                        "c_interp", "d_interp", "shadow_obj", "trace_obj",
                                        "ctech",    "stech",    "usemap",     "maplib"};
    static const char *const FREE_FORM[] = {"vp",   "cstype", "deg",  "bmat", "step",
                                            "curv", "curv2",  "surf", "parm", "trim",
                                            "hole", "scrv",   "sp",   "end",  "con"};
    if (is_among(keyword, HINTS, COUNT_OF(HINTS))) {
        return true;
    }
    if (word_is(keyword, "l") || word_is(keyword, "p")) {
        return obj_warn(reader, MODEL_NO_LINES);
    }
    if (is_among(keyword, FREE_FORM, COUNT_OF(FREE_FORM))) {
        return obj_warn(reader, "free-form curves and surfaces are left out");
    }
    return obj_warn(reader, "the statement \"%.*s\" is unknown, and is ignored",
                    WORD_SHOWN(keyword));
}

static bool statement_read(ObjReader *reader, Word keyword) {
    TextCursor *text = &reader->text;
    if (word_is(keyword, "v")) {
        return position_read(reader);
    }
    if (word_is(keyword, "f") || word_is(keyword, "fo")) {
        return face_read(reader);
    }
    if (word_is(keyword, "vt")) {
        return uv_read(reader);
    }
    if (word_is(keyword, "vn")) {
        return normal_read(reader);
    }
    reader->names_changed = true;
    if (word_is(keyword, "usemtl")) {
        const Word name = text_rest(text);
        return name.length == 0 || mtl_material_use(reader->model, &reader->libraries, name,
                                                    text->place, &reader->names.material);
    }
    if (word_is(keyword, "o") || word_is(keyword, "g")) {
        return name_set(reader, word_before_comment(text_rest(text)),
                        word_is(keyword, "o") ? &reader->names.object : &reader->names.group);
    }
    if (word_is(keyword, "mtllib")) {
        return mtl_libraries_read(reader->model, &reader->libraries,
                                  word_before_comment(text_rest(text)), text->place);
    }
    return other_read(reader, keyword);
}

static bool reach_warn(Model *model, ObjReach reach, size_t count, const char *what) {
    return reach.count <= count ||
           model_warn_at(
               model, reach.place,
               "the index %u is out of range: there are %zu %s, so such corners have none",
               reach.count, count, what);
}

static bool holes_check(const ObjReader *reader) {
    const ObjContents *contents = &reader->contents;
    for (size_t i = 0; reader->holes.count > 0 && i < contents->corners.count; i++) {
        const uint32_t index = contents->corners.items[i].position;
        if (isnan(contents->positions.items[index].x)) {
            const ObjHole *hole = reader->holes.items;
            while (hole->index != index) {
                hole++;
            }
            return error_at(reader->model->error, hole->place, MODEL_BAD_POSITION);
        }
    }
    return true;
}

static bool indices_check(ObjReader *reader) {
    const ObjContents *contents = &reader->contents;
    Model *model = reader->model;
    if (contents->face_sizes.count == 0) {
        return model_fail(model, MODEL_NO_FACES "%s",
                          contents->positions.count > 0 ? ", or the file is cut off" : "");
    }
    if (reader->positions.count > contents->positions.count) {
        return error_at(model->error, reader->positions.place,
                        "the index %u is out of range: there are %zu vertices",
                        reader->positions.count, contents->positions.count);
    }
    /* Some exporters number attributes that they do not write. */
    return (contents->uvs.count == 0 ||
            reach_warn(model, reader->uvs, contents->uvs.count, "texture coordinates")) &&
           (contents->normals.count == 0 ||
            reach_warn(model, reader->normals, contents->normals.count, "normals"));
}

static void reader_free(ObjReader *reader) {
    ObjContents *contents = &reader->contents;
    array_free(&contents->positions);
    array_free(&contents->remainders);
    array_free(&contents->normals);
    array_free(&contents->colours);
    array_free(&contents->uvs);
    array_free(&contents->corners);
    array_free(&contents->face_sizes);
    array_free(&contents->runs);
    name_table_free(&contents->names);
    array_free(&reader->holes);
    mtl_libraries_free(&reader->libraries);
}

bool obj_read(Model *model) {
    ObjReader reader = {.model = model, .names = {.material = NO_INDEX}, .names_changed = true};
    bool ok = text_open(&reader.text, model->path, model->file, model->error) &&
              name_set(&reader, word_of(""), &reader.names.object);
    for (Word keyword; ok && text_next_statement(&reader.text, &keyword);) {
        ok = statement_read(&reader, keyword);
    }
    free(model->file.data);
    model->file = (Bytes){0};
    ok = ok && indices_check(&reader) && holes_check(&reader) &&
         obj_meshes_add(model, &reader.contents) && mtl_materials_settle(model, &reader.libraries);
    reader_free(&reader);
    return ok;
}
