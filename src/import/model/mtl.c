/* Reads MTL (Ramey, Rose and Tyerman 1995), with the physical keys that were added since. */
#include "import/model/mtl.h"

#include <stddef.h>

#include "base/path.h"

enum {
    LIMIT_LIBRARIES = 100000
};

typedef struct MtlReader {
    Model *model;
    MtlLibraries *libraries;
    TextCursor text;
    uint32_t material; /* NO_INDEX before the first `newmtl`. */
} MtlReader;

#define mtl_warn(reader, ...) model_warn_at((reader)->model, (reader)->text.place, __VA_ARGS__)

static bool material_named(Model *model, MtlLibraries *libraries, Word name, uint32_t *number) {
    if (name_table_find(&model->material_names, name.text, name.length, number)) {
        return true;
    }
    *number = (uint32_t)model->materials.count;
    ModelMaterial *material = model_add_material(model, name.text, name.length);
    if (material) {
        material->tints_map = true;
        /* Files that Assimp has converted have it where the original had none. */
        material->is_stand_in = name.length == 0 || word_is(name, "defaultmaterial");
    }
    return material && array_push(&libraries->entries, (MtlEntry){0}, model->error);
}

bool mtl_material_use(Model *model, MtlLibraries *libraries, Word name, Place place,
                      uint32_t *material) {
    if (!material_named(model, libraries, name, material)) {
        return false;
    }
    MtlEntry *entry = &libraries->entries.items[*material];
    entry->first_use = entry->first_use.file ? entry->first_use : place;
    return true;
}

/* ---- Maps ---- */

/* Up to three numbers, of which the third is for solid textures. */
static bool pair_read(TextCursor *text, Vec2 *pair) {
    Decimal numbers[3];
    int count = 0;
    for (; count < 3 && text_take_number(text, &numbers[count]); count++) {
        if (!isfinite(numbers[count].rounded)) {
            return text_fail(text, "an option of this map is not finite");
        }
    }
    *pair =
        vec2(count > 0 ? numbers[0].rounded : pair->x, count > 1 ? numbers[1].rounded : pair->y);
    return count > 0 || text_reject(text, "a number");
}

static bool channel_read(MtlReader *reader, Channel *channel) {
    static const char *const NAMES[] = {[CHANNEL_RED] = "r",
                                        [CHANNEL_GREEN] = "g",
                                        [CHANNEL_BLUE] = "b",
                                        [CHANNEL_ALPHA] = "m",
                                        [CHANNEL_MEAN] = "l"};
    const Word word = text_word(&reader->text);
    for (size_t i = CHANNEL_RED; i < COUNT_OF(NAMES); i++) {
        if (word_is(word, NAMES[i])) {
            *channel = (Channel)i;
            return true;
        }
    }
    return mtl_warn(reader, "the channel \"%.*s\" of a map is ignored", WORD_SHOWN(word));
}

static bool is_option(Word word) {
    static const char *const OPTIONS[] = {"-s",     "-o",       "-t",      "-mm",        "-bm",
                                          "-clamp", "-imfchan", "-blendu", "-blendv",    "-boost",
                                          "-cc",    "-texres",  "-type",   "-colorspace"};
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        is_known |= word_is(word, OPTIONS[i]);
    }
    return is_known;
}

static bool option_read(MtlReader *reader, Word option, ModelMap *map) {
    TextCursor *text = &reader->text;
    Vec2 pair = {0, word_is(option, "-mm") ? 1.0f : 0.0f};
    bool ok = true;
    if (word_is(option, "-s") || word_is(option, "-o")) {
        ok = pair_read(text, word_is(option, "-s") ? &map->scale : &map->offset);
    } else if (word_is(option, "-bm")) {
        ok = pair_read(text, &pair);
        map->strength = pair.x;
    } else if (word_is(option, "-mm")) {
        ok = pair_read(text, &pair) &&
             (pair.x == 0 || mtl_warn(reader, "the base of a map's -mm is ignored"));
        map->gain = pair.x == 0 ? max_float(pair.y, 0) : 1.0f;
    } else if (word_is(option, "-t")) {
        ok = pair_read(text, &pair) && ((pair.x == 0 && pair.y == 0) ||
                                        mtl_warn(reader, "the turbulence of a map is ignored"));
    } else if (word_is(option, "-clamp")) {
        map->wrap_s = map->wrap_t = word_is(text_word(text), "on") ? WRAP_CLAMP : WRAP_REPEAT;
    } else if (word_is(option, "-imfchan")) {
        ok = channel_read(reader, &map->channel);
    } else {
        (void)text_word(text); /* The rest are hints with one argument. */
    }
    return ok;
}

