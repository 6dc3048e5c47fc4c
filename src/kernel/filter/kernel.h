/* The planes that are convolved, and their kernels. A real kernel keeps the two parts of a complex
 * plane apart, so real planes go through the transforms in pairs. */
#pragma once

#include "kernel/filter/network.h"

enum {
    PLANES_PER_HEAD = 2,
    DENOISE_PLANES = PLANES_PER_HEAD * DENOISE_HEADS + DENOISE_PROBES,
};

/* Laid out as KissFFT's and cuFFT's. */
typedef struct Complex {
    alignas(8) float real;
    float imaginary;
} Complex;

INLINE Complex complex_multiply(Complex a, Complex b) {
    const Complex product = {fmaf(a.real, b.real, -a.imaginary * b.imaginary),
                             fmaf(a.real, b.imaginary, a.imaginary * b.real)};
    return product;
}

INLINE int kernel_of_plane(int plane) {
    const int head_planes = PLANES_PER_HEAD * DENOISE_HEADS;
    return plane < head_planes ? plane / PLANES_PER_HEAD : plane - head_planes + DENOISE_HEADS;
}

/* One pixel of a kernel that is wrapped round the origin of a window. It is divided by the
 * window's area, as neither transform is. */
INLINE Complex kernel_tap(const KernelShape *shape, int radius, int size, int column, int row) {
    const float x = (float)(column < size / 2 ? column : column - size);
    const float y = (float)(row < size / 2 ? row : row - size);
    Complex tap = {0.0f, 0.0f};
    if (x * x + y * y <= (float)(radius * (radius + 1))) {
        const float dx = x - shape->centre[0], dy = y - shape->centre[1];
        const float spread = square(shape->along[0] * dx + shape->along[1] * dy) +
                             square(shape->across[0] * dx + shape->across[1] * dy);
        const float envelope = expf(shape->log_peak - 0.5f * spread) / (float)(size * size);
        const float phase = shape->frequency[0] * x + shape->frequency[1] * y;
        tap.real = envelope * cosf(phase);
        tap.imaginary = envelope * sinf(phase);
    }
    return tap;
}
