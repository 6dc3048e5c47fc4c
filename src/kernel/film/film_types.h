/* The film: sums of samples as 64-bit fixed point, so that their order never shows. */
#pragma once

#include "math/compat.h"
#include "math/rect.h"

#define FILM_ONE 0x1p20f        /* The integer that stands for 1. */
#define FILM_MAX_SAMPLE 0x1p22f /* Brighter samples are capped, and counted. */

enum {
    FILM_MAX_SPP = 1 << 21 /* With that cap, no sum of this many samples wraps. */
};

/* A sample has weight 1, or -1 in a negative lobe of the pixel filter, and goes to the half given
 * by the lowest bit of its index. The raw pixel is (both halves + direct) / the sum of weights. */
typedef struct FilmLight {
    int64_t scattered[2][3];
    int64_t direct[3];    /* Emitters and background that the camera sees itself. */
    int64_t negatives[2]; /* A plain count of each half's samples of weight -1. */
    int64_t background;   /* The plain sum of the weights of samples left out as transparent. */
} FilmLight;

/* Albedo and normal are those of the first rough surface, seen through mirrors and glass. */
typedef struct FilmGuides {
    int64_t albedo[3];
    int64_t normal[3]; /* In the world, facing the ray. */
    int64_t depth;     /* To the first hit, over the frame's `depth_scale`; 0 for none. */
} FilmGuides;

/* What makes a pixel partly transparent, by halves. The shadow on the floor is `lost` over
 * `unshadowed`, which are both grey light. */
typedef struct FilmMatte {
    int64_t clear[2]; /* How much of the background shows through glass. */
    int64_t floor[2]; /* How much of the floor would show. It counts as background too. */
    int64_t unshadowed[2], lost[2];
} FilmMatte;

/* The planes that a film has only when something will read them, as X(NAME, field, Type). A plane
 * is nothing but int64_t sums. Memory, checkpoints and clusters all follow from this list;
 * checkpoints number its rows, so add to its end. */
#define FILM_OPTIONAL_PLANES(X) X(GUIDES, guides, FilmGuides) X(MATTE, matte, FilmMatte)

/* Rows of `area.width` pixels, top first, in the memory of one device. */
typedef struct Film {
    FilmLight *light;
#define FILM_PLANE_FIELD(NAME, field, Type) Type *field; /* NOLINT(bugprone-macro-parentheses) */
    FILM_OPTIONAL_PLANES(FILM_PLANE_FIELD)
#undef FILM_PLANE_FIELD
    Rect area;
} Film;
