#include "device/upload.h"

enum {
    ARRAY_ALIGNMENT = 256
};

typedef struct PartCopy {
    Device *device;
    Buffer memory;
    size_t used;
    SceneView arrays;
} PartCopy;

static const void *copy_array(void *context, const void *bytes, size_t size, Error *error) {
    PartCopy *copy = context;
    char *place = (char *)copy->memory.bytes + copy->used;
    copy->used += roundup(size, ARRAY_ALIGNMENT);
    return copy->device->operations->copy(copy->device, place, bytes, size, error) ? place : NULL;
}

static void part_copy_release(void *owned) {
    PartCopy *copy = owned;
    device_give_back(copy->device, &copy->memory);
    free(copy);
}

static PartCopy *part_copy_create(Device *device, const ScenePart *part, Error *error) {
    PartCopy *copy = memory_zeroed(1, sizeof *copy, error);
    if (!copy) {
        return NULL;
    }
    copy->device = device;
    if (device_take(device, MEMORY_DEVICE, scene_part_bytes(part), "the scene", &copy->memory,
                    error) &&
        scene_part_copy(part, copy_array, copy, &copy->arrays, error)) {
        return copy;
    }
    if (error->out_of_memory) {
        error_name_field(error, "device");
    }
    part_copy_release(copy);
    return NULL;
}

static bool upload_part(Device *device, ScenePart *part, SceneView *scene, Error *error) {
    PartResidence *residence = scene_part_residence(part);
    pthread_mutex_lock(&residence->lock);
    if (!residence->copy) {
        residence->copy = part_copy_create(device, part, error);
        residence->release = residence->copy ? part_copy_release : NULL;
    }
    const PartCopy *copy = residence->copy;
    pthread_mutex_unlock(&residence->lock);
    if (copy) {
        scene_part_bind(part, &copy->arrays, scene);
    }
    return copy != NULL;
}

bool device_upload(Device *device, const PlacedWorld *placed, SceneView *scene, Error *error) {
    *scene = placed->host;
    for (int kind = 0; kind < SCENE_PART_COUNT && !device_is_host(device); kind++) {
        if (placed->parts[kind] && !upload_part(device, placed->parts[kind], scene, error)) {
            return false;
        }
    }
    return true;
}
