#include "import/pbrt/volumes.h"

#include "import/nanovdb.h"
#include "import/pbrt/assets.h"
#include "import/pbrt/colours.h"
#include "import/pbrt/transforms.h"
#include "scene/scene_limits.h"
#include "scene/voxels.h"

enum {
    CLOUD_LAYERS = 16 /* Of majorants, since only its height bounds a cloud's density. */
};

/* pbrt divides a light's spectrum by this, the integral of CIE Y, but not all that glows. */
#define CIE_Y_INTEGRAL 106.856895f

/* From the unit cube. False if the box is empty. */
static bool box_map(const double low[3], const double high[3], Matrix *from_box) {
    *from_box =
        matrix_multiply(matrix_translation(low[0], low[1], low[2]),
                        matrix_scaling(high[0] - low[0], high[1] - low[1], high[2] - low[2]));
    return high[0] > low[0] && high[1] > low[1] && high[2] > low[2];
}

/* By the current transform and the volume's `from_box`. False if they leave it no room. */
static bool volume_place(PbrtReader *reader, Statement *statement, Volume *volume) {
    const Matrix to_world =
        matrix_multiply(reader->state.transforms.at[0], matrix_from_affine(&volume->from_box));
    Matrix to_box;
    if (!matrix_invert(transform_to_scene(reader, to_world), &to_box)) {
        statement_warning(statement, "this medium's box is flat or scaled by 0: it is left empty");
        return false;
    }
    volume->to_box = transform_round(statement, to_box);
    return !statement->report->failed;
}

static bool volume_place_by_corners(PbrtReader *reader, Statement *statement, Volume *volume) {
    const Vec3 p0 = statement_vec3(statement, "p0", vec3(0.0f, 0.0f, 0.0f));
    const Vec3 p1 = statement_vec3(statement, "p1", vec3(1.0f, 1.0f, 1.0f));
    const Vec3 low = vec3_min(p0, p1), high = vec3_max(p0, p1);
    Matrix from_box;
    box_map((double[]){low.x, low.y, low.z}, (double[]){high.x, high.y, high.z}, &from_box);
    volume->from_box = transform_round(statement, from_box);
    return volume_place(reader, statement, volume);
}

static void read_shared_coefficients(Statement *statement, Medium *medium, float scale) {
    const Rgb one = rgb_grey(1.0f);
    medium->sigma_a = rgb_scale(statement_colour(statement, "sigma_a", COLOUR_SURFACE, one), scale);
    medium->sigma_s = rgb_scale(statement_colour(statement, "sigma_s", COLOUR_SURFACE, one), scale);
}

static float read_amount(Statement *statement, const char *name) {
    return statement_float_within(statement, name, 1.0f, 0.0f, FLT_MAX);
}

static void read_temperature_scale(Statement *statement, Volume *volume) {
    volume->temperature_offset = statement_float(
        statement, "temperatureoffset", statement_float(statement, "temperaturecutoff", 0.0f));
    volume->temperature_scale = statement_float(statement, "temperaturescale", 1.0f);
}

/* Gives the scene its table of colours, the first time. */
static void blackbody_tabulate(Scene *scene, Statement *statement) {
    while (scene->blackbody.count < BLACKBODY_COLOURS && !statement->report->failed) {
        const double octaves = (double)scene->blackbody.count / BLACKBODY_STEPS_PER_OCTAVE;
        Spectrum spectrum;
        spectrum_from_blackbody(BLACKBODY_COLDEST * exp2(octaves), &spectrum);
        const float luminance = CIE_Y_INTEGRAL * spectrum_tristimulus(&spectrum).y;
        statement_push(statement, &scene->blackbody,
                       rgb_scale(spectrum_emission(&spectrum), luminance));
    }
}

/* One or two arrays of a statement, as a grid. Their values stand at the centres of the box's
 * cells, so the grid has a layer of zeros all round. */
