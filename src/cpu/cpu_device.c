/* Each thread takes the next tile, or a patch that is ready, until the pass is done. */
#include "cpu/cpu_device.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fair_lock.h"
#include "base/parallel.h"
#include "cpu/filter.h"
#include "cpu/lesson.h"
#include "cpu/trace.h"
#include "device/frame_state.h"
#include "device/schedule.h"

enum {
    CLEARED_PER_TASK = 1 << 22,
};

/* What one thread needs to filter a patch. */
typedef struct PatchFilter {
    CpuFilter *filter;
    Rgb *filtered;
} PatchFilter;

/* Filters are made as frames need more, and then kept. */
typedef struct FilterSet {
    CpuFilterBank *bank;
    ARRAY(PatchFilter) filters;
} FilterSet;

typedef struct CpuDevice {
    Device device;
    FairLock turn; /* One pass fills every core, so frames take turns. It guards `set`. */
    FilterSet set;
} CpuDevice;

typedef struct CpuPass {
    FrameState *frame;
    const Pass *pass;
    const FilterSet *set;
} CpuPass;

static bool allocate(Device *device, Buffer *buffer, const char *purpose, Error *error) {
    (void)device;
    buffer->bytes = memory_map(buffer->capacity, purpose, error);
    return buffer->bytes != NULL;
}

static void release(Device *device, Buffer buffer) {
    (void)device;
    (void)munmap(buffer.bytes, buffer.capacity);
}

static bool copy(Device *device, void *to, const void *from, size_t size, Error *error) {
    (void)device, (void)error;
    memcpy(to, from, size);
    return true;
}

static void patch_filter_free(PatchFilter filter) {
    cpu_filter_destroy(filter.filter);
    free(filter.filtered);
}

static bool filter_set_grow(FilterSet *set, size_t count, Error *error) {
    const int side = SCHEDULE_CPU_PATCH;
    set->bank = set->bank ? set->bank : cpu_filter_bank_create(side, error);
    while (set->bank && set->filters.count < count) {
        const PatchFilter filter = {
            cpu_filter_create(set->bank, error),
            memory_aligned((size_t)side * side, DENOISE_OUTPUT_BYTES, error)};
        if (!filter.filter || !filter.filtered || !array_push(&set->filters, filter, error)) {
            patch_filter_free(filter);
            return false;
        }
    }
    return set->bank != NULL;
}

/* One for each thread or for each patch, whichever are fewer. */
static int filters_needed(const FrameState *frame) {
    return MIN(frame->schedule.threads, tile_grid_count(&frame->plan.patches));
}

static bool begin_frame(FrameState *frame, Error *error) {
    CpuDevice *cpu = (CpuDevice *)frame->device;
    frame->schedule = schedule_for_cpu(&frame->job, frame->schedule, cpu->device.info.processors);
    frame->plan = schedule_cpu_plan(&frame->job, &frame->schedule);
    if (!frame->job.denoise) {
        return true;
    }
    frame->work_bytes = cpu_filter_bytes(SCHEDULE_CPU_PATCH, filters_needed(frame));
    fair_lock_take(&cpu->turn);
    const bool made = filter_set_grow(&cpu->set, filters_needed(frame), error);
    fair_lock_release(&cpu->turn);
    return made;
}

static void add_span(FrameState *frame, TesseraStage stage, int thread, int tile, double start) {
    frame_state_add_span(frame, (TesseraSpan){stage, thread, tile, start - frame->pass_start,
                                              clock_seconds() - frame->pass_start});
}

static void trace_tile(const CpuPass *run, int thread, int tile, TraceCounts *counts) {
    FrameState *frame = run->frame;
    const Pass *pass = run->pass;
    const TraceWork work = {tile_grid_rect(&frame->plan.tiles, tile), pass->first_sample,
                            pass->sample_count};
    if (thread == 0 && pass->progress) {
        pass->progress(pass->context, frame_state_traced_share(frame));
    }
    const double start = clock_seconds();
    const RunList *list = &frame->run_list;
    if (list->is_in_use) {
        for (size_t i = list->tile_starts[tile]; i < list->tile_starts[tile + 1]; i++) {
            cpu_trace(&frame->scene, &frame->settings, &frame->film, list->runs[i].work, counts);
        }
    } else {
        cpu_trace(&frame->scene, &frame->settings, &frame->film, work, counts);
    }
    add_span(frame, TESSERA_STAGE_TRACE, thread, tile, start);
    scheduler_tile_done(&frame->scheduler, tile);
}

static DevelopPatch filter_patch(const CpuPass *run, int thread, int number) {
    FrameState *frame = run->frame;
    if (!frame->job.denoise) {
        return frame_state_patch(frame, number, NULL);
    }
    const bool each_patch_has_one = filters_needed(frame) == frame->scheduler.patch_count;
    const PatchFilter *own = &run->set->filters.items[each_patch_has_one ? number : thread];
    const DevelopPatch patch = frame_state_patch(frame, number, own->filtered);
    if (patch.filtered_area.width > 0) {
        const DenoiseJob job = frame_state_denoise_job(frame, &patch, run->pass->develop_spp);
        const double start = clock_seconds();
        cpu_filter_run(own->filter, &job);
        add_span(frame, TESSERA_STAGE_FILTER, thread, number, start);
    }
    return patch;
}

