/* Reads STL, as text or binary. Its normals are often wrong, so faces are shaded flat. */
#include "import/model/model.h"
#include "import/model_common.h"
#include "scene/scene_limits.h"

enum {
    HEADER_SIZE = 80,
    FACETS_START = HEADER_SIZE + sizeof(uint32_t),
    FACET_SIZE = 50, /* A normal, three corners, and two bytes that may be a colour. */
    COLOUR_FLAG = 1 << 15,
    CHANNEL_BITS = 5,
    CHANNEL_WHITE = (1 << CHANNEL_BITS) - 1,
};

#define UNPAINTED_GREY 0.81f /* Clay, as it is displayed. */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "binary STL is copied as it is");

/* ---- Binary ---- */

static uint16_t facet_attribute(const char *file, size_t facet) {
    uint16_t attribute = 0;
    memcpy(&attribute, file + FACETS_START + (facet + 1) * FACET_SIZE - sizeof attribute,
           sizeof attribute);
    return attribute;
}

/* VisCAM sets the flag on a facet with a colour, and stores blue lowest. Materialise Magics, which
 * puts the part's colour in the header, clears it and stores red lowest. */
static bool colours_read(Model *model, size_t count, Mesh *mesh) {
    const char *file = model->file.data;
    const size_t key_length = strlen("COLOR=");
    const uint8_t *key = memmem(file, HEADER_SIZE - 3, "COLOR=", key_length);
    const Rgb own = key ? rgb_scale(rgb(key[key_length], key[key_length + 1], key[key_length + 2]),
                                    1.0f / UINT8_MAX)
                        : rgb_grey(UNPAINTED_GREY);
    const unsigned painted = key ? 0 : COLOUR_FLAG;
    bool has_colours = false;
    for (size_t i = 0; !has_colours && i < count; i++) {
        has_colours =
            (facet_attribute(file, i) & COLOUR_FLAG) == painted && facet_attribute(file, i) != 0;
    }
    if (!has_colours) {
        model->materials.items[0].phong.diffuse = own;
        return true;
    }
    mesh->colours = memory_aligned(3 * count, sizeof *mesh->colours, model->error);
    for (size_t i = 0; mesh->colours && i < 3 * count; i++) {
        const unsigned bits = facet_attribute(file, i / 3);
        float channels[3];
        for (int k = 0; k < 3; k++) {
            channels[key ? k : 2 - k] =
                (float)(bits >> k * CHANNEL_BITS & CHANNEL_WHITE) / CHANNEL_WHITE;
        }
        mesh->colours[i] = (VertexColour){
            (bits & COLOUR_FLAG) == painted ? rgb(channels[0], channels[1], channels[2]) : own,
            1.0f};
    }
    return mesh->colours != NULL;
}

static bool facets_count(Model *model, size_t *count) {
    const Bytes file = model->file;
    if (file.size < FACETS_START) {
        return model_fail(model, "is cut off, or is not STL: it has only %zu bytes", file.size);
    }
    uint32_t stated = 0;
    memcpy(&stated, file.data + HEADER_SIZE, sizeof stated);
    const size_t held = (file.size - FACETS_START) / FACET_SIZE;
    *count = stated > 0 ? stated : held; /* A program that streams its facets may leave it 0. */
    if (*count > held) {
        return model_fail(model, "is cut off, or is not STL: it has %zu of its %zu facets", held,
                          *count);
    }
    if (*count > LIMIT_TRIANGLES) {
        return model_fail(model, "passes the limit of %d triangles", LIMIT_TRIANGLES);
    }
    const char *rest = file.data + FACETS_START + *count * FACET_SIZE, *end = file.data + file.size;
    const bool is_padding = *count == held || memcmp(rest, rest + 1, (size_t)(end - rest - 1)) == 0;
    return (*count > 0 || model_fail(model, MODEL_NO_FACES)) &&
           (is_padding ||
            model_warn(model, "%td bytes after the last facet are ignored", end - rest));
}

static bool binary_read(Model *model) {
    size_t count = 0;
    if (!facets_count(model, &count)) {
        return false;
    }
    ModelMesh mesh = {.vertices = {.vertex_count = 3 * (uint32_t)count}, .faces = {.count = count}};
    mesh.vertices.positions = memory_aligned(3 * count, sizeof(Vec3), model->error);
    const uint32_t label = model_add_label(model, word_of(""));
    if (label == 0 || !mesh.vertices.positions ||
        !array_reserve(&mesh.faces.corners, 3 * count, model->error) ||
        !colours_read(model, count, &mesh.vertices)) {
        model_mesh_free(&mesh);
        return false;
    }
    for (size_t i = 0; i < 3 * count; i++) {
        const char *facet = model->file.data + FACETS_START + i / 3 * FACET_SIZE;
        memcpy(&mesh.vertices.positions[i], facet + (1 + i % 3) * sizeof(Vec3), sizeof(Vec3));
        mesh.faces.corners.items[mesh.faces.corners.count++] = (uint32_t)i;
    }
    return model_place_mesh(model, &mesh, label);
}

