#include "filter_fft.cuh"

#include <dlfcn.h>
#include <stdio.h>

static bool cufft_check(cufftResult result, const char *action, Error *error) {
    if (result == CUFFT_ALLOC_FAILED) {
        return error_set(error, STATUS_SYSTEM, "cuFFT has too little memory to %s", action);
    }
    return result == CUFFT_SUCCESS ||
           error_set(error, STATUS_SYSTEM, "cuFFT failed to %s (error %d)", action, (int)result);
}

#define CUFFT_SYMBOL(library, name) (decltype(&name))dlsym(library, #name)

bool fft_plan_init(FftPlan *plan, int size, int planes, Error *error) {
    char name[32];
    (void)snprintf(name, sizeof name, "libcufft.so.%d", CUFFT_VER_MAJOR);
    void *library = dlopen(name, RTLD_LAZY); /* For good: unloading it is slow, and gains little. */
    decltype(&cufftPlanMany) plan_many = NULL;
    if (!library || !(plan_many = CUFFT_SYMBOL(library, cufftPlanMany)) ||
        !(plan->set_stream = CUFFT_SYMBOL(library, cufftSetStream)) ||
        !(plan->execute = CUFFT_SYMBOL(library, cufftExecC2C)) ||
        !(plan->destroy = CUFFT_SYMBOL(library, cufftDestroy))) {
        error_format(error, STATUS_SYSTEM, "the denoiser needs cuFFT (%s)", dlerror());
        error_name_field(error, "no_denoise");
        return false;
    }
    int sides[] = {size, size};
    plan->made =
        cufft_check(plan_many(&plan->handle, 2, sides, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, planes),
                    "make a plan", error);
    return plan->made;
}

void fft_plan_free(FftPlan *plan) {
    if (plan->made) {
        (void)plan->destroy(plan->handle);
        plan->made = false;
    }
}

bool fft_enqueue(const FftPlan *plan, void *planes, int direction, cudaStream_t stream,
                 Error *error) {
    cufftComplex *values = (cufftComplex *)planes;
    return cufft_check(plan->set_stream(plan->handle, stream), "take a stream", error) &&
           cufft_check(plan->execute(plan->handle, values, values, direction), "transform", error);
}
