#pragma once

#include "pipeline/meter.h"

struct TesseraView {
    Counted counted;
    TesseraContext *context; /* Kept alive through `scene`. */
    TesseraScene *scene;
    View view;
    Meter *meter;
    TesseraViewInfo info;
};

TesseraView *view_retain(TesseraView *view);
