/* Renders a case, as `tessera render` would. */
#pragma once

#include "image/image_file.h"
#include "regress/choices.h"
#include "regress/suite.h"

/* Empty when zeroed. */
typedef struct Rendition {
    Moments moments; /* Of one run, unless the case is statistical. */
    ImageCrop crop;
    Display display;
    TesseraDeviceInfo device;
    uint64_t discarded_samples; /* The most in one run. */
    Choices choices;            /* Those that matter to the case, and were not recorded. */
} Rendition;

/* A test repeats the choices that are `recorded`. A reference has NULL there; if it is statistical,
 * it takes more runs than a test, and seeds that no test has. `rendition` needs `rendition_free`
 * whatever the result. */
bool rendition_render(const Case *test, const Choices *recorded, Rendition *rendition,
                      Error *error);

/* Fails with STATUS_DIFFERENT for NaN or infinity, in a pixel or in samples that the film left out.
 */
bool rendition_check(const Case *test, const Rendition *rendition, Error *error);
void rendition_free(Rendition *rendition);

/* As --device spells it. */
static inline const char *rendition_device_name(TesseraDeviceKind kind) {
    return kind == TESSERA_DEVICE_CUDA ? "cuda" : "cpu";
}
