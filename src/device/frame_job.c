#include "device/frame_job.h"

#include "film/layers.h"
#include "kernel/filter/denoise.h"

/* Fewer do not repay the search that each sample then makes for its run. */
#define LEAST_SHARE_OF_GAPS 0.1

enum {
    FORMAT_1_HALO = 32,
    LAYER_ALIGNMENT = 64, /* In floats. DLPack asks for 256 bytes. */
};

Rect frame_job_film_area(const FrameJob *job) {
    const int halo = job->has_format_1_halo ? FORMAT_1_HALO : DENOISE_HALO;
    return rect_intersect(rect_grow(job->crop, job->denoise ? halo : 0),
                          (Rect){0, 0, job->width, job->height});
}

static bool has_negative_lobe(const PixelFilterAxis *filter) {
    static const PixelFilterAxis positive;
    return memcmp(filter->negative, positive.negative, sizeof filter->negative) != 0;
}

bool frame_job_misses_are_alike(const FrameJob *job) {
    return job->trace.transparent && !has_negative_lobe(&job->trace.filter_x) &&
           !has_negative_lobe(&job->trace.filter_y);
}

Rect frame_job_traced_area(const FrameJob *job) {
    const Rect film = frame_job_film_area(job);
    const Rect covered = rect_intersect(film, job->silhouette.bounds);
    return covered.width > 0 ? covered : (Rect){film.x, film.y, 1, 1};
}

bool frame_job_skips_gaps(const FrameJob *job) {
    const Silhouette *silhouette = &job->silhouette;
    const size_t cell_pixels =
        (size_t)silhouette_cell_side(silhouette) * silhouette_cell_side(silhouette);
    size_t gap_pixels = 0;
    for (int row = 0; row < SILHOUETTE_CELLS; row++) {
        gap_pixels += cell_pixels * __builtin_popcountll(silhouette->gaps[row]);
    }
    return (double)gap_pixels > LEAST_SHARE_OF_GAPS * (double)rect_pixels(silhouette->bounds);
}

FilmPlanes frame_job_planes(const FrameJob *job) {
    const bool has_guides =
        job->denoise || job->keep_guides || job->layers & layers_from(LAYER_FROM_GUIDES);
    return (has_guides ? FILM_GUIDES : 0) | (job->has_matte ? FILM_MATTE : 0);
}

int frame_job_layer_channels(const FrameJob *job, TesseraLayer layer) {
    if (layer == TESSERA_LAYER_COLOR) {
        return job->trace.transparent ? 4 : 3;
    }
    return job->layers & TESSERA_LAYER_BIT(layer) ? (int)strlen(layer_table[layer].channels) : 0;
}

size_t frame_job_layer_offset(const FrameJob *job, TesseraLayer layer) {
    size_t offset = 0;
    for (TesseraLayer before = 0; before < layer; before++) {
        offset += roundup(rect_pixels(job->crop) * frame_job_layer_channels(job, before),
                          LAYER_ALIGNMENT);
    }
    return offset;
}
