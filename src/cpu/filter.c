#include "cpu/filter.h"

#include "base/memory.h"
#include "cpu/filter_convolve.h"
#include "cpu/filter_layer.h"
#include "kernel/filter/pixel_step.h"

struct CpuFilterBank {
    int patch_side;
    Convolver convolver;
    float *responses;
    WideWeights weights;
};

struct CpuFilter {
    const CpuFilterBank *bank;
    void *work;
    float *rows;
    BlurTerms *scratch;
};

static bool bank_init(CpuFilterBank *bank, Error *error) {
    const int side = denoise_blur_side(bank->patch_side);
    bank->responses = memory_aligned((size_t)2 * BLUR_HEADS * side, sizeof(float), error);
    if (!bank->responses) {
        return false;
    }
    denoise_blur_responses(side, bank->responses);
    wide_weights_fill(&bank->weights, &denoise_weights);
    return convolver_init(&bank->convolver, side, error);
}

CpuFilterBank *cpu_filter_bank_create(int patch_side, Error *error) {
    CpuFilterBank *bank = memory_aligned(1, sizeof *bank, error);
    if (!bank) {
        return NULL;
    }
    bank->patch_side = patch_side;
    bank->convolver = (Convolver){0};
    if (!bank_init(bank, error)) {
        cpu_filter_bank_destroy(bank);
        return NULL;
    }
    return bank;
}

void cpu_filter_bank_destroy(CpuFilterBank *bank) {
    if (bank) {
        convolver_free(&bank->convolver);
        free(bank->responses);
        free(bank);
    }
}

static size_t row_floats(int patch_side) {
    return layer_scratch_count(patch_side + 2 * DENOISE_HALO);
}

CpuFilter *cpu_filter_create(const CpuFilterBank *bank, Error *error) {
    CpuFilter *filter = memory_zeroed(1, sizeof *filter, error);
    if (!filter) {
        return NULL;
    }
    *filter = (CpuFilter){
        bank, memory_aligned(denoise_work_bytes(bank->patch_side), 1, error),
        memory_aligned(row_floats(bank->patch_side), sizeof(float), error),
        memory_aligned(convolver_scratch_count(bank->convolver.side), sizeof(BlurTerms), error)};
    if (!filter->work || !filter->rows || !filter->scratch) {
        cpu_filter_destroy(filter);
        return NULL;
    }
    return filter;
}

void cpu_filter_destroy(CpuFilter *filter) {
    if (filter) {
        free(filter->work);
        free(filter->rows);
        free(filter->scratch);
        free(filter);
    }
}

size_t cpu_filter_bytes(int patch_side, int filter_count) {
    const size_t filter =
        denoise_work_bytes(patch_side) + row_floats(patch_side) * sizeof(float) +
        convolver_scratch_count(denoise_blur_side(patch_side)) * sizeof(BlurTerms);
    return sizeof(CpuFilterBank) + filter_count * filter;
}

static void run_pixel_step(const DenoiseWindow *window, const DenoiseStep *step) {
    const Rect area = step->area;
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++) {
            window_pixel_step(window, step->kind, step->gather, x, y);
        }
    }
}

static void offer_light(const DenoiseWindow *window) {
    const int side = window->blur_side;
    for (int head = 0; head < BLUR_HEADS; head++) {
        for (int place = 0; place < side * side; place++) {
            window_offer(window, head, place % side, place / side);
        }
    }
}

static void blur_planes(const CpuFilter *filter, const DenoiseWindow *window) {
    const size_t side = window->blur_side;
    for (size_t plane = 0; plane < BLUR_PLANES; plane++) {
        convolver_apply(&filter->bank->convolver, &window->blurs[plane * side * side],
                        &filter->bank->responses[plane / 3 * 2 * side], filter->scratch);
    }
}

static void run_step(const CpuFilter *filter, const DenoiseWindow *window,
                     const DenoiseStep *step) {
    switch (step->kind) {
    case STEP_LAYER:
        layer_run(&filter->bank->weights, &step->layer, step->area, filter->rows);
        break;
    case STEP_OFFER:
        offer_light(window);
        break;
    case STEP_BLUR:
        blur_planes(filter, window);
        break;
    default:
        run_pixel_step(window, step);
    }
}

void cpu_filter_run(CpuFilter *filter, const DenoiseJob *job) {
    DenoiseWindow window =
        denoise_window(job, &denoise_weights, filter->work, filter->bank->patch_side);
    DenoiseStep steps[DENOISE_STEPS];
    denoise_list_steps(&window, steps);
    for (int signal = 0; signal < denoise_signal_count(job); signal++) {
        window.job.signal = (DenoiseSignal)signal;
        for (int i = 0; i < DENOISE_STEPS; i++) {
            run_step(filter, &window, &steps[i]);
        }
    }
}
