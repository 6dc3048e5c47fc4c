/* Images: found as materials ask for them, then decoded together, each once. */
#include "base/parallel.h"
#include "base/path.h"
#include "import/gltf/compression.h"
#include "import/gltf/data.h"
#include "import/gltf/surface.h"
#include "import/texture_source.h"

static bool image_locate(Item image, EncodedImage *encoded) {
    GltfReader *reader = image.reader;
    const char *uri = item_text(image, "uri", NULL);
    if ((uri && path_has_suffix(uri, ".ktx2")) ||
        strcmp(item_text(image, "mimeType", ""), "image/ktx2") == 0) {
        return item_fail(image, "is KTX2, which is not supported; " CONVERT_WITH, "ktxdecompress");
    }
    if (uri && !uri_is_data(uri)) {
        encoded->name = uri_path(image, uri);
        return encoded->name != NULL;
    }
    if (uri) {
        Bytes bytes = {0};
        uri_decode_data(image, uri, &bytes);
        encoded->memory = bytes.data;
        encoded->bytes = (ByteSpan){encoded->memory, bytes.size};
    } else if (item_require(image, "bufferView")) {
        buffer_view_read(item_follow(image, "bufferView", "bufferViews"), &encoded->bytes);
    }
    if (!reader->failed) {
        encoded->name = string_format(reader->error, "images[%zu]", image.index);
    }
    return reader_check(reader, encoded->name != NULL);
}

uint32_t image_enlist(Item image) {
    GltfReader *reader = image.reader;
    uint32_t *number = &reader->image_numbers[image.index];
    if (*number == 0 && reader_push(reader, &reader->images, (EncodedImage){0})) {
        *number = (uint32_t)reader->images.count;
        image_locate(image, &reader->images.items[*number - 1]);
    }
    return *number - 1;
}

typedef struct ImageDecoding {
    InputLog *inputs;
    TextureSource *sources;
    TextureFile *files;
} ImageDecoding;

static bool image_decode(void *context, size_t index, Error *error) {
    const ImageDecoding *decoding = context;
    return texture_source_decode(decoding->inputs, &decoding->sources[index],
                                 &decoding->files[index], error);
}

static void images_decode_into(GltfReader *reader, TextureFile *files) {
    const size_t count = reader->images.count;
    TextureSource *sources = reader_allocate(reader, count, sizeof *sources);
    if (!sources) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const EncodedImage *image = &reader->images.items[i];
        sources[i] = (TextureSource){
            .name = image->name, .bytes = image->bytes.data, .size = image->bytes.size};
    }
    const bool ok = texture_sources_measure(reader->inputs, sources, count, reader->error) &&
                    parallel_try(count, image_decode,
                                 &(ImageDecoding){reader->inputs, sources, files}, reader->error);
    reader_check(reader, ok || error_wrap(reader->error, ((Place){reader->path, 0})));
    texture_sources_drop(sources, count);
    free(sources);
}

/* Exporters often blend an image that is opaque, and every alpha test slows a ray. */
static void drop_opaque_alpha(Scene *scene, const TextureFile *files) {
    for (size_t i = 0; i < scene->rig->shapes.count; i++) {
        Input *alpha = &scene->rig->shapes.items[i].shape.alpha;
        if (alpha->texture != NO_INDEX &&
            !files[scene->textures.items[alpha->texture].lookup.image].has_alpha) {
            alpha->texture = NO_INDEX;
        }
    }
}

bool images_decode(GltfReader *reader) {
    Scene *scene = reader->scene;
    const size_t count = reader->images.count;
    TextureFile *files = reader_allocate(reader, count, sizeof *files);
    if (!files || !reader_check(reader, array_reserve(&scene->images, count, reader->error))) {
        free(files);
        return false;
    }
    images_decode_into(reader, files);
    for (size_t i = 0; i < count; i++) {
        scene->images.items[scene->images.count++] = files[i].image;
        reader_check(reader, reader->failed ||
                                 import_texture_warn(reader->warnings, (Place){reader->path, 0},
                                                     reader->images.items[i].name,
                                                     files[i].non_finite_count, reader->error));
    }
    drop_opaque_alpha(scene, files);
    free(files);
    return !reader->failed;
}