/* The name may hold spaces, and exporters put options after it as well as before. */
static bool map_read(MtlReader *reader, MapKind kind) {
    TextCursor *text = &reader->text;
    ModelMap map = model_map_default();
    Word name = {0};
    bool name_has_ended = false;
    for (;;) {
        const bool goes_on = text_has_more(text);
        if (!goes_on && text->at[0] == '#' && text->at[1] >= '0' && text->at[1] <= '9' &&
            name.text && !name_has_ended) {
            text->at++; /* As in "Map #3.png". */
        } else if (!goes_on) {
            break;
        }
        const Word word = text_word(text);
        if (is_option(word)) {
            name_has_ended = name.text != NULL;
            if (!option_read(reader, word, &map)) {
                return false;
            }
        } else if (!name_has_ended) {
            name.text = name.text ? name.text : word.text;
            name.length = (size_t)(text->at - name.text);
        }
    }
    Model *model = reader->model;
    return !name.text ||
           model_add_map(model, &model->materials.items[reader->material], kind, map, name);
}

/* ---- Statements ---- */

/* As programs' source has it: 0.5, or 0.5; or 0.5f. */
static bool take_marked_number(TextCursor *text, Decimal *number) {
    const char *end = decimal_scan(text->at, text->end, number);
    const size_t marks = end ? strspn(end, "fF,;") : 0;
    if (marks == 0 || !text_word_ends(end + marks)) {
        return false;
    }
    text->at = end + marks;
    return true;
}

/* Reads up to `most` numbers. After the first `needed`, anything else gets only a warning. */
static bool values_read(MtlReader *reader, int needed, int most, Decimal *numbers, int *count) {
    TextCursor *text = &reader->text;
    for (*count = 0; text_has_more(text); ++*count) {
        if (*count == most || (!text_take_number(text, &numbers[*count]) &&
                               !take_marked_number(text, &numbers[*count]))) {
            return *count < needed ? text_reject(text, "a number")
                                   : mtl_warn(reader, "what follows a key's value is ignored");
        }
    }
    return true;
}

/* A key with no value keeps its default. */
static bool colour_read(MtlReader *reader, Rgb *colour) {
    TextCursor ahead = reader->text;
    const Word form = text_word(&ahead);
    if (word_is(form, "spectral") || word_is(form, "xyz")) {
        return mtl_warn(reader, "\"%.*s\" colours are ignored", WORD_SHOWN(form));
    }
    Decimal numbers[4]; /* Some exporters add an alpha. */
    int count = 0;
    if (!values_read(reader, 3, 4, numbers, &count)) {
        return false;
    }
    if (count == 1) {
        *colour = rgb_grey(numbers[0].rounded);
    } else if (count >= 3) {
        *colour = rgb(numbers[0].rounded, numbers[1].rounded, numbers[2].rounded);
    }
    return count != 2 || text_reject(&reader->text, "a third number");
}

/* Some exporters write a colour where one number belongs. */
static bool number_read(MtlReader *reader, float *value) {
    TextCursor ahead = reader->text;
    if (word_is(text_word(&ahead), "-halo")) {
        reader->text = ahead;
    }
    Decimal numbers[3];
    int count = 0;
    const bool ok = values_read(reader, 1, 3, numbers, &count);
    *value = ok && count > 0 ? numbers[0].rounded : *value;
    return ok;
}

typedef enum MtlValue {
    MTL_COLOUR,
    MTL_NUMBER,
    MTL_MAP,
    MTL_UNUSED, /* It has no meaning where light is traced, or no agreed one. */
} MtlValue;

