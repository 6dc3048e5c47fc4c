#include "import/pbrt/bsdf_file.h"

#include "base/memory.h"
#include "import/pbrt/spectrum.h"
#include "import/pbrt/tensor_file.h"

#define MOST_MAGNITUDE 1e12f /* The kernel multiplies two of these. */
#define LEAST_STEP 1e-6f     /* Between angles or wavelengths. */
#define ANGLE_SLACK 1e-3f

enum {
    RGB_PLANES = 3
};

typedef struct BsdfReader {
    TensorFile file;
    size_t floats_left;
    Measurement *measurement;
    Error *error;
} BsdfReader;

/* The values that a field may hold. */
typedef struct FieldRange {
    float least, most;
} FieldRange;

static const Tensor *find_floats(BsdfReader *reader, const char *name, size_t axis_count,
                                 FieldRange range) {
    const Tensor *field =
        tensor_file_require(&reader->file, name, TENSOR_FLOATS, axis_count, reader->error);
    for (size_t i = 0; field && i < field->count; i++) {
        const float value = tensor_float(field, i);
        if (!(value >= range.least && value <= range.most)) {
            error_format(reader->error, STATUS_BAD_INPUT,
                         "the field \"%s\" holds %g, which is not between %g and %g", name, value,
                         range.least, range.most);
            return NULL;
        }
    }
    return field;
}

static float *reserve_floats(BsdfReader *reader, size_t count) {
    if (count > reader->floats_left) {
        error_format(reader->error, STATUS_BAD_INPUT,
                     "the scene's measured materials pass the limit of %d numbers",
                     LIMIT_MEASURED_FLOATS);
        return NULL;
    }
    reader->floats_left -= count;
    return memory_zeroed(count, sizeof(float), reader->error);
}

static float *copy_floats(BsdfReader *reader, const Tensor *field) {
    float *copy = field ? reserve_floats(reader, field->count) : NULL;
    return copy ? memcpy(copy, field->data, field->count * sizeof *copy) : NULL;
}

static const Tensor *find_rising(BsdfReader *reader, const char *name, FieldRange range,
                                 size_t most_count) {
    const Tensor *field = find_floats(reader, name, 1, range);
    if (field && (field->count == 0 || field->count > most_count)) {
        error_format(reader->error, STATUS_BAD_INPUT,
                     "the field \"%s\" has %zu values; it must have from 1 to %zu", name,
                     field->count, most_count);
        return NULL;
    }
    for (size_t i = 1; field && i < field->count; i++) {
        if (tensor_float(field, i) - tensor_float(field, i - 1) < LEAST_STEP) {
            error_format(reader->error, STATUS_BAD_INPUT, "the values of \"%s\" must rise", name);
            return NULL;
        }
    }
    return field;
}

/* The azimuths span what the sample's symmetry does not repeat. */
static bool read_symmetry(BsdfReader *reader) {
    Measurement *measurement = reader->measurement;
    if (measurement->azimuth_count <= 2) {
        measurement->symmetry = MEASURED_ISOTROPIC;
        return true;
    }
    const float span =
        measurement->azimuths[measurement->azimuth_count - 1] - measurement->azimuths[0];
    const long repeats = lrintf(2.0f * PI / span);
    measurement->symmetry = repeats == 1   ? MEASURED_ASYMMETRIC
                            : repeats == 2 ? MEASURED_HALF_TURN
                                           : MEASURED_MIRRORED;
    return repeats == 1 || repeats == 2 || repeats == 4 ||
           error_set(reader->error, STATUS_BAD_INPUT,
                     "the values of \"phi_i\" must span a whole, a half or a quarter of a turn");
}

static bool read_views(BsdfReader *reader) {
    Measurement *measurement = reader->measurement;
    const Tensor *polars = find_rising(
        reader, "theta_i", (FieldRange){0.0f, 0.5f * PI + ANGLE_SLACK}, LIMIT_MEASURED_ANGLES);
    const FieldRange round = {-PI - ANGLE_SLACK, 2.0f * PI + ANGLE_SLACK};
    const Tensor *azimuths =
        polars ? find_rising(reader, "phi_i", round, LIMIT_MEASURED_ANGLES) : NULL;
    if (!azimuths) {
        return false;
    }
    measurement->polar_count = (uint32_t)polars->count;
    measurement->azimuth_count = (uint32_t)azimuths->count;
    measurement->polars = copy_floats(reader, polars);
    measurement->azimuths = measurement->polars ? copy_floats(reader, azimuths) : NULL;
    return measurement->azimuths && read_symmetry(reader);
}

/* The last two axes are a plane's. If there are more, the first two are those of the views. */
static const Tensor *find_planes(BsdfReader *reader, const char *name, size_t axis_count,
                                 float least, MeasuredPlanes *planes) {
    const Tensor *field =
        find_floats(reader, name, axis_count, (FieldRange){least, MOST_MAGNITUDE});
    if (!field) {
        return NULL;
    }
    const size_t rows = field->shape[axis_count - 2], columns = field->shape[axis_count - 1];
    if (rows < 2 || columns < 2 || rows > LIMIT_MEASURED_NODES || columns > LIMIT_MEASURED_NODES) {
        error_format(reader->error, STATUS_BAD_INPUT,
                     "the field \"%s\" is %zu by %zu; each side must be from 2 to %d", name, rows,
                     columns, LIMIT_MEASURED_NODES);
        return NULL;
    }
    if (axis_count > 2 && (field->shape[0] != reader->measurement->azimuth_count ||
                           field->shape[1] != reader->measurement->polar_count)) {
        error_format(reader->error, STATUS_BAD_INPUT,
                     "the size of \"%s\" does not match \"phi_i\" and \"theta_i\"", name);
        return NULL;
    }
    planes->rows = (uint32_t)rows;
    planes->columns = (uint32_t)columns;
    return field;
}

