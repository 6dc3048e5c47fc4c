/* The files that a render writes. */
#include "render/render.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/output_file.h"
#include "base/same_file.h"
#include "image/image_file.h"
#include "render/reports.h"

static bool check_unlike_earlier(const OutputPaths *written, int index, Error *error) {
    const char *path = written->paths[index];
    for (int i = 0; i < index; i++) {
        if (strcmp(path, written->paths[i]) == 0 || same_file(path, written->paths[i])) {
            return error_at(error, ((Place){path, 0}), "is named for two outputs");
        }
    }
    return true;
}

bool render_check_outputs(const RenderOptions *options, Error *error) {
    const OutputPaths written = render_options_written_paths(options);
    bool has_exr = false;
    for (int i = 0; i < written.count; i++) {
        const char *path = written.paths[i];
        const bool is_image = i < options->outputs.count;
        has_exr |= is_image && image_format_of(path) == IMAGE_FORMAT_EXR;
        if (!check_unlike_earlier(&written, i, error) ||
            !(is_image ? image_file_probe(path, error) : output_file_probe(path, error))) {
            return false;
        }
    }
    return has_exr || !options->aov ||
           error_set(error, STATUS_BAD_INPUT, "--aov needs an EXR output; add -o FILE.exr");
}

static bool write_images(const Render *render, Error *error) {
    const FrameResult *frame = render->frame;
    const ImageLayer layers[] = {
        {"raw", "RGB", &frame->raw},           {"albedo", "RGB", &frame->albedo},
        {"normal", "XYZ", &frame->normal},     {"depth", "Z", &frame->depth},
        {"variance", "RGB", &frame->variance},
    };
    const ImageExtras extras = {
        .display = render->display,
        .layers = layers,
        .layer_count = render->job.layers ? COUNT_OF(layers) : 0,
    };
    for (int i = 0; i < render->options.outputs.count; i++) {
        if (!image_file_write(render->options.outputs.paths[i], &frame->colour, &extras, error)) {
            return false;
        }
    }
    return true;
}

bool render_write(Render *render, Error *error) {
    const RenderOptions *options = &render->options;
    const double start = clock_seconds();
    if (!write_images(render, error) ||
        (options->timeline &&
         !json_file_write(options->timeline, report_timeline(render), error))) {
        return false;
    }
    render->seconds.write = clock_seconds() - start;
    return !options->stats || json_file_write(options->stats, report_stats(render), error);
}
