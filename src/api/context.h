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
    float studio_view_height, studio_strength;
};

TesseraContext *context_retain(TesseraContext *context);
void context_log(TesseraContext *context, const TesseraMessage *message);

/* Waits for the device, and logs why if it is the CPU by default. */
struct Device *context_device(TesseraContext *context, Error *error);

/* Copies a caller's schedule, which may be NULL, and checks it. */
bool context_read_schedule(const TesseraSchedule *given, TesseraSchedule *schedule, Error *error);

/* For entry.c, once it has checked the processor. `error` may be NULL. */
TesseraContext *context_create(const TesseraContextDesc *desc, TesseraError *error);
int context_list_devices(TesseraDeviceInfo *devices, int capacity);
