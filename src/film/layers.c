#include "film/layers.h"

const LayerRow layer_table[TESSERA_LAYER_COUNT] = {
    [TESSERA_LAYER_COLOR] = {"color", "RGB", LAYER_FROM_LIGHT, IMAGE_KIND_COLOUR, NULL},
    [TESSERA_LAYER_DEPTH] = {"depth", "Z", LAYER_FROM_FIRST_SURFACE, IMAGE_KIND_DEPTH, NULL},
    [TESSERA_LAYER_NORMAL] = {"normal", "XYZ", LAYER_FROM_FIRST_SURFACE, IMAGE_KIND_NORMAL, NULL},
    [TESSERA_LAYER_ALBEDO] = {"albedo", "RGB", LAYER_FROM_FIRST_SURFACE, IMAGE_KIND_ALBEDO, NULL},
    [TESSERA_LAYER_OBJECT] = {"object", "Y", LAYER_FROM_FIRST_SURFACE, IMAGE_KIND_ID, NULL},
    [TESSERA_LAYER_MATERIAL] = {"material", "Y", LAYER_FROM_FIRST_SURFACE, IMAGE_KIND_ID, NULL},
    [TESSERA_LAYER_RAW] = {"raw", "RGB", LAYER_FROM_LIGHT, IMAGE_KIND_COLOUR, "raw"},
    [TESSERA_LAYER_GUIDE_ALBEDO] = {"guide_albedo", "RGB", LAYER_FROM_GUIDES, IMAGE_KIND_ALBEDO,
                                    "albedo"},
    [TESSERA_LAYER_GUIDE_NORMAL] = {"guide_normal", "XYZ", LAYER_FROM_GUIDES, IMAGE_KIND_NORMAL,
                                    "normal"},
    [TESSERA_LAYER_GUIDE_DISTANCE] = {"guide_distance", "Z", LAYER_FROM_GUIDES, IMAGE_KIND_DEPTH,
                                      "depth"},
    [TESSERA_LAYER_VARIANCE] = {"variance", "RGB", LAYER_FROM_LIGHT, IMAGE_KIND_COLOUR, "variance"},
    [TESSERA_LAYER_SAMPLES] = {"samples", "Y", LAYER_FROM_LIGHT, IMAGE_KIND_ID, NULL},
    [TESSERA_LAYER_ERROR] = {"error", "Z", LAYER_FROM_LIGHT, IMAGE_KIND_DEPTH, NULL},
    [TESSERA_LAYER_POSITION] = {"position", "XYZ", LAYER_FROM_FIRST_SURFACE, IMAGE_KIND_COORDINATES,
                                "position"},
    [TESSERA_LAYER_UV] = {"uv", "UVA", LAYER_FROM_FIRST_SURFACE, IMAGE_KIND_COORDINATES, "uv"},
};

uint32_t layers_from(LayerOrigin source) {
    uint32_t layers = 0;
    for (int layer = 0; layer < TESSERA_LAYER_COUNT; layer++) {
        layers |= layer_table[layer].source == source ? TESSERA_LAYER_BIT(layer) : 0;
    }
    return layers;
}

uint32_t layers_beside_colour(void) {
    uint32_t layers = 0;
    for (int layer = 0; layer < TESSERA_LAYER_COUNT; layer++) {
        layers |= layer_table[layer].guide_name ? TESSERA_LAYER_BIT(layer) : 0;
    }
    return layers;
}
