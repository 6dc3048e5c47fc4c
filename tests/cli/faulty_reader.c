/* Preloaded into tessera, it stands in for the bugs that a scene's reader may have. What happens on
 * opening a file depends on its name. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_MEBIBYTES = 1500 /* Should the guard fail, the machine must not. */
};

static void crash(void) {
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    abort();
}

static void take_memory(void) {
    for (int i = 0; i < MOST_MEBIBYTES; i++) {
        (void)mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    }
}

static void hang(void) {
    for (;;) {
        (void)pause();
    }
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
FILE *fopen(const char *path, const char *mode) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (strncmp(name, "crashes.", strlen("crashes.")) == 0) {
        crash();
    } else if (strncmp(name, "swells.", strlen("swells.")) == 0) {
        take_memory();
        hang();
    } else if (strncmp(name, "hangs.", strlen("hangs.")) == 0 ||
               (mode[0] == 'w' && strstr(path, "/stalls."))) {
        hang();
    }
    FILE *(*real)(const char *, const char *) = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "fopen");
    return real(path, mode);
}
