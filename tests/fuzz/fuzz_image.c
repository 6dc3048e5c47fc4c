#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "image/decoders.h"
#include "image/texture_file.h"

static void check_quick_png(const uint8_t *bytes, size_t size) {
    StoredImage quick = {0};
    StoredImage usual = {0};
    Error error;
    if (png_decode_plain(bytes, size, &quick) && stb_decode(bytes, size, &usual, &error)) {
        fuzz_require(quick.width == usual.width && quick.height == usual.height);
        fuzz_require(memcmp(quick.values, usual.values, (size_t)4 * quick.width * quick.height) ==
                     0);
    }
    free(quick.values);
    free(usual.values);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    TextureFile file;
    Error error = {0};
    if (fuzz_verdict(texture_file_decode("image", bytes, size, &file, &error), &error)) {
        fuzz_require(file.image.width > 0 && file.image.height > 0);
        fuzz_require(texture_file_measure(bytes, size, true) ==
                     4 * sizeof(float) * file.image.width * file.image.height);
        fuzz_require(texture_file_linearize(&file, &error));
        const float *values = file.image.texels;
        for (size_t i = 0; i < (size_t)4 * file.image.width * file.image.height; ++i) {
            fuzz_require(isfinite(values[i]));
        }
        free((void *)values);
        check_quick_png(bytes, size);
    }
    return 0;
}
