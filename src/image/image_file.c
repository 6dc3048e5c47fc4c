#include "image/image_file.h"

#include "base/output_file.h"
#include "base/path.h"
#include "image/exr.h"
#include "image/pfm.h"
#include "image/png.h"

ImageFormat image_format_of(const char *path) {
    return path_has_suffix(path, ".png")   ? IMAGE_FORMAT_PNG
           : path_has_suffix(path, ".exr") ? IMAGE_FORMAT_EXR
           : path_has_suffix(path, ".pfm") ? IMAGE_FORMAT_PFM
                                           : IMAGE_FORMAT_UNKNOWN;
}

static bool check_suffix(const char *path, Error *error) {
    return image_format_of(path) != IMAGE_FORMAT_UNKNOWN ||
           error_set(error, STATUS_BAD_INPUT,
                     "%s: unknown image format; end the name with .png, .exr or .pfm", path);
}

bool image_file_probe(const char *path, Error *error) {
    return check_suffix(path, error) && output_file_probe(path, error);
}

static bool encode(ImageFormat format, const Image *image, const ImageExtras *extras, FILE *stream,
                   Error *error) {
    return format == IMAGE_FORMAT_PNG   ? png_encode(image, extras->display, stream, error)
           : format == IMAGE_FORMAT_EXR ? exr_encode(image, extras, stream, error)
                                        : pfm_encode(image, stream, error);
}

bool image_file_write(const char *path, const Image *image, const ImageExtras *extras,
                      Error *error) {
    static const ImageExtras no_extras;
    OutputFile file;
    if (!check_suffix(path, error) || !output_file_open(&file, path, error)) {
        return false;
    }
    if (!encode(image_format_of(path), image, extras ? extras : &no_extras, file.stream, error)) {
        output_file_discard(&file);
        return error_wrap(error, ((Place){path, 0}));
    }
    return output_file_commit(&file, error);
}