typedef struct DenseGrid {
    uint32_t count[3];
    uint32_t width; /* Numbers in a value: 1 or 3. */
    uint32_t array_count;
    const Parameter *arrays[2]; /* One that is NULL is 1 everywhere, and does not fade. */
} DenseGrid;

static Rgb dense_value(const DenseGrid *grid, const Parameter *array, const uint32_t at[3]) {
    if (!array) {
        return rgb_grey(1.0f);
    }
    size_t place = 0;
    for (int axis = 2; axis >= 0; axis--) {
        if (at[axis] == 0 || at[axis] > grid->count[axis]) {
            return rgb_grey(0.0f);
        }
        place = place * grid->count[axis] + at[axis] - 1;
    }
    const double *numbers = &array->numbers.items[place * grid->width];
    return grid->width == 1
               ? rgb_grey((float)numbers[0])
               : colour_space_to_srgb(array->colour_space,
                                      rgb((float)numbers[0], (float)numbers[1], (float)numbers[2]));
}

static bool dense_read_brick(const void *context, const uint32_t corner[3], float *values) {
    const DenseGrid *grid = context;
    for (size_t array = 0; array < grid->array_count; array++) {
        float *first = &values[array * grid->width * BRICK_VALUES];
        for (uint32_t i = 0; i < BRICK_VALUES; i++) {
            const uint32_t at[3] = {corner[0] + i % BRICK_ROW,
                                    corner[1] + i / BRICK_ROW % BRICK_ROW,
                                    corner[2] + i / BRICK_SLICE};
            const Rgb value = dense_value(grid, grid->arrays[array], at);
            const float channels[3] = {value.r, value.g, value.b};
            for (size_t channel = 0; channel < MIN(grid->width, COUNT_OF(channels)); channel++) {
                first[channel * BRICK_VALUES + i] = channels[channel];
            }
        }
    }
    return true;
}

static DenseGrid dense_read_size(Statement *statement, uint32_t width) {
    static const char *const names[] = {"nx", "ny", "nz"};
    DenseGrid grid = {.width = width, .array_count = 1};
    for (int axis = 0; axis < 3; axis++) {
        grid.count[axis] =
            (uint32_t)statement_integer(statement, names[axis], 1, 1, LIMIT_GRID_SIDE);
    }
    return grid;
}

/* NULL if it is not there, or has not a value for each cell. */
static const Parameter *dense_find(Statement *statement, const DenseGrid *grid, const char *name) {
    const Parameter *array =
        statement_find(statement, name, grid->width == 1 ? TYPES_NUMBER : TYPE_RGB);
    const size_t count = (size_t)grid->count[0] * grid->count[1] * grid->count[2] * grid->width;
    if (!array || array->numbers.count == count) {
        return array;
    }
    report_error(statement->report, array->place,
                 "\"%s\" has %zu numbers, but a grid of %u x %u x %u needs %zu", name,
                 array->numbers.count, grid->count[0], grid->count[1], grid->count[2], count);
    return NULL;
}

static void dense_store(Scene *scene, Statement *statement, DenseGrid dense, const Parameter *array,
                        VoxelGrid *grid) {
    Report *report = statement->report;
    const uint32_t *count = dense.count;
    const VoxelSource source = {.size = {count[0] + 1, count[1] + 1, count[2] + 1},
                                .channels = dense.array_count * dense.width,
                                .read_brick = dense_read_brick,
                                .context = &dense};
    dense.arrays[0] = array;
    grid->from_box = matrix_to_affine(matrix_multiply(
        matrix_translation(0.5, 0.5, 0.5), matrix_scaling(count[0], count[1], count[2])));
    if (!report->failed) {
        report_check(report, statement->place,
                     scene_add_voxels(scene, &source, grid, &report->cause));
    }
}

