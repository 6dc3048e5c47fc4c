/* Version 1 of the format: a Python dictionary, padded so that the floats after it are aligned. */
#include "image/npy.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SIGNATURE "\x93NUMPY"
#define TEXT_START "{'descr': '<f4', 'fortran_order': False, 'shape': ("

enum {
    LEAD_BYTES = 10, /* The signature, the version, and the text's size. */
    TEXT_BYTES = 118,
};

bool npy_has_signature(const void *bytes, size_t size) {
    return size >= LEAD_BYTES && memcmp(bytes, SIGNATURE, strlen(SIGNATURE)) == 0;
}

static bool parse_shape(const char *text, long long shape[3]) {
    if (strncmp(text, TEXT_START, strlen(TEXT_START)) != 0) {
        return false;
    }
    char *next = (char *)text + strlen(TEXT_START);
    for (int i = 0; i < 3 && *next != ')'; ++i) {
        shape[i] = strtoll(next, &next, 10);
        next += *next == ',';
    }
    return *next == ')' && (shape[2] == 1 || shape[2] == 3 || shape[2] == 4);
}

bool npy_decode(const void *bytes, size_t size, Image *image, Error *error) {
    const unsigned char *lead = bytes;
    const size_t header_size = LEAD_BYTES + lead[8] + ((size_t)lead[9] << 8);
    char text[TEXT_BYTES + 1] = {0};
    memcpy(text, lead + LEAD_BYTES, MIN(TEXT_BYTES, size - LEAD_BYTES));
    long long shape[3] = {0, 0, 1};
    if (!parse_shape(text, shape)) {
        return error_set(error, STATUS_BAD_INPUT,
                         "is damaged, or not float32 of height x width, or x 3 or 4, in C order");
    }
    if (!image_check_size(shape[1], shape[0], error)) {
        return false;
    }
    const size_t value_bytes = (size_t)(shape[0] * shape[1] * shape[2]) * sizeof(float);
    if (size < header_size + value_bytes) {
        return error_set(error, STATUS_BAD_INPUT, "the array is damaged or cut short");
    }
    if (!image_create((int)shape[1], (int)shape[0], (int)shape[2], image, error)) {
        return false;
    }
    memcpy(image->values, lead + header_size, value_bytes);
    return true;
}

void npy_encode(const Image *image, FILE *stream) {
    (void)fprintf(stream, SIGNATURE "%c%c%c%c", 1, 0, TEXT_BYTES, 0);
    int length = fprintf(stream, TEXT_START "%d, %d", image->height, image->width);
    if (image->channels > 1) {
        length += fprintf(stream, ", %d", image->channels);
    }
    (void)fprintf(stream, "%-*s\n", TEXT_BYTES - length - 1, "), }");
    (void)fwrite(image->values, sizeof(float), image_value_count(image), stream);
}
