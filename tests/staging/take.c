#include "staging/take.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_SAVED = 16
};

Take take;

static void log_keep(void *user, const TesseraMessage *message) {
    (void)user;
    const size_t length = strlen(take.log);
    (void)snprintf(take.log + length, sizeof take.log - length, "%s\n", message->text);
}

int take_start(void **state) {
    const TesseraContextDesc desc = {sizeof desc, TESSERA_DEVICE_CPU, .threads = 2,
                                     .log = log_keep};
    take = (Take){0};
    take.context = tessera_context_create(&desc, &take.error);
    return take.context ? document_start(state) : 1;
}

int take_end(void **state) {
    tessera_context_release(take.context);
    tessera_scene_release(take.scene);
    tessera_sequence_release(take.sequence);
    return document_end(state);
}

void take_load(const char *path) {
    tessera_scene_release(take.scene);
    take.scene = tessera_scene_load(take.context, path, NULL, &take.error);
    assert_succeeds(take.scene != NULL, &take.error);
}

void document_set_boxes(void) {
    static const uint8_t INDICES[] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                      2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    Vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = vec3((float)(i & 1), (float)(i >> 1 & 1), (float)(i >> 2));
    }
    document_add(ATTRIBUTE "POSITION", F32, "VEC3", 8, corners);
    document_add(PRIMITIVE "indices", U8, "SCALAR", COUNT_OF(INDICES), INDICES);
    document_set("materials/0", "{'name': 'clay', 'pbrMetallicRoughness': {'metallicFactor': 0}}");
    document_set("nodes", "[{'name': 'low', 'mesh': 0, 'translation': [-1, 0, -1],"
                          "  'scale': [1, 0.5, 2]},"
                          " {'name': 'tall', 'mesh': 0, 'translation': [0.5, 0, -0.25],"
                          "  'scale': [0.5, 1.5, 0.5]}]");
}

bool take_try(TesseraWorldDesc world, TesseraViewDesc view, TesseraSequenceDesc sequence) {
    world.size = sizeof world;
    view.size = sizeof view;
    sequence.size = sizeof sequence;
    sequence.world = &world;
    sequence.view = &view;
    tessera_sequence_release(take.sequence);
    take.sequence = tessera_sequence_create(take.scene, &sequence, &take.error);
    return take.sequence != NULL;
}

void take_make(TesseraViewDesc view, TesseraSequenceDesc sequence) {
    assert_succeeds(take_try((TesseraWorldDesc){0}, view, sequence), &take.error);
}

static TesseraView *take_view(size_t view, size_t time) {
    TesseraView *handle = tessera_sequence_view(take.sequence, view, time, &take.error);
    assert_succeeds(handle != NULL, &take.error);
    return handle;
}

TesseraViewInfo take_info(size_t view, size_t time) {
    TesseraView *handle = take_view(view, time);
    const TesseraViewInfo info = *tessera_view_info(handle);
    tessera_view_release(handle);
    return info;
}

static size_t pixels_bytes(const TesseraPixels *pixels) {
    return sizeof(float) * pixels->width * pixels->height * pixels->channels;
}

TesseraPixels take_layer(size_t view, size_t time, TesseraLayer layer) {
    const TesseraFrameDesc desc = {sizeof desc, .spp = 2, .no_denoise = true,
                                   .layers = TESSERA_LAYER_BIT(layer)};
    TesseraView *handle = take_view(view, time);
    TesseraFrame *frame = tessera_frame_submit(handle, &desc, &take.error);
    TesseraPixels lent = {0};
    assert_succeeds(frame && tessera_frame_pixels(frame, layer, &lent, &take.error), &take.error);
    TesseraPixels copy = lent;
    copy.values = memory_zeroed(1, pixels_bytes(&lent), &take.error);
    if (copy.values && lent.values) {
        memcpy(copy.values, lent.values, pixels_bytes(&lent));
    }
    tessera_frame_release(frame);
    tessera_view_release(handle);
    return copy;
}

void assert_same_bits(TesseraPixels a, TesseraPixels b) {
    assert_int_equal(pixels_bytes(&a), pixels_bytes(&b));
    assert_memory_equal(a.values, b.values, pixels_bytes(&a));
    free(a.values);
    free(b.values);
}

const char *take_save_poses(TesseraPosesFormat format) {
    const char *paths[MOST_SAVED];
    for (int i = 0; i < MOST_SAVED; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "images/%d.png", i);
        paths[i] = scratch_path(name);
    }
    const TesseraPosesDesc desc = {sizeof desc, format, .image_paths = paths};
    const char *path = scratch_path("transforms.json");
    assert_succeeds(tessera_sequence_save_poses(take.sequence, path, &desc, &take.error),
                    &take.error);
    return path;
}

void point_project(const TesseraViewInfo *view, const double point[3], double seen[3]) {
    double local[3] = {0};
    for (int i = 0; i < 9; i++) {
        local[i / 3] += view->pose[i % 3][i / 3] * (point[i % 3] - view->pose[i % 3][3]);
    }
    seen[2] = -local[2];
    seen[0] = view->centre_x + view->focal_x * local[0] / seen[2];
    seen[1] = view->centre_y - view->focal_y * local[1] / seen[2];
}
