#include <sched.h>

#include "base/fair_lock.h"
#include "base/thread.h"
#include "support/support.h"

enum {
    WAITERS = 4
};

typedef struct Waiter {
    FairLock *lock;
    int *served;
    int place;
    pthread_t thread;
} Waiter;

static void take_a_turn(void *argument) {
    Waiter *waiter = argument;
    fair_lock_take(waiter->lock);
    waiter->place = (*waiter->served)++;
    fair_lock_release(waiter->lock);
}

static unsigned tickets_given(FairLock *lock) {
    pthread_mutex_lock(&lock->mutex);
    const unsigned count = lock->next_ticket;
    pthread_mutex_unlock(&lock->mutex);
    return count;
}

static void a_holder_that_asks_again_goes_behind_all_who_wait(void **state) {
    (void)state;
    FairLock lock = fair_lock_make();
    int served = 0;
    Waiter waiters[WAITERS];
    fair_lock_take(&lock);
    for (int i = 0; i < WAITERS; i++) {
        const unsigned before = tickets_given(&lock);
        waiters[i] = (Waiter){.lock = &lock, .served = &served};
        Error error;
        assert_succeeds(thread_start(&waiters[i].thread, take_a_turn, &waiters[i], &error), &error);
        while (tickets_given(&lock) == before) {
            sched_yield();
        }
    }
    fair_lock_release(&lock);
    Waiter holder = {.lock = &lock, .served = &served};
    take_a_turn(&holder);
    for (int i = 0; i < WAITERS; i++) {
        assert_int_equal(pthread_join(waiters[i].thread, NULL), 0);
        assert_int_equal(waiters[i].place, i);
    }
    assert_int_equal(holder.place, WAITERS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_holder_that_asks_again_goes_behind_all_who_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
