#include "parent_kernel.cuh"

ParentKernel parent_kernel_select(const SceneView *) {
    return {};
}