/* ---- Text ---- */

typedef struct StlSolid {
    Word name;
    ARRAY(Vec3) positions, remainders;
    Polygons faces;
    size_t loose_corners; /* Of the facet in hand. */
} StlSolid;

static bool vertex_read(TextCursor *text, StlSolid *solid) {
    Decimal point[3];
    for (int axis = 0; axis < 3; axis++) {
        if (!text_take_number(text, &point[axis])) {
            return text_reject(text, "a number");
        }
        if (!(fabsf(point[axis].rounded) <= MODEL_LARGEST_COORDINATE &&
              isfinite(point[axis].value))) {
            return text_fail(text, MODEL_BAD_POSITION);
        }
    }
    if (solid->positions.count == LIMIT_VERTICES) {
        return text_fail(text, "passes the limit of %d vertices", LIMIT_VERTICES);
    }
    solid->loose_corners++;
    return array_push(&solid->faces.corners, (uint32_t)solid->positions.count, text->error) &&
           array_push(&solid->positions, decimals_rounded(point), text->error) &&
           array_push(&solid->remainders, decimals_remainder(point), text->error);
}

static bool facet_close(TextCursor *text, StlSolid *solid) {
    const size_t size = solid->loose_corners;
    solid->loose_corners = 0;
    if (size > 0 && (size < 3 || size > POLYGON_MAX_CORNERS)) {
        return text_fail(text, "a facet has %zu vertices; it needs from 3 to %d", size,
                         POLYGON_MAX_CORNERS);
    }
    return size == 0 || polygons_count_face(&solid->faces, (uint32_t)size, text->error);
}

/* Statements may share a line. */
static bool next_word(TextCursor *text, Word *word) {
    *word = text_word(text);
    return word->length > 0 || text_next_statement(text, word);
}

static bool starts_with(Word word, const char *keyword) {
    return word.length >= strlen(keyword) && word_is((Word){word.text, strlen(keyword)}, keyword);
}

static bool facets_read(TextCursor *text, StlSolid *solid) {
    Word word;
    bool ok = true;
    while (ok && next_word(text, &word)) {
        Decimal unused;
        if (word_is(word, "vertex")) {
            ok = vertex_read(text, solid);
        } else if (word_is(word, "normal") || word_is(word, "color")) {
            while (text_take_number(text, &unused)) {
            }
        } else if (word_is(word, "facet") || word_is(word, "endloop") ||
                   word_is(word, "endfacet") || word_is(word, "end")) {
            ok = facet_close(text, solid);
        } else if (starts_with(word, "endsolid") || word_is(word, "solid")) { /* Or "end solid". */
            (void)text_rest(text);
            return facet_close(text, solid);
        } else if (!word_is(word, "outer") && !word_is(word, "loop")) {
            text->at = word.text;
            ok = text_reject(text, "a keyword such as \"facet\" or \"vertex\"");
        }
    }
    return ok && text_fail(text, "the file is cut off: its last solid has no \"endsolid\"");
}

/* The cursor is after the word "solid". */
static bool solid_read(Model *model, TextCursor *text) {
    StlSolid solid = {.name = text_rest(text)};
    bool ok = facets_read(text, &solid);
    ModelMesh mesh = {.vertices = {.vertex_count = (uint32_t)solid.positions.count,
                                   .positions = solid.positions.items},
                      .remainders = solid.remainders.items,
                      .faces = solid.faces};
    if (ok && mesh.faces.count > 0) {
        const uint32_t label = model_add_label(model, solid.name);
        ok = label > 0 && model_place_mesh(model, &mesh, label);
    }
    model_mesh_free(&mesh);
    return ok;
}

static bool solids_read(Model *model) {
    TextCursor text;
    bool ok = text_open(&text, model->path, model->file, model->error);
    for (Word word; ok && text_next_statement(&text, &word);) {
        if (starts_with(word, "solid")) {
            ok = solid_read(model, &text);
        } else if (model->meshes.count == 0 || word_is(word, "facet") || text.at == text.end) {
            text.at = word.text;
            ok = text_reject(&text, "\"solid\"");
        } else {
            ok = model_warn_at(model, text.place, "text after \"endsolid\" is ignored");
        }
    }
    return ok;
}

/* Binary headers start with "solid" too, but a count within the limit has a byte that no text has.
 */
static bool is_text(Bytes file) {
    const unsigned char *bytes = (const unsigned char *)file.data;
    const bool is_utf16 = file.size >= 2 && bytes[0] + bytes[1] == 0xff + 0xfe;
    return is_utf16 || (file.size < FACETS_START
                            ? strlen(file.data) == file.size
                            : bytes[FACETS_START - 1] >= '\t' && strlen(file.data) >= FACETS_START);
}

bool stl_read(Model *model) {
    model->scene->z_up = true; /* It is made for printers. */
    return model_add_material(model, NULL, 0) &&
           (is_text(model->file) ? solids_read(model) : binary_read(model));
}
