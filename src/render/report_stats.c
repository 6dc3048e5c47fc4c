#include "render/reports.h"

#include <sys/resource.h>

#include "base/clock.h"

enum {
    STATS_FORMAT = 1,
    KIBIBYTE = 1024
};

json_t *report_schedule(const FrameResult *frame) {
    static const char *const launches[] = {"single", "threads", "device"};
    const Schedule *schedule = &frame->schedule;
    json_t *root = json_object();
    json_put(&root, "tile", json_pack("[i,i]", schedule->tile_width, schedule->tile_height));
    json_put(&root, "tiles", json_integer(frame->tiles));
    json_put(&root, "streams", json_integer(schedule->streams));
    json_put(&root, "block", json_integer(schedule->block));
    json_put(&root, "threads", json_integer(schedule->threads));
    json_put(&root, "launch", json_string(launches[schedule->launch]));
    json_put(&root, "overlap", json_string(schedule->no_overlap ? "off" : "on"));
    json_put(&root, "filter_priority",
             json_string(schedule->high_filter_priority ? "high" : "same"));
    return root;
}

static json_t *seconds_json(const Render *render) {
    json_t *root = json_object();
    json_put(&root, "load", json_real(render->loaded.load_seconds));
    json_put(&root, "bvh", json_real(render->loaded.compile_seconds));
    json_put(&root, "prepass", json_real(render->seconds.prepass));
    json_put(&root, "device_wait", json_real(render->seconds.device_wait));
    json_put(&root, "upload", json_real(render->seconds.upload));
    json_put(&root, "allocate", json_real(render->seconds.allocate));
    json_put(&root, "frame", json_real(render->seconds.frame));
    json_put(&root, "write", json_real(render->seconds.write));
    json_put(&root, "total", json_real(clock_seconds() - render->seconds.start));
    return root;
}

static json_t *peak_host_bytes(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? json_integer(usage.ru_maxrss * KIBIBYTE)
                                               : json_null();
}

static void put_image(json_t **root, const Render *render) {
    const FrameJob *job = &render->job;
    const Rect crop = job->crop;
    json_put(root, "width", json_integer(crop.width));
    json_put(root, "height", json_integer(crop.height));
    json_put(root, "resolution", json_pack("[i,i]", job->width, job->height));
    json_put(root, "crop", json_pack("[i,i,i,i]", crop.x, crop.y, crop.width, crop.height));
    json_put(root, "max_depth", json_integer(job->trace.max_depth));
    json_put(root, "seed", json_integer(job->trace.seed));
    json_put(root, "sampler",
             json_string(job->trace.sampler == SAMPLER_SOBOL ? "sobol" : "independent"));
    json_put(root, "denoise", json_string(job->denoise ? "fft" : "off"));
    json_put(root, "exposure", json_figure(render->display.exposure));
}

static void put_work(json_t **root, const Render *render) {
    json_put(root, "spp", json_integer(render->spp));
    json_put(root, "requested_spp", json_integer(render->job.spp));
    json_put(root, "resumed_spp", json_integer(render->resumed_spp));
    json_put(root, "stopped_by",
             render->stopped == STOP_NONE
                 ? json_null()
                 : json_string(render->stopped == STOP_SIGNAL ? "signal" : "time-limit"));
    json_put(root, "passes", json_integer(render->passes));
    json_put(root, "rays", json_integer((json_int_t)render->rays));
    json_put(root, "discarded_samples", json_integer((json_int_t)render->discarded_samples));
}

json_t *report_stats(const Render *render) {
    const SceneSummary scene = compiled_scene_summary(render->loaded.compiled);
    json_t *root = json_object();
    json_put(&root, "format", json_integer(STATS_FORMAT));
    json_put(&root, "scene", json_text(render->loaded.path));
    json_put(&root, "triangles", json_integer((json_int_t)scene.triangles));
    json_put(&root, "device", json_text(render->device.name));
    json_put(&root, "ranks", json_integer(render->cluster->size));
    put_image(&root, render);
    put_work(&root, render);
    json_put(&root, "peak_device_bytes",
             json_integer((json_int_t)render->frame->peak_device_bytes));
    json_put(&root, "peak_host_bytes", peak_host_bytes());
    json_put(&root, "schedule", report_schedule(render->frame));
    json_put(&root, "seconds", seconds_json(render));
    return root;
}
