#include "filter.cuh"

#include <pthread.h>

#include "base/memory.h"
#include "check.cuh"
#include "discovery.cuh"
#include "filter_fft.cuh"
#include "filter_layer.cuh"
#include "kernel/filter/pixel_step.h"

/* Blocks are oblongs, so that their threads share most of their neighbours. */
enum {
    FILTER_BLOCK_WIDTH = 32,
    FILTER_BLOCK_HEIGHT = 8,
    FILTER_BLOCK_THREADS = FILTER_BLOCK_WIDTH * FILTER_BLOCK_HEIGHT,
};

struct CudaFilter {
    pthread_mutex_t lock;
    cudaEvent_t last_job_ended;
    int patch_side;
    FftPlan plan;
    void *work; /* The start of its one allocation. */
    DenoiseWeights *weights;
    float *responses;
};

static __device__ PixelPlace thread_place(void) {
    return {(int)(blockIdx.x * FILTER_BLOCK_WIDTH + threadIdx.x),
            (int)(blockIdx.y * FILTER_BLOCK_HEIGHT + threadIdx.y)};
}

template <DenoiseStepKind kind>
static __global__ void __launch_bounds__(FILTER_BLOCK_THREADS, kind == STEP_GATHER ? 4 : 3)
    filter_pixels(const __grid_constant__ DenoiseWindow window, Rect area, int gather) {
    const PixelPlace place = thread_place();
    if (place.x < area.width && place.y < area.height) {
        window_pixel_step(&window, kind, gather, area.x + place.x, area.y + place.y);
    }
}

static __global__ void filter_offer(const __grid_constant__ DenoiseWindow window) {
    const PixelPlace place = thread_place();
    window_offer(&window, (int)blockIdx.z, place.x, place.y);
}

static __global__ void filter_multiply(BlurTerms *__restrict__ spectra,
                                       const float *__restrict__ responses, int side) {
    const PixelPlace place = thread_place();
    const float *own = &responses[blockIdx.z / 3 * 2 * side];
    const float response = own[place.x] * own[side + place.y];
    BlurTerms *terms = &spectra[(blockIdx.z * side + place.y) * side + place.x];
    *terms = {terms->light * response, terms->guide * response};
}

typedef void (*PixelKernel)(DenoiseWindow, Rect, int);

static PixelKernel pixel_kernel(DenoiseStepKind kind) {
    switch (kind) {
    case STEP_LOAD:
        return filter_pixels<STEP_LOAD>;
    case STEP_DESCRIBE:
        return filter_pixels<STEP_DESCRIBE>;
    case STEP_GATHER:
        return filter_pixels<STEP_GATHER>;
    case STEP_REVIEW:
        return filter_pixels<STEP_REVIEW>;
    case STEP_REMIX:
        return filter_pixels<STEP_REMIX>;
    default:
        return filter_pixels<STEP_FINISH>;
    }
}

static const dim3 filter_block(FILTER_BLOCK_WIDTH, FILTER_BLOCK_HEIGHT);

static dim3 filter_grid(int width, int height, int planes) {
    return dim3(howmany(width, FILTER_BLOCK_WIDTH), howmany(height, FILTER_BLOCK_HEIGHT), planes);
}

static bool launched(Error *error) {
    return cuda_check(cudaGetLastError(), "start the denoiser", error);
}

static bool enqueue_blur(const CudaFilter *filter, cudaStream_t stream, Error *error) {
    const int side = denoise_blur_side(filter->patch_side);
    BlurTerms *planes = (BlurTerms *)filter->work;
    if (!fft_enqueue(&filter->plan, planes, CUFFT_FORWARD, stream, error)) {
        return false;
    }
    filter_multiply<<<filter_grid(side, side, BLUR_PLANES), filter_block, 0, stream>>>(
        planes, filter->responses, side);
    return launched(error) && fft_enqueue(&filter->plan, planes, CUFFT_INVERSE, stream, error);
}

static void launch_pixels(const DenoiseWindow *window, const DenoiseStep *step,
                          cudaStream_t stream) {
    const PixelKernel kernel = pixel_kernel(step->kind);
    const dim3 grid = filter_grid(step->area.width, step->area.height, 1);
    kernel<<<grid, filter_block, 0, stream>>>(*window, step->area, step->gather);
}

static bool enqueue_step(const CudaFilter *filter, const DenoiseWindow *window,
                         const DenoiseStep *step, cudaStream_t stream, Error *error) {
    const int side = window->blur_side;
    switch (step->kind) {
    case STEP_BLUR:
        return enqueue_blur(filter, stream, error);
    case STEP_LAYER:
        layer_launch(filter->weights, &step->layer, step->area, stream);
        break;
    case STEP_OFFER:
        filter_offer<<<filter_grid(side, side, BLUR_HEADS), filter_block, 0, stream>>>(*window);
        break;
    default:
        launch_pixels(window, step, stream);
    }
    return launched(error);
}

static bool end_turn(const CudaFilter *filter, cudaStream_t stream, Error *error) {
    return cuda_check(cudaEventRecord(filter->last_job_ended, stream), "share the denoiser", error);
}

/* Layers and the first transforms read memory that no step has written. No result depends on it,
 * but compute-sanitizer cannot know that. */
