/* Runs Assimp, serving it files from memory, so that they are found and read as all inputs are and
 * a missing material library does not pass in silence. */
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>

#include "base/path.h"
#include "import/model/model.h"

typedef struct Server {
    Model *model;
    Bytes main_file; /* Assimp opens it several times. */
    char *missing;   /* The first name asked for in vain since a file was last found. */
    bool failed;
} Server;

typedef struct Stream {
    struct aiFile file; /* First, so that its address is the stream's. */
    const char *data;
    size_t size, position;
    char *owned;
} Stream;

static size_t stream_read(struct aiFile *file, char *buffer, size_t size, size_t count) {
    Stream *stream = (Stream *)file;
    const size_t available = size ? (stream->size - stream->position) / size : 0;
    const size_t taken = count < available ? count : available;
    if (taken > 0) {
        memcpy(buffer, stream->data + stream->position, taken * size);
        stream->position += taken * size;
    }
    return taken;
}

static size_t stream_tell(struct aiFile *file) {
    return ((Stream *)file)->position;
}

static size_t stream_size(struct aiFile *file) {
    return ((Stream *)file)->size;
}

static enum aiReturn stream_seek(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    Stream *stream = (Stream *)file;
    const size_t base = origin == aiOrigin_SET   ? 0
                        : origin == aiOrigin_CUR ? stream->position
                                                 : stream->size;
    if (base + offset > stream->size) {
        return aiReturn_FAILURE;
    }
    stream->position = base + offset;
    return aiReturn_SUCCESS;
}

/* Assimp asks for `name` with the model's folder before it. */
static bool library_read(Server *server, const char *name, Bytes *bytes) {
    Model *model = server->model;
    const size_t folder_length = (size_t)(path_name(model->path) - model->path);
    if (strncmp(name, model->path, folder_length) == 0) {
        name += folder_length;
    }
    char *path = NULL;
    server->failed = !asset_find(model->path, name, &path, model->error) ||
                     (path && !input_log_read(model->inputs, path, bytes, model->error));
    if (path) {
        free(server->missing);
        server->missing = NULL;
    } else if (!server->missing && !server->failed) {
        server->missing = string_format(model->error, "%s", name);
        server->failed = !server->missing;
    }
    free(path);
    return bytes->data != NULL;
}

static struct aiFile *stream_open(struct aiFileIO *io, const char *name, const char *mode) {
    (void)mode;
    Server *server = (Server *)io->UserData;
    const bool is_main = strcmp(name, server->model->path) == 0;
    Bytes library = {0};
    if (server->failed || (!is_main && !library_read(server, name, &library))) {
        return NULL;
    }
    Stream *stream = memory_zeroed(1, sizeof *stream, server->model->error);
    if (!stream) {
        server->failed = true;
        free(library.data);
        return NULL;
    }
    const Bytes bytes = is_main ? server->main_file : library;
    const char *start = text_skip_bom(bytes.data);
    *stream = (Stream){.file = {.ReadProc = stream_read,
                                .TellProc = stream_tell,
                                .FileSizeProc = stream_size,
                                .SeekProc = stream_seek},
                       .data = start,
                       .size = bytes.size - (size_t)(start - bytes.data),
                       .owned = library.data};
    return &stream->file;
}

static void stream_close(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    free(((Stream *)file)->owned);
    free(file);
}

static bool assimp_run(Server *server) {
    Model *model = server->model;
    struct aiFileIO io = {stream_open, stream_close, (aiUserData)server};
    model->source = aiImportFileEx(model->path, aiProcess_TransformUVCoords, &io);
    if (server->failed) {
        return false;
    }
    if (!model->source) {
        return model_fail(model, "%s", aiGetErrorString());
    }
    return !server->missing ||
           model_warn(model, "the material library \"%s\" is missing", server->missing);
}

bool source_load(Model *model) {
    Server server = {.model = model};
    if (!input_log_read(model->inputs, model->path, &server.main_file, model->error)) {
        return false;
    }
    const bool ok =
        claims_check(model->path, server.main_file, model->error) && assimp_run(&server);
    free(server.missing);
    free(server.main_file.data);
    return ok;
}
