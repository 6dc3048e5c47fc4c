/* Reference files. Those of exact and perceptual cases are ordinary images. A statistical one is an
 * EXR file with the mean as its image and a layer named "variance". Every EXR reference carries a
 * JSON note in its header: {"format": 1, "runs": 32, "spp": 16, "device": "cpu",
 * "scaled_film": true}. */
#pragma once

#include "regress/rendition.h"

typedef struct Reference {
    StoredImage image;         /* For exact and perceptual cases. */
    Moments moments;           /* For statistical cases. */
    TesseraDeviceKind made_on; /* TESSERA_DEVICE_AUTO if the file does not say. */
} Reference;

bool reference_write(const char *path, const Rendition *rendition, Error *error);

/* `reference` needs `reference_free` whatever the result. */
bool reference_read(const char *path, CaseKind kind, Reference *reference, Error *error);
void reference_free(Reference *reference);
