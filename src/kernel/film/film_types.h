/* The film: sums of samples as 64-bit fixed point, so that their order never shows. */
#pragma once

#include "math/compat.h"
#include "math/rect.h"

#define FILM_ONE 0x1p20f        /* The integer that stands for 1. */
#define FILM_MAX_SAMPLE 0x1p22f /* Brighter samples are capped, and counted. */

enum {
    FILM_MAX_SPP = 1 << 21, /* With that cap, no sum of this many samples wraps. */
    FILM_CELL_SIDE = 4,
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
    int64_t glass[2]; /* How much the camera sees of glass that it may see through. */
    int64_t clear[2]; /* How much of the background shows through it. */
    int64_t floor[2]; /* How much of the floor would show. It counts as background too. */
    int64_t unshadowed[2], lost[2];
} FilmMatte;

/* The planes that a film has only when something will read them, as X(NAME, field, Type). A plane
 * is nothing but int64_t sums. Memory, checkpoints and clusters all follow from this list;
 * checkpoints number its rows, so add to its end. */
#define FILM_OPTIONAL_PLANES(X) X(GUIDES, guides, FilmGuides) X(MATTE, matte, FilmMatte)

/* The pixels of a cell have equal numbers of samples. Cells are fixed in the full frame. */
typedef struct FilmCell {
    uint32_t first_sample, sample_count; /* Of the pass that is under way. */
    uint32_t spp;                        /* When it is developed. */
} FilmCell;

/* The cells that `area` touches, counted in cells. */
static inline Rect film_cell_grid(Rect area) {
    const int left = area.x / FILM_CELL_SIDE, top = area.y / FILM_CELL_SIDE;
    const Rect grid = {left, top, howmany(area.x + area.width, FILM_CELL_SIDE) - left,
                       howmany(area.y + area.height, FILM_CELL_SIDE) - top};
    return grid;
}

/* The pixels that `area` has of one of those cells. */
static inline Rect film_cell_pixels(Rect area, int column, int row) {
    const Rect whole = {column * FILM_CELL_SIDE, row * FILM_CELL_SIDE, FILM_CELL_SIDE,
                        FILM_CELL_SIDE};
    return rect_intersect(whole, area);
}

/* How many of the pixels from `first` on lie in a row or column of cells. */
static inline int film_cell_overlap(int cell, int first, int count) {
    return MIN((cell + 1) * FILM_CELL_SIDE, first + count) - MAX(cell * FILM_CELL_SIDE, first);
}

/* Rows of `area.width` pixels, top first, in the memory of one device. */
typedef struct Film {
    FilmLight *light;
#define FILM_PLANE_FIELD(NAME, field, Type) Type *field; /* NOLINT(bugprone-macro-parentheses) */
    FILM_OPTIONAL_PLANES(FILM_PLANE_FIELD)
#undef FILM_PLANE_FIELD
    Rect area;
    const FilmCell *cells; /* NULL while all pixels have equal numbers of samples. */
} Film;

/* Of the cell with pixel (x, y), in rows of the film's `film_cell_grid`. */
INLINE size_t film_cell_index(Rect area, int x, int y) {
    const int left = area.x / FILM_CELL_SIDE;
    const int columns = howmany(area.x + area.width, FILM_CELL_SIDE) - left;
    return (size_t)(y / FILM_CELL_SIDE - area.y / FILM_CELL_SIDE) * columns +
           (x / FILM_CELL_SIDE - left);
}

/* The samples in a pixel of a film whose mean is `spp`. */
INLINE uint32_t film_pixel_spp(const Film *film, uint32_t spp, int x, int y) {
    return film->cells ? film->cells[film_cell_index(film->area, x, y)].spp : spp;
}