/* With no "Lescale", pbrt takes a grid of one cell, so the glow fades toward the faces. */
static void uniform_grid_store_glow(Scene *scene, Statement *statement, DenseGrid dense,
                                    const Parameter *scales, Volume *volume) {
    double one = 1;
    const Parameter unit = {.numbers = {&one, 1, 1}};
    const DenseGrid one_cell = {.count = {1, 1, 1}, .width = 1, .array_count = 1};
    dense_store(scene, statement, scales ? dense : one_cell, scales ? scales : &unit,
                &volume->glow);
}

bool read_uniform_grid(PbrtReader *reader, Statement *statement, Medium *medium, Volume *volume) {
    Scene *scene = reader->scene;
    medium->kind = MEDIUM_GRID;
    read_shared_coefficients(statement, medium, read_amount(statement, "scale"));
    read_temperature_scale(statement, volume);
    const DenseGrid dense = dense_read_size(statement, 1);
    const Parameter *density = dense_find(statement, &dense, "density");
    const Parameter *temperature = dense_find(statement, &dense, "temperature");
    const Parameter *colour = statement_find(statement, "Le", TYPES_COLOUR);
    volume->emission =
        colour ? colour_of(statement, colour, COLOUR_LIGHT) : rgb_grey(temperature ? 1.0f : 0.0f);
    const Parameter *scales = dense_find(statement, &dense, "Lescale");
    if (!density) {
        return statement_error(statement, "a \"uniformgrid\" needs a \"float density\"");
    }
    if (colour && temperature) {
        return statement_error(statement, "give \"Le\" or \"temperature\", but not both");
    }
    if (!volume_place_by_corners(reader, statement, volume)) {
        return false;
    }
    dense_store(scene, statement, dense, density, &volume->density);
    if (!rgb_is_black(volume->emission)) {
        uniform_grid_store_glow(scene, statement, dense, scales, volume);
    }
    if (temperature) {
        dense_store(scene, statement, dense, temperature, &volume->temperature);
        blackbody_tabulate(scene, statement);
    }
    return true;
}

bool read_rgb_grid(PbrtReader *reader, Statement *statement, Medium *medium, Volume *volume) {
    medium->kind = MEDIUM_COLOUR_GRID;
    medium->sigma_a = medium->sigma_s = rgb_grey(read_amount(statement, "scale"));
    const DenseGrid dense = dense_read_size(statement, 3);
    const Parameter *sigma_a = dense_find(statement, &dense, "sigma_a");
    const Parameter *sigma_s = dense_find(statement, &dense, "sigma_s");
    const Parameter *glow = dense_find(statement, &dense, "Le");
    const float glow_scale = read_amount(statement, "Lescale");
    if (!sigma_a && (glow || !sigma_s)) {
        return statement_error(statement, "this \"rgbgrid\" needs an \"rgb sigma_a\"%s",
                               glow ? ", since only what absorbs glows" : " or an \"rgb sigma_s\"");
    }
    if (!volume_place_by_corners(reader, statement, volume)) {
        return false;
    }
    DenseGrid both = dense;
    both.array_count = 2;
    both.arrays[1] = sigma_s;
    dense_store(reader->scene, statement, both, sigma_a, &volume->density);
    if (glow) {
        volume->emission = rgb_grey(CIE_Y_INTEGRAL * glow_scale);
        dense_store(reader->scene, statement, dense, glow, &volume->glow);
    }
    return true;
}

bool read_cloud(PbrtReader *reader, Statement *statement, Medium *medium, Volume *volume) {
    medium->kind = MEDIUM_CLOUD;
    read_shared_coefficients(statement, medium, 1.0f);
    volume->cloud = (Cloud){.density = statement_float(statement, "density", 1.0f),
                            .wispiness = statement_float(statement, "wispiness", 1.0f),
                            .frequency = statement_float(statement, "frequency", 5.0f)};
    volume->density = (VoxelGrid){.from_box = matrix_to_affine(matrix_scaling(1, CLOUD_LAYERS, 1)),
                                  .size = {1, CLOUD_LAYERS, 1},
                                  .largest = 1.0f};
    return volume_place_by_corners(reader, statement, volume);
}

