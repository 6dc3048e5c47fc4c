#include "import/ply_contents.h"

#include "scene/scene_limits.h"

typedef enum PlyField {
    FIELD_X,
    FIELD_Y,
    FIELD_Z,
    FIELD_NX,
    FIELD_NY,
    FIELD_NZ,
    FIELD_U,
    FIELD_V,
    FIELD_RED, /* Only models have this and the other single values. */
    FIELD_GREEN,
    FIELD_BLUE,
    FIELD_TEXTURE,
    FIELD_CORNER_UVS, /* Lists. */
    FIELD_CORNERS,
    FIELD_OTHER,
} PlyField;

/* How the records of one element are read. */
typedef struct PlyLayout {
    const PlyElement *element;
    PlyField fields[PLY_MAX_PROPERTIES];
    uint32_t present; /* A bit for each field. */
    PlyType types[FIELD_OTHER + 1];
    bool is_face, is_strip;
} PlyLayout;

typedef struct PlyReader {
    PlyCursor cursor;
    PlyOptions options;
    PlyContents *contents;
    Decimal values[FIELD_OTHER + 1]; /* Of the last record. */
    Error *error;
} PlyReader;

#define MALFORMED(reader, ...) error_set((reader)->error, STATUS_BAD_INPUT, __VA_ARGS__)

static PlyField field_of(const PlyProperty *property) {
    static const char *const names[FIELD_OTHER][4] = {{"x"},
                                                      {"y"},
                                                      {"z"},
                                                      {"nx", "normal_x"},
                                                      {"ny", "normal_y"},
                                                      {"nz", "normal_z"},
                                                      {"u", "s", "texture_u", "texture_s"},
                                                      {"v", "t", "texture_v", "texture_t"},
                                                      {"red", "r", "diffuse_red"},
                                                      {"green", "g", "diffuse_green"},
                                                      {"blue", "b", "diffuse_blue"},
                                                      {"texnumber"},
                                                      {"texcoord"},
                                                      {"vertex_indices", "vertex_index"}};
    for (int field = 0; field < FIELD_OTHER; field++) {
        for (size_t i = 0; i < COUNT_OF(names[0]) && names[field][i]; i++) {
            if (property->is_list == (field >= FIELD_CORNER_UVS) &&
                word_is(property->name, names[field][i])) {
                return (PlyField)field;
            }
        }
    }
    return FIELD_OTHER;
}

static PlyLayout layout_of(const PlyReader *reader, const PlyElement *element, bool is_face) {
    PlyLayout layout = {.element = element,
                        .is_face = is_face,
                        .is_strip = is_face && word_is(element->name, "tristrips")};
    for (int i = 0; i < element->property_count; i++) {
        const PlyProperty *property = &element->properties[i];
        PlyField field = field_of(property);
        const bool is_of_models = field >= FIELD_RED && field < FIELD_CORNERS;
        const bool is_repeated_list = property->is_list && layout.present >> field & 1;
        if ((is_of_models && (!reader->options.is_model || layout.is_strip)) ||
            (property->is_list && !is_face) || is_repeated_list) {
            field = FIELD_OTHER;
        }
        layout.fields[i] = field;
        layout.types[field] = property->type;
        layout.present |= 1U << field;
    }
    return layout;
}

static bool has_fields(const PlyLayout *layout, PlyField first, PlyField last) {
    const uint32_t wanted = (2U << last) - (1U << first);
    return (layout->present & wanted) == wanted;
}

static float finite_or_zero(float value) {
    return isfinite(value) ? value : 0.0f;
}

static bool corners_read(PlyReader *reader, const PlyProperty *list) {
    Polygons *faces = &reader->contents->faces;
    uint32_t count = 0;
    bool ok = ply_index_read(&reader->cursor, list->count_type, "corner count",
                             POLYGON_MAX_CORNERS + 1, &count, reader->error) &&
              array_reserve(&faces->corners, faces->corners.count + count, reader->error);
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = ply_index_read(&reader->cursor, list->type, "vertex index",
                            reader->contents->vertices.vertex_count,
                            &faces->corners.items[faces->corners.count + i], reader->error);
    }
    reader->contents->has_lines |= count < 3;
    faces->corners.count += count < 3 ? 0 : count;
    return ok && (count < 3 || polygons_count_face(faces, count, reader->error));
}