static void finish_patch(const CpuPass *run, int thread, int number) {
    FrameState *frame = run->frame;
    const DevelopPatch patch = filter_patch(run, thread, number);
    const DevelopTarget target = frame_state_target(frame, run->pass->develop_spp);
    const double start = clock_seconds();
    bool shows_scene = false;
    for (int y = patch.area.y; y < patch.area.y + patch.area.height; y++) {
        for (int x = patch.area.x; x < patch.area.x + patch.area.width; x++) {
            shows_scene |= develop_pixel(&frame->film, &target, &patch, x, y);
        }
    }
    __atomic_fetch_or(target.shows_scene, shows_scene, __ATOMIC_RELAXED);
    if (frame_state_has_surface_layers(frame)) {
        cpu_develop_first_surfaces(&frame->scene, &frame->settings, &target, patch.area);
    }
    add_span(frame, TESSERA_STAGE_DEVELOP, thread, number, start);
}

static void add_counts(const FrameState *frame, TraceCounts counts) {
    TraceCounts *total = &frame->device_tally->counts;
    __atomic_fetch_add(&total->rays, counts.rays, __ATOMIC_RELAXED);
    __atomic_fetch_add(&total->discarded_samples, counts.discarded_samples, __ATOMIC_RELAXED);
}

/* Patches go first: they take longest, so they should not be what is left at the end. */
static void work(void *context, size_t thread) {
    const CpuPass *run = context;
    Scheduler *scheduler = &run->frame->scheduler;
    TraceCounts counts = {0};
    int tile = 0;
    int patch = 0;
    while (scheduler_take_tile(scheduler, &tile)) {
        trace_tile(run, (int)thread, tile, &counts);
        while (scheduler_take_patch(scheduler, &patch)) {
            finish_patch(run, (int)thread, patch);
        }
    }
    while (scheduler_await_patch(scheduler, &patch)) {
        finish_patch(run, (int)thread, patch);
    }
    add_counts(run->frame, counts);
}

static void clear_bytes(void *start, size_t first, size_t end) {
    memset((char *)start + first, 0, end - first);
}

static void draw_background(void *context, size_t thread) {
    const FrameState *frame = context;
    const Rect area = frame->film.area;
    TraceCounts counts = {0};
    for (int row = (int)thread; row < area.height; row += frame->schedule.threads) {
        cpu_draw_background(&frame->scene, &frame->settings, &frame->film, &frame->background,
                            area.y + row, &counts);
    }
    add_counts(frame, counts);
}

static bool run_pass(FrameState *frame, const Pass *pass, Error *error) {
    (void)error;
    CpuDevice *cpu = (CpuDevice *)frame->device;
    fair_lock_take(&cpu->turn);
    parallel_ranges(frame->clear_end - frame->clear_start, CLEARED_PER_TASK, clear_bytes,
                    (char *)frame->film_memory.bytes + frame->clear_start);
    if (frame_state_skips_pixels(frame)) {
        parallel_for(frame->schedule.threads, draw_background, frame);
    }
    parallel_for(frame->schedule.threads, work, &(CpuPass){frame, pass, &cpu->set});
    fair_lock_release(&cpu->turn);
    return true;
}

static bool run_lesson(FrameState *frame, const LessonPlan *plan, const TraceSettings *settings,
                       Error *error) {
    (void)error;
    CpuDevice *cpu = (CpuDevice *)frame->device;
    fair_lock_take(&cpu->turn);
    cpu_run_lesson(&frame->scene, settings, plan);
    fair_lock_release(&cpu->turn);
    return true;
}

static void end_frame(FrameState *frame) {
    (void)frame;
}

static void close_device(Device *device) {
    CpuDevice *cpu = (CpuDevice *)device;
    for (size_t i = 0; i < cpu->set.filters.count; i++) {
        patch_filter_free(cpu->set.filters.items[i]);
    }
    array_free(&cpu->set.filters);
    cpu_filter_bank_destroy(cpu->set.bank);
}

Device *cpu_device_open(int threads, Error *error) {
    static const DeviceOperations operations = {allocate, release,    copy,      begin_frame,
                                                run_pass, run_lesson, end_frame, close_device};
    CpuDevice *cpu = memory_zeroed(1, sizeof *cpu, error);
    if (!cpu) {
        return NULL;
    }
    device_init(&cpu->device, &operations);
    cpu->device.info = cpu_device_describe(threads);
    cpu->turn = fair_lock_make();
    return &cpu->device;
}

TesseraDeviceInfo cpu_device_describe(int threads) {
    return (TesseraDeviceInfo){.kind = TESSERA_DEVICE_CPU,
                               .name = "CPU",
                               .processors = threads,
                               .memory_bytes =
                                   (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
}
