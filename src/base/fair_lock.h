/* A lock that is given in the order in which it was asked for. A mutex goes back to a thread that
 * retakes it at once, before any that waits has woken. */
#pragma once

#include <pthread.h>

typedef struct FairLock {
    pthread_mutex_t mutex;
    pthread_cond_t released;
    unsigned next_ticket, served_ticket;
} FairLock;

static inline FairLock fair_lock_make(void) {
    return (FairLock){.mutex = PTHREAD_MUTEX_INITIALIZER, .released = PTHREAD_COND_INITIALIZER};
}

static inline void fair_lock_take(FairLock *lock) {
    pthread_mutex_lock(&lock->mutex);
    const unsigned ticket = lock->next_ticket++;
    while (lock->served_ticket != ticket) {
        pthread_cond_wait(&lock->released, &lock->mutex);
    }
    pthread_mutex_unlock(&lock->mutex);
}

static inline void fair_lock_release(FairLock *lock) {
    pthread_mutex_lock(&lock->mutex);
    lock->served_ticket++;
    pthread_cond_broadcast(&lock->released);
    pthread_mutex_unlock(&lock->mutex);
}
