#pragma once

#include <locale.h>
#include <pthread.h>

#include "base/counted.h"
#include "base/parallel.h"

struct TesseraContext {
    Counted counted;
    Workers *workers;
    locale_t plain_locale;
    struct Pipeline *pipeline;

    pthread_mutex_t log_lock;
    TesseraLogFunction log;
    void *log_user;

    /* The studio that was painted last, or NULL. It is released before the pipeline. */
    pthread_mutex_t studio_lock;
    struct ScenePart *studio;
    float studio_view_height;
};

TesseraContext *context_retain(TesseraContext *context);
void context_log(TesseraContext *context, const TesseraMessage *message);
