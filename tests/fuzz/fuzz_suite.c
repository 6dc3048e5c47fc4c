#include "fuzz.h"
#include "regress/suite.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Suite suite;
    Error error = {0};
    if (fuzz_verdict(suite_parse("fuzzed.json", (const char *)bytes, size, NULL, &suite, &error),
                     &error)) {
        for (size_t i = 0; i < suite.cases.count; i++) {
            const Case *item = &suite.cases.items[i];
            fuzz_require(strlen(item->name) > 0 && strlen(item->scene) > 0);
            fuzz_require(item->owner <= i);
            fuzz_require(strcmp(suite.cases.items[item->owner].reference, item->reference) == 0);
        }
    }
    suite_free(&suite);
    return 0;
}
