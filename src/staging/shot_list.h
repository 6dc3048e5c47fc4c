/* Staging: from a subject and descriptors to every camera of a sequence, and the one light that
 * they share. It only reads the scene. A lone view is a list of one. */
#pragma once

#include "staging/lighting.h"
#include "staging/shot.h"
#include "staging/view.h"

typedef struct ShotRequest {
    const TesseraSequenceDesc *sequence;
    const TesseraViewDesc *view;
    SourceKind map_kind; /* Of `view->environment`, if there is one. */
    /* For TESSERA_VIEWS_POSES. */
    const CameraPose *poses;
    size_t pose_count;
} ShotRequest;

typedef struct ShotList {
    const Subject *subject; /* Borrowed. */
    Coordinates coordinates;
    bool is_normalized;
    Affine upright;
    Lighting lighting;
    ARRAY(Shot) shots;
    Affine *camera_paths; /* At [time * views + view], if shots follow cameras that may move. */
    float environment_rotation; /* As it was given, for the identity. */
} ShotList;

/* Checks the descriptors' values, but for handles and `transforms`. */
bool shot_request_check(const TesseraSequenceDesc *sequence, const TesseraViewDesc *view,
                        Error *error);

/* The request must have been checked. The list needs `shot_list_free` whatever the result. */
bool shot_list_make(const Subject *subject, const ShotRequest *request, ShotList *list,
                    Error *error);
void shot_list_free(ShotList *list);

Shot shot_list_at(const ShotList *list, size_t view, size_t time);

/* All of the view but its placed world, and the files in its identity. */
View shot_list_view(const ShotList *list, size_t view, size_t time);
