/* One scene and one sequence at a time, through the public API, on the CPU. */
#pragma once

#include "models/document.h"

typedef struct Take {
    TesseraContext *context;
    TesseraScene *scene;
    TesseraSequence *sequence;
    Error error;
    char log[1024]; /* The text of every message. */
} Take;

extern Take take;

int take_start(void **state);
int take_end(void **state);

void take_load(const char *path);

/* Makes the document two boxes: "low" from (-1, 0, -1) to (0, 0.5, 1), and "tall" from
 * (0.5, 0, -0.25) to (1, 1.5, 0.25). */
void document_set_boxes(void);

/* Sizes are filled in. */
bool take_try(TesseraWorldDesc world, TesseraViewDesc view, TesseraSequenceDesc sequence);
void take_make(TesseraViewDesc view, TesseraSequenceDesc sequence);

TesseraViewInfo take_info(size_t view, size_t time);

/* One layer of a raw frame. The caller frees its values. */
TesseraPixels take_layer(size_t view, size_t time, TesseraLayer layer);

/* Frees both. */
void assert_same_bits(TesseraPixels a, TesseraPixels b);

/* Writes transforms.json in the scratch folder, with frames named "images/N.png". */
const char *take_save_poses(TesseraPosesFormat format);

/* To the pixel's x and y, and the depth. */
void point_project(const TesseraViewInfo *view, const double point[3], double seen[3]);

#define ORBIT_OF(count) .views = TESSERA_VIEWS_ORBIT, .view_count = (count)
#define take_test(name) cmocka_unit_test_setup_teardown(name, take_start, take_end)
