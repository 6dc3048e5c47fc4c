/* Breaks each material into the parts that transport knows, and finds what the scene uses. */
#include "compile/material/material.h"

#include "compile/features.h"
#include "compile/material/inputs.h"
#include "compile/material/tables.h"
#include "kernel/material/material.h"

#define LEAST_ETA 0.01f
#define MOST_ETA 100.0f
#define LEAST_SOLID_IOR 1.001f /* At 1, the facets of a rough solid would make a delta lobe. */

static bool input_is_used(Input input) {
    return input.texture != NO_INDEX || !rgb_is_black(input.value);
}

static bool inputs_are_equal(Input a, Input b) {
    return a.texture == b.texture && a.value.r == b.value.r;
}

static Parts anisotropy_part(const Roughness *roughness) {
    return inputs_are_equal(roughness->u, roughness->v) ? 0 : PART_ANISOTROPIC;
}

static Parts prepare_facets(Material *material, const Roughness *roughness) {
    const ShadingSite constants = {.material = material};
    const Vec2 alpha = roughness_alpha_at(&constants, roughness);
    const bool varies = roughness->u.texture != NO_INDEX || roughness->v.texture != NO_INDEX;
    material->prepared.alpha = alpha.x;
    material->prepared.alpha_v = alpha.y;
    return varies || ggx_is_rough(alpha) ? PART_ROUGH | anisotropy_part(roughness) : 0;
}

/* A metal whose colour is an image has its index worked out at each hit, like any other graph. */
static Parts prepare_conductor(Material *material) {
    const Parts parts = PART_CONDUCTOR | prepare_facets(material, &material->conductor.roughness);
    if (material->prepared.parts & (PART_COLOUR_IMAGE | PART_VARYING)) {
        return parts | PART_VARYING;
    }
    const ShadingSite constants = {.material = material};
    material->prepared.permittivity =
        conductor_permittivity_at(&constants, material->colour.value, 1.0f);
    material->colour = input_rgb(fresnel_conductor(1.0f, material->prepared.permittivity));
    return parts;
}

/* pbrt reads an index of 0 as 1, and between equal indices roughness has no effect. */
static Parts prepare_dielectric(Material *material, bool may_be_rough) {
    DielectricInputs *inputs = &material->dielectric;
    material->prepared.eta =
        inputs->eta > 0.0f ? clamp_float(inputs->eta, LEAST_ETA, MOST_ETA) : 1.0f;
    if (!may_be_rough || material->prepared.eta == 1.0f) {
        inputs->roughness = (Roughness){input_float(0.0f), input_float(0.0f)};
    }
    return PART_DIELECTRIC | prepare_facets(material, &inputs->roughness);
}

static Parts prepare_clear(Material *material) {
    material->colour = input_float(1.0f);
    if (material->kind == MATERIAL_INTERFACE) {
        material->dielectric.eta = 1.0f;
    }
    const bool solid = material->kind == MATERIAL_DIELECTRIC;
    return prepare_dielectric(material, solid) | (solid ? PART_REFRACTS : PART_THIN_WALL);
}

static Parts prepare_subsurface(Material *material) {
    return PART_SUBSURFACE | PART_REFRACTS | prepare_dielectric(material, true);
}

static Parts prepare_coat(Material *material) {
    const Parts haze = input_is_used(material->dielectric.albedo) ? PART_HAZE : 0;
    return PART_MATTE | PART_COAT | haze | prepare_dielectric(material, true);
}

static Parts prepare_coated_conductor(Material *material) {
    return prepare_coat(material) | PART_BURIED_METAL | PART_SECOND_ROUGH |
           anisotropy_part(&material->conductor.roughness);
}

/* The direction of brushing comes from the vertices' tangents, so it varies. */
static Parts rare_lobe_parts(const RareLobeInputs *inputs) {
    return (input_is_used(inputs->anisotropy) ? PART_BRUSHED | PART_ROUGH | PART_VARYING : 0) |
           (input_is_used(inputs->iridescence) ? PART_THIN_FILM : 0) |
           (input_is_used(inputs->diffuse_transmission) ? PART_MATTE_BEHIND : 0);
}

/* Parts that turn out to be empty at a point are taken away there. */
static Parts prepare_principled(Material *material) {
    const PrincipledInputs *inputs = &material->principled;
    const bool smooth = inputs->roughness.texture == NO_INDEX &&
                        !ggx_is_rough(principled_alpha(saturate_float(inputs->roughness.value.r)));
    material->prepared.eta = clamp_float(inputs->ior, LEAST_SOLID_IOR, MOST_ETA);
    Parts parts = PART_PRINCIPLED | PART_MATTE | (smooth ? 0 : PART_ROUGH);
    if (input_is_used(inputs->transmission)) {
        parts |= inputs->solid ? PART_REFRACTS : PART_THIN_WALL;
        parts |= inputs->solid && inputs->dispersion > 0.0f ? PART_DISPERSES : 0;
    }
    parts |= rare_lobe_parts(&material->rare);
    parts |= input_is_used(inputs->clearcoat) ? PART_CLEARCOAT | PART_SECOND_ROUGH : 0;
    return parts | (input_is_used(inputs->sheen_colour) ? PART_SHEEN : 0);
}

