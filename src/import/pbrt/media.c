/* Participating media. */
#include "import/pbrt/actions.h"
#include "import/pbrt/colours.h"
#include "import/pbrt/medium_presets.h"
#include "import/pbrt/volumes.h"

#define MOST_ANISOTROPY 0.99f /* pbrt's bound on g. */

/* Gives a new name an empty medium. */
static uint32_t medium_index(PbrtReader *reader, Statement *statement, Name *name) {
    if (name && name->index == NO_INDEX &&
        statement_push(statement, &reader->scene->media, (Medium){0})) {
        name->index = (uint32_t)reader->scene->media.count - 1;
    }
    return name ? name->index : NO_INDEX;
}

static MediumPreset read_coefficients(Statement *statement) {
    const char *name = statement_string(statement, "preset", NULL);
    const MediumPreset *preset = name ? table_find(medium_presets, name) : NULL;
    if (preset) {
        return *preset;
    }
    if (name) {
        statement_warning(statement, "the preset \"%s\" is unknown: it is ignored", name);
    }
    MediumPreset given = {0};
    given.sigma_a = statement_colour(statement, "sigma_a", COLOUR_SURFACE, rgb_grey(1.0f));
    given.sigma_s = statement_colour(statement, "sigma_s", COLOUR_SURFACE, rgb_grey(1.0f));
    return given;
}

static bool read_homogeneous(PbrtReader *reader, Statement *statement, Medium *medium,
                             Volume *volume) {
    const MediumPreset coefficients = read_coefficients(statement);
    const float scale = statement_float_within(statement, "scale", 1.0f, 0.0f, FLT_MAX);
    medium->sigma_a = rgb_scale(coefficients.sigma_a, scale);
    medium->sigma_s = rgb_scale(coefficients.sigma_s, scale);
    const Rgb glow = statement_colour(statement, "Le", COLOUR_LIGHT, rgb_grey(0.0f));
    volume->emission = rgb_scale(glow, statement_float(statement, "Lescale", 1.0f));
    if (!rgb_is_black(volume->emission) && !keeps_old_picture(reader, statement, "a glow")) {
        medium->kind = MEDIUM_GLOWING;
    }
    return true;
}

typedef struct MediumType {
    const char *name;
    VolumeReader *read;
} MediumType;

static const MediumType medium_types[] = {
    {"homogeneous", read_homogeneous}, {"uniformgrid", read_uniform_grid},
    {"rgbgrid", read_rgb_grid},        {"cloud", read_cloud},
    {"nanovdb", read_nanovdb},
};

static Medium read_medium(PbrtReader *reader, Statement *statement, const MediumType *type) {
    Scene *scene = reader->scene;
    Medium medium = {
        .g = clamp_float(statement_float(statement, "g", 0.0f), -MOST_ANISOTROPY, MOST_ANISOTROPY)};
    Volume volume = {0};
    if (!type->read(reader, statement, &medium, &volume)) {
        return (Medium){0};
    }
    const float density = medium_varies(&medium) ? volume.density.largest : 1.0f;
    if (!isfinite(density * rgb_largest(rgb_add(medium.sigma_a, medium.sigma_s)))) {
        statement_error(statement, "the density of this medium is not finite");
    }
    if (medium.kind != MEDIUM_PLAIN && !isfinite(rgb_largest(volume.emission))) {
        statement_error(statement, "the glow of this medium is not finite");
    }
    if (medium.kind != MEDIUM_PLAIN) {
        medium.volume = (uint16_t)scene->volumes.count; /* Too many media are refused later. */
        statement_push(statement, &scene->volumes, volume);
    }
    return medium;
}

void read_make_named_medium(PbrtReader *reader, Statement *statement) {
    const uint32_t index =
        medium_index(reader, statement,
                     names_define(&reader->media, "medium", statement->strings[0], statement->place,
                                  statement->report));
    if (index == NO_INDEX || !statement_read_type(statement)) {
        return;
    }
    const MediumType *type = table_find(medium_types, statement->kind);
    if (!type) {
        statement_reject_kind(statement);
    } else if (reader->resumes_format_1 && type->read != read_homogeneous) {
        statement_stand_in(statement, "using empty space, as when the checkpoint was begun");
    } else {
        reader->scene->media.items[index] = read_medium(reader, statement, type);
    }
}

static uint32_t use_medium(PbrtReader *reader, Statement *statement, const char *text) {
    return text[0] == '\0'
               ? NO_INDEX
               : medium_index(reader, statement,
                              names_use(&reader->media, text, statement->place, statement->report));
}

/* One name stands for both sides. */
void read_medium_interface(PbrtReader *reader, Statement *statement) {
    const Token *token = &reader->tokenizer.token;
    reader->state.inside = use_medium(reader, statement, statement->strings[0]);
    reader->state.outside = token->kind == TOKEN_STRING ? use_medium(reader, statement, token->text)
                                                        : reader->state.inside;
    tokenizer_skip(&reader->tokenizer, TOKEN_STRING);
}
