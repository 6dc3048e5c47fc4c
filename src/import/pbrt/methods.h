/* Directives that choose pbrt's methods. The right image does not depend on those, so tessera
 * takes only the sample count and the depth. */
#pragma once

#include "import/pbrt/reader.h"

DirectiveAction read_sampler, read_integrator, read_accelerator, read_option;
