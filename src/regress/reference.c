#include "regress/reference.h"

#include <string.h>

#include "base/input_file.h"
#include "image/exr.h"

#define VARIANCE_LAYER "variance"

enum {
    NOTE_SIZE = 128
};

bool reference_write(const char *path, const Rendition *rendition, Error *error) {
    const Moments *moments = &rendition->moments;
    char note[NOTE_SIZE];
    (void)snprintf(
        note, sizeof note,
        "{\"format\": 1, \"runs\": %d, \"spp\": %u, \"device\": \"%s\", \"scaled_film\": true}",
        moments->runs, moments->spp, rendition_device_name(rendition->device.kind));
    const ImageLayer variance = {VARIANCE_LAYER, moments->mean.channels == 4 ? "RGBA" : "RGB",
                                 &moments->variance};
    const ImageExtras extras = {.layers = &variance,
                                .layer_count = moments->runs > 1,
                                .note = note,
                                .crop = rendition->crop,
                                .display = rendition->display};
    return image_file_write(path, &moments->mean, &extras, error);
}

/* An image that another program made has no note, and is taken as one run. */
static bool read_note(Bytes bytes, Reference *reference, Error *error) {
    char *text = exr_decode_note(bytes.data, bytes.size, error);
    if (!text) {
        return false;
    }
    json_t *note = json_loads(text, 0, NULL);
    int format = 0;
    int spp = 0;
    const char *device = "";
    const bool ok = *text == '\0' ||
                    (json_unpack(note, "{si si si ss}", "format", &format, "runs",
                                 &reference->moments.runs, "spp", &spp, "device", &device) == 0 &&
                     format == 1 && spp > 0);
    reference->moments.spp = (uint32_t)spp;
    reference->made_on = strcmp(device, "cpu") == 0    ? TESSERA_DEVICE_CPU
                         : strcmp(device, "cuda") == 0 ? TESSERA_DEVICE_CUDA
                                                       : TESSERA_DEVICE_AUTO;
    reference->moments.rounding =
        json_is_true(json_object_get(note, "scaled_film")) ? 0.0 : FILM_STEP;
    json_decref(note);
    free(text);
    return ok || error_set(error, STATUS_BAD_INPUT,
                           "is a damaged reference, or one of a format later than 1");
}

static bool moments_are_sound(const Moments *moments) {
    bool sound =
        moments->mean.channels >= 3 && moments->mean.channels == moments->variance.channels;
    for (size_t i = 0; sound && i < image_value_count(&moments->mean); ++i) {
        const float variance = moments->variance.values[i];
        sound = isfinite(moments->mean.values[i]) && isfinite(variance) && variance >= 0.0f;
    }
    return sound;
}

static bool read_moments(Bytes bytes, Moments *moments, Error *error) {
    if (moments->runs < CASE_MIN_RUNS) {
        return error_set(error, STATUS_BAD_INPUT,
                         "is one render, not a statistical reference; make it again with --update");
    }
    ExrPicture mean;
    ExrPicture variance = {0};
    const bool ok = exr_decode(bytes.data, bytes.size, NULL, &mean, error) &&
                    exr_decode(bytes.data, bytes.size, VARIANCE_LAYER, &variance, error);
    moments->mean = mean.image;
    moments->variance = variance.image;
    return ok && (moments_are_sound(moments) ||
                  error_set(error, STATUS_BAD_INPUT, "its mean or variance is damaged"));
}

static bool decode(const char *path, Bytes bytes, CaseKind kind, Reference *reference,
                   Error *error) {
    const Place place = {path, 0};
    if (exr_has_signature(bytes.data, bytes.size) && !read_note(bytes, reference, error)) {
        return error_wrap(error, place);
    }
    if (kind != CASE_STATISTICAL) {
        return stored_image_decode(path, bytes.data, bytes.size, &reference->image, error);
    }
    if (!exr_has_signature(bytes.data, bytes.size)) {
        return error_at(error, place, "is not an EXR image");
    }
    return read_moments(bytes, &reference->moments, error) || error_wrap(error, place);
}

bool reference_read(const char *path, CaseKind kind, Reference *reference, Error *error) {
    *reference = (Reference){0};
    Bytes bytes;
    if (!input_file_read(path, &bytes, error)) {
        return false;
    }
    const bool ok = decode(path, bytes, kind, reference, error);
    free(bytes.data);
    return ok;
}

void reference_free(Reference *reference) {
    free(reference->image.values);
    moments_free(&reference->moments);
}
