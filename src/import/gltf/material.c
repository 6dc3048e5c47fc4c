/* The metallic-roughness material and its KHR_materials extensions. Occlusion and thickness maps
 * stand in for what a rasteriser cannot see, so they are not read: both are traced. */
#include "base/named_list.h"
#include "import/gltf/surface.h"

#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"
#define VARIANTS "KHR_materials_variants"
#define MIRROR_IOR 1000.0f        /* For an index of 0, which asks for a Fresnel term of 1. */
#define LEAST_TRANSMITTANCE 1e-6f /* Keeps absorption finite. */
#define LARGEST_COEFFICIENT 1e30f

/* A factor of zero needs no texture, so that image is never decoded. */
static Input input_textured(Rgb factor, Item info, Channel channel, GltfSurface *surface) {
    const Encoding encoding = channel == CHANNEL_RGB ? ENCODING_SRGB : ENCODING_LINEAR;
    return (Input){factor, rgb_is_black(factor)
                               ? NO_INDEX
                               : texture_add(info, channel, encoding, &surface->uv_sets)};
}

static Input input_share(Item item, const char *factor_key, float fallback, const char *texture_key,
                         Channel channel, GltfSurface *surface) {
    const float factor = saturate_float(item_number(item, factor_key, fallback));
    return input_textured(rgb_grey(factor), item_child(item, texture_key), channel, surface);
}

static uint32_t normal_map_add(Item info, float *scale, GltfSurface *surface) {
    *scale = item_number(info, "scale", 1.0f);
    surface->needs_tangents |= info.json != NULL;
    return texture_add(info, CHANNEL_RGB, ENCODING_LINEAR, &surface->uv_sets);
}

static void base_colour_read(Item item, Material *material, GltfSurface *surface) {
    const Item glossy = item_extension(item, SPECULAR_GLOSSINESS);
    const Item pbr = glossy.json ? glossy : item_child(item, "pbrMetallicRoughness");
    const Item info = item_child(pbr, glossy.json ? "diffuseTexture" : "baseColorTexture");
    double factor[4] = {1, 1, 1, 1};
    item_numbers(pbr, glossy.json ? "diffuseFactor" : "baseColorFactor", factor, COUNT_OF(factor));
    const Rgb colour = rgb_saturate(rgb((float)factor[0], (float)factor[1], (float)factor[2]));
    material->colour = input_textured(colour, info, CHANNEL_RGB, surface);

    const char *mode = item_text(item, "alphaMode", "OPAQUE");
    const bool masked = strcmp(mode, "MASK") == 0;
    if (!masked && strcmp(mode, "BLEND") != 0 && strcmp(mode, "OPAQUE") != 0) {
        item_report(item, "\"alphaMode\" must be OPAQUE, MASK or BLEND");
    }
    const float cutoff = masked ? item_number(item, "alphaCutoff", 0.5f) : 0.0f;
    surface->is_blended = cutoff > 0.0f || strcmp(mode, "BLEND") == 0;
    if (surface->is_blended) {
        const Rgb alpha = rgb_grey(saturate_float((float)factor[3]));
        surface->shape.alpha = input_textured(alpha, info, CHANNEL_ALPHA, surface);
        surface->shape.alpha_cutoff = cutoff;
    }
}

static void emission_read(Item item, GltfSurface *surface) {
    const float strength = item_number(item_extension(item, "KHR_materials_emissive_strength"),
                                       "emissiveStrength", 1.0f);
    const Rgb radiance =
        rgb_scale(item_colour(item, "emissiveFactor", 0.0f), max_float(strength, 0));
    if (!isfinite(rgb_largest(radiance))) {
        item_report(item, "its emission does not fit a float");
    }
    surface->shape.emission =
        (Emission){.radiance = input_textured(radiance, item_child(item, "emissiveTexture"),
                                              CHANNEL_RGB, surface),
                   .two_sided = !surface->shape.single_sided};
}