static bool clear_work(const CudaFilter *filter, cudaStream_t stream, Error *error) {
    const size_t bytes = denoise_work_bytes(filter->patch_side);
    return cuda_check(cudaMemsetAsync(filter->work, 0, bytes, stream), "clear the denoiser", error);
}

/* CUDA loads a kernel when it is first used, and may wait for the whole device to do so. */
static bool load_kernels(const CudaFilter *filter, cudaStream_t stream, Error *error) {
    cudaFuncAttributes attributes;
    cudaError_t result = layer_load_kernels();
    for (int kind = 0; result == cudaSuccess && kind <= STEP_FINISH; kind++) {
        result = kind == STEP_OFFER
                     ? cudaFuncGetAttributes(&attributes, filter_offer)
                     : cudaFuncGetAttributes(&attributes, pixel_kernel((DenoiseStepKind)kind));
    }
    return cuda_check(result, "load the denoiser", error) && enqueue_blur(filter, stream, error);
}

static size_t response_bytes(int patch_side) {
    return sizeof(float) * 2 * BLUR_HEADS * denoise_blur_side(patch_side);
}

static size_t weights_offset(int patch_side) {
    return roundup(denoise_work_bytes(patch_side), 256);
}

static size_t own_bytes(int patch_side) {
    return weights_offset(patch_side) + sizeof(DenoiseWeights) + response_bytes(patch_side);
}

/* A copy from pageable memory has read it all when it returns. */
static bool upload_tables(const CudaFilter *filter, cudaStream_t stream, Error *error) {
    const size_t bytes = response_bytes(filter->patch_side);
    float *responses = (float *)memory_aligned(bytes, 1, error);
    if (!responses) {
        return false;
    }
    denoise_blur_responses(denoise_blur_side(filter->patch_side), responses);
    const cudaError_t result =
        cudaMemcpyAsync(filter->responses, responses, bytes, cudaMemcpyHostToDevice, stream);
    free(responses);
    return cuda_check(result, "upload the denoiser", error) &&
           cuda_check(cudaMemcpyAsync(filter->weights, &denoise_weights, sizeof denoise_weights,
                                      cudaMemcpyHostToDevice, stream),
                      "upload the denoiser", error);
}

static bool filter_init(CudaFilter *filter, cudaStream_t stream, Error *error) {
    filter->work = gpu_allocate(own_bytes(filter->patch_side), "the denoiser", error);
    if (!filter->work) {
        return false;
    }
    filter->weights = (DenoiseWeights *)((char *)filter->work + weights_offset(filter->patch_side));
    filter->responses = (float *)(filter->weights + 1);
    return cuda_check(cudaEventCreateWithFlags(&filter->last_job_ended, cudaEventDisableTiming),
                      "make an event", error) &&
           clear_work(filter, stream, error) && upload_tables(filter, stream, error) &&
           fft_plan_init(&filter->plan, denoise_blur_side(filter->patch_side), BLUR_PLANES,
                         error) &&
           load_kernels(filter, stream, error) && end_turn(filter, stream, error);
}

CudaFilter *cuda_filter_create(int patch_side, cudaStream_t stream, Error *error) {
    CudaFilter *filter = (CudaFilter *)memory_zeroed(1, sizeof *filter, error);
    if (!filter) {
        return NULL;
    }
    filter->lock = PTHREAD_MUTEX_INITIALIZER;
    filter->patch_side = patch_side;
    if (!filter_init(filter, stream, error)) {
        cuda_filter_destroy(filter);
        return NULL;
    }
    return filter;
}

void cuda_filter_destroy(CudaFilter *filter) {
    if (filter) {
        fft_plan_free(&filter->plan);
        if (filter->last_job_ended) {
            (void)cudaEventDestroy(filter->last_job_ended);
        }
        (void)cudaFree(filter->work);
        free(filter);
    }
}

/* cuFFT's work area is at most the size of the planes. */
size_t cuda_filter_bytes(int patch_side) {
    const size_t side = denoise_blur_side(patch_side);
    return own_bytes(patch_side) + side * side * BLUR_PLANES * sizeof(BlurTerms);
}

bool cuda_filter_enqueue(CudaFilter *filter, const DenoiseJob *job, cudaStream_t stream,
                         Error *error) {
    DenoiseWindow window = denoise_window(job, filter->weights, filter->work, filter->patch_side);
    DenoiseStep steps[DENOISE_STEPS];
    denoise_list_steps(&window, steps);
    pthread_mutex_lock(&filter->lock);
    bool succeeded = cuda_check(cudaStreamWaitEvent(stream, filter->last_job_ended, 0),
                                "share the denoiser", error);
    for (int i = 0; succeeded && i < denoise_signal_count(job) * DENOISE_STEPS; i++) {
        window.job.signal = (DenoiseSignal)(i / DENOISE_STEPS);
        succeeded = enqueue_step(filter, &window, &steps[i % DENOISE_STEPS], stream, error);
    }
    /* Even after a failure, or another frame's job could overlap the steps that did start. */
    Error later_error;
    succeeded = end_turn(filter, stream, succeeded ? error : &later_error) && succeeded;
    pthread_mutex_unlock(&filter->lock);
    return succeeded;
}
