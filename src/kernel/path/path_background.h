/* The samples of pixels outside the silhouette. Their rays are known to miss, so none is traced,
 * and the film gains what it would have if they were. */
#pragma once

#include "kernel/film/silhouette.h"
#include "kernel/path/path_advance.h"

/* Only a plain camera in clear air has a silhouette, so little else can matter. */
enum {
    FEATURES_BACKGROUND = FEATURE_FAR_LIGHTS | FEATURE_MASKED_LIGHTS
};

/* Takes every `stride`th of a pixel's samples, from its `offset`th. */
INLINE void background_add_pixel(const PathContext *context, const PixelFilterAxis filter[2],
                                 const BackgroundWork *work, int x, int y, uint32_t offset,
                                 uint32_t stride) {
    const Film *film = context->film;
    if (silhouette_holds(&work->traced, x, y)) {
        return;
    }
    const FilmCell *cell = film->cells ? &film->cells[film_cell_index(film->area, x, y)] : NULL;
    const uint32_t first = cell ? cell->first_sample : work->first_sample;
    const uint32_t count = cell ? cell->sample_count : work->sample_count;
    if (work->is_only_counted) {
        film->light[rect_index(film->area, x, y)].background += count;
        return;
    }
    const Features features = context->scene->features & FEATURES_BACKGROUND;
    for (uint32_t i = offset; i < count; i += stride) {
        Path path =
            path_begin(features, context, &filter[0], &filter[1], pixel_pack(x, y), first + i);
        path_escape(features, context, &path);
        path_finish(features, context, &path);
    }
}
