/* A finished frame's layers: in memory, as a screen shows them, and as files. */
#include "api/frame.h"

#include "api/call.h"
#include "film/layers.h"
#include "image/image_file.h"

enum {
    DISPLAY_CHANNELS = 4,
    BEST_QUALITY = 100,
};

static bool fetch(TesseraFrame *frame, Error *error) {
    pthread_mutex_lock(&frame->fetch_lock);
    const bool fetched = frame_state_fetch_layers(&frame->task.state, error);
    pthread_mutex_unlock(&frame->fetch_lock);
    return fetched;
}

static bool find_layer(TesseraFrame *frame, TesseraLayer layer, bool on_host, Image *image,
                       Error *error) {
    const FrameJob *job = &frame->task.job;
    if (!tessera_layer_name(layer)) {
        return error_in_field(error, "layer", "there is no layer %d", (int)layer);
    }
    const int channels = frame_job_layer_channels(job, layer);
    if (channels == 0) {
        return error_in_field(error, "layers", "the frame was not asked for its %s layer",
                              layer_table[layer].name);
    }
    if (frame->task.cluster.rank > 0) {
        return error_in_field(error, "cluster", "only rank 0 has the picture");
    }
    if (!frame_wait(frame, error) || (on_host && !fetch(frame, error))) {
        return false;
    }
    *image = (Image){job->crop.width, job->crop.height, channels,
                     frame_state_layer(&frame->task.state, layer, on_host)};
    return true;
}

static bool lend(TesseraFrame *frame, TesseraLayer layer, bool on_host, TesseraPixels *pixels,
                 TesseraError *error) {
    ApiCall call = api_enter(frame->view->context, error);
    Image image;
    const bool found = find_layer(frame, layer, on_host, &image, &call.error);
    if (found) {
        const Device *device = frame->task.state.device;
        *pixels = (TesseraPixels){image.width, image.height, image.channels, image.values,
                                  on_host || device_is_host(device) ? -1 : device->info.index};
    }
    return api_leave(&call, found);
}

bool tessera_frame_pixels(TesseraFrame *frame, TesseraLayer layer, TesseraPixels *pixels,
                          TesseraError *error) {
    return lend(frame, layer, true, pixels, error);
}

bool tessera_frame_device_pixels(TesseraFrame *frame, TesseraLayer layer, TesseraPixels *pixels,
                                 TesseraError *error) {
    return lend(frame, layer, false, pixels, error);
}

static bool display(TesseraFrame *frame, uint8_t *rgba, size_t count, Error *error) {
    const size_t needed = DISPLAY_CHANNELS * rect_pixels(frame->task.job.crop);
    if (!rgba || count < needed) {
        return error_set(error, STATUS_BAD_INPUT, "the picture needs room for %zu bytes", needed);
    }
    Image colour;
    if (!find_layer(frame, TESSERA_LAYER_COLOR, true, &colour, error)) {
        return false;
    }
    display_encode_into(&colour, frame->display, DISPLAY_CHANNELS, rgba);
    return true;
}

bool tessera_frame_display(TesseraFrame *frame, uint8_t *rgba, size_t count, TesseraError *error) {
    ApiCall call = api_enter(frame->view->context, error);
    return api_leave(&call, display(frame, rgba, count, &call.error));
}

/* The layers that go beside the colour in an EXR file. */
typedef struct GuideLayers {
    Image images[TESSERA_LAYER_COUNT];
    ImageLayer layers[TESSERA_LAYER_COUNT];
    size_t count;
} GuideLayers;

static bool find_guides(TesseraFrame *frame, GuideLayers *guides, Error *error) {
    for (TesseraLayer layer = 0; layer < TESSERA_LAYER_COUNT; layer++) {
        const LayerRow *row = &layer_table[layer];
        const bool is_of_gbuffer = row->source == LAYER_FROM_FIRST_SURFACE;
        if (!row->guide_name || (is_of_gbuffer && !frame->task.job.has_gbuffer)) {
            continue;
        }
        if (!find_layer(frame, layer, true, &guides->images[layer], error)) {
            return false;
        }
        guides->layers[guides->count++] =
            (ImageLayer){row->guide_name, row->channels, &guides->images[layer]};
    }
    return true;
}

static bool save(TesseraFrame *frame, const char *path, const TesseraSaveDesc *given,
                 Error *error) {
    TesseraSaveDesc desc;
    if (!api_read_desc(given, &desc, error)) {
        return false;
    }
    if (!path) {
        return error_set(error, STATUS_BAD_INPUT, "a frame needs a path to be saved to");
    }
    if (desc.quality < 0 || desc.quality > BEST_QUALITY) {
        return error_in_field(error, "quality", "quality is %d, and must be from 1 to %d",
                              desc.quality, BEST_QUALITY);
    }
    const FrameJob *job = &frame->task.job;
    Image image;
    GuideLayers guides = {.count = 0};
    const bool has_guides = (desc.with_guides || job->has_gbuffer) &&
                            desc.layer == TESSERA_LAYER_COLOR &&
                            image_format_of(path) == IMAGE_FORMAT_EXR;
    if (!find_layer(frame, desc.layer, true, &image, error) ||
        (has_guides && !find_guides(frame, &guides, error))) {
        return false;
    }
    const ImageExtras extras = {.kind = layer_table[desc.layer].kind,
                                .display = frame->display,
                                .quality = desc.quality,
                                .crop = {job->crop.x, job->crop.y, job->width, job->height},
                                .layers = guides.layers,
                                .layer_count = guides.count};
    return image_file_write(path, &image, &extras, error);
}

bool tessera_frame_save(TesseraFrame *frame, const char *path, const TesseraSaveDesc *desc,
                        TesseraError *error) {
    ApiCall call = api_enter(frame->view->context, error);
    return api_leave(&call, save(frame, path, desc, &call.error));
}
