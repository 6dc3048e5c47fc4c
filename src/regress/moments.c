/* Welford's update, "Note on a Method for Calculating Corrected Sums of Squares" (1962). */
#include "regress/moments.h"

#include <string.h>

static bool moments_start(Moments *moments, const Image *run, Error *error) {
    if (!image_create(run->width, run->height, run->channels, &moments->mean, error) ||
        !image_create(run->width, run->height, run->channels, &moments->variance, error)) {
        return false;
    }
    memcpy(moments->mean.values, run->values, image_value_count(run) * sizeof *run->values);
    moments->runs = 1;
    return true;
}

bool moments_add(Moments *moments, const Image *run, Error *error) {
    if (moments->runs == 0) {
        return moments_start(moments, run, error);
    }
    const double runs = ++moments->runs;
    for (size_t i = 0; i < image_value_count(run); ++i) {
        float *mean = &moments->mean.values[i];
        float *variance = &moments->variance.values[i];
        const double deviation = (double)run->values[i] - *mean;
        *mean = (float)(*mean + deviation / runs);
        *variance = (float)(*variance * (runs - 2) / (runs - 1) + deviation * deviation / runs);
    }
    return true;
}

void moments_free(Moments *moments) {
    image_free(&moments->mean);
    image_free(&moments->variance);
    *moments = (Moments){0};
}
