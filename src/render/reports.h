/* A finished frame as JSON. The keys are in docs/commands.md. NULL means that memory ran out. */
#pragma once

#include "base/json.h"
#include "render/render.h"

json_t *report_stats(const Render *render);
json_t *report_schedule(const FrameResult *frame);

/* A Chrome trace, with a row for each stream or thread. */
json_t *report_timeline(const Render *render);
