#include "staging/survey.h"

#include <sys/param.h>

#include "math/matrix.h"

/* A room's inward walls hold at least this share of its bounds, and leave this much open. */
#define ROOM_LEAST_VOLUME 0.4
#define ROOM_LEAST_OPENING 0.05f

enum {
    RUN_POINTS = 256,
    BOX_CORNERS = 8,
    SHUTTER_STEPS = 16, /* In which what moves is measured. */
};

static bool image_is_clear(const TextureImage *image) {
    if (image->format != TEXEL_RGBA8 && image->format != TEXEL_RGBA_FLOAT) {
        return false;
    }
    const uint8_t *bytes = image->texels;
    const float *floats = image->texels;
    for (size_t i = 3; i < 4 * (size_t)image->width * image->height; i += 4) {
        if (image->format == TEXEL_RGBA8 ? bytes[i] > 0 : floats[i] > 0.0f) {
            return false;
        }
    }
    return true;
}

/* Finds the shapes that no ray can hit. It looks through each image at most once. */
typedef struct Sieve {
    const Scene *scene;
    bool keeps_all;
    enum {
        IMAGE_UNSEEN,
        IMAGE_CLEAR,
        IMAGE_SHOWS
    } * images;
} Sieve;

static bool sieve_open(const Scene *scene, bool keeps_all, Sieve *sieve, Error *error) {
    *sieve =
        (Sieve){scene, keeps_all, memory_zeroed(scene->images.count, sizeof *sieve->images, error)};
    return sieve->images != NULL;
}

static bool texture_is_clear(Sieve *sieve, const Texture *texture) {
    const ImageLookup *lookup = &texture->lookup;
    if (texture->kind != TEXTURE_IMAGE || lookup->channel != CHANNEL_ALPHA || lookup->invert) {
        return false;
    }
    if (sieve->images[lookup->image] == IMAGE_UNSEEN) {
        const bool is_clear = image_is_clear(&sieve->scene->images.items[lookup->image]);
        sieve->images[lookup->image] = is_clear ? IMAGE_CLEAR : IMAGE_SHOWS;
    }
    return sieve->images[lookup->image] == IMAGE_CLEAR;
}

static bool vertices_are_clear(const Mesh *mesh) {
    for (size_t i = 0; mesh->colours && i < mesh->vertex_count; i++) {
        if (mesh->colours[i].alpha > 0.0f) {
            return false;
        }
    }
    return mesh->colours != NULL;
}

static bool shape_is_clear(Sieve *sieve, const Shape *shape) {
    const Scene *scene = sieve->scene;
    const Input *alpha = &shape->alpha;
    return alpha->value.r <= 0.0f || alpha->value.r < shape->alpha_cutoff ||
           (alpha->texture != NO_INDEX &&
            texture_is_clear(sieve, &scene->textures.items[alpha->texture])) ||
           (shape->vertex_alpha && shape->mesh != NO_INDEX &&
            vertices_are_clear(&scene->meshes.items[shape->mesh]));
}

static bool sieve_keeps(Sieve *sieve, const Shape *shape) {
    return sieve->keeps_all || !shape_is_clear(sieve, shape);
}

typedef struct Sums {
    double area, volume, lamp_power;
    double facing[3];
} Sums;

static void sums_add_shape(Sums *sums, const Mesh *mesh, const Shape *shape, Vec3 centre,
                           float radius) {
    const bool inverted = (affine_determinant(&shape->transform) < 0.0f) != shape->reversed;
    const Input *emitted = &shape->emission.radiance;
    const float lamp = emitted->texture == NO_INDEX ? rgb_luminance(emitted->value) : 0.0f;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            const Vec3 p =
                affine_point(&shape->transform, mesh->positions[mesh->indices[3 * i + k]]);
            corners[k] = vec3_scale(vec3_sub(p, centre), 1.0f / radius);
        }
        const Vec3 normal = vec3_scale(
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])),
            inverted ? -0.5f : 0.5f);
        const float area = vec3_length(normal);
        sums->area += area;
        sums->lamp_power += area * lamp;
        sums->volume += vec3_dot(normal, corners[0]) / 3.0f;
        for (int axis = 0; axis < 3; axis++) {
            sums->facing[axis] += vec3_at(normal, axis);
        }
    }
}

