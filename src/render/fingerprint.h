/* Tells whether two renders trace the same samples, so that their films may be added. Checkpoints
 * store it: what goes into it must not change between releases. */
#pragma once

#include "film/checkpoint.h"
#include "render/render.h"

Fingerprint fingerprint_of(const Render *render);
