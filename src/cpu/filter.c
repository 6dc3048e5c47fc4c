#include "cpu/filter.h"

#include "base/memory.h"
#include "cpu/filter_convolve.h"
#include "kernel/filter/window.h"

enum {
    SPECTRA = DENOISE_STAGES * DENOISE_KERNELS,
    /* Without it, one pixel's planes would all fall in one set of the cache. */
    PLANE_PADDING = 8,
};

struct CpuFilterBank {
    Convolver convolver;
    Complex *spectra;
};

struct CpuFilter {
    const CpuFilterBank *bank;
    DenoiseWindow window;
    Complex *scratch;
};

static size_t area_of(int size) {
    return (size_t)size * size;
}

static Complex *bank_spectrum(const CpuFilterBank *bank, int stage, int kernel) {
    return &bank->spectra[(stage * DENOISE_KERNELS + kernel) * area_of(bank->convolver.size)];
}

static void bank_fill_spectrum(const CpuFilterBank *bank, int stage, int kernel, Complex *scratch) {
    const StageWeights *weights = &stage_weights[stage];
    const int size = bank->convolver.size;
    Complex *taps = bank_spectrum(bank, stage, kernel);
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            taps[y * size + x] = kernel_tap(&weights->kernels[kernel], weights->radius, size, x, y);
        }
    }
    convolver_make_spectrum(&bank->convolver, taps, scratch);
}

static bool bank_init(CpuFilterBank *bank, int size, Error *error) {
    if (!convolver_init(&bank->convolver, size, error)) {
        return false;
    }
    bank->spectra = memory_aligned(SPECTRA * area_of(size), sizeof(Complex), error);
    Complex *scratch = memory_aligned(convolver_scratch_count(size), sizeof(Complex), error);
    const bool allocated = bank->spectra && scratch;
    for (int i = 0; allocated && i < SPECTRA; i++) {
        bank_fill_spectrum(bank, i / DENOISE_KERNELS, i % DENOISE_KERNELS, scratch);
    }
    free(scratch);
    return allocated;
}

CpuFilterBank *cpu_filter_bank_create(int window_size, Error *error) {
    CpuFilterBank *bank = memory_zeroed(1, sizeof *bank, error);
    if (bank && !bank_init(bank, window_size, error)) {
        cpu_filter_bank_destroy(bank);
        return NULL;
    }
    return bank;
}

void cpu_filter_bank_destroy(CpuFilterBank *bank) {
    if (bank) {
        convolver_free(&bank->convolver);
        free(bank->spectra);
        free(bank);
    }
}

CpuFilter *cpu_filter_create(const CpuFilterBank *bank, Error *error) {
    CpuFilter *filter = memory_zeroed(1, sizeof *filter, error);
    if (!filter) {
        return NULL;
    }
    const int size = bank->convolver.size;
    DenoiseWindow *window = &filter->window;
    filter->bank = bank;
    filter->scratch = memory_aligned(convolver_scratch_count(size), sizeof(Complex), error);
    window->size = size;
    window->plane_stride = area_of(size) + PLANE_PADDING;
    window->samples = memory_aligned(area_of(size), sizeof(DenoiseSample), error);
    window->slices = memory_aligned(PIXEL_SLICES * window->plane_stride, sizeof(PixelSlice), error);
    window->planes = memory_aligned(DENOISE_PLANES * window->plane_stride, sizeof(Complex), error);
    if (!filter->scratch || !window->samples || !window->slices || !window->planes) {
        cpu_filter_destroy(filter);
        return NULL;
    }
    return filter;
}

void cpu_filter_destroy(CpuFilter *filter) {
    if (filter) {
        free(filter->scratch);
        free(filter->window.samples);
        free(filter->window.slices);
        free(filter->window.planes);
        free(filter);
    }
}

size_t cpu_filter_bytes(int window_size, int filter_count) {
    const size_t area = area_of(window_size);
    const size_t filter = area * sizeof(DenoiseSample) +
                          (area + PLANE_PADDING) * (sizeof(SlicedPixel) + sizeof(StagePlanes)) +
                          convolver_scratch_count(window_size) * sizeof(Complex);
    return SPECTRA * area * sizeof(Complex) + filter_count * filter;
}

static void load_window(const DenoiseWindow *window) {
    for (int y = 0; y < window->size; y++) {
        for (int x = 0; x < window->size; x++) {
            window_load(window, x, y);
        }
    }
}

/* Flattened, so that the layers' sizes are constants and their loops become vector code. */
__attribute__((flatten)) static void run_step(const DenoiseWindow *window, int step) {
    const Rect area = window_step_area(window, step);
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = 0; x < window->size; x++) {
            window_step(window, step, x, y);
        }
    }
}

static void convolve_planes(const CpuFilter *filter, int stage) {
    const DenoiseWindow *window = &filter->window;
    for (int plane = 0; plane < DENOISE_PLANES; plane++) {
        convolver_apply(&filter->bank->convolver, &window->planes[plane * window->plane_stride],
                        bank_spectrum(filter->bank, stage, kernel_of_plane(plane)),
                        window_step_area(window, stage), window_step_area(window, stage + 1),
                        filter->scratch);
    }
}

void cpu_filter_run(CpuFilter *filter, const DenoiseJob *job) {
    DenoiseWindow *window = &filter->window;
    for (int part = 0; part < denoise_part_count(job, window->size); part++) {
        window->job = denoise_part(job, window->size, part);
        load_window(window);
        for (int stage = 0; stage < DENOISE_STAGES; stage++) {
            run_step(window, stage);
            convolve_planes(filter, stage);
        }
        run_step(window, DENOISE_STAGES);
    }
}
