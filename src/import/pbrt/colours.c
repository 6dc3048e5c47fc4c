#include "import/pbrt/colours.h"

static bool from_pairs(Statement *statement, const Parameter *pairs, Spectrum *spectrum) {
    const double *values = pairs->numbers.items;
    const size_t count = pairs->numbers.count;
    if (count == 0 || count % 2 != 0) {
        return report_error(statement->report, pairs->place,
                            "a spectrum needs pairs of a wavelength and a value, not %zu numbers",
                            count);
    }
    for (size_t i = 2; i < count; i += 2) {
        if (values[i] <= values[i - 2]) {
            return report_error(statement->report, pairs->place,
                                "the wavelengths of a spectrum must rise, but %g follows %g",
                                values[i], values[i - 2]);
        }
    }
    spectrum_from_pairs(values, count / 2, spectrum);
    return true;
}

/* A spectrum file is numbers and comments, as a scene spells them. */
static bool from_file(Statement *statement, const Parameter *parameter, Spectrum *spectrum) {
    Report *report = statement->report;
    Tokenizer tokenizer = {.report = report, .scene_files = statement->files};
    tokenizer_enter(&tokenizer, parameter->strings.items[0], parameter->place);
    Parameter pairs = {.place = tokenizer.token.place};
    for (double value = 0; tokenizer.token.kind != TOKEN_END; tokenizer_advance(&tokenizer)) {
        if (token_number(&tokenizer.token, &value)) {
            report_push(report, pairs.place, &pairs.numbers, value);
        } else {
            tokenizer_reject(&tokenizer, "a number");
        }
    }
    const bool ok = !report->failed && from_pairs(statement, &pairs, spectrum);
    parameter_free(&pairs);
    tokenizer_free(&tokenizer);
    return ok;
}

static bool is_named(const Parameter *parameter, Rgb *colour) {
    return parameter->strings.count == 1 && spectrum_named(parameter->strings.items[0], colour);
}

bool colour_spectrum(Statement *statement, const Parameter *parameter, Spectrum *spectrum) {
    Rgb named;
    if (!parameter || !(parameter->type & (TYPE_BLACKBODY | TYPE_SPECTRUM)) ||
        is_named(parameter, &named)) {
        return false;
    }
    if (parameter->strings.count > 0) {
        return statement_expect_strings(statement, parameter, 1) &&
               from_file(statement, parameter, spectrum);
    }
    if (parameter->type == TYPE_SPECTRUM) {
        return from_pairs(statement, parameter, spectrum);
    }
    if (!statement_expect_numbers(statement, parameter, 1)) {
        return false;
    }
    spectrum_from_blackbody(fmax(parameter->numbers.items[0], 0), spectrum);
    return true;
}

static Rgb from_rgb(Statement *statement, const Parameter *parameter) {
    const double *v = parameter->numbers.items;
    if (v[0] < 0 || v[1] < 0 || v[2] < 0) {
        report_error(statement->report, parameter->place, "\"%s\" has a negative component",
                     parameter->name);
    }
    return colour_space_to_srgb(parameter->colour_space,
                                rgb((float)v[0], (float)v[1], (float)v[2]));
}

Rgb colour_of(Statement *statement, const Parameter *parameter, ColourUse use) {
    Rgb colour = rgb_grey(0.0f);
    Spectrum spectrum;
    if (parameter->type == TYPE_RGB && statement_expect_numbers(statement, parameter, 3)) {
        return from_rgb(statement, parameter);
    }
    if ((parameter->type & TYPES_NUMBER) && statement_expect_numbers(statement, parameter, 1)) {
        return rgb_grey((float)parameter->numbers.items[0]);
    }
    if (colour_spectrum(statement, parameter, &spectrum)) {
        return use == COLOUR_LIGHT ? spectrum_emission(&spectrum) : spectrum_reflectance(&spectrum);
    }
    if (is_named(parameter, &colour) && use == COLOUR_LIGHT && !rgb_is_black(colour)) {
        return rgb_scale(colour, 1.0f / rgb_luminance(colour));
    }
    return colour;
}

Rgb statement_colour(Statement *statement, const char *name, ColourUse use, Rgb fallback) {
    const Parameter *parameter = statement_find(statement, name, TYPES_COLOUR);
    return parameter ? colour_of(statement, parameter, use) : fallback;
}

float statement_eta(Statement *statement, const char *name, float fallback) {
    const Parameter *parameter = statement_find(statement, name, TYPES_NUMBER | TYPES_COLOUR);
    if (!parameter) {
        return fallback;
    }
    Spectrum spectrum;
    const float eta = colour_spectrum(statement, parameter, &spectrum)
                          ? (float)spectrum.values[SPECTRUM_MIDDLE_NM - SPECTRUM_FIRST_NM]
                          : colour_of(statement, parameter, COLOUR_SURFACE).g;
    if (eta < 0.0f) {
        report_error(statement->report, parameter->place, "\"%s\" is negative", name);
    }
    return eta > 0.0f ? eta : 1.0f; /* As in pbrt. */
}
