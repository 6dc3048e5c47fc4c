/* The files in cases/ hold many small scenes, each with what must come of it.
 *
 *     ## A title starts a scene.
 *     #= mean R G B            The mean of the image. One number stands for all three.
 *     #= pixel X Y R G B       One pixel, from the top left.
 *     #= size W H              The size of the image.
 *     #= like NAME             The image is like pbrt-v4's, in assets/pbrt-v4/NAME.pfm.
 *     #= within SHARE          The tolerance for the lines after it; 0.01 at first.
 *     Shap "x"  #! error TEXT  This line is refused, with TEXT in the message.
 *     Shape "curve" #! warning TEXT
 *
 * No other error or warning may come. */
#pragma once

#include "base/memory.h"

typedef struct Case {
    char *title;
    char *text; /* After enough empty lines that its line numbers are those of its file. */
} Case;

typedef ARRAY(Case) Cases;

bool cases_read(const char *path, Cases *cases, Error *error);
void cases_free(Cases *cases);

/* The line of `text` on which `at` lies. */
int line_number(const char *text, const char *at);