/* The box holds both grids, of which the temperature may be missing. If it is empty, so is the
 * volume's density. */
static bool nanovdb_store(Scene *scene, const NanoGrid *density, const NanoGrid *temperature,
                          Volume *volume, Error *error) {
    NanoBox box = density->box;
    if (!box_map(box.low, box.high, &(Matrix){0})) {
        return true;
    }
    for (int axis = 0; temperature->root && axis < 3; axis++) {
        box.low[axis] = fmin(box.low[axis], temperature->box.low[axis]);
        box.high[axis] = fmax(box.high[axis], temperature->box.high[axis]);
    }
    Matrix from_box;
    box_map(box.low, box.high, &from_box);
    volume->from_box = matrix_to_affine(from_box);
    from_box = matrix_from_affine(&volume->from_box);
    return nanovdb_convert(density, from_box, scene, &volume->density, error) &&
           (!temperature->root ||
            nanovdb_convert(temperature, from_box, scene, &volume->temperature, error));
}

static bool nanovdb_load(PbrtReader *reader, const char *path, const char *density_name,
                         const char *temperature_name, Volume *volume, Error *error) {
    Bytes file;
    if (!input_log_read(reader->files.inputs, path, &file, error)) {
        return false;
    }
    NanoGrid density = {0}, temperature = {0};
    const bool ok = nanovdb_open(file, density_name, &density, error) &&
                    (density.root || error_set(error, STATUS_BAD_INPUT,
                                               "it has no grid named \"%s\"", density_name)) &&
                    nanovdb_open(file, temperature_name, &temperature, error) &&
                    nanovdb_store(reader->scene, &density, &temperature, volume, error);
    nanovdb_close(&density);
    nanovdb_close(&temperature);
    free(file.data);
    return ok || error_wrap(error, ((Place){path, 0}));
}

/* Sets the volume's box and grids. Media that name the same grids share one copy of them. */
static bool nanovdb_fetch(PbrtReader *reader, Statement *statement, Volume *volume) {
    Report *report = statement->report;
    const char *density = statement_string(statement, "gridname", "density");
    const char *temperature = statement_string(statement, "temperaturename", "temperature");
    const Name *file = asset_name(&reader->volume_paths, statement, "filename");
    if (!file) {
        return false;
    }
    char *key = string_format(&report->cause, "%s\n%s\n%s", file->text, density, temperature);
    Name *grids = report_check(report, statement->place, key != NULL)
                      ? names_use(&reader->volume_grids, key, statement->place, report)
                      : NULL;
    free(key);
    if (grids && grids->index == NO_INDEX &&
        report_check(
            report, statement->place,
            nanovdb_load(reader, file->text, density, temperature, volume, &report->cause)) &&
        statement_push(statement, &reader->loaded_volumes, *volume)) {
        grids->index = (uint32_t)reader->loaded_volumes.count - 1;
    }
    if (!grids || report->failed) {
        return false;
    }
    *volume = reader->loaded_volumes.items[grids->index];
    return volume->density.channels > 0;
}

bool read_nanovdb(PbrtReader *reader, Statement *statement, Medium *medium, Volume *volume) {
    medium->kind = MEDIUM_GRID;
    read_shared_coefficients(statement, medium, read_amount(statement, "scale"));
    const float glow_scale = read_amount(statement, "Lescale");
    const bool has_voxels = nanovdb_fetch(reader, statement, volume);
    read_temperature_scale(statement, volume);
    if (has_voxels && volume->temperature.channels > 0) {
        volume->emission = rgb_grey(glow_scale);
        blackbody_tabulate(reader->scene, statement);
    }
    return has_voxels && volume_place(reader, statement, volume);
}
