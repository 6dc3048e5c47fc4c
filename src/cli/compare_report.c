#include "cli/compare_report.h"

void compare_report_print(const TesseraComparisonInfo *info, FILE *stream) {
    if (!info->errors) {
        return;
    }
    if (info->other_layers > 0) {
        fprintf(stream, "Layer               %s, of %d (--layer names another)\n",
                info->layer[0] ? info->layer : "the unnamed one", info->other_layers + 1);
    }
    fprintf(stream, "Mean FLIP           %.6f ", info->mean_flip);
    if (info->range == TESSERA_RANGE_HIGH) {
        fprintf(stream, "(HDR, at %d exposure%s from %+.2f to %+.2f stops)\n", info->exposure_count,
                info->exposure_count == 1 ? "" : "s", info->exposure_start, info->exposure_stop);
    } else {
        fputs("(LDR)\n", stream);
    }
    fprintf(stream, "Worst region        %.6f (%dx%d at %d,%d)\n", info->region_flip,
            info->region[2], info->region[3], info->region[0], info->region[1]);
    fprintf(stream, "RMSE                %.6g\n", info->rmse);
    fprintf(stream, "Relative MSE        %.6g\n", info->relative_mse);
    fprintf(stream, "PSNR                %.2f dB\n", info->psnr);
    fprintf(stream, "Largest difference  %.6g (at %d,%d)\n", info->largest_difference,
            info->largest_at[0], info->largest_at[1]);
    fprintf(stream, "Unequal pixels      %zu of %zu\n", info->unequal_pixels,
            (size_t)info->width * (size_t)info->height);
}

static json_t *extreme_json(double value, const int place[2]) {
    return json_pack("{so si si}", "value", json_figure(value), "x", place[0], "y", place[1]);
}

static json_t *flip_json(const TesseraComparisonInfo *info) {
    json_t *flip = json_pack("{so so}", "mean", json_figure(info->mean_flip), "max",
                             json_figure(info->max_flip));
    if (info->range == TESSERA_RANGE_HIGH) {
        json_put(&flip, "exposures",
                 json_pack("{sf sf si}", "start", info->exposure_start, "stop", info->exposure_stop,
                           "count", info->exposure_count));
    }
    return flip;
}

static void put_figures(json_t **object, const TesseraComparisonInfo *info) {
    const int *region = info->region;
    json_put(object, "range", json_string(info->range == TESSERA_RANGE_HIGH ? "high" : "low"));
    json_put(object, "flip", flip_json(info));
    json_put(object, "worst_region",
             json_pack("{so si si si si}", "flip", json_figure(info->region_flip), "x", region[0],
                       "y", region[1], "width", region[2], "height", region[3]));
    json_put(object, "rmse", json_figure(info->rmse));
    json_put(object, "relative_mse", json_figure(info->relative_mse));
    json_put(object, "psnr", json_figure(info->psnr));
    json_put(object, "largest_difference",
             extreme_json(info->largest_difference, info->largest_at));
    json_put(object, "largest_alpha_difference",
             extreme_json(info->largest_alpha_difference, info->largest_alpha_at));
    json_put(object, "unequal_pixels", json_integer((json_int_t)info->unequal_pixels));
    json_put(object, "not_finite_pixels",
             json_pack("{sI sI}", "image", (json_int_t)info->not_finite_pixels, "reference",
                       (json_int_t)info->reference_not_finite_pixels));
}

json_t *compare_report_json(const TesseraCompareDesc *desc, const TesseraComparisonInfo *info,
                            const char *cause) {
    json_t *root = json_pack("{si sb}", "format", 1, "passed", !cause);
    json_put(&root, "cause", cause ? json_text(cause) : json_null());
    json_put(&root, "image", json_text(desc->image_path));
    json_put(&root, "reference", json_text(desc->reference_path));
    json_put(&root, "limits",
             json_pack("{sf sf sf sb}", "max_flip", desc->max_flip, "max_region", desc->max_region,
                       "max_alpha", desc->max_alpha, "exact", desc->exact));
    if (info) {
        json_put(&root, "layer", json_text(info->layer));
        json_put(&root, "size", json_pack("[ii]", info->width, info->height));
        json_put(&root, "reference_size",
                 json_pack("[ii]", info->reference_width, info->reference_height));
    }
    if (info && info->errors) {
        put_figures(&root, info);
    }
    return root;
}
