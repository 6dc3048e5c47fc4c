#include "device.h"

#include "cpu/filter.h"

const double device_worst_gap = 2e-3;

bool device_is_present(void) {
    return true;
}

bool device_filter(const DenoiseJob *job, int patch_side, Error *error) {
    CpuFilterBank *bank = cpu_filter_bank_create(patch_side, error);
    CpuFilter *filter = bank ? cpu_filter_create(bank, error) : NULL;
    const bool made = filter != NULL;
    if (made) {
        cpu_filter_run(filter, job);
    }
    cpu_filter_destroy(filter);
    cpu_filter_bank_destroy(bank);
    return made;
}
