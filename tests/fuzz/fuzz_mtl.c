#include <stdio.h>

#include "fuzz.h"
#include "support/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char MODEL[] =
        "mtllib fuzzed.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0 1 0 0\nv 1 1 1\n"
        "vt 0 0\nvt 1 1\nf 1 2 4\nusemtl a\nf 1/1 2/2 3/1\nusemtl b\nf 3 2 1\n";
    static const char *library;
    library = library ? library : scratch_path("fuzzed.mtl");
    FILE *file = fopen(library, "wb");
    fuzz_require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    fuzz_scene("model.obj", (const uint8_t *)MODEL, sizeof MODEL - 1);
    return 0;
}
