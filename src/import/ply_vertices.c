#include "import/ply_vertices.h"

typedef enum Field {
    FIELD_X,
    FIELD_Y,
    FIELD_Z,
    FIELD_NX,
    FIELD_NY,
    FIELD_NZ,
    FIELD_U,
    FIELD_V,
    FIELD_OTHER,
} Field;

static Field field_of(const PlyProperty *property) {
    static const char *const names[FIELD_OTHER][4] = {{"x"},
                                                      {"y"},
                                                      {"z"},
                                                      {"nx", "normal_x"},
                                                      {"ny", "normal_y"},
                                                      {"nz", "normal_z"},
                                                      {"u", "s", "texture_u", "texture_s"},
                                                      {"v", "t", "texture_v", "texture_t"}};
    for (int field = 0; field < FIELD_OTHER && !property->is_list; field++) {
        for (size_t i = 0; i < COUNT_OF(names[0]) && names[field][i]; i++) {
            if (ply_word_is(property->name, names[field][i])) {
                return (Field)field;
            }
        }
    }
    return FIELD_OTHER;
}

static bool has_fields(const PlyElement *vertices, Field first, Field last) {
    uint32_t present = 0;
    for (int i = 0; i < vertices->property_count; i++) {
        present |= 1U << field_of(&vertices->properties[i]);
    }
    const uint32_t wanted = (2U << last) - (1U << first);
    return (present & wanted) == wanted;
}

bool ply_vertices_allocate(const PlyElement *vertices, Mesh *mesh, Error *error) {
    if (!has_fields(vertices, FIELD_X, FIELD_Z)) {
        return error_set(error, STATUS_BAD_INPUT, "its vertices have no x, y and z");
    }
    mesh->vertex_count = (uint32_t)vertices->count;
    return (mesh->positions = memory_aligned(vertices->count, sizeof(Vec3), error)) &&
           (!has_fields(vertices, FIELD_NX, FIELD_NZ) ||
            (mesh->normals = memory_aligned(vertices->count, sizeof(Vec3), error))) &&
           (!has_fields(vertices, FIELD_U, FIELD_V) ||
            (mesh->uvs = memory_aligned(vertices->count, sizeof(Vec2), error)));
}

static float finite_or_zero(float value) {
    return isfinite(value) ? value : 0.0f;
}

/* Exporters write NaN for the normals of degenerate faces, so only positions must be finite. */
static inline bool store_vertex(Mesh *mesh, size_t i, const float *values, Error *error) {
    mesh->positions[i] = vec3(values[FIELD_X], values[FIELD_Y], values[FIELD_Z]);
    if (mesh->normals) {
        mesh->normals[i] = vec3(finite_or_zero(values[FIELD_NX]), finite_or_zero(values[FIELD_NY]),
                                finite_or_zero(values[FIELD_NZ]));
    }
    if (mesh->uvs) {
        mesh->uvs[i] = vec2(finite_or_zero(values[FIELD_U]), finite_or_zero(values[FIELD_V]));
    }
    return (isfinite(values[FIELD_X]) && isfinite(values[FIELD_Y]) && isfinite(values[FIELD_Z])) ||
           error_set(error, STATUS_BAD_INPUT, "the position of vertex %zu is not finite", i);
}

/* The usual layout: records of one size, in which every wanted field is a native float. */
typedef struct FloatRecord {
    size_t size, offsets[FIELD_OTHER + 1];
} FloatRecord;

static bool float_record_find(const PlyCursor *cursor, const PlyElement *vertices,
                              FloatRecord *record) {
    *record = (FloatRecord){0};
    for (int i = 0; i < vertices->property_count; i++) {
        const PlyProperty *property = &vertices->properties[i];
        const Field field = field_of(property);
        if (property->is_list || (field != FIELD_OTHER && property->type != PLY_FLOAT32)) {
            return false;
        }
        record->offsets[field] = record->size;
        record->size += ply_type_size(property->type);
    }
    return cursor->encoding == PLY_NATIVE &&
           record->size * vertices->count <= (size_t)(cursor->end - cursor->at);
}

static bool read_float_vertices(PlyCursor *cursor, const FloatRecord *record, Mesh *mesh,
                                Error *error) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        float values[FIELD_OTHER];
        UNROLL
        for (int field = 0; field < FIELD_OTHER; field++) {
            memcpy(&values[field], cursor->at + record->offsets[field], sizeof(float));
        }
        cursor->at += record->size;
        if (!store_vertex(mesh, i, values, error)) {
            return false;
        }
    }
    return true;
}

bool ply_vertices_read(PlyCursor *cursor, const PlyElement *vertices, Mesh *mesh, Error *error) {
    FloatRecord record;
    if (float_record_find(cursor, vertices, &record)) {
        return read_float_vertices(cursor, &record, mesh, error);
    }
    Field fields[PLY_MAX_PROPERTIES] = {0};
    for (int j = 0; j < vertices->property_count; j++) {
        fields[j] = field_of(&vertices->properties[j]);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < vertices->count; i++) {
        float values[FIELD_OTHER + 1] = {0};
        for (int j = 0; ok && j < vertices->property_count; j++) {
            const PlyProperty *property = &vertices->properties[j];
            double value = 0;
            ok = property->is_list ? ply_property_skip(cursor, property, error)
                                   : ply_value_read(cursor, property->type, &value, error);
            values[fields[j]] = (float)value;
        }
        ok = ok && store_vertex(mesh, i, values, error);
    }
    return ok;
}
