/* Where a view can show its scene, so that no ray is spent on the rest. */
#pragma once

#include "kernel/film/silhouette.h"
#include "staging/view.h"

/* From the boxes at the top of the scene's tree. The whole frame if the camera's rays are not
 * known well enough, or if the background has to pass through the filter. */
Silhouette view_silhouette(const View *view, const TraceSettings *trace);
