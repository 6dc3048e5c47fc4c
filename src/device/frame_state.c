#include "device/frame_state.h"

#include "base/clock.h"
#include "film/layers.h"

const char *const stage_names[TESSERA_STAGE_COUNT] = {"trace", "filter", "develop", "copy"};

static size_t layer_bytes(const FrameJob *job) {
    return frame_job_layer_offset(job, TESSERA_LAYER_COUNT) * sizeof(float);
}

static bool take_host_layers(FrameState *frame, Error *error) {
    return device_take(frame->device, MEMORY_PINNED, layer_bytes(&frame->job), "the frame",
                       &frame->host_layers, error);
}

static bool take_buffers(FrameState *frame, Error *error) {
    const FrameJob *job = &frame->job;
    const Rect area = frame_job_film_area(job);
    const size_t film_size = film_bytes_for(area, frame_job_planes(job));
    frame->clear_end = film_size + sizeof(FrameTally);
    if (!device_take(frame->device, MEMORY_DEVICE, frame->clear_end, "the frame",
                     &frame->film_memory, error) ||
        !device_take(frame->device, MEMORY_DEVICE, layer_bytes(job), "the frame", &frame->layers,
                     error)) {
        return false;
    }
    frame->film = film_lay_out(frame->film_memory.bytes, area, frame_job_planes(job));
    frame->device_tally = (void *)((char *)frame->film_memory.bytes + film_size);
    return device_is_host(frame->device) || job->device_only || take_host_layers(frame, error);
}

static bool take_tables(FrameState *frame, Error *error) {
    const size_t patch_spans = (size_t)(TESSERA_STAGE_COUNT - TESSERA_STAGE_FILTER) *
                               tile_grid_count(&frame->plan.patches);
    frame->spans = memory_zeroed(tile_grid_count(&frame->plan.tiles) + patch_spans,
                                 sizeof(TesseraSpan), error);
    return frame->spans && scheduler_create(&frame->scheduler, &frame->plan, error);
}

static bool take_run_list(FrameState *frame, Error *error) {
    const FrameJob *job = &frame->job;
    const Silhouette *gapped = frame_job_skips_gaps(job) ? &job->silhouette : NULL;
    const Rect celled = job->is_adaptive ? frame->film.area : (Rect){0};
    return (!gapped && !job->is_adaptive) ||
           run_list_create(&frame->run_list, frame->device, &frame->plan.tiles, gapped, celled,
                           error);
}

static bool choose_work(FrameState *frame, const Pass *pass, Error *error) {
    const TileGrid *tiles = &frame->plan.tiles;
    RunList *list = &frame->run_list;
    frame->background = (BackgroundWork){{.bounds = tiles->area},
                                         pass->first_sample,
                                         pass->sample_count,
                                         frame_job_misses_are_alike(&frame->job)};
    frame->film.cells = NULL;
    list->is_in_use = false;
    if (pass->plan && !sample_plan_is_uniform(pass->plan)) {
        frame->film.cells = list->memory.bytes;
        return run_list_fill_cells(list, tiles, pass->plan, pass->first_sample, pass->sample_count,
                                   pass->develop_spp, error);
    }
    /* A run is never split, so each must fit in a launch. */
    if (!frame_job_skips_gaps(&frame->job) || pass->sample_count == 0 ||
        rect_pixels(tiles->area) * pass->sample_count > RUN_MOST_SAMPLES) {
        return true;
    }
    frame->background.traced = frame->job.silhouette;
    return run_list_fill_silhouette(list, tiles, &frame->job.silhouette, pass->first_sample,
                                    pass->sample_count, error);
}

bool frame_state_begin(FrameState *frame, Device *device, const SceneView *scene,
                       const FrameJob *job, const TesseraSchedule *schedule, Error *error) {
    *frame = (FrameState){.device = device,
                          .scene = *scene,
                          .job = *job,
                          .settings = job->trace,
                          .schedule = *schedule};
    frame->settings.exposure /= job->light_unit;
    frame->settings.indirect_clamp /= job->light_unit;
    if (take_buffers(frame, error) && device->operations->begin_frame(frame, error) &&
        take_tables(frame, error) && take_run_list(frame, error)) {
        return true;
    }
    if (error->out_of_memory && !*error->field) {
        error_name_field(error, "width");
    }
    return false;
}

bool frame_state_run_pass(FrameState *frame, const Pass *pass, Error *error) {
    Device *device = frame->device;
    frame->span_count = 0;
    frame->tiles_traced = 0;
    frame->pass_start = clock_seconds();
    scheduler_start_pass(&frame->scheduler, pass->sample_count > 0, pass->develop_spp > 0);
    if (!choose_work(frame, pass, error) || !device->operations->run_pass(frame, pass, error) ||
        !device->operations->copy(device, &frame->tally, frame->device_tally, sizeof frame->tally,
                                  error)) {
        return false;
    }
    frame->clear_start = frame->clear_end = 0;
    if (pass->progress) {
        pass->progress(pass->context, 1.0);
    }
    return true;
}

