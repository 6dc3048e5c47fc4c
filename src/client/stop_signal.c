#include "client/stop_signal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/clock.h"
#include "base/memory.h"

/* `timeout` and others signal a process and then its group, which is one request and not two. */
#define ECHO_SECONDS 0.5

/* Atomic, because any thread may take the signal. */
static atomic_int received;
static _Atomic double received_at;

static void note_signal(int number) {
    const double now = clock_seconds();
    if (received == 0) {
        received_at = now;
        received = number;
    } else if (number == SIGINT && now > received_at + ECHO_SECONDS) {
        (void)signal(SIGINT, SIG_DFL);
        (void)raise(SIGINT);
    }
}

void stop_signal_catch(void) {
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    /* The last three come from a closed terminal, and from job schedulers near their limits. */
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGXCPU};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        const bool is_under_nohup = numbers[i] == SIGHUP && sigaction(SIGHUP, NULL, &before) == 0 &&
                                    before.sa_handler == SIG_IGN;
        if (!is_under_nohup) {
            (void)sigaction(numbers[i], &action, NULL);
        }
    }
}

int stop_signal_received(void) {
    return received;
}
