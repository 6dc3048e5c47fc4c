#include <string.h>

#include "api/call.h"
#include "base/input_file.h"
#include "base/memory.h"
#include "base/output_guard.h"
#include "image/exr.h"
#include "image/gate.h"
#include "image/heat_map.h"

struct TesseraComparison {
    TesseraComparisonInfo info;
    Difference difference;
    Error cause;
    char layer[EXR_NAME_SIZE];
};

/* The image or the reference. Empty when zeroed. */
typedef struct Operand {
    StoredImage stored;
    bool owns_values;
    Bytes exr_bytes; /* Only if it is an EXR file, which `exr` then describes. */
    ExrPicture exr;
} Operand;

static bool borrow_pixels(const TesseraImageDesc *given, const char *field, Operand *operand,
                          Error *error) {
    TesseraImageDesc desc;
    if (!api_read_desc(given, &desc, error) || !image_check_size(desc.width, desc.height, error)) {
        error_name_field(error, field);
        return false;
    }
    if (!desc.pixels || (desc.channels != 1 && desc.channels != 3 && desc.channels != 4) ||
        (desc.type != TESSERA_PIXELS_FLOAT && desc.type != TESSERA_PIXELS_UINT8)) {
        return error_in_field(error, field, "the %s needs pixels of 1, 3 or 4 floats or bytes",
                              field);
    }
    operand->stored = (StoredImage){
        desc.width, desc.height, desc.channels,
        desc.type == TESSERA_PIXELS_FLOAT ? STORAGE_FLOAT : STORAGE_8_BITS, (void *)desc.pixels};
    return true;
}

static bool read_file(const char *path, const char *layer, Operand *operand, Error *error) {
    Bytes bytes;
    if (!input_file_read(path, &bytes, error)) {
        return false;
    }
    operand->owns_values = true;
    if (!exr_has_signature(bytes.data, bytes.size)) {
        const bool ok = stored_image_decode(path, bytes.data, bytes.size, &operand->stored, error);
        free(bytes.data);
        return ok;
    }
    operand->exr_bytes = bytes;
    if (!exr_decode(bytes.data, bytes.size, layer, &operand->exr, error)) {
        return error_wrap(error, ((Place){path, 0}));
    }
    operand->stored = stored_image_of(&operand->exr.image);
    return true;
}

static bool operand_read(const char *path, const TesseraImageDesc *pixels, const char *field,
                         const char *layer, Operand *operand, Error *error) {
    if (!path == !pixels) {
        return error_in_field(error, field, "the %s must be either a file or pixels", field);
    }
    return path ? read_file(path, layer, operand, error)
                : borrow_pixels(pixels, field, operand, error);
}

static void operand_free(Operand *operand) {
    if (operand->owns_values) {
        free(operand->stored.values);
    }
    free(operand->exr_bytes.data);
}

/* FLIP sees nothing below 0, where half of a normal's values lie. */
static void show_vectors(ExrPicture *picture) {
    for (size_t i = 0; picture->is_vector && i < image_value_count(&picture->image); ++i) {
        if (i % (size_t)picture->image.channels < 3) {
            picture->image.values[i] = 0.5f * picture->image.values[i] + 0.5f;
        }
    }
}

static bool is_uncropped(const ExrPicture *picture) {
    const Rect whole = {0, 0, picture->window.width, picture->window.height};
    return memcmp(&picture->window, &whole, sizeof whole) == 0 &&
           memcmp(&picture->frame, &whole, sizeof whole) == 0;
}

/* Release 0.1 wrote a crop as a frame of its own, and such a reference may still match by sight. */
static bool check_windows(const ExrPicture *image, const ExrPicture *reference, bool exact,
                          Error *error) {
    const Rect a = image->window;
    const Rect b = reference->window;
    return (a.x == b.x && a.y == b.y) || (!exact && is_uncropped(reference)) ||
           error_set(error, STATUS_DIFFERENT,
                     "the data window starts at %d,%d, but the reference's at %d,%d", a.x, a.y, b.x,
                     b.y);
}

static bool judge(const TesseraCompareDesc *desc, const Operand sides[2],
                  const Difference *difference, Error *cause) {
    const Gate gate = {desc->has_max_flip ? desc->max_flip : gate_defaults.max_flip,
                       desc->has_max_region ? desc->max_region : gate_defaults.max_region,
                       desc->max_alpha, desc->exact};
    const Bytes a = sides[0].exr_bytes;
    const Bytes b = sides[1].exr_bytes;
    if (!a.data || !b.data) {
        return gate_check(&gate, difference, cause);
    }
    return gate_check_size(difference->size, difference->reference_size, cause) &&
           check_windows(&sides[0].exr, &sides[1].exr, desc->exact, cause) &&
           gate_check(&gate, difference, cause) &&
           (!desc->exact || desc->layer ||
            exr_check_channels_equal((const void *[]){a.data, b.data}, (size_t[]){a.size, b.size},
                                     cause));
}