typedef struct MtlKey {
    const char *name;
    MtlValue value;
    size_t where; /* An offset in Phong, or a MapKind. */
} MtlKey;

static const MtlKey KEYS[] = {
    {"kd", MTL_COLOUR, offsetof(Phong, diffuse)},
    {"ks", MTL_COLOUR, offsetof(Phong, specular)},
    {"ke", MTL_COLOUR, offsetof(Phong, emissive)},
    {"tf", MTL_COLOUR, offsetof(Phong, filter)},
    {"ps", MTL_COLOUR, offsetof(Phong, sheen)},
    {"ns", MTL_NUMBER, offsetof(Phong, exponent)},
    {"ni", MTL_NUMBER, offsetof(Phong, ior)},
    {"illum", MTL_NUMBER, offsetof(Phong, illumination)},
    {"pr", MTL_NUMBER, offsetof(Phong, roughness)},
    {"pm", MTL_NUMBER, offsetof(Phong, metallic)},
    {"pc", MTL_NUMBER, offsetof(Phong, clearcoat)},
    {"pcr", MTL_NUMBER, offsetof(Phong, clearcoat_roughness)},
    {"map_kd", MTL_MAP, MAP_DIFFUSE},
    {"map_ks", MTL_MAP, MAP_SPECULAR},
    {"map_ke", MTL_MAP, MAP_EMISSIVE},
    {"map_emissive", MTL_MAP, MAP_EMISSIVE},
    {"map_d", MTL_MAP, MAP_OPACITY},
    {"map_bump", MTL_MAP, MAP_HEIGHT},
    {"bump", MTL_MAP, MAP_HEIGHT},
    {"norm", MTL_MAP, MAP_NORMALS},
    {"map_kn", MTL_MAP, MAP_NORMALS},
    {"map_pr", MTL_MAP, MAP_ROUGHNESS},
    {"map_pm", MTL_MAP, MAP_METAL},
    {"map_ps", MTL_MAP, MAP_SHEEN},
    {"map_ns", MTL_MAP, MAP_SHININESS},
    {"disp", MTL_MAP, MAP_DISPLACEMENT},
    {"map_disp", MTL_MAP, MAP_DISPLACEMENT},
    {"refl", MTL_MAP, MAP_REFLECTION},
    {"map_refl", MTL_MAP, MAP_REFLECTION},
    {"ka", MTL_UNUSED, 0},
    {"map_ka", MTL_UNUSED, 0},
    {"km", MTL_UNUSED, 0},
    {"sharpness", MTL_UNUSED, 0},
    {"map_aat", MTL_UNUSED, 0},
};

/* Many exporters write these as 0, which asks for nothing. */
static bool unknown_read(MtlReader *reader, Word keyword) {
    Decimal number = {0};
    while (number.value == 0 && text_take_number(&reader->text, &number)) {
    }
    const bool is_harmless =
        number.value == 0 && !text_has_more(&reader->text) &&
        (word_is(keyword, "aniso") || word_is(keyword, "anisor") || word_is(keyword, "kt"));
    return is_harmless || mtl_warn(reader, "the key \"%.*s\" is ignored", WORD_SHOWN(keyword));
}

static bool key_read(MtlReader *reader, Word keyword) {
    MtlEntry *entry = &reader->libraries->entries.items[reader->material];
    if (word_is(keyword, "d") || word_is(keyword, "tr")) {
        const bool is_dissolve = word_is(keyword, "d");
        *(is_dissolve ? &entry->has_dissolve : &entry->has_transparency) |=
            text_has_more(&reader->text);
        return number_read(reader, is_dissolve ? &entry->dissolve : &entry->transparency);
    }
    char *phong = (char *)&reader->model->materials.items[reader->material].phong;
    for (const MtlKey *key = KEYS; key < KEYS + COUNT_OF(KEYS); key++) {
        if (word_is(keyword, key->name)) {
            return key->value == MTL_COLOUR ? colour_read(reader, (Rgb *)(phong + key->where))
                   : key->value == MTL_NUMBER
                       ? number_read(reader, (float *)(phong + key->where))
                       : key->value == MTL_UNUSED || map_read(reader, (MapKind)key->where);
        }
    }
    return unknown_read(reader, keyword);
}

