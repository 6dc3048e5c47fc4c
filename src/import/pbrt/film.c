/* The frame: its size, crop, exposure, white balance and pixel filter. */
#include "import/pbrt/actions.h"
#include "scene/scene_limits.h"

#define SENSOR_KELVIN 6500.0f /* The white balance that a named sensor implies. */
#define LEAST_KELVIN 1000.0f  /* Redder light has too little blue to be balanced. */

static void read_resolution(Statement *statement, SceneSettings *settings) {
    const SceneSettings defaults = scene_empty().settings;
    settings->width =
        statement_integer(statement, "xresolution", defaults.width, 1, LIMIT_FRAME_SIDE);
    settings->height =
        statement_integer(statement, "yresolution", defaults.height, 1, LIMIT_FRAME_SIDE);
    if ((int64_t)settings->width * settings->height > LIMIT_FRAME_PIXELS) {
        statement_error(statement, "a frame of %dx%d passes the limit of %d pixels",
                        settings->width, settings->height, LIMIT_FRAME_PIXELS);
    }
}

/* `ends` holds the two ends along one axis, in either order. */
static void clamp_ends(const double ends[2], double size, double *low, double *high) {
    *low = fmin(fmax(fmin(ends[0], ends[1]), 0), size);
    *high = fmin(fmax(fmax(ends[0], ends[1]), 0), size);
}

static bool read_crop_window(const double *ends, SceneSettings *settings) {
    bool has_pixels = true;
    for (int i = 0; i < 4; i += 2) {
        const float size = (float)(i == 0 ? settings->width : settings->height);
        double low = 0;
        double high = 0;
        clamp_ends(ends + i, 1, &low, &high);
        settings->crop_window[i] = (float)low;
        settings->crop_window[i + 1] = (float)high;
        has_pixels &= ceilf(size * (float)low) < ceilf(size * (float)high);
    }
    return has_pixels;
}

static bool read_pixel_bounds(const double *ends, SceneSettings *settings) {
    double x[2];
    double y[2];
    clamp_ends(ends, settings->width, &x[0], &x[1]);
    clamp_ends(ends + 2, settings->height, &y[0], &y[1]);
    settings->pixel_bounds = (Rect){(int)x[0], (int)y[0], (int)(x[1] - x[0]), (int)(y[1] - y[0])};
    return x[0] < x[1] && y[0] < y[1];
}

static void read_crop(Statement *statement, SceneSettings *settings) {
    static const double whole[4] = {0, 1, 0, 1};
    const double *window = statement_window(statement, "cropwindow", TYPES_NUMBER);
    const double *bounds = statement_window(statement, "pixelbounds", TYPE_INTEGER);
    settings->pixel_bounds = (Rect){0};
    if (window && bounds) {
        statement_warning(statement, "\"pixelbounds\" is ignored, as there is a \"cropwindow\"");
    }
    if (!read_crop_window(window ? window : whole, settings) ||
        (bounds && !window && !read_pixel_bounds(bounds, settings))) {
        statement_error(statement, "\"%s\" holds no pixel: give left, right, top and bottom",
                        window ? "cropwindow" : "pixelbounds");
    }
}

/* The CIE x and y of daylight (CIE 015), or of a blackbody where there is no such daylight. */
static Vec2 daylight_chromaticity(double nominal_kelvin) {
    const double kelvin = nominal_kelvin * 1.4388 / 1.4380; /* Planck's constants were revised. */
    if (kelvin < 4000) {
        Spectrum blackbody;
        spectrum_from_blackbody(kelvin, &blackbody);
        const Vec3 xyz = spectrum_tristimulus(&blackbody);
        return vec2(xyz.x / (xyz.x + xyz.y + xyz.z), xyz.y / (xyz.x + xyz.y + xyz.z));
    }
    const double t = 1000 / kelvin;
    const double x = kelvin <= 7000 ? ((-4.6070 * t + 2.9678) * t + 0.09911) * t + 0.244063
                                    : ((-2.0064 * t + 1.9018) * t + 0.24748) * t + 0.237040;
    return vec2((float)x, (float)((-3 * x + 2.870) * x - 0.275));
}

