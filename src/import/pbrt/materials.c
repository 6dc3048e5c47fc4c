#include "import/pbrt/materials.h"

#include "import/pbrt/colours.h"
#include "import/pbrt/labels.h"
#include "import/pbrt/measurements.h"
#include "import/pbrt/medium_presets.h"
#include "import/pbrt/textures.h"
#include "scene/material.h"
#include "scene/scene_limits.h"

/* A conductor's and a dielectric's parameters take a prefix where a material has both. */
typedef struct SurfaceNames {
    const char *roughness, *u_roughness, *v_roughness, *eta, *k;
} SurfaceNames;

static const SurfaceNames plain_names = {"roughness", "uroughness", "vroughness", "eta", "k"};
static const SurfaceNames coat_names = {"interface.roughness", "interface.uroughness",
                                        "interface.vroughness", "interface.eta", NULL};
static const SurfaceNames base_names = {"conductor.roughness", "conductor.uroughness",
                                        "conductor.vroughness", "conductor.eta", "conductor.k"};

static uint32_t material_add(PbrtReader *reader, Statement *statement, Material material) {
    if (reader->scene->materials.count == LIMIT_MATERIALS) {
        statement_error(statement, "the scene passes the limit of %d materials", LIMIT_MATERIALS);
        return NO_INDEX;
    }
    return statement_push(statement, &reader->material_places, statement->place) &&
                   statement_push(statement, &reader->scene->materials, material)
               ? (uint32_t)reader->scene->materials.count - 1
               : NO_INDEX;
}

/* Gives a new name a material, for its definition to fill in. */
static uint32_t material_index(PbrtReader *reader, Statement *statement, Name *name) {
    if (name && name->index == NO_INDEX) {
        name->index = material_add(reader, statement, material_default(MATERIAL_DIFFUSE));
    }
    return name ? name->index : NO_INDEX;
}

static uint32_t use_material(PbrtReader *reader, Statement *statement, const char *text) {
    return material_index(reader, statement,
                          names_use(&reader->materials, text, statement->place, statement->report));
}

/* These two leave `input` as it is if there is no such parameter. */
static void read_float(PbrtReader *reader, Statement *statement, const char *name, Input *input) {
    *input = input_read(reader, statement, name, TEXTURE_TYPE_FLOAT, *input);
}

static void read_colour(PbrtReader *reader, Statement *statement, const char *name, Input *input) {
    *input = input_read(reader, statement, name, TEXTURE_TYPE_SPECTRUM, *input);
}

static void read_roughness(PbrtReader *reader, Statement *statement, const SurfaceNames *names,
                           Material *material, Roughness *roughness) {
    read_float(reader, statement, names->roughness, &roughness->u);
    roughness->v = roughness->u;
    read_float(reader, statement, names->u_roughness, &roughness->u);
    read_float(reader, statement, names->v_roughness, &roughness->v);
    material->remap_roughness = statement_bool(statement, "remaproughness", true);
}

static void read_metal(PbrtReader *reader, Statement *statement, const SurfaceNames *names,
                       Material *material) {
    ConductorInputs *conductor = &material->conductor;
    const Parameter *eta = statement_find(statement, names->eta, TYPES_COLOUR | TYPE_TEXTURE);
    const Parameter *k = statement_find(statement, names->k, TYPES_COLOUR | TYPE_TEXTURE);
    material->from_reflectance =
        statement_find(statement, "reflectance", TYPES_COLOUR | TYPE_TEXTURE);
    Spectrum spectra[2];
    if (material->from_reflectance && (eta || k)) {
        statement_error(statement,
                        "a conductor takes \"reflectance\", or \"%s\" and \"%s\", but "
                        "not both",
                        names->eta, names->k);
    } else if (colour_spectrum(statement, eta, &spectra[0]) &&
               colour_spectrum(statement, k, &spectra[1])) {
        spectrum_fit_conductor(&spectra[0], &spectra[1], &conductor->eta.value,
                               &conductor->k.value);
    } else {
        read_colour(reader, statement, "reflectance", &material->colour);
        read_colour(reader, statement, names->eta, &conductor->eta);
        read_colour(reader, statement, names->k, &conductor->k);
    }
    read_roughness(reader, statement, names, material, &conductor->roughness);
}