static bool statements_read(MtlReader *reader) {
    MtlLibraries *libraries = reader->libraries;
    Word keyword;
    while (text_next_statement(&reader->text, &keyword)) {
        if (word_is(keyword, "newmtl")) {
            if (!material_named(reader->model, libraries, text_rest(&reader->text),
                                &reader->material)) {
                return false;
            }
            libraries->entries.items[reader->material].is_defined = libraries->has_definition =
                true;
            libraries->last_defined = reader->material;
        } else if (reader->material == NO_INDEX
                       ? !mtl_warn(reader, "lines before the first newmtl are ignored")
                       : !key_read(reader, keyword)) {
            return false;
        }
    }
    return true;
}

/* ---- Libraries ---- */

/* Like a missing library, one that is no text leaves the model grey. */
static bool file_read(Model *model, MtlLibraries *libraries, const char *path, Place place) {
    MtlReader reader = {.model = model, .libraries = libraries, .material = NO_INDEX};
    Bytes bytes = {0};
    bool ok = input_log_read(model->options.inputs, path, &bytes, model->error) &&
              text_open(&reader.text, path, bytes, model->error);
    if (ok) {
        ok = statements_read(&reader);
    } else if (model->error->status == STATUS_BAD_INPUT) {
        const Error cause = *model->error;
        libraries->is_incomplete = true;
        ok = model_warn_at(model, place, "a material library is left out: %s", cause.message);
    }
    free(bytes.data);
    return ok;
}

/* A model and its library are often renamed together, with the old name left inside. */
static bool namesake_find(Model *model, uint32_t *file) {
    const char *name = path_name(model->path);
    char *namesake =
        string_format(model->error, "%.*s.mtl", (int)(strlen(name) - strlen(".obj")), name);
    const bool ok = namesake && asset_find(&model->finder, word_of(namesake), file, model->error);
    free(namesake);
    return ok;
}

static bool library_read(Model *model, MtlLibraries *libraries, Word name, Place place) {
    const size_t name_count = libraries->names.names.count;
    uint32_t number = 0, file = NO_INDEX;
    if (!name_table_add(&libraries->names, name.text, name.length, &number, model->error)) {
        return false;
    }
    if (number < name_count) {
        return true;
    }
    if (name_count == LIMIT_LIBRARIES) {
        return error_at(model->error, place, "passes the limit of %d material libraries",
                        LIMIT_LIBRARIES);
    }
    if (!asset_find(&model->finder, name, &file, model->error) ||
        (file == NO_INDEX && !namesake_find(model, &file))) {
        return error_wrap(model->error, place);
    }
    if (file == NO_INDEX) {
        libraries->is_incomplete = true;
        return model_warn_at(model, place, "the material library \"%.*s\" is missing",
                             WORD_SHOWN(name));
    }
    if (file < libraries->file_count) { /* Nothing else is looked for until the OBJ file is read. */
        return true;
    }
    libraries->file_count++;
    return file_read(model, libraries, model->finder.paths.items[file], place);
}

/* A name may hold spaces, so only one after the suffix ends it. */
bool mtl_libraries_read(Model *model, MtlLibraries *libraries, Word names, Place place) {
    const size_t suffix = strlen(".mtl");
    const char *start = names.text, *end = names.text + names.length;
    for (const char *at = start; start < end; at++) {
        const char *last = at - (at > start && at[-1] == '"');
        if (at == end || ((unsigned char)*at <= ' ' && (size_t)(last - start) >= suffix &&
                          word_is((Word){last - suffix, suffix}, ".mtl"))) {
            if (!library_read(model, libraries, (Word){start, (size_t)(at - start)}, place)) {
                return false;
            }
            start = at + strspn(at, " \t");
            at = start;
        }
    }
    return true;
}

/* ---- The whole model ---- */