/* Each index makes a triangle with the two before it, until -1 starts again. */
static bool strips_read(PlyReader *reader, const PlyProperty *list) {
    Polygons *faces = &reader->contents->faces;
    uint32_t count = 0, before[2] = {0}, length = 0;
    bool ok = ply_index_read(&reader->cursor, list->count_type, "list length", UINT32_MAX, &count,
                             reader->error);
    for (uint32_t i = 0; ok && i < count; i++) {
        PlyCursor ahead = reader->cursor;
        Decimal number = {0};
        if (ply_value_read(&ahead, list->type, &number, reader->error) && number.value == -1) {
            reader->cursor = ahead;
            length = 0;
            continue;
        }
        uint32_t index = 0;
        ok = ply_index_read(&reader->cursor, list->type, "vertex index",
                            reader->contents->vertices.vertex_count, &index, reader->error) &&
             (length < 2 || (array_push(&faces->corners, before[0], reader->error) &&
                             array_push(&faces->corners, before[1], reader->error) &&
                             array_push(&faces->corners, index, reader->error) &&
                             polygons_count_face(faces, 3, reader->error)));
        before[length++ % 2] = index;
    }
    return ok;
}

static bool corner_uvs_read(PlyReader *reader, const PlyProperty *list) {
    uint32_t count = 0;
    bool ok = ply_index_read(&reader->cursor, list->count_type, "list length",
                             2 * POLYGON_MAX_CORNERS + 1, &count, reader->error);
    Decimal uv[2] = {0};
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = ply_value_read(&reader->cursor, list->type, &uv[i % 2], reader->error) &&
             (i % 2 == 0 || array_push(&reader->contents->corner_uvs,
                                       vec2(uv[0].rounded, uv[1].rounded), reader->error));
    }
    return ok;
}

static bool record_read(PlyReader *reader, const PlyLayout *layout) {
    bool ok = true;
    ply_record_begin(&reader->cursor);
    for (int i = 0; ok && i < layout->element->property_count; i++) {
        const PlyProperty *property = &layout->element->properties[i];
        const PlyField field = layout->fields[i];
        if (!property->is_list) {
            ok = ply_value_read(&reader->cursor, property->type, &reader->values[field],
                                reader->error);
        } else if (field == FIELD_CORNERS) {
            ok = layout->is_strip ? strips_read(reader, property) : corners_read(reader, property);
        } else {
            ok = field == FIELD_CORNER_UVS
                     ? corner_uvs_read(reader, property)
                     : ply_property_skip(&reader->cursor, property, reader->error);
        }
    }
    reader->contents->has_spare_values |= ok && ply_record_end(&reader->cursor);
    return ok;
}

static Rgb record_colour(const PlyReader *reader, const PlyLayout *layout) {
    float channels[3];
    for (int i = 0; i < 3; i++) {
        const PlyType type = layout->types[FIELD_RED + i];
        const float white = type >= PLY_FLOAT32  ? 1.0f
                            : type == PLY_UINT16 ? UINT16_MAX
                                                 : UINT8_MAX;
        channels[i] = finite_or_zero(reader->values[FIELD_RED + i].rounded) / white;
    }
    return rgb(channels[0], channels[1], channels[2]);
}

/* Exporters write NaN for the normals of degenerate faces, so only positions must be finite. */
static inline bool vertex_store(PlyReader *reader, size_t i, const float *values) {
    Mesh *mesh = &reader->contents->vertices;
    mesh->positions[i] = vec3(values[FIELD_X], values[FIELD_Y], values[FIELD_Z]);
    if (mesh->normals) {
        mesh->normals[i] = vec3(finite_or_zero(values[FIELD_NX]), finite_or_zero(values[FIELD_NY]),
                                finite_or_zero(values[FIELD_NZ]));
    }
    if (mesh->uvs) {
        mesh->uvs[i] = vec2(finite_or_zero(values[FIELD_U]), finite_or_zero(values[FIELD_V]));
    }
    return (isfinite(values[FIELD_X]) && isfinite(values[FIELD_Y]) && isfinite(values[FIELD_Z])) ||
           MALFORMED(reader, "the position of vertex %zu is not finite", i);
}

/* The usual layout: records of one size, in which every wanted field is a native float. */
typedef struct FloatRecord {
    size_t size, offsets[FIELD_OTHER + 1];
} FloatRecord;

static bool float_record_find(const PlyCursor *cursor, const PlyLayout *layout,
                              FloatRecord *record) {
    *record = (FloatRecord){0};
    for (int i = 0; i < layout->element->property_count; i++) {
        const PlyProperty *property = &layout->element->properties[i];
        const PlyField field = layout->fields[i];
        if (property->is_list ||
            (field != FIELD_OTHER && (field >= FIELD_RED || property->type != PLY_FLOAT32))) {
            return false;
        }
        record->offsets[field] = record->size;
        record->size += ply_type_size(property->type);
    }
    return cursor->encoding == PLY_NATIVE &&
           record->size * layout->element->count <= (size_t)(cursor->end - cursor->at);
}

