#include "import/pbrt/spectrum.h"

#include "import/pbrt/cie.h"
#include "import/pbrt/names.h"

typedef struct NamedColour {
    const char *name;
    Rgb colour;
} NamedColour;

/* Illuminants are at luminance 1, metals are fitted to their reflectance, and glasses are taken at
 * 550 nm. */
static const NamedColour named_colours[] = {
    {"stdillum-A", {1.845f, 0.826f, 0.233f}},     {"stdillum-D50", {1.176f, 0.976f, 0.722f}},
    {"stdillum-D65", {1.000f, 1.000f, 1.000f}},   {"stdillum-F1", {0.954f, 1.019f, 0.944f}},
    {"stdillum-F2", {1.340f, 0.943f, 0.563f}},    {"stdillum-F3", {1.576f, 0.891f, 0.381f}},
    {"stdillum-F4", {1.806f, 0.834f, 0.267f}},    {"stdillum-F5", {0.915f, 1.036f, 0.890f}},
    {"stdillum-F6", {1.316f, 0.958f, 0.487f}},    {"stdillum-F7", {1.000f, 1.000f, 0.997f}},
    {"stdillum-F8", {1.177f, 0.976f, 0.720f}},    {"stdillum-F9", {1.377f, 0.931f, 0.569f}},
    {"stdillum-F10", {1.174f, 0.976f, 0.719f}},   {"stdillum-F11", {1.412f, 0.925f, 0.532f}},
    {"stdillum-F12", {1.768f, 0.845f, 0.271f}},   {"illum-acesD60", {1.047f, 0.995f, 0.916f}},
    {"metal-Ag-eta", {0.129f, 0.125f, 0.151f}},   {"metal-Ag-k", {4.109f, 3.351f, 2.413f}},
    {"metal-Al-eta", {1.427f, 0.930f, 0.592f}},   {"metal-Al-k", {7.736f, 6.606f, 5.365f}},
    {"metal-Au-eta", {0.005f, 0.406f, 1.573f}},   {"metal-Au-k", {9.515f, 2.346f, 1.720f}},
    {"metal-Cu-eta", {0.169f, 0.976f, 1.211f}},   {"metal-Cu-k", {3.647f, 2.621f, 2.366f}},
    {"metal-CuZn-eta", {0.468f, 0.524f, 1.126f}}, {"metal-CuZn-k", {4.276f, 2.668f, 1.812f}},
    {"metal-MgO-eta", {1.734f, 1.741f, 1.754f}},  {"metal-MgO-k", {0.000f, 0.000f, 0.000f}},
    {"metal-TiO2-eta", {2.860f, 2.957f, 3.186f}}, {"metal-TiO2-k", {0.000f, 0.000f, 0.000f}},
    {"glass-BK7", {1.5185f, 1.5185f, 1.5185f}},   {"glass-BAF10", {1.6731f, 1.6731f, 1.6731f}},
    {"glass-FK51A", {1.4878f, 1.4878f, 1.4878f}}, {"glass-LASF9", {1.8558f, 1.8558f, 1.8558f}},
    {"glass-F5", {1.6771f, 1.6771f, 1.6771f}},    {"glass-F10", {1.7336f, 1.7336f, 1.7336f}},
    {"glass-F11", {1.7911f, 1.7911f, 1.7911f}},
};

bool spectrum_named(const char *name, Rgb *colour) {
    const NamedColour *row = table_find(named_colours, name);
    if (row) {
        *colour = row->colour;
    }
    return row != NULL;
}

static Rgb convert(const double matrix[3][3], const double from[3]) {
    float to[3];
    for (int i = 0; i < 3; i++) {
        const double sum = matrix[i][0] * from[0] + matrix[i][1] * from[1] + matrix[i][2] * from[2];
        to[i] = (float)fmin(fmax(sum, 0), FLT_MAX);
    }
    return rgb(to[0], to[1], to[2]);
}

Rgb colour_space_to_srgb(ColourSpace space, Rgb colour) {
    /* White stays white: that of ACES is adapted by Bradford's method. */
    static const double matrices[][3][3] = {
        [COLOUR_SPACE_SRGB] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        [COLOUR_SPACE_DCI_P3] = {{1.224940, -0.224940, 0.000000},
                                 {-0.042057, 1.042057, 0.000000},
                                 {-0.019638, -0.078636, 1.098274}},
        [COLOUR_SPACE_REC2020] = {{1.660491, -0.587641, -0.072850},
                                  {-0.124550, 1.132900, -0.008349},
                                  {-0.018151, -0.100579, 1.118730}},
        [COLOUR_SPACE_ACES] = {{2.521686, -1.134131, -0.387555},
                               {-0.276480, 1.372719, -0.096239},
                               {-0.015378, -0.152975, 1.168353}},
    };
    return convert(matrices[space], (double[]){colour.r, colour.g, colour.b});
}

