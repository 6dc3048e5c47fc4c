/* What a lone view and a sequence share: a shot list with the handles that its descriptors name. */
#pragma once

#include "api/scene.h"
#include "api/view.h"
#include "staging/shot_list.h"

typedef struct StagedScene {
    TesseraScene *scene; /* Borrowed. */
    ShotList list;
    ScenePart *environment; /* The map or the studio, if one replaces the scene's. */
    Affine *transforms;     /* Or NULL. */
    InputDigests files;
    uint64_t other_inputs; /* A digest of what came neither from files nor from the shot list. */
} StagedScene;

/* Reads a caller's world descriptor. The subject needs `subject_free` whatever the result. */
bool scene_take_subject(TesseraScene *scene, const TesseraWorldDesc *world,
                        const TesseraSequenceDesc *sequence, Subject *subject, Error *error);

/* Puts the scene's path before the message of a failure that is the scene's own. Returns false. */
bool scene_blame(const TesseraScene *scene, Error *error);

/* Reads and checks a caller's view descriptor. */
bool view_desc_read(const TesseraScene *scene, const TesseraSequenceDesc *sequence,
                    const TesseraViewDesc *given, TesseraViewDesc *view, Error *error);

/* It needs `staged_scene_free` whatever the result. */
bool staged_scene_make(TesseraScene *scene, const Subject *subject,
                       const TesseraSequenceDesc *sequence, const TesseraViewDesc *view,
                       StagedScene *staged, Error *error);
void staged_scene_free(StagedScene *staged);

/* The scene at one time, under the light of the shot list. */
typedef struct Moment {
    size_t time;
    PlacedWorld placed;
    double compile_seconds;
} Moment;

/* `world` was compiled from `posed`. */
bool staged_scene_place(const StagedScene *staged, const World *world, const Scene *posed,
                        PlacedWorld *placed, Error *error);

/* The caller releases its placed world. */
View staged_scene_view(const StagedScene *staged, size_t view, const Moment *moment);

TesseraView *staged_scene_handle(const StagedScene *staged, size_t view, const Moment *moment,
                                 Meter *meter, Error *error);