static bool float_vertices_read(PlyReader *reader, const FloatRecord *record) {
    for (size_t i = 0; i < reader->contents->vertices.vertex_count; i++) {
        float values[FIELD_RED];
        UNROLL
        for (int field = 0; field < FIELD_RED; field++) {
            memcpy(&values[field], reader->cursor.at + record->offsets[field], sizeof(float));
        }
        reader->cursor.at += record->size;
        if (!vertex_store(reader, i, values)) {
            return false;
        }
    }
    return true;
}

static bool vertices_allocate(PlyReader *reader, const PlyLayout *layout) {
    PlyContents *contents = reader->contents;
    Mesh *mesh = &contents->vertices;
    const size_t count = mesh->vertex_count;
    const bool is_exact =
        reader->cursor.encoding != PLY_TEXT && layout->types[FIELD_X] == PLY_FLOAT32;
    Error *error = reader->error;
    return (has_fields(layout, FIELD_X, FIELD_Z) ||
            MALFORMED(reader, "its vertices have no x, y and z")) &&
           (mesh->positions = memory_aligned(count, sizeof(Vec3), error)) &&
           (!has_fields(layout, FIELD_NX, FIELD_NZ) ||
            (mesh->normals = memory_aligned(count, sizeof(Vec3), error))) &&
           (!has_fields(layout, FIELD_U, FIELD_V) ||
            (mesh->uvs = memory_aligned(count, sizeof(Vec2), error))) &&
           (!has_fields(layout, FIELD_RED, FIELD_BLUE) ||
            (mesh->colours = memory_aligned(count, sizeof(VertexColour), error))) &&
           (!reader->options.wants_remainders || is_exact ||
            (contents->remainders = memory_aligned(count, sizeof(Vec3), error)));
}

static bool vertices_read(PlyReader *reader, const PlyLayout *layout) {
    if (!vertices_allocate(reader, layout)) {
        return false;
    }
    FloatRecord record;
    if (float_record_find(&reader->cursor, layout, &record)) {
        return float_vertices_read(reader, &record);
    }
    PlyContents *contents = reader->contents;
    for (size_t i = 0; i < layout->element->count; i++) {
        if (!record_read(reader, layout)) {
            return false;
        }
        float values[FIELD_RED];
        for (int field = 0; field < FIELD_RED; field++) {
            values[field] = reader->values[field].rounded;
        }
        if (!vertex_store(reader, i, values)) {
            return false;
        }
        if (contents->remainders) {
            contents->remainders[i] = decimals_remainder(&reader->values[FIELD_X]);
        }
        if (contents->vertices.colours) {
            contents->vertices.colours[i] = (VertexColour){record_colour(reader, layout), 1.0f};
        }
    }
    return true;
}

/* Takes the usual faces, a byte of 3 and three native indices in range, and returns how many. No
 * other polygon may have come before. */
static size_t plain_triangles_read(PlyReader *reader, size_t most) {
    const size_t face_size = 1 + 3 * sizeof(uint32_t);
    const size_t whole_faces = (size_t)(reader->cursor.end - reader->cursor.at) / face_size;
    const uint32_t limit = reader->contents->vertices.vertex_count;
    Polygons *faces = &reader->contents->faces;
    const char *at = reader->cursor.at;
    uint32_t *to = faces->corners.items + faces->corners.count;
    size_t count = 0;
    for (; count < most && count < whole_faces && *at == 3; count++, at += face_size, to += 3) {
        memcpy(to, at + 1, 3 * sizeof *to);
        if (to[0] >= limit || to[1] >= limit || to[2] >= limit) {
            break;
        }
    }
    reader->cursor.at = at;
    faces->corners.count += 3 * count;
    faces->count += count;
    return count;
}

/* Brings the arrays of faces level with the faces, after a record. */
static bool face_data_store(PlyReader *reader, const PlyLayout *layout) {
    PlyContents *contents = reader->contents;
    const Polygons *faces = &contents->faces;
    bool ok = true;
    if (has_fields(layout, FIELD_CORNER_UVS, FIELD_CORNER_UVS)) {
        while (ok && contents->corner_uvs.count < faces->corners.count) {
            ok = array_push(&contents->corner_uvs, vec2(0, 0), reader->error);
        }
        contents->corner_uvs.count = ok ? faces->corners.count : 0;
    }
    if (ok && has_fields(layout, FIELD_RED, FIELD_BLUE) &&
        contents->face_colours.count < faces->count) {
        ok = array_push(&contents->face_colours, record_colour(reader, layout), reader->error);
    }
    if (ok && has_fields(layout, FIELD_TEXTURE, FIELD_TEXTURE) &&
        contents->face_textures.count < faces->count) {
        const double number = reader->values[FIELD_TEXTURE].value;
        const bool is_known = number >= 0 && number < contents->header.texture_count;
        ok = array_push(&contents->face_textures, is_known ? (uint32_t)number : NO_INDEX,
                        reader->error);
    }
    return ok;
}

