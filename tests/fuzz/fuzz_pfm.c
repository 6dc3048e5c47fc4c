#include "fuzz.h"
#include "image/pfm.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Image image = {0};
    Error error = {0};
    if (fuzz_verdict(pfm_decode(bytes, size, &image, &error), &error)) {
        fuzz_require(image.channels == 1 || image.channels == 3);
        fuzz_require(image.width > 0 && image.height > 0);
        fuzz_require(image_value_count(&image) * sizeof(float) < size);
        image_free(&image);
    }
    return 0;
}
