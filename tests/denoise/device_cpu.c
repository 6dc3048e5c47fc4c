#include "device.h"

#include "base/memory.h"
#include "cpu/filter.h"
#include "cpu/filter_convolve.h"

bool device_is_present(void) {
    return true;
}

bool device_filter(const DenoiseJob *job, int window_size, Error *error) {
    CpuFilterBank *bank = cpu_filter_bank_create(window_size, error);
    CpuFilter *filter = bank ? cpu_filter_create(bank, error) : NULL;
    const bool made = filter != NULL;
    if (made) {
        cpu_filter_run(filter, job);
    }
    cpu_filter_destroy(filter);
    cpu_filter_bank_destroy(bank);
    return made;
}

bool device_convolve(float *plane, const float *kernel, int size, Error *error) {
    const size_t area = (size_t)size * size;
    const Rect all = {0, 0, size, size};
    Convolver convolver = {0};
    Complex *spectrum = memory_zeroed(area + convolver_scratch_count(size), sizeof(Complex), error);
    const bool made = spectrum && convolver_init(&convolver, size, error);
    if (made) {
        memcpy(spectrum, kernel, area * sizeof *spectrum);
        convolver_make_spectrum(&convolver, spectrum, spectrum + area);
        convolver_apply(&convolver, (Complex *)plane, spectrum, all, all, spectrum + area);
    }
    convolver_free(&convolver);
    free(spectrum);
    return made;
}