static void read_glass(PbrtReader *reader, Statement *statement, const SurfaceNames *names,
                       Material *material) {
    material->dielectric.eta = statement_eta(statement, names->eta, material->dielectric.eta);
    read_roughness(reader, statement, names, material, &material->dielectric.roughness);
}

static void read_coat(PbrtReader *reader, Statement *statement, const SurfaceNames *names,
                      Material *material) {
    DielectricInputs *coat = &material->dielectric;
    read_glass(reader, statement, names, material);
    read_float(reader, statement, "thickness", &coat->thickness);
    read_colour(reader, statement, "albedo", &coat->albedo);
    read_float(reader, statement, "g", &coat->g);
    coat->max_depth =
        (uint32_t)statement_integer(statement, "maxdepth", (int)coat->max_depth, 0, LIMIT_DEPTH);
    statement_find(statement, "nsamples", TYPE_INTEGER); /* It only changes pbrt's noise. */
}

static void read_transmission(PbrtReader *reader, Statement *statement, Material *material) {
    read_colour(reader, statement, "reflectance", &material->colour);
    read_colour(reader, statement, "transmittance", &material->transmittance);
    const float scale = statement_float(statement, "scale", 1.0f);
    material->colour.value = rgb_scale(material->colour.value, scale);
    material->transmittance.value = rgb_scale(material->transmittance.value, scale);
}

/* False unless the statement names a medium that pbrt knows. */
static bool read_subsurface_preset(Statement *statement, Material *material) {
    const char *name = statement_string(statement, "name", "");
    const MediumPreset *preset = table_find(medium_presets, name);
    if (preset) {
        material->subsurface.sigma_a = input_rgb(preset->sigma_a);
        material->subsurface.sigma_s = input_rgb(preset->sigma_s);
    } else if (name[0] != '\0') {
        statement_warning(statement, "the medium \"%s\" is unknown: \"name\" is ignored", name);
    }
    return preset != NULL;
}

/* Reads the first of pbrt's forms that is given. With none, the medium stays milk. */
static void read_subsurface_medium(PbrtReader *reader, Statement *statement, Material *material) {
    const unsigned types = TYPES_COLOUR | TYPE_TEXTURE;
    const float g = statement_float(statement, "g", 0.0f);
    if (read_subsurface_preset(statement, material)) {
        if (g != 0.0f) {
            statement_warning(statement, "a named medium is isotropic: \"g\" is ignored");
        }
        return;
    }
    material->dielectric.g = input_float(g);
    const bool absorbs = statement_find(statement, "sigma_a", types);
    const bool scatters = statement_find(statement, "sigma_s", types);
    if (absorbs && scatters) {
        read_colour(reader, statement, "sigma_a", &material->subsurface.sigma_a);
        read_colour(reader, statement, "sigma_s", &material->subsurface.sigma_s);
        return;
    }
    if (absorbs || scatters) {
        statement_warning(statement,
                          "\"sigma_a\" and \"sigma_s\" go together: one alone is ignored");
    }
    material->from_reflectance = statement_find(statement, "reflectance", types);
    if (material->from_reflectance) {
        read_colour(reader, statement, "reflectance", &material->colour);
        read_colour(reader, statement, "mfp", &material->subsurface.mfp);
    }
}

static void read_subsurface(PbrtReader *reader, Statement *statement, Material *material) {
    SubsurfaceInputs *medium = &material->subsurface;
    read_glass(reader, statement, &plain_names, material);
    read_subsurface_medium(reader, statement, material);
    const float scale = statement_float(statement, "scale", 1.0f);
    medium->sigma_a.value = rgb_scale(medium->sigma_a.value, scale);
    medium->sigma_s.value = rgb_scale(medium->sigma_s.value, scale);
    medium->mfp.value = rgb_scale(medium->mfp.value, scale);
}

static Input read_melanin(PbrtReader *reader, Statement *statement, const char *name,
                          Rgb absorption) {
    Input amount = input_float(0.0f);
    read_float(reader, statement, name, &amount);
    return (Input){rgb_mul(amount.value, absorption), amount.texture};
}

