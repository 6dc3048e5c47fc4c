#include "film/checkpoint.h"

#include <errno.h>
#include <float.h>
#include <stddef.h>
#include <string.h>

#include "base/digest.h"
#include "base/output_file.h"
#include "film/host_film.h"

#define MAGIC "TESSCKPT"
#define START_AGAIN "remove it or name another file to start again"

enum {
    CHECKPOINT_FORMAT = 1
};

/* The film's light and then its guides follow. */
typedef struct Header {
    char magic[8];
    uint32_t format;
    uint32_t spp;
    Fingerprint fingerprint;
    uint64_t pixels;
    uint64_t discarded_samples;
    double depth_scale;
    uint64_t film_digest;
    uint64_t header_digest; /* Of all that comes before it. */
} Header;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(Header) == 72 &&
                   sizeof(FilmLight) == 96 && sizeof(FilmGuides) == 56,
               "another layout needs another format, and a reader for this one");

static uint64_t header_digest(const Header *header) {
    return digest_add(0, header, offsetof(Header, header_digest));
}

static uint64_t film_digest(const Film *film) {
    const size_t pixels = host_film_pixels(film);
    const uint64_t light = digest_add(0, film->light, pixels * sizeof *film->light);
    return digest_add(light, film->guides, pixels * sizeof *film->guides);
}

bool checkpoint_write(const char *path, const Checkpoint *checkpoint, Error *error) {
    const Film *film = &checkpoint->film;
    Header header = {
        .magic = MAGIC,
        .format = CHECKPOINT_FORMAT,
        .spp = checkpoint->spp,
        .fingerprint = checkpoint->fingerprint,
        .pixels = host_film_pixels(film),
        .discarded_samples = checkpoint->discarded_samples,
        .depth_scale = checkpoint->depth_scale,
        .film_digest = film_digest(film),
    };
    header.header_digest = header_digest(&header);
    OutputFile file;
    if (!output_file_open(&file, path, error)) {
        return false;
    }
    (void)fwrite(&header, sizeof header, 1, file.stream);
    (void)fwrite(film->light, sizeof *film->light, header.pixels, file.stream);
    (void)fwrite(film->guides, sizeof *film->guides, header.pixels, file.stream);
    return output_file_commit_durably(&file, error);
}

static bool refuse(const char *why, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "%s; " START_AGAIN, why);
}

static bool read_header(FILE *stream, Header *header, Error *error) {
    const size_t size = fread(header, 1, sizeof *header, stream);
    if (size < sizeof header->magic || memcmp(header->magic, MAGIC, sizeof header->magic) != 0) {
        return refuse("this is not a tessera checkpoint", error);
    }
    if (size == sizeof *header && header->format > CHECKPOINT_FORMAT) {
        return error_set(
            error, STATUS_BAD_INPUT,
            "this checkpoint has format %u, and this version of tessera reads format %d",
            header->format, CHECKPOINT_FORMAT);
    }
    const bool is_sound = size == sizeof *header &&
                          header->header_digest == header_digest(header) && header->spp >= 1 &&
                          header->spp <= FILM_MAX_SPP && header->depth_scale >= FLT_MIN &&
                          header->depth_scale <= FLT_MAX;
    return is_sound || refuse("this checkpoint's header is damaged", error);
}

static bool check_origin(const Header *header, const Checkpoint *wanted, Error *error) {
    if (header->fingerprint.files != wanted->fingerprint.files) {
        return refuse("this checkpoint is of another scene, or the scene's files have changed",
                      error);
    }
    if (header->fingerprint.options != wanted->fingerprint.options ||
        header->pixels != host_film_pixels(&wanted->film)) {
        return refuse("this checkpoint was made with other options (resolution, crop, seed, "
                      "sampler, depth, clamp, transparency, camera or surroundings)",
                      error);
    }
    return true;
}

static bool read_film(FILE *stream, const Header *header, const Film *film, Error *error) {
    if (fread(film->light, sizeof *film->light, header->pixels, stream) != header->pixels ||
        fread(film->guides, sizeof *film->guides, header->pixels, stream) != header->pixels) {
        return refuse("this checkpoint is damaged: it is cut short", error);
    }
    return (fgetc(stream) == EOF && film_digest(film) == header->film_digest) ||
           refuse("this checkpoint is damaged: its checksum is wrong", error);
}

bool checkpoint_parse(const char *name, FILE *stream, Checkpoint *checkpoint, Error *error) {
    Header header;
    if (!read_header(stream, &header, error) || !check_origin(&header, checkpoint, error) ||
        !read_film(stream, &header, &checkpoint->film, error)) {
        if (ferror(stream)) {
            error_format(error, STATUS_SYSTEM, "cannot be read: %s", strerror(errno));
        }
        return error_wrap(error, ((Place){name, 0}));
    }
    checkpoint->spp = header.spp;
    checkpoint->depth_scale = (float)header.depth_scale;
    checkpoint->discarded_samples = header.discarded_samples;
    return true;
}

bool checkpoint_read(const char *path, Checkpoint *checkpoint, Error *error) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return errno == ENOENT ||
               error_set(error, STATUS_SYSTEM, "%s: cannot be read: %s", path, strerror(errno));
    }
    const bool parsed = checkpoint_parse(path, stream, checkpoint, error);
    (void)fclose(stream);
    return parsed;
}