bool frame_state_read_film(const FrameState *frame, const Film *host, Error *error) {
    if (frame->clear_start == 0 && frame->clear_end > 0) {
        memset(host->light, 0, film_bytes(host));
        return true;
    }
    return frame->device->operations->copy(frame->device, host->light, frame->film.light,
                                           film_bytes(host), error);
}

bool frame_state_write_film(FrameState *frame, const Film *host, Error *error) {
    frame->clear_start = MIN(film_bytes(host), frame->clear_end);
    return frame->device->operations->copy(frame->device, frame->film.light, host->light,
                                           film_bytes(host), error);
}

void frame_state_end(FrameState *frame) {
    if (frame->film_memory.bytes) {
        frame->device->operations->end_frame(frame);
        device_give_back(frame->device, &frame->film_memory);
        learner_give_back(&frame->learner, frame->device);
        run_list_destroy(&frame->run_list);
        scheduler_destroy(&frame->scheduler);
        free(frame->spans);
        frame->spans = NULL;
    }
}

void frame_state_free(FrameState *frame) {
    frame_state_end(frame);
    device_give_back(frame->device, &frame->layers);
    device_give_back(frame->device, &frame->host_layers);
}

float *frame_state_layer(const FrameState *frame, TesseraLayer layer, bool on_host) {
    float *first =
        on_host && !device_is_host(frame->device) ? frame->host_layers.bytes : frame->layers.bytes;
    return first && frame_job_layer_channels(&frame->job, layer) > 0
               ? first + frame_job_layer_offset(&frame->job, layer)
               : NULL;
}

bool frame_state_fetch_layers(FrameState *frame, Error *error) {
    if (frame_state_layer(frame, TESSERA_LAYER_COLOR, true)) {
        return true;
    }
    if (take_host_layers(frame, error) &&
        frame->device->operations->copy(frame->device, frame->host_layers.bytes,
                                        frame->layers.bytes, layer_bytes(&frame->job), error)) {
        return true;
    }
    device_give_back(frame->device, &frame->host_layers);
    return false;
}

DevelopTarget frame_state_target(const FrameState *frame, uint32_t spp) {
    const FrameJob *job = &frame->job;
    DevelopTarget target = {.shows_scene = &frame->device_tally->shows_scene,
                            .crop = job->crop,
                            .spp = spp,
                            .light_unit = job->light_unit,
                            .depth_scale = job->trace.depth_scale,
                            .white = job->white / job->light_unit,
                            .transparent = job->trace.transparent,
                            .dark = job->dark / job->light_unit,
                            .filter_dark = sqrtf(DENOISE_DARK) * job->white / job->light_unit,
                            .balances_white = job->balances_white,
                            .white_balance = job->white_balance,
                            .normals_to_pose = job->normals_to_pose,
                            .depth_to_pose = job->depth_to_pose,
                            .origin = job->origin};
    for (TesseraLayer layer = 0; layer < TESSERA_LAYER_COUNT; layer++) {
        target.layers[layer] = frame_state_layer(frame, layer, false);
    }
    return target;
}

DevelopPatch frame_state_patch(const FrameState *frame, int patch, Rgb *filtered) {
    const Rect area = tile_grid_rect(&frame->plan.patches, patch);
    if (!frame->job.denoise) {
        return (DevelopPatch){.area = area};
    }
    const Rect covered = rect_intersect(area, frame->job.silhouette.bounds);
    return (DevelopPatch){area, covered, filtered,
                          (float *)(filtered + DENOISE_SIGNALS * rect_pixels(covered))};
}

DenoiseJob frame_state_denoise_job(const FrameState *frame, const DevelopPatch *patch,
                                   uint32_t spp) {
    const bool wants_errors = frame->job.layers & TESSERA_LAYER_BIT(TESSERA_LAYER_ERROR);
    return (DenoiseJob){.film = frame->film,
                        .spp = spp,
                        .white = frame->job.white / frame->job.light_unit,
                        .area = patch->filtered_area,
                        .output = patch->filtered,
                        .errors = wants_errors ? patch->errors : NULL};
}

bool frame_state_skips_pixels(const FrameState *frame) {
    return frame->background.sample_count > 0 &&
           (rect_pixels(frame->plan.tiles.area) < rect_pixels(frame->film.area) ||
            frame_job_skips_gaps(&frame->job));
}

bool frame_state_has_surface_layers(const FrameState *frame) {
    return frame->job.layers & layers_from(LAYER_FROM_FIRST_SURFACE);
}

double frame_state_traced_share(const FrameState *frame) {
    return (double)__atomic_load_n(&frame->tiles_traced, __ATOMIC_RELAXED) /
           tile_grid_count(&frame->plan.tiles);
}

void frame_state_add_span(FrameState *frame, TesseraSpan span) {
    __atomic_fetch_add(&frame->tiles_traced, span.stage == TESSERA_STAGE_TRACE, __ATOMIC_RELAXED);
    frame->spans[__atomic_fetch_add(&frame->span_count, 1, __ATOMIC_RELAXED)] = span;
}