static bool read_planes(BsdfReader *reader, const char *name, size_t axis_count,
                        MeasuredPlanes *planes) {
    planes->values = copy_floats(reader, find_planes(reader, name, axis_count, 0.0f, planes));
    return planes->values != NULL;
}

/* What the sample at `index` adds to a colour. As in pbrt, a spectrum is linear between its samples
 * and level beyond them. White is added to keep it in the gamut, where the conversion is linear. */
static Rgb wavelength_colour(const Tensor *wavelengths, size_t index) {
    const double here = tensor_float(wavelengths, index);
    const double below = index > 0 ? tensor_float(wavelengths, index - 1) : -INFINITY;
    const double above =
        index + 1 < wavelengths->count ? tensor_float(wavelengths, index + 1) : INFINITY;
    Spectrum tent;
    for (int i = 0; i < SPECTRUM_SAMPLES; i++) {
        const double offset = SPECTRUM_FIRST_NM + i - here;
        tent.values[i] = 1.0 + fmax(1.0 - offset / ((offset < 0 ? below : above) - here), 0.0);
    }
    return rgb_sub(spectrum_reflectance(&tent), rgb_grey(1.0f));
}

static void spectra_to_colours(const Tensor *spectra, const Tensor *wavelengths,
                               Measurement *measurement) {
    const size_t nodes = measured_plane_floats(measurement->colours);
    for (size_t band = 0; band < wavelengths->count; band++) {
        const Rgb colour = wavelength_colour(wavelengths, band);
        for (size_t view = 0; view < measurement_view_count(measurement); view++) {
            float *red = measurement->colours.values + view * RGB_PLANES * nodes;
            for (size_t i = 0; i < nodes; i++) {
                const float value =
                    tensor_float(spectra, (view * wavelengths->count + band) * nodes + i);
                const float light = max_float(value, 0.0f);
                red[i] += light * colour.r;
                red[nodes + i] += light * colour.g;
                red[2 * nodes + i] += light * colour.b;
            }
        }
    }
}

static bool read_spectra(BsdfReader *reader) {
    Measurement *measurement = reader->measurement;
    MeasuredPlanes *colours = &measurement->colours;
    const Tensor *wavelengths = find_rising(
        reader, "wavelengths", (FieldRange){0.0f, MOST_MAGNITUDE}, LIMIT_MEASURED_WAVELENGTHS);
    const Tensor *spectra =
        wavelengths ? find_planes(reader, "spectra", 5, -MOST_MAGNITUDE, colours) : NULL;
    if (!spectra) {
        return false;
    }
    if (spectra->shape[2] != wavelengths->count) {
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "the size of \"spectra\" does not match \"wavelengths\"");
    }
    colours->values = reserve_floats(reader, spectra->count / wavelengths->count * RGB_PLANES);
    if (colours->values) {
        spectra_to_colours(spectra, wavelengths, measurement);
    }
    return colours->values != NULL;
}

static bool read_rgb(BsdfReader *reader) {
    MeasuredPlanes *colours = &reader->measurement->colours;
    const Tensor *field = find_planes(reader, "rgb", 5, -MOST_MAGNITUDE, colours);
    if (field && field->shape[2] != RGB_PLANES) {
        return error_set(reader->error, STATUS_BAD_INPUT, "the field \"rgb\" must have 3 channels");
    }
    colours->values = copy_floats(reader, field);
    return colours->values != NULL;
}

static void planes_fill(MeasuredPlanes planes, float value) {
    for (size_t i = 0; i < measured_plane_floats(planes); i++) {
        planes.values[i] = value;
    }
}

/* A file may say that its colours are not to be multiplied by ndf / (4 sigma). */
static bool read_jacobian(BsdfReader *reader) {
    const Tensor *flag =
        tensor_file_require(&reader->file, "jacobian", TENSOR_BYTES, 1, reader->error);
    if (!flag) {
        return false;
    }
    if (flag->count != 1) {
        return error_set(reader->error, STATUS_BAD_INPUT,
                         "the field \"jacobian\" must be one byte");
    }
    if (flag->data[0] == 0) {
        planes_fill(reader->measurement->ndf, 4.0f);
        planes_fill(reader->measurement->projected_area, 1.0f);
    }
    return true;
}

/* The field "luminance" is not read. It only guides sampling, and follows from the colours. */
bool bsdf_file_decode(const void *bytes, size_t size, size_t *floats_left, Measurement *measurement,
                      Error *error) {
    *measurement = (Measurement){0};
    BsdfReader reader = {.floats_left = *floats_left, .measurement = measurement, .error = error};
    const bool ok =
        tensor_file_parse(bytes, size, &reader.file, error) && read_views(&reader) &&
        read_planes(&reader, "ndf", 2, &measurement->ndf) &&
        read_planes(&reader, "sigma", 2, &measurement->projected_area) &&
        read_planes(&reader, "vndf", 4, &measurement->visible_normals) && read_jacobian(&reader) &&
        (tensor_file_find(&reader.file, "rgb") ? read_rgb(&reader) : read_spectra(&reader));
    if (ok) {
        *floats_left = reader.floats_left;
    } else {
        measurement_free(measurement);
    }
    return ok;
}
