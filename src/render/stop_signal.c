#include "render/stop_signal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* Atomic, because any thread may take the signal. */
static atomic_int received;

static void note_signal(int number) {
    int none = 0;
    atomic_compare_exchange_strong(&received, &none, number);
}

/* A signal that the parent set to be ignored, as a shell does for a background job, stays so. */
static void catch_unless_ignored(int number, int flags) {
    struct sigaction action = {0};
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
        action = (struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART | flags};
        (void)sigaction(number, &action, NULL);
    }
}

void stop_signal_catch(void) {
    catch_unless_ignored(SIGINT, (int)SA_RESETHAND);
    catch_unless_ignored(SIGTERM, 0);
}

int stop_signal_received(void) {
    return received;
}
