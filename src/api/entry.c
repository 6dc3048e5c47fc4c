/* The functions that need no context. This file alone is compiled for any processor, so that it can
 * refuse one on which the rest would stop at an illegal instruction. */
#include "api/context.h"
#include "device/frame_state.h"
#include "film/layers.h"

static bool processor_is_supported(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2");
#else
    return true;
#endif
}

const char *tessera_version(void) {
    return TESSERA_VERSION;
}

const char *tessera_back_ends(void) {
    return TESSERA_BACK_ENDS;
}

const char *tessera_layer_name(TesseraLayer layer) {
    return (unsigned)layer < TESSERA_LAYER_COUNT ? layer_table[layer].name : NULL;
}

const char *tessera_stage_name(TesseraStage stage) {
    return (unsigned)stage < TESSERA_STAGE_COUNT ? stage_names[stage] : NULL;
}

int tessera_list_devices(TesseraDeviceInfo *devices, int capacity) {
    return devices && processor_is_supported() ? context_list_devices(devices, capacity) : 0;
}

TesseraContext *tessera_context_create(const TesseraContextDesc *desc, TesseraError *error) {
    if (processor_is_supported()) {
        return context_create(desc, error);
    }
    if (error) {
        *error = (TesseraError){
            .status = TESSERA_SYSTEM,
            .message = "this processor is too old: x86-64-v3 (AVX2, FMA and BMI2) is needed"};
    }
    return NULL;
}