static bool faces_read(PlyReader *reader, const PlyLayout *layout) {
    const PlyElement *element = layout->element;
    Polygons *faces = &reader->contents->faces;
    if (!has_fields(layout, FIELD_CORNERS, FIELD_CORNERS)) {
        return MALFORMED(reader, "its faces have no vertex_indices");
    }
    const PlyProperty *first = &element->properties[0];
    const bool is_plain = reader->cursor.encoding == PLY_NATIVE && element->property_count == 1 &&
                          !layout->is_strip && first->count_type == PLY_UINT8 &&
                          (first->type == PLY_INT32 || first->type == PLY_UINT32);
    bool ok = array_reserve(&faces->corners, 3 * element->count, reader->error);
    for (size_t i = 0; ok && i < element->count; i++) {
        i += is_plain && faces->sizes.count == 0 ? plain_triangles_read(reader, element->count - i)
                                                 : 0;
        ok = (i == element->count ||
              (record_read(reader, layout) && face_data_store(reader, layout))) &&
             (polygons_triangle_count(faces) <= LIMIT_TRIANGLES ||
              MALFORMED(reader, "passes the limit of %d triangles", LIMIT_TRIANGLES));
    }
    return ok;
}

/* Of all the rest, only the colour of the first material is kept. */
static bool others_read(PlyReader *reader, const PlyLayout *layout) {
    PlyContents *contents = reader->contents;
    const PlyElement *element = layout->element;
    for (size_t i = 0; element->property_count > 0 && i < element->count; i++) {
        if (!record_read(reader, layout)) {
            return false;
        }
        if (i == 0 && word_is(element->name, "material") &&
            has_fields(layout, FIELD_RED, FIELD_BLUE)) {
            contents->has_material = true;
            contents->material_colour = record_colour(reader, layout);
        }
    }
    return true;
}

static const PlyElement *element_find(const PlyHeader *header, const char *name) {
    for (int i = 0; i < header->element_count; i++) {
        if (word_is(header->elements[i].name, name) && header->elements[i].count > 0) {
            return &header->elements[i];
        }
    }
    return NULL;
}

static bool element_check(PlyReader *reader, const PlyElement *element, const char *name,
                          size_t limit) {
    if (!element) {
        return MALFORMED(reader, "is no mesh: it has no %s; points have no surface to draw", name);
    }
    return element->count <= limit ||
           MALFORMED(reader, "its %s count of %zu passes the limit of %zu", name, element->count,
                     limit);
}

static bool elements_read(PlyReader *reader) {
    const PlyHeader *header = &reader->contents->header;
    const PlyElement *vertices = element_find(header, "vertex"),
                     *faces = element_find(header, "face");
    faces = faces ? faces : element_find(header, "tristrips");
    if (!element_check(reader, vertices, "vertex", LIMIT_VERTICES) ||
        !element_check(reader, faces, "face", LIMIT_TRIANGLES)) {
        return false;
    }
    reader->contents->vertices.vertex_count = (uint32_t)vertices->count;
    bool ok = true;
    for (int i = 0; ok && i < header->element_count; i++) {
        const PlyElement *element = &header->elements[i];
        const PlyLayout layout = layout_of(reader, element, element == faces);
        ok = element == vertices ? vertices_read(reader, &layout)
             : element == faces  ? faces_read(reader, &layout)
                                 : others_read(reader, &layout);
    }
    return ok && (reader->contents->faces.count > 0 ||
                  MALFORMED(reader, "has no face with three corners"));
}

PlyContents *ply_contents_read(const char *name, const void *bytes, size_t size, PlyOptions options,
                               Error *error) {
    PlyReader reader = {
        .cursor = {bytes, (const char *)bytes + size, PLY_TEXT, options.is_model, bytes},
        .options = options,
        .contents = memory_zeroed(1, sizeof(PlyContents), error),
        .error = error};
    if (!reader.contents || !ply_header_read(&reader.cursor, &reader.contents->header, error) ||
        !elements_read(&reader)) {
        error_locate(error, (Place){name, ply_cursor_line(&reader.cursor)});
        ply_contents_free(reader.contents);
        return NULL;
    }
    return reader.contents;
}

void ply_contents_free(PlyContents *contents) {
    if (!contents) {
        return;
    }
    mesh_free(&contents->vertices);
    free(contents->remainders);
    polygons_free(&contents->faces);
    array_free(&contents->corner_uvs);
    array_free(&contents->face_colours);
    array_free(&contents->face_textures);
    free(contents);
}