/* With an index that reflects all, the specular colour is the reflectance head-on. */
static void specular_glossiness_read(Item glossy, PrincipledInputs *inputs, GltfSurface *surface) {
    const char *const packed = "specularGlossinessTexture";
    inputs->metallic = input_float(0.0f);
    inputs->ior = MIRROR_IOR;
    inputs->specular_colour = input_textured(rgb_saturate(item_colour(glossy, "specularFactor", 1)),
                                             item_child(glossy, packed), CHANNEL_RGB, surface);
    const Input gloss = input_share(glossy, "glossinessFactor", 1, packed, CHANNEL_ALPHA, surface);
    inputs->roughness = input_float(1.0f - gloss.value.r);
    if (gloss.texture != NO_INDEX) {
        ImageLookup *lookup = &glossy.reader->scene->textures.items[gloss.texture].lookup;
        lookup->scale = gloss.value.r;
        lookup->invert = true;
        inputs->roughness = input_texture(gloss.texture);
    }
}

static void metallic_roughness_read(Item item, PrincipledInputs *inputs, GltfSurface *surface) {
    const Item pbr = item_child(item, "pbrMetallicRoughness");
    const char *const packed = "metallicRoughnessTexture";
    inputs->metallic = input_share(pbr, "metallicFactor", 1, packed, CHANNEL_BLUE, surface);
    inputs->roughness = input_share(pbr, "roughnessFactor", 1, packed, CHANNEL_GREEN, surface);
}

static void specular_read(Item item, PrincipledInputs *inputs, GltfSurface *surface) {
    const Item specular = item_extension(item, "KHR_materials_specular");
    inputs->specular =
        input_share(specular, "specularFactor", 1, "specularTexture", CHANNEL_ALPHA, surface);
    inputs->specular_colour =
        input_textured(item_colour(specular, "specularColorFactor", 1.0f),
                       item_child(specular, "specularColorTexture"), CHANNEL_RGB, surface);
    const float ior = item_number(item_extension(item, "KHR_materials_ior"), "ior", inputs->ior);
    inputs->ior = ior == 0.0f ? MIRROR_IOR : clamp_float(ior, 1.0f, MIRROR_IOR);
}

static void clearcoat_read(Item coat, PrincipledInputs *inputs, GltfSurface *surface) {
    inputs->clearcoat =
        input_share(coat, "clearcoatFactor", 0, "clearcoatTexture", CHANNEL_RED, surface);
    inputs->clearcoat_roughness = input_share(coat, "clearcoatRoughnessFactor", 0,
                                              "clearcoatRoughnessTexture", CHANNEL_GREEN, surface);
}

static void sheen_read(Item sheen, PrincipledInputs *inputs, GltfSurface *surface) {
    inputs->sheen_colour =
        input_textured(rgb_saturate(item_colour(sheen, "sheenColorFactor", 0.0f)),
                       item_child(sheen, "sheenColorTexture"), CHANNEL_RGB, surface);
    inputs->sheen_roughness = input_share(sheen, "sheenRoughnessFactor", 0, "sheenRoughnessTexture",
                                          CHANNEL_ALPHA, surface);
}

static void anisotropy_read(Item brushing, RareLobeInputs *inputs, GltfSurface *surface) {
    const float strength = saturate_float(item_number(brushing, "anisotropyStrength", 0.0f));
    if (strength == 0.0f) {
        return;
    }
    const float rotation = item_number(brushing, "anisotropyRotation", 0.0f);
    inputs->anisotropy =
        (Input){rgb_grey(strength), texture_add(item_child(brushing, "anisotropyTexture"),
                                                CHANNEL_RGB, ENCODING_LINEAR, &surface->uv_sets)};
    inputs->anisotropy_turn = vec2(cosf(rotation), sinf(rotation));
    surface->needs_tangents = true;
    if (surface->uv_sets.count == 0) { /* A mesh with no tangents takes them from its first set. */
        surface->uv_sets = (UvSets){.count = 1};
    }
}

