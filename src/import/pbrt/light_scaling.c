/* The parts of `power` and `illuminance` that depend on a mesh or an image. */
#include "import/pbrt/actions.h"
#include "import/pbrt/meshes.h"

static float texel_luminance(const TextureImage *image, size_t x, size_t y) {
    const float *texel = (const float *)image->texels + 4 * (y * image->width + x);
    return rgb_luminance(rgb(texel[0], texel[1], texel[2]));
}

static double mean_luminance(const TextureImage *image) {
    double sum = 0;
    for (size_t y = 0; y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            sum += texel_luminance(image, x, y);
        }
    }
    return sum / image->width / image->height;
}

/* On a surface that faces +z, as pbrt works it out: it gives each texel 2 pi / n steradians, half
 * its true share, so a map ends up twice as bright as its `illuminance` says. */
static double map_illuminance(const TextureImage *image) {
    const double side = image->width;
    double sum = 0;
    for (size_t y = 0; y < image->height; y++) {
        for (size_t x = 0; x < image->width; x++) {
            const double radius =
                fabs((2 * (double)x + 1) / side - 1) + fabs((2 * (double)y + 1) / side - 1);
            sum += texel_luminance(image, x, y) * fmax(1 - radius * radius, 0);
        }
    }
    return sum * 2 * M_PI / (side * side);
}

/* `value` / `measure`, or 0 if that is no positive float. */
static float share_of(double value, double measure) {
    return measure > 0 && value / measure <= FLT_MAX ? (float)(value / measure) : 0.0f;
}

static void finish_sky(PbrtReader *reader, const PendingSky *sky) {
    LightSource *source = &reader->scene->sources.items[sky->source];
    const TextureImage *image = &reader->scene->images.items[source->image];
    if (image->width != image->height) {
        report_error(&reader->report, sky->place,
                     "%s is %dx%d, but pbrt's environment maps are square: convert it with "
                     "`imgtool makeequiarea`, or use it as the environment",
                     reader->image_requests.items[source->image].path, image->width, image->height);
    } else if (sky->illuminance > 0.0f) {
        source->strength = rgb_grey(
            share_of((double)source->strength.r * sky->illuminance, map_illuminance(image)));
    }
}

/* A copy of some triangles, with no vertex shared. It is empty on failure. */
static Mesh mesh_part(const Mesh *mesh, size_t first, uint32_t count, Error *error) {
    Mesh part = {.triangle_count = count, .vertex_count = 3 * count};
    part.indices = memory_zeroed(part.vertex_count, sizeof *part.indices, error);
    part.positions = memory_zeroed(part.vertex_count, sizeof *part.positions, error);
    part.uvs = memory_zeroed(part.vertex_count, sizeof *part.uvs, error);
    part.normals = mesh->normals ? memory_zeroed(part.vertex_count, sizeof(Vec3), error) : NULL;
    if (!part.indices || !part.positions || !part.uvs || (mesh->normals && !part.normals)) {
        mesh_free(&part);
    }
    for (uint32_t i = 0; i < part.vertex_count; i++) {
        const uint32_t vertex = mesh->indices[3 * first + i];
        part.indices[i] = i;
        part.positions[i] = mesh->positions[vertex];
        part.uvs[i] = mesh->uvs[vertex];
        if (mesh->normals) {
            part.normals[i] = mesh->normals[vertex];
        }
    }
    return part;
}

static double part_area(const Mesh *part, const Affine *transform) {
    double area = 0;
    for (size_t i = 0; i < part->vertex_count; i += 3) {
        const Vec3 *p = &part->positions[i];
        area += 0.5 * vec3_length(vec3_cross(affine_vector(transform, vec3_sub(p[1], p[0])),
                                             affine_vector(transform, vec3_sub(p[2], p[0]))));
    }
    return area;
}

/* A shape like `whole` from some of its triangles. If they are one patch, they share one power. */
static Shape shape_part(PbrtReader *reader, Shape whole, size_t first, uint32_t count,
                        bool is_patch) {
    const Mesh part =
        mesh_part(&reader->scene->meshes.items[whole.mesh], first, count, &reader->report.cause);
    report_check(&reader->report, (Place){0}, part.indices != NULL);
    if (is_patch) {
        Emission *emission = &whole.emission;
        const double area = part_area(&part, &whole.transform) * (emission->two_sided ? 2 : 1);
        emission->radiance.value =
            rgb_scale(emission->radiance.value, share_of(emission->power, M_PI * area));
        emission->power = 0.0f;
    }
    whole.mesh = mesh_add(reader, part, (MeshDraft){0});
    return whole;
}

/* pbrt gives the whole power to each patch, where a scene gives it to each triangle. */
static void split_patches(PbrtReader *reader, uint32_t index, Place place) {
    Scene *scene = reader->scene;
    const Shape whole = scene->shapes.items[index];
    const PatchLayout patches = reader->mesh_drafts.items[whole.mesh].layout;
    const uint32_t total = scene->meshes.items[whole.mesh].triangle_count;
    const uint32_t plain = total - patches.count * patches.triangles_each;
    if (patches.count == 0 || !triangles_count(reader, place, total)) {
        return;
    }
    for (uint32_t first = 0; first < total && !reader->report.failed;) {
        const uint32_t count = first < plain ? plain : patches.triangles_each;
        const Shape part = shape_part(reader, whole, first, count, first >= plain);
        if (first == 0) {
            scene->shapes.items[index] = part;
        } else {
            report_push(&reader->report, place, &scene->shapes, part);
        }
        first += count;
    }
}

static void finish_shape(PbrtReader *reader, const PoweredShape *powered) {
    Shape *shape = &reader->scene->shapes.items[powered->shape];
    if (powered->image != NO_INDEX) {
        const double mean = mean_luminance(&reader->scene->images.items[powered->image]);
        shape->emission.power = share_of(shape->emission.power, mean);
    }
    if (shape->mesh != NO_INDEX) {
        split_patches(reader, powered->shape, powered->place);
    }
}

void lights_scale(PbrtReader *reader) {
    for (size_t i = 0; i < reader->pending_skies.count; i++) {
        finish_sky(reader, &reader->pending_skies.items[i]);
    }
    for (size_t i = 0; i < reader->powered_shapes.count && !reader->report.failed; i++) {
        finish_shape(reader, &reader->powered_shapes.items[i]);
    }
}
