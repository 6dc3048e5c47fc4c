#include "frames.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum {
    THREADS = 7 /* Whatever the cores, so that threads really race. */
};

bool frames_lack_gpu(void) {
    TesseraDeviceInfo devices[2];
    const bool lacks = tessera_list_devices(devices, COUNT_OF(devices)) < 2;
    if (lacks) {
        printf("Skipped: there is no GPU.\n");
    }
    return lacks;
}

TesseraDeviceKind frames_device(int argc, char **argv) {
    return argc > 1 && strcmp(argv[1], "cuda") == 0 ? TESSERA_DEVICE_CUDA : TESSERA_DEVICE_CPU;
}

TesseraContext *frames_context(TesseraDeviceKind device) {
    const TesseraContextDesc desc = {sizeof desc, .device = device, .threads = THREADS};
    Error error;
    TesseraContext *context = tessera_context_create(&desc, &error);
    assert_succeeds(context && tessera_context_device(context, &error), &error);
    return context;
}

const char *frames_bundled(const char *name) {
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s/scenes/%s", TESSERA_SOURCE_DIR, name);
    return path;
}

TesseraView *frames_view(TesseraContext *context, const char *path, int width, int height) {
    const TesseraLoadDesc load = {sizeof load, .for_checkpoints = true};
    const TesseraViewDesc desc = {sizeof desc, .width = width, .height = height};
    Error error;
    TesseraScene *scene = tessera_scene_load(context, path, &load, &error);
    TesseraWorld *world = scene ? tessera_world_create(scene, NULL, &error) : NULL;
    TesseraView *view = world ? tessera_view_create(world, &desc, &error) : NULL;
    assert_succeeds(view != NULL, &error);
    tessera_world_release(world);
    tessera_scene_release(scene);
    return view;
}

TesseraFrame *frames_submit(TesseraView *view, TesseraFrameDesc desc) {
    desc.size = sizeof desc;
    Error error;
    TesseraFrame *frame = tessera_frame_submit(view, &desc, &error);
    assert_succeeds(frame != NULL, &error);
    return frame;
}

Image frames_layer(TesseraFrame *frame, TesseraLayer layer) {
    TesseraPixels pixels = {0};
    Error error;
    assert_succeeds(tessera_frame_pixels(frame, layer, &pixels, &error), &error);
    return (Image){pixels.width, pixels.height, pixels.channels, pixels.values};
}

Image frames_copy(Image image) {
    Image copy;
    Error error;
    assert_succeeds(image_create(image.width, image.height, image.channels, &copy, &error), &error);
    memcpy(copy.values, image.values, sizeof(float) * image_value_count(&image));
    return copy;
}

Image frames_render(TesseraView *view, TesseraFrameDesc desc) {
    TesseraFrame *frame = frames_submit(view, desc);
    const Image image = frames_copy(frames_layer(frame, TESSERA_LAYER_COLOR));
    tessera_frame_release(frame);
    return image;
}

double frames_worst_difference(Image whole, Image part, int x, int y) {
    assert_int_equal(whole.channels, part.channels);
    const size_t row_length = (size_t)part.width * part.channels;
    double worst = 0;
    for (int row = 0; row < part.height; row++) {
        const float *expected = image_pixel(&whole, x, y + row);
        for (size_t i = 0; i < row_length; i++) {
            const double value = part.values[row * row_length + i];
            const double difference = fabs(value - expected[i]) / (fabsf(expected[i]) + 0.01);
            worst = difference > worst || isnan(difference) ? difference : worst;
        }
    }
    return worst;
}
