/* Writes scanline EXR files, compressing their chunks in parallel. */
#include <errno.h>
#include <openexr.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/parallel.h"
#include "image/exr_layers.h"

enum {
    ZIP_LEVEL = 1, /* Noisy floats gain little from more effort. */
    NAME_SIZE = 32,
    BATCH_CHUNKS = 64, /* Compressed together, and then written in order. */
};

typedef struct ExrChannel {
    char name[NAME_SIZE];
    const Image *image;
    int index;
} ExrChannel;

typedef struct ExrWriter {
    int descriptor;
    int write_failure; /* An errno. */
    exr_context_t context;
    exr_attr_box2i_t window;
    ARRAY(ExrChannel) channels; /* By name, as the file orders them. */
} ExrWriter;

static int64_t write_bytes(exr_const_context_t context, void *user, const void *bytes,
                           uint64_t size, uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    ExrWriter *writer = user;
    for (uint64_t done = 0; done < size;) {
        const ssize_t count = pwrite(writer->descriptor, (const char *)bytes + done, size - done,
                                     (off_t)(offset + done));
        if (count < 0) {
            writer->write_failure = errno;
            return -1;
        }
        done += (uint64_t)count;
    }
    return (int64_t)size;
}

static bool list_layer(ExrWriter *writer, const ImageLayer *layer, Error *error) {
    for (int i = 0; layer->channels[i]; ++i) {
        ExrChannel channel = {.image = layer->image, .index = i};
        (void)snprintf(channel.name, sizeof channel.name, "%s%s%c", layer->name,
                       layer->name[0] ? "." : "", layer->channels[i]);
        if (!array_push(&writer->channels, channel, error)) {
            return false;
        }
    }
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const ExrChannel *)a)->name, ((const ExrChannel *)b)->name);
}

static bool list_channels(ExrWriter *writer, const Image *image, const ImageExtras *extras,
                          Error *error) {
    /* Normals are R, G and B, and ids are Y, since many programs read no other channels. */
    const char *letters = extras->kind == IMAGE_KIND_DEPTH ? "Z"
                          : image->channels == 1           ? "Y"
                          : image->channels == 3           ? "RGB"
                                                           : "RGBA";
    bool ok = list_layer(writer, &(ImageLayer){"", letters, image}, error);
    for (size_t i = 0; ok && i < extras->layer_count; ++i) {
        ok = list_layer(writer, &extras->layers[i], error);
    }
    if (ok) {
        qsort(writer->channels.items, writer->channels.count, sizeof(ExrChannel), compare_names);
    }
    return ok;
}

static exr_result_t write_header(ExrWriter *writer, const ImageExtras *extras) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = exr_ignore_message;
    setup.user_data = writer;
    setup.write_fn = write_bytes;
    setup.zip_level = ZIP_LEVEL;
    int part = 0;
    exr_result_t failure =
        exr_start_write(&writer->context, "stream", EXR_WRITE_FILE_DIRECTLY, &setup);
    if (!failure) {
        failure = exr_add_part(writer->context, NULL, EXR_STORAGE_SCANLINE, &part);
    }
    if (!failure) {
        const ImageCrop crop = extras->crop;
        const exr_attr_box2i_t frame = {
            .max = {.x = crop.frame_width - 1, .y = crop.frame_height - 1}};
        failure = exr_initialize_required_attr(
            writer->context, part, crop.frame_width ? &frame : &writer->window, &writer->window,
            1.0f, &(exr_attr_v2f_t){.x = 0.0f}, 1.0f, EXR_LINEORDER_INCREASING_Y,
            EXR_COMPRESSION_ZIP);
    }
    for (size_t i = 0; !failure && i < writer->channels.count; ++i) {
        failure = exr_add_channel(writer->context, part, writer->channels.items[i].name,
                                  EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    }
    if (!failure && extras->note) {
        failure = exr_attr_set_string(writer->context, part, EXR_NOTE_ATTRIBUTE, extras->note);
    }
    return failure ? failure : exr_write_header(writer->context);
}

