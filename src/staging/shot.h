/* One camera, and the frame that it fills. */
#pragma once

#include "staging/subject.h"

#define DEFAULT_FOV 30.0f /* Of a camera that staging makes. */

typedef struct Shot {
    SceneCamera camera; /* With no name. */
    SceneSettings settings;
    CameraPose pose;
    uint32_t follows; /* The scene's camera that it moves with, or NO_INDEX. */
    bool chose_camera, chose_look_at, chose_fov;
    double look_at[9]; /* In users' coordinates, if it was chosen. */
} Shot;

/* The camera that `view` asks for. If `distance` is above 0, it stands so far from its target. */
bool shot_choose(const Subject *subject, const Coordinates *coordinates,
                 const TesseraViewDesc *view, double distance, Shot *shot, Error *error);

/* One of the scene's cameras, with the size and the field of view that `view` asks for. */
Shot shot_of_camera(const Subject *subject, const Coordinates *coordinates,
                    const TesseraViewDesc *view, uint32_t index);

Shot shot_of_pose(const Subject *subject, const Coordinates *coordinates, const CameraPose *pose);

/* Sets `look_at` to an eye, target and up that show the whole model, in the shot's lens and frame,
 * from a side that suits it. If `distance` is above 0, it looks at the centre from so far. */
bool shot_frame(const Subject *subject, const Coordinates *coordinates, double distance, Shot *shot,
                Error *error);
