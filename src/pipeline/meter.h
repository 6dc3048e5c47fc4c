/* A fixed, sparse look at full frames, traced on the CPU whatever the device. Its figures depend on
 * the views and the depth alone: never on crop, tiles, spp, seed or device. */
#pragma once

#include "staging/view.h"

enum {
    METER_MOST_VIEWS = 4
};

typedef struct Metering {
    float depth_scale;    /* The median distance to the first hit. */
    float white;          /* A typical bright value, of light that has scattered. */
    float exposure_stops; /* What automatic exposure takes. */
    bool sees_nothing;    /* No ray met a surface. */
    bool is_nearly_black; /* Most of what they met is, at that exposure. */
    bool is_fresh;        /* This call traced them. */
} Metering;

/* A few paths in floating point, for one view alone, since the raw image depends on them. */
typedef struct LightProbe {
    float light_unit; /* A power of two that puts the view's light well within the film's range. */
    bool met_scene;
    float rebound_share; /* Of paths, that scatter twice or more. */
} LightProbe;

LightProbe light_probe_take(const View *view, uint32_t max_depth);

/* Counted, so that the views of a sequence can share one. */
typedef struct Meter Meter;

/* It will pool what it sees in the views, of which it keeps its own shares. Nothing is traced. */
Meter *meter_create(const View *views, int count, Error *error);
Meter *meter_retain(Meter *meter);
void meter_release(Meter *meter);

/* Traces once for each depth. Any thread may call it. */
bool meter_read(Meter *meter, uint32_t max_depth, Metering *metering, Error *error);
