/* Cameras that stand round one point, and look at it with no roll. In poses' coordinates. */
#pragma once

#include "staging/subject.h"

typedef struct Orbit {
    TesseraViewSet kind; /* An orbit, a sphere or its upper half. */
    uint32_t count;
    double centre[3], distance;
    double azimuth; /* Of the first, in radians counter-clockwise from the front, which is -y. */
    double elevation;
    Intrinsics intrinsics;
} Orbit;

bool orbit_choose(const Subject *subject, const Coordinates *coordinates,
                  const TesseraSequenceDesc *sequence, const TesseraViewDesc *view, Orbit *orbit,
                  Error *error);

CameraPose orbit_pose(const Orbit *orbit, uint32_t index);

/* The turn of a default orbit's first camera, which stands for the front of the scene. */
Affine orbit_front(const Subject *subject, const Coordinates *coordinates);
