#include "base/input_digest.h"

#include <pthread.h>
#include <string.h>

#include "base/digest.h"
#include "base/memory.h"
#include "base/path.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ARRAY(uint64_t) digests;
static bool is_recording;

void input_digest_begin(void) {
    is_recording = true;
}

bool input_digest_note(const char *path, const void *bytes, size_t size, Error *error) {
    if (!is_recording) {
        return true;
    }
    const uint64_t content = digest_add(0, bytes, size);
    const char *name = path_name(path);
    pthread_mutex_lock(&lock);
    const uint64_t digest = digests.count == 0 ? content : digest_add(content, name, strlen(name));
    const bool is_repeat_of_first = digests.count > 0 && content == digests.items[0];
    const bool noted = is_repeat_of_first || array_push(&digests, digest, error);
    pthread_mutex_unlock(&lock);
    return noted;
}

static int compare_digests(const void *a, const void *b) {
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

uint64_t input_digest_end(void) {
    is_recording = false;
    if (digests.count > 0) {
        qsort(digests.items, digests.count, sizeof *digests.items, compare_digests);
    }
    uint64_t all = 0;
    for (size_t i = 0; i < digests.count; i++) {
        if (i == 0 || digests.items[i] != digests.items[i - 1]) {
            all = digest_add(all, &digests.items[i], sizeof *digests.items);
        }
    }
    array_free(&digests);
    return all;
}
