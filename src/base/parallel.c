#include "base/parallel.h"

#include <stdatomic.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "base/memory.h"
#include "base/thread.h"

/* On its caller's stack, which waits for every helper to leave it. */
typedef struct Loop {
    void (*body)(void *context, size_t index);
    void *context;
    size_t count;
    atomic_size_t next;
    int helpers;
    const struct Loop *outer;
    TAILQ_ENTRY(Loop) link;
} Loop;

struct Workers {
    pthread_mutex_t lock;
    pthread_cond_t loop_added; /* Wakes idle workers. */
    pthread_cond_t changed;    /* Wakes callers that wait for their helpers. */
    TAILQ_HEAD(, Loop) loops;  /* The oldest first: in a recursion, those are the largest. */
    bool closing;
    int thread_count;
    pthread_t threads[];
};

static _Thread_local Workers *entered;
static _Thread_local const Loop *running;

static void loop_run(Loop *loop) {
    const Loop *before = running;
    running = loop;
    for (size_t index = loop->next++; index < loop->count; index = loop->next++) {
        loop->body(loop->context, index);
    }
    running = before;
}

static bool loop_is_within(const Loop *loop, const Loop *outer) {
    while (loop && loop != outer) {
        loop = loop->outer;
    }
    return loop == outer;
}

/* Works on one loop inside `outer`, or on any if that is NULL. The lock is held before and after.
 */
static bool help(Workers *workers, const Loop *outer) {
    Loop *loop = TAILQ_FIRST(&workers->loops);
    while (loop && (loop->next >= loop->count || !loop_is_within(loop, outer))) {
        loop = TAILQ_NEXT(loop, link);
    }
    if (!loop) {
        return false;
    }
    loop->helpers++;
    pthread_mutex_unlock(&workers->lock);
    loop_run(loop);
    pthread_mutex_lock(&workers->lock);
    if (--loop->helpers == 0) {
        pthread_cond_broadcast(&workers->changed);
    }
    return true;
}

static void work(void *pool) {
    Workers *workers = entered = pool;
    pthread_mutex_lock(&workers->lock);
    while (!workers->closing) {
        if (!help(workers, NULL)) {
            pthread_cond_wait(&workers->loop_added, &workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);
}

Workers *workers_create(int width, Error *error) {
    Workers *workers = memory_zeroed(1, sizeof *workers + width * sizeof(pthread_t), error);
    if (!workers) {
        return NULL;
    }
    workers->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    workers->loop_added = workers->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    TAILQ_INIT(&workers->loops);
    for (; workers->thread_count < width - 1; workers->thread_count++) {
        if (!thread_start(&workers->threads[workers->thread_count], work, workers, error)) {
            workers_destroy(workers);
            return NULL;
        }
    }
    return workers;
}

void workers_destroy(Workers *workers) {
    if (!workers) {
        return;
    }
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_cond_broadcast(&workers->loop_added);
    pthread_mutex_unlock(&workers->lock);
    for (int i = 0; i < workers->thread_count; i++) {
        pthread_join(workers->threads[i], NULL);
    }
    free(workers);
}

Workers *workers_enter(Workers *workers) {
    Workers *before = entered;
    entered = workers;
    return before;
}

int parallel_width(void) {
    return entered ? entered->thread_count + 1 : 1;
}

void parallel_for(size_t count, void (*body)(void *context, size_t index), void *context) {
    Loop loop = {.body = body, .context = context, .count = count, .outer = running};
    Workers *workers = entered;
    if (count < 2 || parallel_width() == 1) {
        loop_run(&loop);
        return;
    }
    pthread_mutex_lock(&workers->lock);
    TAILQ_INSERT_TAIL(&workers->loops, &loop, link);
    for (size_t i = 1; i < MIN(count, (size_t)parallel_width()); i++) {
        pthread_cond_signal(&workers->loop_added);
    }
    pthread_cond_broadcast(&workers->changed);
    pthread_mutex_unlock(&workers->lock);

    loop_run(&loop);

    /* Only its own inner loops: another thread's work could keep it for long. */
    pthread_mutex_lock(&workers->lock);
    TAILQ_REMOVE(&workers->loops, &loop, link);
    while (loop.helpers > 0) {
        if (!help(workers, &loop)) {
            pthread_cond_wait(&workers->changed, &workers->lock);
        }
    }
    pthread_mutex_unlock(&workers->lock);
}

typedef struct RangeLoop {
    void (*body)(void *context, size_t first, size_t end);
    void *context;
    size_t count, grain;
} RangeLoop;

static void run_range(void *context, size_t index) {
    const RangeLoop *loop = context;
    loop->body(loop->context, index * loop->grain, MIN((index + 1) * loop->grain, loop->count));
}

void parallel_ranges(size_t count, size_t grain,
                     void (*body)(void *context, size_t first, size_t end), void *context) {
    parallel_for(howmany(count, grain), run_range, &(RangeLoop){body, context, count, grain});
}

typedef struct TryLoop {
    bool (*body)(void *context, size_t index, Error *error);
    void *context;
    Error *error;
    pthread_mutex_t lock;
    atomic_size_t first_failure;
} TryLoop;

static void run_try(void *context, size_t index) {
    TryLoop *loop = context;
    Error cause;
    if (index > loop->first_failure || loop->body(loop->context, index, &cause)) {
        return;
    }
    pthread_mutex_lock(&loop->lock);
    if (index < loop->first_failure) {
        loop->first_failure = index;
        *loop->error = cause;
    }
    pthread_mutex_unlock(&loop->lock);
}

bool parallel_try(size_t count, bool (*body)(void *context, size_t index, Error *error),
                  void *context, Error *error) {
    TryLoop loop = {body, context, error, PTHREAD_MUTEX_INITIALIZER, count};
    parallel_for(count, run_try, &loop);
    return loop.first_failure == count;
}
