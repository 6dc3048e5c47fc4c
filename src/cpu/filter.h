/* The denoiser on the calling thread, with KissFFT for its wide convolutions. */
#pragma once

#include "base/error.h"
#include "kernel/filter/denoise.h"

/* The weights and the FFT plans. Any number of threads may share them. */
typedef struct CpuFilterBank CpuFilterBank;

/* The work area of one thread. */
typedef struct CpuFilter CpuFilter;

/* For patches of up to `patch_side` pixels each way. */
CpuFilterBank *cpu_filter_bank_create(int patch_side, Error *error);
void cpu_filter_bank_destroy(CpuFilterBank *bank);

/* `bank` must outlive the filter. Both `destroy` functions accept NULL. */
CpuFilter *cpu_filter_create(const CpuFilterBank *bank, Error *error);
void cpu_filter_destroy(CpuFilter *filter);

/* The memory that one bank and this many filters take. */
size_t cpu_filter_bytes(int patch_side, int filter_count);

/* Allocates nothing, and cannot fail. */
void cpu_filter_run(CpuFilter *filter, const DenoiseJob *job);
