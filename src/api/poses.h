/* transforms.json, in the dialects of NeRF, nerfstudio, instant-ngp and TRELLIS. */
#pragma once

#include "base/warnings.h"
#include "staging/shot_list.h"

typedef struct GivenPoses {
    ARRAY(CameraPose) list;
    Warnings warnings;
} GivenPoses;

/* Reads `sequence->poses_path`, for the size and the field of view that `view` may ask for.
 * `poses` starts zeroed, and needs `given_poses_free` whatever the result. */
bool poses_read(const TesseraSequenceDesc *sequence, const TesseraViewDesc *view, GivenPoses *poses,
                Error *error);
void given_poses_free(GivenPoses *poses);

bool poses_write(const ShotList *list, const TesseraSequenceInfo *info, const char *path,
                 const TesseraPosesDesc *desc, Error *error);
