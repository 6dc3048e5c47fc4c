#include "base/thread.h"

#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

typedef struct ThreadEntry {
    void (*run)(void *argument);
    void *argument;
} ThreadEntry;

static void *thread_main(void *owned_entry) {
    const ThreadEntry entry = *(const ThreadEntry *)owned_entry;
    free(owned_entry);
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL); /* Built in, so it cannot fail. */
    const locale_t before = uselocale(plain);
    entry.run(entry.argument);
    freelocale(uselocale(before));
    return NULL;
}

bool thread_start(pthread_t *thread, void (*run)(void *argument), void *argument, Error *error) {
    ThreadEntry *entry = memory_zeroed(1, sizeof *entry, error);
    if (!entry) {
        return false;
    }
    *entry = (ThreadEntry){run, argument};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    /* A fault that is blocked would bypass the host's crash handler. */
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int failure = pthread_create(thread, NULL, thread_main, entry);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        free(entry);
        return error_set(error, STATUS_SYSTEM, "could not start a thread: %s", strerror(failure));
    }
    return true;
}

int thread_core_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}