void spectrum_from_pairs(const double *pairs, size_t count, Spectrum *spectrum) {
    *spectrum = (Spectrum){{0}};
    const double *last = pairs + 2 * (count - 1);
    for (int i = 0; i < SPECTRUM_SAMPLES && SPECTRUM_FIRST_NM + i <= last[0]; i++) {
        const double wavelength = SPECTRUM_FIRST_NM + i;
        while (pairs < last && pairs[2] <= wavelength) {
            pairs += 2;
        }
        if (pairs[0] <= wavelength) {
            const double slope = pairs < last ? (pairs[3] - pairs[1]) / (pairs[2] - pairs[0]) : 0;
            spectrum->values[i] = pairs[1] + slope * (wavelength - pairs[0]);
        }
    }
}

static double planck(double nanometres, double kelvin) {
    const double second_radiation_constant = 1.438777e7;
    return 1 / (pow(nanometres, 5) * expm1(second_radiation_constant / (nanometres * kelvin)));
}

void spectrum_from_blackbody(double kelvin, Spectrum *spectrum) {
    const double wien_constant = 2.897772e6;
    const double peak = planck(wien_constant / kelvin, kelvin);
    for (int i = 0; i < SPECTRUM_SAMPLES; i++) {
        spectrum->values[i] = peak > 0 ? planck(SPECTRUM_FIRST_NM + i, kelvin) / peak : 0;
    }
}

static CieSample cie_at(int i) {
    const CieSample *a = &cie_samples[i / CIE_STEP_NM];
    const CieSample *b = &cie_samples[(i + CIE_STEP_NM - 1) / CIE_STEP_NM];
    const float t = (float)(i % CIE_STEP_NM) / CIE_STEP_NM;
    return (CieSample){lerp_float(a->x, b->x, t), lerp_float(a->y, b->y, t),
                       lerp_float(a->z, b->z, t), lerp_float(a->d65, b->d65, t)};
}

static void add_response(double xyz[3], CieSample observer, double power) {
    xyz[0] += power * observer.x;
    xyz[1] += power * observer.y;
    xyz[2] += power * observer.z;
}

static Rgb from_xyz(const double xyz[3], double luminance) {
    static const double matrix[3][3] = {{3.2404542, -1.5371385, -0.4985314},
                                        {-0.9692660, 1.8760108, 0.0415560},
                                        {0.0556434, -0.2040259, 1.0572252}};
    return convert(matrix, (double[]){xyz[0] / luminance, xyz[1] / luminance, xyz[2] / luminance});
}

Vec3 spectrum_tristimulus(const Spectrum *spectrum) {
    double xyz[3] = {0};
    double flat = 0;
    for (int i = 0; i < SPECTRUM_SAMPLES; i++) {
        add_response(xyz, cie_at(i), spectrum->values[i]);
        flat += cie_at(i).y;
    }
    return vec3((float)(xyz[0] / flat), (float)(xyz[1] / flat), (float)(xyz[2] / flat));
}

Rgb spectrum_emission(const Spectrum *spectrum) {
    double xyz[3] = {0};
    for (int i = 0; i < SPECTRUM_SAMPLES; i++) {
        add_response(xyz, cie_at(i), spectrum->values[i]);
    }
    return xyz[1] > 0 ? from_xyz(xyz, xyz[1]) : rgb_grey(0.0f);
}

Rgb spectrum_reflectance(const Spectrum *spectrum) {
    double xyz[3] = {0};
    double daylight[3] = {0};
    for (int i = 0; i < SPECTRUM_SAMPLES; i++) {
        const CieSample cie = cie_at(i);
        add_response(xyz, cie, spectrum->values[i] * cie.d65);
        add_response(daylight, cie, cie.d65);
    }
    const Rgb colour = from_xyz(xyz, daylight[1]);
    const Rgb white = from_xyz(daylight, daylight[1]);
    return rgb(colour.r / white.r, colour.g / white.g, colour.b / white.b);
}

/* Solves Fresnel's equation for k, after moving eta into the range that has a solution. */
static void fit_channel(float reflectance, float *eta, float *k) {
    const float r = min_float(reflectance, 0.9999f);
    const float least_eta = (1.0f - sqrtf(r)) / (1.0f + sqrtf(r));
    *eta = clamp_float(*eta, 2.0f * least_eta / (1.0f + least_eta), 1.0f / least_eta);
    *k = safe_sqrt((r * square(*eta + 1.0f) - square(*eta - 1.0f)) / (1.0f - r));
}

void spectrum_fit_conductor(const Spectrum *eta, const Spectrum *k, Rgb *rgb_eta, Rgb *rgb_k) {
    Spectrum head_on;
    for (int i = 0; i < SPECTRUM_SAMPLES; i++) {
        const double n = fabs(eta->values[i]);
        head_on.values[i] = 1 - 4 * n / ((n + 1) * (n + 1) + k->values[i] * k->values[i]);
    }
    const Rgb reflectance = spectrum_reflectance(&head_on);
    *rgb_eta = spectrum_reflectance(eta);
    fit_channel(reflectance.r, &rgb_eta->r, &rgb_k->r);
    fit_channel(reflectance.g, &rgb_eta->g, &rgb_k->g);
    fit_channel(reflectance.b, &rgb_eta->b, &rgb_k->b);
}
