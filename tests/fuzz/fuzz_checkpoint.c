#include "base/digest.h"
#include "film/checkpoint.h"
#include "film/host_film.h"
#include "fuzz.h"

/* Places in the header, as docs/clusters.md gives them. */
enum {
    FINGERPRINT_AT = 16,
    FORMAT_AT = 8,
    FORMAT_1_HEADER = 72,
    FORMAT_2_HEADER = 88,
};

/* With the digest that ends it. */
static size_t header_size(const uint8_t *bytes, size_t size) {
    return size > FORMAT_AT && bytes[FORMAT_AT] > 1 ? FORMAT_2_HEADER : FORMAT_1_HEADER;
}

/* Reads it for a render of the scene that it names, with as many pixels as it has room for. */
static void parse(uint8_t *bytes, size_t size) {
    const size_t header = header_size(bytes, size);
    const size_t film_size = size > header ? size - header : 0;
    const size_t pixels = film_size / (sizeof(FilmLight) + sizeof(FilmGuides));
    Checkpoint checkpoint = {0};
    Error error = {0};
    fuzz_require(host_film_create((Rect){0, 0, pixels ? (int)pixels : 1, 1}, FILM_GUIDES,
                                  &checkpoint.film, &error));
    if (size >= header) {
        uint64_t digests[2];
        memcpy(digests, bytes + FINGERPRINT_AT, sizeof digests);
        checkpoint.fingerprint = (Fingerprint){digests[0], digests[1], digests[0]};
    }
    FILE *stream = fmemopen(bytes, size, "rb");
    fuzz_require(stream);
    if (fuzz_verdict(checkpoint_parse("fuzzed", stream, &checkpoint, &error), &error)) {
        fuzz_require(checkpoint.spp >= 1 && checkpoint.spp <= FILM_MAX_SPP);
        fuzz_require(isnormal(checkpoint.light_unit) && checkpoint.light_unit > 0.0f);
        fuzz_require(isnormal(checkpoint.depth_scale) && checkpoint.depth_scale > 0.0f);
    }
    fuzz_require(fclose(stream) == 0);
    host_film_free(&checkpoint.film);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    uint8_t *copy = malloc(size + 1);
    fuzz_require(copy);
    memcpy(copy, bytes, size);
    parse(copy, size);
    const size_t digest_at = header_size(bytes, size) - sizeof(uint64_t);
    if (size >= header_size(bytes, size)) {
        /* Again with a right checksum, which a fuzzer would never find, to reach what it guards. */
        const uint64_t digest = digest_add(0, copy, digest_at);
        memcpy(copy + digest_at, &digest, sizeof digest);
        parse(copy, size);
    }
    free(copy);
    return 0;
}
