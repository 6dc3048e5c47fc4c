/* The files that a render writes. */
#include "render/render.h"

#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/output_file.h"
#include "image/image_file.h"
#include "render/reports.h"

static bool check_distinct(const char *const *paths, int count, Error *error) {
    for (int i = 0; i < count; i++) {
        for (int j = 0; paths[i] && j < i; j++) {
            if (paths[j] && strcmp(paths[i], paths[j]) == 0) {
                return error_at(error, ((Place){paths[i], 0}), "named for two different outputs");
            }
        }
    }
    return true;
}

bool render_check_outputs(const RenderOptions *options, Error *error) {
    const char *others[] = {options->stats, options->timeline, options->checkpoint, NULL};
    const int image_slot = COUNT_OF(others) - 1;
    bool has_exr = false;
    for (int i = 0; i < options->outputs.count; i++) {
        const char *path = others[image_slot] = options->outputs.paths[i];
        has_exr |= image_format_of(path) == IMAGE_FORMAT_EXR;
        if (!check_distinct(others, COUNT_OF(others), error) || !image_file_probe(path, error)) {
            return false;
        }
    }
    if (options->aov && !has_exr) {
        return error_set(error, STATUS_BAD_INPUT, "--aov needs an EXR output; add -o FILE.exr");
    }
    for (int i = 0; i < image_slot; i++) {
        if (others[i] && !output_file_probe(others[i], error)) {
            return false;
        }
    }
    return true;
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
        .layer_count = render->job.aov ? COUNT_OF(layers) : 0,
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
