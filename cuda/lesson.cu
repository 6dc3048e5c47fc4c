/* A round of learning, as a run of launches on one of the frame's trace streams. */
#include "gpu.cuh"

#include "check.cuh"
#include "kernel/guiding/lesson_build.h"
#include "lesson_kernel.cuh"

enum {
    STEP_BLOCK = 256
};

static __global__ void lesson_step_kernel(const __grid_constant__ Lesson lesson, LessonStep step) {
    const uint32_t item = blockIdx.x * STEP_BLOCK + threadIdx.x;
    if (item < step.count) {
        lesson_step(&lesson, step, item);
    }
}

static LessonFunction lesson_kernel_select(const SceneView *scene) {
    return scene->features & ~FEATURES_GUIDED ? lesson_variant_function<VARIANT_ALL>()
                                              : lesson_variant_function<VARIANT_GUIDED>();
}

bool lesson_load_kernels(const GpuFrame *frame, Error *error) {
    SceneView guided = frame->state->scene;
    guided.features |= FEATURE_GUIDING;
    return tracer_load_kernel((const void *)lesson_step_kernel, error) &&
           tracer_load_kernel((const void *)lesson_kernel_select(&guided), error) &&
           tracer_load_kernel((const void *)trace_kernel_select(&guided).function, error);
}

bool lesson_run(GpuFrame *frame, const LessonPlan *plan, const TraceSettings *settings,
                Error *error) {
    const LessonLaunch launch = {frame->state->scene, *settings, plan->lesson};
    const LessonFunction trace_pairs = lesson_kernel_select(&launch.scene);
    const cudaStream_t stream = tracer_stream(frame, 0)->shared.stream;
    bool launched = true;
    for (const LessonStep *step = plan->steps; launched && step < plan->steps + plan->step_count;
         step++) {
        if (step->kind == STEP_TRACE_PAIRS) {
            trace_pairs<<<frame->gpu->device.info.processors, LESSON_BLOCK, 0, stream>>>(launch);
        } else {
            lesson_step_kernel<<<howmany(step->count, STEP_BLOCK), STEP_BLOCK, 0, stream>>>(
                plan->lesson, *step);
        }
        launched = cuda_check(cudaGetLastError(), "learn the scene's light", error);
    }
    const cudaError_t ended = cudaStreamSynchronize(stream);
    return launched && cuda_check(ended, "learn the scene's light", error);
}
