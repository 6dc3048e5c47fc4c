/* Which extensions are read, and how to get rid of those that are not. */
#include "import/gltf/data.h"

static const char *const KNOWN[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
    /* Metadata, which no picture shows. */
    "KHR_xmp",
    "KHR_xmp_json_ld",
};

/* With commands of glTF Transform. */
static const struct {
    const char *extension, *content, *command;
} CONVERSIONS[] = {
    {"KHR_texture_basisu", "KTX2 textures", "ktxdecompress"},
    {"EXT_texture_avif", "AVIF textures", "png --formats '*'"},
};

static bool extension_is_known(const char *name) {
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++) {
        if (strcmp(name, KNOWN[i]) == 0) {
            return true;
        }
    }
    return false;
}

static bool extension_refuse(Item root, const char *name) {
    for (size_t i = 0; i < COUNT_OF(CONVERSIONS); i++) {
        if (strcmp(name, CONVERSIONS[i].extension) == 0) {
            return item_fail(root, "requires %s, and %s are not supported; " CONVERT_WITH, name,
                             CONVERSIONS[i].content, CONVERSIONS[i].command);
        }
    }
    return item_fail(root, "requires %s, which is not supported; export the file again without it",
                     name);
}

static bool extension_skip(Item root, const char *name) {
    return item_warn(root, "the extension %s is not supported, and is ignored", name);
}

static bool for_unknown(Item root, const char *key, bool (*respond)(Item root, const char *name)) {
    for (size_t i = 0; i < item_length(root, key); i++) {
        const char *name = json_string_value(json_array_get(json_object_get(root.json, key), i));
        if (!name) {
            return item_fail(root, "\"%s\" must be an array of strings", key);
        }
        if (!extension_is_known(name) && !respond(root, name)) {
            return false;
        }
    }
    return !root.reader->failed;
}

bool extensions_check(GltfReader *reader) {
    return for_unknown(item_root(reader), "extensionsRequired", extension_refuse) &&
           for_unknown(item_root(reader), "extensionsUsed", extension_skip);
}
