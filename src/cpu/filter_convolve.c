#include "cpu/filter_convolve.h"

bool convolver_init(Convolver *convolver, int side, Error *error) {
    *convolver = (Convolver){side, kiss_fft_alloc(side, false, NULL, NULL),
                             kiss_fft_alloc(side, true, NULL, NULL)};
    return (convolver->forward && convolver->inverse) ||
           error_set(error, STATUS_SYSTEM, "out of memory for the denoiser's transforms");
}

void convolver_free(Convolver *convolver) {
    kiss_fft_free(convolver->forward);
    kiss_fft_free(convolver->inverse);
}

size_t convolver_scratch_count(int side) {
    return (size_t)side * (side + 1);
}

/* Convolves the columns of `from`, and makes them the rows of `to`. */
static void convolve_columns(const Convolver *convolver, const BlurTerms *from,
                             const float *response, BlurTerms *to, kiss_fft_cpx *spectrum) {
    const size_t side = convolver->side;
    for (size_t x = 0; x < side; x++) {
        kiss_fft_stride(convolver->forward, (const kiss_fft_cpx *)&from[x], spectrum, (int)side);
        for (size_t i = 0; i < side; i++) {
            spectrum[i].r *= response[i];
            spectrum[i].i *= response[i];
        }
        kiss_fft(convolver->inverse, spectrum, (kiss_fft_cpx *)&to[x * side]);
    }
}

void convolver_apply(const Convolver *convolver, BlurTerms *plane, const float *responses,
                     BlurTerms *scratch) {
    BlurTerms *turned = scratch + convolver->side;
    convolve_columns(convolver, plane, responses + convolver->side, turned,
                     (kiss_fft_cpx *)scratch);
    convolve_columns(convolver, turned, responses, plane, (kiss_fft_cpx *)scratch);
}