/* The first form of absorption that is given wins, and the others are warned of as unused. */
static void read_hair(PbrtReader *reader, Statement *statement, Material *material) {
    const unsigned colours = TYPES_COLOUR | TYPE_TEXTURE, numbers = TYPES_NUMBER | TYPE_TEXTURE;
    HairInputs *hair = &material->hair;
    if (statement_find(statement, "sigma_a", colours)) {
        read_colour(reader, statement, "sigma_a", &hair->pigments[0]);
    } else if (statement_find(statement, "reflectance", colours)) {
        material->from_reflectance = true;
        read_colour(reader, statement, "reflectance", &material->colour);
    } else if (statement_find(statement, "color", colours)) {
        material->from_reflectance = true;
        read_colour(reader, statement, "color", &material->colour);
    } else if (statement_find(statement, "eumelanin", numbers) ||
               statement_find(statement, "pheomelanin", numbers)) {
        hair->pigments[0] = read_melanin(reader, statement, "eumelanin", EUMELANIN);
        hair->pigments[1] = read_melanin(reader, statement, "pheomelanin", PHEOMELANIN);
    }
    read_float(reader, statement, "eta", &hair->eta);
    read_float(reader, statement, "beta_m", &hair->beta_m);
    read_float(reader, statement, "beta_n", &hair->beta_n);
    read_float(reader, statement, "alpha", &hair->tilt);
}

/* A file that cannot be used leaves a diffuse material. */
static void read_measured(PbrtReader *reader, Statement *statement, Material *material) {
    material->measurement = measurement_read(reader, statement);
    if (material->measurement == NO_INDEX) {
        *material = material_default(MATERIAL_DIFFUSE);
        read_colour(reader, statement, "reflectance", &material->colour);
    }
}

static void read_mix(PbrtReader *reader, Statement *statement, Material *material) {
    const Parameter *parts = statement_find(statement, "materials", TYPE_STRING);
    if (!parts) {
        statement_error(statement, "a mix needs \"string materials\", with two names");
    } else if (statement_expect_strings(statement, parts, 2)) {
        material->mix.materials[0] = use_material(reader, statement, parts->strings.items[0]);
        material->mix.materials[1] = use_material(reader, statement, parts->strings.items[1]);
    }
    read_float(reader, statement, "amount", &material->mix.amount);
}

static void read_relief(PbrtReader *reader, Statement *statement, Material *material) {
    read_float(reader, statement, "displacement", &material->bump);
    if (statement_string(statement, "normalmap", "")[0] != '\0') {
        const ImageLookup lookup = {.encoding = ENCODING_LINEAR, .scale = 1.0f};
        material->normal_map = texture_from_file(reader, statement, "normalmap", lookup);
    }
}

static void read_inputs(PbrtReader *reader, Statement *statement, Material *material) {
    switch (material->kind) {
    case MATERIAL_DIFFUSE:
        read_colour(reader, statement, "reflectance", &material->colour);
        break;
    case MATERIAL_COATED_DIFFUSE:
        read_colour(reader, statement, "reflectance", &material->colour);
        read_coat(reader, statement, &plain_names, material);
        break;
    case MATERIAL_CONDUCTOR:
        read_metal(reader, statement, &plain_names, material);
        break;
    case MATERIAL_COATED_CONDUCTOR:
        read_metal(reader, statement, &base_names, material);
        read_coat(reader, statement, &coat_names, material);
        break;
    case MATERIAL_DIELECTRIC:
        read_glass(reader, statement, &plain_names, material);
        break;
    case MATERIAL_THIN_DIELECTRIC:
        material->dielectric.eta = statement_eta(statement, "eta", material->dielectric.eta);
        break;
    case MATERIAL_DIFFUSE_TRANSMISSION:
        read_transmission(reader, statement, material);
        break;
    case MATERIAL_SUBSURFACE:
        read_subsurface(reader, statement, material);
        break;
    case MATERIAL_HAIR:
        read_hair(reader, statement, material);
        return;
    case MATERIAL_MEASURED:
        read_measured(reader, statement, material);
        break;
    case MATERIAL_MIX:
        read_mix(reader, statement, material);
        return;
    default:
        return;
    }
    read_relief(reader, statement, material);
}

typedef struct MaterialName {
    const char *name;
    MaterialKind kind;
} MaterialName;

