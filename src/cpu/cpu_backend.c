/* Each thread takes the next tile, or a patch that is ready, until the pass is done. */
#include "cpu/cpu_backend.h"

#include <omp.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "cpu/filter.h"
#include "cpu/trace.h"
#include "device/schedule.h"

typedef struct Finisher {
    CpuFilter *filter;
    Rgb *filtered; /* One patch. */
} Finisher;

typedef struct CpuBackend {
    const CompiledScene *scene;
    FrameState *frame;
    Film film;
    CpuFilterBank *bank;
    Finisher *finishers; /* One for each thread or for each patch, whichever are fewer. */
    int finisher_count;
} CpuBackend;

/* One thread's part in a pass. */
typedef struct Worker {
    CpuBackend *cpu;
    const Pass *pass;
    int thread;
    double pass_start;
    TraceCounts counts;
} Worker;

static bool load_scene(void *device, const CompiledScene *scene, Error *error) {
    (void)error;
    ((CpuBackend *)device)->scene = scene;
    return true;
}

static bool plan_frame(void *device, const FrameJob *job, Schedule *schedule, TilePlan *plan,
                       Error *error) {
    (void)device, (void)error;
    *schedule = schedule_for_cpu(job, *schedule, omp_get_max_threads());
    *plan = schedule_cpu_plan(job, schedule);
    return true;
}

static bool create_finishers(CpuBackend *cpu, Error *error) {
    FrameState *frame = cpu->frame;
    const TileGrid *patches = &frame->scheduler.plan.patches;
    const int count = MIN(frame->result.schedule.threads, tile_grid_count(patches));
    const int window = schedule_cpu_window(&frame->job);
    cpu->bank = cpu_filter_bank_create(window, error);
    cpu->finishers = cpu->bank ? memory_zeroed(count, sizeof(Finisher), error) : NULL;
    if (!cpu->finishers) {
        return false;
    }
    cpu->finisher_count = count;
    frame->result.peak_device_bytes += cpu_filter_bytes(window, count);
    for (Finisher *finisher = cpu->finishers; finisher < cpu->finishers + count; finisher++) {
        finisher->filter = cpu_filter_create(cpu->bank, error);
        if (!finisher->filter) {
            return false;
        }
        finisher->filtered =
            memory_aligned(rect_pixels(tile_grid_rect(patches, 0)), sizeof(Rgb), error);
        if (!finisher->filtered) {
            return false;
        }
    }
    return true;
}

static bool begin_frame(void *device, FrameState *frame, Error *error) {
    CpuBackend *cpu = device;
    cpu->frame = frame;
    cpu->film.area = frame_job_film_area(&frame->job);
    const size_t pixels = rect_pixels(cpu->film.area);
    const size_t guide_size = frame_job_has_guides(&frame->job) ? sizeof(FilmGuides) : 0;
    cpu->film.light = memory_zeroed(pixels, sizeof(FilmLight) + guide_size, error);
    if (!cpu->film.light) {
        return false;
    }
    cpu->film.guides = guide_size ? (FilmGuides *)(void *)(cpu->film.light + pixels) : NULL;
    frame->result.peak_device_bytes = compiled_scene_summary(cpu->scene).bytes +
                                      pixels * (sizeof(FilmLight) + guide_size) +
                                      frame->image_bytes;
    return !frame->job.denoise || create_finishers(cpu, error);
}

static void add_span(const Worker *worker, Stage stage, int tile, double start) {
    const Span span = {stage, worker->thread, tile, start - worker->pass_start,
                       clock_seconds() - worker->pass_start};
    frame_state_add_span(worker->cpu->frame, span);
}

static void trace_tile(Worker *worker, int tile) {
    const CpuBackend *cpu = worker->cpu;
    const Pass *pass = worker->pass;
    Scheduler *scheduler = &cpu->frame->scheduler;
    const TraceWork work = {tile_grid_rect(&scheduler->plan.tiles, tile), pass->first_sample,
                            pass->sample_count};
    if (worker->thread == 0 && pass->progress) {
        pass->progress(pass->context, frame_state_traced_share(cpu->frame));
    }
    const double start = clock_seconds();
    cpu_trace(compiled_scene_view(cpu->scene), &cpu->frame->job.trace, &cpu->film, work,
              &worker->counts);
    add_span(worker, STAGE_TRACE, tile, start);
    scheduler_tile_done(scheduler, tile);
}