static TesseraComparisonInfo info_of(const Difference *difference) {
    const Rect region = difference->region;
    return (TesseraComparisonInfo){
        .width = difference->size.width,
        .height = difference->size.height,
        .reference_width = difference->reference_size.width,
        .reference_height = difference->reference_size.height,
        .errors = difference->map.values,
        .range = !difference->map.values           ? TESSERA_RANGE_AUTO
                 : difference->exposures.count > 0 ? TESSERA_RANGE_HIGH
                                                   : TESSERA_RANGE_LOW,
        .exposure_count = difference->exposures.count,
        .exposure_start = difference->exposures.start,
        .exposure_stop = difference->exposures.stop,
        .mean_flip = difference->mean_flip,
        .max_flip = difference->max_flip,
        .region_flip = difference->region_flip,
        .region = {region.x, region.y, region.width, region.height},
        .relative_mse = difference->relative_mse,
        .rmse = difference->rmse,
        .psnr = difference->psnr,
        .largest_difference = difference->largest.value,
        .largest_alpha_difference = difference->alpha.value,
        .largest_at = {difference->largest.x, difference->largest.y},
        .largest_alpha_at = {difference->alpha.x, difference->alpha.y},
        .unequal_pixels = difference->unequal.count,
        .not_finite_pixels = difference->not_finite.count,
        .reference_not_finite_pixels = difference->reference_not_finite.count,
    };
}

static bool measure(const TesseraCompareDesc *desc, Operand sides[2], TesseraComparison *comparison,
                    Error *error) {
    if (desc->layer && !sides[0].exr_bytes.data && !sides[1].exr_bytes.data) {
        return error_in_field(error, "layer",
                              "neither image is an EXR file, which alone has layers");
    }
    if (!desc->exact && sides[0].exr.is_vector && sides[1].exr.is_vector) {
        show_vectors(&sides[0].exr);
        show_vectors(&sides[1].exr);
    }
    Difference *difference = &comparison->difference;
    if (!difference_measure(&sides[0].stored, &sides[1].stored, desc->range, difference, error)) {
        return false;
    }
    const bool passed = judge(desc, sides, difference, &comparison->cause);
    if (!passed && comparison->cause.status != STATUS_DIFFERENT) {
        *error = comparison->cause;
        return false;
    }
    const ExrPicture *layered = &sides[sides[1].exr.layer_count > sides[0].exr.layer_count].exr;
    memcpy(comparison->layer, layered->layer, sizeof comparison->layer);
    TesseraComparisonInfo *info = &comparison->info;
    *info = info_of(difference);
    info->passed = passed;
    info->cause = passed ? NULL : comparison->cause.message;
    info->layer = comparison->layer;
    info->other_layers = MAX(layered->layer_count - 1, 0);
    return !desc->heat_map_path || !info->errors ||
           heat_map_write(desc->heat_map_path, &difference->map, error);
}

static bool check_limit(double value, const char *field, Error *error) {
    return (value >= 0.0 && value <= 1.0) ||
           error_in_field(error, field, "a limit is from 0 to 1, not %g", value);
}

static bool check_desc(const TesseraCompareDesc *desc, Error *error) {
    if ((unsigned)desc->range > TESSERA_RANGE_HIGH) {
        return error_in_field(error, "range", "there is no range %d", (int)desc->range);
    }
    OutputGuard guard = {0};
    const bool ok = check_limit(desc->max_flip, "max_flip", error) &&
                    check_limit(desc->max_region, "max_region", error) &&
                    check_limit(desc->max_alpha, "max_alpha", error) &&
                    output_guard_add_input(&guard, desc->image_path, error) &&
                    output_guard_add_input(&guard, desc->reference_path, error) &&
                    output_guard_add_output(&guard, desc->heat_map_path, error) &&
                    (!desc->heat_map_path || image_file_probe(desc->heat_map_path, error));
    output_guard_free(&guard);
    return ok;
}

static bool compare(const TesseraCompareDesc *given, TesseraComparison *comparison, Error *error) {
    TesseraCompareDesc desc;
    Operand sides[2] = {0};
    const bool ok =
        api_read_desc(given, &desc, error) && check_desc(&desc, error) &&
        operand_read(desc.image_path, desc.image, "image", desc.layer, &sides[0], error) &&
        operand_read(desc.reference_path, desc.reference, "reference", desc.layer, &sides[1],
                     error) &&
        measure(&desc, sides, comparison, error);
    operand_free(&sides[0]);
    operand_free(&sides[1]);
    return ok;
}

TesseraComparison *tessera_compare(TesseraContext *context, const TesseraCompareDesc *desc,
                                   TesseraError *error) {
    ApiCall call = api_enter(context, error);
    TesseraComparison *comparison = memory_zeroed(1, sizeof *comparison, &call.error);
    if (comparison && !compare(desc, comparison, &call.error)) {
        tessera_comparison_release(comparison);
        comparison = NULL;
    }
    return api_leave_with(&call, comparison);
}

const TesseraComparisonInfo *tessera_comparison_info(const TesseraComparison *comparison) {
    return &comparison->info;
}

void tessera_comparison_release(TesseraComparison *comparison) {
    if (comparison) {
        difference_free(&comparison->difference);
        free(comparison);
    }
}
