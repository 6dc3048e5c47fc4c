#include "image/pictures.h"

#include "support/support.h"

static Image picture_blank(int width, int height, int channels) {
    Image image;
    Error error;
    assert_succeeds(image_create(width, height, channels, &image, &error), &error);
    return image;
}

Image picture_flat(int width, int height, Rgb colour) {
    Image image = picture_blank(width, height, 4);
    picture_paint(&image, (Rect){0, 0, width, height}, colour);
    return image;
}

Image picture_random(int width, int height, int channels, uint64_t seed) {
    Image image = picture_blank(width, height, channels);
    for (size_t i = 0; i < image_value_count(&image); ++i) {
        image.values[i] = random_float(&seed);
    }
    return image;
}

void picture_paint(Image *image, Rect area, Rgb colour) {
    const float rgba[4] = {colour.r, colour.g, colour.b, 1.0f};
    for (int y = area.y; y < area.y + area.height; ++y) {
        for (int x = area.x; x < area.x + area.width; ++x) {
            memcpy(image_pixel(image, x, y), rgba, sizeof rgba);
        }
    }
}

Difference picture_difference(const Image *image, const Image *reference, TesseraRange range) {
    const StoredImage sides[2] = {stored_image_of(image), stored_image_of(reference)};
    Difference difference;
    Error error;
    assert_succeeds(difference_measure(&sides[0], &sides[1], range, &difference, &error), &error);
    return difference;
}
