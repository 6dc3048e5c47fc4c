/* Images: found as materials ask for them, then decoded together, each once. */
#include "image/texture_file.h"
#include "import/gltf/data.h"
#include "import/gltf/surface.h"

static bool image_locate(Item image, EncodedImage *encoded) {
    Reader *reader = image.reader;
    const char *uri = item_text(image, "uri", NULL);
    if (uri && !uri_is_data(uri)) {
        encoded->name = uri_path(image, uri);
        return encoded->name != NULL;
    }
    if (uri) {
        Bytes bytes = {0};
        uri_decode_data(image, uri, &bytes);
        encoded->memory = bytes.data;
        encoded->bytes = (Span){encoded->memory, bytes.size};
    } else if (item_require(image, "bufferView")) {
        buffer_view_read(item_follow(image, "bufferView", "bufferViews"), &encoded->bytes);
    }
    if (!reader->failed) {
        encoded->name = string_format(reader->error, "images[%zu]", image.index);
    }
    return reader_check(reader, encoded->name != NULL);
}

uint32_t image_enlist(Item image) {
    Reader *reader = image.reader;
    uint32_t *number = &reader->image_numbers[image.index];
    if (*number == 0 && reader_push(reader, &reader->images, (EncodedImage){0})) {
        *number = (uint32_t)reader->images.count;
        image_locate(image, &reader->images.items[*number - 1]);
    }
    return *number - 1;
}

typedef struct Decoding {
    TextureFile file;
    Error error;
    bool succeeded;
} Decoding;

static void image_decode(InputLog *inputs, const EncodedImage *encoded, Decoding *decoding) {
    const Span bytes = encoded->bytes;
    decoding->succeeded =
        bytes.data ? texture_file_decode(encoded->name, bytes.data, bytes.size, &decoding->file,
                                         &decoding->error)
                   : import_texture(inputs, encoded->name, &decoding->file, &decoding->error);
}

/* Exporters often blend an image that is opaque, and every alpha test slows a ray. */
static void drop_opaque_alpha(Scene *scene, const Decoding *decodings) {
    for (size_t i = 0; i < scene->shapes.count; i++) {
        Input *alpha = &scene->shapes.items[i].alpha;
        if (alpha->texture != NO_INDEX &&
            !decodings[scene->textures.items[alpha->texture].lookup.image].file.has_alpha) {
            alpha->texture = NO_INDEX;
        }
    }
}

bool images_decode(Reader *reader) {
    Scene *scene = reader->scene;
    const size_t count = reader->images.count;
    Decoding *decodings = reader_allocate(reader, count, sizeof *decodings);
    if (!decodings || !reader_check(reader, array_reserve(&scene->images, count, reader->error))) {
        free(decodings);
        return false;
    }
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        image_decode(reader->inputs, &reader->images.items[i], &decodings[i]);
    }
    for (size_t i = 0; i < count; i++) {
        scene->images.items[scene->images.count++] = decodings[i].file.image;
        if (!decodings[i].succeeded && !reader->failed) {
            *reader->error = decodings[i].error;
            reader_check(reader, error_wrap(reader->error, ((Place){reader->path, 0})));
        }
    }
    drop_opaque_alpha(scene, decodings);
    free(decodings);
    return !reader->failed;
}
