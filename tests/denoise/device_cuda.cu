#include "device.h"

#include "check.cuh"
#include "filter.cuh"

template <typename Item>
static bool upload(Item **device, const Item *host, size_t count, Error *error) {
    return cuda_check(cudaMalloc(device, count * sizeof(Item)), "allocate", error) &&
           cuda_check(cudaMemcpy(*device, host, count * sizeof(Item), cudaMemcpyHostToDevice),
                      "upload", error);
}

static bool download(void *host, const void *device, size_t bytes, Error *error) {
    return cuda_check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost), "download", error);
}

/* Tensor cores do not round their sums to the nearest, and the other steps use fast math. */
const double device_worst_gap = 2e-2;

bool device_is_present(void) {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

bool device_filter(const DenoiseJob *job, int patch_side, Error *error) {
    const size_t film_pixels = (size_t)job->film.area.width * job->film.area.height;
    const size_t pixels = (size_t)job->area.width * job->area.height;
    DenoiseJob copy = *job;
    copy.film.light = NULL;
    copy.film.guides = NULL;
    copy.output = NULL;
    copy.errors = NULL;
    CudaFilter *filter = cuda_filter_create(patch_side, cudaStreamPerThread, error);
    const bool succeeded =
        filter && upload(&copy.film.light, job->film.light, film_pixels, error) &&
        upload(&copy.film.guides, job->film.guides, film_pixels, error) &&
        upload(&copy.output, job->output, pixels, error) &&
        upload(&copy.errors, job->errors, pixels, error) &&
        cuda_filter_enqueue(filter, &copy, cudaStreamPerThread, error) &&
        cuda_check(cudaStreamSynchronize(cudaStreamPerThread), "filter", error) &&
        download(job->errors, copy.errors, pixels * sizeof(float), error) &&
        download(job->output, copy.output, pixels * sizeof(Rgb), error);
    cuda_filter_destroy(filter);
    (void)cudaFree(copy.film.light);
    (void)cudaFree(copy.film.guides);
    (void)cudaFree(copy.output);
    (void)cudaFree(copy.errors);
    return succeeded;
}