/* Stands in for the stages that `write_chunks` carries out in order. */
static exr_result_t skip_stage(exr_encode_pipeline_t *encoder) {
    (void)encoder;
    return EXR_ERR_SUCCESS;
}

static exr_result_t compress_chunk(const ExrWriter *writer, int y, exr_encode_pipeline_t *encoder) {
    exr_chunk_info_t chunk;
    exr_result_t failure = exr_write_scanline_chunk_info(writer->context, 0, y, &chunk);
    if (!failure) {
        failure = exr_encoding_initialize(writer->context, 0, &chunk, encoder);
    }
    if (failure) {
        return failure;
    }
    for (int i = 0; i < encoder->channel_count; ++i) {
        const ExrChannel *source = &writer->channels.items[i];
        exr_coding_channel_info_t *channel = &encoder->channels[i];
        channel->encode_from_ptr =
            (const uint8_t *)(image_pixel(source->image, 0, y - writer->window.min.y) +
                              source->index);
        channel->user_pixel_stride = source->image->channels * (int)sizeof(float);
        channel->user_line_stride = source->image->width * channel->user_pixel_stride;
    }
    failure = exr_encoding_choose_default_routines(writer->context, 0, encoder);
    encoder->yield_until_ready_fn = encoder->write_fn = skip_stage;
    return failure ? failure : exr_encoding_run(writer->context, 0, encoder);
}

typedef struct ChunkBatch {
    const ExrWriter *writer;
    int top, chunk_rows;
    exr_encode_pipeline_t encoders[BATCH_CHUNKS];
    exr_result_t failures[BATCH_CHUNKS];
} ChunkBatch;

static void compress_in_batch(void *context, size_t index) {
    ChunkBatch *batch = context;
    batch->encoders[index] = (exr_encode_pipeline_t)EXR_ENCODE_PIPELINE_INITIALIZER;
    batch->failures[index] = compress_chunk(
        batch->writer, batch->top + (int)index * batch->chunk_rows, &batch->encoders[index]);
}

static exr_result_t write_chunks(const ExrWriter *writer) {
    ChunkBatch batch = {.writer = writer, .top = writer->window.min.y};
    exr_result_t failure = exr_get_scanlines_per_chunk(writer->context, 0, &batch.chunk_rows);
    while (!failure && batch.top <= writer->window.max.y) {
        const int count =
            MIN(BATCH_CHUNKS, (writer->window.max.y - batch.top) / batch.chunk_rows + 1);
        parallel_for((size_t)count, compress_in_batch, &batch);
        for (int i = 0; i < count; ++i, batch.top += batch.chunk_rows) {
            exr_encode_pipeline_t *encoder = &batch.encoders[i];
            failure = failure ? failure : batch.failures[i];
            if (!failure) {
                failure =
                    exr_write_scanline_chunk(writer->context, 0, batch.top,
                                             encoder->compressed_buffer, encoder->compressed_bytes);
            }
            (void)exr_encoding_destroy(writer->context, encoder); /* Only frees memory. */
        }
    }
    return failure;
}

static bool write_file(ExrWriter *writer, const ImageExtras *extras, Error *error) {
    exr_result_t failure = write_header(writer, extras);
    if (!failure) {
        failure = write_chunks(writer);
    }
    const exr_result_t finished = exr_finish(&writer->context);
    if (!failure && !finished) {
        return true;
    }
    return error_set(error, STATUS_SYSTEM, "cannot be written: %s",
                     writer->write_failure
                         ? strerror(writer->write_failure)
                         : exr_get_default_error_message(failure ? failure : finished));
}

bool exr_encode(const Image *image, const ImageExtras *extras, FILE *stream, Error *error) {
    const ImageCrop crop = extras->crop;
    ExrWriter writer = {
        .descriptor = fileno(stream),
        .window = {{.x = crop.x, .y = crop.y},
                   {.x = crop.x + image->width - 1, .y = crop.y + image->height - 1}},
    };
    const bool ok =
        list_channels(&writer, image, extras, error) && write_file(&writer, extras, error);
    array_free(&writer.channels);
    return ok;
}
