/* Gives goniometric and projection lights their images. Until then, and for good if the image
 * cannot be had, they are a plain point light and a white spot. */
#include <sys/param.h>

#include "import/import.h"
#include "import/pbrt/actions.h"
#include "kernel/texture/texture_image.h"

#define CONE_MARGIN 1e-5f /* In the cosine, so that rounding cuts no corner off a slide. */

/* Light is never negative, but a colour outside sRGB's gamut may be. */
static void texels_clip(TextureImage *image) {
    float *values = (float *)image->texels;
    for (size_t i = 0; i < (size_t)4 * image->width * image->height; i++) {
        values[i] = max_float(values[i], 0.0f);
    }
}

/* Sets the index of the path's image, or leaves it NO_INDEX. */
static void beam_image_load(PbrtReader *reader, Name *path) {
    Report *report = &reader->report;
    Scene *scene = reader->scene;
    TextureFile file = {0};
    Error error;
    if (!import_texture(reader->files.inputs, path->text, &file, &error) ||
        !texture_file_linearize(&file, &error)) {
        if (error.status == STATUS_BAD_INPUT) {
            report_warning(report, path->place, "%s: the light does without this image",
                           error.message);
        } else {
            report->cause = error;
            report_cause(report, path->place);
        }
    } else if (report_check(report, (Place){0},
                            import_texture_warn(report->warnings, path->place, path->text,
                                                file.non_finite_count, &report->cause)) &&
               report_push(report, path->place, &scene->images, file.image)) {
        texels_clip(&file.image);
        path->index = (uint32_t)scene->images.count - 1;
        return;
    }
    free((void *)file.image.texels);
}

/* Half of a slide's width and height, at a distance of 1. */
static Vec2 slide_reach(const TextureImage *image, float fov) {
    const float unit = tanf(fov * (PI / 360.0f)) / (float)MIN(image->width, image->height);
    return vec2(unit * (float)image->width, unit * (float)image->height);
}

typedef struct BeamSums {
    uint32_t image;
    float fov;
    double mean;  /* Of the texels. */
    double power; /* At a strength of 1. */
} BeamSums;

static BeamSums beam_sums(const Scene *scene, uint32_t index, float fov) {
    const TextureImage *image = &scene->images.items[index];
    const Vec2 reach = slide_reach(image, fov);
    const double count = (double)image->width * image->height;
    BeamSums sums = {index, fov, 0, 0};
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            const Rgb texel = image_texel(image, x, y);
            const double s = reach.x * ((2.0 * x + 1) / image->width - 1);
            const double t = reach.y * ((2.0 * y + 1) / image->height - 1);
            const double distance2 = 1 + s * s + t * t;
            sums.mean += rgb_mean(texel) / count;
            sums.power += rgb_luminance(texel) / (distance2 * sqrt(distance2));
        }
    }
    sums.power = fov > 0 ? sums.power * 4 * reach.x * reach.y / count : 4 * M_PI * sums.mean;
    return sums;
}

/* Widens the spot to the slide's corners. Returns the map from the light's space to the slide. */
static Matrix slide_fit(LightSource *source, Vec2 reach) {
    float least = 1.0f;
    for (int i = 0; i < 4; i++) {
        const Vec3 corner = vec3(i & 1 ? reach.x : -reach.x, i & 2 ? reach.y : -reach.y, 1.0f);
        const Vec3 way = vec3_normalize(affine_vector(&source->to_world, corner));
        least = min_float(vec3_dot(way, source->direction) - CONE_MARGIN, least);
    }
    source->kind = least > 0.0f ? SOURCE_SPOT : SOURCE_POINT;
    source->cos_inner = source->cos_outer = least;
    return (Matrix){{{0.5 / reach.x, 0, 0.5, 0}, {0, -0.5 / reach.y, 0.5, 0}, {0, 0, 1, 0}}};
}

/* The map is scaled to a mean of 1, so that the light's strength says how much it matters. */
static void beam_finish(PbrtReader *reader, const PendingBeam *beam, const BeamSums *sums) {
    Scene *scene = reader->scene;
    LightSource *source = &scene->sources.items[beam->source];
    const bool is_slide = beam->fov > 0.0f;
    const Matrix swap_y_and_z = {{{1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}}};
    const Matrix to_map =
        is_slide ? slide_fit(source, slide_reach(&scene->images.items[sums->image], beam->fov))
                 : swap_y_and_z;
    const bool is_lit = sums->mean >= FLT_MIN;
    const double gain =
        !is_lit ? 0 : sums->mean * (beam->power > 0 ? beam->power / sums->power : 1);
    const Texture map = {.kind = TEXTURE_IMAGE,
                         .mapping = is_slide ? MAPPING_PERSPECTIVE : MAPPING_EQUAL_AREA,
                         .to_texture = matrix_to_affine(matrix_multiply(to_map, beam->to_light)),
                         .lookup = {.image = sums->image,
                                    .channel = is_slide ? CHANNEL_RGB : CHANNEL_MEAN,
                                    .scale = is_lit ? (float)(1 / sums->mean) : 0.0f},
                         .a = input_float(0.0f),
                         .b = input_float(0.0f),
                         .amount = input_float(0.0f)};
    source->strength = rgb_scale(beam->strength, (float)gain);
    source->has_beam_map = true;
    source->beam_map = (uint32_t)scene->textures.count;
    report_push(&reader->report, beam->place, &scene->textures, map);
    if (!isfinite(rgb_mean(source->strength))) {
        report_error(&reader->report, beam->place, "the strength of this light is not finite");
    }
}

void beam_maps_make(PbrtReader *reader) {
    Name *paths = reader->beam_paths.list.items;
    for (size_t i = 0; i < reader->beam_paths.list.count && !reader->report.failed; i++) {
        beam_image_load(reader, &paths[i]);
    }
    BeamSums sums = {.image = NO_INDEX}; /* Lamps of one kind tend to come together. */
    for (size_t i = 0; i < reader->pending_beams.count && !reader->report.failed; i++) {
        const PendingBeam *beam = &reader->pending_beams.items[i];
        const Name *path = &paths[beam->path];
        if (path->index == NO_INDEX) {
            continue;
        }
        const TextureImage *image = &reader->scene->images.items[path->index];
        if (beam->fov == 0.0f && image->width != image->height) {
            report_warning(&reader->report, beam->place,
                           "%s is %dx%d, but an equal-area map is square: using a point light",
                           path->text, image->width, image->height);
            continue;
        }
        if (sums.image != path->index || sums.fov != beam->fov) {
            sums = beam_sums(reader->scene, path->index, beam->fov);
        }
        beam_finish(reader, beam, &sums);
    }
}
