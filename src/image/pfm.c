#include "image/pfm.h"

#include <ctype.h>
#include <locale.h>

#include "base/memory.h"
#include "math/compat.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "floats are copied as they lie");

enum {
    HEADER_MAX_BYTES = 128
};

typedef struct PfmHeader {
    long long width, height;
    int channels;
    float scale; /* Negative for little-endian floats. */
    size_t size;
} PfmHeader;

bool pfm_has_signature(const void *bytes, size_t size) {
    const unsigned char *text = bytes;
    return size > 2 && text[0] == 'P' && toupper(text[1]) == 'F' && isspace(text[2]);
}

static float parse_scale(const char *text, char **end) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain) {
        return 0.0f;
    }
    const float scale = strtof_l(text, end, plain);
    freelocale(plain);
    return scale;
}

static bool parse_header(const void *bytes, size_t size, PfmHeader *header) {
    if (!pfm_has_signature(bytes, size)) {
        return false;
    }
    char text[HEADER_MAX_BYTES + 1] = {0};
    memcpy(text, bytes, size < HEADER_MAX_BYTES ? size : HEADER_MAX_BYTES);
    char *end = text + 2;
    header->channels = text[1] == 'F' ? 3 : 1;
    header->width = strtoll(end, &end, 10);
    header->height = strtoll(end, &end, 10);
    header->scale = parse_scale(end, &end);
    header->size = (size_t)(end - text) + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    return isspace((unsigned char)*end) && isnormal(header->scale);
}

static void decode_row(const char *bytes, size_t count, float scale, float *row) {
    memcpy(row, bytes, count * sizeof *row);
    for (size_t i = 0; scale > 0.0f && i < count; ++i) {
        row[i] = float_from_bits(__builtin_bswap32(float_bits(row[i])));
    }
    for (size_t i = 0; fabsf(scale) != 1.0f && i < count; ++i) {
        row[i] *= fabsf(scale);
    }
}

bool pfm_decode(const void *bytes, size_t size, Image *image, Error *error) {
    PfmHeader header;
    if (!parse_header(bytes, size, &header)) {
        return error_set(error, STATUS_BAD_INPUT, "the PFM header is damaged");
    }
    if (!image_check_size(header.width, header.height, error)) {
        return false;
    }
    const size_t row_values = (size_t)header.width * (size_t)header.channels;
    const size_t row_bytes = row_values * sizeof(float);
    if (size - header.size < row_bytes * (size_t)header.height) {
        return error_set(error, STATUS_BAD_INPUT, "is cut short of its %lldx%lld pixels",
                         header.width, header.height);
    }
    if (!image_create((int)header.width, (int)header.height, header.channels, image, error)) {
        return false;
    }
    const char *row = (const char *)bytes + header.size;
    for (int y = image->height - 1; y >= 0; --y, row += row_bytes) {
        decode_row(row, row_values, header.scale, image_pixel(image, 0, y));
    }
    return true;
}

bool pfm_encode(const Image *image, FILE *stream, Error *error) {
    const size_t channels = image->channels == 1 ? 1 : 3;
    float *row = memory_aligned((size_t)image->width, channels * sizeof *row, error);
    if (!row) {
        return false;
    }
    (void)fprintf(stream, "P%c\n%d %d\n-1.0\n", channels == 1 ? 'f' : 'F', image->width,
                  image->height);
    for (int y = image->height - 1; y >= 0; --y) {
        for (int x = 0; x < image->width; ++x) {
            memcpy(row + channels * x, image_pixel(image, x, y), channels * sizeof *row);
        }
        (void)fwrite(row, channels * sizeof *row, (size_t)image->width, stream);
    }
    free(row);
    return true;
}