static void iridescence_read(Item film, Material *material, GltfSurface *surface) {
    RareLobeInputs *inputs = &material->rare;
    inputs->iridescence =
        input_share(film, "iridescenceFactor", 0, "iridescenceTexture", CHANNEL_RED, surface);
    if (inputs->iridescence.value.r > 0.0f) {
        inputs->film_thickness =
            input_textured(rgb_grey(1.0f), item_child(film, "iridescenceThicknessTexture"),
                           CHANNEL_GREEN, surface);
    }
    inputs->thinnest_film =
        max_float(item_number(film, "iridescenceThicknessMinimum", inputs->thinnest_film), 0.0f);
    inputs->thickest_film =
        max_float(item_number(film, "iridescenceThicknessMaximum", inputs->thickest_film), 0.0f);
    material->principled.film_ior =
        item_number(film, "iridescenceIor", material->principled.film_ior);
}

static void diffuse_transmission_read(Item sheet, RareLobeInputs *inputs, GltfSurface *surface) {
    inputs->diffuse_transmission =
        input_share(sheet, "diffuseTransmissionFactor", 0, "diffuseTransmissionTexture",
                    CHANNEL_ALPHA, surface);
    if (inputs->diffuse_transmission.value.r > 0.0f) {
        inputs->diffuse_transmission_colour = input_textured(
            rgb_saturate(item_colour(sheet, "diffuseTransmissionColorFactor", 1.0f)),
            item_child(sheet, "diffuseTransmissionColorTexture"), CHANNEL_RGB, surface);
    }
}

static float absorption(float transmittance, float distance) {
    const float depth = -logf(clamp_float(transmittance, LEAST_TRANSMITTANCE, 1.0f));
    return min_float(depth / distance, LARGEST_COEFFICIENT);
}

static void medium_read(Item volume, Shape *shape) {
    const Rgb colour = item_colour(volume, "attenuationColor", 1.0f);
    const float distance = item_number(volume, "attenuationDistance", INFINITY);
    if (distance <= 0.0f) {
        item_report(volume, "\"attenuationDistance\" must be above 0");
    }
    const Medium medium = {.sigma_a =
                               rgb(absorption(colour.r, distance), absorption(colour.g, distance),
                                   absorption(colour.b, distance))};
    Scene *scene = volume.reader->scene;
    if (!rgb_is_black(medium.sigma_a) && reader_push(volume.reader, &scene->media, medium)) {
        shape->inside = (uint32_t)scene->media.count - 1;
    }
}

static void transmission_read(Item item, Material *material, GltfSurface *surface) {
    PrincipledInputs *inputs = &material->principled;
    diffuse_transmission_read(item_extension(item, "KHR_materials_diffuse_transmission"),
                              &material->rare, surface);
    inputs->transmission =
        input_share(item_extension(item, "KHR_materials_transmission"), "transmissionFactor", 0,
                    "transmissionTexture", CHANNEL_RED, surface);
    const Item volume = item_extension(item, "KHR_materials_volume");
    const bool transmits =
        inputs->transmission.value.r > 0 || material->rare.diffuse_transmission.value.r > 0;
    inputs->solid = transmits && item_number(volume, "thicknessFactor", 0) > 0;
    if (inputs->solid) {
        inputs->dispersion =
            item_number(item_extension(item, "KHR_materials_dispersion"), "dispersion", 0.0f);
        surface->shape.single_sided = false;
        medium_read(volume, &surface->shape);
    }
}

static Material principled_read(Item item, GltfSurface *surface) {
    Material material = material_default(MATERIAL_PRINCIPLED);
    PrincipledInputs *inputs = &material.principled;
    const Item coat = item_extension(item, "KHR_materials_clearcoat");
    /* Normal and anisotropy maps come first: tangents that a mesh lacks follow its first UV set. */
    material.normal_map =
        normal_map_add(item_child(item, "normalTexture"), &material.normal_scale, surface);
    inputs->clearcoat_normal_map = normal_map_add(item_child(coat, "clearcoatNormalTexture"),
                                                  &inputs->clearcoat_normal_scale, surface);
    anisotropy_read(item_extension(item, "KHR_materials_anisotropy"), &material.rare, surface);
    base_colour_read(item, &material, surface);
    emission_read(item, surface);
    const Item glossy = item_extension(item, SPECULAR_GLOSSINESS);
    if (glossy.json) {
        specular_glossiness_read(glossy, inputs, surface);
    } else {
        metallic_roughness_read(item, inputs, surface);
        specular_read(item, inputs, surface);
    }
    clearcoat_read(coat, inputs, surface);
    sheen_read(item_extension(item, "KHR_materials_sheen"), inputs, surface);
    iridescence_read(item_extension(item, "KHR_materials_iridescence"), &material, surface);
    transmission_read(item, &material, surface);
    return material;
}

