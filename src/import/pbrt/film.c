/* The frame: its size, crop, exposure and pixel filter. */
#include "import/pbrt/actions.h"
#include "scene/scene_limits.h"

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
    const double *window = statement_numbers(statement, "cropwindow", TYPES_NUMBER, 4);
    const double *bounds = statement_numbers(statement, "pixelbounds", TYPE_INTEGER, 4);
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

void read_film(PbrtReader *reader, Statement *statement) {
    static const char *const of_output[] = {"filename", "savefp16", "diagonal"};
    SceneSettings *settings = &reader->scene->settings;
    if (strcmp(statement->kind, "gbuffer") == 0 || strcmp(statement->kind, "spectral") == 0) {
        statement_stand_in(statement, "using an RGB film, to which layers can be added");
    } else if (strcmp(statement->kind, "rgb") != 0) {
        statement_reject_kind(statement);
    }
    statement_accept(statement, of_output);
    read_resolution(statement, settings);
    read_crop(statement, settings);
    settings->max_component = statement_positive(statement, "maxcomponentvalue", INFINITY);
    reader->iso = statement_positive(statement, "iso", 100.0f);
    if (strcmp(statement_string(statement, "sensor", "cie1931"), "cie1931") != 0) {
        statement_warning(statement, "named sensors are not supported: using \"cie1931\"");
    }
    if (statement_float(statement, "whitebalance", 0.0f) != 0.0f) {
        statement_warning(statement, "\"whitebalance\" is not supported: white stays D65");
    }
}

void film_expose(PbrtReader *reader, Statement *statement) {
    SceneSettings *settings = &reader->scene->settings;
    settings->exposure = reader->shutter * reader->iso / 100.0f;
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
    static const FilterName filters[] = {{"box", PIXEL_FILTER_BOX, 0.5f},
                                         {"triangle", PIXEL_FILTER_TRIANGLE, 2.0f},
                                         {"gaussian", PIXEL_FILTER_GAUSSIAN, 1.5f},
                                         {"mitchell", PIXEL_FILTER_MITCHELL, 2.0f},
                                         {"sinc", PIXEL_FILTER_SINC, 4.0f}};
    const FilterName *row = table_find(filters, statement->kind);
    if (!row) {
        statement_reject_kind(statement);
        return;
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
