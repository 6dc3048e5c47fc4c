#include "filter_fft.cuh"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static struct {
    decltype(&cufftPlanMany) plan_many;
    decltype(&cufftSetStream) set_stream;
    decltype(&cufftExecC2C) execute;
    decltype(&cufftDestroy) destroy;
    Error failure;
} cufft;

static void cufft_load(void) {
    char name[32];
    snprintf(name, sizeof name, "libcufft.so.%d", CUFFT_VER_MAJOR);
    void *library = dlopen(name, RTLD_LAZY);
    const bool loaded =
        library && (cufft.plan_many = (decltype(cufft.plan_many))dlsym(library, "cufftPlanMany")) &&
        (cufft.set_stream = (decltype(cufft.set_stream))dlsym(library, "cufftSetStream")) &&
        (cufft.execute = (decltype(cufft.execute))dlsym(library, "cufftExecC2C")) &&
        (cufft.destroy = (decltype(cufft.destroy))dlsym(library, "cufftDestroy"));
    if (!loaded) {
        error_format(&cufft.failure, STATUS_SYSTEM,
                     "the denoiser needs cuFFT (%s); install it, or pass --denoise off", dlerror());
    }
}

static bool cufft_check(cufftResult result, const char *action, Error *error) {
    if (result == CUFFT_ALLOC_FAILED) {
        return error_set(error, STATUS_SYSTEM, "cuFFT has too little memory to %s", action);
    }
    return result == CUFFT_SUCCESS ||
           error_set(error, STATUS_SYSTEM, "cuFFT failed to %s (error %d)", action, (int)result);
}

bool fft_plan_init(FftPlan *plan, int size, int planes, cudaStream_t stream, Error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, cufft_load);
    if (cufft.failure.status != STATUS_OK) {
        *error = cufft.failure;
        return false;
    }
    int sides[] = {size, size};
    plan->made = cufft_check(
        cufft.plan_many(&plan->handle, 2, sides, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, planes),
        "make a plan", error);
    return plan->made &&
           cufft_check(cufft.set_stream(plan->handle, stream), "take a stream", error);
}

void fft_plan_free(FftPlan *plan) {
    if (plan->made) {
        (void)cufft.destroy(plan->handle);
        plan->made = false;
    }
}

bool fft_enqueue(const FftPlan *plan, void *planes, int direction, Error *error) {
    cufftComplex *values = (cufftComplex *)planes;
    return cufft_check(cufft.execute(plan->handle, values, values, direction), "transform", error);
}
