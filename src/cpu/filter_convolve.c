#include "cpu/filter_convolve.h"

#include "kernel/filter/denoise.h"

enum {
    /* Without it, all of a column would fall in one set of the cache. */
    ROW_PADDING = 8
};

static void transform(kiss_fft_cfg plan, const Complex *from, int stride, Complex *to) {
    kiss_fft_stride(plan, (const kiss_fft_cpx *)from, (kiss_fft_cpx *)to, stride);
}

static void transform_rows(const Convolver *convolver, const Complex *plane, Rect known,
                           Complex *scratch) {
    const size_t size = convolver->size;
    for (int y = 0; y < convolver->size; y++) {
        Complex *row = &scratch[y * (size + ROW_PADDING)];
        if (y >= known.y && y < known.y + known.height) {
            transform(convolver->forward, &plane[y * size], 1, row);
        } else {
            memset(row, 0, size * sizeof *row);
        }
    }
}

bool convolver_init(Convolver *convolver, int size, Error *error) {
    *convolver = (Convolver){size, kiss_fft_alloc(size, false, NULL, NULL),
                             kiss_fft_alloc(size, true, NULL, NULL)};
    return (convolver->forward && convolver->inverse) ||
           error_set(error, STATUS_SYSTEM, "out of memory for the denoiser's transforms");
}

void convolver_free(Convolver *convolver) {
    kiss_fft_free(convolver->forward);
    kiss_fft_free(convolver->inverse);
}

size_t convolver_scratch_count(int size) {
    return (size_t)size * (size + ROW_PADDING);
}

/* Spectra are stored by columns, the order in which they are used. */
void convolver_make_spectrum(const Convolver *convolver, Complex *kernel, Complex *scratch) {
    const int size = convolver->size;
    transform_rows(convolver, kernel, (Rect){0, 0, size, size}, scratch);
    for (int x = 0; x < size; x++) {
        transform(convolver->forward, &scratch[x], size + ROW_PADDING, &kernel[(size_t)x * size]);
    }
}

void convolver_apply(const Convolver *convolver, Complex *plane, const Complex *spectrum,
                     Rect known, Rect wanted, Complex *scratch) {
    const size_t size = convolver->size, stride = size + ROW_PADDING;
    transform_rows(convolver, plane, known, scratch);
    for (size_t x = 0; x < size; x++) {
        Complex product[DENOISE_WINDOW_LARGE], column[DENOISE_WINDOW_LARGE];
        transform(convolver->forward, &scratch[x], (int)stride, product);
        for (size_t y = 0; y < size; y++) {
            product[y] = complex_multiply(product[y], spectrum[x * size + y]);
        }
        transform(convolver->inverse, product, 1, column);
        for (int y = wanted.y; y < wanted.y + wanted.height; y++) {
            scratch[y * stride + x] = column[y];
        }
    }
    for (int y = wanted.y; y < wanted.y + wanted.height; y++) {
        transform(convolver->inverse, &scratch[y * stride], 1, &plane[y * size]);
    }
}
