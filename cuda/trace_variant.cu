/* The trace kernel of the variant that TRACE_VARIANT names. Each is an object of its own, so that
 * they compile side by side and a process loads only those that it runs. */
#include "trace_rounds.cuh"
#include "trace_variants.cuh"

/* As a __grid_constant__, the argument is not copied when its address is taken. */
static __global__ void __maxnreg__(trace_variants[TRACE_VARIANT].registers)
    trace_kernel(const __grid_constant__ TraceLaunch launch) {
    constexpr Features features = trace_variants[TRACE_VARIANT].features;
    trace_rounds(features, &launch);
}

template <> TraceFunction trace_variant_function<TRACE_VARIANT>(void) {
    return trace_kernel;
}
