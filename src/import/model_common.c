#include "import/model_common.h"

enum {
    MODEL_SPP = 64,
    MODEL_MAX_DEPTH = 12,
};

void model_begin(Scene *scene) {
    scene->is_model = true;
    scene->settings.spp = MODEL_SPP;
    scene->settings.max_depth = MODEL_MAX_DEPTH;
}