/* In units of the radius. Instances are left out: they are furniture, not walls. */
static Sums sums_of_scene(Sieve *sieve, Vec3 centre, float radius) {
    const Scene *scene = sieve->scene;
    Sums sums = {0};
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        if (shape->object == NO_INDEX && shape->mesh != NO_INDEX && sieve_keeps(sieve, shape)) {
            sums_add_shape(&sums, &scene->meshes.items[shape->mesh], shape, centre, radius);
        }
    }
    return sums;
}

bool survey_make(const Scene *scene, bool counts_clear, Bounds bounds, Survey *survey,
                 Error *error) {
    *survey = (Survey){0};
    if (!bounds_is_empty(bounds)) {
        survey->bounds = bounds;
    }
    const Vec3 size = bounds_size(survey->bounds);
    const float radius = 0.5f * vec3_length(size);
    if (!isfinite(radius)) {
        return error_set(error, STATUS_BAD_INPUT, "the scene is too large for single precision");
    }
    survey->radius = isnormal(radius) ? radius : 1.0f;

    Sieve sieve;
    if (!sieve_open(scene, counts_clear, &sieve, error)) {
        return false;
    }
    const Sums sums = sums_of_scene(&sieve, bounds_centre(survey->bounds), survey->radius);
    free(sieve.images);
    const Bounds box = {.high = vec3_scale(size, 1.0f / survey->radius)};
    if (sums.area > 0) {
        survey->facing =
            vec3((float)(sums.facing[0] / sums.area), (float)(sums.facing[1] / sums.area),
                 (float)(sums.facing[2] / sums.area));
        survey->own_light = (float)sums.lamp_power / (2.0f * bounds_half_area(box));
        const double volume = box.high.x * box.high.y * box.high.z;
        survey->is_room = volume > 0 && -sums.volume > ROOM_LEAST_VOLUME * volume &&
                          vec3_length(survey->facing) > ROOM_LEAST_OPENING;
    }
    return true;
}

static void box_corners(Bounds box, const Affine *to_world, Vec3 corners[BOX_CORNERS]) {
    for (int i = 0; i < BOX_CORNERS; i++) {
        corners[i] = affine_point(to_world, vec3(i & 1 ? box.high.x : box.low.x,
                                                 i & 2 ? box.high.y : box.low.y,
                                                 i & 4 ? box.high.z : box.low.z));
    }
}

/* `transform` stands in for the shape's own. */
static void gauge_shape(const Gauge *gauge, const Scene *scene, const Shape *shape,
                        const Affine *transform) {
    Vec3 run[RUN_POINTS];
    if (shape->mesh == NO_INDEX) {
        const Affine identity = affine_identity();
        Shape placed = *shape;
        placed.transform = *transform;
        box_corners(shape_bounds(scene, &placed), &identity, run);
        gauge->take(gauge->state, run, BOX_CORNERS);
        return;
    }
    const Mesh *mesh = &scene->meshes.items[shape->mesh];
    const size_t total = 3 * (size_t)mesh->triangle_count;
    for (size_t first = 0; first < total; first += RUN_POINTS) {
        const size_t count = MIN(total - first, (size_t)RUN_POINTS);
        for (size_t i = 0; i < count; i++) {
            run[i] = affine_point(transform, mesh->positions[mesh->indices[first + i]]);
        }
        gauge->take(gauge->state, run, count);
    }
}

/* An object's shapes are a list through `next_shapes`. */
typedef struct ObjectOutline {
    Bounds bounds;
    uint32_t first_shape;
} ObjectOutline;

static void gauge_instance(const Gauge *gauge, const Scene *scene, const Instance *instance,
                           const ObjectOutline *object, const uint32_t *next_shapes) {
    if (bounds_is_empty(object->bounds)) {
        return;
    }
    Vec3 corners[BOX_CORNERS];
    box_corners(object->bounds, &instance->to_world, corners);
    if (!gauge->could_change) {
        gauge->take(gauge->state, corners, BOX_CORNERS);
    } else if (gauge->could_change(gauge->state, corners)) {
        for (uint32_t i = object->first_shape; i != NO_INDEX; i = next_shapes[i]) {
            const Shape *shape = &scene->shapes.items[i];
            const Affine placed = matrix_to_affine(matrix_multiply(
                matrix_from_affine(&instance->to_world), matrix_from_affine(&shape->transform)));
            gauge_shape(gauge, scene, shape, &placed);
        }
    }
}

