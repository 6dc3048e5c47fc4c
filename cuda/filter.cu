#include "filter.cuh"

#include "base/memory.h"
#include "check.cuh"
#include "discovery.cuh"
#include "filter_fft.cuh"
#include "kernel/filter/window.h"

/* A block is part of a row, and every window size is a multiple of it. */
enum {
    FILTER_BLOCK = 128
};

struct CudaFilter {
    cudaStream_t stream;
    FftPlan plan;
    DenoiseWindow window;
    Complex *spectra; /* The start of its one allocation. */
};

static __device__ int pixel_column(void) {
    return (int)(blockIdx.x * FILTER_BLOCK + threadIdx.x);
}

static __global__ void filter_draw_kernels(const __grid_constant__ DenoiseWindow window,
                                           int stage) {
    const StageWeights *weights = &stage_weights[stage];
    const int x = pixel_column(), y = (int)blockIdx.y;
    for (int plane = 0; plane < DENOISE_PLANES; plane++) {
        const KernelShape *shape = &weights->kernels[plane % DENOISE_KERNELS];
        window.planes[plane * window.plane_stride + y * window.size + x] =
            kernel_tap(shape, weights->radius, window.size, x, y);
    }
}

static __global__ void filter_load(const __grid_constant__ DenoiseWindow window) {
    window_load(&window, pixel_column(), (int)blockIdx.y);
}

/* One kernel for each step, so that its weights are constants. */
template <int step>
static __global__ void __launch_bounds__(FILTER_BLOCK, 4)
    filter_step(const __grid_constant__ DenoiseWindow window) {
    window_step(&window, step, pixel_column(), (int)blockIdx.y);
}

static __global__ void filter_multiply(Complex *__restrict__ planes,
                                       const Complex *__restrict__ spectra, int size) {
    const int area = size * size, index = (int)blockIdx.y * size + pixel_column();
    UNROLL
    for (int plane = 0; plane < DENOISE_PLANES; plane++) {
        Complex *value = &planes[plane * area + index];
        *value = complex_multiply(*value, spectra[kernel_of_plane(plane) * area + index]);
    }
}

static void (*const step_kernels[])(DenoiseWindow) = {
    filter_step<0>, filter_step<1>, filter_step<2>, filter_step<3>, filter_step<4>, filter_step<5>};
static_assert(COUNT_OF(step_kernels) == DENOISE_STAGES + 1);

static dim3 filter_grid(const CudaFilter *filter) {
    return dim3(filter->window.size / FILTER_BLOCK, filter->window.size);
}

static Complex *stage_spectra(const CudaFilter *filter, int stage) {
    return filter->spectra + stage * DENOISE_KERNELS * filter->window.plane_stride;
}

static bool launched(Error *error) {
    return cuda_check(cudaGetLastError(), "start the denoiser", error);
}

static size_t work_bytes(int size) {
    return (size_t)size * size *
           ((DENOISE_STAGES * DENOISE_KERNELS + DENOISE_PLANES) * sizeof(Complex) +
            sizeof(SlicedPixel) + sizeof(DenoiseSample));
}

static bool take_memory(CudaFilter *filter, int size, Error *error) {
    filter->spectra = (Complex *)gpu_allocate(work_bytes(size), "the denoiser", error);
    if (!filter->spectra) {
        return false;
    }
    const size_t area = (size_t)size * size;
    DenoiseWindow *window = &filter->window;
    window->size = size;
    window->plane_stride = area;
    window->planes = stage_spectra(filter, DENOISE_STAGES);
    window->slices = (PixelSlice *)(window->planes + DENOISE_PLANES * area);
    window->samples = (DenoiseSample *)(window->slices + PIXEL_SLICES * area);
    return true;
}