/* A camera's own curves need spectra, so each is the CIE observer, which pbrt fits it to. */
static bool read_sensor_is_named(Statement *statement) {
    static const char *const sensors[] = {
        "cie1931",           "canon_eos_100d",      "canon_eos_1dx_mkii",
        "canon_eos_200d",    "canon_eos_200d_mkii", "canon_eos_5d",
        "canon_eos_5d_mkii", "canon_eos_5d_mkiii",  "canon_eos_5d_mkiv",
        "canon_eos_5ds",     "canon_eos_m",         "hasselblad_l1d_20c",
        "nikon_d810",        "nikon_d850",          "sony_ilce_6400",
        "sony_ilce_7m3",     "sony_ilce_7rm3",      "sony_ilce_9"};
    const char *name = statement_string(statement, "sensor", sensors[0]);
    const char *const *sensor = table_find(sensors, name);
    if (!sensor) {
        statement_warning(statement, "the sensor \"%s\" is unknown: using \"cie1931\"", name);
    }
    return sensor && sensor != sensors;
}

static Vec2 read_white_point(Statement *statement) {
    const float implied = read_sensor_is_named(statement) ? SENSOR_KELVIN : 0.0f;
    const float given = statement_float(statement, "whitebalance", 0.0f);
    if (given != 0.0f && given < LEAST_KELVIN) {
        statement_warning(statement,
                          "\"whitebalance\" is %g, but starts at %g kelvin: it is ignored", given,
                          LEAST_KELVIN);
    }
    const float kelvin = given >= LEAST_KELVIN ? given : implied;
    return kelvin > 0.0f ? daylight_chromaticity(kelvin) : vec2(0.0f, 0.0f);
}

void read_film(PbrtReader *reader, Statement *statement) {
    static const char *const of_output[] = {"filename", "savefp16"};
    SceneSettings *settings = &reader->scene->settings;
    settings->has_gbuffer = strcmp(statement->kind, "gbuffer") == 0;
    if (settings->has_gbuffer) {
        statement_find(statement, "coordinatesystem", TYPE_STRING); /* Normals are the world's. */
    } else if (strcmp(statement->kind, "spectral") == 0) {
        statement_stand_in(statement, "using an RGB film, to which layers can be added");
    } else if (strcmp(statement->kind, "rgb") != 0) {
        statement_reject_kind(statement);
    }
    statement_accept(statement, of_output);
    read_resolution(statement, settings);
    read_crop(statement, settings);
    settings->max_component = statement_positive(statement, "maxcomponentvalue", INFINITY);
    reader->film_diagonal = statement_float(statement, "diagonal", DEFAULT_FILM_DIAGONAL);
    reader->iso = statement_positive(statement, "iso", 100.0f);
    settings->white_point = read_white_point(statement);
}

void film_expose(PbrtReader *reader, Statement *statement) {
    SceneSettings *settings = &reader->scene->settings;
    settings->exposure = (float)(reader->times.close - reader->times.open) * reader->iso / 100.0f;
    if (!isnormal(settings->exposure)) {
        statement_error(statement, "the shutter time and \"iso\" give an exposure of %g",
                        settings->exposure);
        return;
    }
    settings->max_component /= settings->exposure; /* pbrt's limit applies after exposure. */
}

typedef struct FilterName {
    const char *name;
    PixelFilterKind kind;
    float radius;
} FilterName;

void read_pixel_filter(PbrtReader *reader, Statement *statement) {
    static const FilterName filters[] = {{"gaussian", PIXEL_FILTER_GAUSSIAN, 1.5f},
                                         {"box", PIXEL_FILTER_BOX, 0.5f},
                                         {"triangle", PIXEL_FILTER_TRIANGLE, 2.0f},
                                         {"mitchell", PIXEL_FILTER_MITCHELL, 2.0f},
                                         {"sinc", PIXEL_FILTER_SINC, 4.0f}};
    const FilterName *row = table_find(filters, statement->kind);
    if (!row) {
        row = filters;
        statement_warning(statement, "PixelFilter \"%s\" is unknown: using \"%s\"", statement->kind,
                          row->name);
    }
    PixelFilter filter = {.kind = row->kind};
    filter.radius.x =
        statement_float_within(statement, "xradius", row->radius, FLT_MIN, LIMIT_FILTER_RADIUS);
    filter.radius.y =
        statement_float_within(statement, "yradius", row->radius, FLT_MIN, LIMIT_FILTER_RADIUS);
    if (filter.kind == PIXEL_FILTER_GAUSSIAN) {
        filter.sigma = statement_positive(statement, "sigma", 0.5f);
    } else if (filter.kind == PIXEL_FILTER_MITCHELL) {
        filter.b = statement_float(statement, "B", 1.0f / 3.0f);
        filter.c = statement_float(statement, "C", 1.0f / 3.0f);
    } else if (filter.kind == PIXEL_FILTER_SINC) {
        filter.tau = statement_positive(statement, "tau", 3.0f);
    }
    reader->scene->settings.filter = filter;
}
