#include "device.h"

#include "check.cuh"
#include "filter.cuh"
#include "filter_fft.cuh"
#include "kernel/filter/kernel.h"

template <typename Item>
static bool upload(Item **device, const Item *host, size_t count, Error *error) {
    return cuda_check(cudaMalloc(device, count * sizeof(Item)), "allocate", error) &&
           cuda_check(cudaMemcpy(*device, host, count * sizeof(Item), cudaMemcpyHostToDevice),
                      "upload", error);
}

static bool download(void *host, const void *device, size_t bytes, Error *error) {
    return cuda_check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost), "download", error);
}

static __global__ void multiply(Complex *plane, const Complex *spectrum) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    plane[index] = complex_multiply(plane[index], spectrum[index]);
}

bool device_is_present(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

bool device_filter(const DenoiseJob *job, int window_size, Error *error) {
    const size_t film_pixels = (size_t)job->film.area.width * job->film.area.height;
    const size_t pixels = (size_t)job->area.width * job->area.height;
    DenoiseJob copy = *job;
    copy.film.light = NULL;
    copy.film.guides = NULL;
    copy.output = NULL;
    copy.errors = NULL;
    CudaFilter *filter = cuda_filter_create(window_size, cudaStreamPerThread, error);
    const bool succeeded = filter &&
                           upload(&copy.film.light, job->film.light, film_pixels, error) &&
                           upload(&copy.film.guides, job->film.guides, film_pixels, error) &&
                           upload(&copy.output, job->output, pixels, error) &&
                           upload(&copy.errors, job->errors, pixels, error) &&
                           cuda_filter_enqueue(filter, &copy, error) &&
                           download(job->errors, copy.errors, pixels * sizeof(float), error) &&
                           download(job->output, copy.output, pixels * sizeof(Rgb), error);
    cuda_filter_destroy(filter);
    (void)cudaFree(copy.film.light);
    (void)cudaFree(copy.film.guides);
    (void)cudaFree(copy.output);
    (void)cudaFree(copy.errors);
    return succeeded;
}

bool device_convolve(float *plane, const float *kernel, int size, Error *error) {
    const size_t area = (size_t)size * size;
    Complex *values = NULL, *spectrum = NULL;
    FftPlan plan = {};
    bool succeeded = upload(&values, (const Complex *)plane, area, error) &&
                     upload(&spectrum, (const Complex *)kernel, area, error) &&
                     fft_plan_init(&plan, size, 1, cudaStreamPerThread, error) &&
                     fft_enqueue(&plan, values, CUFFT_FORWARD, error) &&
                     fft_enqueue(&plan, spectrum, CUFFT_FORWARD, error);
    if (succeeded) {
        multiply<<<size, size, 0, cudaStreamPerThread>>>(values, spectrum);
        succeeded = fft_enqueue(&plan, values, CUFFT_INVERSE, error) &&
                    download(plane, values, area * sizeof(Complex), error);
    }
    fft_plan_free(&plan);
    (void)cudaFree(values);
    (void)cudaFree(spectrum);
    return succeeded;
}