bool gauge_run(const Gauge *gauge, const Scene *scene, bool counts_clear, Error *error) {
    ObjectOutline *objects = memory_zeroed(scene->object_count, sizeof *objects, error);
    uint32_t *next_shapes = memory_zeroed(scene->shapes.count, sizeof *next_shapes, error);
    Sieve sieve;
    if (!objects || !next_shapes || !sieve_open(scene, counts_clear, &sieve, error)) {
        free(objects);
        free(next_shapes);
        return false;
    }
    for (uint32_t i = 0; i < scene->object_count; i++) {
        objects[i] = (ObjectOutline){bounds_empty(), NO_INDEX};
    }
    for (uint32_t i = 0; i < scene->shapes.count; i++) {
        const Shape *shape = &scene->shapes.items[i];
        if (!sieve_keeps(&sieve, shape)) {
            continue;
        }
        if (shape->object == NO_INDEX) {
            gauge_shape(gauge, scene, shape, &shape->transform);
        } else {
            ObjectOutline *object = &objects[shape->object];
            next_shapes[i] = object->first_shape;
            *object = (ObjectOutline){bounds_union(object->bounds, shape_bounds(scene, shape)), i};
        }
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        Instance instance = scene->instances.items[i];
        for (int step = 0; step <= (instance.motion != 0 ? SHUTTER_STEPS : 0); step++) {
            if (instance.motion != 0) {
                instance.to_world = motion_at(&scene->motions.items[instance.motion - 1],
                                              (float)step / SHUTTER_STEPS);
            }
            gauge_instance(gauge, scene, &instance, &objects[instance.object], next_shapes);
        }
    }
    free(objects);
    free(next_shapes);
    free(sieve.images);
    return true;
}

static void bounds_take(void *state, const Vec3 *points, size_t count) {
    Bounds bounds = *(Bounds *)state;
    for (size_t i = 0; i < count; i++) {
        bounds = bounds_include(bounds, points[i]);
    }
    *(Bounds *)state = bounds;
}

static bool bounds_could_change(const void *state, const Vec3 corners[BOX_CORNERS]) {
    const Bounds *bounds = state;
    Bounds grown = *bounds;
    bounds_take(&grown, corners, BOX_CORNERS);
    return vec3_largest(
               vec3_max(vec3_sub(bounds->low, grown.low), vec3_sub(grown.high, bounds->high))) > 0;
}

Gauge gauge_loose_bounds(Bounds *bounds) {
    return (Gauge){bounds_take, NULL, bounds};
}

Gauge gauge_tight_bounds(Bounds *bounds) {
    return (Gauge){bounds_take, bounds_could_change, bounds};
}

static void ball_take(void *state, const Vec3 *points, size_t count) {
    Ball ball = *(Ball *)state;
    for (size_t i = 0; i < count; i++) {
        const Vec3 d = vec3_sub(points[i], ball.centre);
        const double squared = (double)d.x * d.x + (double)d.y * d.y + (double)d.z * d.z;
        ball.radius_squared = MAX(ball.radius_squared, squared);
    }
    *(Ball *)state = ball;
}

static bool ball_could_change(const void *state, const Vec3 corners[BOX_CORNERS]) {
    const Ball *ball = state;
    Ball grown = *ball;
    ball_take(&grown, corners, BOX_CORNERS);
    return grown.radius_squared > ball->radius_squared;
}

Gauge gauge_ball(Ball *ball) {
    return (Gauge){ball_take, ball_could_change, ball};
}

static void shadow_take(void *state, const Vec3 *points, size_t count) {
    const ShadowCast *cast = state;
    cast->gauge.take(cast->gauge.state, points, count);
    for (size_t light = 0; light < cast->count; light++) {
        Vec3 shadows[RUN_POINTS];
        for (size_t i = 0; i < count; i++) {
            const float height = vec3_dot(vec3_sub(points[i], cast->floor), cast->up);
            shadows[i] = vec3_madd(cast->falls[light], height, points[i]);
        }
        cast->gauge.take(cast->gauge.state, shadows, count);
    }
}

Gauge gauge_with_shadow(ShadowCast *cast) {
    return (Gauge){.take = shadow_take, .state = cast};
}