static const MaterialName material_names[] = {
    {"diffuse", MATERIAL_DIFFUSE},
    {"coateddiffuse", MATERIAL_COATED_DIFFUSE},
    {"conductor", MATERIAL_CONDUCTOR},
    {"coatedconductor", MATERIAL_COATED_CONDUCTOR},
    {"dielectric", MATERIAL_DIELECTRIC},
    {"thindielectric", MATERIAL_THIN_DIELECTRIC},
    {"diffusetransmission", MATERIAL_DIFFUSE_TRANSMISSION},
    {"mix", MATERIAL_MIX},
    {"interface", MATERIAL_INTERFACE},
    {"none", MATERIAL_INTERFACE},
    {"", MATERIAL_INTERFACE},
    {"subsurface", MATERIAL_SUBSURFACE},
    {"hair", MATERIAL_HAIR},
    {"measured", MATERIAL_MEASURED},
};

/* What a checkpoint of version 0.1 goes on with. */
static const MaterialName former_stand_ins[] = {
    {"subsurface", MATERIAL_COATED_DIFFUSE},
    {"hair", MATERIAL_DIFFUSE},
    {"measured", MATERIAL_DIFFUSE},
};

static Material make_material(PbrtReader *reader, Statement *statement) {
    const MaterialName *former =
        reader->resumes_format_1 ? table_find(former_stand_ins, statement->kind) : NULL;
    const MaterialName *row = former ? former : table_find(material_names, statement->kind);
    Material material = material_default(row ? row->kind : MATERIAL_INTERFACE);
    if (!row) {
        statement_reject_kind(statement);
    } else if (former) {
        statement_stand_in(statement, row->kind == MATERIAL_DIFFUSE ? "using \"diffuse\""
                                                                    : "using \"coateddiffuse\"");
    }
    read_inputs(reader, statement, &material);
    return material;
}

void read_material(PbrtReader *reader, Statement *statement) {
    reader->state.material = material_add(reader, statement, make_material(reader, statement));
    material_name_by_place(reader, statement->place, statement->kind, reader->state.material);
}

void read_make_named_material(PbrtReader *reader, Statement *statement) {
    const uint32_t index =
        material_index(reader, statement,
                       names_define(&reader->materials, "material", statement->strings[0],
                                    statement->place, statement->report));
    if (index != NO_INDEX &&
        report_check(statement->report, statement->place,
                     scene_name_material(reader->scene, index, statement->strings[0],
                                         &statement->report->cause)) &&
        statement_read_type(statement)) {
        const Material material = make_material(reader, statement); /* It may move the array. */
        reader->scene->materials.items[index] = material;
        reader->material_places.items[index] = statement->place;
    }
}

void read_named_material(PbrtReader *reader, Statement *statement) {
    reader->state.material = use_material(reader, statement, statement->strings[0]);
}

uint32_t material_current(PbrtReader *reader, Statement *statement) {
    if (reader->state.material == NO_INDEX && reader->default_material == NO_INDEX) {
        reader->default_material =
            material_add(reader, statement, material_default(MATERIAL_DIFFUSE));
        material_name_by_place(reader, statement->place, "default", reader->default_material);
    }
    return reader->state.material == NO_INDEX ? reader->default_material : reader->state.material;
}

/* How deeply mixes nest from this material down, up to just past the limit. `heights` remembers. */
static int mix_height(PbrtReader *reader, uint32_t index, int depth, uint8_t *heights) {
    const Material *materials = reader->scene->materials.items;
    const Place place = reader->material_places.items[index];
    if (materials[index].kind != MATERIAL_MIX || heights[index] > 0) {
        return heights[index];
    }
    int height = 0;
    for (int i = 0; i < 2 && !reader->report.failed; i++) {
        const uint32_t part = materials[index].mix.materials[i];
        const int below =
            depth < LIMIT_MIX_NESTING ? mix_height(reader, part, depth + 1, heights) : 0;
        height = below + 1 > height ? below + 1 : height;
        if (materials[part].kind == MATERIAL_INTERFACE) {
            report_error(&reader->report, place, "a mix cannot hold an \"interface\"");
        } else if (depth + height > LIMIT_MIX_NESTING) {
            report_error(&reader->report, place,
                         "this mix holds itself, or mixes nest past the limit of %d",
                         LIMIT_MIX_NESTING);
        }
    }
    heights[index] = (uint8_t)height;
    return height;
}

void materials_check_mixes(PbrtReader *reader) {
    const size_t count = reader->scene->materials.count;
    uint8_t *heights = report_allocate(&reader->report, (Place){0}, count, sizeof *heights);
    for (uint32_t i = 0; heights && i < count && !reader->report.failed; i++) {
        mix_height(reader, i, 0, heights);
    }
    free(heights);
}
