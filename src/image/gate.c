#include "image/gate.h"

const Gate gate_defaults = {.max_flip = 0.05, .max_region = 0.1};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

bool gate_check_size(Size size, Size reference_size, Error *error) {
    return (size.width == reference_size.width && size.height == reference_size.height) ||
           error_set(error, STATUS_DIFFERENT, "the size is %dx%d, but the reference's is %dx%d",
                     size.width, size.height, reference_size.width, reference_size.height);
}

bool gate_check_finite(Tally not_finite, const char *subject, Error *error) {
    return not_finite.count == 0 ||
           error_set(error, STATUS_DIFFERENT,
                     "the %s has NaN or infinity in %zu pixel%s, the first at %d,%d", subject,
                     not_finite.count, plural(not_finite.count), not_finite.x, not_finite.y);
}

static bool check_alpha(const Gate *gate, const Difference *difference, Error *error) {
    const Extreme alpha = difference->alpha;
    return alpha.value <= gate->max_alpha + difference->alpha_rounding ||
           error_set(error, STATUS_DIFFERENT, "alpha differs by %.4g at %d,%d", alpha.value,
                     alpha.x, alpha.y);
}

static bool check_bits(Tally unequal, Error *error) {
    return unequal.count == 0 ||
           error_set(error, STATUS_DIFFERENT, "the bits differ in %zu pixel%s, the first at %d,%d",
                     unequal.count, plural(unequal.count), unequal.x, unequal.y);
}

static bool check_flip(const Gate *gate, const Difference *difference, Error *error) {
    if (difference->mean_flip > gate->max_flip) {
        return error_set(error, STATUS_DIFFERENT, "the mean FLIP is %.4f, over the limit of %g",
                         difference->mean_flip, gate->max_flip);
    }
    return difference->region_flip <= gate->max_region ||
           error_set(error, STATUS_DIFFERENT,
                     "the region at %d,%d has a FLIP of %.4f, over the limit of %g",
                     difference->region.x, difference->region.y, difference->region_flip,
                     gate->max_region);
}

bool gate_check(const Gate *gate, const Difference *difference, Error *error) {
    return gate_check_size(difference->size, difference->reference_size, error) &&
           gate_check_finite(difference->not_finite, "image", error) &&
           gate_check_finite(difference->reference_not_finite, "reference", error) &&
           check_alpha(gate, difference, error) &&
           (gate->exact ? check_bits(difference->unequal, error)
                        : check_flip(gate, difference, error));
}