static Material unlit_read(Item item, GltfSurface *surface) {
    Material material = material_default(MATERIAL_UNLIT);
    base_colour_read(item, &material, surface);
    return material;
}

static void material_add(GltfReader *reader, const GltfSurface *surface, Material material) {
    Scene *scene = reader->scene;
    const uint32_t index = (uint32_t)scene->materials.count;
    if (reader_push(reader, &scene->materials, material) && surface->name) {
        reader_check(reader, scene_name_material(scene, index, surface->name, reader->error));
    }
}

GltfSurface *surface_get(Item material) {
    GltfReader *reader = material.reader;
    const size_t index =
        material.json ? material.index : item_length(item_root(reader), "materials");
    GltfSurface *surface = &reader->surfaces[index];
    if (!surface->is_read) {
        *surface =
            (GltfSurface){.is_read = true, .shape = shape_default(), .painted_material = NO_INDEX};
        surface->shape.single_sided = !item_flag(material, "doubleSided");
        surface->shape.material = (uint32_t)reader->scene->materials.count;
        const Material read = item_extension(material, "KHR_materials_unlit").json
                                  ? unlit_read(material, surface)
                                  : principled_read(material, surface);
        surface->name = item_name(material, NULL);
        material_add(reader, surface, read);
    }
    return reader->failed ? NULL : surface;
}

Shape surface_shape(GltfReader *reader, GltfSurface *surface, bool has_vertex_colours) {
    Shape shape = surface->shape;
    if (!has_vertex_colours) {
        return shape;
    }
    if (surface->painted_material == NO_INDEX) {
        Material painted = reader->scene->materials.items[shape.material];
        painted.vertex_colours = true;
        surface->painted_material = (uint32_t)reader->scene->materials.count;
        material_add(reader, surface, painted);
    }
    shape.material = surface->painted_material;
    shape.vertex_alpha = surface->is_blended;
    return shape;
}

static const char *variant_name(const void *scene, size_t index) {
    return ((const Scene *)scene)->variant_names.items[index];
}

bool variants_read(GltfReader *reader, const char *choice) {
    const Item library = item_extension(item_root(reader), VARIANTS);
    Scene *scene = reader->scene;
    for (size_t i = 0; i < item_length(library, "variants") && !reader->failed; i++) {
        const char *name = item_name(item_element(library, "variants", i), "");
        char *copy = reader->failed ? NULL : string_format(reader->error, "%s", name);
        if (!reader_check(reader, copy != NULL) ||
            !reader_push(reader, &scene->variant_names, copy)) {
            free(copy);
        }
    }
    if (!choice || reader->failed) {
        return !reader->failed;
    }
    const NamedList list = {"variant", scene->variant_names.count, variant_name, scene};
    reader->has_variant = true;
    return reader_check(reader, named_list_find(&list, choice, &reader->variant, reader->error) ||
                                    error_wrap(reader->error, ((Place){reader->path, 0})));
}

Item variant_material(Item primitive) {
    const GltfReader *reader = primitive.reader;
    const Item use = item_extension(primitive, VARIANTS);
    for (size_t i = 0; reader->has_variant && i < item_length(use, "mappings"); i++) {
        const Item mapping = item_element(use, "mappings", i);
        if (item_lists(mapping, "variants", reader->variant)) {
            return item_follow(mapping, "material", "materials");
        }
    }
    return item_follow(primitive, "material", "materials");
}
