#include "compile/compiled_scene.h"

struct CompiledScene {
    PlacedWorld placed;
};

CompiledScene *scene_compile(const Scene *scene, Error *error) {
    CompiledScene *compiled = memory_zeroed(1, sizeof *compiled, error);
    if (compiled && !scene_place(scene, &compiled->placed, error)) {
        free(compiled);
        return NULL;
    }
    return compiled;
}

void compiled_scene_free(CompiledScene *compiled) {
    if (compiled) {
        placed_world_release(&compiled->placed);
        free(compiled);
    }
}

const PlacedWorld *compiled_scene_placed(const CompiledScene *compiled) {
    return &compiled->placed;
}

const SceneView *compiled_scene_view(const CompiledScene *compiled) {
    return &compiled->placed.host;
}

SceneSummary compiled_scene_summary(const CompiledScene *compiled) {
    return compiled->placed.summary;
}

bool compiled_scene_copy(const CompiledScene *compiled, CopyArray copy, void *context,
                         SceneView *view, Error *error) {
    *view = compiled->placed.host;
    for (int i = 0; i < SCENE_PART_COUNT; i++) {
        if (!scene_part_copy(compiled->placed.parts[i], copy, context, view, error)) {
            return false;
        }
    }
    return true;
}
