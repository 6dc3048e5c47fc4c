/* PNG through stb_image_write, with libdeflate in place of its own compressor and checksum. */
#include "image/png.h"

#include <libdeflate.h>
#include <stdlib.h>

enum {
    /* Writing counts in a render's time, and trying every filter would double it. */
    DEFLATE_LEVEL = 1,
    PNG_FILTER_UP = 2,
};

static unsigned char *deflate_rows(const unsigned char *rows, int size, int *packed_size) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!compressor) {
        return NULL;
    }
    const size_t room = libdeflate_zlib_compress_bound(compressor, (size_t)size);
    unsigned char *packed = malloc(room);
    if (packed) {
        *packed_size = (int)libdeflate_zlib_compress(compressor, rows, (size_t)size, packed, room);
    }
    libdeflate_free_compressor(compressor);
    return packed;
}

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBIW_ZLIB_COMPRESS(rows, size, packed_size, level) deflate_rows(rows, size, packed_size)
#define STBIW_CRC32(bytes, size) libdeflate_crc32(0, bytes, (size_t)(size))
#include <stb_image_write.h>

static void write_bytes(void *stream, void *bytes, int size) {
    (void)fwrite(bytes, 1, (size_t)size, stream);
}

bool png_encode(const Image *image, Display display, FILE *stream, Error *error) {
    uint8_t *codes = display_encode(image, display, error);
    if (!codes) {
        return false;
    }
    stbi_write_force_png_filter = PNG_FILTER_UP;
    const bool encoded = stbi_write_png_to_func(write_bytes, stream, image->width, image->height,
                                                image->channels, codes, 0);
    free(codes);
    return encoded || error_set(error, STATUS_SYSTEM, "out of memory");
}