/* All that the host knows of a kind of material. */
typedef struct MaterialRecipe {
    Parts parts; /* Those that it always has. */
    uint32_t sorting_class;
    /* Works out its constants and returns its other parts. `prepared.parts` holds its textures'. */
    Parts (*prepare)(Material *material);
} MaterialRecipe;

static const MaterialRecipe RECIPES[] = {
    [MATERIAL_DIFFUSE] = {PART_MATTE, MATERIAL_CLASS_MATTE, NULL},
    [MATERIAL_COATED_DIFFUSE] = {0, MATERIAL_CLASS_GLOSSY, prepare_coat},
    [MATERIAL_CONDUCTOR] = {0, MATERIAL_CLASS_GLOSSY, prepare_conductor},
    [MATERIAL_COATED_CONDUCTOR] = {0, MATERIAL_CLASS_OTHER, prepare_coated_conductor},
    [MATERIAL_DIELECTRIC] = {0, MATERIAL_CLASS_OTHER, prepare_clear},
    [MATERIAL_THIN_DIELECTRIC] = {0, MATERIAL_CLASS_OTHER, prepare_clear},
    [MATERIAL_DIFFUSE_TRANSMISSION] = {PART_MATTE | PART_MATTE_BEHIND, MATERIAL_CLASS_MATTE, NULL},
    [MATERIAL_SUBSURFACE] = {0, MATERIAL_CLASS_OTHER, prepare_subsurface},
    [MATERIAL_HAIR] = {PART_HAIR, MATERIAL_CLASS_OTHER, NULL},
    [MATERIAL_PRINCIPLED] = {0, MATERIAL_CLASS_OTHER, prepare_principled},
    [MATERIAL_UNLIT] = {PART_UNLIT, MATERIAL_CLASS_MATTE, NULL},
    [MATERIAL_MEASURED] = {PART_MEASURED, MATERIAL_CLASS_OTHER, NULL},
    [MATERIAL_MIX] = {PART_MIX, MATERIAL_CLASS_OTHER, NULL},
    [MATERIAL_INTERFACE] = {0, MATERIAL_CLASS_OTHER, prepare_clear},
};

static Material material_prepare(const Scene *scene, Material material) {
    const MaterialRecipe *recipe = &RECIPES[material.kind];
    material.prepared = (MaterialPrepared){.eta = 1.0f};
    const Parts textures = material_inputs_simplify(scene, &material);
    material.prepared.parts = textures;
    const Parts own = recipe->prepare ? recipe->prepare(&material) : 0;
    material.prepared.parts = textures | recipe->parts | own;
    return material;
}

/* Marks the materials of shapes, and all that their mixes lead to. An animated scene's worlds share
 * their shading, and may each show other shapes, so there all count. */
static bool *materials_used(const Scene *scene, Error *error) {
    bool *used = memory_zeroed(scene->materials.count, sizeof *used, error);
    uint32_t *queue =
        memory_zeroed(scene->shapes.count + 2 * scene->materials.count, sizeof *queue, error);
    if (!used || !queue) {
        free(used);
        free(queue);
        return NULL;
    }
    size_t count = 0;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        queue[count++] = scene->shapes.items[i].material;
    }
    while (count > 0) {
        const uint32_t index = queue[--count];
        const Material *material = &scene->materials.items[index];
        if (!used[index] && material->kind == MATERIAL_MIX) {
            queue[count++] = material->mix.materials[0];
            queue[count++] = material->mix.materials[1];
        }
        used[index] = true;
    }
    for (size_t i = 0; scene->rig && i < scene->materials.count; i++) {
        used[i] = true;
    }
    free(queue);
    return used;
}

bool materials_prepare(const Scene *scene, PreparedMaterials *prepared, Error *error) {
    const size_t count = scene->materials.count;
    *prepared = (PreparedMaterials){.materials = memory_aligned(count, sizeof(Material), error)};
    bool *used = prepared->materials ? materials_used(scene, error) : NULL;
    if (used) {
        for (size_t i = 0; i < count; i++) {
            prepared->materials[i] = material_prepare(scene, scene->materials.items[i]);
        }
        prepared->tables =
            material_tables_make(scene, prepared->materials, used, &prepared->table_count, error);
        for (size_t i = 0; i < count; i++) {
            prepared->features |= used[i] ? material_features(&prepared->materials[i]) : 0;
        }
    }
    free(used);
    if (!prepared->tables) {
        prepared_materials_free(prepared);
        return false;
    }
    return true;
}

void prepared_materials_free(PreparedMaterials *prepared) {
    free(prepared->materials);
    free(prepared->tables);
    *prepared = (PreparedMaterials){0};
}

uint32_t material_class(const Material *material) {
    /* A model has nothing but principled materials, so its plain ones are set apart. */
    const PrincipledInputs *inputs = &material->principled;
    if (material->kind == MATERIAL_PRINCIPLED && !input_is_used(inputs->transmission) &&
        !input_is_used(inputs->clearcoat) && !input_is_used(inputs->sheen_colour)) {
        return MATERIAL_CLASS_MATTE;
    }
    return RECIPES[material->kind].sorting_class;
}
