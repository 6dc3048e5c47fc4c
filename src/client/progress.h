/* A progress bar with the time remaining, on stderr. It shows only on a terminal. */
#pragma once

#include <stdbool.h>

typedef struct ProgressBar {
    const char *label;
    bool enabled, colour, drawn;
    double start, next_draw;
} ProgressBar;

/* `label` must outlive the result. */
ProgressBar progress_start(const char *label, bool quiet);

/* `share` runs from 0 to 1. Cheap to call often. */
void progress_update(ProgressBar *progress, double share);

typedef struct TimeLeft {
    char text[32];
} TimeLeft;

/* As "1:02:03", at the pace so far. `share` is above 0. */
TimeLeft progress_time_left(const ProgressBar *progress, double share);

/* Erases the bar, so that other text can follow. A later update draws it again. */
void progress_clear(ProgressBar *progress);

/* The same for a thread that has a line to print, and does not know whether there is a bar. */
void progress_make_way(void);

/* Whether `descriptor` is a terminal that takes colour, and NO_COLOR is not set. */
bool terminal_has_colour(int descriptor);
