/* All that is done to every array of a scene, by the rows of kernel/scene_arrays.h. */
#include "base/memory.h"
#include "compile/scene_arrays.h"

enum {
    COPY_ALIGNMENT = 256
};

typedef struct ArrayRow {
    size_t pointer_offset, count_offset, item_size;
    ArrayGroup group;
    bool holds_images; /* Whose texels are copied with them. */
} ArrayRow;

// NOLINTBEGIN(bugprone-macro-parentheses): members and types
#define ARRAY_ROW(path, Type, name, group)                                                         \
    {offsetof(SceneView, path name), offsetof(SceneCounts, path name), sizeof(Type),               \
     GROUP_##group, __builtin_types_compatible_p(Type, TextureImage)},
// NOLINTEND(bugprone-macro-parentheses)

static const ArrayRow ROWS[] = {SCENE_ARRAYS(ARRAY_ROW)};

static const void *row_items(const ArrayRow *row, const SceneView *view) {
    const void *items;
    memcpy(&items, (const char *)view + row->pointer_offset, sizeof items);
    return items;
}

static void row_set_items(const ArrayRow *row, SceneView *view, const void *items) {
    memcpy((char *)view + row->pointer_offset, &items, sizeof items);
}

static size_t row_count(const ArrayRow *row, const SceneCounts *counts) {
    return *(const size_t *)((const char *)counts + row->count_offset);
}

static void arrays_assign(SceneArrays *to, const SceneArrays *from, unsigned groups) {
    for (const ArrayRow *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++) {
        if (row->group & groups) {
            row_set_items(row, &to->view, row_items(row, &from->view));
            *(size_t *)((char *)&to->counts + row->count_offset) = row_count(row, &from->counts);
        }
    }
}

void scene_arrays_free(const SceneArrays *arrays, unsigned groups) {
    for (const ArrayRow *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++) {
        if (row->group & groups) {
            free((void *)row_items(row, &arrays->view));
        }
    }
}

void scene_arrays_set_lengths(SceneArrays *arrays) {
#ifdef TESSERA_CHECK_BOUNDS
#define SET_LENGTH(path, Type, name, group)                                                        \
    arrays->view.path name##_length = (ArrayLength){arrays->counts.path name, true};
    SCENE_ARRAYS(SET_LENGTH)
#else
    (void)arrays;
#endif
}

static size_t texel_bytes(const TextureImage *image) {
    static const size_t sizes[] = {
        [TEXEL_GREY8] = 1, [TEXEL_RGBA8] = 4, [TEXEL_GREY_FLOAT] = 4, [TEXEL_RGBA_FLOAT] = 16};
    return (size_t)image->width * image->height * sizes[image->format];
}

static size_t copy_size(size_t size) {
    return (size + COPY_ALIGNMENT - 1) / COPY_ALIGNMENT * COPY_ALIGNMENT;
}

static size_t arrays_bytes(const SceneArrays *arrays) {
    size_t bytes = 0;
    for (const ArrayRow *row = ROWS; row < ROWS + COUNT_OF(ROWS); row++) {
        const size_t count = row_count(row, &arrays->counts);
        bytes += copy_size(count * row->item_size);
        for (size_t i = 0; row->holds_images && i < count; i++) {
            const TextureImage *images = row_items(row, &arrays->view);
            bytes += copy_size(texel_bytes(&images[i]));
        }
    }
    return bytes;
}

ScenePart *scene_part_create(const SceneArrays *arrays, unsigned groups, Error *error) {
    ScenePart *part = memory_zeroed(1, sizeof *part, error);
    if (!part) {
        scene_arrays_free(arrays, groups);
        return NULL;
    }
    part->residence.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    part->groups = groups;
    arrays_assign(&part->arrays, arrays, groups);
    part->bytes = arrays_bytes(&part->arrays);
    return part;
}

ScenePart *scene_part_retain(ScenePart *part) {
    if (part) {
        counted_retain(&part->counted);
    }
    return part;
}

void scene_part_release(ScenePart *part) {
    if (!part || !counted_release(&part->counted)) {
        return;
    }
    if (part->residence.release) {
        part->residence.release(part->residence.copy);
    }
    pthread_mutex_destroy(&part->residence.lock);
    scene_arrays_free(&part->arrays, part->groups);
    free(part->maps.items);
    free(part->maps.owned_texels);
    free(part);
}

PartResidence *scene_part_residence(ScenePart *part) {
    return &part->residence;
}

size_t scene_part_bytes(const ScenePart *part) {
    return part ? part->bytes : 0;
}

void scene_part_lend(const ScenePart *part, SceneArrays *arrays) {
    if (part) {
        arrays_assign(arrays, &part->arrays, part->groups);
    }
}

static const void *copy_images(const TextureImage *images, size_t count, CopyArray copy,
                               void *context, Error *error) {
    TextureImage *moved = memory_zeroed(count, sizeof *moved, error);
    bool ok = moved != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        const size_t size = texel_bytes(&images[i]);
        moved[i] = images[i];
        moved[i].texels = size > 0 ? copy(context, images[i].texels, size, error) : NULL;
        ok = size == 0 || moved[i].texels;
    }
    const void *copied = ok ? copy(context, moved, count * sizeof *moved, error) : NULL;
    free(moved);
    return copied;
}

bool scene_part_copy(const ScenePart *part, CopyArray copy, void *context, SceneView *copied,
                     Error *error) {
    for (const ArrayRow *row = ROWS; part && row < ROWS + COUNT_OF(ROWS); row++) {
        const size_t count = row_count(row, &part->arrays.counts);
        const void *items = NULL;
        if (count > 0) {
            items = row_items(row, &part->arrays.view);
            items = row->holds_images ? copy_images(items, count, copy, context, error)
                                      : copy(context, items, count * row->item_size, error);
            if (!items) {
                return false;
            }
        }
        if (row->group & part->groups) {
            row_set_items(row, copied, items);
        }
    }
    return true;
}

void scene_part_bind(const ScenePart *part, const SceneView *copied, SceneView *scene) {
    for (const ArrayRow *row = ROWS; part && row < ROWS + COUNT_OF(ROWS); row++) {
        if (row->group & part->groups) {
            row_set_items(row, scene, row_items(row, copied));
        }
    }
}
