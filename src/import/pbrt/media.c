/* Participating media. */
#include "import/pbrt/actions.h"
#include "import/pbrt/colours.h"
#include "import/pbrt/medium_presets.h"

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

static Medium read_homogeneous(Statement *statement) {
    const MediumPreset coefficients = read_coefficients(statement);
    const float scale = statement_float_within(statement, "scale", 1.0f, 0.0f, FLT_MAX);
    const Medium medium = {
        .sigma_a = rgb_scale(coefficients.sigma_a, scale),
        .sigma_s = rgb_scale(coefficients.sigma_s, scale),
        .g = clamp_float(statement_float(statement, "g", 0.0f), -MOST_ANISOTROPY, MOST_ANISOTROPY),
    };
    if (!isfinite(rgb_largest(rgb_add(medium.sigma_a, medium.sigma_s)))) {
        statement_error(statement, "the density of this medium is not finite");
    }
    const Rgb glow = statement_colour(statement, "Le", COLOUR_LIGHT, rgb_grey(0.0f));
    if (!rgb_is_black(rgb_scale(glow, statement_float(statement, "Lescale", 1.0f)))) {
        statement_warning(statement, "media that emit are not supported: \"Le\" is ignored");
    }
    return medium;
}

void read_make_named_medium(PbrtReader *reader, Statement *statement) {
    static const char *const varying[] = {"uniformgrid", "rgbgrid", "cloud", "nanovdb"};
    const uint32_t index =
        medium_index(reader, statement,
                     names_define(&reader->media, "medium", statement->strings[0], statement->place,
                                  statement->report));
    if (index == NO_INDEX || !statement_read_type(statement)) {
        return;
    }
    if (strcmp(statement->kind, "homogeneous") == 0) {
        reader->scene->media.items[index] = read_homogeneous(statement);
    } else if (table_find(varying, statement->kind)) {
        statement_stand_in(statement, "using empty space");
    } else {
        statement_reject_kind(statement);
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
