/* Runs a fuzzer's function once on each file named, without libFuzzer. */
#include <stdio.h>

#include "fuzz.h"

int main(int argc, char **argv) {
    fuzz_require(argc > 1);
    for (int i = 1; i < argc; i++) {
        Bytes input;
        Error error;
        fprintf(stderr, "%s\n", argv[i]);
        fuzz_require(read_anywhere(argv[i], &input, &error));
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        free(input.data);
    }
    return 0;
}