/* In lower case, and without a comment. */
static bool loose_name_add(Model *model, NameTable *table, uint32_t material, uint32_t *number) {
    const Word name = word_before_comment(word_of(model->material_names.names.items[material]));
    char *folded = memory_zeroed(name.length + 1, 1, model->error);
    for (size_t i = 0; folded && i < name.length; i++) {
        folded[i] = ascii_lower(name.text[i]);
    }
    const bool ok = folded && name_table_add(table, folded, name.length, number, model->error);
    free(folded);
    return ok;
}

static bool undefined_warn(Model *model, const MtlLibraries *libraries, uint32_t material) {
    const Word name = word_of(model->material_names.names.items[material]);
    const bool means_none = model->materials.items[material].is_stand_in || word_is(name, "none") ||
                            word_is(name, "(null)") || word_is(name, "default");
    return means_none || libraries->is_incomplete || libraries->file_count == 0 ||
           model_warn_at(model, libraries->entries.items[material].first_use,
                         "the material \"%.*s\" is in no library: it is grey", WORD_SHOWN(name));
}

/* A name that no library has takes the keys of one that is spelt nearly alike. */
static bool undefined_settle(Model *model, MtlLibraries *libraries) {
    MtlEntry *entries = libraries->entries.items;
    NameTable loose = {0};
    ARRAY(uint32_t) definitions = {0};
    bool ok = true;
    uint32_t number = 0;
    for (uint32_t i = 0; ok && i < libraries->entries.count; i++) {
        ok = !entries[i].is_defined ||
             (loose_name_add(model, &loose, i, &number) &&
              (number < definitions.count || array_push(&definitions, i, model->error)));
    }
    for (uint32_t i = 0; ok && i < libraries->entries.count; i++) {
        ModelMaterial *material = &model->materials.items[i];
        if (entries[i].is_defined || !material->is_used) {
            continue;
        }
        ok = loose_name_add(model, &loose, i, &number);
        if (ok && number < definitions.count) {
            *material = model->materials.items[definitions.items[number]];
            material->is_used = true;
            entries[i] = entries[definitions.items[number]];
        } else {
            ok = ok && undefined_warn(model, libraries, i);
        }
    }
    name_table_free(&loose);
    array_free(&definitions);
    return ok;
}

/* `Tr` is meant to be 1 - `d`, but some exporters write the same number for both. */
static float opacity_of(const MtlEntry *entry) {
    if (!entry->has_dissolve) {
        return 1.0f - entry->transparency;
    }
    const bool are_both_zero =
        entry->has_transparency && entry->dissolve == 0 && entry->transparency == 0;
    return are_both_zero ? 1.0f : entry->dissolve;
}

/* Where something is invisible and nothing is opaque, the exporter had the sense of its key
 * reversed. */
static bool opacities_settle(Model *model, const MtlLibraries *libraries) {
    bool has_invisible = false, has_opaque = false;
    for (size_t i = 0; i < libraries->entries.count; i++) {
        ModelMaterial *material = &model->materials.items[i];
        material->phong.opacity = opacity_of(&libraries->entries.items[i]);
        const bool counts = material->is_used && libraries->entries.items[i].is_defined;
        has_opaque |= counts && material->phong.opacity >= 1;
        has_invisible |= counts && material->phong.opacity <= 0 && !material_is_glass(material) &&
                         material->maps[MAP_OPACITY] == NO_INDEX;
    }
    if (has_opaque || !has_invisible) {
        return true;
    }
    for (size_t i = 0; i < libraries->entries.count; i++) {
        Phong *phong = &model->materials.items[i].phong;
        const MtlEntry *entry = &libraries->entries.items[i];
        const bool is_reversed = entry->is_defined && (!entry->has_dissolve || phong->opacity <= 0);
        phong->opacity = is_reversed ? 1.0f - phong->opacity : phong->opacity;
    }
    return model_warn(model, "as written, no material is opaque and some are invisible: \"Tr 1\" "
                             "and \"d 0\" are taken to mean opaque");
}

bool mtl_materials_settle(Model *model, MtlLibraries *libraries) {
    return undefined_settle(model, libraries) && opacities_settle(model, libraries);
}

void mtl_libraries_free(MtlLibraries *libraries) {
    array_free(&libraries->entries);
    name_table_free(&libraries->names);
}
