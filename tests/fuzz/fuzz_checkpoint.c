#include "base/digest.h"
#include "film/checkpoint.h"
#include "film/host_film.h"
#include "fuzz.h"

/* Places in the header, as docs/clusters.md gives them. */
enum {
    FINGERPRINT_AT = 16,
    HEADER_DIGEST_AT = 64,
    HEADER_SIZE = 72,
};

/* Reads it for a render of the scene that it names, with as many pixels as it has room for. */
static void parse(uint8_t *bytes, size_t size) {
    const size_t film_size = size > HEADER_SIZE ? size - HEADER_SIZE : 0;
    const size_t pixels = film_size / (sizeof(FilmLight) + sizeof(FilmGuides));
    Checkpoint checkpoint = {0};
    Error error = {0};
    fuzz_require(host_film_create((Rect){0, 0, pixels ? (int)pixels : 1, 1}, true, &checkpoint.film,
                                  &error));
    if (size >= HEADER_SIZE) {
        memcpy(&checkpoint.fingerprint, bytes + FINGERPRINT_AT, sizeof checkpoint.fingerprint);
    }
    FILE *stream = fmemopen(bytes, size, "rb");
    fuzz_require(stream);
    if (fuzz_verdict(checkpoint_parse("fuzzed", stream, &checkpoint, &error), &error)) {
        fuzz_require(checkpoint.spp >= 1 && checkpoint.spp <= FILM_MAX_SPP);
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
    if (size >= HEADER_SIZE) {
        /* Again with a right checksum, which a fuzzer would never find, to reach what it guards. */
        const uint64_t digest = digest_add(0, copy, HEADER_DIGEST_AT);
        memcpy(copy + HEADER_DIGEST_AT, &digest, sizeof digest);
        parse(copy, size);
    }
    free(copy);
    return 0;
}
