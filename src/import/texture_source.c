#include "import/texture_source.h"

#include <stdatomic.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "import/import.h"

typedef struct TextureTally {
    InputLog *inputs;
    TextureSource *sources;
    _Atomic uint64_t bytes;
} TextureTally;

static bool source_measure(void *context, size_t index, Error *error) {
    TextureTally *tally = context;
    TextureSource *source = &tally->sources[index];
    if (!source->bytes && !input_log_read(tally->inputs, source->name, &source->content, error)) {
        return true;
    }
    const size_t decoded = texture_file_measure(
        source->bytes ? source->bytes : source->content.data,
        source->bytes ? source->size : source->content.size, source->is_linearized);
    if (decoded == 0) {
        texture_sources_drop(source, 1);
    }
    /* Files wait in memory for their turn, so one that is larger than its texels counts instead. */
    const uint64_t charge = MAX(decoded, source->content.size);
    return atomic_fetch_add(&tally->bytes, charge) + charge <= (uint64_t)LIMIT_TEXTURE_GIB << 30 ||
           error_set(error, STATUS_BAD_INPUT,
                     "its textures pass the limit of %d GiB when decoded; make them smaller",
                     LIMIT_TEXTURE_GIB);
}

bool texture_sources_measure(InputLog *inputs, TextureSource *sources, size_t count, Error *error) {
    TextureTally tally = {.inputs = inputs, .sources = sources};
    const bool ok = parallel_try(count, source_measure, &tally, error);
    if (!ok) {
        texture_sources_drop(sources, count);
    }
    return ok;
}

bool texture_source_decode(InputLog *inputs, TextureSource *source, TextureFile *file,
                           Error *error) {
    const Bytes content = source->content;
    const bool ok =
        source->bytes  ? texture_file_decode(source->name, source->bytes, source->size, file, error)
        : content.data ? texture_file_decode(source->name, content.data, content.size, file, error)
                       : import_texture(inputs, source->name, file, error);
    texture_sources_drop(source, 1);
    return ok;
}

void texture_sources_drop(TextureSource *sources, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free(sources[i].content.data);
        sources[i].content = (Bytes){0};
    }
}
