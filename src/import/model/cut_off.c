/* Tells a cut-off FBX, Collada or 3MF file, which Assimp refuses for whatever it trips on. */
#include "base/path.h"
#include "import/model/model.h"

enum {
    FBX_VERSION_AT = 23,
    FBX_RECORDS_AT = FBX_VERSION_AT + sizeof(uint32_t),
    FBX_FIRST_WIDE_VERSION = 7500, /* From here on, offsets have 64 bits. */
};

static bool holds(Bytes file, const char *mark) {
    return memmem(file.data, file.size, mark, strlen(mark)) != NULL;
}

/* A record opens with the offset of the next, and the last with 0. */
static bool binary_fbx_check(Model *model) {
    const Bytes file = model->file;
    uint32_t version = 0;
    if (file.size >= FBX_RECORDS_AT) {
        memcpy(&version, file.data + FBX_VERSION_AT, sizeof version);
    }
    const size_t width = version >= FBX_FIRST_WIDE_VERSION ? sizeof(uint64_t) : sizeof(uint32_t);
    for (uint64_t at = FBX_RECORDS_AT; at < file.size && width <= file.size - at;) {
        uint64_t next = 0;
        memcpy(&next, file.data + at, width);
        if (next <= at) {
            return true;
        }
        at = next;
    }
    return model_fail(model, "is cut off: its records go on past its %zu bytes", file.size);
}

bool assimp_check_whole(Model *model) {
    const Bytes file = model->file;
    if (path_starts_with(file.data, "Kaydara FBX Binary")) {
        return binary_fbx_check(model);
    }
    if (path_starts_with(file.data, "PK\3\4")) {
        return holds(file, "PK\5\6") ||
               model_fail(model, "is cut off: its archive has no directory");
    }
    return !path_has_suffix(model->path, ".dae") || !holds(file, "<COLLADA") ||
           holds(file, "</COLLADA") || model_fail(model, "is cut off: it has no </COLLADA>");
}
