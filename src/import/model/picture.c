/* The pictures that materials name. Models are often shared without them, so one that is missing
 * or unreadable is a warning. */
#include "base/parallel.h"
#include "import/model/model.h"
#include "import/texture_source.h"

/* A file or an embedded picture, which several names may lead to. */
typedef struct PictureSource {
    const char *name;
    const EmbeddedPicture *embedded; /* NULL for a file, whose name is its path. */
    TextureFile file;
    Error error;
    bool is_decoded;
} PictureSource;

typedef struct PictureLoader {
    Model *model;
    ARRAY(PictureSource) sources;
    TextureSource *textures; /* One for each of them. */
    /* These hold a place in `sources` plus one, 0 until it is known, or NO_INDEX for none. */
    uint32_t *source_of_name;
    ARRAY(uint32_t) source_of_file;
    const EmbeddedPicture **embedded_of_name;
} PictureLoader;

static bool source_add(PictureLoader *loader, PictureSource source, uint32_t *number) {
    *number = (uint32_t)loader->sources.count + 1;
    return array_push(&loader->sources, source, loader->model->error);
}

static bool source_find(PictureLoader *loader, uint32_t name, uint32_t *number) {
    Model *model = loader->model;
    const char *text = model->picture_names.names.items[name];
    if (loader->embedded_of_name[name]) {
        return source_add(loader,
                          (PictureSource){.name = text, .embedded = loader->embedded_of_name[name]},
                          number);
    }
    uint32_t file = NO_INDEX;
    if (!asset_find(&model->finder, word_of(text), &file, model->error)) {
        return error_wrap(model->error, ((Place){model->path, 0}));
    }
    if (file == NO_INDEX) {
        *number = NO_INDEX;
        return model_warn(model, "a texture is left out: %s: there is no such file", text);
    }
    while (loader->source_of_file.count <= file) {
        if (!array_push(&loader->source_of_file, 0, model->error)) {
            return false;
        }
    }
    uint32_t *known = &loader->source_of_file.items[file];
    const bool ok =
        *known > 0 ||
        source_add(loader, (PictureSource){.name = model->finder.paths.items[file]}, known);
    *number = *known;
    return ok;
}

static bool sources_find(PictureLoader *loader, const ModelMaterial *material) {
    static const char *const IGNORED[] = {"shininess", "displacement", "reflection"};
    Model *model = loader->model;
    bool ok = true;
    for (int kind = 0; ok && kind < MAP_KIND_COUNT; kind++) {
        if (material->maps[kind] == NO_INDEX) {
            continue;
        }
        const uint32_t name = model->maps.items[material->maps[kind]].name;
        uint32_t *number = &loader->source_of_name[name];
        ok = kind >= MAP_SHININESS
                 ? model_warn(model, "%s maps are ignored", IGNORED[kind - MAP_SHININESS])
                 : *number > 0 || source_find(loader, name, number);
    }
    return ok;
}

static bool sources_measure(PictureLoader *loader) {
    Model *model = loader->model;
    const size_t count = loader->sources.count;
    loader->textures = memory_zeroed(count, sizeof *loader->textures, model->error);
    if (!loader->textures) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        const PictureSource *source = &loader->sources.items[i];
        loader->textures[i].name = source->name;
        if (source->embedded) {
            loader->textures[i].bytes = source->embedded->bytes;
            loader->textures[i].size = source->embedded->size;
        }
    }
    return texture_sources_measure(model->options.inputs, loader->textures, count, model->error) ||
           error_wrap(model->error, ((Place){model->path, 0}));
}

static void source_decode(void *context, size_t index) {
    const PictureLoader *loader = context;
    PictureSource *source = &loader->sources.items[index];
    source->is_decoded = texture_source_decode(
        loader->model->options.inputs, &loader->textures[index], &source->file, &source->error);
}

static bool source_report(Model *model, const PictureSource *source) {
    if (source->is_decoded) {
        return import_texture_warn(model->options.warnings, (Place){model->path, 0}, source->name,
                                   source->file.non_finite_count, model->error);
    }
    if (source->error.status == STATUS_SYSTEM) {
        *model->error = source->error;
        return false;
    }
    return model_warn(model, "a texture is left out: %s", source->error.message);
}

/* The scene has room for the images. */
static bool sources_keep(PictureLoader *loader, ModelPicture *kept) {
    Model *model = loader->model;
    Scene *scene = model->scene;
    bool ok = true;
    for (size_t i = 0; i < loader->sources.count; i++) {
        const PictureSource *source = &loader->sources.items[i];
        kept[i] = (ModelPicture){.image = NO_INDEX};
        if (source->is_decoded) {
            kept[i] = (ModelPicture){(uint32_t)scene->images.count, source->file.is_linear,
                                     source->file.has_alpha};
            scene->images.items[scene->images.count++] = source->file.image;
        }
        ok = ok && source_report(model, source);
    }
    for (size_t name = 0; name < model->picture_names.names.count; name++) {
        const uint32_t number = loader->source_of_name[name];
        model->pictures[name] =
            number > 0 && number != NO_INDEX ? kept[number - 1] : (ModelPicture){.image = NO_INDEX};
    }
    return ok;
}

static bool sources_load(PictureLoader *loader) {
    Model *model = loader->model;
    for (size_t i = model->embedded.count; i-- > 0;) {
        loader->embedded_of_name[model->embedded.items[i].name] = &model->embedded.items[i];
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        if (model->materials.items[i].is_used &&
            !sources_find(loader, &model->materials.items[i])) {
            return false;
        }
    }
    const size_t count = loader->sources.count;
    ModelPicture *kept = memory_zeroed(count, sizeof *kept, model->error);
    bool ok = kept && array_reserve(&model->scene->images, count, model->error) &&
              sources_measure(loader);
    if (ok) {
        parallel_for(count, source_decode, loader);
        ok = sources_keep(loader, kept);
    }
    free(kept);
    return ok;
}

bool pictures_load(Model *model) {
    const size_t count = model->picture_names.names.count;
    PictureLoader loader = {
        .model = model,
        .source_of_name = memory_zeroed(count, sizeof *loader.source_of_name, model->error),
        .embedded_of_name = memory_zeroed(count, sizeof *loader.embedded_of_name, model->error)};
    model->pictures = memory_zeroed(count, sizeof *model->pictures, model->error);
    const bool ok = loader.source_of_name && loader.embedded_of_name && model->pictures &&
                    sources_load(&loader);
    array_free(&loader.sources);
    free(loader.textures);
    array_free(&loader.source_of_file);
    free(loader.source_of_name);
    free((void *)loader.embedded_of_name);
    return ok;
}
