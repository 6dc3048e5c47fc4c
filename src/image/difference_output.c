#include "image/difference_output.h"

void difference_print(const Difference *difference, FILE *stream) {
    const FlipExposures exposures = difference->exposures;
    const Rect region = difference->region;
    const Extreme largest = difference->largest;
    fprintf(stream, "Mean FLIP           %.6f ", difference->mean_flip);
    if (exposures.count > 0) {
        fprintf(stream, "(HDR, at %d exposure%s from %+.2f to %+.2f stops)\n", exposures.count,
                exposures.count == 1 ? "" : "s", exposures.start, exposures.stop);
    } else {
        fputs("(LDR)\n", stream);
    }
    fprintf(stream, "Worst region        %.6f (%dx%d at %d,%d)\n", difference->region_flip,
            region.width, region.height, region.x, region.y);
    fprintf(stream, "RMSE                %.6g\n", difference->rmse);
    fprintf(stream, "Relative MSE        %.6g\n", difference->relative_mse);
    fprintf(stream, "PSNR                %.2f dB\n", difference->psnr);
    fprintf(stream, "Largest difference  %.6g (at %d,%d)\n", largest.value, largest.x, largest.y);
    fprintf(stream, "Unequal pixels      %zu of %zu\n", difference->unequal.count,
            image_pixel_count(&difference->map));
}

static json_t *extreme_json(Extreme extreme) {
    return json_pack("{so si si}", "value", json_figure(extreme.value), "x", extreme.x, "y",
                     extreme.y);
}

static json_t *flip_json(const Difference *difference) {
    const FlipExposures exposures = difference->exposures;
    json_t *flip = json_pack("{so so}", "mean", json_figure(difference->mean_flip), "max",
                             json_figure(difference->max_flip));
    if (exposures.count > 0) {
        json_put(&flip, "exposures",
                 json_pack("{sf sf si}", "start", exposures.start, "stop", exposures.stop, "count",
                           exposures.count));
    }
    return flip;
}

void difference_put_json(json_t **object, const Difference *difference) {
    const Size size = difference->size;
    const Size reference_size = difference->reference_size;
    json_put(object, "size", json_pack("[ii]", size.width, size.height));
    json_put(object, "reference_size",
             json_pack("[ii]", reference_size.width, reference_size.height));
    if (!difference_sizes_match(difference)) {
        return;
    }
    const Rect region = difference->region;
    json_put(object, "range", json_string(difference->exposures.count > 0 ? "high" : "low"));
    json_put(object, "flip", flip_json(difference));
    json_put(object, "worst_region",
             json_pack("{so si si si si}", "flip", json_figure(difference->region_flip), "x",
                       region.x, "y", region.y, "width", region.width, "height", region.height));
    json_put(object, "rmse", json_figure(difference->rmse));
    json_put(object, "relative_mse", json_figure(difference->relative_mse));
    json_put(object, "psnr", json_figure(difference->psnr));
    json_put(object, "largest_difference", extreme_json(difference->largest));
    json_put(object, "largest_alpha_difference", extreme_json(difference->alpha));
    json_put(object, "unequal_pixels", json_integer((json_int_t)difference->unequal.count));
    json_put(object, "not_finite_pixels",
             json_pack("{sI sI}", "image", (json_int_t)difference->not_finite.count, "reference",
                       (json_int_t)difference->reference_not_finite.count));
}
