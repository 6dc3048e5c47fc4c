#include "client/progress.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define REDRAW_SECONDS 0.1

enum {
    BAR_CELLS = 30,
    LINE_COLUMNS = 79
};

/* A process has one terminal. */
static atomic_bool bar_is_showing;

bool terminal_has_colour(int descriptor) {
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(no_colour && *no_colour) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

ProgressBar progress_start(const char *label, bool quiet) {
    const double now = clock_seconds();
    return (ProgressBar){
        .label = label,
        .enabled = !quiet && isatty(STDERR_FILENO),
        .colour = terminal_has_colour(STDERR_FILENO),
        .start = now,
        .next_draw = now + REDRAW_SECONDS,
    };
}

TimeLeft progress_time_left(const ProgressBar *progress, double share) {
    const long seconds = lround((clock_seconds() - progress->start) * (1 - share) / share);
    TimeLeft left;
    (void)snprintf(left.text, sizeof left.text, "%ld:%02ld:%02ld", seconds / 3600,
                   seconds / 60 % 60, seconds % 60);
    return left;
}

void progress_update(ProgressBar *progress, double share) {
    const double now = clock_seconds();
    if (!progress->enabled || now < progress->next_draw || !(share > 0)) {
        return;
    }
    share = fmin(share, 1);
    char bar[BAR_CELLS + 1] = "";
    memset(bar, '#', (size_t)(share * BAR_CELLS));
    fprintf(stderr, "\r%s [%s%-*s%s] %3d%%  %s left ", progress->label,
            progress->colour ? "\033[32m" : "", BAR_CELLS, bar, progress->colour ? "\033[0m" : "",
            (int)(100 * share), progress_time_left(progress, share).text);
    progress->drawn = true;
    bar_is_showing = true;
    progress->next_draw = now + REDRAW_SECONDS;
}

void progress_clear(ProgressBar *progress) {
    if (progress->drawn) {
        progress_make_way();
        progress->drawn = false;
    }
}

void progress_make_way(void) {
    if (atomic_exchange(&bar_is_showing, false)) {
        fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
    }
}