static bool enqueue_spectra(const CudaFilter *filter, int stage, Error *error) {
    const DenoiseWindow *window = &filter->window;
    const size_t bytes = DENOISE_KERNELS * window->plane_stride * sizeof(Complex);
    filter_draw_kernels<<<filter_grid(filter), FILTER_BLOCK, 0, filter->stream>>>(*window, stage);
    return launched(error) && fft_enqueue(&filter->plan, window->planes, CUFFT_FORWARD, error) &&
           cuda_check(cudaMemcpyAsync(stage_spectra(filter, stage), window->planes, bytes,
                                      cudaMemcpyDeviceToDevice, filter->stream),
                      "keep the denoiser's kernels", error);
}

static bool enqueue_step(const CudaFilter *filter, int step, Error *error) {
    step_kernels[step]<<<filter_grid(filter), FILTER_BLOCK, 0, filter->stream>>>(filter->window);
    return launched(error);
}

static bool enqueue_convolution(const CudaFilter *filter, int stage, Error *error) {
    Complex *planes = filter->window.planes;
    if (!fft_enqueue(&filter->plan, planes, CUFFT_FORWARD, error)) {
        return false;
    }
    filter_multiply<<<filter_grid(filter), FILTER_BLOCK, 0, filter->stream>>>(
        planes, stage_spectra(filter, stage), filter->window.size);
    return launched(error) && fft_enqueue(&filter->plan, planes, CUFFT_INVERSE, error);
}

static bool enqueue_window(const CudaFilter *filter, Error *error) {
    filter_load<<<filter_grid(filter), FILTER_BLOCK, 0, filter->stream>>>(filter->window);
    bool succeeded = launched(error);
    for (int stage = 0; succeeded && stage < DENOISE_STAGES; stage++) {
        succeeded = enqueue_step(filter, stage, error) && enqueue_convolution(filter, stage, error);
    }
    return succeeded && enqueue_step(filter, DENOISE_STAGES, error);
}

/* CUDA loads a kernel when it is first used, and may wait for the whole device to do so. */
static bool load_kernels(const CudaFilter *filter, Error *error) {
    cudaFuncAttributes attributes;
    cudaError_t result = cudaFuncGetAttributes(&attributes, filter_load);
    for (int step = 0; result == cudaSuccess && step <= DENOISE_STAGES; step++) {
        result = cudaFuncGetAttributes(&attributes, step_kernels[step]);
    }
    return cuda_check(result, "load the denoiser", error) && enqueue_convolution(filter, 0, error);
}

static bool filter_init(CudaFilter *filter, int size, Error *error) {
    bool succeeded = take_memory(filter, size, error) &&
                     fft_plan_init(&filter->plan, size, DENOISE_PLANES, filter->stream, error);
    for (int stage = 0; succeeded && stage < DENOISE_STAGES; stage++) {
        succeeded = enqueue_spectra(filter, stage, error);
    }
    return succeeded && load_kernels(filter, error);
}

CudaFilter *cuda_filter_create(int window_size, cudaStream_t stream, Error *error) {
    CudaFilter *filter = (CudaFilter *)memory_zeroed(1, sizeof *filter, error);
    if (!filter) {
        return NULL;
    }
    filter->stream = stream;
    if (!filter_init(filter, window_size, error)) {
        cuda_filter_destroy(filter);
        return NULL;
    }
    return filter;
}

void cuda_filter_destroy(CudaFilter *filter) {
    if (filter) {
        fft_plan_free(&filter->plan);
        (void)cudaFree(filter->spectra);
        free(filter);
    }
}

/* cuFFT's work area is at most the size of the planes. */
size_t cuda_filter_bytes(int window_size) {
    return work_bytes(window_size) +
           (size_t)window_size * window_size * DENOISE_PLANES * sizeof(Complex);
}

bool cuda_filter_enqueue(CudaFilter *filter, const DenoiseJob *job, Error *error) {
    bool succeeded = true;
    for (int part = 0; succeeded && part < denoise_part_count(job, filter->window.size); part++) {
        filter->window.job = denoise_part(job, filter->window.size, part);
        succeeded = enqueue_window(filter, error);
    }
    return succeeded;
}