static const Rgb *filter_patch(const Worker *worker, int patch, Rect area) {
    const CpuBackend *cpu = worker->cpu;
    const bool each_patch_has_one = cpu->finisher_count == cpu->frame->scheduler.patch_count;
    const Finisher *finisher = &cpu->finishers[each_patch_has_one ? patch : worker->thread];
    const DenoiseJob job = frame_state_denoise_job(cpu->frame, &cpu->film, area,
                                                   worker->pass->develop_spp, finisher->filtered);
    const double start = clock_seconds();
    cpu_filter_run(finisher->filter, &job);
    add_span(worker, STAGE_FILTER, patch, start);
    return finisher->filtered;
}

static void finish_patch(const Worker *worker, int patch) {
    const FrameState *frame = worker->cpu->frame;
    const Rect area = tile_grid_rect(&frame->scheduler.plan.patches, patch);
    const Rgb *filtered = frame->job.denoise ? filter_patch(worker, patch, area) : NULL;
    const DevelopTarget target =
        frame_state_target(frame, frame->images, worker->pass->develop_spp);
    const double start = clock_seconds();
    for (int i = 0; i < area.width * area.height; i++) {
        develop_pixel(&worker->cpu->film, &target, area, filtered, i);
    }
    add_span(worker, STAGE_DEVELOP, patch, start);
}

/* Patches go first: they take longest, so they should not be what is left at the end. */
static void work(Worker *worker) {
    Scheduler *scheduler = &worker->cpu->frame->scheduler;
    int tile = 0;
    int patch = 0;
    while (scheduler_take_tile(scheduler, &tile)) {
        trace_tile(worker, tile);
        while (scheduler_take_patch(scheduler, &patch)) {
            finish_patch(worker, patch);
        }
    }
    while (scheduler_await_patch(scheduler, &patch)) {
        finish_patch(worker, patch);
    }
}

static bool run_pass(void *device, const Pass *pass, Error *error) {
    (void)error;
    CpuBackend *cpu = device;
    FrameResult *result = &cpu->frame->result;
    const double start = clock_seconds();
#pragma omp parallel num_threads(result->schedule.threads)
    {
        Worker worker = {cpu, pass, omp_get_thread_num(), start, {0}};
        work(&worker);
#pragma omp atomic
        result->rays += worker.counts.rays;
#pragma omp atomic
        result->discarded_samples += worker.counts.discarded_samples;
    }
    return true;
}

static void copy_film(const Film *to, const Film *from) {
    const size_t pixels = rect_pixels(from->area);
    memcpy(to->light, from->light, pixels * sizeof(FilmLight));
    if (to->guides && from->guides) {
        memcpy(to->guides, from->guides, pixels * sizeof(FilmGuides));
    }
}

static bool read_film(void *device, const Film *host, Error *error) {
    (void)error;
    copy_film(host, &((CpuBackend *)device)->film);
    return true;
}

static bool write_film(void *device, const Film *host, Error *error) {
    (void)error;
    copy_film(&((CpuBackend *)device)->film, host);
    return true;
}

static void end_frame(void *device) {
    CpuBackend *cpu = device;
    for (int i = 0; i < cpu->finisher_count; i++) {
        cpu_filter_destroy(cpu->finishers[i].filter);
        free(cpu->finishers[i].filtered);
    }
    free(cpu->finishers);
    cpu_filter_bank_destroy(cpu->bank);
    free(cpu->film.light);
    *cpu = (CpuBackend){.scene = cpu->scene};
}

const BackendOperations *cpu_backend_operations(void) {
    static const BackendOperations operations = {load_scene, plan_frame, begin_frame, run_pass,
                                                 read_film,  write_film, end_frame,   free};
    return &operations;
}

void *cpu_backend_open(Error *error) {
    return memory_zeroed(1, sizeof(CpuBackend), error);
}

DeviceInfo cpu_backend_describe(void) {
    DeviceInfo info = {.kind = DEVICE_CPU,
                       .processors = omp_get_max_threads(),
                       .memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
    (void)snprintf(info.name, sizeof info.name, "CPU");
    return info;
}
