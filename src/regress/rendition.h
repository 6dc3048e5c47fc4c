/* Renders a case, through the driver that `tessera render` uses. */
#pragma once

#include "image/display.h"
#include "regress/suite.h"

typedef enum Purpose {
    PURPOSE_TEST,
    PURPOSE_REFERENCE,
} Purpose;

/* Empty when zeroed. */
typedef struct Rendition {
    Moments moments; /* Of one run, unless the case is statistical. */
    Display display;
    DeviceInfo device;
    uint64_t discarded_samples; /* The most in one run. */
} Rendition;

/* A statistical reference takes more runs than a test, and seeds that no test has. `rendition`
 * needs `rendition_free` whatever the result. */
bool rendition_render(const Case *test, Purpose purpose, Rendition *rendition, Error *error);

/* Fails with STATUS_DIFFERENT for NaN or infinity, in a pixel or in samples that the film left out.
 */
bool rendition_check(const Case *test, const Rendition *rendition, Error *error);
void rendition_free(Rendition *rendition);

/* As --device spells it. */
static inline const char *rendition_device_name(DeviceKind kind) {
    return kind == DEVICE_CUDA ? "cuda" : "cpu";
}
