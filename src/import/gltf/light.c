/* KHR_lights_punctual. One candela, or one lux, is one unit. */
#include "import/gltf/geometry.h"

#define EXTENSION "KHR_lights_punctual"

static void cone_read(Item spot, LightSource *source) {
    const float outer = clamp_float(item_number(spot, "outerConeAngle", PI / 4), 0.0f, PI / 2);
    const float inner = clamp_float(item_number(spot, "innerConeAngle", 0.0f), 0.0f, outer);
    source->cos_outer = cosf(outer);
    source->cos_inner = cosf(inner);
    source->squared_falloff = true;
}

static bool light_add(Item light, uint32_t rig_node) {
    const float intensity = max_float(item_number(light, "intensity", 1.0f), 0.0f);
    LightSource source = {.kind = SOURCE_POINT,
                          .strength =
                              rgb_scale(rgb_saturate(item_colour(light, "color", 1.0f)), intensity),
                          .direction = vec3(0, 0, -1),
                          .range = item_number(light, "range", 0.0f),
                          .image = NO_INDEX,
                          .to_world = affine_identity()};
    const char *type = item_text(light, "type", "");
    if (strcmp(type, "spot") == 0) {
        source.kind = SOURCE_SPOT;
        cone_read(item_child(light, "spot"), &source);
    } else if (strcmp(type, "directional") == 0) {
        source.kind = SOURCE_DISTANT;
    } else if (strcmp(type, "point") != 0) {
        return item_fail(light, "\"type\" must be point, spot or directional");
    }
    Scene *scene = light.reader->scene;
    return rgb_is_black(source.strength) ||
           (reader_push(light.reader, &scene->sources, source) &&
            reader_push(light.reader, &scene->rig->source_nodes, rig_node));
}

bool lights_place(GltfReader *reader) {
    const Item root = item_root(reader);
    const Item library = item_extension(root, EXTENSION);
    for (size_t i = 0; i < item_length(root, "nodes"); i++) {
        const Item use = item_extension(item_element(root, "nodes", i), EXTENSION);
        if (!item_has(use, "light") || !node_is_shown(&reader->nodes[i])) {
            continue;
        }
        const size_t index = item_whole(use, "light", 0);
        if (index >= item_length(library, "lights")) {
            return item_fail(use, "\"light\" refers to lights[%zu], but the file has %zu", index,
                             item_length(library, "lights"));
        }
        light_add(item_element(library, "lights", index), reader->nodes[i].rig_node);
    }
    return !reader->failed;
}
