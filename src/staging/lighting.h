/* The light from far away: the scene's own, or a map, the studio or a sky in its place. */
#pragma once

#include "staging/subject.h"

typedef enum LightingKind {
    LIGHTING_OWN,
    LIGHTING_MAP,
    LIGHTING_STUDIO,
    LIGHTING_SKY,
} LightingKind;

typedef struct Lighting {
    LightingKind kind;
    LightSource replacement; /* Before it is turned and scaled. */
    Affine turn;
    float scale;              /* 0 for none. */
    float studio_view_height; /* For `studio_paint`. */
    bool chose_studio, chose_scale;
    bool keeps_file_lights; /* The scene has a point, spot or distant light that is left in. */
} Lighting;

/* `map_kind` is that of `view->environment`, if there is one. The studio is set up for `camera`. */
Lighting lighting_choose(const Subject *subject, const TesseraViewDesc *view, SourceKind map_kind,
                         const Affine *upright, const Affine *camera);

/* Writes the sources of `posed` as they are under this lighting, and returns how many. `sources`
 * has room for one more than the scene has, and may be the scene's own. */
size_t lighting_sources(const Lighting *lighting, const Subject *subject, const Scene *posed,
                        LightSource *sources);

/* Runs `gauge` over the subject; and on a shadow floor, over its sun's shadow or a soft one too. */
bool lighting_measure(const Subject *subject, Gauge gauge, Error *error);

/* Refuses a shape that is neither 2:1 nor square. */
bool environment_map_kind(int width, int height, SourceKind *kind, Error *error);

/* In place of a view's height: the studio for a set of views, which look from every side. */
#define STUDIO_ALL_ROUND 2.0f

/* The built-in light as a lat-long map, for a camera that faces its central meridian.
 * `view_height` is the upward part of its unit direction. */
bool studio_paint(float view_height, TextureImage *image, Error *error);
