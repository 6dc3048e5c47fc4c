#include "image/image.h"

#include "base/memory.h"

bool image_check_size(long long width, long long height, Error *error) {
    if (width < 1 || height < 1) {
        return error_set(error, STATUS_BAD_INPUT, "an image of %lldx%lld has no pixels", width,
                         height);
    }
    if (width > IMAGE_MAX_SIDE || height > IMAGE_MAX_SIDE || width * height > IMAGE_MAX_PIXELS) {
        return error_set(error, STATUS_BAD_INPUT,
                         "an image of %lldx%lld is past the limit of %d a side and %d pixels",
                         width, height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
    }
    return true;
}

bool image_create(int width, int height, int channels, Image *image, Error *error) {
    *image = (Image){width, height, channels, NULL};
    if (!image_check_size(width, height, error)) {
        return false;
    }
    image->values = memory_zeroed(image_value_count(image), sizeof(float), error);
    return image->values != NULL;
}

void image_free(Image *image) {
    free(image->values);
    *image = (Image){0};
}
