#include "cli/render_command.h"

#include <limits.h>
#include <string.h>

#include "base/clock.h"
#include "base/path.h"
#include "cli/commands.h"
#include "client/stop_signal.h"

/* The scene's name, with .png in place of its suffix, or of both in "kitchen.pbrt.gz". */
static void name_default_output(const char *scene_path, char output[NAME_MAX + 1]) {
    const char *name = path_name(scene_path);
    const size_t length = strlen(name) - (path_has_suffix(name, ".gz") ? strlen(".gz") : 0);
    const char *dot = memrchr(name, '.', length);
    (void)snprintf(output, NAME_MAX + 1, "%.*s.png", (int)(dot ? (size_t)(dot - name) : length),
                   name);
}

static void warn_of_shortfalls(const Render *render) {
    const char *checkpoint = render->options.checkpoint;
    if (render->stopped != STOP_NONE) {
        fprintf(stderr, "warning: %s stopped the render at %u spp of %u%s%s\n",
                render->stopped == STOP_SIGNAL ? "a signal" : "the time limit", render->spp,
                render->job.spp, checkpoint ? "; the same command goes on from " : "",
                checkpoint ? checkpoint : "");
    }
    if (render->spp > render->job.spp) {
        fprintf(stderr, "%s: warning: it already holds %u spp, so the image has more than %u\n",
                checkpoint, render->spp, render->job.spp);
    }
}

static void print_summary(const Render *render) {
    const OutputPaths *outputs = &render->options.outputs;
    for (int i = 0; i < outputs->count; i++) {
        printf("%s%s", i > 0 ? ", " : "", outputs->paths[i]);
    }
    printf(": %dx%d, %u spp", render->job.crop.width, render->job.crop.height, render->spp);
    if (render->resumed_spp > 0) {
        printf(" (%u from the checkpoint)", render->resumed_spp);
    }
    printf(", on %s", render->device.name);
    if (render->cluster->size > 1) {
        printf(" (%d ranks)", render->cluster->size);
    }
    printf("; frame %.3f s, total %.3f s\n", render->seconds.frame,
           clock_seconds() - render->seconds.start);
}

static bool write_results(Render *render, Error *error) {
    if (!render_write(render, error)) {
        return false;
    }
    warn_of_shortfalls(render);
    if (!render->options.quiet) {
        print_summary(render);
    }
    return true;
}

bool render_command_run(const char *scene_path, RenderOptions options, const Cluster *cluster,
                        Error *error) {
    /* Static, and so never a leak: the system takes it all back faster than `render_close`. */
    static Render render;
    static char default_output[NAME_MAX + 1];
    if (options.outputs.count == 0) {
        name_default_output(scene_path, default_output);
        options.outputs = (OutputPaths){{default_output}, 1};
    }
    const bool is_leader = cluster->rank == 0;
    options.quiet |= !is_leader;
    if ((is_leader && !render_check_outputs(&options, error)) ||
        !render_open_in_cluster(&render, scene_path, &options, cluster, error)) {
        return false;
    }
    stop_signal_catch(); /* Until now there was nothing to lose. */
    return render_frame(&render, error) && (!is_leader || write_results(&render, error));
}

bool render_command_read_options(const CommandLine *line, RenderOptions *options, Error *error) {
    *options = (RenderOptions){.quiet = line->quiet};
    return command_line_apply(line, options, error);
}

static bool run(const CommandLine *line, Error *error) {
    RenderOptions options;
    return render_command_read_options(line, &options, error) &&
           render_command_run(line->operands[0], options, &cluster_of_one, error);
}

static const OptionGroup groups[] = {
    {&render_output_options, 0}, {&render_image_options, 0},    {&render_staging_options, 0},
    {&render_device_options, 0}, {&render_schedule_options, 0}, {&render_stopping_options, 0},
};

const Command render_command = {
    .name = "render",
    .operands = "SCENE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Render a scene to PNG, EXR or PFM.",
    .details =
        "SCENE is .pbrt, .pbrt.gz, .gltf, .glb, .obj, .fbx, .stl, .ply or .dae. An option "
        "overrides the scene's own value. Ctrl-C stops early and still writes a whole image.",
    .example = "tessera render scenes/cornell-box.pbrt --spp 256 -o out/box.png",
    .groups = groups,
    .group_count = COUNT_OF(groups),
    .run = run,
};
