/* Assimp takes memory for the counts that a file states before it reads the data, and accepts
 * some files that are cut off. So those are checked first. */
#include "base/path.h"
#include "import/model/model.h"
#include "import/ply_format.h"

enum {
    UTF16_FIRST_ZERO = 3 /* At the latest: after a byte order mark and a letter. */
};

static bool ply_element_skip(PlyCursor *cursor, const PlyElement *element, Error *error) {
    for (size_t i = 0; element->property_count > 0 && i < element->count; i++) {
        for (int k = 0; k < element->property_count; k++) {
            if (!ply_property_skip(cursor, &element->properties[k], error)) {
                return false;
            }
        }
    }
    return true;
}

static bool ply_check(Bytes file, Error *error) {
    PlyCursor cursor = {.at = text_skip_bom(file.data), .end = file.data + file.size};
    PlyHeader *header = memory_zeroed(1, sizeof *header, error);
    bool ok = header && ply_header_read(&cursor, header, error);
    for (int i = 0; ok && i < header->element_count; i++) {
        ok = ply_element_skip(&cursor, &header->elements[i], error);
    }
    free(header);
    return ok;
}

static bool collada_check(Bytes file, Error *error) {
    static const char ATTRIBUTE[] = " count=";
    for (const char *at = strstr(file.data, ATTRIBUTE); at; at = strstr(at + 1, ATTRIBUTE)) {
        const char *value = at + strlen(ATTRIBUTE);
        const unsigned long long count = strtoull(value + strspn(value, "\"'"), NULL, 10);
        if (count > file.size) {
            return error_set(error, STATUS_BAD_INPUT, "claims %llu values, in only %zu bytes",
                             count, file.size);
        }
    }
    return true;
}

static bool obj_check(Bytes file, Error *error) {
    return file.size <= UTF16_FIRST_ZERO || strlen(file.data) > UTF16_FIRST_ZERO ||
           error_set(error, STATUS_BAD_INPUT, "is UTF-16 or not text; save it as UTF-8");
}

/* Assimp itself checks the size of the binary form, which always holds a zero. */
static bool stl_check(Bytes file, Error *error) {
    return strlen(file.data) < file.size || strcasestr(file.data, "endsolid") ||
           error_set(error, STATUS_BAD_INPUT, "is cut off: it has no \"endsolid\"");
}

bool claims_check(const char *path, Bytes file, Error *error) {
    static const struct {
        const char *suffix;
        bool (*check)(Bytes file, Error *error);
    } CHECKS[] = {
        {".ply", ply_check}, {".dae", collada_check}, {".obj", obj_check}, {".stl", stl_check}};
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++) {
        if (path_has_suffix(path, CHECKS[i].suffix) && !CHECKS[i].check(file, error)) {
            return error_wrap(error, ((Place){path, 0}));
        }
    }
    return true;
}
