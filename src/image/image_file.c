#include "image/image_file.h"

#include "base/memory.h"
#include "base/output_file.h"
#include "base/path.h"
#include "image/exr.h"
#include "image/npy.h"
#include "image/pfm.h"
#include "image/stb_encode.h"

ImageFormat image_format_of(const char *path) {
    static const struct {
        const char *suffix;
        ImageFormat format;
    } names[] = {{".png", IMAGE_FORMAT_PNG},   {".jpg", IMAGE_FORMAT_JPEG},
                 {".jpeg", IMAGE_FORMAT_JPEG}, {".exr", IMAGE_FORMAT_EXR},
                 {".pfm", IMAGE_FORMAT_PFM},   {".npy", IMAGE_FORMAT_NPY}};
    for (size_t i = 0; i < COUNT_OF(names); ++i) {
        if (path_has_suffix(path, names[i].suffix)) {
            return names[i].format;
        }
    }
    return IMAGE_FORMAT_UNKNOWN;
}

static bool check_suffix(const char *path, Error *error) {
    return image_format_of(path) != IMAGE_FORMAT_UNKNOWN ||
           error_at(error, ((Place){path, 0}),
                    "unknown image format; end the name with .png, .jpg, .exr, .pfm or .npy");
}

bool image_file_probe(const char *path, Error *error) {
    return check_suffix(path, error) && output_file_probe(path, error);
}

static bool check_content(const char *path, const Image *image, const ImageExtras *extras,
                          Error *error) {
    const ImageKind kind = extras->kind;
    const Place place = {path, 0};
    const int channels = kind == IMAGE_KIND_DEPTH || kind == IMAGE_KIND_ID ? 1 : 3;
    if (image->channels != channels && (kind != IMAGE_KIND_COLOUR || image->channels != 4)) {
        return error_at(error, place, "this layer cannot have %d channels", image->channels);
    }
    if (extras->quality < 0 || extras->quality > 100) {
        return error_in_field(error, "quality", "a JPEG's quality is from 1 to 100, not %d",
                              extras->quality);
    }
    const ImageFormat format = image_format_of(path);
    if (kind == IMAGE_KIND_COORDINATES &&
        (format == IMAGE_FORMAT_PNG || format == IMAGE_FORMAT_JPEG)) {
        return error_at(error, place, "this layer needs floats; use EXR, NPY or PFM");
    }
    return format != IMAGE_FORMAT_JPEG || kind == IMAGE_KIND_COLOUR || kind == IMAGE_KIND_ALBEDO ||
           error_at(error, place, "JPEG would change this layer's values; use EXR, NPY or PNG");
}

static bool encode(ImageFormat format, const Image *image, const ImageExtras *extras, FILE *stream,
                   Error *error) {
    switch (format) {
    case IMAGE_FORMAT_PNG:
        return stb_encode_png(image, extras, stream, error);
    case IMAGE_FORMAT_JPEG:
        return stb_encode_jpeg(image, extras, stream, error);
    case IMAGE_FORMAT_EXR:
        return exr_encode(image, extras, stream, error);
    case IMAGE_FORMAT_PFM:
        return pfm_encode(image, stream, error);
    default:
        npy_encode(image, stream);
        return true;
    }
}

bool image_file_write(const char *path, const Image *image, const ImageExtras *extras,
                      Error *error) {
    static const ImageExtras no_extras;
    extras = extras ? extras : &no_extras;
    OutputFile file;
    if (!check_suffix(path, error) || !check_content(path, image, extras, error) ||
        !output_file_open(&file, path, error)) {
        return false;
    }
    if (!encode(image_format_of(path), image, extras, file.stream, error)) {
        output_file_discard(&file);
        return error_wrap(error, ((Place){path, 0}));
    }
    return output_file_commit(&file, error);
}
