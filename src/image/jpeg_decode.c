/* JPEG through libjpeg-turbo, which is quicker than stb_image and notices damage. */
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h> /* The library's header needs it first. */

#include <jpeglib.h>

#include <jerror.h>

#include "image/decoders.h"

enum {
    MAX_SCANS = 500 /* Each takes a pass over the image, and a real file has about ten. */
};

typedef struct JpegReader {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf failed;
    bool wants_values;
    Error *error;
} JpegReader;

static void fail(j_common_ptr common) {
    JpegReader *reader = common->client_data;
    char reason[JMSG_LENGTH_MAX];
    common->err->format_message(common, reason);
    error_format(reader->error,
                 common->err->msg_code == JERR_OUT_OF_MEMORY ? STATUS_SYSTEM : STATUS_BAD_INPUT,
                 "the JPEG image is damaged, or of a kind that cannot be read: %s", reason);
    longjmp(reader->failed, 1);
}

/* After these warnings the library would go on, and fill what is lost with grey. A file of one
 * Huffman scan may lack its end marker, since any other loss in it is noticed. */
static void judge_message(j_common_ptr common, int level) {
    const struct jpeg_decompress_struct *decoder = &((JpegReader *)common->client_data)->decoder;
    const bool needs_end = decoder->progressive_mode || decoder->arith_code ||
                           decoder->comps_in_scan < decoder->num_components;
    const int code = common->err->msg_code;
    if (level < 0 && ((code == JWRN_JPEG_EOF && needs_end) || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)) {
        fail(common);
    }
}

static void limit_scans(j_common_ptr common) {
    JpegReader *reader = common->client_data;
    if (reader->decoder.input_scan_number > MAX_SCANS) {
        error_format(reader->error, STATUS_BAD_INPUT,
                     "the JPEG image has more than the limit of %d scans", MAX_SCANS);
        longjmp(reader->failed, 1);
    }
}

/* Adobe's programs store how much of each ink is missing, and others how much there is. */
static void inks_to_rgba(uint8_t *pixel, int count, bool is_inverted) {
    const int flip = is_inverted ? 0 : UINT8_MAX;
    for (int x = 0; x < count; ++x, pixel += 4) {
        for (int i = 0; i < 3; ++i) {
            pixel[i] =
                (uint8_t)(((pixel[i] ^ flip) * (pixel[3] ^ flip) + UINT8_MAX / 2) / UINT8_MAX);
        }
        pixel[3] = UINT8_MAX;
    }
}

static bool read_image(JpegReader *reader, const void *bytes, size_t size, StoredImage *image) {
    struct jpeg_decompress_struct *decoder = &reader->decoder;
    if (setjmp(reader->failed)) {
        return false;
    }
    jpeg_create_decompress(decoder);
    decoder->progress = &reader->progress;
    jpeg_mem_src(decoder, bytes, size);
    (void)jpeg_read_header(decoder, TRUE);
    const int channels = decoder->num_components == 1 ? 1 : 4;
    if (decoder->out_color_space != JCS_CMYK && channels == 4) {
        decoder->out_color_space = JCS_EXT_RGBA;
    }
    if (!stored_image_describe(decoder->image_width, decoder->image_height, channels,
                               STORAGE_8_BITS, image, reader->error)) {
        return false;
    }
    if (!reader->wants_values) {
        return true;
    }
    if (!stored_image_allocate(image, reader->error)) {
        return false;
    }
    (void)jpeg_start_decompress(decoder);
    while (decoder->output_scanline < decoder->output_height) {
        uint8_t *row =
            (uint8_t *)image->values + (size_t)decoder->output_scanline * image->width * channels;
        (void)jpeg_read_scanlines(decoder, &row, 1);
        if (decoder->out_color_space == JCS_CMYK) {
            inks_to_rgba(row, image->width, decoder->saw_Adobe_marker);
        }
    }
    return true;
}

static bool jpeg_read(const void *bytes, size_t size, bool wants_values, StoredImage *image,
                      Error *error) {
    JpegReader reader = {
        .progress.progress_monitor = limit_scans, .wants_values = wants_values, .error = error};
    reader.decoder.err = jpeg_std_error(&reader.errors);
    reader.decoder.client_data = &reader;
    reader.errors.error_exit = fail;
    reader.errors.emit_message = judge_message;
    const bool ok = read_image(&reader, bytes, size, image);
    jpeg_destroy_decompress(&reader.decoder);
    return ok;
}

bool jpeg_measure(const void *bytes, size_t size, StoredImage *shape, Error *error) {
    return jpeg_read(bytes, size, false, shape, error);
}

bool jpeg_decode(const void *bytes, size_t size, StoredImage *image, Error *error) {
    return jpeg_read(bytes, size, true, image, error);
}
